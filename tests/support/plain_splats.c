#include "tests/support/plain_splats.h"

#include "base/affine.h"

#include <math.h>

void splats_write_header(FILE *file, size_t count)
{
    g_auto(GStrv) first = g_strsplit("x y z nx ny nz f_dc_0 f_dc_1 f_dc_2", " ", 0);
    g_auto(GStrv) last = g_strsplit("opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3", " ", 0);
    fprintf(file, "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n", count);
    for (char **name = first; *name; name++)
        fprintf(file, "property float %s\n", *name);
    for (int i = 0; i < 45; i++)
        fprintf(file, "property float f_rest_%d\n", i);
    for (char **name = last; *name; name++)
        fprintf(file, "property float %s\n", *name);
    fputs("end_header\n", file);
}

stored_splat splats_make(GRand *random, size_t count)
{
    bool on_ball = g_rand_int_range(random, 0, 3) == 0;
    double turn = g_rand_double_range(random, 0, 2 * G_PI), height = g_rand_double_range(random, -1, 1);
    double out = on_ball ? sqrt(1 - height * height) : 1.5 * sqrt(fabs(height));
    vec3 normal = on_ball ? (vec3){out * cos(turn), height, out * sin(turn)} : (vec3){0, 1, 0};
    vec3 position = on_ball ? vec3_scale(normal, 0.5) : (vec3){out * cos(turn), -0.5, out * sin(turn)};
    stored_splat made = {.opacity_logit = (float)g_rand_double_range(random, -3, 4),
                         .rotation = {(float)(1 + normal.z), (float)-normal.y, (float)normal.x}};
    vec3_to_floats(vec3_step(position, normal, g_rand_double_range(random, -0.01, 0.01)), made.position);
    for (int i = 0; i < 4; i++)
        made.rotation[i] += (float)g_rand_double_range(random, -0.1, 0.1);
    for (int c = 0; c < 3; c++) {
        double size = pow(g_rand_double(random), 3) * 3 - (c == 2 ? 2.5 : 0); /* Most are small, as in real files. */
        made.log_scale[c] = (float)(log(1.5 / sqrt((double)count)) + size);
        made.constant[c] = (float)(1.2 * sinf(9 * made.position[c] + 5 * made.position[(c + 2) % 3]));
        for (int term = 0; term < 15; term++)
            made.rest[c][term] = (float)g_rand_double_range(random, -0.15, 0.15);
    }
    return made;
}

/* The associated Legendre function, by its recurrence, with the Condon-Shortley phase. */
static double legendre(int degree, int order, double x)
{
    double value = 1, before = 0;
    for (int m = 1; m <= order; m++)
        value *= -(2 * m - 1) * sqrt(fmax(1 - x * x, 0));
    for (int l = order + 1; l <= degree; l++) {
        double next = ((2 * l - 1) * x * value - (l + order - 1) * before) / (l - order);
        before = value;
        value = next;
    }
    return value;
}

static double harmonic(int degree, int order, vec3 direction)
{
    int m = ABS(order);
    double norm = sqrt((2 * degree + 1) / (4 * G_PI) * tgamma(degree - m + 1) / tgamma(degree + m + 1));
    double azimuth = atan2(direction.y, direction.x);
    double wave = order > 0 ? G_SQRT2 * cos(m * azimuth) : order < 0 ? G_SQRT2 * sin(m * azimuth) : 1;
    return norm * legendre(degree, m, direction.z) * wave;
}

static void find_codes(const stored_splat *splat, vec3 direction, double codes[3])
{
    codes[0] = codes[1] = codes[2] = 0.5;
    for (int degree = 0, term = 0; degree <= 3; degree++)
        for (int order = -degree; order <= degree; order++, term++) {
            double weight = harmonic(degree, order, direction);
            for (int c = 0; c < 3; c++)
                codes[c] += weight * (term ? splat->rest[c][term - 1] : splat->constant[c]);
        }
}

static vec3 rotate(const float quaternion[4], vec3 v)
{
    vec3 axis = vec3_from_floats(quaternion + 1);
    double squared = vec3_dot(axis, axis) + (double)quaternion[0] * quaternion[0];
    return vec3_step(v, vec3_cross(axis, vec3_step(vec3_cross(axis, v), v, quaternion[0])), 2 / squared);
}

typedef struct {
    const plain_camera *camera;
    vec3 eye, right, down, forward;
    double focal;
} view;

static double depth_of(const view *self, const stored_splat *splat)
{
    return vec3_dot(vec3_sub(vec3_from_floats(splat->position), self->eye), self->forward);
}

static int nearer_first(const void *a, const void *b, void *self)
{
    double difference =
        depth_of(self, *(const stored_splat *const *)a) - depth_of(self, *(const stored_splat *const *)b);
    return (difference > 0) - (difference < 0);
}

/* Equation 5 of the paper, and its low-pass filter. */
static void project(const view *self, const stored_splat *splat, double center[2], double covariance[2][2])
{
    vec3 offset = vec3_sub(vec3_from_floats(splat->position), self->eye), jacobian[2];
    double depth = self->camera->fov ? depth_of(self, splat) : 1;
    for (int i = 0; i < 2; i++) {
        vec3 axis = i ? self->down : self->right;
        double half = (i ? self->camera->height : self->camera->width) / 2.0, limit = 1.3 * half / self->focal;
        double tangent = vec3_dot(offset, axis) / depth;
        center[i] = half + self->focal * tangent;
        jacobian[i] = vec3_scale(vec3_step(axis, self->forward, self->camera->fov ? -CLAMP(tangent, -limit, limit) : 0),
                                 self->focal / depth);
        covariance[i][i] = 0.3;
        covariance[i][!i] = 0;
    }
    for (int k = 0; k < 3; k++) {
        vec3 axis = vec3_scale(rotate(splat->rotation, (vec3){k == 0, k == 1, k == 2}), expf(splat->log_scale[k]));
        for (int i = 0; i < 4; i++)
            covariance[i / 2][i % 2] += vec3_dot(jacobian[i / 2], axis) * vec3_dot(jacobian[i % 2], axis);
    }
}

static void blend(const view *self, const stored_splat *splat, plain_pixel *pixels)
{
    double center[2], covariance[2][2], codes[4] = {[3] = 1};
    project(self, splat, center, covariance);
    vec3 to_splat = vec3_sub(vec3_from_floats(splat->position), self->eye);
    find_codes(splat, self->camera->fov ? vec3_unit(to_splat) : self->forward, codes);
    double determinant = covariance[0][0] * covariance[1][1] - covariance[0][1] * covariance[1][0];
    double opacity = 1 / (1 + expf(-splat->opacity_logit));
    double across = 3.4 * sqrt(covariance[0][0]), down = 3.4 * sqrt(covariance[1][1]); /* Beyond, it is below 1/255. */
    for (int y = (int)fmax(center[1] - down, 0); y < fmin(center[1] + down, self->camera->height); y++)
        for (int x = (int)fmax(center[0] - across, 0); x < fmin(center[0] + across, self->camera->width); x++) {
            double dx = x + 0.5 - center[0], dy = y + 0.5 - center[1];
            double squared = covariance[1][1] * dx * dx - 2 * covariance[0][1] * dx * dy + covariance[0][0] * dy * dy;
            double alpha = fmin(opacity * exp(-0.5 * squared / determinant), 0.99);
            plain_pixel *here = &pixels[y * self->camera->width + x];
            double weight = alpha < 1.0 / 255 ? 0 : alpha * (1 - here->color[3]);
            for (int c = 0; c < 4; c++)
                here->color[c] += weight * fmax(codes[c], 0);
            if (here->depth == 0 && here->color[3] >= 0.5)
                here->depth = depth_of(self, splat);
        }
}

plain_pixel *splats_rasterise(const stored_splat *splats, size_t count, const plain_camera *camera)
{
    view self = {camera, {camera->eye[0], camera->eye[1], camera->eye[2]}};
    self.forward = vec3_unit(vec3_scale(self.eye, -1));
    self.right = vec3_unit(vec3_cross(self.forward, (vec3){0, 1, 0}));
    self.down = vec3_cross(self.forward, self.right);
    self.focal = camera->height / (camera->fov ? 2 * tan(camera->fov * G_PI / 360) : camera->span);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (depth_of(&self, &splats[i]) > 0)
            g_ptr_array_add(sorted, (void *)&splats[i]);
    g_ptr_array_sort_with_data(sorted, nearer_first, &self);

    size_t size = (size_t)camera->width * (size_t)camera->height;
    plain_pixel *pixels = g_new0(plain_pixel, size);
    for (unsigned i = 0; i < sorted->len; i++)
        blend(&self, sorted->pdata[i], pixels);
    for (plain_pixel *each = pixels; each < pixels + size; each++)
        for (int c = 0; c < 3 && each->color[3] > 0; c++) {
            double code = each->color[c] / each->color[3];
            each->color[c] = each->color[3] * (code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4));
        }
    return pixels;
}
