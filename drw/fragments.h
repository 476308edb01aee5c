/* A round's fragments (canvas.h), in memory for code that shades on the CPU. */
#ifndef DRW_FRAGMENTS_H
#define DRW_FRAGMENTS_H

#include "drw/canvas.h"

#include <half.h>

enum { DRW_MAX_FRAGMENTS = 4 + 2 * DRW_TRANSPARENT_LAYERS };

typedef struct {
    uint32_t instance;
    uint32_t vertex; /* The provoking one, in the geometry's buffers. */
    int tap;         /* Of the round's pattern. The surface was seen there. */
    float weight;
} drw_fragment;

/* Call it before each visibility pass. It decides where that will leave the opaque fragments, and makes room. */
void drw_fragments_prepare(drw_canvas *canvas);

/* Call it before a shader reads the canvas's textures of fragments. */
void drw_fragments_upload(drw_canvas *canvas);

/* Completes the canvas's `fragments` with what only the device has. */
bool drw_fragments_read(drw_canvas *canvas, GError **error);
void drw_fragments_clear(drw_fragments *self);

/* A fragment's first word has its share below the instance, and its second has the vertex below the tap. */
enum {
    DRW_INSTANCE_SHIFT = 8,
    DRW_SHARE_MASK = (1 << DRW_INSTANCE_SHIFT) - 1,
    DRW_TAP_SHIFT = 27,
    DRW_VERTEX_MASK = (1 << DRW_TAP_SHIFT) - 1
};

/* Unpacks the two fragments of a texel, and returns how many have any weight. `blend_losses` may be NULL. */
static inline size_t drw_unpack_fragments(const uint32_t words[4], const uint16_t *blend_losses, drw_fragment *found)
{
    size_t count = 0;
    for (size_t i = 0; i < 2 && words[2 * i] & DRW_SHARE_MASK; i++) {
        uint32_t share = words[2 * i];
        uint32_t source = words[2 * i + 1];
        float weight = (float)(share & DRW_SHARE_MASK) / DRW_FULL_WEIGHT;
        if (blend_losses)
            weight -= imath_half_to_float(blend_losses[i]);
        found[count] = (drw_fragment){share >> DRW_INSTANCE_SHIFT, source & DRW_VERTEX_MASK,
                                      (int)(source >> DRW_TAP_SHIFT), weight};
        count += weight > 0;
    }
    return count;
}

/* Returns how many fragments with some weight a pixel has. */
static inline size_t drw_fragments_at(const drw_fragments *self, size_t pixel, drw_fragment found[DRW_MAX_FRAGMENTS])
{
    size_t count = 0;
    if (self->prepass[pixel][1] < 1) { /* Where all is background, the words may be an earlier round's. */
        const uint32_t *first_two = self->opaque.words[pixel];
        const uint16_t *losses = self->has_blending ? self->opaque.blend_losses[pixel] : NULL;
        count = drw_unpack_fragments(first_two, losses, found);
        if (first_two[2] & DRW_SHARE_MASK)
            count += drw_unpack_fragments(self->more_opaque[pixel], losses ? losses + 2 : NULL, found + count);
    }
    for (int i = 0; i < self->layer_count; i++)
        count += drw_unpack_fragments(self->layers[i].words[pixel], self->layers[i].blend_losses[pixel], found + count);
    return count;
}

#endif
