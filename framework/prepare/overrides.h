/*
 * Matches a profile's rules under `layers`, `objects`, `materials` and `collections` against a scene's names. An object
 * inherits its parent's rules, a later rule wins over an earlier one, and an object's wins over its layer's.
 */
#ifndef PREPARE_OVERRIDES_H
#define PREPARE_OVERRIDES_H

#include "framework/profile/settings.h"
#include "scene/scene.h"

/* A material, and the value that each of the engine's parameters has with it on some objects. */
typedef struct {
    int material;
    const setting **params;
} shading_group;

typedef struct scene_overrides scene_overrides;

/* Matches the rules against the scene's names. `warnings` gets a sentence for each pattern that matches none. */
scene_overrides *overrides_new(const scene *source, const profile_settings *settings, GPtrArray *warnings);
void overrides_free(scene_overrides *self);

typedef enum {
    OVERRIDE_HIDE,
    OVERRIDE_HOLDOUT,
    OVERRIDE_CATCHER,
    OVERRIDE_CAMERA,
    OVERRIDE_SHADOW,
    OVERRIDE_WIRE,
    OVERRIDE_SELECTED,
    OVERRIDE_FLAGS
} override_flag;

/* `otherwise` is for a node of which no rule says it. */
bool overrides_flag(const scene_overrides *self, int node, override_flag flag, bool otherwise);

/* The names of the collection that holds a node, and of the graph that replaces a material. Either may be NULL. */
const char *overrides_collection(const scene_overrides *self, int node);
const char *overrides_graph(const scene_overrides *self, int material);

/* The inputs that the rules set for a material, and the scene's material with those inputs. */
surface_keys overrides_surface(const scene_overrides *self, int material);
const scene_material *overrides_material(const scene_overrides *self, int material);

/* The index of the shading group of a node's primitives that have this material. It may add one. */
uint32_t overrides_find_group(scene_overrides *self, int node, int material);

size_t overrides_group_count(const scene_overrides *self);
const shading_group *overrides_group(const scene_overrides *self, size_t index);

#endif
