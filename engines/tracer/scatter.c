/* Whether paths go on from their surfaces, and where to. */
#include "engines/tracer/shading.h"

enum { MOST_SURFACES = 4096, SURE_SURFACES = 12 };

/*
 * Russian roulette, by what the surface will leave of the path. One number decides it all along a path, so a pixel's
 * paths end evenly. The first bounce is spared where it may find direct light. Diffuse paths end a little sooner,
 * which costs as much noise as it saves time.
 */
static inline bool survives(const stage *shown, shading *self)
{
    path *current = self->path;
    self->random = sampler_get(shown->sampler, current->sequence, DIMENSION_SURFACES + 2U * current->surfaces + 1);
    current->luck = current->surfaces++ ? current->luck : self->random[3] + 0x1p-25F;
    float heaviest = 1 + 0.3F * (current->diffused ? 1 : self->scattering.chances[LOBE_DIFFUSE]),
          chance = current->bounces == 0 && shown->lights.can_be_met
                       ? 1
                       : least(largest(current->throughput * self->scattering.albedo) / heaviest,
                               current->surfaces < SURE_SURFACES ? 1 : 0.99F),
          gain = 1 / chance;
    current->throughput *= gain;
    current->luck *= gain;
    return (current->luck <= 1) & (current->surfaces < MOST_SURFACES);
}

static vec absorption_of(const gesso_material *material)
{
    vec absorption = {0};
    for (int c = 0; c < 3; c++)
        absorption[c] =
            -logf(clamp(material->attenuation_color[c], 1e-6F, 1)) / most(material->attenuation_distance, 1e-9F);
    return absorption;
}

static inline void go_on(wave *all, const shading *self)
{
    const bsdf *scattering = &self->scattering;
    bool through = self->lobe == LOBE_STRAIGHT || self->lobe == LOBE_FROSTED ||
                   (self->lobe == LOBE_GLASS && dot(self->direction, scattering->axes.z) < 0);
    path *next = &all->paths[all->count];
    *next = *self->path;
    if (self->lobe == LOBE_STRAIGHT) {
        next->throughput *= scattering->passed / scattering->chances[LOBE_STRAIGHT];
    } else {
        next->from = self->from;
        next->from.density = self->density;
        next->throughput *= self->value * (1 / self->density);
        next->bounces++;
        next->reflected |= !through;
        next->is_diffuse_ray = self->lobe == LOBE_DIFFUSE;
        next->diffused |= next->is_diffuse_ray;
    }
    if (self->lobe == LOBE_GLASS && through)
        next->absorption = self->point->front ? absorption_of(self->material) : (vec){0};

    uint32_t id = (uint32_t)next->sequence.key + (next->sequence.index << 13) + 2U * next->surfaces;
    id = (id & ~SCATTERED_RAY) | (next->bounces > 0);
    all->rays[all->count].ray =
        make_ray(leave(self, self->direction, through), self->direction, INFINITY, self->hit->shutter, id);
    forget_hit(&all->rays[all->count]);
    float strength = brightness(next->throughput);
    all->count += (strength > 0) & (strength < INFINITY) & (dot(self->direction, self->direction) < 2);
}

HOT void shade_scatter(wave *all, const group *batch)
{
    group surviving = {0}, going = {0};
    EACH (each, *batch)
        admit(&surviving, each, survives(all->stage, each));
    EACH (each, surviving) {
        each->direction = vec_from(each->hit->direction);
        each->lobe = bsdf_sample(&each->scattering, each->random, &each->direction);
        admit(&going, each, each->lobe != LOBES);
    }
    EACH (each, going)
        if (each->lobe != LOBE_STRAIGHT)
            each->value = bsdf_value(&each->scattering, each->direction, &each->density);
    EACH (each, going)
        go_on(all, each);
}
