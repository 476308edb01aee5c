#include "engines/eevee/tile_fragments.h"

#define MAX_BORROWER_WEIGHT 0.25F

enum {
    BLOCK_SIDE = 4,
    BLOCKS_ACROSS = TILE_SIDE / BLOCK_SIDE,
    STRIP_PIXELS = TILE_SIDE * BLOCK_SIDE,
    STRIDE = TILE_SIDE + 2
};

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

/* The pixels of one row of blocks. Rows run right and left in turn, so that each block is next to the one before. */
static inline void list_strip(uint32_t left, uint32_t top, uint32_t row, uint32_t pixels[STRIP_PIXELS][2])
{
    for (uint32_t i = 0; i < STRIP_PIXELS; i++) {
        uint32_t block = i / (BLOCK_SIDE * BLOCK_SIDE);
        pixels[i][0] = left + (row % 2 ? BLOCKS_ACROSS - 1 - block : block) * BLOCK_SIDE + i % BLOCK_SIDE;
        pixels[i][1] = top + row * BLOCK_SIDE + i / BLOCK_SIDE % BLOCK_SIDE;
    }
}

HOT void tile_fragments_read(array *fragments, const lit_scene *scene, uint32_t left, uint32_t top)
{
    dominant_image dominant = {0};
    fragments->count = 0;
    for (uint32_t row = 0; row < BLOCKS_ACROSS; row++) {
        uint32_t pixels[STRIP_PIXELS][2];
        gesso_fragment found[STRIP_PIXELS * GESSO_MAX_FRAGMENTS];
        list_strip(left, top, row, pixels);
        uint32_t count = scene->fragments->list(scene->ctx.frame, (const uint32_t(*)[2])pixels, STRIP_PIXELS, found);
        if (!array_reserve(fragments, count, sizeof(tile_fragment)))
            return;
        for (const gesso_fragment *each = found; each < found + count; each++) {
            tile_fragment *added = (tile_fragment *)fragments->items + fragments->count++;
            *added = (tile_fragment){each->hit, each->weight,
                                     .pixel = (uint16_t)((each->y - top) * TILE_SIDE + each->x - left),
                                     .is_dominant = each->weight > 0.5F};
            if (added->is_dominant) {
                dominant[with_margin(added->pixel)].instance = each->hit.instance + 1;
                dominant[with_margin(added->pixel)].weight = each->weight;
            }
        }
    }
    tile_fragment *all = fragments->items;
    for (uint32_t i = 0; i < fragments->count; i++)
        if (all[i].weight <= MAX_BORROWER_WEIGHT)
            find_lender(&all[i], dominant);
}
