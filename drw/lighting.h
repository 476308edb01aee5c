/*
 * Lights with shadow maps, for any shader, which reads them through lighting.glsl.
 *
 * Each light has a list of views, which are tiles of one atlas. A point uses the first that sees it. A sun has cascades
 * around the camera and then one view of the whole scene, a narrow spot has one view, and any other lamp has six.
 */
#ifndef DRW_LIGHTING_H
#define DRW_LIGHTING_H

#include "drw/canvas.h"

#include <gesso/scene.h>

typedef struct drw_lighting drw_lighting;

enum { DRW_LIGHTING_INPUTS = 2 };
extern const gesso_variable drw_lighting_inputs[DRW_LIGHTING_INPUTS];

typedef struct {
    const gesso_light *lights; /* In the world. */
    size_t count;
    const float *ambient;
    box bounds; /* Of what casts shadows, in the world. */
} drw_lighting_desc;

/* Like a drw_shadows, it must be replaced when anything changes that is not `animated`. */
drw_lighting *drw_lighting_new(drw_device *device);
void drw_lighting_free(drw_lighting *self);

bool drw_lighting_update(drw_lighting *self, drw_canvas *canvas, const drw_lighting_desc *desc, GError **error);
void drw_lighting_bind(const drw_lighting *self, drw_input inputs[DRW_LIGHTING_INPUTS]);

#endif
