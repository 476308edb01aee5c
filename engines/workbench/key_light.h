/* Workbench's one light that stands still in the world, and its shadow maps. */
#ifndef WORKBENCH_KEY_LIGHT_H
#define WORKBENCH_KEY_LIGHT_H

#include "engines/common/cascades.h"

/* It starts as zeros. */
typedef struct {
    vec to_key;
    gesso_texture atlas, cascades;
    uint32_t atlas_size[2];
} key_light;

/* What shadow.glsl reads, and the values of those that are no parameters. */
/* clang-format off */
#define KEY_LIGHT_INPUTS \
    {"shadows", GESSO_BOOL, GESSO_CONSTANT}, {"shadow_strength", GESSO_FLOAT}, {"to_key", GESSO_VEC3}, \
    {"shadow_maps", GESSO_IMAGE, GESSO_NEAREST}, {"cascades", GESSO_IMAGE, GESSO_NEAREST}

#define KEY_LIGHT_VALUES(key) \
    {"to_key", GESSO_VEC3, &(key)->to_key}, {"shadow_maps", .texture = (key)->atlas}, \
    {"cascades", .texture = (key)->cascades}
/* clang-format on */

void key_light_update(key_light *self, const context *ctx);

#endif
