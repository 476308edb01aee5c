#include "framework/render/shutter.h"

/* Each pose shades the whole frame, so more of them come only with more samples than so many rounds hold. */
enum { ENOUGH_POSES = 16 };

static bool may_move(const prepared_scene *prepared, const profile_keys *keys)
{
    bool moves = keys->camera.turntable.number != 0 || keys->camera.keys.node || prepared->held;
    for (size_t node = 0; node < prepared->scene->node_count; node++)
        moves |= prepared->members[node] && prepared->animated[node];
    for (size_t i = 0; prepared->materials && i < prepared->scene->material_count; i++)
        moves |= prepared->materials->materials[i].timed;
    return moves;
}

bool shutter_spreads_rounds(const prepared_scene *prepared, const profile_keys *keys)
{
    const profile_settings *settings = prepared->settings;
    return keys->render.shutter.number > 0 && settings->realtime && settings->engine_understands & GESSO_MOTION_BLUR &&
           may_move(prepared, keys);
}

int shutter_least_rounds(const prepared_scene *prepared, const profile_keys *keys)
{
    return shutter_spreads_rounds(prepared, keys) ? (int)MIN(keys->render.samples.number, ENOUGH_POSES) : 1;
}

double shutter_offset(const profile_keys *keys, int round, int rounds)
{
    return keys->render.shutter.number * ((round + 0.5) / rounds - 0.5);
}
