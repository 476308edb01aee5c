#include "framework/viewport/orbit.h"

#define DEFAULT_TAN_HALF_FOV 0.2679491924311227 /* tan(15 degrees), for a field of view of 30. */
#define FRAME_FILL 0.88                         /* The share of the picture that framed bounds take up. */

static double radius_of(const box *bounds)
{
    return box_is_empty(bounds) || !(vec3_length(box_extent(bounds)) > 0) ? 1 : vec3_length(box_extent(bounds));
}

orbit orbit_from(const drw_camera *camera, const box *bounds)
{
    double half_height = (camera->top - camera->bottom) / 2;
    double depth =
        box_is_empty(bounds) ? 1 : vec3_dot(vec3_sub(camera->pose.origin, box_center(bounds)), camera->pose.z);
    depth = MAX(depth, radius_of(bounds) / 4);
    orbit self = {camera->pose, camera->perspective ? depth : half_height / DEFAULT_TAN_HALF_FOV,
                  camera->perspective ? half_height : DEFAULT_TAN_HALF_FOV, camera->perspective};
    self.pose.origin = vec3_step(camera->pose.origin, camera->pose.z, -depth);
    return self;
}

static affine rotation(vec3 axis, double angle)
{
    vec3 v = vec3_scale(axis, sin(angle / 2));
    return affine_from_trs((double[3]){0}, (double[]){v.x, v.y, v.z, cos(angle / 2)}, (double[]){1, 1, 1});
}

/* A camera that is upside down spins the other way, so that the scene still follows the pointer. */
void orbit_turn(orbit *self, double around, double over)
{
    affine tilt = rotation(self->pose.x, -over);
    affine spin = rotation((vec3){0, self->pose.y.y < -1e-6 ? -1 : 1, 0}, around);
    affine both = affine_compose(&spin, &tilt);
    self->pose = affine_look(self->pose.origin, vec3_scale(affine_direction(&both, self->pose.z), -1),
                             affine_direction(&both, self->pose.y));
}

void orbit_pan(orbit *self, double right, double up)
{
    double height = 2 * self->tan_half_fov * self->distance;
    self->pose.origin = affine_point(&self->pose, (vec3){right * height, up * height, 0});
}

void orbit_look_from(orbit *self, vec3 back)
{
    self->pose = affine_look(self->pose.origin, vec3_scale(back, -1), (vec3){0, 1, 0});
}

void orbit_frame(orbit *self, const box *bounds, double aspect)
{
    if (box_is_empty(bounds))
        return;
    self->pose.origin = box_center(bounds);
    self->distance = radius_of(bounds) / 2;
    for (unsigned i = 0; i < 8; i++) {
        vec3 corner = affine_pull_back(&self->pose, vec3_sub(box_corner(bounds, i), self->pose.origin));
        double needed = MAX(fabs(corner.x) / aspect, fabs(corner.y)) / (self->tan_half_fov * FRAME_FILL) +
                        (self->perspective ? corner.z : 0);
        self->distance = MAX(self->distance, needed);
    }
}

static void append_key(GString *yaml, const char *key, const double *numbers, int count)
{
    g_string_append_printf(yaml, "  %s: %s", key, count > 1 ? "[" : "");
    for (int i = 0; i < count; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(yaml, "%s%s", i ? ", " : "",
                               g_ascii_formatd(text, sizeof text, "%.12g", fabs(numbers[i]) < 1e-14 ? 0 : numbers[i]));
    }
    g_string_append(yaml, count > 1 ? "]\n" : "\n");
}

static void append_vector(GString *yaml, const char *key, vec3 v)
{
    append_key(yaml, key, (double[]){v.x, v.y, v.z}, 3);
}

char *orbit_yaml(const orbit *self, const box *bounds)
{
    double clearance =
        box_is_empty(bounds) ? 0 : vec3_length(vec3_sub(box_center(bounds), self->pose.origin)) + 2 * radius_of(bounds);
    GString *yaml = g_string_new("camera:\n");
    append_vector(yaml, "position",
                  vec3_step(self->pose.origin, self->pose.z,
                            self->perspective ? self->distance : MAX(self->distance, clearance)));
    append_vector(yaml, "target", self->pose.origin);
    append_vector(yaml, "up", self->pose.y);
    if (self->perspective)
        append_key(yaml, "fov", &(double){CLAMP(atan(self->tan_half_fov) * 360 / G_PI, 0.01, 179)}, 1);
    else
        append_key(yaml, "height", &(double){CLAMP(2 * self->tan_half_fov * self->distance, 1e-9, 1e12)}, 1);
    g_string_append_printf(yaml,
                           "  orthographic: %s\n  name: null\n  turntable: null\n  turn: null\n  intrinsics: null\n"
                           "  focal_length: null\n  keys: null\n",
                           self->perspective ? "false" : "true");
    return g_string_free(yaml, false);
}
