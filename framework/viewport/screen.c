#include "framework/viewport/screen.h"

#include "base/parallel.h"
#include "colormgmt/srgb.h"
#include "framework/viewport/passes.h"
#include "imbuf/overlay.h"
#include "imbuf/quantize.h"

#include <string.h>

/* Greys, as sRGB codes: around the picture, and of the chequerboard behind it. */
enum { SURROUND = 24, DARK_SQUARE = 52, PALE_SQUARE = 66 };
enum { SQUARE_SIDE = 12 };
/* The box filter skips pixels, so as to read about this many along each axis at most. */
enum { MAX_TAPS = 6 };

imbuf *screen_encode(const snapshot *shown, const imbuf *overlay, const color_display *display,
                     const profile_settings *settings, GError **error)
{
    bool is_color = strcmp(shown->pass, "color") == 0;
    g_autoptr(imbuf) pass = is_color ? NULL : pass_visualise(shown->picture, shown->pass, error);
    imbuf *encoded = pass && pass->type == IMBUF_BYTE ? g_steal_pointer(&pass) : NULL;
    g_autoptr(imbuf_access) light =
        is_color || pass ? imbuf_access_new(pass ? pass : shown->picture->color, &settings->spaces.working, error)
                         : NULL;
    if (light)
        encoded = imbuf_quantize(
            light, &(quantize_desc){display, IMBUF_BYTE, 4, settings->keys.output.dither.number != 0}, error);
    if (encoded && overlay)
        imbuf_overlay(encoded, overlay);
    return encoded;
}

/* The picture's pixels under one of the window's, along an axis. */
typedef struct {
    int first, end, stride;
} span;

typedef struct {
    const imbuf *encoded;
    imbuf *window;
    span *columns, *rows;
    float light[256]; /* The linear value of each sRGB code. */
} placement_work;

static span *find_spans(int count, double corner, double zoom, int size)
{
    span *spans = g_new(span, (size_t)count);
    for (int i = 0; i < count; i++) {
        double middle = (i + 0.5 - corner) / zoom;
        double reach = MAX(0.5 / zoom, 0.5);
        int first = (int)CLAMP(floor(middle - reach + 0.5), 0, size);
        int end = (int)CLAMP(floor(middle + reach + 0.5), 0, size);
        spans[i] = (span){first, end, (end - first) / MAX_TAPS + 1};
    }
    return spans;
}

/* Averages the pixels in two spans, each composited over the grey `behind`. */
static void average(const placement_work *self, span across, span down, uint8_t behind, uint8_t *out)
{
    float sum[4] = {0}, count = 0;
    for (int y = down.first; y < down.end; y += down.stride) {
        for (int x = across.first; x < across.end; x += across.stride) {
            count++;
            const uint8_t *pixel = (const uint8_t *)imbuf_row(self->encoded, y) + 4 * (size_t)x;
            for (int c = 0; c < 3; c++)
                sum[c] += self->light[behind] + (self->light[pixel[c]] - self->light[behind]) * (float)pixel[3] / 255;
        }
    }
    for (int c = 0; c < 3; c++)
        sum[c] /= count;
    srgb_encode_bytes(sum, out, 3);
}

static void place_rows(void *data, size_t first, size_t end)
{
    const placement_work *self = data;
    for (size_t y = first; y < end; y++) {
        uint8_t *out = imbuf_row(self->window, (int)y);
        span down = self->rows[y];
        const uint8_t *row = down.first < down.end ? imbuf_row(self->encoded, down.first) : NULL;
        for (size_t x = 0; x < (size_t)self->window->width; x++, out += 3) {
            span across = self->columns[x];
            uint8_t behind = (x / SQUARE_SIDE + y / SQUARE_SIDE) % 2 ? PALE_SQUARE : DARK_SQUARE;
            const uint8_t *pixel = row && across.first < across.end ? row + 4 * (size_t)across.first : NULL;
            bool single = across.end - across.first + down.end - down.first == 2;
            if (!pixel || (single && pixel[3] == 0))
                memset(out, pixel ? behind : SURROUND, 3);
            else if (single && pixel[3] == 255)
                memcpy(out, pixel, 3);
            else
                average(self, across, down, behind, out);
        }
    }
}

void screen_place(const imbuf *encoded, placement where, imbuf *window)
{
    g_autofree span *columns = find_spans(window->width, where.x, where.zoom[0], encoded ? encoded->width : 0);
    g_autofree span *rows = find_spans(window->height, where.y, where.zoom[1], encoded ? encoded->height : 0);
    placement_work work = {encoded, window, columns, rows};
    for (int i = 0; i < 256; i++)
        work.light[i] = (float)srgb_decode(i / 255.0);
    parallel_for((size_t)window->height, imbuf_grain(window), place_rows, &work);
}
