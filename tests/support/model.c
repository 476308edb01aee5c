#include "tests/support/model.h"

#include <stdlib.h>
#include <string.h>

static json_t *quoted(const char *json)
{
    return parse_json(g_strdelimit(text("%s", json), "'", '"'));
}

model *model_new(void)
{
    model *self = keep(g_new(model, 1));
    *self = (model){quoted("{'asset': {'version': '2.0'}}"),
                    keep_with(g_byte_array_new(), (GDestroyNotify)g_byte_array_unref)};
    return self;
}

int model_add(model *self, const char *array, const char *json)
{
    if (!json_at(self->root, array))
        model_set(self, array, "[]");
    json_array_append(json_at(self->root, array), quoted(json));
    return (int)json_array_size(json_at(self->root, array)) - 1;
}

void model_set(model *self, const char *path, const char *json)
{
    const char *slash = strrchr(path, '/');
    const char *above = slash ? text("%.*s", (int)(slash - path), path) : NULL;
    if (above && !json_at(self->root, above))
        model_set(self, above, "{}");
    json_t *parent = above ? json_at(self->root, above) : self->root;
    REQUIRE(json_object_set(parent, slash ? slash + 1 : path, quoted(json)) == 0, "no object holds %s", path);
}

int model_view(model *self, const void *data, size_t size)
{
    unsigned start = self->buffer->len;
    g_byte_array_append(self->buffer, data, (unsigned)size);
    g_byte_array_append(self->buffer, (const uint8_t[3]){0}, -(unsigned)size % 4);
    return model_add(self, "bufferViews", text("{'buffer': 0, 'byteOffset': %u, 'byteLength': %zu}", start, size));
}

int model_floats(model *self, const char *type, size_t count, const float *values)
{
    size_t width = type[0] == 'S' ? 1 : type[0] == 'M' ? 16 : (size_t)(type[3] - '0');
    return model_add(self, "accessors",
                     text("{'bufferView': %d, 'componentType': 5126, 'type': '%s', 'count': %zu}",
                          model_view(self, values, count * width * sizeof *values), type, count));
}

static int find_material(model *self, const char *name)
{
    const json_t *materials = json_at(self->root, "materials");
    for (size_t i = 0; i < json_array_size(materials); i++)
        if (strcmp(json_string_value(json_at(json_array_get(materials, i), "name")), name) == 0)
            return (int)i;
    return model_add(self, "materials", text("{'name': '%s'}", name));
}

int model_object(model *self, const char *name, const char *material, const char *primitive)
{
    int mesh = model_add(self, "meshes", text("{'primitives': [%s]}", primitive));
    if (material)
        model_set(self, text("meshes/%d/primitives/0/material", mesh), text("%d", find_material(self, material)));
    return model_add(self, "nodes", text("{'name': '%s', 'mesh': %d}", name, mesh));
}

int model_quad(model *self, const char *name, const char *material, const float corners[4], float z)
{
    float x0 = corners[0], y0 = corners[1], x1 = corners[2], y1 = corners[3];
    int positions = model_floats(self, "VEC3", 4, (float[]){x0, y0, z, x1, y0, z, x0, y1, z, x1, y1, z});
    int uvs = model_floats(self, "VEC2", 4, (float[]){0, 1, 1, 1, 0, 0, 1, 0});
    return model_object(self, name, material,
                        text("{'mode': 5, 'attributes': {'POSITION': %d, 'TEXCOORD_0': %d}}", positions, uvs));
}

int model_ball(model *self, const char *name, const char *material, const float center[3], float radius)
{
    enum { RINGS = 48, AROUND = 96, COUNT = (RINGS + 1) * (AROUND + 1) };
    static float normals[COUNT][3], positions[COUNT][3];
    static uint16_t indices[RINGS * AROUND][6];
    for (int i = 0; i < COUNT; i++) {
        int ring = i / (AROUND + 1), step = i % (AROUND + 1), below = i + AROUND + 1;
        double down = G_PI * ring / RINGS, around = 2 * G_PI * (step % AROUND) / AROUND;
        double normal[] = {sin(down) * sin(around), cos(down), sin(down) * cos(around)};
        for (int c = 0; c < 3; c++) {
            normals[i][c] = (float)normal[c];
            positions[i][c] = center[c] + radius * normals[i][c];
        }
        for (int c = 0; c < 6 && ring < RINGS && step < AROUND; c++)
            indices[ring * AROUND + step][c] = (uint16_t)(int[]){i, below, below + 1, i, below + 1, i + 1}[c];
    }
    int position = model_floats(self, "VEC3", COUNT, *positions), normal = model_floats(self, "VEC3", COUNT, *normals);
    int list = model_add(self, "accessors",
                         text("{'bufferView': %d, 'componentType': 5123, 'type': 'SCALAR', 'count': %d}",
                              model_view(self, indices, sizeof indices), 6 * RINGS * AROUND));
    return model_object(self, name, material,
                        text("{'indices': %d, 'attributes': {'POSITION': %d, 'NORMAL': %d}}", list, position, normal));
}

void model_animate(model *self, int node, const char *path, const char *interpolation, int times, int values)
{
    if (!json_at(self->root, "animations"))
        model_add(self, "animations", "{}");
    int sampler = model_add(self, "animations/0/samplers",
                            text("{'input': %d, 'output': %d, 'interpolation': '%s'}", times, values, interpolation));
    model_add(self, "animations/0/channels",
              text("{'sampler': %d, 'target': {'node': %d, 'path': '%s'}}", sampler, node, path));
}

const char *model_save(const model *self, const char *path)
{
    const GByteArray *buffer = self->buffer;
    bool binary = g_str_has_suffix(path, ".glb");
    model copy = {quoted("{}"), NULL};
    json_object_update_new(copy.root, json_deep_copy(self->root));
    if (!json_at(copy.root, "buffers"))
        model_add(&copy, "buffers", "{}");
    model_set(&copy, "buffers/0/byteLength", text("%u", buffer->len));
    if (!binary)
        model_set(&copy, "buffers/0/uri",
                  text("'data:application/octet-stream;base64,%s'",
                       (char *)keep(g_base64_encode(buffer->data, buffer->len))));
    const char *json = keep(json_dumps(copy.root, JSON_INDENT(1)));
    if (!binary)
        return write_text(path, json);

    uint32_t length = ((uint32_t)strlen(json) + 3) / 4 * 4;
    g_autoptr(GString) file = g_string_new("glTF");
    const uint32_t header[] = {2, 28 + length + buffer->len, length}, binary_header[] = {buffer->len, 0x4E4942};
    g_string_append_len(file, (const char *)header, sizeof header);
    g_string_append_printf(file, "JSON%-*s", (int)length, json);
    g_string_append_len(file, (const char *)binary_header, sizeof binary_header);
    g_string_append_len(file, (const char *)buffer->data, buffer->len);
    return write_bytes(path, file->str, file->len);
}
