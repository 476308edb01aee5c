#include "engines/tracer/lights.h"

#include "engines/tracer/angles.h"
#include "engines/tracer/geometry.h"

static inline float world_weight(const lights *self, const receiver *to)
{
    float behind = to->behind < 0 ? environment_weight(&self->world, -to->normal) : 0;
    return (environment_weight(&self->world, to->normal) + behind) * (to->matte + 0.5F * to->gloss);
}

static inline float sun_weight(const lamp *sun, const receiver *to)
{
    return brightness(sun->color) * receiver_weight(to, -dot(sun->direction, to->normal),
                                                    -dot(sun->direction, to->mirrored), sqrtf(2 * sun->depth));
}

/* The radiance of a cone of this depth that gives an irradiance of 1, over the density of its directions. */
static inline float cone_light(float depth)
{
    return 2 / (2 - depth);
}

static inline void aim_at_cone(light_sample *sample, float depth, float chance, vec random)
{
    sample->light *= cone_light(depth) / chance;
    sample->density = depth > 0 && sample->shadow ? chance / (2 * PI * depth) : 0;
    if (depth > 0) {
        basis axes = basis_around(sample->direction);
        sample->direction = out_of_basis(&axes, in_cone(depth, random[0], random[1]));
    }
}

/* Its irradiance, as KHR_lights_punctual recommends, and the depth of the cone that it fills. From inside that is 0. */
static inline vec lamp_light(const lamp *self, vec from, vec *direction, float *depth)
{
    vec apart = self->position - from;
    float squared = most(dot(apart, apart), 1e-12F), inverse = 1 / squared, faded = squared * self->fading,
          covered = self->radius * self->radius * inverse;
    *direction = apart * sqrtf(inverse);
    *depth = covered > 0 && covered < 1 ? covered / (1 + sqrtf(1 - covered)) : 0;
    float cone = clamp(self->cone_offset - dot(*direction, self->direction) * self->cone_scale, 0, 1);
    return self->color * (most(1 - faded * faded, 0) * cone * cone * (covered > 1 ? inverse / covered : inverse));
}

static inline void aim_at_lamp(const lamp *self, vec from, float chance, vec random, light_sample *sample)
{
    float depth;
    sample->light = lamp_light(self, from, &sample->direction, &depth);
    sample->shadow = self->shadow;
    sample->target = self->position;
    aim_at_cone(sample, depth, chance, random);
    if (depth > 0) {
        float along = dot(self->position - from, sample->direction);
        vec aside = self->position - from - sample->direction * along;
        sample->target =
            from + sample->direction * (along - sqrtf(most(self->radius * self->radius - dot(aside, aside), 0)));
    }
}

static float triangle_density(const gesso_point *point, vec apart)
{
    float squared = dot(apart, apart);
    return squared * sqrtf(squared) / most(point->area * fabsf(dot(vec_from(point->face_normal), apart)), 1e-30F);
}

/* Heitz, "A Low-Distortion Map Between Triangle and Square", 2019. The material needs the direction to the point. */
static bool aim_at_triangle(const context *ctx, gesso_hit hit, vec from, float chance, vec random, light_sample *sample)
{
    float shift = least(random[0], random[1]) / 2;
    hit.weights[0] = random[0] - shift, hit.weights[1] = random[1] - shift;
    gesso_point point;
    gesso_material material;
    ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, NULL);
    vec position = context_place(ctx, point.position);
    sample->direction = unit(position - from);
    for (int i = 0; i < 3; i++)
        hit.direction[i] = sample->direction[i];
    ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, &material);
    sample->density = chance * triangle_density(&point, position - from);
    sample->light = clamped(vec_from(material.emission), 1e20F) * (clamp(material.alpha, 0, 1) / sample->density);
    sample->target = position + vec_from(point.face_normal) *
                                    (2 * geometry_margin(position, &point) + 2e-6F * length(position - from));
    return sample->density > 0;
}

HOT void lights_weigh(const lights *self, departure *from, float count, light_odds *odds)
{
    odds->near = light_tree_weigh(&self->tree, &from->to, odds->branches);
    odds->world = world_weight(self, &from->to);
    odds->total = odds->near + odds->world;
    for (uint32_t i = 0; i < self->sun_count; i++)
        odds->total += sun_weight(&self->suns[i], &from->to);
    from->scale = odds->total > 1e-30F ? count / odds->total : 0;
}

HOT bool lights_sample(const lights *self, const context *ctx, const departure *from, const light_odds *odds,
                       vec random, const gesso_hit *when, environment_draw *draw, light_sample *sample)
{
    const receiver *to = &from->to;
    float near = odds->near, world = odds->world;
    double choice = ((double)random[2] + random[3] * 0x1p-24) * odds->total;
    sample->shadow = true;
    sample->in_world = NULL;
    sample->distant = !(choice < near);
    if (!sample->distant) {
        float weights[TREE_WIDTH];
        memcpy(weights, odds->branches, sizeof weights);
        uint32_t id = light_tree_pick(&self->tree, to, weights, choice, &near);
        if (!(near * from->scale > 0))
            return false;
        if (id < self->lamp_count)
            return aim_at_lamp(&self->lamps[id], to->position, near * from->scale, random, sample), true;
        const emitting_triangle *source = &self->triangles[id - self->lamp_count];
        return aim_at_triangle(
            ctx, (gesso_hit){source->instance, source->triangle, .shutter = when->shutter, .time = when->time},
            to->position, near * from->scale, random, sample);
    }
    if ((choice -= near + world) < 0) {
        draw->u = random[0], draw->v = random[1], draw->share = world * from->scale;
        sample->in_world = draw;
        return true;
    }
    for (const lamp *sun = self->suns; sun < self->suns + self->sun_count && from->scale > 0; sun++) {
        float weight = sun_weight(sun, to);
        if ((choice -= weight) >= 0)
            continue;
        sample->direction = -sun->direction, sample->light = sun->color, sample->shadow = sun->shadow;
        aim_at_cone(sample, sun->depth, weight * from->scale, random);
        return true;
    }
    return false;
}

static inline vec met_cone(const departure *from, vec irradiance, float depth, float weight)
{
    float density = 1 / (2 * PI * depth);
    return irradiance * (cone_light(depth) * density * balance(from->density, weight * from->scale * density));
}

HOT vec lights_beyond(const lights *self, const departure *from, const environment_draw *world)
{
    vec sum = environment_light(world->place);
    if (from->density == 0)
        return sum;
    sum *= balance(from->density, world->density * world_weight(self, &from->to) * from->scale);
    for (const lamp *sun = self->suns; sun < self->suns + self->sun_count; sun++) {
        vec chord = world->direction + sun->direction;
        if (dot(chord, chord) < 2 * sun->depth && sun->shadow)
            sum += met_cone(from, sun->color, sun->depth, sun_weight(sun, &from->to));
    }
    return sum;
}

typedef struct {
    vec sum;
    const lights *lights;
    const departure *from;
} meeting;

static void meet_lamp(void *data, uint32_t id)
{
    meeting *self = data;
    vec direction;
    float depth;
    vec irradiance = lamp_light(&self->lights->lamps[id], self->from->to.position, &direction, &depth);
    if (depth > 0)
        self->sum +=
            met_cone(self->from, irradiance, depth, light_tree_share(&self->lights->tree, &self->from->to, id));
}

vec lights_along(const lights *self, const departure *from, vec origin, vec direction, float end)
{
    meeting met = {.lights = self, .from = from};
    light_tree_trace(&self->tree, origin, direction, end, meet_lamp, &met);
    return met.sum;
}

float lights_weigh_emitter(const lights *self, const departure *from, const gesso_hit *hit, const gesso_point *point,
                           vec position)
{
    const uint32_t *ids = self->ids[hit->instance];
    if (from->density == 0 || !ids || !ids[hit->triangle])
        return 1;
    return balance(from->density, light_tree_share(&self->tree, &from->to, ids[hit->triangle] - 1) * from->scale *
                                      triangle_density(point, position - from->to.position));
}
