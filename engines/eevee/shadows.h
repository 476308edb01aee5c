/* Gives each light its tiles in an atlas of depth maps, and has the host keep them up to date. */
#ifndef EEVEE_SHADOWS_H
#define EEVEE_SHADOWS_H

#include "engines/eevee/lights.h"

typedef struct {
    gesso_texture atlas;
    uint32_t width, height;
} shadows;

/* It starts as zeros. */
void shadows_update(shadows *self, const context *ctx, lights *lit);

#endif
