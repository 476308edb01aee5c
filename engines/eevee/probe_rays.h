/* Traces the rays of probes: to the sky, to the fill lights, and along their lobes for the light that bounces. */
#ifndef EEVEE_PROBE_RAYS_H
#define EEVEE_PROBE_RAYS_H

#include "engines/eevee/probe.h"
#include "engines/eevee/surfaces.h"

typedef struct {
    const surface *surface;
    const lobe *lobe;
    float share;  /* Of the rays that a cell has for this kind of lobe. */
    int32_t x, y; /* Of its cell. Neighbouring cells send their rays between each other's. */
    probe_signal *result;
} probe_request;

void probe_rays_trace(const lit_scene *scene, const probe_request *requests, uint32_t count);

#endif
