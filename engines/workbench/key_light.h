/*
 * Workbench's key light: a directional light that is fixed in the world, and the only one that casts shadows. Its
 * cascades are tiles of one depth atlas, two by two, which shadow.glsl reads.
 */
#ifndef WORKBENCH_KEY_LIGHT_H
#define WORKBENCH_KEY_LIGHT_H

#include "engines/common/cascades.h"

/* It starts as zeros. */
typedef struct {
    vec to_key; /* The direction towards the light. */
    gesso_texture atlas;
    gesso_texture cascades; /* A row of texels that tells shadow.glsl where the tiles are. */
    uint32_t atlas_size[2];
} key_light;

/* The inputs that shadow.glsl reads, for a shader's description; then the values of those that are no parameters. */
/* clang-format off */
#define KEY_LIGHT_INPUTS \
    {"shadows", GESSO_BOOL, GESSO_CONSTANT}, {"shadow_strength", GESSO_FLOAT}, {"to_key", GESSO_VEC3}, \
    {"shadow_maps", GESSO_IMAGE, GESSO_NEAREST}, {"cascades", GESSO_IMAGE, GESSO_NEAREST}

#define KEY_LIGHT_VALUES(key) \
    {"to_key", GESSO_VEC3, &(key)->to_key}, {"shadow_maps", .texture = (key)->atlas}, \
    {"cascades", .texture = (key)->cascades}
/* clang-format on */

/* Reads the light's parameters and draws its shadow maps. Call it in each draw callback. */
void key_light_update(key_light *self, const context *ctx);

#endif
