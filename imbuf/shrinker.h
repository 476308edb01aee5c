/*
 * Shrinks an RGBA image with a box filter, a row at a time, so that a decoder never holds all of a large one. Every
 * pixel counts equally, and each channel is averaged apart, as in a mipmap.
 */
#ifndef IMBUF_SHRINKER_H
#define IMBUF_SHRINKER_H

#include "imbuf/imbuf.h"

G_BEGIN_DECLS

typedef struct imbuf_shrinker imbuf_shrinker;

/* It fills `result`, which it borrows, from an image of its type and of this size. With `srgb`, codes are averaged in
 * light. */
imbuf_shrinker *imbuf_shrinker_new(imbuf *result, int width, int height, bool srgb);
void imbuf_shrinker_free(imbuf_shrinker *self);

/* Takes the next row of the large image, from the top. */
void imbuf_shrinker_add(imbuf_shrinker *self, const void *row);

G_END_DECLS

#endif
