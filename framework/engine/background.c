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
    if (keys->world.hdri.node)
        return BACKGROUND_WORLD_IMAGE;
    return keys->world.color.node ? BACKGROUND_WORLD_COLOR : BACKGROUND_GRADIENT;
}

static double flat_color(const profile_keys *keys, background_kind kind, int channel)
{
    if (kind == BACKGROUND_COLOR)
        return keys->background.color.numbers[channel];
    return keys->world.strength.number * (kind == BACKGROUND_WORLD_COLOR ? keys->world.color.numbers[channel] : 1);
}

drw_background engine_background(const engine *self, background_kind kind)
{
    const profile_keys *keys = &self->settings->keys;
    bool is_gradient = kind == BACKGROUND_GRADIENT;
    drw_background background = {.rotation = (float)(fmod(keys->world.rotation.number, 360) * G_PI / 180)};
    for (int c = 0; c < 3; c++) {
        background.top[c] = (float)(is_gradient ? keys->background.top.numbers[c] : flat_color(keys, kind, c));
        background.bottom[c] = (float)(is_gradient ? keys->background.bottom.numbers[c] : flat_color(keys, kind, c));
    }
    return background;
}
