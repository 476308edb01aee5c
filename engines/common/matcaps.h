/*
 * The built-in matcaps: pictures of a lit sphere, from which matcap.glsl takes a colour for each normal. They are
 * painted on demand, by shading a sphere of each material under three lights and a sky. All their numbers were chosen
 * by eye.
 */
#ifndef COMMON_MATCAPS_H
#define COMMON_MATCAPS_H

#include <gesso/engine.h>

/* clang-format off */
#define MATCAP_PARAM \
    {.name = "matcap", .type = GESSO_IMAGE, .initial = "clay", .choices = matcap_names, .paint = matcap_paint, \
     .paint_size = 128, .scopes = GESSO_SCOPE_ANY, .help = "A picture of a lit ball, from which each normal takes its colour."}
/* clang-format on */

extern const char *const matcap_names[];

/* Paints the matcap `matcap_names[choice]`. It is the `paint` of MATCAP_PARAM. */
void matcap_paint(void *user, uint32_t choice, uint32_t size, float *rgba);

#endif
