/*
 * A path at a surface while it is being shaded, and lists of those. shading.c, direct.c and scatter.c take each step
 * for a whole list before the next step, so that the processor works on several paths at once.
 */
#ifndef TRACER_SHADING_POINT_H
#define TRACER_SHADING_POINT_H

#include "engines/common/wide_bsdf.h"
#include "engines/tracer/ray.h"
#include "engines/tracer/wavefront.h"

typedef struct {
    /* Borrowed from the wavefront's batch. */
    path *path;
    const gesso_hit *hit;
    const gesso_point *point;
    gesso_material *material;

    gesso_material_extras extras; /* Unset unless its instance has any. */
    bsdf bsdf;
    bool has_two_lobes; /* Then wide_bsdf.h serves it. */
    path_vertex vertex; /* Becomes the path's previous vertex if the path is scattered here. */
    vec emission;
    float roughness; /* The material's own, before regularisation. */

    /* What one step hands to the next. */
    light_weights light_weights;
    light_sample light;
    vec random;
    vec direction; /* Towards the light in direct.c, and in scatter.c that in which the path goes on. */
    vec value;     /* The BSDF times the cosine, along that. */
    float pdf;     /* Of the BSDF's sampling, for the same direction. */
    bsdf_lobe lobe;
} shading_point;

/* Those points of a batch that take the next step. */
typedef struct {
    shading_point *members[BATCH_SIZE + 1]; /* append_if writes one past the last. */
    uint32_t count;
} shading_list;

/* Runs the statement that follows for each point of a list, as `name`. */
#define EACH(name, list)                                                                                               \
    for (shading_point *const *at = (list).members, *(name);                                                           \
         at < (list).members + (list).count && ((name) = *at, true); at++)

/* It has no branch, because `wanted` is random and could not be predicted. */
static inline void append_if(shading_list *self, shading_point *member, bool wanted)
{
    self->members[self->count] = member;
    self->count += wanted;
}

/* Sets each point's `value` and `pdf` for its `direction`. */
static inline void evaluate_bsdfs(const shading_list *points)
{
    bsdf_task tasks[BATCH_SIZE];
    size_t count = 0;
    EACH (each, *points) {
        if (each->has_two_lobes)
            tasks[count++] =
                (bsdf_task){&each->bsdf, .direction = each->direction, .value = &each->value, .pdf = &each->pdf};
        else
            each->value = bsdf_value(&each->bsdf, each->direction, &each->pdf);
    }
    bsdf_value_several(tasks, count);
}

/*
 * Where a ray starts that leaves the surface, or goes through it if `transmitted`. A ray that grazes a curved mesh
 * starts on the smooth surface that the normals describe, so that the facets cast no shadows: Hanika, "Hacking the
 * Shadow Terminator", 2021. That lift fades out as the ray's cosine rises from 1/8 to 1/4.
 */
static inline vec spawn_origin(const shading_point *self, vec direction, bool transmitted)
{
    const gesso_point *point = self->point;
    vec position = self->vertex.receiver.position;
    vec normal = vec_from(point->face_normal);
    vec offset = normal * ray_epsilon(position, point);
    if (transmitted)
        return position - offset;
    float grazing = clamp(2 - 8 * dot(normal, direction), 0, 1);
    return position + offset + vec_from(point->lift) * grazing;
}

#endif
