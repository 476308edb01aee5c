/*
 * The frame's probes (probe.h), in a grid of cells over the picture. They give every surface its indirect light for
 * about one ray for each pixel, after Wright et al., "Lumen: Real-time Global Illumination in Unreal Engine 5", 2022.
 *
 * A cell has a probe for each of the unlike surfaces that a few of its pixels show. probes.c places and traces them.
 * probe_filter.c removes their noise, and interpolates them. Nothing is kept from one frame to the next.
 */
#ifndef EEVEE_PROBES_H
#define EEVEE_PROBES_H

#include "engines/eevee/probe.h"
#include "engines/eevee/surfaces.h"

enum {
    MAX_PROBE_SPACING = 8, /* In pixels. */
    PROBE_REACH = 24,      /* In cells: how far the filter's passes and a look-up carry a probe's light. */
};

/* The probes of one kind of lobe, in one row of cells. */
typedef struct {
    uint32_t *starts; /* For each cell, and one more: the index of its first probe. */
    array sites, signals;
    probe_signal *filtered; /* Where the filter writes, before it swaps this with the items of `signals`. */
} probe_row;

typedef struct {
    cell_layout cells;
    float cells_per_pixel;
    probe_row (*rows)[LOBE_KINDS];
} probe_grid;

/* Places and traces them. If there is not enough memory it is false. Either way the grid needs clearing. */
bool probes_trace(probe_grid *self, const lit_scene *scene);
void probes_clear(probe_grid *self);

/* False if there is not enough memory. */
bool probes_filter(probe_grid *self, const lit_scene *scene);

#define ENOUGH_PROBE_WEIGHT 0.02F     /* With less, a look-up adds the probes that are twice as far away, */
#define WIDER_PROBES_WEIGHT 0.25F     /* with at most this weight. */
#define TOO_LITTLE_PROBE_WEIGHT 1e-6F /* With less, it has failed. */
#define NOTICEABLE_DEMAND 0.02F

/* The mean light of the probes around a lobe. If none is like it and it has much of its pixel, it traces its own. */
probe_mean probes_look_up(const probe_grid *self, const lit_scene *scene, const surface *at, const lobe *part);

/* The part of its pixel for which a lobe needs probes. */
float probes_demand(const lit_scene *scene, const surface *at, const lobe *part);

#endif
