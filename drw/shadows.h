/* An atlas of depth maps, of which only those are drawn again whose view or contents have changed. */
#ifndef DRW_SHADOWS_H
#define DRW_SHADOWS_H

#include "drw/canvas.h"

typedef struct drw_shadows drw_shadows;

typedef struct {
    drw_camera camera;
    rect tile;
} drw_shadow_view;

/* It borrows the atlas. It notices only what is `animated`, so it must be replaced when anything else changes. */
drw_shadows *drw_shadows_new(drw_texture *atlas);
void drw_shadows_free(drw_shadows *self);

/* The cameras count from `origin`, in the world. It returns how many of them it drew. */
uint32_t drw_shadows_update(drw_shadows *self, drw_canvas *canvas, vec3 origin, bool through_glass, const GArray *views,
                            GError **error);

#endif
