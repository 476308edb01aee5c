#include "framework/render/effect.h"

#include "framework/render/passes.h"
#include "imbuf/cryptomatte.h"

static bool draws_geometry(const renderer *self)
{
    bool draws = self->settings->engine_flags & GESSO_ENGINE_DRAW_EVERY_SAMPLE;
    for (const gesso_shader_desc *shader = self->plugin->engine.shaders; shader->name; shader++)
        draws |= shader->kind == GESSO_SHADER_SURFACE || shader->kind == GESSO_SHADER_MESH;
    return draws;
}

profile_keys effect_keys(const renderer *self, const profile_keys *keys)
{
    profile_keys own = *keys;
    if (!draws_geometry(self))
        own.render.samples.number = 1;
    return own;
}

pass_set *effect_own_passes(const renderer *self, const pass_set *wanted)
{
    pass_set *own = g_ptr_array_new();
    for (const gesso_pass_desc *pass = self->plugin->engine.passes; pass->name; pass++)
        if (pass_set_has(wanted, pass->name))
            pass_set_add(own, pass->name);
    return own;
}

static bool check_passes(const renderer *self, const layered_image *base, GError **error)
{
    for (const char *const *name = self->plugin->engine.base_passes; name && *name; name++)
        if (!layered_find(base, *name))
            return FAIL(error, GESSO_ERROR_ENGINE, "engine '%s' needs the pass '%s', which engine '%s' does not have",
                        self->plugin->engine.name, *name, self->base->plugin->engine.name);
    return true;
}

layered_image *effect_draw_base(renderer *self, const frame_request *request, const profile_keys *keys,
                                const pass_set *wanted, GError **error)
{
    g_autoptr(GPtrArray) passes = g_ptr_array_copy((pass_set *)wanted, NULL, NULL);
    for (const char *const *name = self->plugin->engine.base_passes; name && *name; name++)
        pass_set_add(passes, *name);
    rect area = self->drawn;
    profile_keys for_base = *keys;
    for_base.render.crop =
        (setting){keys->render.size.node, .numbers = {area.x0, area.y0, rect_width(area), rect_height(area)}};
    for_base.render.transparent = self->settings->base->keys.render.transparent;
    frame_request inner = {request->number,      &for_base, request->trace,    request->places_before,
                           request->in_viewport, passes,    request->cancelled};

    renderer_leave(self);
    renderer *base = renderer_follow_with_base(self);
    g_autoptr(layered_image) picture = frame_draw(base, &inner, error);
    renderer_enter(self);
    while (base->prepared && base->prepared->warnings->len > 0)
        g_ptr_array_add(self->prepared->warnings, g_ptr_array_steal_index(base->prepared->warnings, 0));
    return picture && check_passes(self, picture, error) ? g_steal_pointer(&picture) : NULL;
}

static bool is_wanted(const image_layer *layer, const pass_set *wanted)
{
    return pass_set_has(wanted, layer->name) ||
           (pass_set_has(wanted, LIGHT_GROUPS_PASS) && g_str_has_prefix(layer->name, LIGHT_GROUP_PREFIX));
}

bool effect_take_passes(layered_image *picture, layered_image *base, const pass_set *wanted, GError **error)
{
    if (!rect_equal(base->region, picture->region) && !layered_crop(base, picture->region, error))
        return false;
    for (unsigned i = 0; i < base->layers->len;) {
        const image_layer *layer = base->layers->pdata[i];
        if (is_wanted(layer, wanted) && !layered_find(picture, layer->name))
            g_ptr_array_add(picture->layers, g_ptr_array_steal_index(base->layers, i));
        else
            i++;
    }
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        if (!pass_set_has_host(wanted, layer))
            cryptomatte_remove_metadata(base, matte_layer_names[layer]);
    g_ptr_array_unref(picture->attributes);
    picture->attributes = g_ptr_array_ref(base->attributes);
    return true;
}
