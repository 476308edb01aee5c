#include "engines/splats/projection.h"

#include <math.h>
#include <string.h>

/* The variance of the low-pass filter that files are trained with, in square pixels. */
#define DILATION 0.3F

/* The perspective is linearised at most this far outside the frame, as a part of its size. Kerbl et al. do the same. */
#define GUARD_BAND 0.15F

/* The covariances of a splat in pixels, and of those with its depth z. */
typedef struct {
    float xx, xy, yy, xz, yz;
} covariance;

/* Sets the footprint's centre, and returns the Jacobian of the projection there, from the cloud's space to pixels and
 * depth. */
static void project_center(const projection *self, const float view[3], float center[2], float jacobian[3][3])
{
    const camera *lens = self->camera;
    const float(*rows)[4] = self->view_from_cloud.rows;
    for (int axis = 0; axis < 2; axis++) {
        float scale = lens->info->perspective ? lens->focal[axis] / view[2] : lens->focal[axis];
        float side = (float)lens->info->frame_size[axis];
        center[axis] = lens->principal[axis] + scale * view[axis];
        float off_axis = clamp(center[axis], -GUARD_BAND * side, (1 + GUARD_BAND) * side) - lens->principal[axis];
        float by_depth = lens->info->perspective ? -off_axis / view[2] : 0;
        for (int i = 0; i < 3; i++)
            jacobian[axis][i] = self->size * (scale * rows[axis][i] + by_depth * rows[2][i]);
    }
    for (int i = 0; i < 3; i++)
        jacobian[2][i] = self->size * rows[2][i];
}

/* The determinant is a sum of squares, which a long and thin splat can't round to less than zero. */
static covariance project_axes(const gaussian *shape, const float jacobian[3][3], float *determinant)
{
    float across[3];
    float down[3];
    float away[3];
    float areas[3];
    for (int axis = 0; axis < 3; axis++) {
        across[axis] = dot(jacobian[0], shape->axes[axis]);
        down[axis] = dot(jacobian[1], shape->axes[axis]);
        away[axis] = dot(jacobian[2], shape->axes[axis]);
    }
    cross(across, down, areas);
    *determinant = dot(areas, areas);
    return (covariance){dot(across, across), dot(across, down), dot(down, down), dot(across, away), dot(down, away)};
}

/* The pixels along one axis whose centres are within `reach` of `center`. It is false if there are none. */
static bool find_span(float center, float reach, int32_t corner, uint32_t size, uint16_t span[2])
{
    span[0] = (uint16_t)clamp(ceilf(center - reach - 0.5F) - (float)corner, 0, (float)size);
    span[1] = (uint16_t)clamp(floorf(center + reach + 0.5F) - (float)corner, 0, (float)size);
    return span[0] < span[1];
}

/* The direction of the camera's ray to a point of view space, in the cloud's space, by Cramer's rule. */
static void find_direction(const projection *self, const float view[3], float direction[3])
{
    const float(*rows)[4] = self->view_from_cloud.rows;
    const float *ray = self->camera->info->perspective ? view : (const float[]){0, 0, 1};
    float columns[3][3];
    for (int i = 0; i < 3; i++)
        cross(rows[(i + 1) % 3], rows[(i + 2) % 3], columns[i]);
    float determinant = dot(rows[0], columns[0]);
    for (int i = 0; i < 3; i++)
        direction[i] = (columns[0][i] * ray[0] + columns[1][i] * ray[1] + columns[2][i] * ray[2]) / determinant;
    float squared = dot(direction, direction);
    for (int i = 0; i < 3; i++)
        direction[i] = squared > 0 ? direction[i] / sqrtf(squared) : 0;
}

/* It is false if the splat is not seen. So it is where one of its numbers is NaN, since comparisons with those fail. */
static bool project(const projection *self, size_t splat, footprint *out, uint16_t rows[2])
{
    const gesso_frame_info *info = self->camera->info;
    float position[3];
    float view[3];
    cloud_position(&self->cloud, splat, position);
    affine_apply(&self->view_from_cloud, position, view);
    if (!(view[2] >= info->clip_start && view[2] <= info->clip_end))
        return false;

    *out = (footprint){.depth = view[2], .instance = self->instance};
    float jacobian[3][3];
    project_center(self, view, out->center, jacobian);
    gaussian shape = cloud_gaussian(&self->cloud, splat);
    float sharp_determinant = 0;
    covariance sharp = project_axes(&shape, (const float(*)[3])jacobian, &sharp_determinant);
    covariance spread = {sharp.xx + DILATION, sharp.xy, sharp.yy + DILATION};
    float determinant = sharp_determinant + DILATION * (sharp.xx + sharp.yy + DILATION);
    float opacity = self->antialiased ? shape.opacity * sqrtf(sharp_determinant / determinant) : shape.opacity;
    if (!(opacity > MIN_ALPHA && determinant < INFINITY))
        return false;

    const float ln_2 = 0.69314718F;
    out->peak = log2f(opacity);
    float reach_squared = 2 * ln_2 * (out->peak - log2f(MIN_ALPHA)); /* In standard deviations. */
    if (!find_span(out->center[0], sqrtf(reach_squared * spread.xx), info->corner[0], info->width, out->columns) ||
        !find_span(out->center[1], sqrtf(reach_squared * spread.yy), info->corner[1], info->height, rows))
        return false;
    float factor = -0.5F / (ln_2 * determinant);
    out->conic[0] = factor * spread.yy;
    out->conic[1] = factor * -2 * spread.xy;
    out->conic[2] = factor * spread.xx;
    out->slope[0] = (sharp.xz * spread.yy - sharp.yz * spread.xy) / determinant;
    out->slope[1] = (sharp.yz * spread.xx - sharp.xz * spread.xy) / determinant;
    if (self->holdout)
        return true;
    float direction[3];
    find_direction(self, view, direction);
    out->color[3] = 1;
    return cloud_color(&self->cloud, splat, direction, out->color);
}

/* Bits that order as the float does, if it is negative too. */
static uint32_t ordered_bits(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return value < 0 ? ~bits : bits | 1U << 31;
}

void project_splats(void *data, size_t first, size_t end)
{
    const projection *self = data;
    for (size_t i = first; i < end; i++) {
        splat_key key = {.splat = (uint32_t)(self->first + i)};
        footprint *out = &self->footprints[key.splat];
        bool is_seen = project(self, i, out, key.rows);
        key.depth_bits = is_seen ? ordered_bits(out->depth) : 0;
        self->keys[key.splat] = is_seen ? key : (splat_key){0};
    }
}

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* One pass of a radix sort. Splats at the same depth keep their order. */
static void sort_by_digit(const splat_key *from, splat_key *to, size_t count, int shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].depth_bits >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].depth_bits >> shift) % DIGITS]++] = from[i];
}

size_t sort_keys(splat_key *keys, splat_key *scratch, size_t count)
{
    size_t seen = 0;
    for (size_t i = 0; i < count; i++)
        if (keys[i].rows[1] > 0)
            scratch[seen++] = keys[i];
    sort_by_digit(scratch, keys, seen, 0);
    sort_by_digit(keys, scratch, seen, DIGIT_BITS);
    sort_by_digit(scratch, keys, seen, 2 * DIGIT_BITS);
    return seen;
}
