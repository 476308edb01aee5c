/*
 * What a data set needs to know of each object or asset and can't find in its matte: its 3D box, and the area that it
 * would cover if nothing hid it. They become JSON in the picture's attribute `annotations`.
 */
#ifndef RENDER_ANNOTATIONS_H
#define RENDER_ANNOTATIONS_H

#include "drw/view.h"
#include "framework/prepare/prepared.h"

/* The scene is posed, and the camera's window is that of the picture's whole frame. */
void annotations_add(const prepared_scene *prepared, const drw_camera *camera, layered_image *picture);

#endif
