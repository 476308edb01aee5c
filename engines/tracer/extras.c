#include "engines/tracer/extras.h"

/* The sampler's dimension for the choice of a channel. No path is long enough to use it for anything else. */
#define DIMENSION_CHANNEL UINT32_MAX

static void make_bsdf(const tracer_state *tracer, shading_point *self)
{
    bsdf_make_with_extras(&self->bsdf, tracer->tables, self->material, &self->extras, -vec_from(self->hit->direction),
                          self->point->front);
}

void extras_make_bsdf(const tracer_state *tracer, shading_point *self)
{
    self->extras = (gesso_material_extras){0};
    tracer->ctx.scene->extras(tracer->ctx.frame, self->hit, 1, &self->extras);
    make_bsdf(tracer, self);
}

static int pick_channel(vec weights, float random)
{
    float choice = random * brightness(weights);
    if (choice < weights[0])
        return 0;
    return choice < weights[0] + weights[1] ? 1 : 2;
}

void extras_disperse(const tracer_state *tracer, shading_point *self)
{
    if (!(self->extras.dispersion > 0 && self->bsdf.probabilities[LOBE_GLASS] > 0))
        return;
    path *current = self->path;
    vec weights = absolute(current->throughput);
    int channel = pick_channel(weights, sampler_get(tracer->sampler, current->sample, DIMENSION_CHANNEL)[0]);
    vec narrowed = {0};
    narrowed[channel] = copysignf(brightness(weights), current->throughput[channel]);
    current->throughput = narrowed;
    if (!current->is_dispersed) {
        current->is_dispersed = true;
        path_note_tint(current, weights);
    }

    self->material->ior = bsdf_dispersed_ior(self->material->ior, self->extras.dispersion, channel);
    make_bsdf(tracer, self);
}
