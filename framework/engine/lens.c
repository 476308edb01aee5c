#include "framework/engine/lens.h"

void lens_init(lens *self, const drw_shot *shot, const drw_canvas_desc *canvas, const moment *moments, int steps)
{
    const drw_camera *camera = &shot->camera;
    *self = (lens){.steps = MAX(steps, 1),
                   .perspective = camera->perspective,
                   .left = (float)camera->left,
                   .top = (float)camera->top,
                   .across = (float)((camera->right - camera->left) / canvas->width),
                   .down = (float)((camera->bottom - camera->top) / canvas->height),
                   .near = (float)camera->near,
                   .far = (float)camera->far,
                   .aperture = (float)shot->aperture,
                   .focus_distance = (float)shot->focus_distance};
    for (int i = 0; i < self->steps; i++) {
        const affine *pose = steps ? &moments[i].camera : &camera->pose;
        vec3_to_floats(vec3_sub(pose->origin, camera->pose.origin), self->poses[i].origin);
        vec3_to_floats(pose->x, self->poses[i].axes[0]);
        vec3_to_floats(pose->y, self->poses[i].axes[1]);
        vec3_to_floats(pose->z, self->poses[i].axes[2]);
    }
    for (int i = 0; i <= LENS_FILTER_STEPS; i++)
        self->filter[i] = (float)drw_filter_quantile((double)i / LENS_FILTER_STEPS);
}

/* Which of so many equal pieces a number from 0 to 1 lies in, and how far along it. */
static int piece_of(float number, int pieces, float *along)
{
    float place = (number > 0 ? MIN(number, 1) : 0) * (float)pieces;
    int piece = MIN((int)place, pieces - 1);
    *along = place - (float)piece;
    return piece;
}

static float filter_offset(const lens *self, float number)
{
    float along;
    const float *ends = self->filter + piece_of(number, LENS_FILTER_STEPS, &along);
    return ends[0] + (ends[1] - ends[0]) * along;
}

/* Shirley and Chiu, "A Low Distortion Map Between Disk and Square", 1997. */
static void on_disc(const float numbers[2], float radius, float point[2])
{
    float a = 2 * numbers[0] - 1, b = 2 * numbers[1] - 1;
    bool wide = fabsf(a) > fabsf(b);
    float angle = wide ? (float)G_PI_4 * b / a : b != 0 ? (float)G_PI_2 - (float)G_PI_4 * a / b : 0;
    point[0] = radius * (wide ? a : b) * cosf(angle);
    point[1] = radius * (wide ? a : b) * sinf(angle);
}

static lens_pose pose_at(const lens *self, float shutter)
{
    float along;
    const lens_pose *ends = self->poses + piece_of(shutter, self->steps - 1, &along);
    lens_pose pose = ends[0];
    for (int c = 0; c < 3; c++) {
        pose.origin[c] += (ends[1].origin[c] - pose.origin[c]) * along;
        for (int axis = 0; axis < 3; axis++)
            pose.axes[axis][c] += (ends[1].axes[axis][c] - pose.axes[axis][c]) * along;
    }
    return pose;
}

gesso_ray lens_ray(const lens *self, uint32_t x, uint32_t y, const gesso_ray_choice *choice)
{
    float at[2] = {self->left + ((float)x + 0.5F + filter_offset(self, choice->filter[0])) * self->across,
                   self->top + ((float)y + 0.5F + filter_offset(self, choice->filter[1])) * self->down};
    float from[2] = {0}, slope[2] = {0}, squared = 0;
    if (self->aperture > 0)
        on_disc(choice->lens, self->aperture, from);
    for (int i = 0; i < 2; i++) {
        slope[i] = !self->perspective ? 0 : self->aperture > 0 ? at[i] - from[i] / self->focus_distance : at[i];
        from[i] = self->perspective ? from[i] : at[i];
    }
    lens_pose pose = self->steps > 1 ? pose_at(self, choice->shutter) : self->poses[0];
    gesso_ray ray;
    for (int c = 0; c < 3; c++) {
        ray.origin[c] = pose.origin[c] + pose.axes[0][c] * from[0] + pose.axes[1][c] * from[1];
        ray.direction[c] = pose.axes[0][c] * slope[0] + pose.axes[1][c] * slope[1] - pose.axes[2][c];
        squared += ray.direction[c] * ray.direction[c];
    }
    float length = sqrtf(squared), inverse = 1 / length;
    for (int c = 0; c < 3; c++)
        ray.direction[c] *= inverse;
    ray.start = self->near * length;
    ray.end = self->far * length;
    ray.width = self->perspective ? 0 : -self->down;
    ray.spread = self->perspective ? -self->down * inverse : 0;
    return ray;
}
