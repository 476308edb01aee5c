/* A running instance of an engine, and all that the host keeps for it. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "drw/canvas.h"
#include "framework/plugin/plugin.h"
#include "framework/stage/stage.h"

typedef struct engine engine;

/* What plugins are given. */
extern const gesso_host engine_host;

/* The part of a canvas's description that the engine decides. The caller frees the shape's constants. */
void engine_describe_canvas(const plugin *source, const profile_settings *settings, drw_canvas_desc *desc);

/* It borrows all three. This and the calls below need the canvas's device entered. */
engine *engine_new(const plugin *source, const profile_settings *settings, drw_canvas *canvas, GError **error);
void engine_free(engine *self);

/* Borrows a stage in place of the last one. It may be NULL. */
void engine_set_stage(engine *self, const stage *shown);

/* Calls the engine's draw callback for the canvas's present round. */
bool engine_draw(engine *self, const drw_shot *shot, GError **error);

/* One of its own passes that was asked for, after the last round. */
drw_texture *engine_pass(const engine *self, size_t index);

#endif
