/* All light but the lights' own: the world's, the irradiance grid's and the probes'. It is baked once for a scene. */
#ifndef EEVEE_AMBIENT_H
#define EEVEE_AMBIENT_H

#include "engines/eevee/environment.h"
#include "engines/eevee/mesh_bvhs.h"

typedef struct {
    uint32_t serial;
    environment world;
    mesh_bvhs meshes; /* Kept only if the scene may be edited. */
    gesso_texture atlas, grid, probes;
    vec grid_origin; /* Then the cells in a metre. */
    int32_t has_grid, probe_count;
} ambient;

/* It starts as zeros. */
void ambient_update(ambient *self, const context *ctx);
void ambient_clear(ambient *self);

#endif
