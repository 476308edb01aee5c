/* Reflection probes: one for each object that asks for it, then one in each of the largest rooms. */
#ifndef EEVEE_PROBES_H
#define EEVEE_PROBES_H

#include "engines/eevee/grid.h"

/* A row of the texture that ambient.glsl reads. Its reflection map's alpha is how much of the world shows. */
typedef struct {
    box room;   /* What it serves, and is projected onto. */
    vec center; /* Then the object that it serves instead, or -1. */
} probe;

typedef struct {
    probe all[MOST_PROBES];
    int32_t count;
} probes;

/* Fills their rows of the world's atlas. */
probes probes_bake(const context *ctx, const rays *scene, const grid *baked, const environment *world);

#endif
