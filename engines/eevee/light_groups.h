/* The pass `light_groups`. The frame is shaded again for each group, with only that group's lights. */
#ifndef EEVEE_LIGHT_GROUPS_H
#define EEVEE_LIGHT_GROUPS_H

#include "engines/eevee/lit_scene.h"

/* Gives the host each group's part of `color`, which all lights have shaded. It does nothing unless they are wanted. */
void light_groups_deliver(lit_scene *scene, const vec *color);

#endif
