#include "imbuf/resample.h"

#include "base/lanes.h"
#include "base/parallel.h"

#include <math.h>
#include <string.h>

#define GAUSSIAN_RADIUS 3.5 /* In standard deviations. */

const char *const imbuf_filter_names[] = {"cubic", "triangle", "box", "nearest", NULL};

/* A filter. `weight` gets a source pixel's distance and width, both in the filter's own units. */
typedef struct {
    double (*weight)(double distance, double pixel);
    double radius;
} kernel;

/* The Catmull-Rom spline. */
static double cubic(double x, double pixel G_GNUC_UNUSED)
{
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

static double triangle(double x, double pixel G_GNUC_UNUSED)
{
    return MAX(1 - x, 0);
}

/* The length that the source pixel shares with the box. */
static double box(double x, double pixel)
{
    return MAX(MIN(x + pixel / 2, 0.5) - MAX(x - pixel / 2, -0.5), 0);
}

static double gaussian(double x, double pixel)
{
    return erf((x + pixel / 2) / G_SQRT2) - erf((x - pixel / 2) / G_SQRT2);
}

/* What makes each pixel of the result along one axis: `taps` pixels of the source, and their weights. */
typedef struct {
    int taps;
    int *sources;
    float *weights;
} axis;

/* Mirrored about the edge pixels' centres, so that a pattern of single pixels goes on. */
static int mirrored(int index, int size)
{
    int period = MAX(2 * size - 2, 1);
    int place = ABS(index) % period;
    return place < size ? place : period - place;
}

/* How one axis of the result lies over the source. All are in source pixels. */
typedef struct {
    double start, step; /* The edge of the result's first pixel, and the size of each. */
    double unit;        /* Of the kernel. With zero it picks the nearest. */
} mapping;

static axis plan_axis(int from, int to, kernel shape, mapping map)
{
    double unit = map.unit;
    double reach = unit > 0 ? shape.radius * unit + 0.5 : 0;
    axis self = {.taps = MAX((int)ceil(2 * reach), 1)};
    self.sources = g_new(int, (size_t)self.taps *(size_t)to);
    self.weights = g_new(float, (size_t)self.taps *(size_t)to);
    for (int i = 0; i < to; i++) {
        int *sources = self.sources + (size_t)i * (size_t)self.taps;
        float *weights = self.weights + (size_t)i * (size_t)self.taps;
        double center = map.start + (i + 0.5) * map.step - 0.5;
        double sum = 0;
        int first = unit > 0 ? (int)floor(center - reach) + 1 : (int)(center + 0.5);
        for (int tap = 0; tap < self.taps; tap++) {
            weights[tap] = unit > 0 ? (float)shape.weight(fabs(first + tap - center) / unit, 1 / unit) : 1;
            sum += weights[tap];
            sources[tap] = mirrored(weights[tap] != 0 ? first + tap : (int)(center + 0.5), from);
        }
        for (int tap = 0; tap < self.taps; tap++)
            weights[tap] = (float)(weights[tap] / sum);
    }
    return self;
}

typedef struct {
    const imbuf_access *source;
    axis across, down;
    imbuf *between, *result;
} job;

/* `count` floats from the taps of one pixel, which start `stride` floats apart in `values`. */
static inline void weigh(const axis *plan, size_t index, const float *values, size_t stride, size_t count,
                         float *restrict out)
{
    enum { RUN = 64 };
    const int *sources = plan->sources + index * (size_t)plan->taps;
    const float *weights = plan->weights + index * (size_t)plan->taps;
    for (size_t start = 0; start < count; start += RUN) {
        float sum[RUN], least[RUN], most[RUN];
        size_t run = MIN(count - start, RUN);
        for (size_t i = 0; i < run; i++) {
            sum[i] = 0;
            least[i] = INFINITY;
            most[i] = -INFINITY;
        }
        for (int tap = 0; tap < plan->taps; tap++) {
            const float *given = values + (size_t)sources[tap] * stride + start;
            for (size_t i = 0; i < run; i++) {
                sum[i] += given[i] * weights[tap];
                least[i] = MIN(least[i], given[i]);
                most[i] = MAX(most[i], given[i]);
            }
        }
        for (size_t i = 0; i < run; i++)
            out[start + i] = MIN(MAX(sum[i], least[i]), most[i]);
    }
}

VECTORIZED static void filter_across(void *data, size_t first, size_t end)
{
    const job *self = data;
    g_autofree float *row = g_new(float, 4 * (size_t)imbuf_access_image(self->source)->width);
    for (size_t y = first; y < end; y++) {
        float *out = imbuf_row(self->between, (int)y);
        imbuf_access_row(self->source, (int)y, (float(*)[4])row);
        for (size_t x = 0; x < (size_t)self->between->width; x++)
            weigh(&self->across, x, row, 4, 4, out + 4 * x);
    }
}

VECTORIZED static void filter_down(void *data, size_t first, size_t end)
{
    const job *self = data;
    size_t count = 4 * (size_t)self->result->width;
    for (size_t y = first; y < end; y++)
        weigh(&self->down, y, self->between->pixels, count, count, imbuf_row(self->result, (int)y));
}

static imbuf *resample(const imbuf_access *source, int64_t width, int64_t height, kernel shape, const mapping maps[2],
                       GError **error)
{
    const imbuf *image = imbuf_access_image(source);
    g_autoptr(imbuf) result = imbuf_new(width, height, 4, IMBUF_FLOAT, error);
    g_autoptr(imbuf) between = result ? imbuf_new(width, image->height, 4, IMBUF_FLOAT, error) : NULL;
    if (!between)
        return NULL;
    job self = {source, plan_axis(image->width, result->width, shape, maps[0]),
                plan_axis(image->height, result->height, shape, maps[1]), between, result};
    parallel_for((size_t)between->height, imbuf_grain(image), filter_across, &self);
    parallel_for((size_t)result->height, imbuf_grain(result), filter_down, &self);
    for (int i = 0; i < 2; i++) {
        g_free((i ? self.down : self.across).sources);
        g_free((i ? self.down : self.across).weights);
    }
    return g_steal_pointer(&result);
}

/* Sets the unit of each mapping for the filter, and resamples. */
static imbuf *resize(const imbuf_access *source, int64_t width, int64_t height, imbuf_filter filter, mapping maps[2],
                     GError **error)
{
    static const kernel kernels[] = {{cubic, 2}, {triangle, 1}, {box, 0.5}, {box, 0}};
    for (mapping *map = maps; map < maps + 2; map++)
        map->unit = filter == IMBUF_NEAREST || map->step == 1 ? 0 : filter == IMBUF_BOX ? map->step : MAX(map->step, 1);
    return resample(source, width, height, kernels[filter], maps, error);
}

imbuf *imbuf_resize(const imbuf_access *source, int64_t width, int64_t height, imbuf_filter filter, GError **error)
{
    const imbuf *image = imbuf_access_image(source);
    return resize(source, width, height, filter,
                  (mapping[]){{0, image->width / (double)width}, {0, image->height / (double)height}}, error);
}

imbuf *imbuf_blur(const imbuf_access *source, const double sigmas[2], GError **error)
{
    const imbuf *image = imbuf_access_image(source);
    return resample(source, image->width, image->height, (kernel){gaussian, GAUSSIAN_RADIUS},
                    (mapping[]){{0, 1, sigmas[0]}, {0, 1, sigmas[1]}}, error);
}

/* Keeps a pinhole camera's 3 x 3 matrix true for the resized image. Any other attribute is left alone. */
static void scale_intrinsics(image_attribute *attribute, const double factors[2])
{
    for (size_t i = 0; i < 2 && attribute->count == 9 && strcmp(attribute->name, "intrinsics") == 0; i++) {
        attribute->is_inherited = false;
        attribute->numbers[4 * i] *= factors[i];
        attribute->numbers[3 * i + 2] = (attribute->numbers[3 * i + 2] + 0.5) * factors[i] - 0.5;
    }
}

/* The region is resized with the frame, so overscan stays. Within the frame, zeros surround it. */
static bool resize_frame(layered_image *image, const color_working *working, int64_t width, int64_t height,
                         imbuf_filter filter, GError **error)
{
    if (!imbuf_check_size(width, height, error))
        return false;
    rect old = image->frame;
    rect frame = {0, 0, (int)width, (int)height};
    rect region = layered_scale_window(image->region, old, frame);
    if (!layered_crop(image, rect_union(image->region, old), error))
        return false;
    double across = rect_width(old) / (double)width;
    double down = rect_height(old) / (double)height;
    for (unsigned i = 0; i < image->attributes->len; i++)
        scale_intrinsics(image->attributes->pdata[i], (double[]){1 / across, 1 / down});
    mapping maps[] = {{old.x0 - image->region.x0 + region.x0 * across, across},
                      {old.y0 - image->region.y0 + region.y0 * down, down}};
    g_autoptr(imbuf_access) access = imbuf_access_new(image->color, working, error);
    if (!access ||
        !layered_set_color(image, resize(access, rect_width(region), rect_height(region), filter, maps, error)))
        return false;
    image->region = region;
    image->frame = frame;
    image->is_edited |= image->origin && image->origin->is_color;
    return true;
}

bool layered_scale(layered_image *image, const color_working *working, const double size[2], double factor,
                   imbuf_filter filter, GError **error)
{
    const double old[] = {rect_width(image->frame), rect_height(image->frame)};
    factor = factor > 0 ? factor : MAX(size[0] / old[0], size[1] / old[1]);
    return factor == 0 || resize_frame(image, working, llround(size[0] > 0 ? size[0] : MAX(old[0] * factor, 1)),
                                       llround(size[1] > 0 ? size[1] : MAX(old[1] * factor, 1)), filter, error);
}
