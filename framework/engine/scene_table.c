/* The functions of <gesso/scene.h>. */
#include "framework/engine/instance.h"

#include "framework/plugin/abi.h"
#include "framework/stage/framing.h"
#include "framework/stage/sample.h"
#include "framework/stage/studio.h"

static const gesso_scene_info *info(gesso_frame *frame)
{
    static const gesso_scene_info none;
    return frame && frame->open ? &frame->scene : &none;
}

static bool give(const gesso_frame *frame, abi_struct kind, const void *value, void *out)
{
    if (out)
        abi_write(kind, frame->engine->plugin->engine.abi_version, value, out);
    return out != NULL;
}

static bool world(gesso_frame *frame, gesso_world *out)
{
    static const float white[] = {1, 1, 1};
    if (!frame_begin(frame, __func__) || !(frame->scene.serial || MISUSE(frame, "it needs GESSO_ENGINE_SCENE")))
        return false;
    const profile_keys *keys = &frame->engine->settings->keys;
    bool studio = frame->engine->stage->in_studio, has_image = studio || keys->world.hdri.node;
    if (has_image && !frame->world)
        frame->world = studio ? studio_image(&frame->error) : engine_world_pixels(frame->engine, &frame->error);
    const imbuf *image = has_image ? frame->world : &(const imbuf){1, 1, .pixels = (void *)white};
    if (!image)
        return false;
    double turn = fmod(keys->world.rotation.number, 360) * G_PI / 180 + (studio ? studio_rotation(keys) : 0);
    gesso_world found = {(uint32_t)image->width, (uint32_t)image->height, image->pixels, .rotation = (float)turn};
    for (int c = 0; c < 3; c++)
        found.color[c] = (float)(keys->world.strength.number * (has_image ? 1 : keys->world.color.numbers[c]));
    return give(frame, ABI_WORLD, &found, out);
}

static void bounds(gesso_frame *frame, double corners[2][3])
{
    if (!frame_begin(frame, __func__) || !corners)
        return;
    const box *all = framing_whole_bounds(frame->engine->stage);
    vec3_to_doubles(all->min, corners[0]);
    vec3_to_doubles(all->max, corners[1]);
}

static bool light(gesso_frame *frame, uint32_t index, gesso_light *out)
{
    return index < info(frame)->light_count &&
           give(frame, ABI_LIGHT, &g_array_index(frame->engine->stage->lights, stage_light, index).light, out);
}

static bool instance(gesso_frame *frame, uint32_t index, gesso_instance *out)
{
    if (index >= info(frame)->instance_count)
        return false;
    const stage *shown = frame->engine->stage;
    const drw_instance *own = &shown->instances[index];
    const drw_material *material = &shown->materials->materials[own->material];
    const affine *m = &own->world;
    vec3 origin = affine_point(m, own->mesh->center);
    gesso_instance found = {
        {{m->x.x, m->y.x, m->z.x, origin.x}, {m->x.y, m->y.y, m->z.y, origin.y}, {m->x.z, m->y.z, m->z.z, origin.z}},
        .mesh = own->mesh_index,
        .object = own->object,
        .material = own->material,
        .features = material->features,
        .opaque = material->opacity == DRW_OPAQUE,
        .two_sided = own->two_sided,
        .animated = own->animated};
    vec3_to_floats(own->mesh->extent, found.extent);
    return give(frame, ABI_INSTANCE, &found, out);
}

static uint32_t triangle_count(const drw_mesh *mesh)
{
    return mesh->corners == 3 ? mesh->element_count : 0;
}

static bool mesh(gesso_frame *frame, uint32_t index, gesso_mesh *out)
{
    const drw_mesh *own = index < info(frame)->mesh_count ? frame->engine->stage->meshes->pdata[index] : NULL;
    return own && give(frame, ABI_MESH,
                       &(gesso_mesh){own->vertex_count, triangle_count(own), (const void *)own->vertices,
                                     (const void *)own->indices},
                       out);
}

bool frame_read_hit(const gesso_frame *frame, const gesso_hit *given, gesso_hit *hit)
{
    if (!given)
        return false;
    abi_read(ABI_HIT, frame->engine->plugin->engine.abi_version, given, 0, hit);
    return hit->instance < frame->scene.instance_count &&
           hit->triangle < triangle_count(frame->engine->stage->instances[hit->instance].mesh);
}

static bool sample(gesso_frame *frame, const gesso_hit *given, gesso_sample *out)
{
    gesso_hit hit;
    if (!info(frame)->serial || !frame_read_hit(frame, given, &hit))
        return false;
    gesso_sample found = stage_sample(frame->engine->stage, &hit);
    return give(frame, ABI_SAMPLE, &found, out);
}

static double param(gesso_frame *frame, uint32_t index, const char *name)
{
    int found = index < info(frame)->instance_count ? plugin_find_param(frame->engine->plugin, name) : -1;
    const stage *shown = found < 0 ? NULL : frame->engine->stage;
    return shown ? looks_get(shown->looks, shown->instance_looks[index])->params[found]->number : NAN;
}

const gesso_scene engine_scene_table = {.info = info,
                                        .world = world,
                                        .bounds = bounds,
                                        .light = light,
                                        .instance = instance,
                                        .mesh = mesh,
                                        .sample = sample,
                                        .param = param};
