#include "framework/prepare/studio.h"

#include "base/affine.h"

/* In degrees, as the camera's are, but from the camera's own azimuth. */
typedef struct {
    double azimuth, elevation;
    double half_width, half_height; /* At a distance of 1. */
    double radiance;
} softbox;

/* With the key light, they bring a white surface to about 1 where it is brightest. */
static const softbox softboxes[] = {
    {-45, 35, 0.42, 0.42, 1.5},                            /* Around the key light. */
    {70, 12, 0.22, 0.62, 1.7},                             /* The fill. */
    {160, 30, 0.16, 0.60, 2.4},                            /* Two rims. */
    {-135, 20, 0.12, 0.55, 1.6}, {0, 84, 0.55, 0.30, 0.7}, /* The top. */
};

#define KEY_IRRADIANCE 1.45F
#define KEY_RADIUS 0.09F

static vec3 towards(double azimuth, double elevation)
{
    double a = azimuth * G_PI / 180, e = elevation * G_PI / 180;
    return (vec3){sin(a) * cos(e), sin(e), cos(a) * cos(e)};
}

double studio_rotation(const profile_keys *keys)
{
    return fmod(keys->camera.azimuth.number, 360) * G_PI / 180;
}

gesso_light studio_light(const profile_keys *keys)
{
    gesso_light light = {GESSO_DIRECTIONAL, .color = {KEY_IRRADIANCE, KEY_IRRADIANCE, KEY_IRRADIANCE},
                         .radius = KEY_RADIUS, .shadow = true};
    vec3 to_key = towards(softboxes[0].azimuth + studio_rotation(keys) * 180 / G_PI, softboxes[0].elevation);
    vec3_to_floats(vec3_scale(to_key, -1), light.direction);
    return light;
}

static double ease(double t)
{
    t = CLAMP(t, 0, 1);
    return t * t * (3 - 2 * t);
}

/* Its edges are soft, and it is a little brighter in the middle, as cloth over a lamp is. */
static double softbox_radiance(const softbox *self, const affine *frame, vec3 direction)
{
    vec3 seen = affine_pull_back(frame, direction);
    double x = fabs(seen.x) / self->half_width, y = fabs(seen.y) / self->half_height, ahead = -seen.z;
    return x >= ahead || y >= ahead ? 0
                                    : self->radiance * ease(6 * (1 - x / ahead)) * ease(6 * (1 - y / ahead)) *
                                          (1.2 - 0.3 * (x * x + y * y) / (ahead * ahead));
}

imbuf *studio_image(GError **error)
{
    enum { HEIGHT = 192, WIDTH = 2 * HEIGHT };
    affine frames[G_N_ELEMENTS(softboxes)];
    for (size_t i = 0; i < G_N_ELEMENTS(softboxes); i++)
        frames[i] = affine_look((vec3){0}, towards(softboxes[i].azimuth, softboxes[i].elevation), (vec3){0, 1, 0});
    imbuf *image = imbuf_new(WIDTH, HEIGHT, 3, IMBUF_FLOAT, error);
    for (int y = 0; image && y < HEIGHT; y++) {
        float *row = imbuf_row(image, y);
        for (int x = 0; x < WIDTH; x++, row += 3) {
            vec3 direction = towards(270 - (x + 0.5) * 360 / WIDTH, 90 - (y + 0.5) * 180 / HEIGHT);
            double light = 0.1 + 0.06 * ease(2 * direction.y + 0.7) + 0.18 * ease(direction.z);
            for (size_t i = 0; i < G_N_ELEMENTS(softboxes); i++)
                light += softbox_radiance(&softboxes[i], &frames[i], direction);
            row[0] = row[1] = row[2] = (float)light;
        }
    }
    return image;
}
