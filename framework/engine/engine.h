/* A running instance of an engine, and all that the host keeps for it. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "base/resources.h"
#include "drw/canvas.h"
#include "framework/engine/film.h"
#include "framework/engine/light_groups.h"
#include "framework/engine/own_coverage.h"
#include "framework/engine/trace.h"

#include <stdatomic.h>

typedef struct engine engine;

/* What plugins are given. */
extern const gesso_host engine_host;

/* The part of a canvas's description that the engine decides. The caller frees the shape's constants. */
void engine_describe_canvas(const plugin *source, const profile_settings *settings, drw_canvas_desc *desc);

/*
 * It borrows the plugin, the canvas and the cache of files. The canvas is NULL unless the engine is realtime. If it is,
 * this and the calls below need the canvas's device entered.
 */
engine *engine_new(const plugin *source, drw_canvas *canvas, resource_cache *files, GError **error);
void engine_free(engine *self);

/* Borrows a prepared scene, and its settings, in place of the last one. It may be NULL. */
void engine_set_scene(engine *self, const prepared_scene *prepared);

/* After objects of the same prepared scene have been held elsewhere, or its studio has turned. */
void engine_note_edit(engine *self);

/* After the canvas has changed its size. */
void engine_drop_framebuffers(engine *self);

typedef struct {
    const drw_canvas_desc *canvas;
    const drw_shot *shot;
    box bounds; /* Of the objects, in the world. */
    const pass_set *passes;
    bool in_viewport;
    trace *trace;               /* Or NULL. */
    light_groups *light_groups; /* NULL unless their pass is wanted. */

    own_coverage *coverage;     /* Gets what the engine draws itself. */
    const layered_image *base;  /* For an effect. Its region is the canvas. */
    uint32_t history;           /* How many frames of the pre-roll came before, */
    drw_camera previous_camera; /* and the camera of the last, in the world. */

    /* For an engine that is not realtime. All but the first are optional. */
    film *film;
    const atomic_bool *cancelled;
    void (*show)(void *user, uint32_t samples);
    void *user;
    rect kept; /* The canvas's pixels that the picture gets. */
} engine_call;

/* Calls the engine's draw callback: for the canvas's present round, or for the whole film. */
bool engine_draw(engine *self, const engine_call *call, GError **error);

/* Whether it has ever asked for a scene's lights. */
bool engine_has_read_lights(const engine *self);

/* One of its own passes that was asked for, after the last round. */
drw_texture *engine_pass(const engine *self, size_t index);

#endif
