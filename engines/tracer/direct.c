#include "engines/tracer/direct.h"

#include "engines/tracer/regularization.h"

/* A shadow ray goes this part of the way, so that it does not hit the emitter that it aims at. */
#define SHADOW_RAY_LENGTH 0.99999F

/* The first surface takes more samples under an environment map, which is where they remove the most noise. */
static inline uint32_t light_sample_count(const tracer_state *tracer, const path *current)
{
    return current->surfaces == 0 && environment_is_sampled(&tracer->lights.environment) ? MAX_LIGHT_SAMPLES : 1;
}

/* The random numbers for light sample `index`. A path's samples are consecutive points, so they are stratified. */
static inline vec light_random(const tracer_state *tracer, const path *current, uint32_t index)
{
    uint32_t point = current->sample.index * light_sample_count(tracer, current) + index;
    sample_id id = {current->sample.key + ((uint64_t)(point / SAMPLER_POINTS) << 32), point % SAMPLER_POINTS};
    return sampler_get(tracer->sampler, id, DIMENSION_SURFACES + 2U * current->surfaces);
}

/* Completes a sample of the environment from its answered query. Returns false if no light comes from there. */
static inline bool finish_environment_sample(light_sample *sample)
{
    const environment_query *query = sample->pending;
    sample->direction = query->direction;
    sample->pdf = query->pdf;
    sample->light = environment_radiance(query->texels) * (1 / query->pdf);
    return query->pdf > 0;
}

/* False if the BSDF is surely zero towards the sampled light. `|` avoids branches. */
static inline bool may_scatter_light(const shading_point *self)
{
    bool is_in_front = dot(self->light.direction, self->bsdf.axes.z) > 0;
    bool transmits = self->vertex.receiver.back_sign < 0;
    bool has_coat = self->bsdf.probabilities[LOBE_COAT] > 0; /* The coat has a normal of its own. */
    return is_in_front | transmits | has_coat;
}

/* The MIS weight of a point's light sample, less what regularisation takes. */
static inline float light_sample_weight(const shading_point *self)
{
    float light_pdf = self->light.pdf;
    if (light_pdf == 0)
        return caustic_weight(self->vertex.inverse_max_pdf, self->pdf, INFINITY);
    return power_heuristic(light_pdf, self->pdf) * caustic_weight(self->vertex.inverse_max_pdf, self->pdf, light_pdf);
}

/* Among the catchers alone, other objects emit no light. */
static inline bool is_in_scene(const wavefront *wave, const light_sample *sample)
{
    const geometry *scene = wave->geometry;
    return !scene->only_catchers || !sample->triangle || scene->traits[sample->triangle->instance].catcher;
}

/*
 * Queues the shadow ray of a point's light sample, or adds the light at once if that casts no shadows.
 *
 * No scattered ray can hit a delta light, so none of its light would arrive behind glass. Its shadow rays go straight
 * through glass instead. To count it once, only a path that was never reflected samples it through its own surface.
 * Any path samples it through diffuse transmission, which stops shadow rays.
 */
static inline void queue_shadow_ray(wavefront *wave, const shading_point *self)
{
    const light_sample *sample = &self->light;
    const path *current = self->path;
    bool transmitted = self->vertex.receiver.back_sign < 0 && dot(sample->direction, self->bsdf.axes.z) < 0;
    bool is_delta = sample->pdf == 0;
    bool is_translucent = self->bsdf.probabilities[LOBE_DIFFUSE_TRANSMISSION] > 0;
    bool skips_glass = transmitted && is_delta && current->has_reflected;
    vec value = skips_glass ? bsdf_diffuse_transmission(&self->bsdf, sample->direction) : self->value;
    vec light = value * sample->light * current->throughput;
    if (!(largest(light) > 0) || !is_in_scene(wave, sample))
        return;

    uint32_t index = wave->shadow_count;
    shadow_payload *payload = &wave->shadows[index];
    group_light *group = &current->sums->groups[sample->group];
    *payload = (shadow_payload){.light = light * light_sample_weight(self),
                                .pass = &group->orders[light_order(current->bounces + 1)],
                                .passes_any_glass = is_delta && (!transmitted || is_translucent)};
    if (!sample->casts_shadow) {
        *payload->pass += payload->light;
        return;
    }
    vec origin = spawn_origin(self, sample->direction, transmitted);
    vec to_light = sample->is_distant ? sample->direction : sample->position - origin;
    float distance = sample->is_distant ? 1 : length(to_light);
    float end = sample->is_distant ? INFINITY : distance * SHADOW_RAY_LENGTH;
    wave->shadow_rays[index] = ray_make(origin, to_light * (1 / distance), end, self->hit->shutter, index);
    wave->shadow_count += distance > 0;
}

static void trace_shadow_rays(wavefront *wave)
{
    geometry_occlude(wave->geometry, &wave->query, wave->shadow_rays, wave->shadow_count);
    for (uint32_t i = 0; i < wave->shadow_count; i++) {
        bool arrives = wave->shadow_rays[i].tfar >= 0; /* Embree marks a blocked ray with minus infinity. */
        *wave->shadows[i].pass += wave->shadows[i].light * (float)arrives;
    }
    wave->shadow_count = 0;
}

/* Takes light sample `index` at each of the points. Samples of the environment are collected and drawn together. */
static inline void sample_lights(wavefront *wave, const shading_list *points, uint32_t index)
{
    const tracer_state *tracer = wave->tracer;
    environment_query queries[BATCH_SIZE];
    uint32_t query_count = 0;
    shading_list lit = {0};
    shading_list pending = {0};
    EACH (each, *points)
        each->random = light_random(tracer, each->path, index);
    EACH (each, *points) {
        bool found = lights_sample(&tracer->lights, &tracer->ctx, &each->vertex, &each->light_weights, each->random,
                                   each->hit, queries + query_count, &each->light);
        bool is_pending = found && each->light.pending;
        append_if(&pending, each, is_pending);
        append_if(&lit, each, found && !is_pending && may_scatter_light(each));
        query_count += is_pending;
    }
    environment_sample(&tracer->lights.environment, queries, query_count);
    EACH (each, pending) {
        bool found = finish_environment_sample(&each->light);
        append_if(&lit, each, found & may_scatter_light(each));
    }
    EACH (each, lit)
        each->direction = each->light.direction;
    evaluate_bsdfs(&lit);
    EACH (each, lit)
        queue_shadow_ray(wave, each);
}

HOT void add_direct_light(wavefront *wave, const shading_list *points)
{
    const tracer_state *tracer = wave->tracer;
    EACH (each, *points)
        lights_weigh(&tracer->lights, &each->vertex, (float)light_sample_count(tracer, each->path),
                     &each->light_weights);
    for (uint32_t index = 0; index < MAX_LIGHT_SAMPLES; index++) {
        shading_list sampling = {0};
        EACH (each, *points)
            append_if(&sampling, each, index < light_sample_count(tracer, each->path));
        sample_lights(wave, &sampling, index);
    }
    trace_shadow_rays(wave);
}
