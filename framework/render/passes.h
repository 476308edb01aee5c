/* Reads a frame's passes from the canvas into its picture, each as a layer of the pass's name. */
#ifndef RENDER_PASSES_H
#define RENDER_PASSES_H

#include "framework/engine/engine.h"
#include "framework/render/motion.h"

extern const char *const matte_layer_names[DRW_MATTE_LAYERS];

typedef struct {
    const drw_canvas_desc *desc;
    drw_canvas *canvas; /* Of a realtime engine. */
    const film *film;   /* Of any other. */
    const plugin *plugin;
    const engine *engine;
    const prepared_scene *prepared;
    const pass_set *wanted;
    rect region; /* Of the canvas. */
    const drw_shot *shot;
    const motion_snapshot *next, *previous; /* If motion is wanted. */
    layered_image *picture;
} pass_request;

/* Whether any of those below is wanted. */
bool passes_want_data(const pass_set *wanted);

/* Those of the surface at each pixel's centre, which the first round samples. */
bool passes_read_data(const pass_request *self, GError **error);

/* Mattes and the engine's own, after the last round. */
bool passes_read_averaged(const pass_request *self, GError **error);

/* Takes the host's other passes out of a picture again. */
void passes_keep_only(layered_image *picture, const pass_set *kept);

/* A layer of mattes in false colour, as sRGB bytes with straight alpha. */
void passes_preview_mattes(const drw_canvas *canvas, int layer, rect region, uint8_t *pixels);

/* The camera's matrices, as metadata. */
void passes_describe_camera(const drw_shot *shot, const drw_canvas_desc *canvas, layered_image *picture);

#endif
