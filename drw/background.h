/* Draws what is behind all objects, by adding it to each pixel in the proportion that no surface covers. */
#ifndef DRW_BACKGROUND_H
#define DRW_BACKGROUND_H

#include "drw/call.h"

/* A gradient from the top of the frame to its bottom, times an equirectangular image if there is one. */
typedef struct {
    float top[3], bottom[3];
    drw_texture *environment;
    float rotation; /* The environment's turn about +y, in radians. */
    bool whole;     /* Fill every pixel, also where surfaces cover it. */
} drw_background;

bool drw_draw_background(drw_canvas *canvas, const drw_pass *pass, const drw_background *background, GError **error);

#endif
