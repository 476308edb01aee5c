#include "framework/engine/own_coverage.h"

#include "base/parallel.h"
#include "framework/profile/pass_set.h"
#include "imbuf/cryptomatte.h"

#include <string.h>

struct own_pixels {
    float *covered; /* The part of the pixel that is laid over whatever was there. */
    float *hidden;  /* The share of the pixel that is known to be taken from the host's surfaces. */
    float *depths;  /* A depth of 0 is none. */
    drw_rank *lists[DRW_MATTE_LAYERS];
};

static struct own_pixels *new_pixels(const own_coverage *self)
{
    size_t count = (size_t)rect_width(self->area) * (size_t)rect_height(self->area);
    struct own_pixels pixels = {g_new0(float, count), g_new0(float, count), g_new0(float, count)};
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        if (self->matte_layers & 1U << layer)
            pixels.lists[layer] = g_new0(drw_rank, count * self->ranks);
    return g_memdup2(&pixels, sizeof pixels);
}

void own_coverage_clear(own_coverage *self)
{
    if (!self->pixels)
        return;
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        g_free(self->pixels->lists[layer]);
    g_free(self->pixels->covered);
    g_free(self->pixels->hidden);
    g_free(self->pixels->depths);
    g_clear_pointer(&self->pixels, g_free);
}

void own_coverage_add(own_coverage *self, const gesso_coverage *added, float hidden,
                      const uint32_t ids[DRW_MATTE_LAYERS])
{
    if (added->x >= (uint32_t)rect_width(self->area) || added->y >= (uint32_t)rect_height(self->area))
        return;
    if (g_once_init_enter(&self->pixels))
        g_once_init_leave(&self->pixels, new_pixels(self));
    const struct own_pixels *pixels = self->pixels;
    size_t at = (size_t)added->y * (size_t)rect_width(self->area) + added->x;
    pixels->covered[at] += added->hides;
    pixels->hidden[at] += hidden;
    if (added->depth > 0 && (pixels->depths[at] == 0 || added->depth < pixels->depths[at]))
        pixels->depths[at] = added->depth;
    for (int layer = 0; layer < DRW_MATTE_LAYERS && added->weight > 0; layer++)
        if (pixels->lists[layer])
            drw_tally(pixels->lists[layer] + at * self->ranks, self->ranks, &(drw_rank){ids[layer], added->weight}, 1);
}

typedef struct {
    const own_coverage *coverage;
    rect region;
    imbuf *depths, *mattes[DRW_MATTE_LAYERS];
} merging;

static void merge_ranks(drw_rank *list, const drw_rank *own, size_t ranks, float covered, float hidden)
{
    float total = 0;
    for (size_t i = 0; i < ranks; i++)
        total += list[i].coverage;
    const float negligible = 1e-5F;
    float left = total * (1 - covered) - hidden;
    float kept = left > negligible ? left / total : 0;
    size_t count = 0;
    for (size_t i = 0; i < ranks; i++) {
        list[i] = kept > 0 ? (drw_rank){list[i].id, list[i].coverage * kept} : (drw_rank){0};
        count += own[i].coverage > 0;
    }
    drw_tally(list, ranks, own, count);
}

static void merge_rows(void *data, size_t first, size_t end)
{
    const merging *self = data;
    const own_coverage *from = self->coverage;
    const struct own_pixels *pixels = from->pixels;
    for (int y = (int)first; y < (int)end; y++) {
        size_t at = (size_t)(self->region.y0 + y - from->area.y0) * (size_t)rect_width(from->area) +
                    (size_t)(self->region.x0 - from->area.x0);
        float *depths = self->depths ? imbuf_row(self->depths, y) : NULL;
        for (size_t x = 0; x < (size_t)rect_width(self->region); x++, at++) {
            if (depths && pixels->depths[at] > 0)
                depths[x] = MIN(depths[x], pixels->depths[at]);
            for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
                if (self->mattes[layer])
                    merge_ranks(
                        (drw_rank *)imbuf_row(self->mattes[layer], y) + x * (size_t)self->mattes[layer]->channels / 2,
                        pixels->lists[layer] + at * from->ranks, from->ranks, pixels->covered[at], pixels->hidden[at]);
        }
    }
}

static void add_to_manifests(layered_image *picture, const char *name)
{
    for (unsigned i = 0; i < picture->attributes->len; i++) {
        image_attribute *each = picture->attributes->pdata[i];
        if (!g_str_has_prefix(each->name, "cryptomatte/") || !g_str_has_suffix(each->name, "/manifest"))
            continue;
        json_auto_t *manifest = json_loads(each->text, 0, NULL);
        json_object_set_new(manifest, name, json_sprintf("%08x", cryptomatte_id(name)));
        g_free(each->text);
        each->text = json_dumps(manifest, JSON_COMPACT | JSON_ENSURE_ASCII);
    }
}

static imbuf *pixels_of(const layered_image *picture, int pass)
{
    const image_layer *layer = layered_find(picture, pass_names[pass]);
    return layer ? layer->pixels : NULL;
}

void own_coverage_merge(const own_coverage *self, const char *engine_name, layered_image *picture)
{
    if (self->names_engine)
        add_to_manifests(picture, engine_name);
    if (!self->pixels)
        return;
    merging work = {self, picture->region, pixels_of(picture, PASS_DEPTH)};
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        work.mattes[layer] = self->pixels->lists[layer] ? pixels_of(picture, layer) : NULL;
    parallel_for((size_t)rect_height(picture->region), imbuf_grain(picture->color), merge_rows, &work);
}
