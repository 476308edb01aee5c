#include "engines/tracer/paths.h"

/* Russian roulette spares a path whose throughput is above this. */
#define WORTH_FOLLOWING 0.5F
enum { MOST_SURFACES = 4096, SURE_SURFACES = 12 };

void stage_find_surface(const stage *self, const struct RTCRayHit *ray, float width, surface *found)
{
    found->hit = (gesso_hit){geometry_instance(ray->hit.instID[0], ray->hit.geomID),
                             ray->hit.primID,
                             {ray->hit.u, ray->hit.v},
                             {ray->ray.dir_x, ray->ray.dir_y, ray->ray.dir_z},
                             width,
                             ray->ray.time,
                             self->time};
    self->ctx.scene->point(self->ctx.frame, &found->hit, GESSO_WHOLE_MATERIAL, &found->point, &found->material);
}

void wave_init(wave *self, const stage *shown)
{
    rtcInitIntersectContext(&self->options);
    self->stage = shown;
    self->count = self->shadow_count = 0;
}

/* Where light goes that has been scattered so many times. */
static inline vec *pass_of(const path *self, int bounces)
{
    return &self->passes[bounces < 2 ? EMISSION + bounces : INDIRECT];
}

static inline void add_light(const path *self, vec light)
{
    *pass_of(self, self->bounces) += self->throughput * light;
}

/* A ray that grazes a curved mesh starts on the smooth surface, so that the mesh's edges cast no shadows on it. */
static inline vec leave(const surface *at, vec position, vec direction, bool through)
{
    vec normal = vec_from(at->point.face_normal), off = normal * geometry_margin(position, &at->point);
    return through ? position - off
                   : position + off + vec_from(at->point.lift) * clamp(2 - 8 * dot(normal, direction), 0, 1);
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

/*
 * No path can meet a light of no size, so behind glass there would be none of it. Its shadow rays go straight through
 * instead, and to count it once, only a path that has never been reflected aims at it from the far side of glass.
 */
static inline void aim_at_light(wave *self, path *current, const surface *at, const bsdf *scattering)
{
    const stage *shown = self->stage;
    light_sample sample;
    vec random = sampler_get(shown->sampler, current->sequence, DIMENSION_SURFACES + 2U * current->surfaces);
    if (!lights_sample(&shown->lights, &shown->ctx, &current->from, random, &at->hit, &sample))
        return;
    bool through = current->from.to.behind < 0 && dot(sample.direction, scattering->axes.z) < 0,
         sizeless = sample.density == 0;
    float density;
    vec light = bsdf_value(scattering, sample.direction, &density) * sample.light * current->throughput;
    if (!(largest(light) > 0) || (through && sizeless && current->reflected))
        return;
    shadow *own = &self->shadows[self->shadow_count];
    *own = (shadow){sizeless ? light : light * balance(sample.density, density), pass_of(current, current->bounces + 1),
                    sizeless && !through};
    if (!sample.shadow) {
        *own->sum += own->light;
        return;
    }
    vec origin = leave(at, current->from.to.position, sample.direction, through),
        way = sample.distant ? sample.direction : sample.target - origin;
    float distance = sample.distant ? 1 : length(way);
    if (distance > 0)
        self->shadow_rays[self->shadow_count] =
            make_ray(origin, way * (1 / distance), sample.distant ? INFINITY : distance * 0.99999F, at->hit.shutter,
                     self->shadow_count),
        self->shadow_count++;
}

static vec absorption_of(const gesso_material *material)
{
    vec absorption = {0};
    for (int c = 0; c < 3; c++)
        absorption[c] =
            -logf(clamp(material->attenuation_color[c], 1e-6F, 1)) / most(material->attenuation_distance, 1e-9F);
    return absorption;
}

static inline void go_on(wave *self, path *current, const surface *at, const bsdf *scattering, const departure *before)
{
    vec random =
            sampler_get(self->stage->sampler, current->sequence, DIMENSION_SURFACES + 2U * current->surfaces++ + 1),
        direction = vec_from(at->hit.direction), position = current->from.to.position;
    lobe_kind kind = bsdf_sample(scattering, random, &direction);
    bool through =
        kind == LOBE_STRAIGHT || kind == LOBE_FROSTED || (kind == LOBE_GLASS && dot(direction, scattering->axes.z) < 0);
    if (kind == LOBES || current->surfaces >= MOST_SURFACES)
        return;
    if (kind == LOBE_STRAIGHT) {
        current->throughput *= scattering->passed / scattering->chances[kind];
        current->from = *before;
    } else {
        vec value = bsdf_value(scattering, direction, &current->from.density);
        current->throughput *= value * (1 / current->from.density);
        current->bounces++;
        current->reflected |= !through;
        current->diffused |= kind == LOBE_DIFFUSE;
    }
    if (kind == LOBE_GLASS && through)
        current->absorption = at->point.front ? absorption_of(&at->material) : (vec){0};

    float survival = largest(current->throughput) * (1 / WORTH_FOLLOWING);
    if (!(survival > 0 && survival < INFINITY && dot(direction, direction) < 2))
        return;
    survival = current->bounces < 2 ? 1 : least(survival, current->surfaces < SURE_SURFACES ? 1 : 0.99F);
    if (random[3] >= survival)
        return;
    current->throughput *= 1 / survival;
    uint32_t id = (uint32_t)current->sequence.key + (current->sequence.index << 13) + 2U * current->surfaces;
    self->rays[self->count].ray =
        make_ray(leave(at, position, direction, through), direction, INFINITY, at->hit.shutter, id | 1);
    forget_hit(&self->rays[self->count]);
    self->paths[self->count++] = *current;
}

/* One of glTF's unlit surfaces shows its colour to the eye and in mirrors, and to all else is diffuse. */
static inline void shade(wave *self, path *current, const surface *at)
{
    const stage *shown = self->stage;
    const instance_traits *traits = &shown->geometry.traits[at->hit.instance];
    vec position = context_place(&shown->ctx, at->point.position), to_eye = -vec_from(at->hit.direction),
        emission = clamped(vec_from(at->material.emission), 1e20F);
    if (traits->emits && largest(emission) > 0)
        emission *= lights_weigh_emitter(&shown->lights, &current->from, &at->hit, &at->point, position);
    if (traits->unlit && (traits->emits || !current->diffused)) {
        add_light(current, emission);
        if (current->surfaces == 0)
            current->passes[ALBEDO] += current->throughput * clamped(vec_from(at->material.base_color), 1);
        return;
    }
    const gesso_material *material = &at->material;
    gesso_material matte;
    if (traits->unlit) {
        matte = *material;
        matte.specular = 0;
        for (int i = 0; i < 3; i++)
            matte.normal[i] = at->point.face_normal[i];
        material = &matte;
    }
    bsdf scattering;
    bsdf_make(&scattering, shown->tables, material, to_eye, at->point.front);
    if (traits->emits)
        add_light(current, emission * (current->bounces ? 1 : scattering.uncoated));
    if (current->surfaces == 0)
        current->passes[ALBEDO] += current->throughput * scattering.albedo;
    if (current->bounces > shown->bounces)
        return;
    departure before = current->from;
    current->from.to = describe(&scattering, position, to_eye);
    aim_at_light(self, current, at, &scattering);
    go_on(self, current, at, &scattering, &before);
}

/* Through glass alone the camera sees the background, if there is one. */
static inline void escape(const stage *shown, const path *self, vec direction)
{
    float behind[4] = {0};
    if (!self->reflected)
        shown->film->background(shown->ctx.frame, self->row, (const float[]){direction[0], direction[1], direction[2]},
                                behind);
    add_light(self, behind[3] > 0 && self->from.density == 0 ? vec_from(behind)
                                                             : lights_beyond(&shown->lights, &self->from, direction));
}

static inline void arrive(wave *self, path current, const struct RTCRayHit *ray)
{
    const stage *shown = self->stage;
    vec direction = {ray->ray.dir_x, ray->ray.dir_y, ray->ray.dir_z};
    if (shown->lights.tree.has_balls && current.from.density > 0)
        add_light(&current,
                  lights_along(&shown->lights, &current.from, (vec){ray->ray.org_x, ray->ray.org_y, ray->ray.org_z},
                               direction, ray->ray.tfar));
    if (ray->hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        escape(shown, &current, direction);
        return;
    }
    for (int c = 0; c < 3 && largest(current.absorption) > 0; c++)
        current.throughput[c] *= expf(-current.absorption[c] * ray->ray.tfar);
    surface found;
    current.width += current.spread * ray->ray.tfar;
    stage_find_surface(shown, ray, current.width, &found);
    shade(self, &current, &found);
}

static void trace_shadows(wave *self)
{
    geometry_occlude(&self->stage->geometry, &self->options, self->shadow_rays, self->shadow_count);
    for (uint32_t i = 0; i < self->shadow_count; i++)
        *self->shadows[i].sum += self->shadows[i].light * (float)(self->shadow_rays[i].tfar >= 0);
    self->shadow_count = 0;
}

__attribute__((flatten)) void wave_finish(wave *self)
{
    for (trace_shadows(self); self->count; trace_shadows(self)) {
        uint32_t count = self->count;
        geometry_intersect(&self->stage->geometry, &self->options, self->rays, count);
        self->count = 0;
        for (uint32_t i = 0; i < count; i++)
            arrive(self, self->paths[i], &self->rays[i]);
    }
}

void wave_start(wave *self, const path *from_camera, const surface *first)
{
    if (self->count == WAVE_SIZE || self->shadow_count == WAVE_SIZE)
        wave_finish(self);
    path current = *from_camera;
    shade(self, &current, first);
}
