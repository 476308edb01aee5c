/* A shortcut for the commonest question about a hit: whether a ray stops at a leaf, or goes through its cut-out. */
#ifndef PREPARE_OPACITY_H
#define PREPARE_OPACITY_H

#include "framework/prepare/prepared.h"

/* Gives what prepared_points does for GESSO_OPACITY. False, with nothing written, unless that
 * is a drw_plain_opacity. */
bool prepared_plain_opacity(const prepared_scene *self, const gesso_hit *hit, gesso_material *material);

#endif
