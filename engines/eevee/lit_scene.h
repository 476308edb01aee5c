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
    bool shades_margin; /* A lens effect reads the pixels around a crop. */
    bool has_glsl;      /* Some material has a GLSL node. */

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

/*
 * Square cells over the pixels that are shaded, and `margin` more around them. They are laid out from the whole frame's
 * corner, so that a crop has the same cells, and so the same pixels, as that frame.
 */
typedef struct {
    uint32_t side;
    uint32_t counts[2];
    int32_t start[2]; /* The first cell's corner in the framebuffer, or before its edge. */
    int32_t first[2]; /* That cell's column and row in the whole frame. */
} cell_layout;

static inline cell_layout cell_layout_make(const lit_scene *scene, uint32_t side, uint32_t margin)
{
    const gesso_frame_info *info = scene->info;
    cell_layout self = {side};
    const uint32_t size[2] = {info->width, info->height};
    for (int axis = 0; axis < 2; axis++) {
        double around = scene->shades_margin ? size[axis] : margin;
        double from = fmax(info->kept[axis] - around, 0);
        uint32_t to = (uint32_t)fmin(info->kept[axis] + info->kept[axis + 2] + around, size[axis]);
        self.first[axis] = (int32_t)floor((info->corner[axis] + from) / side);
        self.start[axis] = self.first[axis] * (int32_t)side - info->corner[axis];
        self.counts[axis] = (to - (uint32_t)self.start[axis] + side - 1) / side;
    }
    return self;
}

/* The first pixel of a column or a row of cells. Before the framebuffer's edge it wraps around, and is outside too. */
static inline uint32_t cell_layout_edge(const cell_layout *self, int axis, uint32_t index)
{
    return index * self->side + (uint32_t)self->start[axis];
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
