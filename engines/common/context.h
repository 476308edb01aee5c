/* What every part of an engine that reads the scene works with during one draw callback. */
#ifndef COMMON_CONTEXT_H
#define COMMON_CONTEXT_H

#include "engines/common/vector.h"

#include <gesso/drw.h>
#include <gesso/scene.h>
#include <gesso/tools.h>

/* Positions count from an anchor among the objects that stand still. What is cached owes nothing to the camera. */
typedef struct {
    const gesso_drw *drw;
    const gesso_scene *scene;
    const gesso_tools *tools;
    gesso_frame *frame;

    double anchor[3];
    vec eye;
    box *boxes; /* Around each instance, */
    box bounds; /* and around all. */
    uint32_t instance_count;
} context;

/* For an engine's `create`, whose result it gives. */
const char *context_find_tables(context *self, const gesso_host *host);

/* Fills in all but the tables. The second follows it, even if it fails. */
bool context_begin(context *self, gesso_frame *frame);
void context_end(context *self);

static inline vec context_place(const context *self, const double world[3])
{
    return (vec){(float)(world[0] - self->anchor[0]), (float)(world[1] - self->anchor[1]),
                 (float)(world[2] - self->anchor[2])};
}

double context_param(const context *self, const char *name);

/* Zeros, which the caller frees. If there is no room, it fails the frame and returns NULL. */
void *context_allocate(const context *self, size_t count, size_t size);

/* Frees the texture, if there is one, and makes another. */
void context_replace(const context *self, gesso_texture *texture, gesso_texture_desc desc);

#endif
