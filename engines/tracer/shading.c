#include "engines/tracer/shading.h"

#include "engines/tracer/direct.h"
#include "engines/tracer/extras.h"
#include "engines/tracer/regularization.h"
#include "engines/tracer/scatter.h"

/* Lights are chosen as if no surface were smoother than this, so that those near a mirror's direction have a chance. */
#define MIN_RECEIVER_ALPHA_SQUARED 0.002F

/* Sums a BSDF up in the few numbers by which a light is chosen for it. */
static inline receiver make_receiver(const bsdf *surface, vec position, vec to_eye)
{
    const float *probabilities = surface->probabilities;
    float transmitted =
        probabilities[LOBE_THIN_ROUGH] + probabilities[LOBE_GLASS] + probabilities[LOBE_DIFFUSE_TRANSMISSION];
    vec normal = surface->axes.z;
    return (receiver){.position = position,
                      .normal = normal,
                      .reflection = normal * (2 * dot(normal, to_eye)) - to_eye,
                      .diffuse = probabilities[LOBE_DIFFUSE] + probabilities[LOBE_COAT] + transmitted,
                      .glossy = probabilities[LOBE_SPECULAR],
                      .alpha_squared = most(surface->specular.ggx.alpha_squared, MIN_RECEIVER_ALPHA_SQUARED),
                      .back_sign = transmitted > 0 ? -1 : 1};
}

/*
 * Sets a shading point up from hit `index` of the batch. Returns false if the path ends there, which it does on glTF's
 * unlit surfaces: they show their colour to the camera and in mirrors, and are diffuse to all other rays.
 */
static inline bool begin_point(wavefront *wave, uint32_t index, shading_point *self)
{
    const tracer_state *tracer = wave->tracer;
    path *current = &wave->batch_paths[index];
    self->path = current;
    self->hit = &wave->batch.hits[index];
    self->point = &wave->batch.points[index];
    self->material = &wave->batch.materials[index];

    const instance_traits *traits = &tracer->geometry.traits[self->hit->instance];
    vec position = context_place(&tracer->ctx, self->point->position);
    vec emission = clamped(vec_from(self->material->emission), MAX_RADIANCE);
    if (traits->emits && largest(emission) > 0)
        emission *= lights_emitter_mis_weight(&tracer->lights, &current->previous, self->hit, self->point, position);
    if (traits->unlit && (traits->emits || !current->has_diffused)) {
        path_add_light(current, emission);
        if (current->surfaces == 0)
            current->sums->albedo += current->throughput * clamped(vec_from(self->material->base_color), 1);
        return false;
    }
    if (traits->unlit) {
        self->material->specular = 0;
        for (int i = 0; i < 3; i++)
            self->material->normal[i] = self->point->face_normal[i];
    }
    self->emission = traits->emits ? emission : (vec){0};
    self->vertex.receiver.position = position;
    self->vertex.shutter = self->hit->shutter;
    self->vertex.inverse_max_pdf =
        find_inverse_max_pdf(tracer->truncation, current->throughput, current->blur, current->rarity);
    self->roughness = self->material->roughness;
    if (current->bounces > 0)
        regularize_material(self->material, tracer->regularization, current->blur);
    return true;
}

/* The clear coat dims only the emission that the camera sees, since light sampling knows nothing of the coat. */
static inline void add_emission_and_albedo(const shading_point *self)
{
    const path *current = self->path;
    if (largest(self->emission) > 0)
        path_add_light(current, self->emission * (current->bounces ? 1 : self->bsdf.coat_transmittance));
    if (current->surfaces == 0)
        current->sums->albedo += current->throughput * self->bsdf.albedo;
}

static inline bool has_extras(const tracer_state *tracer, const shading_point *self)
{
    return tracer->geometry.traits[self->hit->instance].has_extras;
}

static inline void make_bsdfs(const tracer_state *tracer, const shading_list *points)
{
    bsdf_task tasks[BATCH_SIZE];
    size_t count = 0;
    EACH (each, *points) {
        vec to_eye = -vec_from(each->hit->direction);
        each->has_two_lobes = !has_extras(tracer, each) && has_two_lobes(each->material);
        if (each->has_two_lobes)
            tasks[count++] = (bsdf_task){&each->bsdf, each->material, to_eye};
        else if (has_extras(tracer, each))
            extras_make_bsdf(tracer, each);
        else
            bsdf_make(&each->bsdf, tracer->tables, each->material, to_eye, each->point->front);
    }
    bsdf_make_several(tracer->tables, tasks, count);
}

HOT void shade_batch(wavefront *wave)
{
    const tracer_state *tracer = wave->tracer;
    shading_point points[BATCH_SIZE];
    shading_list with_bsdf = {0};
    for (uint32_t i = 0; i < wave->batch.count; i++)
        append_if(&with_bsdf, &points[i], begin_point(wave, i, &points[i]));
    wave->batch.count = 0;

    make_bsdfs(tracer, &with_bsdf);

    shading_list with_bounces_left = {0};
    EACH (each, with_bsdf) {
        add_emission_and_albedo(each);
        if (has_extras(tracer, each))
            extras_disperse(tracer, each);
        receiver *own = &each->vertex.receiver;
        *own = make_receiver(&each->bsdf, own->position, -vec_from(each->hit->direction));
        if (tracer->lights.instance_links)
            own->light_links = tracer->lights.instance_links[each->hit->instance];
        append_if(&with_bounces_left, each, each->path->bounces <= tracer->max_bounces);
    }
    add_direct_light(wave, &with_bounces_left);
    scatter_paths(wave, &with_bounces_left);
}
