/*
 * Chooses what is behind the objects. `background.color` and `world.visible` concern only the frame's camera, so a view
 * of the engine's own, such as a cube map's, sees the world that lights the scene.
 */
#include "framework/engine/instance.h"

background_kind engine_background_kind(const engine *self, bool wants_world, bool is_for_camera)
{
    const profile_keys *keys = &self->settings->keys;
    if (is_for_camera && keys->background.color.node)
        return BACKGROUND_COLOR;
    if (!wants_world || (is_for_camera && !keys->world.visible.number))
        return BACKGROUND_GRADIENT;
    const prepared_world *world = &self->prepared->world;
    if (world->path || world->embedded)
        return BACKGROUND_WORLD_IMAGE;
    return world->is_given ? BACKGROUND_WORLD_COLOR : BACKGROUND_GRADIENT;
}

drw_background engine_background(const engine *self, background_kind kind)
{
    const profile_keys *keys = &self->settings->keys;
    bool is_gradient = kind == BACKGROUND_GRADIENT;
    drw_background background = {.rotation = (float)self->prepared->world.rotation};
    const double *flat = kind == BACKGROUND_COLOR ? keys->background.color.numbers : self->prepared->world.color;
    for (int c = 0; c < 3; c++) {
        background.top[c] = (float)(is_gradient ? keys->background.top.numbers[c] : flat[c]);
        background.bottom[c] = (float)(is_gradient ? keys->background.bottom.numbers[c] : flat[c]);
    }
    return background;
}
