#include "framework/overlay/buffer.h"

#include "base/halves.h"
#include "base/parallel.h"
#include "colormgmt/srgb.h"

#include <math.h>
#include <string.h>

overlay_buffer *overlay_buffer_new(rect region, rect frame, double scale, GError **error)
{
    imbuf *pixels = imbuf_new(rect_width(region), rect_height(region), 4, IMBUF_HALF, error);
    if (!pixels)
        return NULL;
    size_t count = (size_t)pixels->width * (size_t)pixels->height;
    memset(pixels->pixels, 0, count * imbuf_pixel_size(pixels));
    overlay_buffer *self = g_new(overlay_buffer, 1);
    *self = (overlay_buffer){
        .pixels = pixels,
        .width = pixels->width,
        .height = pixels->height,
        .frame = rect_move(frame, -region.x0, -region.y0),
        .scale = scale,
        .marks = g_new0(atomic_uchar, count),
        .marked_rows = g_new0(atomic_uchar, (size_t)pixels->height),
    };
    return self;
}

void overlay_buffer_free(overlay_buffer *self)
{
    imbuf_free(self->pixels);
    g_free(self->marks);
    g_free(self->marked_rows);
    g_free(self);
}

void overlay_mark_rect(const overlay_buffer *self, rect area)
{
    area = rect_intersect(area, (rect){0, 0, self->width, self->height});
    for (int y = area.y0; area.x0 < area.x1 && y < area.y1; y++) {
        memset((void *)(self->marks + (size_t)y * (size_t)self->width + area.x0), 255, (size_t)rect_width(area));
        self->marked_rows[y] = 1;
    }
}

void overlay_mark_disc(const overlay_buffer *self, double x, double y, double radius)
{
    if (!(x > -radius && y > -radius && x < self->width + radius && y < self->height + radius))
        return;
    for (int row = (int)floor(y - radius); row < y + radius; row++)
        for (int column = (int)floor(x - radius); column < x + radius; column++) {
            double across = column + 0.5 - x;
            double down = row + 0.5 - y;
            overlay_mark(self, column, row, radius + 0.5 - sqrt(across * across + down * down));
        }
}

typedef struct {
    const overlay_buffer *buffer;
    const float *color;
} painting;

static void paint_rows(void *data, size_t first, size_t end)
{
    const painting *self = data;
    const float linear[] = {self->color[0], self->color[1], self->color[2], 1};
    size_t width = (size_t)self->buffer->width;
    for (size_t y = first; y < end; y++) {
        if (!atomic_exchange(&self->buffer->marked_rows[y], 0))
            continue;
        uint8_t *marks = (void *)(self->buffer->marks + y * width);
        uint16_t *row = imbuf_row(self->buffer->pixels, (int)y);
        for (size_t x = 0; x < width; x++) {
            if (!marks[x])
                continue;
            float pixel[4];
            float opacity = self->color[3] * (float)marks[x] / 255;
            halves_to_floats(row + 4 * x, pixel, 4);
            for (int c = 0; c < 4; c++)
                pixel[c] += (linear[c] - pixel[c]) * opacity;
            halves_from_floats(pixel, row + 4 * x, 4);
            marks[x] = 0;
        }
    }
}

void overlay_paint_linear(const overlay_buffer *self, const float color[4])
{
    parallel_for((size_t)self->height, imbuf_grain(self->pixels), paint_rows, &(painting){self, color});
}

void overlay_paint(const overlay_buffer *self, uint32_t color)
{
    float linear[4] = {[3] = (float)(color & 255) / 255};
    for (int c = 0; c < 3; c++)
        linear[c] = (float)srgb_decode((color >> (24 - 8 * c) & 255) / 255.0);
    overlay_paint_linear(self, linear);
}

int overlay_scaled_length(const overlay_buffer *self, double length)
{
    return (int)lround(length * self->scale);
}
