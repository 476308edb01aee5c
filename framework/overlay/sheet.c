#include "framework/overlay/sheet.h"

#include "base/halves.h"
#include "base/parallel.h"
#include "colormgmt/srgb.h"

#include <math.h>
#include <string.h>

sheet *sheet_new(rect region, rect frame, double scale, GError **error)
{
    imbuf *pixels = imbuf_new(rect_width(region), rect_height(region), 4, IMBUF_HALF, error);
    if (!pixels)
        return NULL;
    size_t count = (size_t)pixels->width * (size_t)pixels->height;
    memset(pixels->pixels, 0, count * imbuf_pixel_size(pixels));
    sheet *self = g_new(sheet, 1);
    *self = (sheet){pixels,
                    pixels->width,
                    pixels->height,
                    rect_move(frame, -region.x0, -region.y0),
                    scale,
                    g_new0(atomic_uchar, count),
                    g_new0(atomic_uchar, (size_t)pixels->height)};
    return self;
}

void sheet_free(sheet *self)
{
    imbuf_free(self->pixels);
    g_free(self->marks);
    g_free(self->marked_rows);
    g_free(self);
}

void sheet_mark_rect(const sheet *self, rect area)
{
    area = rect_intersect(area, (rect){0, 0, self->width, self->height});
    for (int y = area.y0; area.x0 < area.x1 && y < area.y1; y++) {
        memset((void *)(self->marks + (size_t)y * (size_t)self->width + area.x0), 255, (size_t)rect_width(area));
        self->marked_rows[y] = 1;
    }
}

void sheet_mark_disc(const sheet *self, double x, double y, double radius)
{
    if (!(x > -radius && y > -radius && x < self->width + radius && y < self->height + radius))
        return;
    for (int row = (int)floor(y - radius); row < y + radius; row++)
        for (int column = (int)floor(x - radius); column < x + radius; column++) {
            double across = column + 0.5 - x, down = row + 0.5 - y;
            sheet_mark(self, column, row, radius + 0.5 - sqrt(across * across + down * down));
        }
}

typedef struct {
    const sheet *sheet;
    const float *color;
} painting;

static void paint_rows(void *data, size_t first, size_t end)
{
    const painting *self = data;
    const float light[] = {self->color[0], self->color[1], self->color[2], 1};
    size_t width = (size_t)self->sheet->width;
    for (size_t y = first; y < end; y++) {
        if (!atomic_exchange(&self->sheet->marked_rows[y], 0))
            continue;
        uint8_t *marks = (void *)(self->sheet->marks + y * width);
        uint16_t *row = imbuf_row(self->sheet->pixels, (int)y);
        for (size_t x = 0; x < width; x++) {
            if (!marks[x])
                continue;
            float pixel[4], opacity = self->color[3] * (float)marks[x] / 255;
            halves_to_floats(row + 4 * x, pixel, 4);
            for (int c = 0; c < 4; c++)
                pixel[c] += (light[c] - pixel[c]) * opacity;
            halves_from_floats(pixel, row + 4 * x, 4);
            marks[x] = 0;
        }
    }
}

void sheet_paint_light(const sheet *self, const float color[4])
{
    parallel_for((size_t)self->height, imbuf_grain(self->pixels), paint_rows, &(painting){self, color});
}

void sheet_paint(const sheet *self, uint32_t color)
{
    float light[4] = {[3] = (float)(color & 255) / 255};
    for (int c = 0; c < 3; c++)
        light[c] = (float)srgb_decode((color >> (24 - 8 * c) & 255) / 255.0);
    sheet_paint_light(self, light);
}

int sheet_pixels(const sheet *self, double length)
{
    return (int)lround(length * self->scale);
}
