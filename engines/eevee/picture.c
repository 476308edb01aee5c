#include "engines/eevee/picture.h"

#include "engines/eevee/direct.h"
#include "engines/eevee/plain.h"

#include <stdatomic.h>
#include <string.h>

#define MAX_HALF_FLOAT 65504.0F

enum { MIN_SUPERSAMPLED = 8 }; /* With fewer samples in a round, mirrors and glass get one ray for a pixel. */

typedef struct {
    const picture *picture;
    const lit_scene *scene;
    const probe_grid *probes;
    cell_layout tiles;
    atomic_bool lacks_memory;
} picture_job;

/* What some of a pixel's fragments add up to. */
typedef struct {
    vec color, see_through, albedo;
    vec behind_glass; /* In a transparent frame: the sky that `see_through` stands for. */
} pixel_sums;

/* What a receiver adds to its pixel, once its shadows are known. */
typedef struct {
    vec weight;
    vec unshadowed; /* Of a catcher: the light that it would reflect if it were alone. */
    pixel_sums *sums;
} contribution;

typedef struct {
    const picture_job *job;
    uint32_t left, top;
    array fragments;
    surface_finder finder;
    shadow_queue shadows;
    array contributions; /* One for each of its receivers. */
    pixel_sums pixels[TILE_PIXELS];
    pixel_sums dominant[TILE_PIXELS]; /* Kept apart, since neighbours may borrow it. */
} tile;

static inline uint32_t pixel_in(const tile *self, const view_path *path)
{
    return (path->y - self->top) * TILE_SIDE + path->x - self->left;
}

static inline pixel_sums *sums_of(tile *self, const view_path *path)
{
    return (path->mark ? self->dominant : self->pixels) + pixel_in(self, path);
}

static inline void add_sums(pixel_sums *self, const pixel_sums *other, float factor)
{
    self->color += other->color * factor;
    self->see_through += other->see_through * factor;
    self->albedo += other->albedo * factor;
    self->behind_glass += other->behind_glass * factor;
}

/* The light that a surface reflects from the sky and from other surfaces, and how much of its fill light arrives. */
typedef struct {
    vec reflected, unshadowed;
    vec fill_ratios[2]; /* In front of it and behind it. */
} indirect_light;

/* An occlusion map knows of crevices that are too fine for the probes, and of the shadows that they have found too. */
static inline vec apply_occlusion_map(vec sky_ratio, float occlusion)
{
    float mean = brightness(sky_ratio) * (1.0F / 3);
    return mean > occlusion ? sky_ratio * (occlusion / mean) : sky_ratio;
}

static inline indirect_light gather_indirect(const picture_job *job, const surface *at)
{
    const lit_scene *scene = job->scene;
    probe_mean diffuse = {{1, 1, 1}, {1, 1, 1}};
    if (probes_demand(scene, at, at->lobes) > 0)
        diffuse = probes_look_up(job->probes, scene, at, at->lobes);
    diffuse.sky_ratio = apply_occlusion_map(diffuse.sky_ratio, at->occlusion);

    indirect_light sums = {.fill_ratios = {diffuse.fill_ratio, diffuse.fill_ratio}};
    for (const lobe *part = at->lobes; part < at->lobes + at->lobe_count; part++) {
        vec albedo = part->albedo * (1 - part->sharpness);
        if (!(largest(albedo) > 0))
            continue;
        vec sky = scene->has_sky ? lobe_sky_radiance(part, &at->bsdf, scene) : (vec){0};
        vec radiance = sky * diffuse.sky_ratio + diffuse.bounce;
        if (part != at->lobes && part->own_probes > 0) {
            probe_mean own = probes_look_up(job->probes, scene, at, part);
            radiance += (sky * own.sky_ratio + own.bounce - radiance) * part->own_probes;
            if (part->kind == DIFFUSE_LOBE)
                sums.fill_ratios[1] = own.fill_ratio;
        }
        sums.reflected += albedo * radiance;
        sums.unshadowed += albedo * sky;
    }
    return sums;
}

/* Lights a surface with all but its key lights, which it queues. */
static inline void add_receiver(tile *self, const light_list *list, const surface *at)
{
    uint32_t index = self->shadows.receivers.count++;
    receiver *own = (receiver *)self->shadows.receivers.items + index;
    *own = (receiver){at->place,
                      at->to_eye,
                      .width = at->path.width,
                      .weight = largest(at->path.weight),
                      .pixel = (uint16_t)pixel_in(self, &at->path),
                      .is_catcher = at->is_catcher};
    direct_light direct = direct_gather(self->job->scene, list, at, index, &self->shadows);
    indirect_light indirect = gather_indirect(self->job, at);
    own->light = indirect.reflected + direct.unshadowed + direct.fill[0] * indirect.fill_ratios[0] +
                 direct.fill[1] * indirect.fill_ratios[1];
    ((contribution *)self->contributions.items)[self->contributions.count++] = (contribution){
        at->path.weight, indirect.unshadowed + direct.unshadowed + direct.fill[0] + direct.fill[1] + direct.key,
        sums_of(self, &at->path)};
}

/* The lights that may reach a box. `near` is room for a list. */
static inline const light_list *lights_for(const light_set *all, box region, light_list *near)
{
    if (all->count <= PACKET_LIGHTS)
        return &all->everywhere;
    lights_near(all, region, near);
    return near;
}

/* The plain hits of a batch. Their receivers follow each other in the queue. */
typedef struct {
    const hit_batch *batch;
    uint32_t count, first_receiver;
    uint8_t indices[SURFACE_BATCH];
    box region;
} plain_hits;

static inline void add_plain_receiver(tile *self, plain_hits *plain, uint32_t index)
{
    const hit_batch *batch = plain->batch;
    const view_path *path = &batch->paths[index];
    receiver *own = (receiver *)self->shadows.receivers.items + plain->first_receiver + plain->count;
    *own = (receiver){ray_source_at(self->job->scene, batch->hits[index].instance, &batch->points[index]),
                      -vec_from(batch->hits[index].direction), .width = path->width, .weight = largest(path->weight),
                      .pixel = (uint16_t)pixel_in(self, path)};
    plain->region = box_union(plain->region, (box){own->place.position, own->place.position});
    plain->indices[plain->count++] = (uint8_t)index;
}

/* Shades one vector of them, from the `first` on. Returns a bit for each hit of the batch that it has shaded. */
static inline uint32_t shade_plain_lanes(tile *self, const plain_hits *plain, uint32_t first, const light_list *lights)
{
    const lit_scene *scene = self->job->scene;
    receiver *receivers = self->shadows.receivers.items;
    plain_surfaces surfaces;
    surfaces.count = plain->count - first < LANES ? plain->count - first : LANES;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t place = first + (lane < surfaces.count ? lane : surfaces.count - 1);
        uint32_t index = plain->indices[place];
        surfaces.materials[lane] = &plain->batch->materials[index];
        surfaces.receivers[lane] = &receivers[plain->first_receiver + place];
        surfaces.receiver_indices[lane] = plain->first_receiver + place;
        surfaces.x[lane] = plain->batch->paths[index].x;
        surfaces.y[lane] = plain->batch->paths[index].y;
        surfaces.object_size[lane] = largest(traits_of(scene, plain->batch->hits[index].instance)->half_size);
    }
    plain_results results;
    plain_shade(scene, self->job->probes, lights, &surfaces, &self->shadows, &results);

    uint32_t shaded = 0;
    for (uint32_t lane = 0; lane < surfaces.count; lane++) {
        const view_path *path = &plain->batch->paths[plain->indices[first + lane]];
        bool is_shaded = !(results.left_out >> lane & 1);
        pixel_sums *sums = sums_of(self, path);
        ((contribution *)self->contributions.items)[self->contributions.count++] =
            (contribution){path->weight, .sums = sums};
        if (!is_shaded)
            continue;
        receivers[surfaces.receiver_indices[lane]].light = results.light[lane] + results.emission[lane];
        if (path->depth == 0)
            sums->albedo += path->weight * results.albedo[lane];
        shaded |= 1U << plain->indices[first + lane];
    }
    return shaded;
}

HOT static uint32_t shade_plain_hits(void *user, const hit_batch *batch)
{
    tile *self = user;
    const lit_scene *scene = self->job->scene;
    if (!array_reserve(&self->shadows.receivers, batch->count, sizeof(receiver)) ||
        !array_reserve(&self->contributions, batch->count, sizeof(contribution)))
        return 0;
    plain_hits plain = {batch, .first_receiver = self->shadows.receivers.count, .region = NO_BOX};
    for (uint32_t i = 0; i < batch->count; i++) {
        const instance_traits *traits = traits_of(scene, batch->hits[i].instance);
        if (is_plain(scene, &batch->materials[i], traits) && (traits->opaque || batch->paths[i].depth == 0))
            add_plain_receiver(self, &plain, i);
    }
    if (plain.count == 0)
        return 0;
    light_list near;
    const light_list *lights = lights_for(&scene->lights, plain.region, &near);
    if (!lights_are_narrow(&scene->lights, lights, plain.region))
        return 0;
    self->shadows.receivers.count += plain.count;
    uint32_t shaded = 0;
    for (uint32_t first = 0; first < plain.count; first += LANES)
        shaded |= shade_plain_lanes(self, &plain, first, lights);
    return shaded;
}

HOT static void shade_surfaces(void *user, const surface *surfaces, uint32_t count)
{
    tile *self = user;
    const lit_scene *scene = self->job->scene;
    if (!array_reserve(&self->shadows.receivers, count, sizeof(receiver)) ||
        !array_reserve(&self->contributions, count, sizeof(contribution)))
        return;
    box region = NO_BOX;
    for (uint32_t i = 0; i < count; i++)
        region = box_union(region, (box){surfaces[i].place.position, surfaces[i].place.position});
    light_list near;
    const light_list *list = lights_for(&scene->lights, region, &near);
    for (const surface *at = surfaces; at < surfaces + count; at++) {
        pixel_sums *sums = sums_of(self, &at->path);
        if (at->path.depth == 0)
            sums->albedo += at->path.weight * at->bsdf.albedo;
        if (!at->is_catcher)
            sums->color += at->path.weight * at->emission;
        if (at->lobe_count > 0)
            add_receiver(self, list, at);
    }
}

/*
 * A ray that has only gone through glass shows what the camera would. That is the frame's background if it has not been
 * bent. In a transparent frame, the part that all colours share is clear, and the rest keeps the glass's tint.
 */
static void add_escaped_ray(void *user, const view_path *path, vec direction)
{
    tile *self = user;
    const lit_scene *scene = self->job->scene;
    pixel_sums *sums = sums_of(self, path);
    vec weight = path->weight;
    if (path->is_held_out) {
        sums->color[3] -= smallest(weight);
        return;
    }
    if (!scene->info->transparent && !path->has_turned) {
        sums->see_through += weight;
        return;
    }
    if (scene->info->transparent_glass && !path->has_reflected) {
        sums->see_through += weight;
        sums->behind_glass += weight * sky_radiance(scene, direction, sqrtf(path->alpha));
        return;
    }
    sums->color += with_last(weight * sky_radiance(scene, direction, sqrtf(path->alpha)), 0);
}

/* A catcher shows the background, darkened as it is itself, and adds the light that it has gained. */
static inline void add_catcher(const tile *self, vec light, const contribution *part)
{
    pixel_sums *sums = part->sums;
    const float rounding = 1.00001F; /* The two lights are sums of the same terms, in another order. */
    float prior = 1e-4F * largest(part->unshadowed) + 1e-20F;
    vec remaining = clamped((light + prior) / (part->unshadowed + prior) * rounding, 1);
    if (self->job->scene->info->transparent) {
        remaining = (vec){1, 1, 1} * smallest(remaining);
        sums->color[3] -= smallest(part->weight) * remaining[0];
    } else {
        sums->see_through += part->weight * remaining;
    }
    sums->color += with_last(part->weight * clamped(light - part->unshadowed * remaining * rounding, MAX_RADIANCE), 0);
}

static void add_receivers(tile *self)
{
    const receiver *receivers = self->shadows.receivers.items;
    const contribution *contributions = self->contributions.items;
    for (uint32_t i = 0; i < self->shadows.receivers.count; i++) {
        if (receivers[i].is_catcher)
            add_catcher(self, receivers[i].light, &contributions[i]);
        else
            contributions[i].sums->color += with_last(contributions[i].weight * receivers[i].light, 0);
    }
}

static void store_tile(tile *self)
{
    const picture *result = self->job->picture;
    const gesso_frame_info *info = self->job->scene->info;
    for (uint32_t y = 0; y < TILE_SIDE; y++) {
        for (uint32_t x = 0; x < TILE_SIDE; x++) {
            if (self->top + y >= info->height || self->left + x >= info->width)
                continue;
            size_t at = (size_t)(self->top + y) * info->width + (self->left + x);
            pixel_sums sums = self->pixels[y * TILE_SIDE + x];
            add_sums(&sums, &self->dominant[y * TILE_SIDE + x], 1);
            vec through = sums.see_through;
            if (info->transparent && largest(through) > 0) {
                float clear = smallest(through);
                sums.color += with_last(sums.behind_glass * (through - clear) / (through + 1e-20F), -clear);
            }
            result->color[at] = clamped(sums.color, MAX_HALF_FLOAT);
            if (result->see_through)
                result->see_through[at] = with_last(through, 0);
            if (result->albedo)
                result->albedo[at] = with_last(sums.albedo, 0);
        }
    }
}

HOT static void shade_tile(tile *self)
{
    const lit_scene *scene = self->job->scene;
    tile_fragments_read(&self->fragments, scene, self->left, self->top);
    if (self->fragments.count == 0)
        return;
    memset(self->pixels, 0, sizeof self->pixels);
    memset(self->dominant, 0, sizeof self->dominant);
    self->shadows.receivers.count = 0;
    self->contributions.count = 0;

    const tile_fragment *fragments = self->fragments.items;
    const tile_fragment *end = fragments + self->fragments.count;
    for (const tile_fragment *each = fragments; each < end; each++) {
        self->pixels[each->pixel].color += (vec){0, 0, 0, each->weight};
        if (each->borrowed == 0)
            surfaces_add(&self->finder, &each->hit, each->weight, self->left + each->pixel % TILE_SIDE,
                         self->top + each->pixel / TILE_SIDE, each->is_dominant);
    }
    surfaces_finish(&self->finder);
    shadows_resolve(&self->shadows, scene);
    add_receivers(self);
    for (const tile_fragment *each = fragments; each < end; each++)
        if (each->borrowed > 0)
            add_sums(&self->pixels[each->pixel], &self->dominant[each->lender], each->borrowed);
    store_tile(self);
}

static void shade_tiles(void *user, size_t first, size_t end)
{
    picture_job *job = user;
    tile self = {job, .finder = {job->scene, shade_surfaces, add_escaped_ray, &self,
                                 job->scene->info->samples >= MIN_SUPERSAMPLED, shade_plain_hits}};
    bool has_memory = shadow_queue_init(&self.shadows, job->scene->lights.count);
    for (size_t i = first; has_memory && i < end; i++) {
        self.left = cell_layout_edge(&job->tiles, 0, (uint32_t)(i % job->tiles.counts[0]));
        self.top = cell_layout_edge(&job->tiles, 1, (uint32_t)(i / job->tiles.counts[0]));
        shade_tile(&self);
    }
    has_memory &= shadow_queue_clear(&self.shadows);
    has_memory &= array_clear(&self.finder.pending);
    has_memory &= array_clear(&self.contributions);
    has_memory &= array_clear(&self.fragments);
    if (!has_memory)
        job->lacks_memory = true;
}

bool picture_shade(const picture *self, const lit_scene *scene)
{
    enum { TILES_PER_TASK = 8 };
    probe_grid probes;
    picture_job job = {self, scene, &probes, cell_layout_make(scene, TILE_SIDE, 0)};
    job.lacks_memory = !probes_trace(&probes, scene) || !probes_filter(&probes, scene);
    if (!job.lacks_memory)
        scene->ctx.tools->parallel_for((size_t)job.tiles.counts[0] * job.tiles.counts[1], TILES_PER_TASK, shade_tiles,
                                       &job);
    probes_clear(&probes);
    if (job.lacks_memory)
        scene->ctx.drw->fail(scene->ctx.frame, "there is not enough memory");
    return !job.lacks_memory;
}
