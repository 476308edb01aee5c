/* A finished frame, with all that is needed to write it. It refers to nothing else, so any thread may. */
#ifndef RENDER_PICTURE_H
#define RENDER_PICTURE_H

#include "framework/profile/keys.h"
#include "imbuf/image_file.h"

#include <gesso/gesso.h>

struct gesso_picture {
    rect region;
    imbuf *color;
    imbuf *depth; /* Or NULL. */
    bool transparent;
    image_output output; /* Without its layers. */
};

/* Has room for the profile's passes. */
gesso_picture *picture_new(const profile_keys *keys, rect region, int32_t frame, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_picture, gesso_picture_free)

bool picture_write(const gesso_picture *picture, const char *path, GError **error);

#endif
