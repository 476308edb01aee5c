#include "framework/render/tiles.h"

#include <math.h>
#include <string.h>

/* A crop's canvas starts and ends on multiples of this, so that reduced buffers and screen patterns line up. */
enum { CROP_GRID = 48 };

static rect with_overscan(const profile_keys *keys)
{
    const double *size = keys->render.size.numbers, *over = keys->render.overscan.numbers;
    return rect_grow((rect){0, 0, (int)size[0], (int)size[1]}, (int)over[0], (int)over[1]);
}

rect tiles_region(const profile_keys *keys)
{
    const double *crop = keys->render.crop.numbers;
    return keys->render.crop.node
               ? (rect){(int)crop[0], (int)crop[1], (int)(crop[0] + crop[2]), (int)(crop[1] + crop[3])}
               : with_overscan(keys);
}

static int whole_margin(const profile_keys *keys, engine_reach reach)
{
    return reach.fraction < 1 ? (int)ceil(reach.fraction * keys->render.size.numbers[1]) + (int)reach.pixels + 8
                              : IMBUF_MAX_PIXELS;
}

static rect with_margin(const profile_keys *keys, int margin)
{
    rect all = with_overscan(keys),
         near = rect_move(rect_intersect(rect_grow(tiles_region(keys), margin, margin), all), -all.x0, -all.y0);
    near = (rect){near.x0 - near.x0 % CROP_GRID, near.y0 - near.y0 % CROP_GRID, (near.x1 / CROP_GRID + 1) * CROP_GRID,
                  (near.y1 / CROP_GRID + 1) * CROP_GRID};
    return rect_intersect(rect_move(near, all.x0, all.y0), all);
}

bool tiles_needed(const profile_keys *keys, engine_reach reach, int side)
{
    rect drawn = with_margin(keys, whole_margin(keys, reach));
    return MAX(rect_width(drawn), rect_height(drawn)) > side;
}

rect tiles_drawn(const profile_keys *keys, engine_reach reach, int side)
{
    int margin = whole_margin(keys, reach);
    return with_margin(keys, tiles_needed(keys, reach, side) ? MIN(margin, side / 4) : margin);
}

/* Mixes what is already there into a tile's left and top edges, less and less across `fade` pixels. */
static void fade_in(imbuf *tile, const imbuf *whole, rect place, int fade)
{
    int channels = tile->channels;
    g_autofree float *own = g_new(float, (size_t)channels *(size_t)tile->width);
    g_autofree float *old = g_new(float, (size_t)channels *(size_t)whole->width);
    for (int y = 0; y < tile->height; y++) {
        imbuf_read_row(tile, y, own);
        imbuf_read_row(whole, place.y0 + y, old);
        for (int i = 0; i < channels * tile->width; i++) {
            int x = i / channels;
            float share = (float)MIN(MIN(place.x0 ? x + 1 : fade, place.y0 ? y + 1 : fade), fade) / (float)fade;
            own[i] = share < 1 ? share * own[i] + (1 - share) * old[channels * place.x0 + i] : own[i];
        }
        imbuf_write_row(tile, y, own);
    }
}

static void paste(imbuf *whole, const imbuf *tile, rect place)
{
    size_t size = imbuf_pixel_size(tile);
    for (int y = 0; y < tile->height; y++)
        memcpy((char *)imbuf_row(whole, place.y0 + y) + (size_t)place.x0 * size, imbuf_row(tile, y),
               (size_t)tile->width * size);
}

static void add_tile(layered_image *whole, layered_image *tile, int fade)
{
    rect place = rect_move(tile->region, -whole->region.x0, -whole->region.y0);
    if (fade)
        fade_in(tile->color, whole->color, place, fade);
    paste(whole->color, tile->color, place);
    for (unsigned i = 0; i < whole->layers->len; i++) {
        const image_layer *into = whole->layers->pdata[i], *from = tile->layers->pdata[i];
        if (fade && g_str_has_prefix(into->name, LIGHT_GROUP_PREFIX)) /* The groups must still add up to the colour. */
            fade_in(from->pixels, into->pixels, place, fade);
        paste(into->pixels, from->pixels, place);
    }
    whole->has_alpha |= tile->has_alpha;
}

/* With their whole margin, tiles agree. With less, effects that reach far may differ, so tiles overlap and fade. */
layered_image *tiles_draw(const profile_keys *keys, engine_reach reach, int side,
                          layered_image *(*draw)(void *user, const profile_keys *keys, GError **error), void *user,
                          GError **error)
{
    int margin = whole_margin(keys, reach), fade = margin > side / 4 ? side / 16 : 0,
        step = side - 2 * (MIN(margin, side / 4) + CROP_GRID) - fade;
    rect region = tiles_region(keys);
    g_autoptr(layered_image) whole = NULL;
    for (int y = region.y0; y < region.y1; y += step) {
        for (int x = region.x0; x < region.x1; x += step) {
            rect part = rect_intersect((rect){x, y, x + step + fade, y + step + fade}, region);
            profile_keys cropped = *keys;
            cropped.render.crop =
                (setting){keys->render.size.node, .numbers = {part.x0, part.y0, rect_width(part), rect_height(part)}};
            g_autoptr(layered_image) tile = draw(user, &cropped, error);
            if (!tile || (!whole && !layered_crop(tile, region, error)))
                return NULL;
            if (whole)
                add_tile(whole, tile, fade);
            else
                whole = g_steal_pointer(&tile);
        }
    }
    return g_steal_pointer(&whole);
}
