/* Brings a profile, an engine, a device and a scene together. frame.h draws with them. */
#ifndef RENDER_RENDERER_H
#define RENDER_RENDERER_H

#include "drw/display.h"
#include "framework/engine/engine.h"
#include "framework/overlay/text.h"
#include "framework/prepare/camera.h"

typedef struct {
    profile_settings *settings;
    const plugin *plugin;
    rect region; /* The pixels of the frame that pictures have, */
    rect drawn;  /* and those that the canvas has. */
    drw_canvas_desc canvas_desc;

    /* From the first scene on. An engine that is not realtime has neither device nor canvas. */
    drw_device *device;
    drw_canvas *canvas;
    engine *engine;
    drw_display *display; /* Once it is asked for, */
    font *font;           /* like this. */

    struct scene_loading *loading; /* The next scene, if any. */

    /* Of the present scene. */
    prepared_scene *prepared;
    drw_geometry *geometry;
    camera_memo camera;
    drw_shot shot;  /* The latest frame's, with the window of the canvas. */
    box bounds;     /* Around the objects in that frame. */
    bool has_frame; /* The canvas holds a whole one. */
    bool has_warned_of_scale, has_warned_of_burn_out;
} renderer;

/* Takes the settings, which hold this plugin's parameters. */
renderer *renderer_new(profile_settings *settings, const plugin *source);
void renderer_free(renderer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(renderer, renderer_free)

/* Makes the engine forget what it has derived from the prepared scene. */
void renderer_scene_changed(renderer *self);

/* It and drawing may add to the prepared scene's warnings. */
bool renderer_load(renderer *self, const char *path, GError **error);

bool renderer_has_scene(const renderer *self, GError **error);

/* Starts to load a scene on another thread, for the next renderer_load. NULL only drops the last such one. */
void renderer_prefetch(renderer *self, const char *path);

/* The device is the calling thread's between these two. */
void renderer_enter(const renderer *self);
void renderer_leave(const renderer *self);

/* Gives the canvas the size, the samples and the mattes that these ask for. */
bool renderer_set_up_buffers(renderer *self, const profile_keys *keys, uint32_t passes, GError **error);

/* The longest side that its canvas may have. */
int renderer_longest_side(const renderer *self);

/* The canvas's pixels that pictures have. */
rect renderer_kept(const renderer *self);

/* Puts a pass of the latest frame through the display transform on the device, and reads back its region. */
bool renderer_display(renderer *self, const char *pass, uint8_t *pixels, GError **error);

#endif
