#include "framework/engine/light_groups.h"

#include "base/parallel.h"
#include "framework/profile/pass_set.h"
#include "imbuf/access.h"

#include <math.h>

/* The colour is stored as halves. A remainder below two of their steps is its rounding, and no light. */
#define ROUNDING 0x1p-9F

light_groups *light_groups_new(int width, int height, const GPtrArray *names, GError **error)
{
    size_t count = (size_t)width * (size_t)height * (names->len - 1);
    light_groups made = {width, height, names, g_try_malloc0_n(count, sizeof *made.sums)};
    if (made.sums || count == 0)
        return g_memdup2(&made, sizeof made);
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory for %u light groups of %d x %d pixels", names->len,
                width, height);
    return NULL;
}

void light_groups_free(light_groups *self)
{
    g_free(self->sums);
    g_free(self);
}

static float *sum_at(const light_groups *self, uint32_t group, size_t pixel)
{
    return self->sums[(group - 1) * (size_t)self->width * (size_t)self->height + pixel];
}

void light_groups_add(light_groups *self, uint32_t group, size_t pixel, const float color[3], float weight)
{
    float *sum = sum_at(self, group, pixel);
    for (int c = 0; c < 3; c++)
        sum[c] += color[c] * weight;
}

typedef struct {
    const light_groups *groups;
    const float *weights;
    rect region;
    const imbuf *color;
    imbuf **layers; /* For each group. */
} developing;

static void read_means(const developing *self, uint32_t group, int y, float *means)
{
    size_t width = (size_t)rect_width(self->region);
    size_t first = (size_t)(self->region.y0 + y) * (size_t)self->groups->width + (size_t)self->region.x0;
    for (size_t x = 0; x < width; x++) {
        float weight = self->weights ? self->weights[first + x] : 1;
        const float *sum = sum_at(self->groups, group, first + x);
        for (size_t c = 0; c < 3; c++)
            means[3 * x + c] = weight > 0 ? sum[c] / weight : 0;
    }
    imbuf_make_finite(means, 3 * width);
}

static void develop_row(const developing *self, int y)
{
    size_t width = (size_t)rect_width(self->region);
    g_autofree float *color = g_new(float, 4 * width);
    g_autofree float *means = g_new(float, 3 * width);
    g_autofree float *named = g_new0(float, 3 * width);
    for (uint32_t group = 1; group < self->groups->names->len; group++) {
        read_means(self, group, y, means);
        imbuf_write_row(self->layers[group], y, means);
        for (size_t i = 0; i < 3 * width; i++)
            named[i] += means[i];
    }

    imbuf_read_row(self->color, y, color);
    for (size_t x = 0; x < width; x++) {
        for (size_t c = 0; c < 3; c++) {
            float whole = color[4 * x + c];
            float rest = whole - named[3 * x + c];
            means[3 * x + c] = fabsf(rest) > ROUNDING * fabsf(whole) ? rest : 0;
        }
    }
    imbuf_write_row(self->layers[0], y, means);
}

static void develop_rows(void *data, size_t first, size_t end)
{
    for (size_t y = first; y < end; y++)
        develop_row(data, (int)y);
}

static imbuf *add_layer(layered_image *picture, const char *group, GError **error)
{
    g_autofree char *name = g_strconcat(LIGHT_GROUP_PREFIX, group, NULL);
    g_auto(GStrv) channels = g_new0(char *, 4);
    for (int c = 0; c < 3; c++)
        channels[c] = g_strdup_printf("%s.%c", name, "RGB"[c]);
    imbuf *pixels = imbuf_new(picture->color->width, picture->color->height, 3, IMBUF_HALF, error);
    return layered_add(picture, name, (const char *const *)channels, pixels) ? pixels : NULL;
}

bool light_groups_develop(const light_groups *self, const float *weights, rect region, layered_image *picture,
                          GError **error)
{
    g_autofree imbuf **layers = g_new(imbuf *, self->names->len);
    for (unsigned group = 0; group < self->names->len; group++) {
        layers[group] = add_layer(picture, self->names->pdata[group], error);
        if (!layers[group])
            return false;
    }
    parallel_for((size_t)rect_height(region), imbuf_grain(picture->color), develop_rows,
                 &(developing){self, weights, region, picture->color, layers});
    return true;
}
