/*
 * Shades plain surfaces, a vector of lanes at a time. A plain surface has a diffuse lobe, a rough glossy one, and
 * perhaps a rough coat. Most of most pictures is plain.
 *
 * bsdf.c, lobes.c, direct.c and picture.c define the result, for one surface of any kind. tests/eevee.c compares.
 */
#ifndef EEVEE_PLAIN_H
#define EEVEE_PLAIN_H

#include "base/wide.h"
#include "engines/eevee/probes.h"
#include "engines/eevee/shadows.h"

/* Some surfaces, one in each lane. Lanes past `count` repeat the last. */
typedef struct {
    uint32_t count;
    const void *materials[LANES]; /* Each a gesso_material. */
    const void *receivers[LANES]; /* Each a receiver, which is in the queue. */
    uint32_t receiver_indices[LANES];
    ints x, y; /* The pixels. */
    floats object_size;
} plain_surfaces;

typedef struct {
    vec light[LANES]; /* All that it reflects, but for the key lights. Those are queued. */
    vec emission[LANES], albedo[LANES];
    unsigned left_out; /* A bit for each lane that no probe suits. Its results mean nothing, and it queues nothing. */
} plain_results;

bool is_plain(const lit_scene *scene, const gesso_material *material, const instance_traits *traits);

/* No light of the list may be wide: see lights_are_narrow. */
void plain_shade(const lit_scene *scene, const probe_grid *probes, const light_list *lights,
                 const plain_surfaces *surfaces, shadow_queue *queue, plain_results *results);

#endif
