/* The world's light, in the first row of an atlas of reflection maps. */
#ifndef EEVEE_ENVIRONMENT_H
#define EEVEE_ENVIRONMENT_H

#include "engines/eevee/reflection_map.h"

enum { MOST_PROBES = 8, ATLAS_HEIGHT = MAP_ROW * (1 + MOST_PROBES) };

typedef struct {
    uint32_t serial;
    vec *atlas;
    vec color;
    float turn[2]; /* The cosine and sine of its rotation. */
} environment;

/* It starts as zeros. The caller frees the atlas. */
bool environment_update(environment *self, const context *ctx);

vec environment_light(const environment *self, vec direction, int level);

#endif
