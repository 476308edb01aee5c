#include "engines/eevee/surfaces.h"

enum { MAX_DEPTH = 16, EXTRA_SAMPLES = 3 };

#define FAINT_ALBEDO 0.25F    /* A sharp lobe with less is not supersampled. */
#define MIN_RAY_WEIGHT 0.004F /* A sharp lobe with less of a pixel gets no ray. */

typedef struct {
    view_path path;
    ray ray;
    gesso_hit fragment; /* Of an extra sample: the hit that it takes if it finds no other on that instance. */
} pending_ray;

/* The angle that a pixel spans. */
static float pixel_spread(const gesso_frame_info *info)
{
    return info->perspective ? (info->window[3] - info->window[2]) / (float)info->frame_size[1] : 0;
}

static inline void push_ray(surface_finder *self, const surface *from, view_path path, vec direction, bool transmitted)
{
    if (!array_reserve(&self->pending, 1, sizeof(pending_ray)))
        return;
    path.depth++;
    pending_ray *added = (pending_ray *)self->pending.items + self->pending.count++;
    *added = (pending_ray){path};
    ray_start(&added->ray, &from->place, direction, transmitted);
    added->ray.flags = RAY_FINDS_BLENDED | (path.has_turned ? 0 : RAY_FROM_CAMERA);
}

static inline bool is_mirror_or_glass(const surface *self)
{
    bool found = false;
    for (uint32_t i = 1; i < self->lobe_count; i++)
        found |= largest(self->lobes[i].albedo) * self->lobes[i].sharpness >= FAINT_ALBEDO;
    return found;
}

/* Shares a fragment's weight with rays that come back to it around the pixel's centre, to anti-alias what it shows. */
static void supersample(surface_finder *self, surface *at, const gesso_hit *hit)
{
    const float backing_off = 4; /* In widths of the pixel. */
    basis ring = footprint_ring(&at->place, at->to_eye, at->path.width);
    if (!array_reserve(&self->pending, EXTRA_SAMPLES, sizeof(pending_ray)))
        return;
    at->path.weight /= EXTRA_SAMPLES + 1;
    at->path.faint_gain = EXTRA_SAMPLES + 1;
    for (int i = 0; i < EXTRA_SAMPLES; i++) {
        vec turn = cos_sin(((float)i + 0.15F) / EXTRA_SAMPLES);
        vec target = at->place.position + ring.x * turn[0] + ring.y * turn[1];
        vec direction = self->scene->info->perspective ? unit(target - self->scene->ctx.eye) : -at->to_eye;
        float distance = backing_off * at->path.width + at->place.clearance;
        pending_ray *added = (pending_ray *)self->pending.items + self->pending.count++;
        *added = (pending_ray){at->path,
                               {target - direction * distance, direction, .end = 2 * distance,
                                .flags = RAY_FROM_CAMERA | RAY_FINDS_BLENDED},
                               *hit};
        added->path.faint_gain = 0;
    }
}

static inline float add_in_quadrature(float a, float b)
{
    return sqrtf(a * a + b * b);
}

/* Sends a ray for each colour channel, refracted by that channel's index. */
static void disperse(surface_finder *self, const surface *at, const lobe *part, view_path path, float ior,
                     float dispersion)
{
    vec weight = path.weight;
    for (int channel = 0; channel < 3; channel++) {
        float own_ior = bsdf_dispersed_ior(ior, dispersion, channel);
        vec direction = lobe_sharp_direction(part, &at->bsdf, at->bsdf.glass.eta > 1 ? own_ior : 1 / own_ior);
        path.channel = (int8_t)channel;
        path.weight = (vec){0};
        path.weight[channel] = weight[channel];
        if (weight[channel] > 0)
            push_ray(self, at, path, direction, dot(direction, at->bsdf.axes.z) < 0);
    }
}

/* A shading normal can send a ray to the wrong side of the triangle. It is turned back just enough. */
static inline vec keep_to_side(vec direction, vec normal)
{
    const float min_cosine = 0.01F;
    return unit(direction + normal * most(min_cosine - dot(direction, normal), 0));
}

static void follow_lobe(surface_finder *self, const surface *at, lobe *part, const gesso_material *material,
                        const gesso_material_extras *extras)
{
    view_path path = at->path;
    path.weight *= part->albedo * part->sharpness;
    bool is_faint = largest(part->albedo) * part->sharpness < FAINT_ALBEDO;
    if (is_faint && path.faint_gain == 0)
        return;
    if (is_faint) {
        path.weight *= path.faint_gain;
        path.faint_gain = 1;
    }
    if (!(largest(path.weight) > MIN_RAY_WEIGHT) || path.depth >= MAX_DEPTH || at->is_catcher) {
        part->own_probes *= 1 - part->sharpness;
        part->sharpness = 0;
        return;
    }
    bool refracts = part->layer == LOBE_GLASS;
    path.alpha = add_in_quadrature(path.alpha, part->roughness * part->roughness);
    path.has_reflected |= part->kind == GLOSSY_LOBE;
    path.has_turned |= part->kind == GLOSSY_LOBE || refracts;
    if (refracts)
        path.absorption = at->absorption_behind;
    if (refracts && extras->dispersion > 0 && path.channel == ANY_CHANNEL) {
        disperse(self, at, part, path, material->ior, extras->dispersion);
        return;
    }
    vec direction = -at->to_eye;
    if (part->kind == GLOSSY_LOBE || refracts)
        direction = keep_to_side(lobe_sharp_direction(part, &at->bsdf, refracts ? at->bsdf.glass.eta : 1),
                                 part->is_behind ? -at->place.face_normal : at->place.face_normal);
    push_ray(self, at, path, direction, part->is_behind);
}

/*
 * A pixel is shaded at one point, though the normals of a small curved object turn within it. Roughness stands in for
 * them: Kaplanyan et al., "Filtering Distributions of Normals for Shading Antialiasing", 2016. The curvature is taken
 * to be that of a ball of the object's size.
 */
static inline void roughen_by_curvature(gesso_material *material, const surface *self, const instance_traits *traits)
{
    vec tilt = vec_from(material->normal) - self->place.face_normal;
    if (!(dot(tilt, tilt) > FLAT_TILT_SQUARED))
        return;
    float alpha = least(CURVATURE_DEVIATION * self->path.width / largest(traits->half_size), MAX_CURVATURE_ALPHA);
    float roughness = clamp(material->roughness, 0, 1);
    material->roughness = sqrtf(add_in_quadrature(roughness * roughness, alpha));
    if (material->clearcoat > 0) {
        roughness = clamp(material->clearcoat_roughness, 0, 1);
        material->clearcoat_roughness = sqrtf(add_in_quadrature(roughness * roughness, alpha));
    }
}

/* From 0 to 1: whether a blurred reflection would be noticed. A faint one on a small object is not worth its probes. */
static inline float reflection_visibility(const lobe *part, const surface *at, const instance_traits *traits)
{
    float size = largest(traits->half_size) / at->path.width;
    return clamp(2 * size * largest(part->albedo) / NOTICED_REFLECTION - 1, 0, 1);
}

/* The host has weighed its fragments by their alpha. What a ray hits, the ray goes on through in part. */
static void pass_through_alpha(surface_finder *self, surface *at, const gesso_hit *hit)
{
    float alpha = ray_opacity_at(self->scene, hit);
    view_path rest = at->path;
    rest.weight *= 1 - alpha;
    at->path.weight *= alpha;
    if (largest(rest.weight) > MIN_RAY_WEIGHT && rest.depth < MAX_DEPTH)
        push_ray(self, at, rest, -at->to_eye, true);
}

static inline void make_surface(surface_finder *self, uint32_t index, const gesso_point *point,
                                gesso_material *material, surface *made)
{
    const lit_scene *scene = self->scene;
    const gesso_hit *hit = &self->hits[index];
    const instance_traits *traits = traits_of(scene, hit->instance);
    made->path = self->paths[index];
    made->place = ray_source_at(scene, hit->instance, point);
    made->to_eye = -vec_from(hit->direction);
    made->is_catcher = traits->catcher && !made->path.has_reflected;
    if (made->path.depth > 0 && !traits->opaque)
        pass_through_alpha(self, made, hit);
    made->emission = scene->world_and_emitters ? clamped(vec_from(material->emission), MAX_RADIANCE) : (vec){0};
    made->occlusion = clamp(material->occlusion, 0, 1);
    made->lobe_count = 0;
    if (traits->features & GESSO_MATERIAL_UNLIT) {
        made->bsdf.albedo = clamped(vec_from(material->base_color), 1);
        return;
    }

    roughen_by_curvature(material, made, traits);
    gesso_material_extras extras = {0};
    if (traits->features & BSDF_EXTRA_FEATURES) {
        scene->ctx.scene->extras(scene->ctx.frame, hit, 1, &extras);
        if (made->path.channel != ANY_CHANNEL)
            material->ior = bsdf_dispersed_ior(material->ior, extras.dispersion, made->path.channel);
        bsdf_make_with_extras(&made->bsdf, &scene->tables, material, &extras, made->to_eye, point->front);
    } else {
        bsdf_make(&made->bsdf, &scene->tables, material, made->to_eye, point->front);
    }
    made->emission *= made->bsdf.coat_transmittance;
    bool enters_volume = made->bsdf.probabilities[LOBE_GLASS] > 0 && point->front;
    made->absorption_behind = enters_volume ? volume_absorption(material) : (vec){0};
    made->lobe_count = lobes_of(&made->bsdf, &scene->quality, made->lobes);
    bool fills_pixel = made->path.depth == 0 && made->path.faint_gain == 1 && made->path.weight[0] > 0.5F;
    if (self->supersamples && fills_pixel && !made->is_catcher && is_mirror_or_glass(made))
        supersample(self, made, hit);
    for (lobe *each = made->lobes + 1; each < made->lobes + made->lobe_count; each++) {
        if (each->sharpness > 0)
            follow_lobe(self, made, each, material, &extras);
        if (each->kind == GLOSSY_LOBE)
            each->own_probes *= reflection_visibility(each, made, traits);
    }
}

HOT static void visit_batch(surface_finder *self)
{
    const context *ctx = &self->scene->ctx;
    gesso_point points[SURFACE_BATCH];
    gesso_material materials[SURFACE_BATCH];
    surface surfaces[SURFACE_BATCH];
    uint32_t count = self->count;
    if (count == 0 || !ctx->scene->points(ctx->frame, self->hits, count, GESSO_WHOLE_MATERIAL, points, materials))
        count = 0;
    for (uint32_t i = 0; i < count && self->scene->has_glsl; i++)
        if (self->paths[i].depth == 0)
            self->scene->fragments->apply_glsl(ctx->frame, self->paths[i].x, self->paths[i].y, self->hits[i].instance,
                                               &materials[i]);
    uint32_t taken = self->take && count > 0
                         ? self->take(self->user, &(hit_batch){count, self->paths, self->hits, points, materials})
                         : 0;
    uint32_t made = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!(taken >> i & 1))
            make_surface(self, i, &points[i], &materials[i], &surfaces[made++]);
    self->count = 0;
    if (made > 0)
        self->visit(self->user, surfaces, made);
}

static void trace_pending_ray(surface_finder *self)
{
    pending_ray next = ((pending_ray *)self->pending.items)[--self->pending.count];
    gesso_hit *hit = &self->hits[self->count];
    bool has_hit = ray_intersect(self->scene, &next.ray, hit);
    if (next.path.depth == 0) {
        if (!has_hit || hit->instance != next.fragment.instance)
            *hit = next.fragment;
        hit->width = next.path.width;
        self->paths[self->count++] = next.path;
        return;
    }
    bool is_hole = has_hit && !next.path.has_turned && traits_of(self->scene, hit->instance)->holdout;
    if (!has_hit || is_hole) {
        next.path.is_held_out = is_hole;
        if (self->escape)
            self->escape(self->user, &next.path, next.ray.direction);
        return;
    }
    next.path.width += next.ray.end * (pixel_spread(self->scene->info) + most(next.path.alpha - 2 * GGX_MIN_ALPHA, 0));
    next.path.weight *= volume_transmittance(next.path.absorption, next.ray.end);
    hit->width = next.path.width;
    self->paths[self->count++] = next.path;
}

/* Follows rays, the latest first, until fewer than `left` are pending. */
static void follow_rays(surface_finder *self, uint32_t left)
{
    while (self->pending.count >= left) {
        while (self->pending.count > 0 && self->count < SURFACE_BATCH)
            trace_pending_ray(self);
        visit_batch(self);
    }
}

void surfaces_add(surface_finder *self, const gesso_hit *hit, float weight, uint32_t x, uint32_t y, bool mark)
{
    self->hits[self->count] = *hit;
    self->paths[self->count++] =
        (view_path){(vec){1, 1, 1} * weight, .width = hit->width,    .faint_gain = 1, .x = (uint16_t)x,
                    .y = (uint16_t)y,        .channel = ANY_CHANNEL, .mark = mark};
    if (self->count == SURFACE_BATCH) {
        visit_batch(self);
        follow_rays(self, SURFACE_BATCH);
    }
}

void surfaces_finish(surface_finder *self)
{
    visit_batch(self);
    follow_rays(self, 1);
}
