/* The colour spaces that a profile sets: the working space, and those that it imposes on images. */
#ifndef PROFILE_SPACES_H
#define PROFILE_SPACES_H

#include "framework/profile/keys.h"
#include "imbuf/image_file.h"

typedef struct {
    color_working working;
    color_working materials; /* The same, or gamma space, which converts nothing, if they are not managed. */
    GArray *inputs;
} profile_spaces;

/* It borrows the keys' nodes, and needs clearing even if it fails. */
bool spaces_open(profile_spaces *self, const profile_keys *keys, GError **error);
void spaces_clear(profile_spaces *self);

/* Changes the tag of an image of this name, if `color.inputs` says so. */
bool spaces_impose(const profile_spaces *self, const char *path, color_space *space, GError **error);

/* Reads an image, and does that. */
layered_image *spaces_read_image(const profile_spaces *self, const char *path, const image_read_options *options,
                                 GError **error);

#endif
