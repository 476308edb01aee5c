/* The rough border of a volume: Walter et al., "Microfacet Models for Refraction through Rough Surfaces", 2007. */
#ifndef TRACER_GLASS_H
#define TRACER_GLASS_H

#include "engines/tracer/ggx.h"

enum { GLASS_SIDE = 17 };

/* How much it passes or reflects after one facet: by the ratio of indices, the roughness and the view. */
typedef struct {
    float kept[GLASS_SIDE][GLASS_SIDE][GLASS_SIDE];
} glass_table;

typedef struct {
    ggx facets;
    float ratio;    /* The index beyond it, over that on this side. Not 1. */
    float specular; /* Multiplies Fresnel's term, unless all is reflected. */
} glass;

void glass_table_init(glass_table *table);

/* The factor that makes up for light which meets more than one facet. */
float glass_gain(const glass *self, const glass_table *table);

/* False if the light is lost. */
bool glass_sample(const glass *self, float u, float v, float choice, vec *to_light);

/* Times the cosine. */
float glass_value(const glass *self, vec to_light, float *density);

#endif
