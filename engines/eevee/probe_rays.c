#include "engines/eevee/probe_rays.h"

#include "engines/eevee/bounces.h"

/* For one cell, when the parameter `rays` is 1. About half of the sky's directions lie below a surface,
 * and are free. */
enum { SKY_DIRECTIONS = 16, FILL_RAYS = 24, DIFFUSE_PATHS = 6, GLOSSY_PATHS = 5, TRANSMITTED_PATHS = 12 };

enum { MAX_RAYS = MAX_BOUNCE_PATHS };

#define ROULETTE_STEP 0.41421356F /* Irrational, and unrelated to the golden ratio that turns the directions. */

/* What a probe's rays have found of the sky or of the fill lights. */
typedef struct {
    vec arriving, unshadowed;
    float squared_weights;
} ratio_sum;

typedef struct {
    const probe_request *request;
    vec offsets; /* Random numbers that shift its lattices of samples. */
    uint32_t sky_count, path_count;
    ratio_sum sky;
    bounce_path *paths; /* `traced` of them. The others left on the wrong side. */
    vec *samples;       /* For each, the direction in which it started, and then its weight. */
    uint32_t traced;
} probe_job;

static inline void ratio_add(ratio_sum *self, vec light, vec transmittance)
{
    self->arriving += light * transmittance;
    self->unshadowed += light;
    self->squared_weights += brightness(light) * brightness(light);
}

/* The variance of the ratio: that of a binomial with as many effective samples, and with a prior of one half. */
static inline float ratio_variance(const ratio_sum *self)
{
    float total = brightness(self->unshadowed);
    if (!(total > 0 && total < INFINITY))
        return 1;
    float mean = brightness(self->arriving) / total;
    float inverse_count = least(self->squared_weights / (total * total), 1);
    return (mean * (1 - mean) + 0.25F * inverse_count) * inverse_count;
}

/* The ratio itself, with a weight of 1 if any ray was sent. A channel that the light lacks takes the mean. */
static inline vec ratio_of(const ratio_sum *self)
{
    const float prior = 1e-6F;
    float total = brightness(self->unshadowed);
    if (!(total > 0 && total < INFINITY))
        return (vec){0};
    return with_last((self->arriving + prior * brightness(self->arriving)) / (self->unshadowed + prior * total), 1);
}

static inline uint32_t ray_count(const lit_scene *scene, const probe_request *request, float for_cell)
{
    return (uint32_t)clamp(for_cell * scene->quality.rays * request->share + 0.5F, 2, MAX_RAYS);
}

/* Each of the four is a Kronecker sequence over the cells, so any block of cells has evenly spread numbers. */
static vec cell_offsets(const lit_scene *scene, const probe_request *request)
{
    static const double steps[4][3] = {{0.7548776662, 0.5698402910, 0.6180339887},
                                       {0.4142135624, 0.7320508076, 0.2360679775},
                                       {0.5497004779, 0.8191725134, 0.6710436067},
                                       {0.3027756377, 0.1622776602, 0.8284271247}};
    vec offsets;
    for (int i = 0; i < 4; i++) {
        double turns = steps[i][0] * request->x + steps[i][1] * request->y + steps[i][2] * scene->info->round + 0.5;
        offsets[i] = least((float)(turns - floor(turns)), 0.999999F);
    }
    return offsets;
}

static inline vec side_normal(const probe_request *request)
{
    vec normal = request->surface->place.face_normal;
    return request->lobe->is_behind ? -normal : normal;
}

static inline void start_probe_ray(ray *made, const probe_request *request, vec direction)
{
    ray_start(made, &request->surface->place, direction, request->lobe->is_behind);
    made->flags = request->surface->is_catcher ? RAY_FROM_CATCHER : 0;
}

/* The sky's light along a direction of a diffuse probe, by the balance heuristic over both ways of sampling it. */
static inline vec diffuse_sky_weight(const lit_scene *scene, const probe_job *job, vec direction)
{
    vec radiance = environment_level(&scene->environment, direction, SKY_SAMPLING_LEVEL);
    float cosine_pdf = most(dot(direction, job->request->lobe->axis), 1e-3F) * (1 / PI);
    float density =
        (float)job->sky_count * environment_pdf(&scene->environment, radiance) + (float)job->path_count * cosine_pdf;
    return radiance * (cosine_pdf / density);
}

static inline void trace_sky(const lit_scene *scene, probe_job *job)
{
    ray rays[MAX_RAYS];
    uint32_t count = 0;
    vec normal = side_normal(job->request);
    for (uint32_t i = 0; i < job->sky_count; i++) {
        vec direction = environment_sample(&scene->environment, ((float)i + job->offsets[3]) / (float)job->sky_count);
        start_probe_ray(&rays[count], job->request, direction);
        count += (dot(direction, normal) > 0) & (dot(direction, job->request->lobe->axis) > 0);
    }
    rays_occlude(scene, rays, count, false);
    for (uint32_t i = 0; i < count; i++)
        ratio_add(&job->sky, diffuse_sky_weight(scene, job, rays[i].direction), rays[i].transmittance);
}

/* The fill lights at a probe, each with the brightness of its fill part, roughly as a diffuse lobe gets that. */
typedef struct {
    uint32_t count;
    float total_importance;
    struct fill_light {
        const light_source *source;
        float share, importance;
    } lights[MAX_LIGHTS];
} fill_lights;

static void list_fill_lights(const lit_scene *scene, const probe_request *request, fill_lights *found)
{
    vec position = request->surface->place.position;
    uint64_t links = traits_of(scene, request->surface->place.instance)->light_links;
    const light_list *list = &scene->lights.everywhere;
    float total = light_list_total(list, &scene->lights, position);
    found->count = 0;
    found->total_importance = 0;
    for (const light_packet *packet = list->packets; packet < list->packets + list->count; packet++) {
        incident_packet incident;
        light_packet_at(packet, position, &incident);
        for (int i = 0; i < (int)packet->count; i++) {
            const light_source *source = &scene->lights.all[packet->indices[i]];
            float own = packet->brightness[i] * incident.falloff[i];
            float share = 1 - light_key_share(own, incident.sine[i], total);
            float importance =
                own * share * clamp(incident_cosine(&incident, i, request->lobe->axis) + incident.sine[i], 0, 1);
            if (importance > 0 && source->casts_shadow && light_is_linked(source, links)) {
                found->lights[found->count++] = (struct fill_light){source, share, importance};
                found->total_importance += importance;
            }
        }
    }
}

/* Shares the rays among the lights by importance, and spreads each light's rays evenly over it. */
__attribute__((noinline)) static ratio_sum trace_fill(const lit_scene *scene, const probe_job *job)
{
    const probe_request *request = job->request;
    vec position = request->surface->place.position;
    fill_lights list;
    list_fill_lights(scene, request, &list);

    ray rays[MAX_RAYS];
    vec weights[MAX_RAYS];
    uint32_t count = 0;
    uint32_t taken = 0;
    uint32_t wanted = ray_count(scene, request, FILL_RAYS);
    float step = list.total_importance / (float)wanted;
    float next = job->offsets[3] * step; /* Where the next ray falls, from the start of a light's importance. */
    for (const struct fill_light *each = list.lights; each < list.lights + list.count; each++) {
        for (; next < each->importance && taken < wanted; taken++) {
            incident_light incident = light_at(each->source, position);
            light_sample sample = light_sample_evenly(each->source, &incident, position, next / each->importance,
                                                      fraction((float)taken * GOLDEN_FRACTION + job->offsets[1]));
            float cosine = dot(sample.direction, request->lobe->axis);
            start_probe_ray(&rays[count], request, sample.direction);
            rays[count].end = sample.distance;
            weights[count] = incident.irradiance * (sample.weight * cosine * each->share / each->importance);
            count += cosine > 0 && dot(sample.direction, side_normal(request)) > 0;
            next += step;
        }
        next -= each->importance;
    }
    rays_occlude(scene, rays, count, true);
    ratio_sum sum = {0};
    for (uint32_t i = 0; i < count; i++)
        ratio_add(&sum, weights[i], rays[i].transmittance);
    return sum;
}

static inline void start_paths(probe_job *job, uint32_t round)
{
    const probe_request *request = job->request;
    vec normal = side_normal(request);
    float total = 0;
    for (uint32_t i = 0; i < job->path_count; i++) {
        vec direction;
        float u = least(((float)i + job->offsets[0]) / (float)job->path_count, 0.999999F);
        float weight = lobe_sample(request->lobe, &request->surface->bsdf, u,
                                   fraction((float)i * GOLDEN_FRACTION + job->offsets[1]), &direction);
        if (!(weight > 0))
            continue;
        direction -= normal * (2 * least(dot(direction, normal), 0)); /* Out of the triangle. */
        total += weight;
        job->samples[job->traced] = with_last(direction, weight);
        bounce_path *path = &job->paths[job->traced++];
        *path = (bounce_path){
            .absorption = request->lobe->layer == LOBE_GLASS ? request->surface->absorption_behind : (vec){0},
            .roughness = request->lobe->kind == DIFFUSE_LOBE ? 1 : least(request->lobe->roughness, 0.999F),
            .roulette = fraction((float)i * ROULETTE_STEP + job->offsets[2])};
        start_probe_ray(&path->ray, request, direction);
        path->ray.seed = ((uint32_t)request->x * 0x9E3779B1U) ^ ((uint32_t)request->y * 0x85EBCA77U) ^
                         ((i + (round << 8)) * 0xC2B2AE3DU);
    }
    for (uint32_t i = 0; i < job->traced; i++)
        job->samples[i][3] /= total;
}

/* The sky's light along a direction that a lobe has sampled. */
static inline vec path_sky_weight(const lit_scene *scene, const probe_job *job, vec direction)
{
    const lobe *own = job->request->lobe;
    if (own->kind == DIFFUSE_LOBE)
        return diffuse_sky_weight(scene, job, direction);
    return environment_radiance(&scene->environment, direction, 0.7F * own->roughness) * direction[3];
}

static inline void finish_probe(const lit_scene *scene, probe_job *job)
{
    const probe_request *request = job->request;
    vec bounce = {0};
    float squares = 0;
    for (uint32_t i = 0; i < job->traced; i++) {
        const bounce_path *path = &job->paths[i];
        vec radiance = clamped(path->radiance, MAX_RADIANCE);
        bounce += with_last(radiance, 1) * job->samples[i][3];
        squares += brightness(radiance) * brightness(radiance) * job->samples[i][3];
        if (scene->has_sky)
            ratio_add(&job->sky, path_sky_weight(scene, job, job->samples[i]), path->sky_transmittance);
    }
    float count = most((float)job->traced, 1);
    float mean = brightness(bounce);
    probe_signal *result = request->result;
    *result = (probe_signal){.light.bounce = bounce};

    /* The sums count from what such a lobe meets on average, so that unlike lobes can be mixed. */
    vec expected = lobe_sky_radiance(request->lobe, &request->surface->bsdf, scene);
    vec scale = with_last(1 / (expected + (1e-3F * brightness(expected) + 1e-20F)), 0);
    result->light.sky = job->sky.arriving * scale;
    result->light.open_sky = job->sky.unshadowed * scale;

    /* The map's lobes are round, but a real one is long at grazing angles. The ratio corrects for that too.
     * A catcher would take the correction for a shadow or for gained light. */
    if (request->lobe->kind == GLOSSY_LOBE && scene->has_sky && !request->surface->is_catcher)
        result->light.sky *= lobe_sky_integral(request->lobe, &request->surface->bsdf, scene) * scale;

    ratio_sum fill = {0};
    if (scene->lights.may_fill && request->lobe->kind == DIFFUSE_LOBE)
        fill = trace_fill(scene, job);
    result->light.fill = ratio_of(&fill);
    result->brightness = probe_light_brightness(&result->light);
    result->variance = (vec){ratio_variance(&job->sky), ratio_variance(&fill), (squares - 0.5F * mean * mean) / count};
}

static inline uint32_t path_count(const lit_scene *scene, const probe_request *request)
{
    static const float for_cell[LOBE_KINDS] = {DIFFUSE_PATHS, GLOSSY_PATHS, TRANSMITTED_PATHS};
    bool is_wanted =
        request->lobe->kind != DIFFUSE_LOBE || scene->quality.bounces > 0 || (scene->quality.ao && scene->has_sky);
    return is_wanted ? ray_count(scene, request, for_cell[request->lobe->kind]) : 0;
}

/* Traces as many of the requests as their paths fit together, and returns their number. */
static inline uint32_t trace_some(const lit_scene *scene, const probe_request *requests, uint32_t count)
{
    enum { MAX_JOBS = MAX_BOUNCE_PATHS / 2 };
    probe_job jobs[MAX_JOBS];
    bounce_path paths[MAX_BOUNCE_PATHS];
    vec samples[MAX_BOUNCE_PATHS];
    uint32_t taken = 0;
    uint32_t used = 0;
    for (; taken < count && taken < MAX_JOBS && used + path_count(scene, &requests[taken]) <= MAX_BOUNCE_PATHS;
         taken++) {
        const probe_request *request = &requests[taken];
        probe_job *job = &jobs[taken];
        *job = (probe_job){request, cell_offsets(scene, request), .path_count = path_count(scene, request),
                           .paths = paths + used, .samples = samples + used};
        if (scene->has_sky && job->path_count > 0 && request->lobe->kind == DIFFUSE_LOBE)
            job->sky_count = ray_count(scene, request, SKY_DIRECTIONS);
        trace_sky(scene, job);
        start_paths(job, scene->info->round);
        used += job->traced;
    }

    bounces_trace(scene, paths, used);
    for (uint32_t i = 0; i < taken; i++)
        finish_probe(scene, &jobs[i]);
    return taken;
}

HOT void probe_rays_trace(const lit_scene *scene, const probe_request *requests, uint32_t count)
{
    for (uint32_t done = 0; done < count;)
        done += trace_some(scene, requests + done, count - done);
}
