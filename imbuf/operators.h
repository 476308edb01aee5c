/* The compositor's operations on pixels. All images are premultiplied RGBA floats of one size; `image` is changed. */
#ifndef IMBUF_OPERATORS_H
#define IMBUF_OPERATORS_H

#include "colormgmt/chain.h"
#include "imbuf/imbuf.h"

typedef enum {
    IMBUF_MIX,
    IMBUF_ADD,
    IMBUF_SUBTRACT,
    IMBUF_MULTIPLY,
    IMBUF_SCREEN,
    IMBUF_DIFFERENCE,
    IMBUF_OVER
} imbuf_blend;

/* The names of the blend modes, except IMBUF_OVER. NULL ends the list. */
extern const char *const imbuf_blend_names[];

/* Blends `other` onto the image, by `factor` times the alpha of `mask`, which may be NULL. */
void imbuf_mix(imbuf *image, const imbuf *other, imbuf_blend blend, float factor, const imbuf *mask);

/* Applies a chain to the image's unpremultiplied colours, weighted by the alpha of `mask`, which may be NULL. */
void imbuf_grade(imbuf *image, const color_chain *chain, const imbuf *mask);

/* Divides a matte by the other image's alpha, which makes it relative to what that image covers. */
void imbuf_divide_by_alpha(imbuf *image, const imbuf *other);

#endif
