#include "framework/prepare/camera.h"

#include "framework/prepare/framing.h"
#include "framework/profile/keyframes.h"

#define DEFAULT_FOV 30 /* In degrees. */
#define MILLIMETRE 0.001

typedef struct {
    const prepared_scene *prepared;
    const profile_keys *keys;
    camera_memo *memo;
} shooting;

static double radians(double degrees)
{
    return degrees * G_PI / 180;
}

static const box *subject(const shooting *self)
{
    if (!self->memo->has_subject)
        self->memo->subject = self->keys->camera.fit.number == FIT_ANIMATION ? *framing_whole_bounds(self->prepared)
                                                                             : framing_bounds(self->prepared, false);
    self->memo->has_subject = true;
    return &self->memo->subject;
}

static vec3 target(const shooting *self)
{
    return self->keys->camera.target.node ? vec3_from_doubles(self->keys->camera.target.numbers)
                                          : box_center(subject(self));
}

static double target_distance(const shooting *self, const affine *pose)
{
    return MAX(vec3_dot(vec3_sub(pose->origin, target(self)), pose->z), 1e-9);
}

static const scene_camera *scene_lens(const shooting *self)
{
    return self->prepared->camera < 0
               ? NULL
               : &self->prepared->scene->cameras[self->prepared->scene->nodes[self->prepared->camera].camera];
}

static double vertical_slope(const shooting *self)
{
    const scene_camera *lens = scene_lens(self);
    const setting *fov = &self->keys->camera.fov, *intrinsics = &self->keys->camera.intrinsics;
    if (intrinsics->node)
        return self->keys->render.size.numbers[1] / 2 / intrinsics->numbers[1];
    if (self->keys->camera.focal_length.node)
        return self->keys->camera.sensor_height.number / 2 / self->keys->camera.focal_length.number;
    return !fov->node && lens && lens->perspective ? lens->half_height
                                                   : tan(radians(fov->node ? fov->number : DEFAULT_FOV) / 2);
}

static double aspect(const shooting *self)
{
    return self->keys->render.size.numbers[0] / self->keys->render.size.numbers[1];
}

/* Returns the half height that an orthographic camera needs. */
static double place_automatically(const shooting *self, drw_camera *camera)
{
    const profile_keys *keys = self->keys;
    double azimuth = radians(keys->camera.azimuth.number), elevation = radians(keys->camera.elevation.number);
    double filled = 1 - 2 * keys->camera.margin.number, slope = camera->perspective ? vertical_slope(self) * filled : 0;
    vec3 across = {cos(azimuth), 0, -sin(azimuth)};
    vec3 back = {sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
    framing_request request = {.whole_animation = keys->camera.fit.number == FIT_ANIMATION,
                               .bounds = *subject(self),
                               .pose = {across, vec3_cross(back, across), back, target(self)},
                               .turning = keys->camera.turntable.number != 0 || keys->camera.turn.node,
                               .slopes = {slope * aspect(self), slope}};
    if (self->memo->fitted_aspect != aspect(self))
        self->memo->position = framing_fit(self->prepared, &request, self->memo->half_size);
    self->memo->fitted_aspect = aspect(self);
    camera->pose = request.pose;
    camera->pose.origin = self->memo->position;
    return MAX(self->memo->half_size[0] / aspect(self), self->memo->half_size[1]) / filled;
}

static void turn(affine *pose, vec3 pivot, double turns)
{
    double half_angle = G_PI * remainder(turns, 1);
    affine rotation =
        affine_from_trs((double[3]){0}, (double[]){0, sin(half_angle), 0, cos(half_angle)}, (double[]){1, 1, 1});
    pose->origin = vec3_sub(pose->origin, pivot);
    rotation.origin = pivot;
    *pose = affine_compose(&rotation, pose);
}

/* Reversed float depth is precise at any range, so these only need to be clear of everything. */
static void clip_around(const box *bounds, drw_camera *camera)
{
    double middle = 1, reach = 1;
    if (!box_is_empty(bounds)) {
        middle = vec3_dot(vec3_sub(camera->pose.origin, box_center(bounds)), camera->pose.z);
        reach = vec3_length(box_extent(bounds)) > 0 ? vec3_length(box_extent(bounds)) : 1; /* A lone point has none. */
    }
    camera->near =
        camera->perspective ? MAX((middle - reach) / 4, MIN(reach * 1e-4, 0.01)) : MAX(middle - 2 * reach, 0);
    camera->far = camera->perspective ? INFINITY : MAX(middle, 0) + 2 * reach;
}

static void set_clipping(const shooting *self, const box *bounds, drw_camera *camera)
{
    const scene_camera *lens = scene_lens(self);
    const setting *clip = &self->keys->camera.clip;
    if (clip->node) {
        camera->near = clip->numbers[0];
        camera->far = clip->numbers[1];
    } else if (lens && lens->perspective == camera->perspective && lens->far > 0) {
        camera->near = lens->near;
        camera->far = lens->far;
    } else {
        clip_around(bounds, camera);
    }
}

/* Sets the pose, and returns the half height. */
static double place(const shooting *self, drw_camera *camera)
{
    const profile_keys *keys = self->keys;
    const scene_camera *lens = scene_lens(self);
    double parallel = lens && !lens->perspective ? lens->half_height : 0;
    if (lens) {
        const affine *node = &self->prepared->pose->world[self->prepared->camera];
        camera->pose = affine_look(node->origin, vec3_scale(node->z, -1), node->y);
    } else if (keys->camera.position.node) {
        vec3 position = vec3_from_doubles(keys->camera.position.numbers);
        camera->pose =
            affine_look(position, vec3_sub(target(self), position), vec3_from_doubles(keys->camera.up.numbers));
    } else {
        parallel = place_automatically(self, camera);
    }
    if (camera->perspective)
        return vertical_slope(self);
    if (keys->camera.height.node)
        return keys->camera.height.number / 2;
    return parallel > 0 ? parallel : vertical_slope(self) * target_distance(self, &camera->pose);
}

static void shift_window(const double shift[2], drw_camera *camera)
{
    double height = camera->top - camera->bottom;
    camera->left += shift[0] * height;
    camera->right += shift[0] * height;
    camera->bottom += shift[1] * height;
    camera->top += shift[1] * height;
}

static void set_focus(const shooting *self, drw_shot *shot)
{
    const profile_keys *keys = self->keys;
    const scene_camera *lens = scene_lens(self);
    const drw_camera *camera = &shot->camera;
    bool has_own_focus = lens && lens->focus_distance > 0;
    shot->aperture = 0;
    shot->focus_distance = setting_number_or(&keys->camera.focus_distance, has_own_focus ? lens->focus_distance : 0);
    if (camera->perspective && keys->camera.f_stop.node)
        shot->aperture = keys->camera.sensor_height.number * MILLIMETRE / (camera->top - camera->bottom) /
                         (2 * keys->camera.f_stop.number);
    else if (camera->perspective && has_own_focus)
        shot->aperture = lens->lens_radius;
    if (shot->aperture > 0 && shot->focus_distance == 0)
        shot->focus_distance = target_distance(self, &camera->pose);
}

/* To OpenCV, whole numbers are the centres of pixels. */
static void apply_intrinsics(const double k[4], const double size[2], drw_camera *camera)
{
    camera->left = -(k[2] + 0.5) / k[0];
    camera->right = camera->left + size[0] / k[0];
    camera->top = (k[3] + 0.5) / k[1];
    camera->bottom = camera->top - size[1] / k[1];
}

bool camera_shoot(const prepared_scene *prepared, const profile_keys *given, camera_memo *memo, double frames,
                  const box *bounds, drw_shot *shot, GError **error)
{
    const profile_keys keyed = keyframes_apply(given, frames + given->render.first_frame.number), *keys = &keyed;
    if (keys->camera.keys.node)
        memo->fitted_aspect = 0;
    const shooting *self = &(shooting){prepared, keys, memo};
    const scene_camera *lens = scene_lens(self);
    drw_camera *camera = &shot->camera;
    if (keys->camera.fit.number == FIT_FRAME)
        *memo = (camera_memo){0};

    camera->perspective = keys->camera.orthographic.node ? !keys->camera.orthographic.number
                                                         : !lens || lens->perspective || keys->camera.intrinsics.node;
    camera->top = place(self, camera);
    camera->bottom = -camera->top;
    camera->right = camera->top * aspect(self);
    camera->left = -camera->right;
    if (lens)
        shift_window(lens->shift, camera);
    if (keys->camera.intrinsics.node)
        apply_intrinsics(keys->camera.intrinsics.numbers, keys->render.size.numbers, camera);
    if (!(fabs(affine_determinant(&camera->pose) - 1) < 1e-3 && vec3_length(camera->pose.origin) < 1e18))
        return FAIL(error, GESSO_ERROR_INVALID,
                    "%s: the camera has no direction: it is scaled to nothing, or stands on its target",
                    prepared->scene->path);
    if (keys->camera.turntable.number != 0)
        turn(&camera->pose, target(self), frames / keys->camera.turntable.number);
    if (keys->camera.turn.number != 0)
        turn(&camera->pose, target(self), keys->camera.turn.number / 360);
    set_clipping(self, bounds, camera);
    set_focus(self, shot);
    shot->focal_length = camera->perspective ? keys->camera.sensor_height.number / (camera->top - camera->bottom) : 0;
    return true;
}
