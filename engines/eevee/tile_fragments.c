#include "engines/eevee/tile_fragments.h"

#define MAX_BORROWER_WEIGHT 0.25F

enum { BLOCK_SIDE = 4, STRIDE = TILE_SIDE + 2 };

/* The dominant fragment of each pixel. It has a margin, so that neighbours need no clipping. */
typedef struct {
    uint32_t instance; /* Plus 1, or 0 if there is none. */
    float weight;
} dominant_image[STRIDE * STRIDE];

static inline int with_margin(int pixel)
{
    return (pixel / TILE_SIDE + 1) * STRIDE + pixel % TILE_SIDE + 1;
}

static inline void find_lender(tile_fragment *self, dominant_image dominant)
{
    static const int neighbours[][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    int own = with_margin(self->pixel);
    if (dominant[own].instance == self->hit.instance + 1) /* The object overlaps itself, so its name says nothing. */
        return;
    for (size_t i = 0; i < sizeof neighbours / sizeof *neighbours; i++) {
        int other = own + neighbours[i][1] * STRIDE + neighbours[i][0];
        if (dominant[other].instance == self->hit.instance + 1) {
            self->lender = (uint16_t)(self->pixel + neighbours[i][1] * TILE_SIDE + neighbours[i][0]);
            self->borrowed = self->weight / dominant[other].weight;
            return;
        }
    }
}

void tile_fragments_read(array *fragments, const lit_scene *scene, uint32_t left, uint32_t top)
{
    dominant_image dominant = {0};
    fragments->count = 0;
    for (uint32_t i = 0; i < TILE_PIXELS && array_reserve(fragments, GESSO_MAX_FRAGMENTS, sizeof(tile_fragment)); i++) {
        uint32_t block = i / (BLOCK_SIDE * BLOCK_SIDE);
        uint32_t x = block % (TILE_SIDE / BLOCK_SIDE) * BLOCK_SIDE + i % BLOCK_SIDE;
        uint32_t y = block / (TILE_SIDE / BLOCK_SIDE) * BLOCK_SIDE + i / BLOCK_SIDE % BLOCK_SIDE;
        gesso_hit hits[GESSO_MAX_FRAGMENTS];
        float weights[GESSO_MAX_FRAGMENTS];
        uint32_t count = scene->fragments->at(scene->ctx.frame, left + x, top + y, hits, weights);
        for (uint32_t n = 0; n < count; n++) {
            tile_fragment *added = (tile_fragment *)fragments->items + fragments->count++;
            *added = (tile_fragment){hits[n], weights[n], .pixel = (uint16_t)(y * TILE_SIDE + x),
                                     .is_dominant = weights[n] > 0.5F};
            if (added->is_dominant) {
                dominant[with_margin(added->pixel)].instance = hits[n].instance + 1;
                dominant[with_margin(added->pixel)].weight = weights[n];
            }
        }
    }
    tile_fragment *all = fragments->items;
    for (uint32_t i = 0; i < fragments->count; i++)
        if (all[i].weight <= MAX_BORROWER_WEIGHT)
            find_lender(&all[i], dominant);
}
