#include "scene/importer/importer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    self->texture_names = g_hash_table_new(g_str_hash, g_str_equal);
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
    json_t *warnings = json_object_get(json_object_get(self->root, "extras"), "warnings"),
           *sentence = glb_text(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_equal(json_array_get(warnings, i), sentence))
            return;
    json_array_append_new(warnings, sentence);
}

json_t *glb_text(const char *text)
{
    return !*text ? NULL
                  : json_string(g_utf8_validate(text, -1, NULL)
                                    ? text
                                    : g_convert(text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL));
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
    if (size > 0xF0000000U - self->buffer->len)
        refuse("as glTF it is larger than the limit of 4 GiB");
    g_byte_array_append(g_byte_array_append(self->buffer, data, (unsigned)size), (const uint8_t[3]){0},
                        -(unsigned)size % 4);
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
    return add_accessor(self, values, count, width, 5126);
}

int glb_indices(importer *self, const uint32_t *indices, size_t count)
{
    return add_accessor(self, indices, count, 1, 5125);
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
    size_t length = json ? strlen(json) : SIZE_MAX / 2, padding = -length % 4,
           size = 28 + length + padding + self->buffer->len;
    if (size > UINT32_MAX)
        refuse("as glTF it is larger than the limit of 4 GiB");
    fwrite((const uint32_t[]){0x46546C67, 2, (uint32_t)size, (uint32_t)(length + padding), 0x4E4F534A}, 4, 5, stdout);
    printf("%s%*s", json, (int)padding, "");
    fwrite((const uint32_t[]){self->buffer->len, 0x004E4942}, 4, 2, stdout);
    if (self->buffer->len)
        fwrite(self->buffer->data, 1, self->buffer->len, stdout);
    if (fflush(stdout) != 0 || ferror(stdout))
        refuse("the importer could not hand it over");
}
