/* The names by which mattes know a scene's objects, materials and assets. */
#ifndef PREPARE_NAMES_H
#define PREPARE_NAMES_H

#include "drw/geometry.h"
#include "framework/prepare/overrides.h"

typedef struct {
    GStrv objects, materials; /* As scene/unique_names.h gives them. */
    const char **assets;      /* For each node. The names are borrowed. */
} matte_names;

matte_names *matte_names_new(const scene *source, const scene_overrides *rules);
void matte_names_free(matte_names *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matte_names, matte_names_free)

const char *matte_name(const matte_names *self, int layer, const drw_instance *instance);

/* Sets the instances' ids in a layer, and returns its manifest, which the caller frees. Collisions are warned of. */
char *matte_names_assign(const matte_names *self, int layer, drw_instance *instances, size_t count,
                         GPtrArray *warnings);

#endif
