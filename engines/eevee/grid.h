/*
 * The irradiance grid. Each node has a value for each of six faces: the bounced light that surfaces near it get if
 * they face that way, and the part of the world's light that reaches them. ambient.glsl reads it.
 *
 * The values are measured on those surfaces, about their own normals, so that nothing flat or convex shades itself.
 * Rays from the nodes find the surfaces, and stand in for them where there are none, for what moves.
 */
#ifndef EEVEE_GRID_H
#define EEVEE_GRID_H

#include "engines/eevee/environment.h"
#include "engines/eevee/rays.h"

enum { FACES = 6 };

typedef struct {
    vec faces[FACES];
    vec walls;          /* Along each axis, the signed distance in cells to a wall that light must not cross. */
    float views[FACES]; /* How many cells it is to the first surface. */
    uint8_t square;     /* A bit for each of those that faces the node. */
    bool buried;        /* Inside a solid. */
} grid_node;

typedef struct {
    vec origin;
    float cell;
    int counts[3];
    size_t count;
    grid_node *nodes; /* NULL if nothing stands still. */
} grid;

/* Chooses its place and size. The caller frees the nodes. */
grid grid_new(const context *ctx);

/* Sets the views and the walls. */
void grid_survey(grid *self, const context *ctx, const rays *scene);

/* From a node to the next along an axis. */
size_t grid_stride(const grid *self, int axis);

vec grid_position(const grid *self, size_t node);

/* The next node in one of the six directions, or NULL. */
const grid_node *grid_neighbour(const grid *self, size_t node, int face);

/* A node, times six, plus a face, that a surface reads, chosen by its weight. Outside the grid it is -1. */
int32_t grid_slot(const grid *self, vec point, vec normal, uint32_t *random);

void grid_upload(const grid *self, const context *ctx, gesso_texture *texture);

#endif
