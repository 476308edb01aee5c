/*
 * Composites the overlay layer (grids, outlines, text) over a picture. That happens after the view transform, so that
 * overlays keep their colours under any view.
 */
#ifndef IMBUF_OVERLAY_H
#define IMBUF_OVERLAY_H

#include "imbuf/imbuf.h"

/* The layer that holds it: premultiplied halves, in the light of a display. Formats of codes lay it over the colour. */
#define OVERLAY_LAYER "overlay"
extern const char *const overlay_channels[];

/* Blends it onto an image of RGB or RGBA codes of its size, in linear light, as if their curve were sRGB's. */
void imbuf_overlay(imbuf *codes, const imbuf *overlay);

#endif
