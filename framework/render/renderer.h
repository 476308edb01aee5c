/* Brings a profile, an engine, a device and a scene together, and draws frames. */
#ifndef RENDER_RENDERER_H
#define RENDER_RENDERER_H

#include "framework/engine/engine.h"
#include "framework/render/picture.h"
#include "framework/stage/camera.h"

typedef struct {
    profile_settings *settings;
    const plugin *plugin;
    rect region; /* The pixels of the frame that pictures have, */
    rect drawn;  /* and those that the canvas has. */
    drw_canvas_desc canvas_desc;

    /* From the first scene on. */
    drw_device *device;
    drw_canvas *canvas;
    engine *engine;

    /* Of the present scene. */
    stage *stage;
    drw_world *world;
    camera_memo camera;
} renderer;

/* Takes the settings, which hold this plugin's parameters. */
renderer *renderer_new(profile_settings *settings, const plugin *source);
void renderer_free(renderer *self);

/* After it, the stage has the warnings. */
bool renderer_load(renderer *self, const char *path, GError **error);

gesso_picture *renderer_draw(renderer *self, int32_t frame, GError **error);

#endif
