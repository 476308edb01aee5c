/* Buffers, their URIs, and buffer views, plain or compressed by EXT_meshopt_compression. */
#include "scene/gltf/gltf.h"

#include "base/file.h"

#include <meshoptimizer.h>
#include <string.h>

/* Exporters that don't escape leave a bare % now and then. */
static char *unescape(const char *uri)
{
    char *name = g_uri_unescape_string(uri, NULL);
    return name ? name : g_strdup(uri);
}

const lookup_result *gltf_lookup(gltf *reader, const char *uri)
{
    g_autofree char *name = unescape(uri);
    return lookup_file(reader->lookup, name);
}

const char *gltf_path(gltf *reader, const char *uri, const char *kind, bool is_needed)
{
    g_autofree char *name = unescape(uri);
    const lookup_result *file = lookup_file(reader->lookup, name);
    if (file->status == LOOKUP_OUTSIDE || (file->status == LOOKUP_MISSING && is_needed))
        gltf_fail(reader, GESSO_ERROR_FILE, "the %s %.1000s %s", kind, name, file->problem);
    else if (file->problem)
        gltf_warn(reader, "the %s %.1000s %s", kind, name, file->problem);
    return scene_keep(reader->scene, g_strdup(file->path));
}

const char *gltf_base64(gltf *reader, const char *uri)
{
    if (g_ascii_strncasecmp(uri, "data:", 5) != 0)
        return NULL;
    const char *marker = strstr(uri, ";base64,");
    if (!marker)
        gltf_invalid(reader, "a data URI must be base64");
    return marker ? marker + strlen(";base64,") : "";
}

void *gltf_allocate(gltf *reader, size_t count, size_t size)
{
    void *memory = gltf_ok(reader) ? g_try_malloc0_n(MAX(count, 1), size) : NULL;
    if (!memory)
        gltf_fail(reader, GESSO_ERROR_LIMIT, "no memory for %zu items of %zu bytes", count, size);
    else
        reader->scene->size += count * size;
    return scene_keep(reader->scene, memory);
}

static gltf_bytes read_uri(gltf *reader, const char *uri)
{
    gltf_bytes bytes = {0};
    const char *base64 = gltf_base64(reader, uri);
    if (base64) {
        bytes.data = scene_keep(reader->scene, g_base64_decode(base64, &bytes.size));
        return bytes;
    }
    if (strstr(uri, "://")) {
        gltf_invalid(reader, "its buffer is at %.200s, and only files beside the scene are read", uri);
        return bytes;
    }
    g_autoptr(GError) failure = NULL;
    const char *path = gltf_path(reader, uri, "buffer", true);
    GBytes *file = path ? file_read(path, UINT64_C(1) << 35, &failure) : NULL;
    if (file) {
        g_ptr_array_add(reader->scene->files, file);
        bytes.data = g_bytes_get_data(file, &bytes.size);
    } else if (failure) {
        gltf_fail(reader, GESSO_ERROR_FILE, "cannot read its buffer: %s", failure->message);
    }
    return bytes;
}

static gltf_bytes read_buffer(gltf *reader, int index)
{
    json_t *json = gltf_item(reader, "buffers", index);
    const char *uri = gltf_string(reader, json, "uri");
    size_t declared = gltf_size(reader, gltf_require(reader, json, "byteLength"), "byteLength", 0);
    gltf_bytes bytes = uri ? read_uri(reader, uri) : index == 0 ? reader->binary_chunk : (gltf_bytes){0};
    if (!bytes.data)
        gltf_invalid(reader, "buffer %d has no uri and no binary chunk", index);
    else if (bytes.size < declared)
        gltf_invalid(reader, "buffer %d is cut short: it has %zu bytes of %zu", index, bytes.size, declared);
    bytes.size = declared;
    return bytes;
}

/* The range that `buffer`, `byteOffset` and `byteLength` give. */
static gltf_bytes read_range(gltf *reader, json_t *json, int view)
{
    int index = gltf_index(reader, gltf_require(reader, json, "buffer"), "buffer", gltf_count(reader, "buffers"));
    size_t offset = gltf_size(reader, json, "byteOffset", 0), stride = gltf_size(reader, json, "byteStride", 0);
    size_t size = gltf_size(reader, gltf_require(reader, json, "byteLength"), "byteLength", 0);
    if (gltf_ok(reader) && !reader->buffers[index].data)
        reader->buffers[index] = read_buffer(reader, index);
    if (gltf_ok(reader) && offset + size > reader->buffers[index].size)
        gltf_invalid(reader, "buffer view %d reaches past the end of buffer %d", view, index);
    if (stride > 256)
        gltf_invalid(reader, "buffer view %d has a byteStride over 256", view);
    return gltf_ok(reader) ? (gltf_bytes){reader->buffers[index].data + offset, size, stride} : (gltf_bytes){0};
}

enum { ATTRIBUTES, TRIANGLES, INDICES };
enum { NO_FILTER, OCTAHEDRAL, QUATERNION, EXPONENTIAL };

/* The library asserts these. */
static bool meshopt_accepts(int mode, int filter, size_t count, size_t stride)
{
    if (mode != ATTRIBUTES)
        return filter == NO_FILTER && (stride == 2 || stride == 4) && (mode == INDICES || count % 3 == 0);
    return stride > 0 && stride % 4 == 0 && (filter != OCTAHEDRAL || stride <= 8) &&
           (filter != QUATERNION || stride == 8);
}

static gltf_bytes decompress(gltf *reader, json_t *json, int view)
{
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const filters[])(void *, size_t, size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                              meshopt_decodeFilterExp};
    gltf_bytes packed = read_range(reader, json, view);
    int mode = gltf_choice(reader, json, "mode", (const char *[]){"ATTRIBUTES", "TRIANGLES", "INDICES", NULL});
    int filter =
        gltf_choice(reader, json, "filter", (const char *[]){"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL});
    size_t count = gltf_size(reader, json, "count", 0);

    /* Its codecs shrink nothing more than 64 times. */
    if (!meshopt_accepts(mode, filter, count, packed.stride) || count * packed.stride / 128 > packed.size)
        gltf_invalid(reader, "buffer view %d has a count or a byteStride that meshopt does not allow", view);
    uint8_t *data = gltf_allocate(reader, count, packed.stride);
    if (data && decoders[mode](data, count, packed.stride, packed.data, packed.size) != 0)
        gltf_invalid(reader, "buffer view %d holds broken meshopt data", view);
    if (gltf_ok(reader) && filters[filter])
        filters[filter](data, count, packed.stride);
    return (gltf_bytes){data, count * packed.stride, 0};
}

gltf_bytes gltf_view(gltf *reader, json_t *object)
{
    int index =
        gltf_index(reader, gltf_require(reader, object, "bufferView"), "bufferView", gltf_count(reader, "bufferViews"));
    if (gltf_ok(reader) && !reader->views[index].data) {
        json_t *json = gltf_item(reader, "bufferViews", index);
        json_t *compressed = gltf_extension(reader, json, "EXT_meshopt_compression");
        reader->views[index] = compressed ? decompress(reader, compressed, index) : read_range(reader, json, index);
        reader->views[index].stride = MIN(gltf_size(reader, json, "byteStride", 0), 256);
    }
    return gltf_ok(reader) ? reader->views[index] : (gltf_bytes){0};
}
