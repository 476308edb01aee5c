/*
 * Tells an engine, and the shadow maps that the host keeps for it, what an edit has touched. It compares digests of the
 * scene before and after, so the answer depends on what the scene holds and not on the calls that changed it.
 */
#include "framework/engine/instance.h"

static void update_world(engine *self)
{
    digest image = prepared_digest_hdri(self->prepared), world = prepared_digest_world(self->prepared);
    if (!digest_equal(&image, &self->world.source))
        engine_forget_world(self);
    self->world.source = image;
    self->serials.world += !digest_equal(&world, &self->serials.world_digest);
    self->serials.world_digest = world;
}

/* Without edits there are no digests, and each new scene differs in everything. */
static bool differs(const digest *now, const digest *before)
{
    return !*now->text || !digest_equal(now, before);
}

void engine_update_serials(engine *self)
{
    engine_serials *serials = &self->serials;
    if (!serials->has_new_scene && !serials->is_edited)
        return;
    uint32_t world_before = serials->world;
    update_world(self);

    prepared_digests now = self->settings->expects_edits ? prepared_digest(self->prepared) : (prepared_digests){0};
    bool has_new_geometry = differs(&now.geometry, &serials->digests.geometry);
    if (differs(&now.casters, &serials->digests.casters)) {
        g_hash_table_remove_all(self->shadows);
        g_clear_pointer(&self->lighting, drw_lighting_free);
    }
    serials->geometry += has_new_geometry;
    serials->scene += serials->has_new_scene || has_new_geometry || serials->world != world_before ||
                      differs(&now.lights, &serials->digests.lights);
    serials->digests = now;
    serials->has_new_scene = false;
    serials->is_edited = false;
}
