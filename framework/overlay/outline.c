#include "framework/overlay/outline.h"

#include "base/parallel.h"
#include "drw/tally.h"
#include "framework/overlay/overlays.h"

#define WIDTH 1.6 /* In pixels, before the buffer's scale. */

/* A pixel is on the matte's rim if it has the first coverage or more, and a neighbour has the second or less. */
#define RIM_COVERAGE 0.3F
#define OUTSIDE_COVERAGE 0.5F

typedef struct {
    const imbuf *ranks;
    GHashTable *ids;
    float *coverage;
} summing;

typedef struct {
    const overlay_buffer *buffer;
    const float *coverage;
} outlining;

/* Adds up the coverage of the selected ids, over each pixel's Cryptomatte ranks. */
static void sum_rows(void *data, size_t first, size_t end)
{
    const summing *self = data;
    size_t width = (size_t)self->ranks->width;
    size_t ranks = (size_t)self->ranks->channels / 2;
    uint32_t last = 0;
    bool selected = false;
    for (size_t pixel = first * width; pixel < end * width; pixel++) {
        const drw_rank *rank = (const drw_rank *)self->ranks->pixels + pixel * ranks;
        for (size_t i = 0; i < ranks && rank[i].coverage > 0; i++) {
            if (rank[i].id != last) {
                last = rank[i].id;
                selected = g_hash_table_contains(self->ids, GUINT_TO_POINTER(last));
            }
            self->coverage[pixel] += selected ? rank[i].coverage : 0;
        }
    }
}

/* Marks a disc around each pixel of the rim. The pixel's coverage places the rim to a fraction of a pixel. */
static void dilate_rows(void *data, size_t first, size_t end)
{
    const outlining *self = data;
    int width = self->buffer->width;
    int height = self->buffer->height;
    int reach = (int)ceil(WIDTH * self->buffer->scale) + 1;
    for (int y = (int)first; y < (int)end; y++) {
        for (int x = 0; x < width; x++) {
            const float *at = self->coverage + (size_t)y * (size_t)width + x;
            if (*at < RIM_COVERAGE ||
                MIN(MIN(at[x > 0 ? -1 : 0], at[x + 1 < width]),
                    MIN(at[y > 0 ? -width : 0], at[y + 1 < height ? width : 0])) > OUTSIDE_COVERAGE)
                continue;
            for (int row = MAX(y - reach, 0); row <= MIN(y + reach, height - 1); row++)
                for (int column = MAX(x - reach, 0); column <= MIN(x + reach, width - 1); column++) {
                    double inside =
                        WIDTH * self->buffer->scale + *at - sqrt((row - y) * (row - y) + (column - x) * (column - x));
                    overlay_mark(self->buffer, column, row, MIN(inside, 1 - at[(row - y) * width + column - x]));
                }
        }
    }
}

void outline_paint(const overlay_buffer *target, const float *coverage)
{
    parallel_for((size_t)target->height, imbuf_grain(target->pixels), dilate_rows, &(outlining){target, coverage});
    overlay_paint(target, OVERLAY_ACCENT);
}

void overlay_outline(const overlay_scene *self)
{
    const prepared_scene *prepared = self->given.prepared;
    const image_layer *mattes = layered_find(self->given.picture, pass_names[PASS_CRYPTO_OBJECT]);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (const drw_instance *each = prepared->instances; each < prepared->instances + prepared->object_placements->len;
         each++)
        if (self->selected[each->object])
            g_hash_table_add(ids, GUINT_TO_POINTER(each->matte_ids[PASS_CRYPTO_OBJECT]));
    if (!mattes || g_hash_table_size(ids) == 0)
        return;
    const imbuf *ranks = mattes->pixels;
    g_autofree float *coverage = g_new0(float, (size_t)ranks->width *(size_t)ranks->height);
    parallel_for((size_t)ranks->height, imbuf_grain(ranks), sum_rows, &(summing){ranks, ids, coverage});
    outline_paint(self->given.buffer, coverage);
}
