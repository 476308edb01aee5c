/* The rows that a decoder writes. They are those of its image, or go through a shrinker on their way there. */
#include "imbuf/codecs.h"

static int count_halvings(const decoding *self, int64_t width, int64_t height)
{
    int halvings = 0;
    while (self->options->least_side > 0 && MIN(width, height) >> (halvings + 1) >= self->options->least_side)
        halvings++;
    return halvings;
}

bool decoding_will_shrink(const decoding *self, int64_t width, int64_t height)
{
    return count_halvings(self, width, height) > 0;
}

bool decoding_start_rows(decoding *self, int64_t width, int64_t height, imbuf_type type, GError **error)
{
    int halvings = count_halvings(self, width, height);
    if (!imbuf_check_size(width, height, error) ||
        !layered_set_color(self->image, imbuf_new(width >> halvings, height >> halvings, 4, type, error)))
        return false;
    self->image->halvings = halvings;
    if (halvings > 0) {
        self->shrinker = imbuf_shrinker_new(self->image->color, (int)width, (int)height, self->options->is_color);
        self->row = g_malloc_n((size_t)width, imbuf_pixel_size(self->image->color));
    }
    return true;
}

void *decoding_row(const decoding *self, int y)
{
    return self->shrinker ? self->row : imbuf_row(self->image->color, y);
}

void decoding_end_row(const decoding *self)
{
    if (self->shrinker)
        imbuf_shrinker_add(self->shrinker, self->row);
}

bool decoding_shrink_whole(decoding *self, GError **error)
{
    layered_image *image = self->image;
    if (self->shrinker || !decoding_will_shrink(self, image->color->width, image->color->height) ||
        !rect_equal(image->region, image->frame))
        return true;
    g_autoptr(imbuf) whole = g_steal_pointer(&image->color);
    if (!decoding_start_rows(self, whole->width, whole->height, whole->type, error))
        return false;
    image->color->space = whole->space;
    whole->space = (color_space){0};
    for (int y = 0; y < whole->height; y++)
        imbuf_shrinker_add(self->shrinker, imbuf_row(whole, y));
    return true;
}

void decoding_clear(decoding *self)
{
    g_clear_pointer(&self->shrinker, imbuf_shrinker_free);
    g_clear_pointer(&self->row, g_free);
}
