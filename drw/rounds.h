/*
 * A frame is drawn in rounds. Each starts with the visibility pass, which finds the surfaces that every pixel sees
 * and their shares of it; the engine then shades; and the rounds are averaged.
 */
#ifndef DRW_ROUNDS_H
#define DRW_ROUNDS_H

#include "drw/canvas.h"

/* Places and culls `geometry`, which the canvas borrows until the frame ends. */
void drw_begin_frame(drw_canvas *canvas, drw_geometry *geometry, const drw_shot *shot);

/* Between two rounds: places and culls the geometry again, after it or the camera has moved. The mattes go on. */
void drw_move_frame(drw_canvas *canvas, const drw_shot *shot);

/* Makes `round`, which has not begun, the frame's last. The caller restores the canvas's `rounds` after the frame. */
void drw_shorten_frame(drw_canvas *canvas, int round);

/* Finds visibility and clears the host's framebuffer. */
bool drw_begin_round(drw_canvas *canvas, int round, GError **error);

/* Finds visibility again, without the materials that have one of these features. The mattes stay as they are. */
bool drw_look_past(drw_canvas *canvas, uint32_t features, GError **error);

/* After the last round, the host's framebuffer holds the average of all rounds. */
bool drw_end_round(drw_canvas *canvas, GError **error);

/*
 * Adds a texture of the canvas's size to `sum`, which it makes if that is NULL. In the last round it then replaces the
 * texture's pixels with the average.
 */
bool drw_average(drw_canvas *canvas, drw_texture *texture, drw_texture **sum, GError **error);

#endif
