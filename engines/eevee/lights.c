#include "engines/eevee/lights.h"

#include <float.h>
#include <stdlib.h>

static void shape_flat_light(light_source *self, const gesso_light *source)
{
    if (source->kind == GESSO_RECT) {
        self->half_sides[0] = vec_from(source->half_sides[0]);
        self->half_sides[1] = vec_from(source->half_sides[1]);
        self->area = 4 * length(cross(self->half_sides[0], self->half_sides[1]));
        self->radius = length(self->half_sides[0] + self->half_sides[1]);
    } else {
        basis axes = basis_around(self->direction);
        self->half_sides[0] = axes.x * source->radius;
        self->half_sides[1] = axes.y * source->radius;
        self->area = PI * source->radius * source->radius;
    }
}

static light_source convert(const context *ctx, const gesso_light *source, float threshold, bool shadows)
{
    light_source self = {.position = context_place(ctx, source->position),
                         .direction = vec_from(source->direction),
                         .color = vec_from(source->color),
                         .kind = source->kind,
                         .radius = source->radius,
                         .cone_offset = 1,
                         .casts_shadow = shadows && source->shadow,
                         .link = source->link};
    if (source->kind == GESSO_DIRECTIONAL) {
        self.radius = sinf(least(source->radius, PI / 2));
        return self;
    }
    if (source->kind == GESSO_SPOT) {
        self.cone_scale = 1 / most(cosf(source->inner_angle) - cosf(source->outer_angle), 1e-3F);
        self.cone_offset = -cosf(source->outer_angle) * self.cone_scale;
    }
    if (light_is_flat(&self))
        shape_flat_light(&self, source);
    float intensity = largest(self.color) * (light_is_flat(&self) ? self.area : 1);
    float stated_range = source->range > 0 ? least(1 / (source->range * source->range), 1e18F) : 0;
    self.inverse_range_squared = most(threshold / most(intensity, 1), stated_range);
    return self;
}

static void add_suns(light_set *self, const environment *world, bool shadows)
{
    for (const sun *each = world->sky->suns; each < world->sky->suns + world->sky->sun_count; each++)
        self->all[self->count++] = (light_source){.direction = -environment_turn(world, each->direction, 1),
                                                  .color = each->irradiance * world->color,
                                                  .kind = GESSO_DIRECTIONAL,
                                                  .radius = each->sine,
                                                  .cone_offset = 1,
                                                  .casts_shadow = shadows};
}

bool lights_read(light_set *self, const context *ctx, const environment *world, int group)
{
    free(self->all);
    self->all = context_allocate(ctx, (size_t)ctx->scene->info(ctx->frame)->light_count + MAX_SUNS, sizeof *self->all);
    self->count = 0;
    self->may_fill = false;

    if (!self->all)
        return false;
    float threshold = (float)context_param(ctx, "light_threshold");
    bool shadows = context_param(ctx, "shadows") != 0;
    if (group <= 0)
        add_suns(self, world, shadows);
    gesso_light source;
    for (uint32_t i = 0; self->count < MAX_LIGHTS && ctx->scene->light(ctx->frame, i, &source); i++)
        if (group == ALL_LIGHT_GROUPS || source.group == (uint32_t)group)
            self->all[self->count++] = convert(ctx, &source, threshold, shadows);

    for (const light_source *each = self->all; each < self->all + self->count; each++) {
        float widest_sine = each->kind == GESSO_DIRECTIONAL ? each->radius : (float)(each->radius > 0);
        bool may_be_wide = widest_sine > NARROW_SINE;
        self->may_fill |= each->casts_shadow && (may_be_wide || self->count > FEW_LIGHTS);
    }
    lights_near(self, (box){-(vec){FLT_MAX, FLT_MAX, FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}}, &self->everywhere);
    return true;
}

static light_sample sample_flat_light(const light_source *self, const incident_light *incident, vec point, vec place)
{
    vec offset = self->position + self->half_sides[0] * place[0] + self->half_sides[1] * place[1] - point;
    float squared = most(dot(offset, offset), 1e-12F);
    float distance = sqrtf(squared);
    vec direction = offset * (1 / distance);

    /* A small part of the area bounds the weight close to the light. */
    float falloff = self->area * most(-dot(direction, self->direction), 0) / (squared + 0.01F * self->area);
    float weight =
        falloff * incident->fading * brightness(self->color) / most(brightness(incident->irradiance), 1e-30F);
    return (light_sample){direction, distance * SHADOW_RAY_LENGTH, weight};
}

light_sample light_sample_at(const light_source *self, const incident_light *incident, vec point, vec in_disc,
                             vec in_square)
{
    if (light_is_flat(self))
        return sample_flat_light(self, incident, point, self->kind == GESSO_RECT ? in_square : in_disc);

    /* A sun or a sphere fills a cap of directions. The ray ends where it enters the sphere. */
    basis axes = basis_around(incident->direction);
    vec local = in_disc * incident->sine;
    float sine_squared = local[0] * local[0] + local[1] * local[1];
    local[2] = sqrtf(most(1 - sine_squared, 0));
    float half_chord = sqrtf(most(incident->sine * incident->sine - sine_squared, 0));
    float distance = self->kind == GESSO_DIRECTIONAL ? INFINITY : incident->distance * (local[2] - half_chord);
    return (light_sample){out_of_basis(&axes, local), distance * SHADOW_RAY_LENGTH, 1};
}

static void pack(light_packet *packet, const light_source *source, uint32_t index)
{
    bool is_local = source->kind != GESSO_DIRECTIONAL;
    uint32_t lane = packet->count++;
    for (int axis = 0; axis < 3; axis++) {
        packet->position[axis][lane] = is_local ? source->position[axis] : -source->direction[axis];
        packet->direction[axis][lane] = source->direction[axis];
    }
    packet->brightness[lane] = brightness(source->color);
    packet->is_local[lane] = is_local;
    packet->radius[lane] = source->radius;
    packet->area[lane] = source->area;
    packet->inverse_range_squared[lane] = source->inverse_range_squared;
    packet->cone_scale[lane] = source->cone_scale;
    packet->cone_offset[lane] = source->cone_offset;
    packet->indices[lane] = (uint16_t)index;
}

void lights_near(const light_set *self, box region, light_list *list)
{
    list->count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const light_source *source = &self->all[i];
        float distance = box_distance(region, source->position);
        if (distance * distance * source->inverse_range_squared >= 1)
            continue;
        if (list->count == 0 || list->packets[list->count - 1].count == PACKET_LIGHTS)
            list->packets[list->count++] = (light_packet){0};
        pack(&list->packets[list->count - 1], source, i);
    }
}

bool lights_are_narrow(const light_set *self, const light_list *list, box region)
{
    bool are_narrow = true;
    for (const light_packet *packet = list->packets; packet < list->packets + list->count; packet++) {
        for (uint32_t i = 0; i < packet->count; i++) {
            const light_source *source = &self->all[packet->indices[i]];
            bool has_distance = source->kind != GESSO_DIRECTIONAL && source->radius > 0;
            float distance = has_distance ? box_distance(region, source->position) : 1;
            are_narrow &= !light_is_flat(source) && source->radius <= WIDE_SINE * distance;
        }
    }
    return are_narrow;
}

HOT float light_list_total(const light_list *list, const light_set *all, vec point)
{
    float total = 0;
    for (uint32_t n = 0; all->count > FEW_LIGHTS && n < list->count; n++) {
        incident_packet incident;
        light_packet_at(&list->packets[n], point, &incident);
        for (int i = 0; i < PACKET_LIGHTS; i++)
            total += list->packets[n].brightness[i] * incident.falloff[i];
    }
    return total;
}
