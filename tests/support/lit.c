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
