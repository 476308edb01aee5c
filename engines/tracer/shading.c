/* Each step is taken for the whole batch before the next, so that the processor works on several paths at once. */
#include "engines/tracer/paths.h"

enum { MOST_SURFACES = 4096, SURE_SURFACES = 12 };

typedef struct {
    path *path;
    const gesso_hit *hit;
    const gesso_point *point;
    gesso_material *material;
    bsdf scattering;
    departure from;
    vec emission;
    light_odds odds;
    light_sample light;
    vec random, direction;
    vec value;     /* Of the scattering, towards the light or in that direction, */
    float density; /* and its density there. */
    lobe_kind lobe;
} shading;

/* Those of a batch that take the next step. */
typedef struct {
    shading *members[BATCH_SIZE + 1];
    uint32_t count;
} group;

#define EACH(name, all)                                                                                                \
    for (shading *const *at = (all).members, *name; at < (all).members + (all).count && (name = *at, true); at++)

/* With no branch, since which do is a matter of chance. */
static inline void admit(group *self, shading *member, bool wanted)
{
    self->members[self->count] = member;
    self->count += wanted;
}

/* A ray that grazes a curved mesh starts on the smooth surface, so that the mesh's edges cast no shadows on it. */
static inline vec leave(const shading *self, vec direction, bool through)
{
    const gesso_point *point = self->point;
    vec position = self->from.to.position, normal = vec_from(point->face_normal),
        off = normal * geometry_margin(position, point);
    return through ? position - off
                   : position + off + vec_from(point->lift) * clamp(2 - 8 * dot(normal, direction), 0, 1);
}

static inline receiver describe(const bsdf *scattering, vec position, vec to_eye)
{
    const float *chances = scattering->chances;
    float through = chances[LOBE_FROSTED] + chances[LOBE_GLASS];
    vec normal = scattering->axes.z;
    return (receiver){position,
                      normal,
                      normal * (2 * dot(normal, to_eye)) - to_eye,
                      chances[LOBE_DIFFUSE] + chances[LOBE_COAT] + through,
                      chances[LOBE_GLOSS],
                      most(scattering->base.facets.squared, 0.002F),
                      through > 0 ? -1 : 1};
}

/* False if the path ends here. One of glTF's unlit surfaces shows its colour to the eye and in mirrors, and to all else
 * is diffuse. */
static inline bool meet_surface(wave *all, uint32_t index, shading *self)
{
    const stage *shown = all->stage;
    path *current = self->path = &all->visitors[index];
    self->hit = &all->visited.hits[index];
    self->point = &all->visited.points[index];
    self->material = &all->visited.materials[index];
    const instance_traits *traits = &shown->geometry.traits[self->hit->instance];
    vec position = context_place(&shown->ctx, self->point->position),
        emission = clamped(vec_from(self->material->emission), 1e20F);
    if (traits->emits && largest(emission) > 0)
        emission *= lights_weigh_emitter(&shown->lights, &current->from, self->hit, self->point, position);
    if (traits->unlit && (traits->emits || !current->diffused)) {
        path_add_light(current, emission);
        if (current->surfaces == 0)
            current->passes[ALBEDO] += current->throughput * clamped(vec_from(self->material->base_color), 1);
        return false;
    }
    if (traits->unlit) {
        self->material->specular = 0;
        for (int i = 0; i < 3; i++)
            self->material->normal[i] = self->point->face_normal[i];
    }
    self->emission = traits->emits ? emission : (vec){0};
    self->from.to.position = position;
    bsdf_orient(&self->scattering, self->material, -vec_from(self->hit->direction));
    return true;
}

/* False if the path has had its last bounce. */
static inline bool take_in_surface(const stage *shown, shading *self)
{
    path *current = self->path;
    if (largest(self->emission) > 0)
        path_add_light(current, self->emission * (current->bounces ? 1 : self->scattering.uncoated));
    if (current->surfaces == 0)
        current->passes[ALBEDO] += current->throughput * self->scattering.albedo;
    self->from.to = describe(&self->scattering, self->from.to.position, -vec_from(self->hit->direction));
    return current->bounces <= shown->bounces;
}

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
        next->diffused |= self->lobe == LOBE_DIFFUSE;
    }
    if (self->lobe == LOBE_GLASS && through)
        next->absorption = self->point->front ? absorption_of(self->material) : (vec){0};

    uint32_t id = (uint32_t)next->sequence.key + (next->sequence.index << 13) + 2U * next->surfaces;
    all->rays[all->count].ray =
        make_ray(leave(self, self->direction, through), self->direction, INFINITY, self->hit->shutter, id | 1);
    forget_hit(&all->rays[all->count]);
    float strength = brightness(next->throughput);
    all->count += (strength > 0) & (strength < INFINITY) & (dot(self->direction, self->direction) < 2);
}

/* Takes sample `index` of the lights, for those that have so many. */
static inline void sample_lights(wave *all, const group *wanting, uint32_t index)
{
    const stage *shown = all->stage;
    environment_draw draws[BATCH_SIZE];
    uint32_t drawn = 0;
    group lit, in_world;
    lit.count = in_world.count = 0;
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

static inline void add_direct_light(wave *all, const group *batch)
{
    const stage *shown = all->stage;
    EACH (each, *batch)
        lights_weigh(&shown->lights, &each->from, (float)light_samples(shown, each->path), &each->odds);
    for (uint32_t index = 0; index < MOST_LIGHT_SAMPLES; index++) {
        group wanting;
        wanting.count = 0;
        EACH (each, *batch)
            admit(&wanting, each, index < light_samples(shown, each->path));
        sample_lights(all, &wanting, index);
    }
    trace_shadows(all);
}

static inline void scatter(wave *all, const group *batch)
{
    group surviving, going;
    surviving.count = going.count = 0;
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

HOT void wave_shade(wave *self)
{
    shading all[BATCH_SIZE];
    group met, lit;
    met.count = lit.count = 0;
    for (uint32_t i = 0; i < self->visited.count; i++)
        admit(&met, &all[i], meet_surface(self, i, &all[i]));
    self->visited.count = 0;
    EACH (each, met)
        bsdf_make(&each->scattering, self->stage->tables, each->material, -vec_from(each->hit->direction),
                  each->point->front);
    EACH (each, met)
        admit(&lit, each, take_in_surface(self->stage, each));
    add_direct_light(self, &lit);
    scatter(self, &lit);
}
