/*
 * Collects the scene's suns, lamps and emitting triangles into a `lights`, and builds the light tree over them. They
 * are kept until the scene's serial changes, unless one of them is animated.
 */
#include "engines/tracer/lights.h"

#include "engines/tracer/area_lights.h"

#include <stdlib.h>

/* Emitting triangles beyond this many stay out of the tree, and only scattered rays find them. */
enum { MAX_TRIANGLES = 1 << 20 };

/* Frees all but the environment, which has a serial of its own. */
static void free_collected(lights *self)
{
    for (uint32_t i = 0; self->triangle_ids && i < self->instance_count; i++)
        free(self->triangle_ids[i]);
    free(self->triangle_ids);
    free(self->instance_links);
    for (uint32_t i = 0; i < self->sun_count; i++)
        free(self->suns[i].steps);
    for (uint32_t i = 0; i < self->lamp_count; i++)
        free(self->lamps[i].steps);
    free(self->suns);
    free(self->lamps);
    free(self->triangles);
    light_tree_clear(&self->tree);
    *self = (lights){.environment = self->environment};
}

/* Sets the fields that only a rectangle or a disk has. Its intensity falls with the cosine to its axis. */
static void shape_area_light(analytic_light *self, const gesso_light *source)
{
    if (source->kind == GESSO_RECT) {
        self->tangent = unit(vec_from(source->half_sides[0]));
        for (int side = 0; side < 2; side++)
            self->half_size[side] = length(vec_from(source->half_sides[side]));
        self->radius = hypotf(self->half_size[0], self->half_size[1]);
    } else {
        self->tangent = basis_around(self->direction).x;
        for (int side = 0; side < 2; side++)
            self->half_size[side] = source->radius;
    }
    self->cone_scale = 1;
    self->cone_offset = 0;
}

static analytic_light convert_light(const context *ctx, const gesso_light *source)
{
    float half_angle_sine = sinf(least(source->radius, PI / 2) / 2);
    analytic_light self = {.position = context_place(ctx, source->position),
                           .direction = vec_from(source->direction),
                           .color = clamped(vec_from(source->color), MAX_RADIANCE),
                           .radius = source->radius,
                           .cap_height = 2 * half_angle_sine * half_angle_sine,
                           .cone_offset = 1,
                           .kind = source->kind,
                           .casts_shadow = source->shadow,
                           .group = source->group,
                           .link = source->link};
    if (is_area_light(&self))
        shape_area_light(&self, source);
    if (source->range > 0)
        self.inverse_range_squared = least(1 / (source->range * source->range), 1e18F);
    if (source->kind == GESSO_SPOT) {
        /* The reference code of KHR_lights_punctual. */
        self.cone_scale = 1 / most(cosf(source->inner_angle) - cosf(source->outer_angle), 1e-3F);
        self.cone_offset = -cosf(source->outer_angle) * self.cone_scale;
    }
    return self;
}

/* Gives light `index` its steps of motion. False if memory runs out. */
static bool add_steps(analytic_light *self, const context *ctx, uint32_t index)
{
    uint32_t count = ctx->scene->info(ctx->frame)->steps;
    self->steps = context_allocate(ctx, count, sizeof *self->steps);
    if (!self->steps)
        return false;
    self->step_count = count;
    gesso_light step;
    for (uint32_t i = 0; i < count; i++)
        self->steps[i] = ctx->scene->light_step(ctx->frame, index, i, &step) ? convert_light(ctx, &step) : *self;
    return true;
}

/* A lamp's intensity along its axis. */
static float lamp_power(const analytic_light *lamp)
{
    return brightness(lamp->color) * (is_area_light(lamp) ? area_light_area(lamp) : 1);
}

/* The emitter of a lamp that moves holds it at every step, and shines all round. */
static emitter lamp_emitter(const analytic_light *lamp, uint32_t id)
{
    emitter self = {.center = lamp->position,
                    .axis = lamp->direction,
                    .radius = lamp->radius,
                    .power = lamp_power(lamp),
                    .cone_scale = lamp->steps ? 0 : lamp->cone_scale,
                    .cone_offset = lamp->steps ? 1 : lamp->cone_offset,
                    .can_be_hit = lamp->radius > 0 && lamp->casts_shadow,
                    .links = lamp->link,
                    .id = id};
    for (uint32_t i = 0; i < lamp->step_count; i++) {
        const analytic_light *step = &lamp->steps[i];
        self.radius = most(self.radius, length(step->position - self.center) + step->radius);
        self.power = most(self.power, lamp_power(step));
    }
    return self;
}

/* False if memory runs out. */
static bool add_instance_links(lights *self, const context *ctx)
{
    self->instance_links = context_allocate(ctx, self->instance_count, sizeof *self->instance_links);
    gesso_instance instance;
    for (uint32_t i = 0; self->instance_links && ctx->scene->instance(ctx->frame, i, &instance); i++)
        self->instance_links[i] = instance.light_links;
    return self->instance_links != NULL;
}

/* False if memory runs out. */
static bool add_suns_and_lamps(lights *self, const context *ctx, emitter *emitters)
{
    bool has_motion_blur = ctx->scene->info(ctx->frame)->steps > 1;
    bool has_links = false;
    gesso_light source;
    for (uint32_t i = 0; ctx->scene->light(ctx->frame, i, &source); i++) {
        analytic_light light = convert_light(ctx, &source);
        has_links |= source.link != 0;
        if (source.animated)
            self->serial = 0;
        if (source.animated && has_motion_blur && !add_steps(&light, ctx, i))
            return false;
        if (source.kind == GESSO_DIRECTIONAL) {
            self->suns[self->sun_count++] = light;
            continue;
        }
        uint32_t id = self->lamp_count++;
        self->lamps[id] = light;
        emitters[id] = lamp_emitter(&light, id);
    }
    return !has_links || add_instance_links(self, ctx);
}

/* A point of a triangle, at the middle of the shutter's time. */
static gesso_hit hit_on(emitting_triangle source, const float weights[2])
{
    return (gesso_hit){
        source.instance, source.triangle, {weights[0], weights[1]}, .direction = {0, 0, -1}, .shutter = 0.5F};
}

/* The emission may be textured, so the power is estimated at the centres of the triangle's four quarters. */
static float triangle_power(const context *ctx, emitting_triangle source)
{
    static const float centers[4][2] = {{0.33F, 0.33F}, {0.17F, 0.17F}, {0.66F, 0.17F}, {0.17F, 0.66F}};
    float power = 0;
    for (int i = 0; i < 4; i++) {
        gesso_hit hit = hit_on(source, centers[i]);
        gesso_point point;
        gesso_material material;
        ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, &material);
        float radiance = brightness(clamped(vec_from(material.emission), MAX_RADIANCE));
        power += radiance * clamp(material.alpha, 0, 1) * point.area / 4;
    }
    return power;
}

static emitter triangle_emitter(const context *ctx, emitting_triangle source, uint32_t id)
{
    static const float corner_weights[3][2] = {{0, 0}, {1, 0}, {0, 1}};
    vec corners[3];
    for (int i = 0; i < 3; i++) {
        gesso_hit hit = hit_on(source, corner_weights[i]);
        gesso_point point;
        ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, NULL);
        corners[i] = context_place(ctx, point.position);
    }
    emitter self = {.center = (corners[0] + corners[1] + corners[2]) / 3,
                    .axis = unit(cross(corners[1] - corners[0], corners[2] - corners[0])),
                    .power = triangle_power(ctx, source),
                    .cone_scale = 1,
                    .two_sided = true,
                    .id = id};
    for (int i = 0; i < 3; i++)
        self.radius = most(self.radius, length(corners[i] - self.center));
    return self;
}

/* The number of an instance's triangles, if it emits and they are no more than `room`. Otherwise zero. */
static uint32_t count_emitting(const context *ctx, const gesso_instance *instance, uint32_t room)
{
    gesso_mesh mesh;
    if (!instance->emits || !ctx->scene->mesh(ctx->frame, instance->mesh, &mesh))
        return 0;
    return mesh.triangle_count <= room ? mesh.triangle_count : 0;
}

/* Appends the triangles that have any power to the lamps' emitters. Returns the number of all emitters. */
static uint32_t add_triangles(lights *self, const context *ctx, emitter *emitters)
{
    uint32_t id = self->lamp_count;
    uint32_t room = MAX_TRIANGLES;
    gesso_instance instance;
    for (uint32_t i = 0; ctx->scene->instance(ctx->frame, i, &instance); i++) {
        uint32_t count = count_emitting(ctx, &instance, room);
        if (count == 0)
            continue;
        self->triangle_ids[i] = context_allocate(ctx, count, sizeof(uint32_t));
        if (!self->triangle_ids[i] || instance.animated)
            self->serial = 0;
        if (!self->triangle_ids[i])
            continue;
        room -= count;
        for (uint32_t triangle = 0; triangle < count; triangle++) {
            emitting_triangle source = {i, triangle};
            emitters[id] = triangle_emitter(ctx, source, id);
            self->triangles[id - self->lamp_count] = source;
            if (emitters[id].power > 0) {
                self->triangle_ids[i][triangle] = id + 1;
                id++;
            }
        }
    }
    return id;
}

static bool collect(lights *self, const context *ctx)
{
    const gesso_scene_info *info = ctx->scene->info(ctx->frame);
    uint32_t triangle_count = 0;
    bool anchor_is_fixed = false; /* With no static instance, the origin of all positions follows the camera. */
    gesso_instance instance;
    for (uint32_t i = 0; ctx->scene->instance(ctx->frame, i, &instance); i++) {
        triangle_count += count_emitting(ctx, &instance, MAX_TRIANGLES - triangle_count);
        anchor_is_fixed |= !instance.animated;
    }
    free_collected(self);
    self->serial = anchor_is_fixed ? info->serial : 0;
    self->instance_count = info->instance_count;
    self->suns = context_allocate(ctx, info->light_count, sizeof(analytic_light));
    self->lamps = context_allocate(ctx, info->light_count, sizeof(analytic_light));
    self->triangles = context_allocate(ctx, triangle_count, sizeof(emitting_triangle));
    self->triangle_ids = context_allocate(ctx, info->instance_count, sizeof(uint32_t *));
    emitter *emitters = context_allocate(ctx, info->light_count + triangle_count, sizeof(emitter));

    bool succeeded = self->suns && self->lamps && self->triangles && self->triangle_ids && emitters &&
                     add_suns_and_lamps(self, ctx, emitters);
    if (succeeded) {
        uint32_t emitter_count = add_triangles(self, ctx, emitters);
        succeeded = light_tree_build(&self->tree, ctx, emitters, emitter_count);
    }
    free(emitters);
    if (!succeeded)
        self->serial = 0;
    return succeeded;
}

static bool any_can_be_hit(const lights *self)
{
    bool found = self->environment.width > 1 || largest(vec_from(self->environment.pixels)) > 0;
    found |= self->tree.has_hittable_lamps;
    for (uint32_t i = 0; i < self->sun_count; i++)
        found |= self->suns[i].cap_height > 0;
    for (uint32_t i = 0; i < self->instance_count; i++)
        found |= self->triangle_ids[i] != NULL;
    return found;
}

bool lights_update(lights *self, const context *ctx)
{
    if (!environment_update(&self->environment, ctx))
        return false;
    if (self->serial != ctx->scene->info(ctx->frame)->serial && !collect(self, ctx))
        return false;
    self->can_be_hit = any_can_be_hit(self);
    return true;
}

void lights_clear(lights *self)
{
    free_collected(self);
    environment_clear(&self->environment);
}
