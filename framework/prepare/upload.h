/*
 * Puts a prepared scene's images on the device. For an engine that reads the scene, they also stay in memory, and each
 * is uploaded only once a shader needs it.
 */
#ifndef PREPARE_UPLOAD_H
#define PREPARE_UPLOAD_H

#include "drw/canvas.h"
#include "framework/prepare/prepared.h"

/* Those that the device doesn't have yet: of one material, and of all. */
bool prepared_upload_material(const prepared_scene *self, size_t material, drw_canvas *canvas, GError **error);
bool prepared_upload_images(const prepared_scene *self, drw_canvas *canvas, GError **error);

/* Those that the host's visibility pass may read. For an engine that doesn't read the scene, that is all. */
bool prepared_upload_first_images(const prepared_scene *self, drw_canvas *canvas, GError **error);

#endif
