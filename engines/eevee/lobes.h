/*
 * A BSDF as a few lobes, each with an albedo, a direction and a roughness. That is all that Eevee needs to light it
 * with anything wide: the sky, a soft box, or the light that other surfaces return.
 */
#ifndef EEVEE_LOBES_H
#define EEVEE_LOBES_H

#include "engines/eevee/lit_scene.h"

/* Between these roughnesses, a lobe changes from one ray for each pixel to probes. */
#define SHARP_ROUGHNESS 0.08F
#define BLURRED_ROUGHNESS 0.18F

#define OWN_PROBES_FADE 0.1F /* The range of roughness over which a lobe gives up its own probes. */

typedef enum { DIFFUSE_LOBE, GLOSSY_LOBE, TRANSMITTED_LOBE, LOBE_KINDS } lobe_kind;

typedef struct {
    vec albedo;
    vec axis; /* The direction from which most of its light comes. */
    lobe_kind kind;
    bsdf_lobe layer; /* Where it comes from. Of LOBE_GLASS it is the refraction: LOBE_SPECULAR has the reflection. */
    bool is_behind;  /* Its light comes from the other side of the surface. */
    float roughness;

    /* The part of it that one ray follows, as in a mirror or a clear pane. Probes light the rest. */
    float sharpness;

    /* The part of that rest which has probes of its own. A rough lobe makes do with those of the diffuse one. */
    float own_probes;
} lobe;

static inline const basis *lobe_axes(const lobe *self, const bsdf *surface)
{
    return self->layer == LOBE_COAT ? &surface->coat_axes : &surface->axes;
}

/* Of a lobe that is not diffuse. */
static inline const ggx *lobe_ggx(const lobe *self, const bsdf *surface)
{
    if (self->kind == GLOSSY_LOBE)
        return self->layer == LOBE_COAT ? &surface->coat.ggx : &surface->specular.ggx;
    return self->layer == LOBE_GLASS ? &surface->glass.ggx : &surface->thin_rough.ggx;
}

static inline bool lobe_is_anisotropic(const lobe *self, const bsdf *surface)
{
    return self->layer == LOBE_SPECULAR && surface->is_anisotropic;
}

enum { MAX_LOBES = 5 };

/* Returns how many lobes there are. The first is the diffuse one, even if it is black. */
uint32_t lobes_of(const bsdf *surface, const quality *settings, lobe lobes[MAX_LOBES]);

/* The direction that a smooth lobe has. `eta` is used if it refracts. */
vec lobe_sharp_direction(const lobe *self, const bsdf *surface, float eta);

/* Samples a direction, by two numbers from 0 to 1. Returns its weight beside other samples, which is 0 if it has left
 * on the wrong side. */
float lobe_sample(const lobe *self, const bsdf *surface, float u, float v, vec *direction);

/* The mean radiance that the sky would give the lobe, if nothing were in the way. */
vec lobe_sky_radiance(const lobe *self, const bsdf *surface, const lit_scene *scene);

/* The same by quadrature over the lobe's true shape. It is closer to the truth, and ten times as slow. */
vec lobe_sky_integral(const lobe *self, const bsdf *surface, const lit_scene *scene);

/* Snell's law. The normal is on the side that `direction` comes from. Past the critical angle, it reflects. */
vec refract(vec direction, vec normal, float eta);

#endif
