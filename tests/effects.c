/* Engines that build on another engine, on the scene's lights or on earlier frames. */
#include "tests/support/engine.h"
#include "tests/support/kit.h"

#define SUN "lights: {add: {sun: {type: directional, direction: [1, 0, -1], intensity: 2}}}\n"

/* The sun casts the block's shadow between x = 0 and x = 0.5. */
static model *block_before_wall(void)
{
    model *scene = model_new();
    QUAD(scene, "wall", NULL, -1, -1, 1, 1, 0);
    QUAD(scene, "block", NULL, -1, -0.5F, -0.5F, 0.5F, 1);
    return scene;
}

TEST(one_call_gives_a_light_with_its_shadow)
{
    const char *engine =
        puppet((gesso_engine){.flags = GESSO_ENGINE_LIGHTS,
                              .shaders = SHADERS(
                                  {"lit", GESSO_SHADER_SURFACE, .uses_lights = true,
                                   .fragment = GLSL("void surface(gesso_surface s) {"
                                                    "gesso_light light = gesso_light_at(0, s.position, s.normal);"
                                                    "color = vec4(light.color.r * dot(light.direction, s.normal),"
                                                    "light.shadow, gesso_ambient().b, 1.0); }")})},
               NULL);
    for (const char *const *backend = each_backend(); *backend; backend++) {
        image frame = render(block_before_wall(), text("%s%s" SUN "world: {color: [0, 0, 0.25]}", engine, *backend));
        CHECK_RGB(at(frame, 0.25, 0), G_SQRT2, 0, 0.25, 2e-3);
        CHECK_RGB(at(frame, 0.56, 0), G_SQRT2, 1, 0.25, 2e-3);
        CHECK_RGB(at(frame, -0.06, 0), G_SQRT2, 1, 0.25, 2e-3);
        frame = render(
            block_before_wall(),
            text("%s%slights: {add: {lamp: {type: point, position: [-1, 0, 2], intensity: 9}}}", engine, *backend));
        CHECK_NEAR(at(frame, 0.5, 0)[0], 9 * 2 / pow(2.5, 3), 0.03);
        CHECK_NEAR(at(frame, 0.06, 0)[1], 1, 0);
        CHECK_NEAR(at(frame, -0.06, 0)[1], 0, 0);
    }
}

static void add_depth_to_red(gesso_frame *frame)
{
    drw->draw_fullscreen(frame, 0, 0,
                         GESSO_INPUTS({"base", .texture = drw->base_texture(frame, "color")},
                                      {"depths", .texture = drw->base_texture(frame, "depth")}));
}

static const char *depth_effect(void)
{
    static const gesso_source source = {"test.glsl", "void main() { ivec2 at = ivec2(gl_FragCoord.xy);"
                                                     "color = texelFetch(base, at, 0);"
                                                     "color.r += texelFetch(depths, at, 0).x; }"};
    static const gesso_variable inputs[] = {{"base", GESSO_IMAGE}, {"depths", GESSO_IMAGE, GESSO_NEAREST}, {0}};
    static const gesso_shader_desc shaders[] = {{"add", GESSO_SHADER_FULLSCREEN, .fragment = &source, .inputs = inputs},
                                                {0}};
    static const char *const passes[] = {"depth", NULL};
    return puppet((gesso_engine){.base = "workbench", .base_passes = passes, .shaders = shaders}, add_depth_to_red);
}

TEST(effects_stack_on_any_engine_and_keep_its_passes)
{
    const char *own = depth_effect(), *keys = SUN "render: {samples: 4, passes: [normal, crypto_object]}\n";
    const float *workbench = at(render(block_before_wall(), text("%sengine: workbench", keys)), 0.7, 0);
    for (const char *const *backend = each_backend(); *backend; backend++)
        CHECK_RGB(at(render(block_before_wall(), text("%s%s%s", keys, own, *backend)), 0.7, 0), workbench[0] + 5,
                  workbench[1], workbench[2], 0.01);
    for (const char *const *name = (const char *[]){"clay", "eevee", "tracer", "splats", NULL}; *name; name++) {
        image plain = render(block_before_wall(), text("%sengine: %s", keys, *name));
        image twice = render(block_before_wall(), text("%sengine: %s\neffects: [puppet, puppet]", keys, *name));
        const float *block = at(plain, -0.7, 0);
        CHECK_RGB(at(twice, -0.7, 0), block[0] + 8, block[1], block[2], 0.01);
        CHECK_NEAR(difference(pass(plain, "normal"), pass(twice, "normal")), 0, 0);
        CHECK_NEAR(area(matte(twice, "crypto_object", "block")), 0.5, 0.02);
    }
    CHECK_HAS(failure("scene.glb", "effects: [clay]"), "'clay' is no effect");
}

/* A green triangle at z = 0.5, which the block hides in part. */
static void draw_over_base(gesso_frame *frame)
{
    drw->draw_fullscreen(frame, 0, 0, GESSO_INPUTS({"base", .texture = drw->base_texture(frame, "color")}));
    drw->draw_depth(frame);
    drw->draw_vertices(frame, 1, &(gesso_vertices_desc){3, 1, true, GESSO_OWN_INSTANCE}, GESSO_DEPTH_TEST, NULL);
    drw->draw_vertices(frame, 1, &(gesso_vertices_desc){3, 0}, 0, NULL);
}

TEST(an_effects_geometry_is_hidden_by_what_its_base_drew_and_its_mattes_add_up_to_alpha)
{
    puppet(
        (gesso_engine){.base = "clay",
                       .shaders = SHADERS(
                           {"copy", GESSO_SHADER_FULLSCREEN, .inputs = VARIABLES({"base", GESSO_IMAGE}),
                            .fragment = GLSL("void main() { color = texelFetch(base, ivec2(gl_FragCoord.xy), 0); }")},
                           {"own", GESSO_SHADER_PROCEDURAL,
                            GLSL("void main() { int n = gesso_vertex_number();"
                                 "gl_Position = gesso_project(vec3(3 * (n % 2) - 1, 2 * (n / 2) - 1, -4.5)); }"),
                            .fragment = GLSL("void main() { color = vec4(0, 1, 0, 1); }")})},
        draw_over_base);
    write_text("blob.ply",
               "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n"
               "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nproperty float opacity\n"
               "property float scale_0\nproperty float scale_1\nproperty float rot_0\nproperty float rot_1\n"
               "property float rot_2\nproperty float rot_3\nend_header\n0.3 -0.6 1 1 -9 -9 9 -2 -2 1 0 0 0\n");
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, -1, 0.6F);
    QUAD(scene, "block", NULL, -1, -0.5F, -0.5F, 0.5F, 1);
    image frame = render(scene, "effects: [splats, puppet]\nscene: {add: {blob: {file: blob.ply}}}\n"
                                "render: {samples: 8, passes: [crypto_object]}");
    image own = matte(frame, "crypto_object", "puppet"), all = matte(frame, "crypto_object", NULL);
    CHECK_RGB(at(frame, 0, -0.2), 0, 1, 0, 1e-3);
    CHECK_NEAR(at(own, 0, -0.2)[0], 1, 1e-3);
    CHECK_NEAR(at(frame, 0.3, -0.6)[1] + at(own, 0.3, -0.6)[0] + at(own, -0.75, 0)[0], 0, 1e-3);
    double worst = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        worst = fmax(worst, fabsf(all.pixels[i][0] - frame.pixels[i][3]));
    CHECK_NEAR(worst, 0, 5e-3);
}

TEST(light_groups_add_up_to_an_effects_colour)
{
    depth_effect();
    image frame = render(block_before_wall(), SUN "engine: eevee\neffects: [puppet]\nrender: {passes: [light_groups]}");
    CHECK_NEAR(at(pass(frame, "light_default"), 0.7, 0)[0], at(frame, 0.7, 0)[0], 0.01);
}

/* Red is half of the previous frame's, plus the time. Green is how far the origin has moved in the picture. */
static void draw_trail(gesso_frame *frame)
{
    const gesso_frame_info *info = drw->info(frame);
    const float *matrix = info->previous_image_from_render;
    float moved = matrix[12] - (float)info->origin[0] * matrix[0] - (float)info->origin[2] * matrix[8];
    const float added[] = {(float)info->time, moved};
    drw->bind_framebuffer(frame, 0, 0);
    drw->draw_fullscreen(frame, 0, GESSO_BLEND_OVER, GESSO_INPUTS({"added", GESSO_VEC2, added}));
    drw->unbind_framebuffer(frame);
    drw->draw_fullscreen(
        frame, 1, 0, GESSO_INPUTS({"trail", .texture = drw->attachment(frame, 0, 0)}, {"added", GESSO_VEC2, added}));
}

TEST(a_framebuffer_lasts_through_the_preroll_and_no_frame_depends_on_another)
{
    const char *engine = puppet(
        (gesso_engine){
            .preroll_param = "frames",
            .params = PARAMS({"frames", GESSO_INT, "2", .max = 9, .help = "Of the trail."}),
            .framebuffers = FRAMEBUFFERS({"trail", {GESSO_RGBA16F}, .lasts = true}),
            .shaders = SHADERS(
                {"add", GESSO_SHADER_FULLSCREEN, .inputs = VARIABLES({"added", GESSO_VEC2}),
                 .fragment = GLSL("void main() { color = vec4(added.x, 0.0, 0.0, 0.5); }")},
                {"show", GESSO_SHADER_FULLSCREEN, .inputs = VARIABLES({"trail", GESSO_IMAGE}, {"added", GESSO_VEC2}),
                 .fragment = GLSL("void main() { color = vec4(texture(trail, vec2(0.5)).x, added.y, 0.0, 1.0); }")})},
        draw_trail);
    const char *scene = model_save(block_before_wall(), "scene.glb");
    for (const char *const *backend = each_backend(); *backend; backend++) {
        const char *profile =
            text("%s%srender: {fps: 1, samples: 1}\ncamera: {keys: {4: {position: [0.5, 0, 5], target: [0.5, 0, 0]},"
                 "5: {position: [1, 0, 5], target: [1, 0, 0]}}}",
                 engine, *backend);
        gesso_renderer *in_order = load(scene, profile);
        draw(in_order, 4);
        image fifth = draw(in_order, 5);
        CHECK_RGB(at(fifth, 0, 0), 4 + 3 / 2.0 + 2 / 4.0, 0.25, 0, 1e-3);
        CHECK_NEAR(difference(fifth, draw(load(scene, profile), 5)), 0, 0);
    }
}

TEST(the_fog_example_follows_beers_law_and_has_shafts)
{
    build_example("fog");
    const char *fog =
        "engine: clay\neffects: [fog]\nworld: {color: [0, 0, 0]}\n"
        "engines: {clay: {tint: [0, 0, 0]}, fog: {density: 0.1, height: 1, anisotropy: 0, albedo: [1, 1, 1]}}\n";
    model *scene = model_new();
    QUAD(scene, "wall", NULL, -1, -1, 1, 1, 0);
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "roof", NULL, -1, -6, 0, 0, 2)),
              "[-0.7071068, 0, 0, 0.7071068]");
    image frame =
        render(scene, text("%slights: {add: {sun: {type: directional, direction: [0, -1, 0], intensity: 10}}}", fog));
    for (int row = 8; row < SIDE; row += 16) {
        double opacity = 1 - exp(-5 * 0.1 * exp(-(31.5 - row) / 32));
        CHECK_NEAR(pixel(frame, 48, row)[0], opacity * 10 / (4 * G_PI), 3e-3);
        CHECK_NEAR(pixel(frame, 16, row)[0], 0, 3e-3);
    }
    RUN("test $(cat fog.c *.glsl | wc -l) -lt 150 && gesso plugin check fog.yaml");
}

TEST(the_anime_example_has_ramps_shadows_a_rim_and_an_outline_as_wide_as_an_attribute_says)
{
    build_example("anime");
    const char *look = "engine: anime\n" SUN "engines: {anime: {tones: [[0.1, [0, 0, 1]], [0.2, [1, 0, 0]]], "
                       "rim: [0, 1, 0], width: 4}}";
    image frame = render(block_before_wall(), look);
    CHECK_RGB(at(frame, 0.25, 0), 0, 0, 1, 1e-3);
    CHECK_RGB(at(frame, 0.75, 0), 1, 0, 0, 1e-3);

    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 0.75F);
    frame = render(scene, look);
    CHECK_NEAR(area(frame), G_PI * pow(0.75 + 4 / 32.0, 2), 0.03);
    CHECK(pixel(frame, 8, 32)[1] > 0.3);
    size_t count = (size_t)json_integer_value(json_at(scene->root, "accessors/0/count"));
    float *halves = keep(g_new(float, count));
    for (size_t i = 0; i < count; i++)
        halves[i] = 0.5F;
    model_set(scene, "meshes/0/primitives/0/attributes/_OUTLINE",
              text("%d", model_floats(scene, "SCALAR", count, halves)));
    CHECK_NEAR(area(render(scene, look)), G_PI * pow(0.75 + 2 / 32.0, 2), 0.03);
    RUN("test $(cat anime.c *.glsl | wc -l) -lt 200 && gesso plugin check anime.yaml");
}
