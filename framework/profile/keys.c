#include "framework/profile/keys.h"

#include "base/threads.h"
#include "colormgmt/blackbody.h"
#include "drw/devices.h"
#include "imbuf/image_file.h"
#include "imbuf/resample.h"

#define KEY(path, kind, initial, help, ...)                                                                            \
    {                                                                                                                  \
#path, offsetof(profile_keys, path), SETTING_##kind, initial, help, __VA_ARGS__                                \
    }
#define RULE(name, kind, help, where)                                                                                  \
    {                                                                                                                  \
#name, offsetof(rule_keys, name), SETTING_##kind, NULL, help, .scopes = (where)                                \
    }
#define LIGHT(name, kind, ...)                                                                                         \
    {                                                                                                                  \
#name, offsetof(light_keys, name), SETTING_##kind, __VA_ARGS__                                                 \
    }
#define PART(name, kind, ...)                                                                                          \
    {                                                                                                                  \
#name, offsetof(part_keys, name), SETTING_##kind, __VA_ARGS__                                                  \
    }
#define SURFACE(name, kind, most, help)                                                                                \
    {                                                                                                                  \
#name, offsetof(rule_keys, surface.name), SETTING_##kind, NULL, help, .max = (most),                           \
                                                                              .scopes = GESSO_SCOPE_MATERIAL           \
    }
#define RANGE(least, most) .min = (least), .max = (most)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define ANY .count = 0
#define PER_OUTPUT .scopes = SETTING_SCOPE_OUTPUT

const char *const overlay_names[] = {"wire",     "grid",  "axes",    "outline", "bounds",  "cameras",
                                     "lights",   "bones", "origins", "edges",   "normals", "face_dots",
                                     "vertices", "info",  "object",  "edit",    NULL};

const setting_spec profile_key_specs[] = {
    KEY(engine, TEXT, NULL, "The engine that draws. The shipped profile `default`, which all others extend, names one.",
        ANY),
    KEY(effects, TEXTS, NULL, "Engines that go on from its picture, each from that of the one before.", ANY),

    KEY(render.size, INTEGER, "[1920, 1080]", "The frame's width and height in pixels.", .count = 2, RANGE(1, 65536)),
    KEY(render.samples, INTEGER, "16", "Visibility samples per pixel.", RANGE(1, 65536)),
    KEY(render.denoise, BOOL, "false", "Remove a traced picture's noise, with Open Image Denoise.", ANY),
    KEY(render.transparent, BOOL, "false", "Leave the background out, so that alpha is coverage.", ANY),
    KEY(render.transparent_glass, BOOL, "true",
        "In a transparent frame, the background behind clear glass is left out too.", ANY),
    KEY(render.passes, TEXTS, "[]", "Passes to add to an EXR: these, `light_groups`, and the engine's own.",
        .choices = pass_names),
    KEY(render.annotations, CHOICE, NULL,
        "Store the 3D box and the unoccluded area of each of these as metadata, and add their mattes.",
        CHOICES("object", "asset")),
    KEY(render.fps, RATE, "24", "Frames per second: a number, or a fraction such as 24000/1001.",
        RANGE(LEAST_FPS, MOST_FPS)),
    KEY(render.shutter, NUMBER, "0", "Motion blur: the part of a frame that the shutter is open for.", RANGE(0, 4)),
    KEY(render.motion_steps, INTEGER, "5",
        "For an engine that is not realtime, the poses in that time, between which motion is straight.", RANGE(2, 33)),
    KEY(render.first_frame, INTEGER, "1", "The frame that is time 0.", ANY),
    KEY(render.crop, INTEGER, NULL, "Render only this region: x and y from the top left, width and height.", .count = 4,
        RANGE(-65536, 65536)),
    KEY(render.overscan, INTEGER, "[0, 0]", "Pixels to add left and right, and above and below.", .count = 2,
        RANGE(0, 16384)),
    KEY(render.line_width, NUMBER, "1.5", "Of line primitives, in pixels.", RANGE(0.1, 256)),
    KEY(render.point_size, NUMBER, "3", "Of point primitives, in pixels.", RANGE(0.1, 256)),
    KEY(render.threads, INTEGER, NULL,
        "How many threads to keep busy. Unset, the CPUs that the affinity mask and the cgroup's quota allow.",
        RANGE(1, THREADS_MAX)),
    KEY(render.texture_size, INTEGER, NULL,
        "A material's image is halved for as long as its shorter side stays at least this. Unset, it is as fine as "
        "each frame can show.",
        RANGE(1, 65536)),
    KEY(render.cache_size, INTEGER, NULL,
        "The MiB of files, images and meshes to keep that the scene no longer uses. Unset, 512 in a program, and 32 in "
        "a batch.",
        RANGE(0, 999999)),

    KEY(scene.name, TEXT, NULL, "Which of the file's scenes to show, by name or index. Unset, the file chooses.", ANY),
    KEY(scene.animation, TEXTS, NULL,
        "Which animations to play, by name or index, or `none`. Unset, each that moves nothing an earlier one does.",
        ANY),
    KEY(scene.loop, BOOL, "false", "Start the animation again when it ends.", ANY),
    KEY(scene.add, MAP, NULL, "For each name, a file to place in the scene.", ANY),
    KEY(scene.variant, TEXT, NULL, "One of the file's variants of materials, by name or index.", ANY),
    KEY(scene.roots, FOLDERS, NULL, "Folders whose files a scene may read, besides its own.", ANY),
    KEY(scene.confine, BOOL, "true", "Off, a scene may read any file. Only for scenes that you trust.", ANY),
    KEY(scene.up, CHOICE, NULL, "Which axis is up, in a format other than glTF. Unset, the file's, or y.",
        CHOICES("y", "z")),
    KEY(scene.unit, NUMBER, NULL, "The metres in a unit of such a file. Unset, the file's, or 1.", RANGE(1e-12, 1e12)),
    KEY(scene.usd.variants, MAP, NULL, "For each pattern of prims' paths, the variant to select in each variant set.",
        ANY),
    KEY(scene.usd.purposes, CHOICES, "[default, render]", "The purposes that are drawn.",
        CHOICES("default", "render", "proxy", "guide")),
    KEY(scene.usd.mask, TEXTS, NULL, "Read only the prims at and below these paths.", ANY),
    KEY(scene.usd.subdivision, INTEGER, NULL,
        "How often surfaces are subdivided. Unset, from 4 times for a small mesh to none for a huge one.", RANGE(0, 8)),

    KEY(camera.name, TEXT, NULL, "One of the scene's cameras, by name, path or index. Unset, the first.", ANY),
    KEY(camera.automatic, BOOL, "false", "Frame the objects even if the scene has a camera.", ANY),
    KEY(camera.azimuth, NUMBER, "30", "Where an automatic camera stands: degrees from +z towards +x.", ANY),
    KEY(camera.elevation, NUMBER, "15", "How far above the horizon it stands, in degrees.", RANGE(-90, 90)),
    KEY(camera.margin, NUMBER, "0.06", "How much of the frame it leaves free on each side.", RANGE(-1, 0.49)),
    KEY(camera.fit, CHOICE, "animation", "What it frames: the whole animation, standing still, or each frame's pose.",
        CHOICES("animation", "frame")),
    KEY(camera.position, NUMBER, NULL, "Place the camera here, in metres.", .count = 3),
    KEY(camera.target, NUMBER, NULL,
        "What a placed camera looks at, and a turntable circles. Unset, the objects' centre.", .count = 3),
    KEY(camera.up, NUMBER, "[0, 1, 0]", "A placed camera's up.", .count = 3),
    KEY(camera.fov, NUMBER, NULL, "The vertical field of view in degrees. Unset, the scene camera's, or 30.",
        RANGE(0.01, 179)),
    KEY(camera.focal_length, NUMBER, NULL, "In millimetres, in place of the field of view.", RANGE(0.01, 1e5)),
    KEY(camera.sensor_height, NUMBER, "24", "In millimetres. It fills the frame's height.", RANGE(0.01, 1e4)),
    KEY(camera.orthographic, BOOL, NULL, "Project in parallel. Unset, as the scene's camera does, or not.", ANY),
    KEY(camera.height, NUMBER, NULL, "How many metres an orthographic camera sees. Unset, what suits the view.",
        RANGE(1e-9, 1e12)),
    KEY(camera.clip, NUMBER, NULL, "The nearest and farthest distances drawn. Unset, the scene camera's, or all.",
        .count = 2, RANGE(1e-9, 1e30)),
    KEY(camera.turntable, NUMBER, NULL, "Circle once in this many frames. Below zero, the other way.", ANY),
    KEY(camera.turn, NUMBER, NULL, "Stand this many degrees further along that circle.", ANY),
    KEY(camera.f_stop, NUMBER, NULL, "Gives depth of field, as on that sensor. Unset, a pinhole.", RANGE(0.001, 1000)),
    KEY(camera.focus_distance, NUMBER, NULL, "In metres along the view axis. Unset, the target's.", RANGE(1e-9, 1e12)),
    KEY(camera.intrinsics, NUMBER, NULL,
        "fx, fy, cx and cy in pixels, as OpenCV has them, in place of the field of view.", .count = 4,
        RANGE(-1e9, 1e9)),
    KEY(camera.keys, MAP, NULL, "For each of some frames, the camera's numbers and vectors there.", ANY),

    KEY(views.variants, TEXTS, NULL, "Render each of these variants of a scene's materials, or `all`.", ANY),
    KEY(views.cameras, TEXTS, "[]", "Render each scene through each of these cameras of its own, by name or index.",
        ANY),
    KEY(views.around, INTEGER, NULL, "Render it from so many sides, evenly around the target.", RANGE(1, 360)),

    KEY(world.color, COLOR, NULL, "What surrounds the scene.", RANGE(0, 65504)),
    KEY(world.hdri, FILE, NULL, "An equirectangular image in place of the colour.", ANY),
    KEY(world.studio, BOOL, NULL,
        "Light it like a studio. Unset, if the profile gives no world and adds no light, and the scene lacks a light "
        "or "
        "a camera.",
        ANY),
    KEY(world.strength, NUMBER, "1", "Multiplies the world.", RANGE(0, 65504)),
    KEY(world.rotation, NUMBER, "0", "Turns the image about +y, in degrees.", ANY),
    KEY(world.visible, BOOL, "true",
        "Off, it still lights the scene, but the camera sees the gradient behind the objects.", ANY),
    KEY(world.blur, NUMBER, "0", "Blurs the image where the camera sees it: a standard deviation, in degrees.",
        RANGE(0, 45)),

    KEY(ground.show, BOOL, "false", "Lay an endless shadow catcher under the lowest point of the animation.", ANY),
    KEY(ground.color, COLOR, "[0.8, 0.8, 0.8]", "The ground's colour, in the light that it bounces and in reflections.",
        RANGE(0, 1)),
    KEY(ground.roughness, NUMBER, NULL, "Gives the ground a gloss of this roughness. Unset, it is matte.", RANGE(0, 1)),

    KEY(lights.scale, NUMBER, NULL,
        "Multiplies the scene's own lights. Unset, 1, or 1/683 or less if they would burn it out.", RANGE(0, 1e9)),
    KEY(lights.edit, MAP, NULL, "For each pattern of their names, the keys of a light that differ.", ANY),
    KEY(lights.add, MAP, NULL, "For each name, one more light.", ANY),

    KEY(background.top, COLOR, "\"#5b626e\"", "With no world, the colour at the top of the frame.", RANGE(0, 65504)),
    KEY(background.bottom, COLOR, "\"#1d1f24\"", "And at its bottom.", RANGE(0, 65504)),
    KEY(background.color, COLOR, NULL,
        "What the camera sees behind the objects, in place of the world and the gradient.", RANGE(0, 65504)),

    KEY(cryptomatte.ranks, INTEGER, "6", "How many ids a pixel keeps in each layer.", RANGE(2, 16)),
    KEY(cryptomatte.manifest, CHOICE, "embedded", "Where the names go: into the EXR, or into JSON files beside it.",
        CHOICES("embedded", "sidecar"), PER_OUTPUT),

    KEY(color.view, TEXT, NULL,
        "`standard`, `raw`, `agx`, `pbr_neutral` or a view of the OCIO display. Unset, that display's first, or "
        "`standard`.",
        PER_OUTPUT),
    KEY(color.exposure, NUMBER, "0", "In stops, before the view.", RANGE(-32, 32), PER_OUTPUT),
    KEY(color.gamma, NUMBER, "1", "Then light is raised to the power of one over this.", RANGE(0.05, 20), PER_OUTPUT),
    KEY(color.curves.rgb, POINTS, NULL, "Then a smooth curve through these points changes all channels.",
        RANGE(-1e6, 1e6), PER_OUTPUT),
    KEY(color.curves.red, POINTS, NULL, "Then this one changes red.", RANGE(-1e6, 1e6), PER_OUTPUT),
    KEY(color.curves.green, POINTS, NULL, "Likewise green.", RANGE(-1e6, 1e6), PER_OUTPUT),
    KEY(color.curves.blue, POINTS, NULL, "Likewise blue.", RANGE(-1e6, 1e6), PER_OUTPUT),
    KEY(color.ocio.config, FILE, NULL, "An OpenColorIO config. Its role scene_linear becomes the working space.", ANY),
    KEY(color.ocio.display, TEXT, NULL, "One of its displays. Unset, the first.", PER_OUTPUT),
    KEY(color.ocio.look, TEXT, NULL, "Its looks, in place of the view's own.", PER_OUTPUT),
    KEY(color.ocio.display_profile, FILE, NULL,
        "An ICC profile of that display, to tag files with. Unset, sRGB if its name says so.", PER_OUTPUT),
    KEY(color.output_profile, FILE, NULL, "An RGB ICC profile to convert to and embed. Unset, sRGB.", PER_OUTPUT),
    KEY(color.proof, FILE, NULL, "The ICC profile of a projector or press to simulate.", PER_OUTPUT),
    KEY(color.intent, CHOICE, "relative",
        "The rendering intent towards the proof's device, or else the output profile.", .choices = icc_intent_names,
        PER_OUTPUT),
    KEY(color.black_point, BOOL, "false", "Compensate for that device's black point.", PER_OUTPUT),
    KEY(color.gamut_warning, BOOL, "false", "Mark what the proof's device can't show.", PER_OUTPUT),
    KEY(color.gamut_color, COLOR, "\"#ff00ff\"", "The colour of that mark.", RANGE(0, 1), PER_OUTPUT),
    KEY(color.inputs, MAP, NULL,
        "For each pattern of image file names: `srgb`, `linear`, `data`, an ICC file or an OCIO colour space.", ANY),
    KEY(color.manage.enabled, BOOL, "true", "Off, nothing is converted, and pictures are computed in gamma space.",
        ANY),
    KEY(color.manage.materials, BOOL, "true",
        "Off, the colours and images of materials and engines are taken as they are.", ANY),
    KEY(color.manage.file_output, BOOL, "true", "Off, files get the view `raw`.", PER_OUTPUT),
    KEY(color.manage.display, BOOL, "true", "Off, the display gets the view `raw`.", ANY),

    KEY(output.depth, CHOICE, "8", "Bits in a channel of a PNG or TIFF.", CHOICES("8", "16"), PER_OUTPUT),
    KEY(output.dither, BOOL, "false", "Break up bands when rounding to codes.", PER_OUTPUT),
    KEY(output.quality, INTEGER, "92", "Of JPEG, WebP, MP4 and WebM. At 100, WebP is lossless.", RANGE(1, 100),
        PER_OUTPUT),
    KEY(output.exr_type, CHOICE, NULL, "The type of an EXR's colour channels. Unset, the source image's, or `half`.",
        CHOICES("half", "float"), PER_OUTPUT),
    KEY(output.exr_compression, CHOICE, NULL, "An EXR's compression. Unset, the source image's, or `zip`.",
        .choices = exr_compression_names, PER_OUTPUT),
    KEY(output.exr_space, CHOICE, NULL, "The linear colour space of an EXR. Unset, the working space.",
        CHOICES("aces2065-1", "acescg", "rec709", "rec2020"), PER_OUTPUT),
    KEY(output.size, INTEGER, NULL, "Resize the picture to this width and height. A 0 keeps the shape.", .count = 2,
        RANGE(0, 65536), PER_OUTPUT),
    KEY(output.frame, CHOICE, NULL, "Write only this one of the job's frames, as for a thumbnail. A movie ignores it.",
        CHOICES("first", "middle", "last"), PER_OUTPUT),
    KEY(output.overlays, BOOL, "true", "Off, the file gets no overlays and no burn-in.", PER_OUTPUT),
    KEY(output.sound, FILE, NULL, "A movie's sound, which starts with its first frame.", PER_OUTPUT),
    KEY(output.backdrop, COLOR, NULL,
        "Lay a transparent frame over this colour, after the view. An EXR or an HDR ignores it.", RANGE(0, 1),
        PER_OUTPUT),
    KEY(output.metadata, MAP, NULL, "Names and texts to store in each file.", ANY),

    KEY(convert.size, INTEGER, NULL, "The width and height that `gesso convert` makes. A 0 keeps the shape.",
        .count = 2, RANGE(0, 65536)),
    KEY(convert.scale, NUMBER, NULL, "Or a factor for both.", RANGE(1e-5, 65536)),
    KEY(convert.filter, CHOICE, "cubic", "What it resizes with.", .choices = imbuf_filter_names),
    KEY(convert.layer, TEXT, NULL, "The part, layer or channel of an EXR that it takes. Unset, the picture.", ANY),

    KEY(device.backend, CHOICE, "gl", "The graphics API.", .choices = drw_backend_names),
    KEY(device.index, INTEGER, "0", "One of `gesso devices`.", RANGE(0, 63)),
    KEY(device.visibility, CHOICE, "auto",
        "Who rasterises the samples. `auto` spares a software device the work where it can.",
        CHOICES("auto", "device")),
    KEY(device.srgb, CHOICE, "auto",
        "Who decodes sRGB textures and encodes for the display: the hardware if it can, or shaders.",
        CHOICES("auto", "shader")),

    KEY(device.tile_size, INTEGER, NULL,
        "Draw a frame with a longer side than this in tiles, to save memory. Unset, the device's limit.",
        RANGE(512, 65536)),

    KEY(overlays, CHOICES, "[]", "What to draw over the picture.", .choices = overlay_names),
    KEY(overlay.text, TEXT, "\"{scene}\"", "What `info` burns into a picture, beside the frame's number.", ANY),
    KEY(overlay.font, FILE, NULL, "For all text. Unset, DejaVu Sans Mono.", ANY),
    KEY(overlay.scale, NUMBER, NULL,
        "Of lines and text. Unset, the screen's, or the frame's height over 1080 and at least 1.", RANGE(0.25, 16)),
    KEY(overlay.wire_color, COLOR, "\"#0c0d10\"", "Of `wire` and `edges`.", RANGE(0, 1)),

    KEY(viewport.size, INTEGER, "[1280, 720]", "The window's first size, before the screen's scale.", .count = 2,
        RANGE(64, 16384)),
    KEY(viewport.panel, BOOL, "false", "Start with the panel of controls open.", ANY),
    KEY(viewport.monitor_profile, FILE, NULL, "The ICC profile of the monitor. Unset, the desktop's, or else sRGB.",
        ANY),

    KEY(engines, MAP, NULL, "For each engine's name, its parameters.", ANY),
    KEY(layers, MAP, NULL, "For each layer's name, a rule.", ANY),
    KEY(materials, MAP, NULL, "For each pattern of material names, a rule.", ANY),
    KEY(objects, MAP, NULL, "For each pattern of object names, a rule.", ANY),
    KEY(collections, MAP, NULL, "For each asset's name, the patterns of the objects that make it up.", ANY),
    KEY(graphs, MAP, NULL, "For each name, the nodes of a material.", ANY),
    KEY(outputs, MAP, NULL, "For each pattern of output names, the keys marked * that differ there.", ANY),
    {0},
};

const setting_spec rule_key_specs[] = {
    RULE(objects, TEXTS, "The patterns of object names that make up the layer.", GESSO_SCOPE_LAYER),
    RULE(hide, BOOL, "Leave the objects out.", GESSO_SCOPE_LAYER | GESSO_SCOPE_OBJECT),
    RULE(holdout, BOOL, "Let them cut a transparent hole in what is behind them.",
         GESSO_SCOPE_LAYER | GESSO_SCOPE_OBJECT),
    RULE(catcher, BOOL, "Show only the shadows and the light that other objects cast on them.",
         GESSO_SCOPE_LAYER | GESSO_SCOPE_OBJECT),
    RULE(camera, BOOL, "Off, the camera doesn't see them, but they still cast shadows, bounce light and are reflected.",
         GESSO_SCOPE_LAYER | GESSO_SCOPE_OBJECT),
    RULE(shadow, BOOL, "Off, they cast no shadow.", GESSO_SCOPE_LAYER | GESSO_SCOPE_OBJECT),
    RULE(wire, BOOL, "Mark them for the overlay `wire`.", GESSO_SCOPE_LAYER | GESSO_SCOPE_OBJECT),
    RULE(selected, BOOL, "Select them, for the outline and edit mode's overlays.",
         GESSO_SCOPE_LAYER | GESSO_SCOPE_OBJECT),
    RULE(graph, TEXT, "One of `graphs`, in place of the material.", GESSO_SCOPE_MATERIAL),
    SURFACE(base_color, COLOR, 65504, "The colour. It replaces the material's factor, as each input below does."),
    SURFACE(metallic, NUMBER, 1, "1 is metal."),
    SURFACE(roughness, NUMBER, 1, "0 is a mirror."),
    SURFACE(normal, NUMBER, 100, "The strength of the normal map."),
    SURFACE(occlusion, NUMBER, 1, "The strength of the occlusion map."),
    SURFACE(emission, COLOR, 65504, "The radiance that the surface emits."),
    SURFACE(ior, NUMBER, 100, "The index of refraction."),
    SURFACE(specular, NUMBER, 1, "The strength of a dielectric's reflection."),
    SURFACE(specular_color, COLOR, 100, "The tint of that reflection."),
    SURFACE(clearcoat, NUMBER, 1, "The strength of a layer of varnish."),
    SURFACE(clearcoat_roughness, NUMBER, 1, "The varnish's roughness."),
    SURFACE(clearcoat_normal, NUMBER, 100, "The strength of the varnish's normal map."),
    SURFACE(sheen_color, COLOR, 1, "The colour of the sheen of cloth."),
    SURFACE(sheen_roughness, NUMBER, 1, "The sheen's roughness."),
    SURFACE(transmission, NUMBER, 1, "1 is glass."),
    SURFACE(thickness, NUMBER, 1e12, "The glass's thickness. With 0 it is a thin wall."),
    SURFACE(attenuation_color, COLOR, 1, "What white light becomes in the glass over `attenuation_distance`."),
    SURFACE(attenuation_distance, NUMBER, 1e30, "In metres."),
    SURFACE(anisotropy, NUMBER, 1, "How far reflections are stretched along the tangent, as on brushed metal."),
    SURFACE(anisotropy_rotation, NUMBER, 360, "Turns that stretch towards the bitangent, in degrees."),
    SURFACE(iridescence, NUMBER, 1, "The strength of a thin film that colours reflections, as on a soap bubble."),
    SURFACE(iridescence_ior, NUMBER, 100, "The film's index of refraction."),
    SURFACE(iridescence_thickness, NUMBER, 1e6, "The film's thickness in nanometres, or its greatest if it has a map."),
    SURFACE(dispersion, NUMBER, 100, "How far thick glass splits colours: 20 over its Abbe number."),
    SURFACE(diffuse_transmission, NUMBER, 1,
            "The part of the diffuse light that leaves on the other side, as from a leaf."),
    SURFACE(diffuse_transmission_color, COLOR, 1, "The colour of that light."),
    SURFACE(alpha, NUMBER, 1, "The opacity. Below 1, an opaque material is blended."),
    RULE(engines, MAP, "For each engine's name, the parameters that differ here.",
         GESSO_SCOPE_LAYER | GESSO_SCOPE_MATERIAL | GESSO_SCOPE_OBJECT),
    {0},
};

const setting_spec light_key_specs[] = {
    LIGHT(type, CHOICE, CHOICES("directional", "point", "spot", "rect", "disk")),
    LIGHT(position, NUMBER, .count = 3, RANGE(-1e12, 1e12)),
    LIGHT(target, NUMBER, .count = 3, RANGE(-1e12, 1e12)),
    LIGHT(direction, NUMBER, .count = 3, RANGE(-1e12, 1e12)),
    LIGHT(up, NUMBER, .count = 3, RANGE(-1e12, 1e12)),
    LIGHT(color, COLOR, RANGE(0, 1e6)),
    LIGHT(intensity, NUMBER, RANGE(0, 1e12)),
    LIGHT(range, NUMBER, RANGE(0, 1e12)),
    LIGHT(cone, NUMBER, .count = 2, RANGE(0, 180)),
    LIGHT(size, NUMBER, RANGE(0, 1e6)),
    LIGHT(dimensions, NUMBER, .count = 2, RANGE(1e-6, 1e6)),
    LIGHT(shadow, BOOL, ANY),
    LIGHT(temperature, NUMBER, RANGE(BLACKBODY_COOLEST, BLACKBODY_HOTTEST)),
    LIGHT(group, TEXT, ANY),
    LIGHT(objects, TEXTS, ANY),
    LIGHT(exclude, TEXTS, ANY),
    {0},
};

const setting_spec part_key_specs[] = {
    PART(file, FILE, ANY),
    PART(position, NUMBER, .count = 3, RANGE(-1e12, 1e12)),
    PART(rotation, NUMBER, .count = 3, RANGE(-1e9, 1e9)),
    PART(scale, SCALE, RANGE(-1e12, 1e12)),
    PART(animation, TEXTS, ANY),
    PART(offset, NUMBER, RANGE(-1e9, 1e9)),
    PART(loop, BOOL, ANY),
    {0},
};
