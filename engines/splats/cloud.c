#include "engines/splats/cloud.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static float read_float(const gesso_values *values, size_t splat)
{
    float value = 0;
    memcpy(&value, (const char *)values->data + splat * values->stride, sizeof value);
    return value;
}

static bool find_rest(const gesso_scene *scene, gesso_frame *frame, uint32_t instance, uint32_t number,
                      gesso_values *values)
{
    char name[32];
    snprintf(name, sizeof name, "f_rest_%u", number);
    return scene->attribute(frame, instance, name, values);
}

/* The file has all higher terms of red, then those of green, then those of blue. */
static void find_higher_terms(cloud *self, const gesso_scene *scene, gesso_frame *frame, uint32_t instance, int degree)
{
    uint32_t stored = 0;
    while (find_rest(scene, frame, instance, stored, &(gesso_values){0}))
        stored++;
    uint32_t per_channel = stored / 3;
    for (uint32_t side = 1; side <= (uint32_t)degree + 1 && side * side <= per_channel + 1; side++)
        self->terms = side * side;
    for (uint32_t term = 1; term < self->terms; term++)
        for (uint32_t c = 0; c < 3; c++)
            find_rest(scene, frame, instance, c * per_channel + term - 1, &self->harmonics[term][c]);
}

const char *cloud_find(cloud *self, const gesso_scene *scene, gesso_frame *frame, uint32_t instance, int degree)
{
    const struct {
        const char *name;
        gesso_values *values;
    } needed[] = {
        {"POSITION", &self->position},      {"opacity", &self->opacity},       {"scale_0", &self->scale[0]},
        {"scale_1", &self->scale[1]},       {"rot_0", &self->rotation[0]},     {"rot_1", &self->rotation[1]},
        {"rot_2", &self->rotation[2]},      {"rot_3", &self->rotation[3]},     {"f_dc_0", &self->harmonics[0][0]},
        {"f_dc_1", &self->harmonics[0][1]}, {"f_dc_2", &self->harmonics[0][2]}};
    *self = (cloud){0};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!scene->attribute(frame, instance, needed[i].name, needed[i].values) ||
            needed[i].values->count != self->position.count)
            return needed[i].name;
    self->count = self->position.count;
    scene->attribute(frame, instance, "scale_2", &self->scale[2]); /* Trainers of flat splats write only two scales. */
    find_higher_terms(self, scene, frame, instance, degree);
    return NULL;
}

void cloud_position(const cloud *self, size_t splat, float position[3])
{
    memcpy(position, (const char *)self->position.data + splat * self->position.stride, sizeof(float[3]));
}

/* The file has a quaternion of any length with its real part first, the scales' logarithms and the opacity's logit. */
gaussian cloud_gaussian(const cloud *self, size_t splat)
{
    float w = read_float(&self->rotation[0], splat);
    float x = read_float(&self->rotation[1], splat);
    float y = read_float(&self->rotation[2], splat);
    float z = read_float(&self->rotation[3], splat);
    float squared = w * w + x * x + y * y + z * z;
    float two = squared > 0 ? 2 / squared : 0;
    gaussian shape = {.axes = {{1 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)},
                               {two * (x * y - w * z), 1 - two * (x * x + z * z), two * (y * z + w * x)},
                               {two * (x * z + w * y), two * (y * z - w * x), 1 - two * (x * x + y * y)}},
                      .opacity = 1 / (1 + expf(-read_float(&self->opacity, splat)))};
    for (int axis = 0; axis < 3; axis++) {
        float deviation = self->scale[axis].data ? expf(read_float(&self->scale[axis], splat)) : 0;
        for (int i = 0; i < 3; i++)
            shape.axes[axis][i] *= deviation;
    }
    return shape;
}

/* The real spherical harmonics with the Condon-Shortley phase, by degree and then by order. */
bool cloud_color(const cloud *self, size_t splat, const float direction[3], float codes[3])
{
    float x = direction[0];
    float y = direction[1];
    float z = direction[2];
    const float basis[MAX_TERMS] = {0.28209479F,
                                    -0.48860251F * y,
                                    0.48860251F * z,
                                    -0.48860251F * x,
                                    1.09254843F * x * y,
                                    -1.09254843F * y * z,
                                    0.31539157F * (3 * z * z - 1),
                                    -1.09254843F * x * z,
                                    0.54627422F * (x * x - y * y),
                                    -0.59004359F * y * (3 * x * x - y * y),
                                    2.89061144F * x * y * z,
                                    -0.45704580F * y * (5 * z * z - 1),
                                    0.37317633F * z * (5 * z * z - 3),
                                    -0.45704580F * x * (5 * z * z - 1),
                                    1.44530572F * z * (x * x - y * y),
                                    -0.59004359F * x * (x * x - 3 * y * y)};
    float sums[3] = {0.5F, 0.5F, 0.5F};
    for (uint32_t term = 0; term < self->terms; term++)
        for (int c = 0; c < 3; c++)
            sums[c] += basis[term] * read_float(&self->harmonics[term][c], splat);
    const float brightest = 32; /* Its light still fits a half. */
    for (int c = 0; c < 3; c++)
        codes[c] = sums[c] > brightest ? brightest : sums[c] > 0 ? sums[c] : 0;
    return !isnan(sums[0] + sums[1] + sums[2]);
}
