/*
 * Applies the steps of a colour chain on the CPU. Each kind of step is a function on one pixel, which a macro wraps in
 * a vectorised loop. drw/shaders/display.glsl does the same on the GPU.
 */
#include "colormgmt/chain.h"

#include "base/lanes.h"
#include "colormgmt/srgb.h"

#include <math.h>
#include <string.h>

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

/* NaN gives 0. */
static float saturate(float value)
{
    return value > 0 ? MIN(value, 1) : 0;
}

static void power(const color_step *step, float *pixel)
{
    for (int c = 0; c < 3; c++)
        pixel[c] = pixel[c] > 0 ? MIN(powf(pixel[c], step->data[0][c]), 1e30F) : pixel[c];
}

/* Cubic Hermite interpolation between the points, continued straight beyond the ends. */
static void spline(const color_step *step, float *pixel)
{
    for (int c = 0; c < 3; c++) {
        if (step->data[0][c] == 0)
            continue;
        size_t i = 1;
        while (i + 2 < step->count && pixel[c] > step->data[i + 1][0])
            i++;
        const float *a = step->data[i];
        const float *b = step->data[i + 1];
        float x = CLAMP(pixel[c], a[0], b[0]);
        float width = b[0] - a[0];
        float t = (x - a[0]) / width;
        float s = 1 - t;
        pixel[c] = a[1] + (b[1] - a[1]) * t * t * (3 - 2 * t) + width * t * s * (a[2] * s - b[2] * t) +
                   (pixel[c] - x) * (pixel[c] < x ? a[2] : b[2]);
    }
}

static void table(const color_step *step, float *pixel)
{
    for (int c = 0; c < 3; c++) {
        float place = sqrtf(sqrtf(saturate(pixel[c]))) * COLOR_TABLE_PIECES;
        int i = MIN((int)place, COLOR_TABLE_PIECES - 1);
        pixel[c] = step->data[i][c] + (step->data[i + 1][c] - step->data[i][c]) * (place - (float)i);
    }
}

static void decode(const color_step *step G_GNUC_UNUSED, float *pixel)
{
    for (int c = 0; c < 3; c++)
        pixel[c] = (float)MIN(srgb_decode(pixel[c]), 1e30);
}

static void matrix(const color_step *step, float *pixel)
{
    const float r = pixel[0];
    const float g = pixel[1];
    const float b = pixel[2];
    for (int c = 0; c < 3; c++)
        pixel[c] = step->data[c][0] * r + step->data[c][1] * g + step->data[c][2] * b + step->data[c][3];
}

/* Khronos's PBR Neutral tone mapper. The variables are named as in its specification. */
static void neutral(const color_step *step G_GNUC_UNUSED, float *pixel)
{
    const float f90 = 0.04F;
    const float ks = 0.8F - f90;
    const float kd = 0.15F;
    for (int c = 0; c < 3; c++)
        pixel[c] = MAX(pixel[c], 0);
    float x = MIN(pixel[0], MIN(pixel[1], pixel[2]));
    float f = x <= 2 * f90 ? x - x * x / (4 * f90) : f90;
    float p = MAX(pixel[0], MAX(pixel[1], pixel[2])) - f;
    float pn = 1 - (1 - ks) * (1 - ks) / (p + 1 - 2 * ks);
    float g = 1 / (kd * (p - pn) + 1);
    for (int c = 0; c < 3; c++)
        pixel[c] = p <= ks ? pixel[c] - f : (pixel[c] - f) * (pn / p) * g + pn * (1 - g);
}

static void limit(const color_step *step, float *pixel)
{
    float beyond = 0;
    for (int c = 0; c < 3; c++) {
        beyond = MAX(beyond, fabsf(pixel[c] - saturate(pixel[c])));
        pixel[c] = saturate(pixel[c]);
    }
    if (beyond > step->data[0][3])
        memcpy(pixel, step->data[0], sizeof(float[3]));
}

/*
 * Tetrahedral interpolation, which keeps greys grey. It walks from the cell's first corner along each axis, in the
 * order of the largest fraction.
 */
static void cube(const color_step *step, float *pixel)
{
    int side = (int)step->data[1][0];
    int strides[3] = {1, side, side * side};
    const quad *node = (const quad *)step->data[2];
    float parts[3];
    for (int c = 0; c < 3; c++) {
        float place = saturate(pixel[c]) * (float)(side - 1);
        int cell = MIN((int)place, side - 2);
        parts[c] = place - (float)cell;
        node += (ptrdiff_t)cell * strides[c];
    }
    quad value = *node;
    for (int turn = 0; turn < 3; turn++) {
        int axis = parts[0] >= MAX(parts[1], parts[2]) ? 0 : parts[1] >= parts[2] ? 1 : 2;
        value += (node[strides[axis]] - *node) * parts[axis];
        node += strides[axis];
        parts[axis] = -1;
    }
    for (int c = 0; c < 3; c++)
        pixel[c] = value[3] > step->data[0][3] ? step->data[0][c] : value[c];
}

/* A loop for each kind, with its function inlined. */
#define FOR_ALL_PIXELS(name)                                                                                           \
    VECTORIZED static void all_##name(const color_step *step, float(*restrict pixels)[4], size_t count)                \
    {                                                                                                                  \
        for (size_t i = 0; i < count; i++)                                                                             \
            name(step, pixels[i]);                                                                                     \
    }

FOR_ALL_PIXELS(power)
FOR_ALL_PIXELS(spline)
FOR_ALL_PIXELS(table)
FOR_ALL_PIXELS(decode)
FOR_ALL_PIXELS(matrix)
FOR_ALL_PIXELS(neutral)
FOR_ALL_PIXELS(limit)
FOR_ALL_PIXELS(cube)

static void all_encode(const color_step *step G_GNUC_UNUSED, float (*pixels)[4], size_t count)
{
    srgb_encode_pixels(pixels, count);
}

static void all_foreign(const color_step *step, float (*pixels)[4], size_t count)
{
    step->apply(step->object, pixels, count);
}

void color_steps_apply(const color_step *steps, size_t step_count, float (*pixels)[4], size_t count)
{
    static void (*const loops[])(const color_step *step, float(*pixels)[4], size_t count) = {
        [COLOR_STEP_POWER] = all_power,        [COLOR_STEP_SPLINE] = all_spline,      [COLOR_STEP_TABLE] = all_table,
        [COLOR_STEP_SRGB_DECODE] = all_decode, [COLOR_STEP_SRGB_ENCODE] = all_encode, [COLOR_STEP_MATRIX] = all_matrix,
        [COLOR_STEP_NEUTRAL] = all_neutral,    [COLOR_STEP_LIMIT] = all_limit,        [COLOR_STEP_CUBE] = all_cube,
        [COLOR_STEP_OCIO] = all_foreign,       [COLOR_STEP_ICC] = all_foreign,
    };
    for (size_t i = 0; i < step_count; i++)
        loops[steps[i].kind](&steps[i], pixels, count);
}

static void scale_color(float *pixel, float factor)
{
    *(quad *)pixel *= (quad){factor, factor, factor, 1};
}

/* Dividing by a smaller alpha would overflow. */
static bool is_partial_alpha(float alpha)
{
    return alpha > 1e-12F && alpha < 1;
}

void color_unpremultiply(float (*pixels)[4], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_partial_alpha(pixels[i][3]))
            scale_color(pixels[i], 1 / pixels[i][3]);
}

static bool is_linear(const color_chain *chain)
{
    float(*rows)[4] = chain->steps[0].data;
    return chain->count == 1 && chain->steps[0].kind == COLOR_STEP_MATRIX && rows[0][3] == 0 && rows[1][3] == 0 &&
           rows[2][3] == 0;
}

void color_chain_apply_premultiplied(const color_chain *chain, float (*pixels)[4], size_t count)
{
    if (chain->count == 0 || is_linear(chain)) {
        color_steps_apply(chain->steps, chain->count, pixels, count);
        return;
    }
    enum { RUN = 256 };
    for (; count > 0; pixels += MIN(count, RUN), count -= MIN(count, RUN)) {
        bool empty[RUN]; /* A raised black must not make these glow. */
        for (size_t i = 0; i < MIN(count, RUN); i++)
            empty[i] = pixels[i][0] == 0 && pixels[i][1] == 0 && pixels[i][2] == 0 && pixels[i][3] == 0;
        color_unpremultiply(pixels, MIN(count, RUN));
        color_steps_apply(chain->steps, chain->count, pixels, MIN(count, RUN));
        for (size_t i = 0; i < MIN(count, RUN); i++)
            if (empty[i] || is_partial_alpha(pixels[i][3]))
                scale_color(pixels[i], pixels[i][3]);
    }
}
