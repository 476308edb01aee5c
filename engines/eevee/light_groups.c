#include "engines/eevee/light_groups.h"

#include "engines/eevee/picture.h"

#include <stdlib.h>

/* Filtered pictures don't add up exactly, so each group's is scaled until they do. */
static void scale_to_sum(vec *groups, uint32_t count, const vec *color, size_t pixel_count)
{
    for (size_t pixel = 0; pixel < pixel_count; pixel++) {
        vec sum = {0};
        for (uint32_t group = 0; group < count; group++)
            sum += groups[group * pixel_count + pixel];
        for (uint32_t group = 0; group < count; group++)
            groups[group * pixel_count + pixel] *= color[pixel] / (sum + 1e-20F);
    }
}

void light_groups_deliver(lit_scene *scene, const vec *color)
{
    const context *ctx = &scene->ctx;
    uint32_t count = ctx->scene->info(ctx->frame)->light_group_count;
    size_t pixel_count = (size_t)scene->info->width * scene->info->height;
    vec *groups = count > 1 ? context_allocate(ctx, pixel_count * count, sizeof(vec)) : NULL;
    bool ok = groups != NULL;
    for (uint32_t group = 0; ok && group < count; group++)
        ok = lit_scene_choose_lights(scene, (int)group) &&
             picture_shade(&(picture){groups + group * pixel_count}, scene);
    if (ok)
        scale_to_sum(groups, count, color, pixel_count);
    for (uint32_t group = 1; ok && group < count; group++)
        ctx->drw->set_light_group(ctx->frame, group, (const float *)(groups + group * pixel_count));
    free(groups);
}
