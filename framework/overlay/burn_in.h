/*
 * The burn-in, which is the overlay `info` in a file: a bar at the foot of the frame with the profile's text on the
 * left, and the frame number and timecode on the right.
 */
#ifndef OVERLAY_BURN_IN_H
#define OVERLAY_BURN_IN_H

#include "framework/overlay/text.h"
#include "framework/prepare/prepared.h"

typedef struct {
    const profile_keys *keys;
    const layered_image *picture; /* For its metadata and its rate. */
    const char *path;             /* Of the scene or the image. */
    int32_t frame;

    /* Only a render has these. */
    const prepared_scene *prepared;
    double seconds; /* How long the frame took. */
} burn_in_desc;

void burn_in_draw(const overlay_buffer *target, font *label_font, const burn_in_desc *desc);

/* Cuts a picture that has no overlay to its frame, and gives it one with the burn-in. */
bool burn_in_add(const burn_in_desc *desc, layered_image *picture, GError **error);

/* The scale of lines and text in a file. */
double overlay_scale_for(const profile_keys *keys, rect frame);

#endif
