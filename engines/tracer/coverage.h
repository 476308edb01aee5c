/* Where in the picture the camera may see a triangle. Elsewhere, no ray need be traced. */
#ifndef TRACER_COVERAGE_H
#define TRACER_COVERAGE_H

#include "engines/common/context.h"

#include <gesso/film.h>

enum { BLOCK_SIDE = 8 };

typedef struct {
    uint32_t columns, rows; /* Of blocks. */
    uint32_t *counts;       /* Of the boxes and triangles around each. NULL where a lens or motion blurs them. */
} coverage;

/* The caller frees the counts. */
coverage coverage_find(const context *ctx, const gesso_film *film);

static inline bool coverage_is_empty(const coverage *self, uint32_t column, uint32_t row)
{
    return self->counts && !self->counts[(size_t)row * (self->columns + 1) + column];
}

#endif
