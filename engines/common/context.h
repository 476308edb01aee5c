/*
 * What the parts of an engine share during one draw callback: the host's tables, the frame, and the instances' bounds.
 *
 * The host gives positions in doubles. Engines keep them in floats that count from an anchor, the median position of
 * the static instances. So they are precise far from the world's origin, and stay valid in caches when the camera
 * moves.
 */
#ifndef COMMON_CONTEXT_H
#define COMMON_CONTEXT_H

#include "engines/common/vector.h"

#include <gesso/drw.h>
#include <gesso/scene.h>
#include <gesso/tools.h>

typedef struct {
    const gesso_drw *drw;
    const gesso_scene *scene;
    const gesso_tools *tools;
    gesso_frame *frame;

    double anchor[3]; /* In the world. */
    vec eye;          /* The camera's position. */
    box *boxes;       /* Around each instance. */
    box bounds;       /* Around all instances. */
    uint32_t instance_count;
} context;

/* Call it in an engine's `create`. Like that, it returns NULL or the reason why it failed. */
const char *context_find_tables(context *self, const gesso_host *host);

/* Call these around each draw callback's work. context_begin returns false, and fails the frame, if memory runs out. */
bool context_begin(context *self, gesso_frame *frame);
void context_end(context *self);

/* A position in the world, counted from the anchor. */
static inline vec context_place(const context *self, const double world[3])
{
    return (vec){(float)(world[0] - self->anchor[0]), (float)(world[1] - self->anchor[1]),
                 (float)(world[2] - self->anchor[2])};
}

/* The value that one of the engine's parameters has for the whole scene. */
double context_param(const context *self, const char *name);

/* Zeroed memory, which the caller frees. If there is none, it fails the frame and returns NULL. */
void *context_allocate(const context *self, size_t count, size_t size);

/* Frees the texture, if there is one, and makes another. */
void context_replace(const context *self, gesso_texture *texture, gesso_texture_desc desc);

#endif
