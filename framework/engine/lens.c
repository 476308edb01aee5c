#include "framework/engine/lens.h"

#include "base/lanes.h"

void lens_init(lens *self, const drw_shot *shot, const drw_canvas_desc *canvas, const motion_sample *samples, int steps)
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
        const affine *pose = steps ? &samples[i].camera : &camera->pose;
        self->poses[i] = (lens_pose){quad_from_vec3(vec3_sub(pose->origin, camera->pose.origin)),
                                     {quad_from_vec3(pose->x), quad_from_vec3(pose->y), quad_from_vec3(pose->z)}};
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
__attribute__((noinline)) static quad on_disc(const float numbers[2])
{
    float a = 2 * numbers[0] - 1, b = 2 * numbers[1] - 1;
    bool wide = fabsf(a) > fabsf(b);
    float angle = wide ? (float)G_PI_4 * b / a : b != 0 ? (float)G_PI_2 - (float)G_PI_4 * a / b : 0;
    return (quad){cosf(angle), sinf(angle)} * (wide ? a : b);
}

static lens_pose pose_at(const lens *self, float shutter)
{
    float along;
    const lens_pose *ends = self->poses + piece_of(shutter, self->steps - 1, &along);
    lens_pose pose = ends[0];
    pose.origin += (ends[1].origin - pose.origin) * along;
    for (int axis = 0; axis < 3; axis++)
        pose.axes[axis] += (ends[1].axes[axis] - pose.axes[axis]) * along;
    return pose;
}

VECTORIZED void lens_ray(const lens *self, uint32_t x, uint32_t y, const gesso_ray_choice *choice, gesso_ray *ray)
{
    quad at = {self->left + ((float)x + 0.5F + filter_offset(self, choice->filter[0])) * self->across,
               self->top + ((float)y + 0.5F + filter_offset(self, choice->filter[1])) * self->down},
         from = self->perspective ? quad_of(0) : at, slope = at - from;
    if (self->perspective && self->aperture > 0) {
        from = on_disc(choice->lens) * self->aperture;
        slope -= from / self->focus_distance;
    }
    lens_pose pose = self->steps > 1 ? pose_at(self, choice->shutter) : self->poses[0];
    quad origin = pose.origin + pose.axes[0] * from[0] + pose.axes[1] * from[1],
         direction = pose.axes[0] * slope[0] + pose.axes[1] * slope[1] - pose.axes[2];
    float length = sqrtf(quad_dot(direction, direction)), inverse = 1 / length;
    direction *= inverse;
    *ray = (gesso_ray){{origin[0], origin[1], origin[2]},
                       {direction[0], direction[1], direction[2]},
                       self->near * length,
                       self->far * length,
                       self->perspective ? 0 : -self->down,
                       self->perspective ? -self->down * inverse : 0};
}
