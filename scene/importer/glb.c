/*
 * The glTF document that the importer builds, and its output as a GLB: a header, a JSON chunk and a binary chunk, as
 * the glTF 2.0 specification lays them out.
 */
#include "scene/importer/importer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the specification. The first three are "glTF", "JSON" and "BIN" in little-endian ASCII. */
enum { GLB_MAGIC = 0x46546C67, CHUNK_JSON = 0x4E4F534A, CHUNK_BIN = 0x004E4942 };
enum { GLB_VERSION = 2, GLB_HEADERS_SIZE = 12 + 2 * 8 };
enum { COMPONENT_UNSIGNED_INT = 5125, COMPONENT_FLOAT = 5126 };

#define MAX_BUFFER_SIZE 0xF0000000U /* Leaves room for the JSON within a GLB's 4 GiB. */

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "\n%s\n", g_strdelimit(g_strdup_vprintf(format, arguments), "\r\n", ' '));
    va_end(arguments);
    _Exit(EXIT_FAILURE);
}

void glb_start(importer *self)
{
    self->root = json_pack("{s{ss} s{s[]}}", "asset", "version", "2.0", "extras", "warnings");
    self->buffer = g_byte_array_new();
    self->nodes = g_ptr_array_new();
    self->node_indices = g_hash_table_new(g_str_hash, g_str_equal);
    self->meshes = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    self->textures = g_hash_table_new(g_str_hash, g_str_equal);
}

void glb_warn(importer *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *warnings = json_object_get(json_object_get(self->root, "extras"), "warnings");
    json_t *sentence = glb_text(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_equal(json_array_get(warnings, i), sentence))
            return;
    json_array_append_new(warnings, sentence);
}

json_t *glb_text(const char *text)
{
    if (!*text)
        return NULL;
    if (g_utf8_validate(text, -1, NULL))
        return json_string(text);
    return json_string(g_convert(text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL));
}

json_t *glb_uri(const char *path)
{
    const char *absolute = g_path_is_absolute(path) ? path : g_build_filename(g_get_current_dir(), path, NULL);
    return json_string(g_uri_escape_string(absolute, "/", false));
}

json_t *glb_numbers(const float *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(isfinite(values[i]) ? values[i] : 0));
    return list;
}

int glb_add(importer *self, const char *array, json_t *item)
{
    if (!json_object_get(self->root, array))
        json_object_set_new(self->root, array, json_array());
    json_array_append_new(json_object_get(self->root, array), item);
    return (int)json_array_size(json_object_get(self->root, array)) - 1;
}

int glb_view(importer *self, const void *data, size_t size)
{
    json_int_t offset = self->buffer->len;
    if (size > MAX_BUFFER_SIZE - self->buffer->len)
        refuse("as glTF it is larger than the limit of 4 GiB");
    g_byte_array_append(self->buffer, data, (unsigned)size);
    g_byte_array_append(self->buffer, (const uint8_t[3]){0}, -(unsigned)size % 4); /* Pads to a multiple of 4. */
    return glb_add(self, "bufferViews",
                   json_pack("{si sI sI}", "buffer", 0, "byteOffset", offset, "byteLength", (json_int_t)size));
}

static int add_accessor(importer *self, const void *words, size_t count, int width, int component)
{
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    return glb_add(self, "accessors",
                   json_pack("{si si sI ss}", "bufferView", glb_view(self, words, 4 * count * (size_t)width),
                             "componentType", component, "count", (json_int_t)count, "type", types[width]));
}

int glb_floats(importer *self, const float *values, size_t count, int width)
{
    return add_accessor(self, values, count, width, COMPONENT_FLOAT);
}

int glb_indices(importer *self, const uint32_t *indices, size_t count)
{
    return add_accessor(self, indices, count, 1, COMPONENT_UNSIGNED_INT);
}

static json_t *uris_of(const GPtrArray *paths)
{
    json_t *uris = json_array();
    for (unsigned i = 0; i < paths->len; i++)
        json_array_append_new(uris, glb_uri(paths->pdata[i]));
    return uris;
}

void glb_write(importer *self)
{
    json_object_update_new(
        json_object_get(self->root, "extras"),
        json_pack("{so so}", "read", uris_of(self->files.read), "unread", uris_of(self->files.unread)));
    glb_add(self, "buffers", json_pack("{sI}", "byteLength", (json_int_t)self->buffer->len));
    char *json = json_dumps(self->root, JSON_COMPACT);
    size_t length = json ? strlen(json) : SIZE_MAX / 2;
    size_t padding = -length % 4;
    size_t size = GLB_HEADERS_SIZE + length + padding + self->buffer->len;
    if (size > UINT32_MAX)
        refuse("as glTF it is larger than the limit of 4 GiB");
    fwrite((const uint32_t[]){GLB_MAGIC, GLB_VERSION, (uint32_t)size, (uint32_t)(length + padding), CHUNK_JSON}, 4, 5,
           stdout);
    printf("%s%*s", json, (int)padding, "");
    fwrite((const uint32_t[]){self->buffer->len, CHUNK_BIN}, 4, 2, stdout);
    if (self->buffer->len)
        fwrite(self->buffer->data, 1, self->buffer->len, stdout);
    if (fflush(stdout) != 0 || ferror(stdout))
        refuse("the importer could not hand it over");
}

int glb_find_node(const importer *self, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(self->node_indices, name)) - 1;
}
