/* What the scene's meshes put between splats: for each pixel, one layer at one depth. */
#ifndef SPLATS_OCCLUDERS_H
#define SPLATS_OCCLUDERS_H

#include "engines/splats/camera.h"

#include <gesso/scene.h>

typedef struct {
    float depth;
    float coverage; /* The alpha of the base's picture, plus the share of holdouts. */
} occluder;

/* One for each pixel, which the caller frees. It is NULL if the frame has failed or memory has run out. */
occluder *find_occluders(const gesso_drw *drw, const gesso_scene *scene, gesso_frame *frame, const camera *lens);

#endif
