/* The functions of <gesso/scene.h>. */
#include "framework/engine/instance.h"

#include "framework/plugin/abi.h"
#include "framework/prepare/framing.h"
#include "framework/prepare/opacity.h"
#include "framework/prepare/point.h"
#include "framework/prepare/studio.h"

static const gesso_scene_info *info(gesso_frame *frame)
{
    static const gesso_scene_info none;
    if (frame && frame->open && !(frame->engine->plugin->possible_flags & GESSO_ENGINE_SCENE))
        frame->misuse = GESSO_SCENE ": this table needs GESSO_ENGINE_SCENE among the engine's flags";
    return frame && frame->open ? &frame->scene : &none;
}

static bool give(const gesso_frame *frame, abi_struct kind, const void *value, void *out)
{
    if (out)
        abi_write(kind, frame->engine->plugin->engine.abi_version, value, out);
    return out != NULL;
}

bool frame_world(gesso_frame *frame, gesso_world *world)
{
    static const float white[] = {1, 1, 1};
    const prepared_scene *prepared = frame->engine->prepared;
    bool studio = prepared->in_studio, has_image = studio || prepared->world.path || prepared->world.embedded;
    if (has_image && !frame->world)
        frame->world = studio ? studio_image(&frame->error) : engine_world_pixels(frame->engine, &frame->error);
    const imbuf *image = has_image ? frame->world : &(const imbuf){1, 1, .pixels = (void *)white};
    if (!image)
        return false;
    double turn = prepared->world.rotation + (studio ? prepared->studio_rotation : 0);
    gesso_world found = {(uint32_t)image->width, (uint32_t)image->height, image->pixels, .rotation = (float)turn};
    for (int c = 0; c < 3; c++)
        found.color[c] = (float)(studio ? prepared->keys->world.strength.number : prepared->world.color[c]);
    *world = found;
    return true;
}

static bool world(gesso_frame *frame, gesso_world *out)
{
    gesso_world found;
    return frame_begin(frame, __func__) && (frame->scene.serial || MISUSE(frame, "it needs GESSO_ENGINE_SCENE")) &&
           frame_world(frame, &found) && give(frame, ABI_WORLD, &found, out);
}

static void bounds(gesso_frame *frame, double corners[2][3])
{
    if (!frame_begin(frame, __func__) || !corners)
        return;
    box all = *framing_whole_bounds(frame->engine->prepared);
    if (frame->engine->prepared->pose->held) { /* The animation knows nothing of those. */
        box now = framing_bounds(frame->engine->prepared, false);
        box_add(&all, now.min);
        box_add(&all, now.max);
    }
    vec3_to_doubles(all.min, corners[0]);
    vec3_to_doubles(all.max, corners[1]);
}

static bool give_light(gesso_frame *frame, gesso_light found, gesso_light *out)
{
    frame->engine->has_read_lights = true;
    if (found.group >= frame->scene.light_group_count) /* A viewport draws no groups. */
        found.group = 0;
    return give(frame, ABI_LIGHT, &found, out);
}

static bool light(gesso_frame *frame, uint32_t index, gesso_light *out)
{
    return index < info(frame)->light_count &&
           give_light(frame, g_array_index(frame->engine->prepared->lights, prepared_light, index).light, out);
}

static bool light_step(gesso_frame *frame, uint32_t which, uint32_t index, gesso_light *out)
{
    if (which >= info(frame)->light_count || index >= frame->scene.steps)
        return false;
    if (frame->scene.steps == 1)
        return light(frame, which, out);
    return give_light(frame, frame->engine->prepared->steps[index].lights[which], out);
}

static void store_rows(const placed_instance *placed, double rows[3][4])
{
    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] = placed->axes[i % 3][i / 3];
    rows[0][3] = placed->origin.x;
    rows[1][3] = placed->origin.y;
    rows[2][3] = placed->origin.z;
}

static bool instance(gesso_frame *frame, uint32_t index, gesso_instance *out)
{
    if (index >= info(frame)->instance_count)
        return false;
    const prepared_scene *prepared = frame->engine->prepared;
    const drw_instance *own = &prepared->instances[index];
    gesso_instance found = {.mesh = own->mesh_index,
                            .object = own->object,
                            .material = own->material,
                            .features = prepared->materials->materials[own->material].features,
                            .opaque = prepared_is_opaque(prepared, own),
                            .two_sided = own->two_sided,
                            .emits = graph_emits(prepared->materials->graphs->pdata[own->material]),
                            .holdout = own->holdout,
                            .animated = own->animated,
                            .deforms = own->animated && own->mesh->sources,
                            .hidden_from_camera = own->hidden_from_camera,
                            .casts_no_shadow = own->casts_no_shadow,
                            .catcher = own->catcher,
                            .light_links = prepared_light_links(prepared, own),
                            .is_claimed = own->is_claimed};
    store_rows(&prepared->now.instances[index], found.transform);
    vec3_to_floats(own->mesh->extent, found.extent);
    return give(frame, ABI_INSTANCE, &found, out);
}

static bool step(gesso_frame *frame, uint32_t instance, uint32_t index, gesso_step *out)
{
    if (instance >= info(frame)->instance_count || index >= frame->scene.steps)
        return false;
    const prepared_scene *prepared = frame->engine->prepared;
    const placed_instance *placed =
        &(frame->scene.steps > 1 ? &prepared->steps[index] : &prepared->now)->instances[instance];
    gesso_step found = {.vertices = (const void *)placed->vertices};
    store_rows(placed, found.transform);
    return give(frame, ABI_STEP, &found, out);
}

static uint32_t triangle_count(const drw_mesh *mesh)
{
    return mesh->corners == 3 ? mesh->element_count : 0;
}

static bool mesh(gesso_frame *frame, uint32_t index, gesso_mesh *out)
{
    const drw_mesh *own = index < info(frame)->mesh_count ? frame->engine->prepared->meshes->pdata[index] : NULL;
    return own && give(frame, ABI_MESH,
                       &(gesso_mesh){own->vertex_count,
                                     triangle_count(own),
                                     (const void *)own->vertices,
                                     (const void *)own->indices,
                                     own->serial,
                                     own->element_count - triangle_count(own),
                                     {own->center.x, own->center.y, own->center.z}},
                       out);
}

static bool is_hit(const gesso_frame *frame, const gesso_hit *hit)
{
    return hit && hit->instance < frame->scene.instance_count &&
           hit->triangle < frame->engine->prepared->instances[hit->instance].mesh->element_count;
}

bool frame_read_hit(const gesso_frame *frame, const gesso_hit *given, gesso_hit *hit)
{
    if (!is_hit(frame, given))
        return false;
    ABI_READ(ABI_HIT, frame->engine->plugin->engine.abi_version, given, hit);
    return true;
}

/* For an engine whose structs are not today's. */
static void give_points(const gesso_frame *frame, const gesso_hit *given, uint32_t count, gesso_material_part part,
                        char *points_out, char *materials_out)
{
    uint32_t version = frame->engine->plugin->engine.abi_version;
    for (size_t first = 0; first < count; first += PREPARED_MOST_POINTS) {
        size_t end = MIN(first + PREPARED_MOST_POINTS, count);
        gesso_hit hits[PREPARED_MOST_POINTS];
        gesso_point found[PREPARED_MOST_POINTS];
        gesso_material materials[PREPARED_MOST_POINTS];
        for (size_t i = first; i < end; i++)
            abi_read(ABI_HIT, version, given, i, &hits[i - first]);
        prepared_points(frame->engine->prepared, hits, end - first, part, found, materials);
        for (size_t i = first; i < end; i++) {
            give(frame, ABI_POINT, &found[i - first],
                 points_out ? points_out + i * abi_size(ABI_POINT, version) : NULL);
            give(frame, ABI_MATERIAL, &materials[i - first],
                 materials_out ? materials_out + i * abi_size(ABI_MATERIAL, version) : NULL);
        }
    }
}

static bool points(gesso_frame *frame, const gesso_hit *hits, uint32_t count, gesso_material_part part,
                   gesso_point *out, gesso_material *materials)
{
    if (!info(frame)->serial || (unsigned)part >= MATERIAL_PARTS || (count && !hits))
        return false;
    uint32_t version = frame->engine->plugin->engine.abi_version;
    size_t size = abi_has_current_ray_structs(version) ? sizeof *hits : abi_size(ABI_HIT, version);
    for (size_t i = 0; i < count; i++)
        if (!is_hit(frame, (const void *)((const char *)hits + i * size)))
            return false;
    if (!abi_has_current_ray_structs(version)) {
        give_points(frame, hits, count, part, (char *)out, (char *)materials);
        return true;
    }
    bool wants_one_opacity = count == 1 && part == GESSO_OPACITY && !out && materials;
    if (wants_one_opacity && prepared_plain_opacity(frame->engine->prepared, hits, materials))
        return true;
    gesso_point unwanted[PREPARED_MOST_POINTS];
    for (size_t done = 0; done < count; done += PREPARED_MOST_POINTS)
        prepared_points(frame->engine->prepared, hits + done, MIN(count - done, PREPARED_MOST_POINTS), part,
                        out ? out + done : unwanted, materials ? materials + done : NULL);
    return true;
}

static bool extras(gesso_frame *frame, const gesso_hit *hits, uint32_t count, gesso_material_extras *out)
{
    if (!info(frame)->serial || (count && (!hits || !out)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!is_hit(frame, &hits[i]))
            return false;
    for (size_t done = 0; done < count; done += PREPARED_MOST_POINTS)
        prepared_extras(frame->engine->prepared, hits + done, MIN(count - done, PREPARED_MOST_POINTS), out + done);
    return true;
}

static double param(gesso_frame *frame, uint32_t index, const char *name)
{
    int found = index < info(frame)->instance_count ? plugin_find_param(frame->engine->plugin, name) : -1;
    const prepared_scene *prepared = found < 0 ? NULL : frame->engine->prepared;
    return prepared ? overrides_group(prepared->overrides, prepared->instance_groups[index])->params[found]->number
                    : NAN;
}

const gesso_scene engine_scene_table = {.info = info,
                                        .world = world,
                                        .bounds = bounds,
                                        .light = light,
                                        .instance = instance,
                                        .mesh = mesh,
                                        .step = step,
                                        .light_step = light_step,
                                        .points = points,
                                        .extras = extras,
                                        .param = param,
                                        .attribute = frame_attribute,
                                        .vertex_numbers = frame_vertex_numbers};
