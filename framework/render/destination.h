/* One of a job's outputs: where images go, and how they are encoded there. */
#ifndef RENDER_DESTINATION_H
#define RENDER_DESTINATION_H

#include "framework/profile/settings.h"

typedef struct {
    const char *pattern;
    unsigned abilities; /* Of its format. */
    color_display display;
    image_write_options options;
} destination;

/* It borrows both. */
destination *destination_new(const profile_settings *settings, const char *pattern, GError **error);

/* The same with other keys than those that the profile has for it. */
destination *destination_from_keys(const profile_settings *settings, profile_keys keys, const char *pattern,
                                   GError **error);
void destination_free(destination *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(destination, destination_free)

#endif
