#include "engines/eevee/lights.h"

#include <stdlib.h>
#include <string.h>

enum { LIST_WIDTH = 1024 };

/* Of llvmpipe's 65,535 turns for a pixel, the share of each of its four surfaces. */
#define TURNS_FOR_LIGHTS 15000.0F
#define TURNS_PER_LIGHT 4.0F
#define TURNS_PER_SHADOW_SAMPLE 1.5F

bool light_read(const context *ctx, uint32_t index, light *out, gesso_light *source)
{
    if (!ctx->scene->light(ctx->frame, index, source))
        return false;
    vec color = vec_from(source->color);
    bool is_sun = source->kind == GESSO_DIRECTIONAL;
    float fading = most((float)context_param(ctx, "light_threshold") / most(largest(color), 1),
                        source->range > 0 ? least(1 / (source->range * source->range), 1e18F) : 0);
    *out = (light){with_last(context_place(ctx, source->position), is_sun ? 0 : fading),
                   with_last(color, is_sun ? tanf(source->radius) : source->radius),
                   with_last(vec_from(source->direction), (float)source->kind), .cone_offset = 1,
                   .shadow_side = source->shadow && context_param(ctx, "shadows") ? 1 : 0};
    if (source->kind == GESSO_SPOT) {
        out->cone_scale = 1 / most(cosf(source->inner_angle) - cosf(source->outer_angle), 1e-3F);
        out->cone_offset = -cosf(source->outer_angle) * out->cone_scale;
    }
    return true;
}

float light_range(const light *self)
{
    return self->position[3] > 0 ? 1 / sqrtf(self->position[3]) : INFINITY;
}

/* As KHR_lights_punctual recommends. */
vec light_at(const light *self, vec point, vec *way)
{
    if (self->direction[3] == GESSO_DIRECTIONAL) {
        *way = with_last(-self->direction, INFINITY);
        return with_last(self->color, 0);
    }
    vec apart = self->position - point;
    float squared = most(dot(apart, apart), 1e-12F), faded = squared * self->position[3], distance = sqrtf(squared);
    *way = with_last(apart / distance, distance);
    float cone = clamp(self->cone_offset - dot(*way, self->direction) * self->cone_scale, 0, 1);
    return with_last(self->color, 0) *
           (most(1 - faded * faded, 0) * cone * cone / most(squared, self->color[3] * self->color[3]));
}

bool lights_read(lights *self, const context *ctx)
{
    free(self->all);
    uint32_t count = ctx->scene->info(ctx->frame)->light_count;
    *self = (lights){context_allocate(ctx, count, sizeof(light)), count, .pass_count = 1, .table = self->table,
                     .lists = self->lists};
    gesso_light source;
    for (uint32_t i = 0; self->all && light_read(ctx, i, &self->all[i], &source); i++) {
        *(source.kind == GESSO_DIRECTIONAL ? &self->has_suns : &self->has_lamps) = true;
        self->has_shadows |= self->all[i].shadow_side > 0;
        self->has_soft_shadows |= self->all[i].shadow_side > 0 && source.radius > 0;
    }
    float turns_per_light = TURNS_FOR_LIGHTS / clamp((float)count, 1, LIGHTS_PER_PASS);
    self->shadow_samples = (int32_t)clamp((turns_per_light - TURNS_PER_LIGHT) / TURNS_PER_SHADOW_SAMPLE, 2,
                                          (float)context_param(ctx, "shadow_samples"));
    return self->all != NULL;
}

/* Around all that lamps can light. */
static box lit_region(const lights *self, const context *ctx)
{
    box region = NO_BOX;
    for (const light *each = self->all; each < self->all + self->count; each++)
        if (each->direction[3] != GESSO_DIRECTIONAL)
            region = box_union(region, box_grown((box){each->position, each->position}, light_range(each)));
    region = box_overlap(region, ctx->bounds);
    return box_grown(box_is_empty(region) ? ctx->bounds : region, 1e-4F);
}

/* First comes, for each cell, where its list starts. A list is its length and then the indices. */
static size_t write_lists(lights *self, int side, uint32_t *words)
{
    size_t cells = (size_t)side * (size_t)side * (size_t)side, used = cells, previous = 0;
    for (int i = 0; i < (int)cells; i++) {
        const int place[] = {i % side, i / side % side, i / side / side};
        vec corner = {(float)place[0], (float)place[1], (float)place[2]};
        box cell = {self->grid_origin + corner / self->grid_scale, self->grid_origin + (corner + 1) / self->grid_scale};
        uint32_t *list = words + used;
        list[0] = 0;
        for (uint32_t n = 0; n < self->count; n++)
            if (box_distance(cell, self->all[n].position) < light_range(&self->all[n]))
                list[++list[0]] = n;
        while (list[0] > (uint32_t)self->pass_count * LIGHTS_PER_PASS)
            self->pass_count++;
        if (!previous || memcmp(words + previous, list, (1 + list[0]) * sizeof *list) != 0)
            previous = used, used += 1 + list[0];
        words[i] = (uint32_t)previous;
    }
    return used;
}

void lights_upload(lights *self, const context *ctx)
{
    context_replace(
        ctx, &self->table,
        (gesso_texture_desc){GESSO_RGBA32F, sizeof(light) / sizeof(vec), self->count ? self->count : 1, self->all});
    int side = !self->has_lamps ? 1 : self->count <= 64 ? 8 : self->count <= 2048 ? 16 : 12;
    box region = lit_region(self, ctx);
    self->grid_origin = region.low;
    self->grid_scale = with_last((float)side / (region.high - region.low), (float)side);
    uint32_t *words =
        context_allocate(ctx, (size_t)(side * side * side) * (self->count + 2) + LIST_WIDTH, sizeof *words);
    if (words)
        context_replace(ctx, &self->lists,
                        (gesso_texture_desc){GESSO_R32UI, LIST_WIDTH,
                                             (uint32_t)write_lists(self, side, words) / LIST_WIDTH + 1, words});
    free(words);
}
