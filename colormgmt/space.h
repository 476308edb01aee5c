/* The colour space that an image is tagged with, which says what its numbers mean. */
#ifndef COLORMGMT_SPACE_H
#define COLORMGMT_SPACE_H

#include "colormgmt/gamut.h"

typedef enum {
    COLOR_AS_IS, /* Floats in the working space, or numbers of which nothing is known. */
    COLOR_SRGB,
    COLOR_POWER, /* Light is the number to the power of `gamma`, in `primaries`. */
    COLOR_ICC,
    COLOR_NAMED, /* A colour space of the OpenColorIO config. */
} color_space_kind;

/* Grey is stored as three equal channels. CMYK takes all four, with 0 for no ink, and needs an ICC profile. */
typedef enum { COLOR_RGB, COLOR_GREY, COLOR_CMYK } color_model;

typedef struct {
    color_space_kind kind;
    color_model model;
    double gamma;
    color_primaries primaries;
    GBytes *icc;      /* Owned. */
    const char *name; /* Borrowed. */
} color_space;

static inline color_space color_space_linear(const color_primaries *primaries)
{
    color_space space = {COLOR_POWER, COLOR_RGB, 1, *primaries, NULL, NULL};
    return space;
}

/* The primaries of a COLOR_POWER or COLOR_SRGB space. One that names none has Rec. 709's. */
static inline const color_primaries *color_space_primaries(const color_space *space)
{
    return space->primaries.white[1] != 0 ? &space->primaries : &color_rec709;
}

static inline color_space color_space_copy(const color_space *space)
{
    if (space->icc)
        g_bytes_ref(space->icc);
    return *space;
}

static inline void color_space_clear(color_space *space)
{
    g_clear_pointer(&space->icc, g_bytes_unref);
}

#endif
