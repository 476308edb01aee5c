/* How a scene that is no finished shot is lit. It turns with `camera.azimuth`, and is neutral in any space. */
#ifndef PREPARE_STUDIO_H
#define PREPARE_STUDIO_H

#include "framework/profile/keys.h"
#include "imbuf/imbuf.h"

#include <gesso/scene.h>

/* The key light, which casts the shadows. */
gesso_light studio_light(const profile_keys *keys);

/* The room around it, as equirectangular RGB floats, and how far to turn that, in radians. */
imbuf *studio_image(GError **error);
double studio_rotation(const profile_keys *keys);

#endif
