/*
 * Finds the blocks of pixels in which the camera may see a triangle. Elsewhere no primary ray need be traced. It
 * projects each triangle, or each instance's bounding box, and marks the rectangle around it with a margin for rounding
 * and for the pixel filter.
 */
#ifndef TRACER_COVERAGE_H
#define TRACER_COVERAGE_H

#include "engines/common/context.h"

#include <gesso/film.h>

enum { BLOCK_SIDE = 8 };

typedef struct {
    uint32_t columns, rows; /* Of blocks. */

    /* How many rectangles cover each block, in rows of `columns + 1`. NULL if the lens or motion blurs the frame. */
    uint32_t *counts;
} coverage;

/* The caller frees `counts`. */
coverage coverage_find(const context *ctx, const gesso_film *film);

static inline bool coverage_is_empty(const coverage *self, uint32_t column, uint32_t row)
{
    return self->counts && !self->counts[(size_t)row * (self->columns + 1) + column];
}

#endif
