#include "imbuf/panorama.h"

#include "base/parallel.h"
#include "base/quad.h"
#include "imbuf/resample.h"

#include <string.h>

#define PIXELS_PER_SIGMA 5 /* So many that interpolating them shows no facets. */
#define REACH 4            /* Of the Gaussian, in standard deviations. A sun shows where a shorter one ends. */

enum { LEAST_HEIGHT = 32 };

typedef struct {
    const imbuf *from;
    imbuf *to;
    double sigma;
} blurring;

static quad pixel_at(const imbuf *image, int x, int y)
{
    quad pixel;
    memcpy(&pixel, (const quad *)image->pixels + (size_t)y * (size_t)image->width + (size_t)x, sizeof pixel);
    return pixel;
}

/* The weights from -radius to radius, which add up to 1. The caller frees them. */
static float *gaussian_weights(double sigma, int most_radius, int *radius)
{
    *radius = (int)MIN(ceil(REACH * sigma), most_radius);
    float *weights = g_new(float, 2 * (size_t)*radius + 1);
    float total = 0;
    for (int i = 0; i <= 2 * *radius; i++) {
        double deviations = (i - *radius) / sigma;
        weights[i] = (float)exp(-deviations * deviations / 2);
        total += weights[i];
    }
    for (int i = 0; i <= 2 * *radius; i++)
        weights[i] /= total;
    return weights;
}

static void blur_along_meridians(void *data, size_t first, size_t end)
{
    const blurring *self = data;
    int width = self->from->width, height = self->from->height, radius;
    g_autofree float *weights = gaussian_weights(self->sigma * height / G_PI, height, &radius);
    for (int y = (int)first; y < (int)end; y++) {
        float(*row)[4] = imbuf_row(self->to, y);
        for (int x = 0; x < width; x++) {
            quad sum = {0};
            for (int i = -radius; i <= radius; i++) {
                int tap = y + i;
                bool is_past_pole = tap < 0 || tap >= height;
                if (is_past_pole)
                    tap = tap < 0 ? -1 - tap : 2 * height - 1 - tap;
                sum += pixel_at(self->from, is_past_pole ? (x + width / 2) % width : x, tap) * weights[i + radius];
            }
            memcpy(row[x], &sum, sizeof sum);
        }
    }
}

static void blur_along_parallels(void *data, size_t first, size_t end)
{
    const blurring *self = data;
    int width = self->from->width, height = self->from->height, radius;
    for (int y = (int)first; y < (int)end; y++) {
        double circumference = 2 * G_PI * sin(G_PI * (y + 0.5) / height);
        g_autofree float *weights = gaussian_weights(self->sigma * width / circumference, (width - 1) / 2, &radius);
        float(*row)[4] = imbuf_row(self->to, y);
        for (int x = 0; x < width; x++) {
            quad sum = {0};
            for (int i = -radius; i <= radius; i++)
                sum += pixel_at(self->from, (x + i + width) % width, y) * weights[i + radius];
            memcpy(row[x], &sum, sizeof sum);
        }
    }
}

imbuf *imbuf_blur_panorama(const imbuf_access *source, double sigma, GError **error)
{
    const imbuf *image = imbuf_access_image(source);
    double enough = MAX(ceil(PIXELS_PER_SIGMA * G_PI / sigma), LEAST_HEIGHT);
    int width = (int)MIN(2 * enough, image->width);
    int height = (int)MIN(enough, image->height);
    g_autoptr(imbuf) result = imbuf_resize(source, width, height, IMBUF_TRIANGLE, error);
    g_autoptr(imbuf) between = result ? imbuf_new(width, height, 4, IMBUF_FLOAT, error) : NULL;
    if (!between)
        return NULL;
    parallel_for((size_t)height, 1, blur_along_meridians, &(blurring){result, between, sigma});
    parallel_for((size_t)height, 1, blur_along_parallels, &(blurring){between, result, sigma});
    return g_steal_pointer(&result);
}

typedef struct {
    const imbuf *from;
    imbuf *to;
    const affine *turn;
} turning;

/* Bilinear. The middle column is +x, three quarters across is +z, and the top is +y. */
static quad look_towards(const imbuf *image, vec3 direction)
{
    double x = (0.5 + atan2(direction.z, direction.x) / (2 * G_PI)) * image->width - 0.5;
    double y = CLAMP(acos(CLAMP(direction.y, -1, 1)) / G_PI * image->height - 0.5, 0, image->height - 1);
    int left = ((int)floor(x) + image->width) % image->width, right = (left + 1) % image->width;
    int top = (int)y, bottom = MIN(top + 1, image->height - 1);
    float across = (float)(x - floor(x)), down = (float)(y - top);
    quad upper = pixel_at(image, left, top) * (1 - across) + pixel_at(image, right, top) * across;
    quad lower = pixel_at(image, left, bottom) * (1 - across) + pixel_at(image, right, bottom) * across;
    return upper * (1 - down) + lower * down;
}

static void turn_rows(void *data, size_t first, size_t end)
{
    const turning *self = data;
    for (int y = (int)first; y < (int)end; y++) {
        float(*row)[4] = imbuf_row(self->to, y);
        double polar = G_PI * (y + 0.5) / self->to->height;
        for (int x = 0; x < self->to->width; x++) {
            double azimuth = 2 * G_PI * ((x + 0.5) / self->to->width - 0.5);
            vec3 direction = {sin(polar) * cos(azimuth), cos(polar), sin(polar) * sin(azimuth)};
            quad pixel = look_towards(self->from, affine_pull_back(self->turn, direction));
            memcpy(row[x], &pixel, sizeof pixel);
        }
    }
}

imbuf *imbuf_turn_panorama(const imbuf_access *source, const affine *turn, GError **error)
{
    g_autoptr(imbuf) from = imbuf_access_all(source, 4, IMBUF_FLOAT, error);
    imbuf *to = from ? imbuf_new(from->width, from->height, 4, IMBUF_FLOAT, error) : NULL;
    if (to)
        parallel_for((size_t)to->height, 8, turn_rows, &(turning){from, to, turn});
    return to;
}
