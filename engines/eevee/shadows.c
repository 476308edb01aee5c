#include "engines/eevee/shadows.h"

#include <string.h>

enum {
    RAY_BATCH = 64,
    EDGE_SAMPLES = 4, /* For the edge of a sharp shadow, in a pixel that one surface fills. */
    SOFT_REACH = 3,   /* How many pixels away the pilots of a soft shadow are compared. */
    RIM_POINTS = 16,
};

#define SHARP_SINE 0.002F        /* A light of a smaller angular radius is taken as a point. */
#define SAMPLES_PER_SINE 1200.0F /* So a sun of half a degree takes 8 samples, and one of 3 degrees 32. */
#define TOLERANCE 0.3F           /* Pilots agree if they differ by less in brightness, which is 3 for white. */
#define FAINT_SHARE 0.25F        /* Of a tile's key light. */

/* The queries of one light. */
typedef struct {
    const lit_scene *scene;
    const light_source *source;
    receiver *receivers;
    const shadow_query *queries;
    uint32_t count;
    vec *arriving; /* For each query, the part of its light that arrives. */
    bool is_faint;
} light_queries;

/* What the pilot of a pixel's strongest receiver has found. */
typedef struct {
    float arriving;
    uint32_t instance; /* Plus 1, or 0 if the pixel has no pilot. */
    uint32_t query;
    float weight;
} pilot;

/* It has a margin of pixels without a pilot, so that neighbours need no clipping. */
enum { PILOT_STRIDE = TILE_SIDE + 2 * SOFT_REACH };
typedef struct {
    pilot pixels[PILOT_STRIDE * PILOT_STRIDE];
    float least_arriving, most_arriving;
} pilot_image;

static inline int pilot_index(const shadow_query *from)
{
    return (from->pixel / TILE_SIDE + SOFT_REACH) * PILOT_STRIDE + from->pixel % TILE_SIDE + SOFT_REACH;
}

static inline void start_shadow_ray(ray *made, const receiver *from, const shadow_query *query, light_sample sample,
                                    vec offset)
{
    ray_start(made, &from->place, sample.direction, query->is_behind);
    made->origin += offset;
    made->end = sample.distance - dot(made->origin - from->place.position, sample.direction);
    made->flags = from->is_catcher ? RAY_FROM_CATCHER : 0;
}

/* A shadow first covers a light's rim, so the pilots aim there. Each pixel of a square of 4 by 4 has another point. */
static inline light_sample pilot_sample(const light_source *source, const shadow_query *query, const receiver *from)
{
    static const uint8_t places[4][4] = {{0, 10, 8, 2}, {5, 15, 13, 7}, {12, 6, 4, 14}, {1, 11, 9, 3}};
    incident_light incident = light_at(source, from->place.position);
    if (query->sine < SHARP_SINE)
        return (light_sample){incident.direction, incident.distance * (1 - query->sine) * SHADOW_RAY_LENGTH, 1};
    const float inside = 0.95F;
    vec on_rim = cos_sin(((float)places[from->pixel / TILE_SIDE % 4][from->pixel % 4] + 0.5F) / RIM_POINTS);
    return light_sample_at(source, &incident, from->place.position, on_rim * inside,
                           on_rim * (inside / largest(absolute(on_rim))));
}

/* Pilots that wait to be traced. */
typedef struct {
    ray rays[RAY_BATCH];
    uint32_t queries[RAY_BATCH];
    uint32_t count;
} pilot_batch;

static inline void draw_pilot(const light_queries *self, pilot_image *image, uint32_t index, vec arriving)
{
    const shadow_query *from = &self->queries[index];
    pilot *own = &image->pixels[pilot_index(from)];
    self->arriving[index] = arriving;
    if (from->light[3] > own->weight)
        *own = (pilot){brightness(arriving), from->instance + 1, index, from->light[3]};
    image->least_arriving = least(image->least_arriving, brightness(arriving));
    image->most_arriving = most(image->most_arriving, brightness(arriving));
}

static inline void trace_pilots(const light_queries *self, pilot_batch *batch, pilot_image *image)
{
    rays_occlude(self->scene, batch->rays, batch->count, true);
    for (uint32_t i = 0; i < batch->count; i++)
        draw_pilot(self, image, batch->queries[i], batch->rays[i].transmittance);
    batch->count = 0;
}

static inline void queue_pilot(const light_queries *self, pilot_batch *batch, pilot_image *image, uint32_t index)
{
    const shadow_query *query = &self->queries[index];
    const receiver *from = &self->receivers[query->receiver];
    start_shadow_ray(&batch->rays[batch->count], from, query, pilot_sample(self->source, query, from), (vec){0});
    batch->queries[batch->count++] = index;
    if (batch->count == RAY_BATCH)
        trace_pilots(self, batch, image);
}

/* Whether a faint light gets a pilot here at first: in the even rows and columns, and in the tile's last. */
static inline bool is_sparse_line(int line)
{
    return line % 2 == 0 || line == TILE_SIDE - 1;
}

static inline bool is_sparse_pixel(const shadow_query *from)
{
    return is_sparse_line(from->pixel % TILE_SIDE) && is_sparse_line(from->pixel / TILE_SIDE);
}

/* One of the sparse pilots around a receiver, if they are on its instance and all agree. */
static inline const pilot *unanimous_pilot(const pilot_image *image, const shadow_query *from)
{
    const pilot *own = &image->pixels[pilot_index(from)];
    ptrdiff_t across = is_sparse_line(from->pixel % TILE_SIDE) ? 0 : 1;
    ptrdiff_t down = is_sparse_line(from->pixel / TILE_SIDE) ? 0 : PILOT_STRIDE;
    const pilot *around[] = {own - across - down, own + across - down, own - across + down, own + across + down};
    bool agree = true;
    for (int i = 0; i < 4; i++)
        agree &= (around[i]->instance == from->instance + 1) & (around[i]->arriving == around[0]->arriving);
    return agree ? around[0] : NULL;
}

/* Whether all the pilots so far agree, and stand for all receivers, since those are of one instance. */
static inline bool is_settled(const light_queries *self, const pilot_image *image)
{
    bool settled = image->least_arriving == image->most_arriving && self->count > TILE_PIXELS / 2;
    for (uint32_t i = 1; settled && i < self->count; i++)
        settled = self->queries[i].instance == self->queries[0].instance;
    return settled && (image->most_arriving == 0 || image->most_arriving == 3);
}

/* Returns false if it has stopped after the sparse pilots, because they settle the whole tile. */
static inline bool find_pilots(const light_queries *self, pilot_image *image)
{
    pilot_batch batch;
    batch.count = 0;
    memset(image, 0, sizeof *image);
    image->least_arriving = INFINITY;
    for (uint32_t i = 0; i < self->count; i++)
        if (!self->is_faint || is_sparse_pixel(&self->queries[i]))
            queue_pilot(self, &batch, image, i);
    trace_pilots(self, &batch, image);
    if (self->is_faint && is_settled(self, image))
        return false;
    for (uint32_t i = 0; self->is_faint && i < self->count; i++) {
        const shadow_query *from = &self->queries[i];
        if (is_sparse_pixel(from))
            continue;
        const pilot *known = unanimous_pilot(image, from);
        if (known)
            self->arriving[i] = self->arriving[known->query];
        else
            queue_pilot(self, &batch, image, i);
    }
    trace_pilots(self, &batch, image);
    return true;
}

static inline bool disagrees(const pilot *other, const shadow_query *from, float arriving)
{
    return (other->instance == from->instance + 1) & (fabsf(other->arriving - arriving) > TOLERANCE);
}

static inline bool is_on_edge(const pilot_image *image, const shadow_query *from, float arriving, float sine)
{
    const pilot *own = &image->pixels[pilot_index(from)];
    if (sine < SHARP_SINE)
        return disagrees(own - 1, from, arriving) | disagrees(own + 1, from, arriving) |
               disagrees(own - PILOT_STRIDE, from, arriving) | disagrees(own + PILOT_STRIDE, from, arriving);
    bool found = false;
    for (int y = -SOFT_REACH; y <= SOFT_REACH && !found; y++)
        for (int x = -SOFT_REACH; x <= SOFT_REACH; x++)
            found |= disagrees(&own[y * PILOT_STRIDE + x], from, arriving);
    return found;
}

/* A power of two, which is lower for a receiver that has little of its pixel. */
static inline uint32_t sample_count(const lit_scene *scene, const receiver *from, float sine)
{
    float wanted = clamp(sine * SAMPLES_PER_SINE, EDGE_SAMPLES, (float)scene->quality.shadow_samples) * from->weight;
    uint32_t count = 1;
    while (count < MAX_SHADOW_SAMPLES && (float)count < 0.7F * wanted)
        count *= 2;
    return count;
}

/* The points on the light are a Fibonacci lattice. Those in the pixel are on a ring. */
static vec supersample(const light_queries *self, const shadow_query *query, uint32_t count)
{
    const receiver *from = &self->receivers[query->receiver];
    incident_light incident = light_at(self->source, from->place.position);
    basis footprint = footprint_ring(&from->place, from->to_eye, from->width);
    float round_offset = (float)self->scene->info->round * GOLDEN_FRACTION;
    ray rays[MAX_SHADOW_SAMPLES];
    for (uint32_t i = 0; i < count; i++) {
        float u = ((float)i + 0.5F) / (float)count;
        float v = fraction((float)i * GOLDEN_FRACTION + round_offset + 0.3F);
        vec in_pixel =
            cos_sin(fraction((float)i * (count > EDGE_SAMPLES ? 0.375F : 1 / (float)count) + 0.07F + round_offset));
        light_sample sample = light_sample_evenly(self->source, &incident, from->place.position, u, v);
        start_shadow_ray(&rays[i], from, query, sample, footprint.x * in_pixel[0] + footprint.y * in_pixel[1]);
    }
    rays_occlude(self->scene, rays, count, true);
    vec sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum += rays[i].transmittance;
    return sum / (float)count;
}

HOT static void resolve_light(const light_queries *self)
{
    pilot_image image;
    if (!find_pilots(self, &image)) {
        for (uint32_t i = 0; image.most_arriving > 0 && i < self->count; i++)
            self->receivers[self->queries[i].receiver].light += self->queries[i].light;
        return;
    }
    bool has_edges = image.most_arriving - image.least_arriving > TOLERANCE;
    for (uint32_t i = 0; i < self->count; i++) {
        const shadow_query *query = &self->queries[i];
        receiver *to = &self->receivers[query->receiver];
        vec arriving = self->arriving[i];
        bool needs_more = has_edges && is_on_edge(&image, query, brightness(arriving), query->sine);
        uint32_t count = needs_more ? sample_count(self->scene, to, query->sine) : 1;
        if (count > 1) {
            /* The pilot of a sharp shadow is a sample like the others. */
            float pilot_share = query->sine < SHARP_SINE ? 1 / (float)(count + 1) : 0;
            arriving = arriving * pilot_share + supersample(self, query, count) * (1 - pilot_share);
        }
        to->light += query->light * arriving;
    }
}

static inline float total_light(const array *queries)
{
    vec sum = {0};
    for (uint32_t i = 0; i < queries->count; i++)
        sum += ((const shadow_query *)queries->items)[i].light;
    return brightness(sum);
}

void shadows_resolve(shadow_queue *self, const lit_scene *scene)
{
    float total = 0;
    for (uint32_t i = 0; i < self->light_count; i++)
        total += total_light(&self->of_lights[i]);
    for (uint32_t i = 0; i < self->light_count; i++) {
        array *queries = &self->of_lights[i];
        if (queries->count > 0 && array_reserve(&self->arriving, queries->count, sizeof(vec)))
            resolve_light(&(light_queries){scene, &scene->lights.all[i], self->receivers.items, queries->items,
                                           queries->count, self->arriving.items,
                                           total_light(queries) < FAINT_SHARE * total});
        queries->count = 0;
    }
}

bool shadow_queue_init(shadow_queue *self, uint32_t light_count)
{
    self->of_lights = calloc(light_count + 1, sizeof *self->of_lights);
    self->light_count = self->of_lights ? light_count : 0;
    return self->of_lights != NULL;
}

bool shadow_queue_clear(shadow_queue *self)
{
    bool had_memory = self->of_lights != NULL;
    for (uint32_t i = 0; self->of_lights && i < self->light_count; i++)
        had_memory &= array_clear(&self->of_lights[i]);
    had_memory &= array_clear(&self->receivers);
    had_memory &= array_clear(&self->arriving);
    free(self->of_lights);
    return had_memory;
}
