#include "imbuf/mipmaps.h"

#include "base/lanes.h"
#include "colormgmt/srgb.h"

#include <string.h>

typedef struct {
    bool srgb;
    float light[256];
    float *row, *sum;
} reducer;

/* The weight of one of the three source pixels under pixel `index`, where the source's side is `from`. */
static float weight(int from, int index, int tap)
{
    int to = from / 2;
    if (from == 1 || from % 2 == 0)
        return tap < MIN(from, 2) ? 1.0F / (float)MIN(from, 2) : 0;
    return (float)(tap == 0 ? to - index : tap == 1 ? to : index + 1) / (float)from;
}

static void load_row(const reducer *self, const imbuf *from, int y)
{
    const uint8_t *bytes = imbuf_row(from, y);
    if (!self->srgb)
        imbuf_read_row(from, y, self->row);
    for (size_t x = 0; self->srgb && x < 4 * (size_t)from->width; x += 4) {
        for (size_t c = 0; c < 3; c++)
            self->row[x + c] = self->light[bytes[x + c]];
        self->row[x + 3] = (float)bytes[x + 3] / 255;
    }
}

static void store_row(const reducer *self, imbuf *to, int y)
{
    uint8_t *bytes = imbuf_row(to, y);
    size_t count = 4 * (size_t)to->width;
    if (to->type != IMBUF_BYTE)
        imbuf_write_row(to, y, self->row);
    if (self->srgb)
        srgb_encode_bytes(self->row, bytes, count);
    for (size_t i = self->srgb ? 3 : 0; to->type == IMBUF_BYTE && i < count; i += self->srgb ? 4 : 1)
        bytes[i] = (uint8_t)(self->row[i] * 255 + 0.49F); /* NOLINT(bugprone-incorrect-roundings) */
}

VECTORIZED static void reduce_row(const reducer *self, const imbuf *from, imbuf *to, int y)
{
    size_t count = 4 * (size_t)from->width;
    memset(self->sum, 0, (count + 8) * sizeof(float));
    for (int tap = 0; tap < 3 && weight(from->height, y, tap) > 0; tap++) {
        float share = weight(from->height, y, tap);
        load_row(self, from, 2 * y + tap);
        for (size_t i = 0; i < count; i++)
            self->sum[i] += self->row[i] * share;
    }
    for (int x = 0; x < to->width; x++) {
        const float *under = self->sum + 8 * (size_t)x;
        const float shares[] = {weight(from->width, x, 0), weight(from->width, x, 1), weight(from->width, x, 2)};
        for (size_t c = 0; c < 4; c++)
            self->row[4 * (size_t)x + c] = under[c] * shares[0] + under[4 + c] * shares[1] + under[8 + c] * shares[2];
    }
    store_row(self, to, y);
}

static size_t byte_count(const imbuf *image)
{
    return imbuf_pixel_size(image) * (size_t)image->width * (size_t)image->height;
}

static bool next_level(imbuf *level)
{
    bool more = level->width > 1 || level->height > 1;
    level->width = MAX(level->width / 2, 1);
    level->height = MAX(level->height / 2, 1);
    return more;
}

void *imbuf_mipmaps(const imbuf *image, bool srgb, GError **error)
{
    size_t size = byte_count(image);
    for (imbuf level = *image; next_level(&level);)
        size += byte_count(&level);
    imbuf from = *image;
    imbuf to = *image;
    void *all = g_try_malloc(size);
    from.pixels = all;
    if (!all) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory for its mipmaps");
        return NULL;
    }
    memcpy(all, image->pixels, byte_count(image));
    g_autofree float *row = g_new(float, 4 * (size_t)image->width);
    g_autofree float *sum = g_new(float, 4 * (size_t)image->width + 8);
    reducer self = {.srgb = srgb, .row = row, .sum = sum};
    for (int code = 0; code < 256; code++)
        self.light[code] = (float)srgb_decode(code / 255.0);
    for (; next_level(&to); from = to) {
        to.pixels = (char *)from.pixels + byte_count(&from);
        for (int y = 0; y < to.height; y++)
            reduce_row(&self, &from, &to, y);
    }
    return all;
}
