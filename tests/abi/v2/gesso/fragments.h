/*
 * What each pixel sees, for a realtime engine that shades in C: `host->table(host, GESSO_FRAGMENTS,
 * GESSO_FRAGMENTS_VERSION)`. The engine must declare GESSO_ENGINE_SCENE and GESSO_ENGINE_FRAGMENTS.
 *
 * A fragment is one surface in one pixel, as a surface shader would be run for it. Here it is a hit, which
 * <gesso/scene.h> turns into a point and a material. A picture that sums each fragment's colour times its weight is
 * anti-aliased, and agrees with the host's mattes.
 *
 * Pixels count from the top left of the frame's `width` and `height`. One outside has no fragments.
 */
#ifndef GESSO_FRAGMENTS_H
#define GESSO_FRAGMENTS_H

#include <gesso/scene.h>

#define GESSO_FRAGMENTS "gesso.fragments"
#define GESSO_FRAGMENTS_VERSION 2

#define GESSO_MAX_FRAGMENTS 12

typedef struct gesso_fragment {
    gesso_hit hit;
    float weight;
    uint32_t x, y;
} gesso_fragment;

typedef struct gesso_fragments {
    /* Fetches this round's fragments from the device. Only on the thread that draws. If it fails, so does the frame.
     * Afterwards any thread may call the others, until the draw callback returns. */
    bool (*fetch)(gesso_frame *frame);

    /* Lists the fragments of `count` pixels, each an x and a y, and returns their number. `found` has room for
     * GESSO_MAX_FRAGMENTS for each pixel. A pixel's opaque fragments come first. What all its weights leave of 1 is the
     * background's, or a holdout's. Some dozens of pixels at once are much faster than one at a time. */
    uint32_t (*list)(gesso_frame *frame, const uint32_t (*pixels)[2], uint32_t count, gesso_fragment *found);

    /* The distance along the view axis of the opaque surface at a pixel's centre, or 1e10 if there is none. */
    float (*depth)(gesso_frame *frame, uint32_t x, uint32_t y);

    /* Whether any material has a GLSL node, which `points` can't run. */
    bool (*has_glsl)(gesso_frame *frame);

    /* If the instance's material has one, this puts what the device computed for the
     * pixel into `material`. Where several such materials share a pixel, that is their mean. */
    void (*apply_glsl)(gesso_frame *frame, uint32_t x, uint32_t y, uint32_t instance, gesso_material *material);
} gesso_fragments;

#endif
