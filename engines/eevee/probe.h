/*
 * A probe: one lobe of one surface, and what rays have found of the light that reaches it.
 *
 * The sky and the fill lights are known in closed form but for their shadows. So for them a probe holds only the ratio
 * of shadowed to unshadowed light, which has little noise and none of their detail: Heitz, Hill and McGuire,
 * "Combining Analytic Direct Illumination and Stochastic Shadows", 2018.
 */
#ifndef EEVEE_PROBE_H
#define EEVEE_PROBE_H

#include "engines/common/vector.h"

/* These are weighted sums, so probes are mixed by adding them. */
typedef struct {
    vec sky, open_sky; /* The light that has arrived, and all that the rays were sent for. */

    /* The last number of these is the sum of the weights. */
    vec fill;   /* The part of that light which arrives. */
    vec bounce; /* The radiance that comes from other surfaces. */
} probe_light;

/* What a lobe gets, once those sums are divided. */
typedef struct {
    vec sky_ratio, fill_ratio, bounce;
} probe_mean;

typedef struct {
    probe_light light;
    vec brightness, variance; /* Of the three parts of its probe_mean. */
} probe_signal;

/* Where a probe is. */
typedef struct {
    vec position;
    vec plane;   /* The triangle's normal, over the distance from it at which a point is only a quarter as alike. */
    vec axis;    /* Of its lobe, */
    float alpha; /* and likewise. */
    float per_alpha, per_cosine; /* How fast another lobe becomes unlike it. */
    float weight;                /* Its part of its cell's rays. */
} probe_site;

/* `cell_size` is that of the probes' grid, on the surface. The tolerances are empirical. */
static inline probe_site probe_site_make(vec position, vec face_normal, float cell_size, vec axis, float alpha)
{
    float width = alpha + 0.05F;
    float cosine_tolerance = least(4 * width * width + 0.01F, 0.8F);
    return (probe_site){
        position, face_normal / (0.7F * cell_size + 1e-20F), axis, alpha, 1 / width, 1 / cosine_tolerance};
}

static inline void probe_light_add(probe_light *sum, const probe_light *other, float weight)
{
    sum->sky += other->sky * weight;
    sum->open_sky += other->open_sky * weight;
    sum->fill += other->fill * weight;
    sum->bounce += other->bounce * weight;
}

/* Divides by the weights. A ratio of which nothing is known is 1. */
static inline probe_mean probe_light_mean(const probe_light *sum)
{
    const float prior = 1e-30F;
    return (probe_mean){(sum->sky + prior) / (sum->open_sky + prior), (sum->fill + prior) / (sum->fill[3] + prior),
                        sum->bounce / (sum->bounce[3] + prior)};
}

static inline vec probe_light_brightness(const probe_light *sum)
{
    vec sums = {brightness(sum->sky), brightness(sum->fill), brightness(sum->bounce)};
    return sums / ((vec){brightness(sum->open_sky), 3 * sum->fill[3], sum->bounce[3]} + 1e-12F);
}

/* From 1 on the probe's plane, this rises with the distance from there, measured in cells. */
static inline float probe_plane_distance(const probe_site *self, vec position)
{
    float height = dot(position - self->position, self->plane);
    return 1 + height * height;
}

/* From 1 for the probe's own lobe, this rises as another turns away by more than its width, or differs in that. */
static inline float probe_lobe_distance(const probe_site *self, vec axis, float alpha)
{
    float widening = (alpha - self->alpha) * self->per_alpha;
    return 1 + (1 - dot(axis, self->axis)) * self->per_cosine + widening * widening;
}

/* How well the probe serves a lobe elsewhere, from 0 to 1. It is never quite 0, so that a poor probe beats none. */
static inline float probe_likeness(const probe_site *self, vec position, vec axis, float alpha)
{
    float lobe_distance = probe_lobe_distance(self, axis, alpha);
    float both = probe_plane_distance(self, position) * lobe_distance;
    return 1 / (both * both * lobe_distance);
}

#endif
