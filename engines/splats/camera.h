/* The frame's camera as the splats' rasteriser needs it. View space has x to the right, y down and z forward. */
#ifndef SPLATS_CAMERA_H
#define SPLATS_CAMERA_H

#include <gesso/drw.h>

/* The rows of an affine matrix. */
typedef struct {
    float rows[3][4];
} affine;

typedef struct {
    const gesso_frame_info *info;
    float focal[2];     /* Pixels for each unit, at a depth of 1 if there is perspective. */
    float principal[2]; /* Where the view axis meets the whole frame, in pixels. */
} camera;

static inline camera camera_of(const gesso_frame_info *info)
{
    float across = (float)info->frame_size[0] / (info->window[1] - info->window[0]);
    float down = (float)info->frame_size[1] / (info->window[3] - info->window[2]);
    return (camera){info, {across, down}, {-info->window[0] * across, info->window[3] * down}};
}

/* From an instance's space to view space. `center` is the point that the instance's transform counts from. */
static inline affine camera_view_from(const camera *self, const double transform[3][4], const double center[3])
{
    affine view = {0};
    for (int row = 0; row < 3; row++) {
        double sums[4] = {0};
        for (int axis = 0; axis < 3; axis++) {
            double along = row == 0 ? self->info->axes[row][axis] : -self->info->axes[row][axis];
            for (int column = 0; column < 3; column++)
                sums[column] += along * transform[axis][column];
            sums[3] += along * (transform[axis][3] - self->info->origin[axis]);
        }
        for (int column = 0; column < 3; column++)
            sums[3] -= sums[column] * center[column];
        for (int column = 0; column < 4; column++)
            view.rows[row][column] = (float)sums[column];
    }
    return view;
}

static inline float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void cross(const float a[3], const float b[3], float product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static inline void affine_apply(const affine *self, const float point[3], float result[3])
{
    for (int row = 0; row < 3; row++)
        result[row] = dot(self->rows[row], point) + self->rows[row][3];
}

/* If `value` is NaN, the result is `low`. */
static inline float clamp(float value, float low, float high)
{
    return value > high ? high : value > low ? value : low;
}

#endif
