/* How a surface scatters light. Its layers are those of Eevee's brdf.glsl, with glass that rays go through. */
#ifndef TRACER_BSDF_H
#define TRACER_BSDF_H

#include "engines/common/albedo_table.h"
#include "engines/tracer/glass.h"

#include <gesso/scene.h>

typedef struct {
    vec albedo[ALBEDO_SIDE][ALBEDO_SIDE];
    glass_table glass;
    bool has_glass;
} bsdf_tables;

typedef enum {
    LOBE_DIFFUSE, /* With the sheen. */
    LOBE_GLOSS,
    LOBE_COAT,
    LOBE_FROSTED,  /* Through a rough sheet. */
    LOBE_GLASS,    /* Into a volume, or off it. */
    LOBE_STRAIGHT, /* Through a smooth sheet. It has no density, and is no part of bsdf_value. */
    LOBES
} lobe_kind;

typedef struct {
    ggx facets;
    vec head_on, edge_on;
} gloss;

typedef struct {
    basis axes, coat_axes;
    vec diffuse, sheen, glass_tint;
    gloss base, coat, frosted;
    glass volume;
    float sheen_inverse, glass_weight;
    float chances[LOBES]; /* They add up to 1, unless it is black. */

    vec albedo;     /* All that it scatters. */
    vec passed;     /* What goes through, as a sheet would have it. */
    float uncoated; /* What the coat leaves, of emission too. */
} bsdf;

/* The second takes longer, and is for materials that transmit. */
void bsdf_tables_init(bsdf_tables *tables);
void bsdf_tables_add_glass(bsdf_tables *tables);

void bsdf_make(bsdf *self, const bsdf_tables *tables, const gesso_material *material, vec to_eye, bool front);

/* Times the cosine. `density` is that with which bsdf_sample gives this direction. */
vec bsdf_value(const bsdf *self, vec to_light, float *density);

/* From three numbers. Returns LOBES if the light is lost. For LOBE_STRAIGHT it leaves the direction alone. */
lobe_kind bsdf_sample(const bsdf *self, vec random, vec *to_light);

#endif
