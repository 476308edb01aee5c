/* The light that comes straight from the frame's lights, before shadows. */
#ifndef EEVEE_DIRECT_H
#define EEVEE_DIRECT_H

#include "engines/eevee/shadows.h"
#include "engines/eevee/surfaces.h"

/* What a surface reflects, by how its shadows are found. */
typedef struct {
    vec key, unshadowed;
    vec fill[2]; /* From in front of the surface, and from behind it. */
} direct_light;

/* Sums the lights at a surface. Each key light is also queued for its shadow, as a query for that receiver. */
direct_light direct_gather(const lit_scene *scene, const light_list *list, const surface *at, uint32_t receiver_index,
                           shadow_queue *queue);

#endif
