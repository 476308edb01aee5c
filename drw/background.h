/* What is behind all objects. */
#ifndef DRW_BACKGROUND_H
#define DRW_BACKGROUND_H

#include "drw/call.h"

/* A gradient from the top of the frame to its bottom, times an equirectangular image if there is one. */
typedef struct {
    float top[3], bottom[3];
    drw_texture *environment;
    float rotation; /* Of the environment about +y, in radians. */
    bool whole;     /* Not only its share of each pixel. */
} drw_background;

bool drw_draw_background(drw_canvas *canvas, const drw_pass *pass, const drw_background *background, GError **error);

#endif
