#include "scene/stream.h"

#include <glib.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

size_t scene_component_size(scene_component component)
{
    switch (component) {
    case SCENE_INT8:
    case SCENE_UINT8:
        return 1;
    case SCENE_INT16:
    case SCENE_UINT16:
        return 2;
    case SCENE_UINT32:
    case SCENE_FLOAT:
        return 4;
    }
    return 0;
}

static uint32_t read_unsigned(const uint8_t *at, size_t size)
{
    if (size == 4) {
        uint32_t four;
        memcpy(&four, at, sizeof four);
        return four;
    }
    return size == 2 ? at[0] | (uint32_t)at[1] << 8 : at[0];
}

void scene_stream_get(const scene_stream *stream, size_t index, float *values)
{
    const uint8_t *at = stream->data + index * stream->stride;
    if (stream->component == SCENE_FLOAT) {
        for (size_t i = 0; i < stream->width; i++)
            memcpy(&values[i], at + 4 * i, 4);
        return;
    }
    size_t size = scene_component_size(stream->component);
    bool is_signed = stream->component == SCENE_INT8 || stream->component == SCENE_INT16;
    int64_t range = INT64_C(1) << 8 * size, top = (is_signed ? range / 2 : range) - 1;
    for (size_t i = 0; i < stream->width; i++) {
        int64_t value = read_unsigned(at + i * size, size);
        value -= value > top ? range : 0;
        values[i] = stream->normalized ? MAX((float)value / (float)top, -1) : (float)value;
    }
}

uint32_t scene_stream_index(const scene_stream *stream, size_t index)
{
    return read_unsigned(stream->data + index * stream->stride, scene_component_size(stream->component));
}

float *scene_stream_gather(const scene_stream *stream, const uint32_t *indices, size_t count, size_t width)
{
    if (!stream->data)
        return NULL;
    float *values = g_new(float, count *width);
    for (size_t i = 0; i < count; i++) {
        scene_stream_get(stream, indices[i], values + i * width);
        for (size_t c = stream->width; c < width; c++)
            values[i * width + c] = 1;
    }
    return values;
}
