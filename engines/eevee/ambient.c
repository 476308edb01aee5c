#include "engines/eevee/ambient.h"

#include "engines/eevee/bounce.h"
#include "engines/eevee/probes.h"

#include <stdlib.h>

void ambient_update(ambient *self, const context *ctx)
{
    uint32_t serial = ctx->scene->info(ctx->frame)->serial;
    if (self->serial == serial || !environment_update(&self->world, ctx))
        return;
    grid baked = context_param(ctx, "bounces") > 0 ? grid_new(ctx) : (grid){0};
    rays *scene = baked.nodes ? rays_new(ctx, &self->meshes) : NULL;
    probes found = {0};
    if (scene) {
        grid_survey(&baked, ctx, scene);
        bounce_light(&baked, ctx, scene, &self->world);
        found = probes_bake(ctx, scene, &baked, &self->world);
        rays_free(scene);
    }
    if (!ctx->scene->info(ctx->frame)->expects_edits)
        mesh_bvhs_clear(&self->meshes);

    uint32_t height = (uint32_t)most(MAP_ROW * (float)(1 + found.count), MAP_SHARP_SIDE);
    context_replace(ctx, &self->atlas,
                    (gesso_texture_desc){GESSO_RGBA16F, ATLAS_WIDTH, height, self->world.atlas, .from_floats = true});
    context_replace(ctx, &self->probes,
                    (gesso_texture_desc){GESSO_RGBA32F, sizeof(probe) / sizeof(vec), MOST_PROBES, found.all});
    grid_upload(&baked, ctx, &self->grid);
    self->has_grid = baked.nodes != NULL;
    self->grid_origin = with_last(baked.origin, self->has_grid ? 1 / baked.cell : 0);
    self->probe_count = found.count;
    self->serial = self->probes.id && self->grid.id ? serial : 0;
    free(baked.nodes);
}

void ambient_clear(ambient *self)
{
    mesh_bvhs_clear(&self->meshes);
    free(self->world.atlas);
}
