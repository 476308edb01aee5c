/* Shades one round of a frame into pixels in memory, a tile at a time, on all threads. */
#ifndef EEVEE_PICTURE_H
#define EEVEE_PICTURE_H

#include "engines/eevee/lit_scene.h"

/* Each array has an element for every pixel of the host's framebuffer. */
typedef struct {
    vec *color; /* Premultiplied, without the background. */

    /* How much of the background shows through glass and catchers. NULL for a transparent frame, which has that in its
     * alpha, and for a scene that has neither. */
    vec *see_through;

    vec *albedo; /* NULL unless it is wanted. */
} picture;

/* Fills the arrays, which start as zeros. On failure it fails the frame and returns false. */
bool picture_shade(const picture *self, const lit_scene *scene);

#endif
