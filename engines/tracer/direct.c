/* Light that comes straight to a batch of surfaces. */
#include "engines/tracer/shading.h"

static inline uint32_t light_samples(const stage *shown, const path *self)
{
    return self->surfaces == 0 && environment_is_aimed_at(&shown->lights.world) ? MOST_LIGHT_SAMPLES : 1;
}

/* A path's light samples are neighbours in one sequence, which spreads them evenly together. */
static inline vec light_numbers(const stage *shown, const path *self, uint32_t index)
{
    uint32_t place = self->sequence.index * light_samples(shown, self) + index;
    sequence own = {self->sequence.key + ((uint64_t)(place / SAMPLER_POINTS) << 32), place % SAMPLER_POINTS};
    return sampler_get(shown->sampler, own, DIMENSION_SURFACES + 2U * self->surfaces);
}

/* False if no light comes from there. */
static inline bool read_draw(light_sample *sample)
{
    const environment_draw *draw = sample->in_world;
    sample->direction = draw->direction, sample->density = draw->density;
    sample->light = environment_light(draw->place) * (1 / draw->density);
    return draw->density > 0;
}

static inline bool may_scatter(const shading *self)
{
    return (dot(self->light.direction, self->scattering.axes.z) > 0) | (self->from.to.behind < 0) |
           (self->scattering.chances[LOBE_COAT] > 0);
}

/*
 * No path can meet a light of no size, so behind glass there would be none of it. Its shadow rays go straight through
 * instead, and to count it once, only a path that has never been reflected aims at it from the far side of glass.
 */
static inline void aim_at_light(wave *all, const shading *self)
{
    const light_sample *sample = &self->light;
    const path *current = self->path;
    bool through = self->from.to.behind < 0 && dot(sample->direction, self->scattering.axes.z) < 0,
         sizeless = sample->density == 0;
    vec light = self->value * sample->light * current->throughput;
    if (!(largest(light) > 0) || (through && sizeless && current->reflected))
        return;
    shadow *own = &all->shadows[all->shadow_count];
    *own = (shadow){sizeless ? light : light * balance(sample->density, self->density),
                    path_pass(current, current->bounces + 1), sizeless && !through};
    if (!sample->shadow) {
        *own->sum += own->light;
        return;
    }
    vec origin = leave(self, sample->direction, through),
        way = sample->distant ? sample->direction : sample->target - origin;
    float distance = sample->distant ? 1 : length(way);
    all->shadow_rays[all->shadow_count] =
        make_ray(origin, way * (1 / distance), sample->distant ? INFINITY : distance * 0.99999F, self->hit->shutter,
                 all->shadow_count);
    all->shadow_count += distance > 0;
}

static void trace_shadows(wave *self)
{
    geometry_occlude(&self->stage->geometry, &self->options, self->shadow_rays, self->shadow_count);
    for (uint32_t i = 0; i < self->shadow_count; i++)
        *self->shadows[i].sum += self->shadows[i].light * (float)(self->shadow_rays[i].tfar >= 0);
    self->shadow_count = 0;
}

/* Takes sample `index` of the lights, for those that have so many. */
static inline void sample_lights(wave *all, const group *wanting, uint32_t index)
{
    const stage *shown = all->stage;
    environment_draw draws[BATCH_SIZE];
    uint32_t drawn = 0;
    group lit = {0}, in_world = {0};
    EACH (each, *wanting)
        each->random = light_numbers(shown, each->path, index);
    EACH (each, *wanting) {
        bool found = lights_sample(&shown->lights, &shown->ctx, &each->from, &each->odds, each->random, each->hit,
                                   draws + drawn, &each->light),
             is_world = found && each->light.in_world;
        admit(&in_world, each, is_world);
        admit(&lit, each, found && !is_world && may_scatter(each));
        drawn += is_world;
    }
    environment_sample(&shown->lights.world, draws, drawn);
    EACH (each, in_world) {
        bool shines = read_draw(&each->light);
        admit(&lit, each, shines & may_scatter(each));
    }
    EACH (each, lit)
        each->value = bsdf_value(&each->scattering, each->light.direction, &each->density);
    EACH (each, lit)
        aim_at_light(all, each);
}

HOT void shade_direct_light(wave *all, const group *batch)
{
    const stage *shown = all->stage;
    EACH (each, *batch)
        lights_weigh(&shown->lights, &each->from, (float)light_samples(shown, each->path), &each->odds);
    for (uint32_t index = 0; index < MOST_LIGHT_SAMPLES; index++) {
        group wanting = {0};
        EACH (each, *batch)
            admit(&wanting, each, index < light_samples(shown, each->path));
        sample_lights(all, &wanting, index);
    }
    trace_shadows(all);
}
