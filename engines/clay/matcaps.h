/* Clay's own matcaps: balls of a few materials, lit in one small studio. */
#ifndef CLAY_MATCAPS_H
#define CLAY_MATCAPS_H

#include <stdint.h>

extern const char *const matcap_names[];

/* A gesso_param's `paint`. */
void matcap_paint(uint32_t choice, uint32_t size, float *rgba);

#endif
