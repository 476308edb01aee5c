/* The functions of <gesso/scene.h> that give vertices as their file has them. */
#include "framework/engine/instance.h"

#include "framework/plugin/abi.h"
#include "scene/attributes.h"
#include "scene/normals.h"

#include <string.h>

/* From a vector for each vertex that is used to one for each that the file has. Those of the others are NaN. */
static scene_stream spread(gesso_frame *frame, const scene_primitive *primitive, const float *vectors)
{
    if (primitive->vertex_count == primitive->source_vertex_count) {
        uint32_t v = 0;
        while (v < primitive->vertex_count && primitive->vertices[v] == v)
            v++;
        if (v == primitive->vertex_count)
            return scene_stream_of_floats(vectors, v, 3);
    }
    float *all = frame_keep(frame, g_new(float, 3 * (size_t)primitive->source_vertex_count));
    for (size_t i = 0; i < 3 * (size_t)primitive->source_vertex_count; i++)
        all[i] = NAN;
    for (size_t v = 0; v < primitive->vertex_count; v++)
        memcpy(all + 3 * (size_t)primitive->vertices[v], vectors + 3 * v, sizeof(float[3]));
    return scene_stream_of_floats(all, primitive->source_vertex_count, 3);
}

static scene_stream find_stream(gesso_frame *frame, const scene_primitive *primitive, const char *name)
{
    scene_stream stream = scene_find_attribute(primitive, name);
    if (!stream.data && g_ascii_strcasecmp(name, "POSITION") == 0)
        return spread(frame, primitive, primitive->positions);
    if (!stream.data && g_ascii_strcasecmp(name, "NORMAL") == 0 && primitive->corners == 3)
        return spread(frame, primitive, frame_keep(frame, scene_welded_normals(primitive, primitive->positions)));
    if (!stream.data || stream.component == SCENE_FLOAT)
        return stream;
    float *floats = frame_keep(frame, g_new(float, (size_t)stream.count *stream.width));
    for (size_t v = 0; v < stream.count; v++)
        scene_stream_get(&stream, v, floats + v * stream.width);
    return scene_stream_of_floats(floats, stream.count, stream.width);
}

bool frame_attribute(gesso_frame *frame, uint32_t instance, const char *name, gesso_values *out)
{
    if (!frame_begin(frame, "attribute") || instance >= engine_scene_table.info(frame)->instance_count || !name || !out)
        return false;
    scene_stream stream = find_stream(frame, prepared_placement(frame->engine->prepared, instance)->primitive, name);
    abi_write(ABI_VALUES, frame->engine->plugin->engine.abi_version,
              &(gesso_values){stream.count, stream.width, stream.data, stream.stride}, out);
    return stream.data != NULL;
}

bool frame_vertex_numbers(gesso_frame *frame, uint32_t mesh, uint32_t *numbers)
{
    if (mesh >= engine_scene_table.info(frame)->mesh_count || !numbers)
        return false;
    if (!frame->engine->settings->has_vertex_extras) {
        frame->misuse = "vertex_numbers: it needs GESSO_ENGINE_VERTEX_NUMBERS among the engine's flags";
        return false;
    }
    const drw_mesh *own = frame->engine->prepared->meshes->pdata[mesh];
    for (size_t v = 0; v < own->vertex_count; v++)
        numbers[v] = drw_mesh_attributes(own, v)[DRW_EXTRA_TEXEL].number;
    return true;
}
