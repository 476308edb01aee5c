/*
 * How fine a scene's large images need to be. They are first decoded at a size that suits most views in a frame of the
 * profile's size, and again if a frame's camera comes so near that it could show more.
 *
 * A size here is a power of two. An image is halved as long as its shorter side stays at least that.
 */
#ifndef PREPARE_TEXTURE_SIZE_H
#define PREPARE_TEXTURE_SIZE_H

#include "drw/view.h"
#include "framework/prepare/prepared.h"

int texture_size_at_first(const profile_keys *keys);

/* Whether the size depends on the camera. In most scenes no image is large enough for that. */
bool texture_size_may_vary(const prepared_scene *prepared);

/* For a posed scene. `pixel_size` is a pixel's height: at a distance of 1, if the camera has perspective. */
int texture_size_for_camera(const prepared_scene *prepared, const drw_camera *camera, double pixel_size);

#endif
