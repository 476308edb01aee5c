/* Matcaps: balls of a few materials, lit in one small studio. */
#ifndef COMMON_MATCAPS_H
#define COMMON_MATCAPS_H

#include <gesso/engine.h>

/* clang-format off */
#define MATCAP_PARAM \
    {.name = "matcap", .type = GESSO_IMAGE, .initial = "clay", .choices = matcap_names, .paint = matcap_paint, \
     .paint_size = 128, .scopes = GESSO_SCOPE_ANY, .help = "A picture of a lit ball, from which each normal takes its colour."}
/* clang-format on */

extern const char *const matcap_names[];

/* A gesso_param's `paint`. */
void matcap_paint(void *user, uint32_t choice, uint32_t size, float *rgba);

#endif
