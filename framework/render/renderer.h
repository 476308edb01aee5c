/*
 * Brings settings, an engine, a device and a scene together. loading.h gives it scenes and follows their edits, and
 * frame.h draws with it.
 */
#ifndef RENDER_RENDERER_H
#define RENDER_RENDERER_H

#include "drw/display.h"
#include "framework/engine/engine.h"
#include "framework/overlay/text.h"
#include "framework/prepare/camera.h"
#include "framework/render/resources.h"
#include "scene/assembly.h"

typedef struct renderer {
    profile_settings *settings;
    const plugin *plugin;
    const render_resources *resources;
    resource_cache *meshes;
    bool refuses_warnings; /* A scene or settings that cause a warning fail to load, and leave the old ones. */

    /* What runs. An engine that is not realtime has neither a device nor a canvas. */
    profile_settings *started_with; /* The engine and the canvas point into these. NULL while nothing runs. */
    drw_shared_device *shared_device;
    drw_device *device;
    drw_canvas *canvas;
    engine *engine;
    drw_display *display; /* These two are made when they are first needed. */
    font *font;

    drw_canvas_desc canvas_desc;
    rect region; /* The pixels of the frame that pictures have. */
    rect drawn;  /* The pixels of the frame that the canvas has. */

    /* The scene, and what is derived from it. After an edit, renderer_refresh brings the second up to date. */
    assembly *assembly;
    bool is_stale;        /* The assembly's parts or shapes have changed. */
    bool has_new_places;  /* Its places have. */
    double streamed_time; /* The time that its timelines were last asked for, or NaN. */
    prepared_scene *prepared;
    drw_geometry *geometry;
    int texture_size;    /* What the latest frame needed, if that was more than the size at first. Otherwise 0. */
    const char *variant; /* In place of `scene.variant`, or NULL. Borrowed. */
    camera_memo camera;
    struct scene_loading *loading; /* The next scene, if one is being prefetched. */

    /* For an effect. It borrows the assembly. */
    struct renderer *base;
    bool base_is_stale;

    /* Of the latest frame. */
    drw_shot shot;  /* With the window of the canvas. */
    box bounds;     /* Around the objects. */
    bool has_frame; /* The canvas holds it whole. */
    bool has_warned_of_lights, has_warned_of_burn_out;
} renderer;

/* Takes the settings, which hold this plugin's parameters. It borrows the resources. */
renderer *renderer_new(profile_settings *settings, const plugin *source, const render_resources *resources);

/* Frees what is left once loading.h's renderer_free has taken the scene away. */
void renderer_destroy(renderer *self);

/* A reference to the device that the settings ask for, which may not be open yet. NULL if the engine needs none. */
drw_shared_device *renderer_choose_device(const renderer *self);

/* Starts the engine, with a canvas on that device. One that runs stays, unless the settings ask for another. */
bool renderer_start(renderer *self, drw_shared_device *device, GError **error);

/* The device, if there is one, is the calling thread's between these two. */
void renderer_enter(const renderer *self);
void renderer_leave(const renderer *self);

/* Gives the canvas the size, the samples and the mattes that these ask for. */
bool renderer_set_up_buffers(renderer *self, const profile_keys *keys, const pass_set *passes, GError **error);

/* The longest side that its canvas may have. */
int renderer_longest_side(const renderer *self);

/* The canvas's pixels that pictures have. */
rect renderer_kept(const renderer *self);

/* Puts a pass of the latest frame through the display transform on the device, and reads back its region. */
bool renderer_display(renderer *self, const char *pass, uint8_t *pixels, GError **error);

#endif
