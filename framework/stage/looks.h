/* What a profile's rules make of each object. */
#ifndef STAGE_LOOKS_H
#define STAGE_LOOKS_H

#include "framework/profile/settings.h"
#include "framework/scene/scene.h"

/* A material, and the value that each of the engine's parameters has with it on some objects. */
typedef struct {
    int material;
    const setting **params;
} look;

typedef struct looks looks;

/* Matches the rules against the scene's names. `warnings` gets a sentence for each pattern that matches none. */
looks *looks_new(const scene *source, const profile_settings *settings, GPtrArray *warnings);
void looks_free(looks *self);

typedef enum { LOOK_HIDE, LOOK_HOLDOUT, LOOK_WIRE, LOOK_SELECTED, LOOK_FLAGS } look_flag;

/* `otherwise` is for a node of which no rule says it. */
bool looks_flag(const looks *self, int node, look_flag flag, bool otherwise);

/* The name of the collection that holds a node, and the nodes that replace a material. Either may be NULL. */
const char *looks_collection(const looks *self, int node);
tree *looks_graph(const looks *self, int material);

/* The index of the look of a node's primitives that have this material. It may add one. */
uint32_t looks_find(looks *self, int node, int material);

size_t looks_count(const looks *self);
const look *looks_get(const looks *self, size_t index);

#endif
