#include "framework/render/effect.h"

#include "framework/render/passes.h"
#include "imbuf/cryptomatte.h"

profile_keys effect_keys(const renderer *self, const profile_keys *keys)
{
    profile_keys own = *keys;
    if (!self->settings->draws_geometry && !(self->settings->engine_flags & GESSO_ENGINE_DRAW_EVERY_SAMPLE))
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
    if (self->settings->draws_geometry)
        pass_set_add(passes, pass_names[PASS_DEPTH]);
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

/* The groups must still add up to the colour, so the first gets what the effect has changed. */
static void update_first_light_group(const layered_image *picture, const layered_image *base)
{
    const image_layer *group = layered_find(base, LIGHT_GROUP_PREFIX "default");
    size_t width = group ? (size_t)group->pixels->width : 0;
    g_autofree float *before = g_new(float, 4 * width), *after = g_new(float, 4 * width),
                     *row = g_new(float, 3 * width);
    for (int y = 0; group && y < group->pixels->height; y++) {
        imbuf_read_row(base->color, y, before);
        imbuf_read_row(picture->color, y, after);
        imbuf_read_row(group->pixels, y, row);
        for (size_t i = 0; i < 3 * width; i++)
            row[i] += after[i / 3 * 4 + i % 3] - before[i / 3 * 4 + i % 3];
        imbuf_write_row(group->pixels, y, row);
    }
}

bool effect_take_passes(layered_image *picture, layered_image *base, const pass_set *wanted, GError **error)
{
    if (!rect_equal(base->region, picture->region) && !layered_crop(base, picture->region, error))
        return false;
    if (pass_set_has(wanted, LIGHT_GROUPS_PASS))
        update_first_light_group(picture, base);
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
