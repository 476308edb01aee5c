/* Finds the scene's lights and emitting triangles. */
#include "engines/tracer/lights.h"

#include <stdlib.h>

/* Any more are only met by chance. */
enum { MOST_TRIANGLES = 1 << 20 };

static void forget_scene(lights *self)
{
    for (uint32_t i = 0; self->ids && i < self->instance_count; i++)
        free(self->ids[i]);
    free(self->ids);
    free(self->suns);
    free(self->lamps);
    free(self->triangles);
    light_tree_clear(&self->tree);
    *self = (lights){self->world};
}

static lamp read_lamp(const context *ctx, const gesso_light *source)
{
    float half_sine = sinf(least(source->radius, PI / 2) / 2);
    lamp self = {context_place(ctx, source->position),
                 vec_from(source->direction),
                 clamped(vec_from(source->color), 1e20F),
                 source->radius,
                 2 * half_sine * half_sine,
                 source->range > 0 ? least(1 / (source->range * source->range), 1e18F) : 0,
                 .cone_offset = 1,
                 .shadow = source->shadow};
    if (source->kind == GESSO_SPOT) {
        self.cone_scale = 1 / most(cosf(source->inner_angle) - cosf(source->outer_angle), 1e-3F);
        self.cone_offset = -cosf(source->outer_angle) * self.cone_scale;
    }
    return self;
}

static void add_lamps(lights *self, const context *ctx, emitter *emitters)
{
    gesso_light source;
    for (uint32_t i = 0; ctx->scene->light(ctx->frame, i, &source); i++) {
        lamp each = read_lamp(ctx, &source);
        self->serial = source.animated ? 0 : self->serial;
        if (source.kind == GESSO_DIRECTIONAL) {
            self->suns[self->sun_count++] = each;
            continue;
        }
        emitters[self->lamp_count] = (emitter){each.position,
                                               each.direction,
                                               each.radius,
                                               brightness(each.color),
                                               each.cone_scale,
                                               each.cone_offset,
                                               .is_ball = each.radius > 0 && each.shadow,
                                               .id = self->lamp_count};
        self->lamps[self->lamp_count++] = each;
    }
}

/* Its power is judged from a few points. */
static emitter measure_triangle(const context *ctx, gesso_hit hit)
{
    static const float places[][2] = {{0, 0},         {1, 0},         {0, 1},        {0.33F, 0.33F},
                                      {0.17F, 0.17F}, {0.66F, 0.17F}, {0.17F, 0.66F}};
    emitter self = {.scale = 1, .both_ways = true};
    vec corners[3];
    for (int i = 0; i < 7; i++) {
        gesso_point point;
        gesso_material material;
        hit.weights[0] = places[i][0], hit.weights[1] = places[i][1];
        ctx->scene->points(ctx->frame, &hit, 1, GESSO_EMISSION, &point, i < 3 ? NULL : &material);
        if (i < 3)
            corners[i] = context_place(ctx, point.position);
        else
            self.power +=
                brightness(clamped(vec_from(material.emission), 1e20F)) * clamp(material.alpha, 0, 1) * point.area / 4;
    }
    self.center = (corners[0] + corners[1] + corners[2]) / 3;
    self.axis = unit(cross(corners[1] - corners[0], corners[2] - corners[0]));
    for (int i = 0; i < 3; i++)
        self.radius = most(self.radius, length(corners[i] - self.center));
    return self;
}

/* How many of an instance's triangles to look at, if there is room for so many. */
static uint32_t emitting_count(const context *ctx, uint32_t index, uint32_t room, gesso_instance *instance)
{
    gesso_mesh mesh;
    return ctx->scene->instance(ctx->frame, index, instance) && instance->emits &&
                   ctx->scene->mesh(ctx->frame, instance->mesh, &mesh) && mesh.triangle_count <= room
               ? mesh.triangle_count
               : 0;
}

/* Returns the number of all emitters. */
static uint32_t add_triangles(lights *self, const context *ctx, emitter *emitters)
{
    uint32_t id = self->lamp_count, room = MOST_TRIANGLES;
    for (uint32_t i = 0; i < self->instance_count; i++) {
        gesso_instance instance;
        uint32_t count = emitting_count(ctx, i, room, &instance);
        if (!count || !(self->ids[i] = context_allocate(ctx, count, sizeof(uint32_t))))
            continue;
        room -= count;
        self->serial = instance.animated ? 0 : self->serial;
        for (uint32_t triangle = 0; triangle < count; triangle++) {
            emitters[id] = measure_triangle(ctx, (gesso_hit){i, triangle, .direction = {0, 0, -1}, .shutter = 0.5F});
            emitters[id].id = id;
            self->triangles[id - self->lamp_count] = (emitting_triangle){i, triangle};
            if (emitters[id].power > 0)
                self->ids[i][triangle] = ++id;
        }
    }
    return id;
}

static bool gather(lights *self, const context *ctx)
{
    const gesso_scene_info *info = ctx->scene->info(ctx->frame);
    uint32_t count = 0;
    bool anchored = false;
    for (uint32_t i = 0; i < info->instance_count; i++) {
        gesso_instance instance = {0};
        count += emitting_count(ctx, i, MOST_TRIANGLES - count, &instance);
        anchored |= !instance.animated;
    }
    forget_scene(self);
    self->serial = anchored ? info->serial : 0;
    self->instance_count = info->instance_count;
    self->suns = context_allocate(ctx, info->light_count, sizeof(lamp));
    self->lamps = context_allocate(ctx, info->light_count, sizeof(lamp));
    self->triangles = context_allocate(ctx, count, sizeof(emitting_triangle));
    self->ids = context_allocate(ctx, info->instance_count, sizeof(uint32_t *));
    emitter *emitters = context_allocate(ctx, info->light_count + count, sizeof(emitter));
    bool fine = self->suns && self->lamps && self->triangles && self->ids && emitters;
    if (fine)
        add_lamps(self, ctx, emitters);
    fine = fine && light_tree_build(&self->tree, ctx, emitters, add_triangles(self, ctx, emitters));
    free(emitters);
    self->serial = fine ? self->serial : 0;
    return fine;
}

bool lights_update(lights *self, const context *ctx)
{
    if (!environment_update(&self->world, ctx) ||
        (self->serial != ctx->scene->info(ctx->frame)->serial && !gather(self, ctx)))
        return false;
    self->can_be_met = self->world.width > 1 || largest(vec_from(self->world.pixels)) > 0 || self->tree.has_balls;
    for (uint32_t i = 0; i < self->sun_count; i++)
        self->can_be_met |= self->suns[i].depth > 0;
    for (uint32_t i = 0; i < self->instance_count; i++)
        self->can_be_met |= self->ids[i] != NULL;
    return true;
}

void lights_clear(lights *self)
{
    forget_scene(self);
    environment_clear(&self->world);
}
