#include "framework/prepare/digests.h"

#include <inttypes.h>
#include <string.h>

static digest digest_geometry(const prepared_scene *self)
{
    digest_stream *stream = digest_stream_new();
    for (unsigned i = 0; i < self->placements->len; i++) {
        const drw_instance *each = &self->instances[i];
        const drw_material *material = self->materials ? &self->materials->materials[each->material] : NULL;
        const uint64_t facts[] = {each->mesh->serial,
                                  each->mesh_index,
                                  each->object,
                                  each->material,
                                  each->two_sided,
                                  each->animated,
                                  each->holdout,
                                  each->hidden_from_camera,
                                  each->casts_no_shadow,
                                  each->catcher,
                                  prepared_light_links(self, each),
                                  material ? material->features : 0,
                                  material ? material->opacity : 0,
                                  material && graph_emits(self->materials->graphs->pdata[each->material])};
        digest_stream_add(stream, facts, sizeof facts);
        if (!each->animated)
            digest_stream_add(stream, &each->world, sizeof each->world);
    }
    return digest_stream_finish(stream);
}

static void add_opacity(digest_stream *stream, const drw_material *material)
{
    for (drw_code_part part = DRW_OPACITY_CODE; part < DRW_CODE_PARTS; part++)
        if (material->code[part].key)
            digest_stream_add(stream, material->code[part].key, strlen(material->code[part].key));
    digest_stream_add(stream, material->values, material->value_count * sizeof *material->values);
    for (int i = 0; i < DRW_MAX_MATERIAL_IMAGES && material->images[i].image; i++) {
        const uint64_t facts[] = {material->images[i].image->serial, material->images[i].flags};
        digest_stream_add(stream, facts, sizeof facts);
    }
}

static digest digest_casters(const prepared_scene *self, const digest *geometry)
{
    digest_stream *stream = digest_stream_new();
    digest_stream_add(stream, geometry->text, DIGEST_LENGTH);
    for (size_t i = 0; self->materials && i < self->scene->material_count; i++) {
        const drw_material *material = &self->materials->materials[i];
        if (material->code[DRW_OPACITY_CODE].key || material->code[DRW_GLASS_CODE].key)
            add_opacity(stream, material);
    }
    return digest_stream_finish(stream);
}

/* Only where they stand, because all else about a light is fixed when the scene is prepared. */
static digest digest_lights(const prepared_scene *self)
{
    digest_stream *stream = digest_stream_new();
    for (unsigned i = 0; i < self->lights->len; i++) {
        const gesso_light *light = &g_array_index(self->lights, prepared_light, i).light;
        digest_stream_add(stream, &light->animated, sizeof light->animated);
        if (light->animated)
            continue;
        digest_stream_add(stream, light->position, sizeof light->position);
        digest_stream_add(stream, light->direction, sizeof light->direction);
        digest_stream_add(stream, light->half_sides, sizeof light->half_sides);
    }
    return digest_stream_finish(stream);
}

prepared_digests prepared_digest(const prepared_scene *self)
{
    digest geometry = digest_geometry(self);
    return (prepared_digests){geometry, digest_casters(self, &geometry), digest_lights(self)};
}

digest prepared_digest_hdri(const prepared_scene *self)
{
    const prepared_world *world = &self->world;
    if (world->embedded)
        return digest_printf("%" PRIu64 " %s", world->embedded->stamp,
                             digest_bytes(&world->tilt, sizeof world->tilt).text);
    return world->path ? digest_printf("%s %s", digest_file_status(world->path).text, world->path) : (digest){0};
}

digest prepared_digest_world(const prepared_scene *self)
{
    const double *color = self->world.color;
    return digest_printf("%s %d %a %a %a %a %a %a", prepared_digest_hdri(self).text, self->in_studio,
                         self->in_studio ? self->studio_rotation : 0, self->world.rotation,
                         self->keys->world.strength.number, color[0], color[1], color[2]);
}
