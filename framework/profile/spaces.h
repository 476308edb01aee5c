/*
 * The colour spaces that a profile sets: the working space, and the rules of `color.inputs`, which override the colour
 * space of images by their file names. Opening them loads the OpenColorIO config and checks every rule.
 */
#ifndef PROFILE_SPACES_H
#define PROFILE_SPACES_H

#include "framework/profile/keys.h"
#include "imbuf/image_file.h"

typedef struct {
    color_working working;
    color_working materials; /* Equals `working`, but converts nothing if color.manage.materials is off. */
    GArray *inputs;          /* The rules of color.inputs, in order. */
} profile_spaces;

/* `self` borrows the keys' YAML nodes, and needs spaces_clear even if this fails. */
bool spaces_open(profile_spaces *self, const profile_keys *keys, GError **error);
void spaces_clear(profile_spaces *self);

/* Replaces `space` with that of the last rule whose pattern matches `path`, if there is one. */
bool spaces_impose(const profile_spaces *self, const char *path, color_space *space, GError **error);

/* Reads an image file, and applies spaces_impose to its colour space. */
layered_image *spaces_read_image(const profile_spaces *self, const char *path, const image_read_options *options,
                                 GError **error);

#endif
