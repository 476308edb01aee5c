/* Brings a profile, an engine, a device and a scene together, and draws frames. */
#ifndef RENDER_RENDERER_H
#define RENDER_RENDERER_H

#include "drw/display.h"
#include "framework/engine/engine.h"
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
    drw_display *display; /* Once it is asked for. */

    /* Of the present scene. */
    stage *stage;
    drw_world *world;
    camera_memo camera;
    bool has_frame; /* The canvas holds a whole one. */
    bool burnt_out; /* That has been said. */
} renderer;

/* Takes the settings, which hold this plugin's parameters. */
renderer *renderer_new(profile_settings *settings, const plugin *source);
void renderer_free(renderer *self);

/* It and drawing may add to the stage's warnings. */
bool renderer_load(renderer *self, const char *path, GError **error);

/* The image has a layer for each pass, of that name. */
layered_image *renderer_draw(renderer *self, int32_t frame, GError **error);

/* Puts a pass of the latest frame through the display transform on the device, and reads back its region. */
bool renderer_display(renderer *self, const char *pass, uint8_t *pixels, GError **error);

#endif
