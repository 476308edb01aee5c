#include "tests/support/lit.h"

#include <string.h>

const char *all_surfaces(const char *inputs)
{
    return text("graphs: {all: {surface: {type: principled, %s}}}\nmaterials: {'*': {graph: all}}\n", inputs);
}

void model_lambert(model *self, const char *material, double albedo)
{
    const json_t *materials = json_at(self->root, "materials");
    for (size_t i = 0; i < json_array_size(materials); i++) {
        if (strcmp(json_string_value(json_at(json_array_get(materials, i), "name")), material) != 0)
            continue;
        model_set(self, text("materials/%zu/pbrMetallicRoughness", i),
                  text("{'baseColorFactor': [%g, %g, %g, 1], 'metallicFactor': 0}", albedo, albedo, albedo));
        model_set(self, text("materials/%zu/extensions", i), "{'KHR_materials_specular': {'specularFactor': 0}}");
        model_set(self, text("materials/%zu/doubleSided", i), "true");
    }
}

model *grey_wall(void)
{
    model *self = model_new();
    QUAD(self, "wall", "grey", -2, -2, 2, 2, 0);
    model_lambert(self, "grey", 0.5);
    return self;
}

void model_room(model *self, float size, double albedo)
{
    const char *const turns[] = {"[0, 0, 0, 1]",
                                 "[0, 1, 0, 0]",
                                 "[0, 0.70710678, 0, 0.70710678]",
                                 "[0, -0.70710678, 0, 0.70710678]",
                                 "[0.70710678, 0, 0, 0.70710678]",
                                 "[-0.70710678, 0, 0, 0.70710678]"};
    for (size_t i = 0; i < G_N_ELEMENTS(turns); i++)
        model_set(self, text("nodes/%d/rotation", QUAD(self, "side", "plaster", -size, -size, size, size, -size)),
                  turns[i]);
    model_lambert(self, "plaster", albedo);
}

int model_light(model *self, const char *name, const char *light, const char *translation)
{
    if (!json_at(self->root, "extensions"))
        model_set(self, "extensions", "{'KHR_lights_punctual': {}}");
    int index = model_add(self, "extensions/KHR_lights_punctual/lights", light);
    return model_add(self, "nodes",
                     text("{'name': '%s', 'translation': %s, 'extensions': {'KHR_lights_punctual': {'light': %d}}}",
                          name, translation, index));
}

double mean(image frame, int channel)
{
    double sum = 0;
    for (int i = 0; i < frame.width * frame.height; i++)
        sum += frame.pixels[i][channel];
    return sum / (frame.width * frame.height);
}

const char *write_sky(void)
{
    enum { HEIGHT = 64, WIDTH = 2 * HEIGHT };
    static float pixels[HEIGHT][WIDTH][3];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            pixels[y][x][0] = (float)(1 + sin((y + 0.5) * G_PI / HEIGHT) * cos((x + 0.5) * 2 * G_PI / WIDTH - G_PI));
            pixels[y][x][1] = (float)(1 + cos((y + 0.5) * G_PI / HEIGHT));
            pixels[y][x][2] = (y == 31 || y == 32) && (x == 95 || x == 96) ? (float)(HEIGHT * HEIGHT / (4 * G_PI)) : 0;
        }
    }
    GString *file = g_string_new("PF\n128 64\n-1\n");
    for (int y = HEIGHT - 1; y >= 0; y--)
        g_string_append_len(file, (const char *)pixels[y], sizeof pixels[y]);
    write_bytes("sky.pfm", file->str, file->len);
    g_string_free(file, true);
    need_program("oiiotool");
    RUN("oiiotool --iconfig pnm:pfmflip 1 sky.pfm --attrib oiio:ColorSpace Linear -d float -o sky.exr");
    return "world: {hdri: sky.exr";
}
