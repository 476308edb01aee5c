/* One of a job's outputs: where images go, and how they are encoded there. */
#ifndef RENDER_DESTINATION_H
#define RENDER_DESTINATION_H

#include "framework/profile/settings.h"

typedef struct {
    const char *pattern;
    unsigned abilities; /* Of its format. */
    color_display display;
    image_write_options options;
    double size[2]; /* As `output.size`, or zeros. */
    int only_frame; /* FRAME_FIRST or one beside it, or -1 for all frames. */
    bool has_overlays;
} destination;

/* It borrows both. */
destination *destination_new(const profile_settings *settings, const char *pattern, GError **error);

/* The same with other keys than those that the profile has for it. */
destination *destination_from_keys(const profile_settings *settings, profile_keys keys, const char *pattern,
                                   GError **error);
void destination_free(destination *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(destination, destination_free)

/* The image as this output takes it: resized, or without overlays. The caller frees it. */
layered_image *destination_adapt(const destination *self, layered_image *image, GError **error);

/* Adds what every output has: the name of the program, and `output.metadata`. */
void destination_add_metadata(const profile_keys *keys, layered_image *image);

#endif
