#include "scene/attributes.h"

#include <string.h>

static bool matches(const char *own, const char *wanted)
{
    return g_ascii_strcasecmp(own + (*own == '_'), wanted + (*wanted == '_')) == 0;
}

scene_stream scene_find_attribute(const scene_primitive *primitive, const char *name)
{
    const scene_attribute usual[] = {
        {"NORMAL", primitive->normal}, {"TANGENT", primitive->tangent}, {"COLOR_0", primitive->color}};
    scene_stream found = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(usual) + primitive->attribute_count; i++) {
        const scene_attribute *each =
            i < G_N_ELEMENTS(usual) ? &usual[i] : &primitive->attributes[i - G_N_ELEMENTS(usual)];
        if (each->values.data && matches(each->name, name) && (!found.data || strcmp(each->name, name) == 0))
            found = each->values;
    }
    return found;
}

float *scene_gather_vec4(const scene_primitive *primitive, const scene_stream *stream)
{
    if (!stream->data)
        return NULL;
    scene_stream narrowed = *stream;
    narrowed.width = MIN(stream->width, 4);
    float *values = scene_stream_gather(&narrowed, primitive->vertices, primitive->vertex_count, 4);
    for (size_t v = 0; v < primitive->vertex_count; v++)
        for (size_t c = narrowed.width; c < 3; c++)
            values[4 * v + c] = 0;
    return values;
}
