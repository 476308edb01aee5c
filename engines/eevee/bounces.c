#include "engines/eevee/bounces.h"

#include "engines/eevee/lobes.h"

enum {
    MAX_SURFACES = 96,
    MAX_CANDIDATE_PACKETS = 4,
    DIFFUSE_SKY_LEVEL = 5,
};

/* A footprint this much of the distance wide picks blurred mipmaps, which lowers noise and cache misses. */
#define FOOTPRINT_SPREAD 0.25F

/* The paths that are still going, and what they have hit. */
typedef struct {
    const lit_scene *scene;
    bounce_path *paths[MAX_BOUNCE_PATHS];
    gesso_hit hits[MAX_BOUNCE_PATHS];
    uint32_t count;
} wavefront;

static inline void add_sky(const lit_scene *scene, bounce_path *path)
{
    if (!path->has_turned)
        path->sky_transmittance = path->throughput;
    else if (scene->world_and_emitters && path->bounces > 0)
        path->radiance +=
            path->throughput * environment_level(&scene->environment, path->ray.direction, DIFFUSE_SKY_LEVEL);
    else
        path->radiance += path->throughput * sky_radiance(scene, path->ray.direction, path->roughness);
}

/* Keeps only the paths that hit something. */
static void intersect(wavefront *self)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        bounce_path *path = self->paths[i];
        path->ray.seed = path->random;
        if (!ray_intersect(self->scene, &path->ray, &self->hits[kept])) {
            add_sky(self->scene, path);
            continue;
        }
        float spread = path->bounces > 0 ? 1 : path->roughness * path->roughness;
        self->hits[kept].width = FOOTPRINT_SPREAD * spread * path->ray.end;
        path->throughput *= volume_transmittance(path->absorption, path->ray.end);
        self->paths[kept++] = path;
    }
    self->count = kept;
}

/* The lights that a point weighs: all, or of very many an even choice. */
typedef struct {
    vec irradiance; /* Of all lights, unshadowed. */
    uint32_t count;
    uint16_t indices[MAX_CANDIDATE_PACKETS * PACKET_LIGHTS];
    float totals[MAX_CANDIDATE_PACKETS * PACKET_LIGHTS]; /* The brightness of each and those before it. */
} light_candidates;

static inline void weigh_lights(const lit_scene *scene, const ray_source *place, uint32_t *random,
                                light_candidates *found)
{
    const light_list *list = &scene->lights.everywhere;
    uint64_t links = traits_of(scene, place->instance)->light_links;
    uint32_t stride = (list->count + MAX_CANDIDATE_PACKETS - 1) / MAX_CANDIDATE_PACKETS;
    vec irradiance = {0};
    float total = 0;
    uint32_t count = 0;
    for (uint32_t n = stride > 1 ? (uint32_t)(random_next(random) * (float)stride) : 0; n < list->count; n += stride) {
        const light_packet *packet = &list->packets[n];
        incident_packet incident;
        light_lanes factors;
        light_packet_at(packet, place->position, &incident);
        for (int i = 0; i < PACKET_LIGHTS; i++) {
            float at_horizon = 0.25F * incident.sine[i] * incident.sine[i]; /* A part of a wide light is still above. */
            factors[i] = incident.falloff[i] * most(incident_cosine(&incident, i, place->face_normal), at_horizon);
        }
        for (uint32_t i = 0; i < packet->count; i++) {
            const light_source *source = &scene->lights.all[packet->indices[i]];
            float factor = light_is_linked(source, links) ? factors[i] : 0;
            irradiance += source->color * factor;
            total += packet->brightness[i] * factor;
            found->indices[count] = packet->indices[i];
            found->totals[count++] = total;
        }
    }
    found->irradiance = irradiance * (float)stride;
    found->count = total > 0 ? count : 0;
}

/* All lights' sum, times the part that arrives from one of them. That one is chosen by its brightness. */
static inline vec direct_irradiance(const lit_scene *scene, const ray_source *place, uint32_t *random)
{
    light_candidates candidates;
    weigh_lights(scene, place, random, &candidates);
    if (candidates.count == 0)
        return (vec){0};
    float choice = random_next(random) * candidates.totals[candidates.count - 1];
    uint32_t chosen = 0;
    for (uint32_t i = 0; i + 1 < candidates.count; i++)
        chosen += candidates.totals[i] <= choice;

    const light_source *source = &scene->lights.all[candidates.indices[chosen]];
    if (!source->casts_shadow)
        return candidates.irradiance;
    incident_light incident = light_at(source, place->position);
    float u = random_next(random);
    light_sample sample = light_sample_evenly(source, &incident, place->position, u, random_next(random));
    ray shadow;
    ray_start(&shadow, place, sample.direction, false);
    shadow.end = sample.distance;
    rays_occlude(scene, &shadow, 1, false);
    return candidates.irradiance * shadow.transmittance;
}

/* The average reflectance of a dielectric's surface, over its `specular`. */
#define MEAN_FRESNEL 0.06F

static inline vec diffuse_albedo(const gesso_material *material)
{
    vec color = clamped(vec_from(material->base_color), 1);
    float coated = MEAN_FRESNEL * clamp(material->specular, 0, 1) * (1 - clamp(material->metallic, 0, 1));
    return with_last(color + (1 - color) * coated, 0);
}

/* A normal with GGX's distribution of slopes. Without it, total reflection would trap a path in a rough ball. */
static vec microfacet_normal(bounce_path *path, const gesso_material *material)
{
    vec normal = vec_from(material->normal);
    basis axes = basis_around(normal);
    float u = random_next(&path->random);
    float roughness = most(material->roughness, path->roughness);
    float slope = roughness * roughness * sqrtf(u / (1 - u));
    vec tilted = unit(out_of_basis(&axes, cos_sin(random_next(&path->random)) * slope + (vec){0, 0, 1}));
    return dot(tilted, path->ray.direction) < 0 ? tilted : normal;
}

/* Lets the path go on through glass. False if it is reflected instead. */
static bool pass_glass(bounce_path *path, const ray_source *place, const gesso_material *material, bool front)
{
    float transmission = clamp(material->transmission, 0, 1) * (1 - clamp(material->metallic, 0, 1));
    if (!(random_next(&path->random) < transmission))
        return false;
    bool is_volume = material->thickness > 0 && material->ior > 1;
    vec direction = path->ray.direction;
    if (is_volume && path->roughness < 1 && path->bounces == 0) {
        direction =
            unit(refract(direction, microfacet_normal(path, material), front ? material->ior : 1 / material->ior));
        path->has_turned = true;
    }
    bool goes_through = dot(direction, place->face_normal) < 0;
    if (front || !is_volume)
        path->throughput *= clamped(vec_from(material->base_color), 1);
    if (is_volume && goes_through)
        path->absorption = front ? volume_absorption(material) : (vec){0};
    ray_start(&path->ray, place, direction, goes_through);
    return true;
}

/* Turns `place` to its far side if the path goes through a leaf. Returns the colour of the side that is chosen. */
static vec choose_side(const lit_scene *scene, bounce_path *path, const gesso_hit *hit, vec albedo, ray_source *place)
{
    gesso_material_extras extras;
    scene->ctx.scene->extras(scene->ctx.frame, hit, 1, &extras);
    if (!(random_next(&path->random) < extras.diffuse_transmission))
        return albedo;
    place->face_normal = -place->face_normal;
    place->lift = (vec){0};
    return clamped(vec_from(extras.diffuse_transmission_color), 1);
}

/* Adds the light of the surface that a path has hit. False if the path ends there. */
static inline bool scatter(const lit_scene *scene, bounce_path *path, const gesso_hit *hit, const gesso_point *point,
                           const gesso_material *material)
{
    const instance_traits *traits = traits_of(scene, hit->instance);
    ray_source place = ray_source_at(scene, hit->instance, point);
    bool is_reflection = path->bounces == 0 && path->roughness < 1;
    bool shows_unlit = is_reflection && traits->features & GESSO_MATERIAL_UNLIT;
    if (!is_reflection && path->bounces >= scene->quality.bounces)
        return false;
    if ((traits->emits || shows_unlit) && scene->world_and_emitters)
        path->radiance += path->throughput * clamped(vec_from(material->emission), MAX_RADIANCE);
    if (shows_unlit || ++path->surfaces == MAX_SURFACES)
        return false;
    if (traits->features & GESSO_MATERIAL_TRANSMISSION && pass_glass(path, &place, material, point->front))
        return true;
    if (traits->casts_no_shadow && !path->has_turned && !is_reflection)
        path->sky_transmittance = path->throughput;

    vec albedo = diffuse_albedo(material);
    if (traits->features & GESSO_MATERIAL_DIFFUSE_TRANSMISSION)
        albedo = choose_side(scene, path, hit, albedo, &place);
    path->throughput *= albedo;
    path->radiance += path->throughput * direct_irradiance(scene, &place, &path->random) * (1 / PI);
    path->bounces++;
    path->has_turned = true;

    /* Russian roulette, by one number all along the path, so that the lengths of a probe's paths are stratified. */
    float survival = least(largest(path->throughput), 1);
    if (!(path->roulette < survival))
        return false;
    path->roulette /= survival;
    path->throughput /= survival;
    basis axes = basis_around(place.face_normal);
    float u = random_next(&path->random);
    vec local = cos_sin(random_next(&path->random)) * sqrtf(u) + (vec){0, 0, sqrtf(1 - u)};
    ray_start(&path->ray, &place, out_of_basis(&axes, local), false);
    return true;
}

HOT void bounces_trace(const lit_scene *scene, bounce_path *paths, uint32_t count)
{
    wavefront wave;
    wave.scene = scene;
    wave.count = count;
    for (uint32_t i = 0; i < count; i++) {
        wave.paths[i] = &paths[i];
        paths[i].throughput = (vec){1, 1, 1};
        paths[i].random = paths[i].ray.seed;
    }
    gesso_point points[MAX_BOUNCE_PATHS];
    gesso_material materials[MAX_BOUNCE_PATHS];
    for (intersect(&wave); wave.count > 0; intersect(&wave)) {
        if (!scene->ctx.scene->points(scene->ctx.frame, wave.hits, wave.count, GESSO_WHOLE_MATERIAL, points, materials))
            return;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < wave.count; i++) {
            bounce_path *path = wave.paths[i];
            wave.paths[kept] = path;
            kept += scatter(scene, path, &wave.hits[i], &points[i], &materials[i]);
        }
        wave.count = kept;
    }
}
