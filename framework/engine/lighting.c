/* Gives shaders that use lights the scene's lights, their shadows and the world's mean colour. */
#include "framework/engine/instance.h"

/* A row of an equirectangular image counts by its circle's length. */
static bool find_ambient(gesso_frame *frame, float ambient[3])
{
    gesso_world world;
    if (!frame_world(frame, &world))
        return false;
    double sums[3] = {0}, weights = 0;
    for (size_t y = 0; y < world.height; y++) {
        double weight = sin(G_PI * ((double)y + 0.5) / world.height);
        for (size_t i = 0; i < 3 * (size_t)world.width; i++)
            sums[i % 3] += weight * world.pixels[3 * y * world.width + i];
        weights += weight * world.width;
    }
    for (int c = 0; c < 3; c++)
        ambient[c] = (float)(sums[c] / weights) * world.color[c];
    return true;
}

static bool update(gesso_frame *frame)
{
    engine *self = frame->engine;
    if (!(self->settings->engine_flags & GESSO_ENGINE_LIGHTS))
        return MISUSE(frame, "a shader uses lights, and no parameter has added GESSO_ENGINE_LIGHTS");
    if (self->ambient_serial != self->serials.world && !find_ambient(frame, self->ambient))
        return false;
    self->ambient_serial = self->serials.world;
    self->has_read_lights = true;
    const GArray *all = self->prepared->lights;
    g_autofree gesso_light *lights = g_new(gesso_light, all->len);
    for (unsigned i = 0; i < all->len; i++)
        lights[i] = g_array_index(all, prepared_light, i).light;
    if (!self->lighting)
        self->lighting = drw_lighting_new(self->device);
    return drw_lighting_update(self->lighting, self->canvas,
                               &(drw_lighting_desc){lights, all->len, self->ambient, frame->given->bounds},
                               &frame->error);
}

void frame_lighting(gesso_frame *frame, drw_input inputs[DRW_LIGHTING_INPUTS])
{
    frame->has_lighting = frame->has_lighting || update(frame);
    if (frame->has_lighting)
        drw_lighting_bind(frame->engine->lighting, inputs);
}
