/* Each step is taken for the whole batch before the next, so that the processor works on several paths at once. */
#ifndef TRACER_SHADING_H
#define TRACER_SHADING_H

#include "engines/tracer/paths.h"

/* A path at a surface. */
typedef struct {
    path *path;
    const gesso_hit *hit;
    const gesso_point *point;
    gesso_material *material;
    bsdf scattering;
    departure from;
    vec emission;
    light_odds odds;
    light_sample light;
    vec random, direction;
    vec value;     /* Of the scattering, towards the light or in that direction, */
    float density; /* and its density there. */
    lobe_kind lobe;
} shading;

/* Those of a batch that take the next step. */
typedef struct {
    shading *members[BATCH_SIZE + 1];
    uint32_t count;
} group;

#define EACH(name, all)                                                                                                \
    for (shading *const *at = (all).members, *(name); at < (all).members + (all).count && ((name) = *at, true); at++)

/* With no branch, since which do is a matter of chance. */
static inline void admit(group *self, shading *member, bool wanted)
{
    self->members[self->count] = member;
    self->count += wanted;
}

/* A ray that grazes a curved mesh starts on the smooth surface, so that the mesh's edges cast no shadows on it. */
static inline vec leave(const shading *self, vec direction, bool through)
{
    const gesso_point *point = self->point;
    vec position = self->from.to.position, normal = vec_from(point->face_normal),
        off = normal * geometry_margin(position, point);
    return through ? position - off
                   : position + off + vec_from(point->lift) * clamp(2 - 8 * dot(normal, direction), 0, 1);
}

/* direct.c. Aims at lights, and adds what is not in shadow. */
void shade_direct_light(wave *all, const group *batch);

/* scatter.c. After that, takes the paths that go on into the wave. */
void shade_scatter(wave *all, const group *batch);

#endif
