/* The frame's lights, and for each cell of a grid over the scene a list of those that reach it. */
#ifndef EEVEE_LIGHTS_H
#define EEVEE_LIGHTS_H

#include "engines/common/cascades.h"

/* llvmpipe ends a pixel's loops after 65,535 turns, and says nothing. So many lights stay well within that. */
enum { LIGHTS_PER_PASS = 1024 };

/* A row of the texture that surface.glsl and shadow.glsl read. */
typedef struct {
    vec position;  /* Then one over the square of its range. */
    vec color;     /* Then its radius. */
    vec direction; /* Then its kind. */
    float cone_scale, cone_offset;
    float shadow_side; /* Of a tile. Zero if it has none. */
    float shadow_zoom; /* In texels at distance 1. Below zero, there are six tiles. */
    union {
        struct {
            float first_tile, tiles_across, depth_terms[2];
        };
        cascade cascades[MOST_CASCADES];
    };
} light;

typedef struct {
    light *all;
    uint32_t count;
    int32_t has_suns, has_lamps, has_shadows, has_soft_shadows, shadow_samples;
    int32_t pass_count; /* How often the surfaces must be shaded, for LIGHTS_PER_PASS of the longest list each time. */
    gesso_texture table, lists;
    vec grid_origin, grid_scale; /* The second ends with the cells along a side. */
} lights;

/* False past the last one. */
bool light_read(const context *ctx, uint32_t index, light *out, gesso_light *source);

float light_range(const light *self);

/* The irradiance that it gives a surface which faces it, and the way to it, whose last number is the distance. */
vec light_at(const light *self, vec point, vec *way);

/* It starts as zeros. The caller frees `all`. */
bool lights_read(lights *self, const context *ctx);
void lights_upload(lights *self, const context *ctx);

#endif
