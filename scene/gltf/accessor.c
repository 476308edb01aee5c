/* Accessors: interleaved, sparse, or all zeros. */
#include "scene/gltf/gltf.h"

#include <string.h>

static scene_component read_component(gltf *reader, json_t *json)
{
    size_t number = gltf_size(reader, gltf_require(reader, json, "componentType"), "componentType", 0);
    if (number <= SCENE_FLOAT && scene_component_size((scene_component)number))
        return (scene_component)number;
    gltf_invalid(reader, "%zu is no componentType", number);
    return SCENE_UINT8;
}

scene_stream gltf_accessor_layout(gltf *reader, int index)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    static const uint32_t widths[] = {1, 2, 3, 4, 16};
    json_t *json = gltf_item(reader, "accessors", index);
    size_t count = gltf_size(reader, gltf_require(reader, json, "count"), "count", 0);
    if (count > 3 * (size_t)SCENE_MAX_ELEMENTS)
        gltf_fail(reader, GESSO_ERROR_LIMIT, "accessor %d has %zu items, and the limit is %d", index, count,
                  3 * SCENE_MAX_ELEMENTS);
    return (scene_stream){.count = (uint32_t)count,
                          .width = widths[gltf_choice(reader, gltf_require(reader, json, "type"), "type", types)],
                          .component = read_component(reader, json),
                          .normalized = gltf_bool(reader, json, "normalized")};
}

static size_t vector_size(const scene_stream *stream)
{
    return stream->width * scene_component_size(stream->component);
}

/* Points a stream at what `bufferView` and `byteOffset` give. */
static void locate_data(gltf *reader, json_t *json, int accessor, scene_stream *stream)
{
    gltf_bytes view = gltf_view(reader, json);
    size_t offset = gltf_size(reader, json, "byteOffset", 0), size = vector_size(stream);
    stream->stride = view.stride ? view.stride : size;
    if (stream->stride < size)
        gltf_invalid(reader, "accessor %d has items longer than its buffer view's byteStride", accessor);
    if (offset + (stream->count ? (stream->count - 1) * stream->stride + size : 0) > view.size)
        gltf_invalid(reader, "accessor %d reaches past the end of its buffer view", accessor);
    stream->data = gltf_ok(reader) ? view.data + offset : NULL;
}

static void apply_sparse(gltf *reader, json_t *sparse, int accessor, scene_stream *stream)
{
    json_t *where = gltf_object(reader, gltf_require(reader, sparse, "indices"), "indices");
    size_t count = gltf_size(reader, gltf_require(reader, sparse, "count"), "count", 0), size = vector_size(stream);
    scene_stream indices = {.count = (uint32_t)count, .width = 1, .component = read_component(reader, where)};
    scene_stream values = *stream;
    values.count = indices.count;
    if (count > stream->count || indices.component == SCENE_FLOAT)
        gltf_invalid(reader, "accessor %d has more sparse values than items, or their indices are floats", accessor);
    locate_data(reader, where, accessor, &indices);
    locate_data(reader, gltf_object(reader, gltf_require(reader, sparse, "values"), "values"), accessor, &values);

    uint8_t *data = gltf_allocate(reader, stream->count, size);
    for (size_t i = 0; data && stream->data && stream->stride && i < stream->count; i++)
        memcpy(data + i * size, stream->data + i * stream->stride, size);
    for (size_t i = 0; data && values.data && gltf_ok(reader) && i < count; i++) {
        uint32_t index = scene_stream_index(&indices, i);
        if (index < stream->count)
            memcpy(data + index * size, values.data + i * values.stride, size);
        else
            gltf_invalid(reader, "accessor %d has the sparse index %u, but only %u items", accessor, index,
                         stream->count);
    }
    stream->data = data;
    stream->stride = size;
}

static scene_stream read_accessor(gltf *reader, int index)
{
    static const uint8_t zeros[64];
    json_t *json = gltf_item(reader, "accessors", index), *sparse = gltf_object(reader, json, "sparse");
    scene_stream stream = gltf_accessor_layout(reader, index);
    stream.data = zeros;
    if (json_object_get(json, "bufferView"))
        locate_data(reader, json, index, &stream);
    else if (stream.count > 1 << 24) /* The file pays nothing for these. */
        gltf_fail(reader, GESSO_ERROR_LIMIT,
                  "accessor %d has %u items and no buffer view, and the limit for that is %d", index, stream.count,
                  1 << 24);
    if (sparse)
        apply_sparse(reader, sparse, index, &stream);
    return stream;
}

scene_stream gltf_stream(gltf *reader, json_t *object, const char *key, uint32_t least, uint32_t most)
{
    int index = gltf_index(reader, object, key, gltf_count(reader, "accessors"));
    if (index < 0)
        return (scene_stream){0};
    scene_stream *stream = &reader->accessors[index];
    if (!stream->data)
        *stream = read_accessor(reader, index);
    if (stream->width < least || stream->width > most)
        gltf_invalid(reader, "%s needs %u components, and accessor %d has %u", key, most, index, stream->width);
    return gltf_ok(reader) ? *stream : (scene_stream){0};
}

scene_stream gltf_finite_stream(gltf *reader, json_t *object, const char *key, uint32_t width)
{
    scene_stream stream = gltf_stream(reader, object, key, width, width);
    int index = gltf_index(reader, object, key, gltf_count(reader, "accessors"));
    if (index < 0 || reader->known_finite[index] || stream.component != SCENE_FLOAT || !stream.stride)
        return stream;
    bool finite = true;
    for (size_t i = 0; i < stream.count; i++) {
        float values[16];
        scene_stream_get(&stream, i, values);
        for (size_t c = 0; c < width; c++)
            finite &= isfinite(values[c]) != 0;
    }
    if (!finite)
        gltf_invalid(reader, "%s, accessor %d, holds NaN or infinity", key, index);
    reader->known_finite[index] = finite;
    return stream;
}
