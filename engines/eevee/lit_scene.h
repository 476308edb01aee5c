/* All that Eevee knows of the scene while it shades one round of a frame. Any thread may read it. */
#ifndef EEVEE_LIT_SCENE_H
#define EEVEE_LIT_SCENE_H

#include "engines/common/bsdf.h"
#include "engines/eevee/bvh.h"
#include "engines/eevee/lights.h"

#include <gesso/fragments.h>

/* The engine's parameters of the same names. */
typedef struct {
    bool ao, reflections;
    int bounces, shadow_samples;
    float rays, reflection_roughness;
} quality;

typedef struct {
    context ctx;
    const gesso_fragments *fragments;
    const gesso_frame_info *info;
    quality quality;
    bsdf_tables tables;
    bvh bvh;
    environment environment;

    /* These follow the light group that is being shaded. */
    light_set lights;
    bool world_and_emitters; /* They are in it. */
    bool has_sky;            /* The world is, and is not black. */
} lit_scene;

/* Takes the lights of one group, or ALL_LIGHT_GROUPS. On failure it fails the frame and returns false. */
static inline bool lit_scene_choose_lights(lit_scene *self, int group)
{
    self->world_and_emitters = group <= 0;
    self->has_sky = self->world_and_emitters && !environment_is_black(&self->environment);
    return lights_read(&self->lights, &self->ctx, &self->environment, group);
}

static inline const instance_traits *traits_of(const lit_scene *self, uint32_t instance)
{
    return &self->bvh.traits[instance];
}

/* The world's radiance around a direction, without its suns. A roughness of 1 gives the irradiance over pi. */
static inline vec sky_radiance(const lit_scene *self, vec direction, float roughness)
{
    return self->has_sky ? environment_radiance(&self->environment, direction, roughness) : (vec){0};
}

#endif
