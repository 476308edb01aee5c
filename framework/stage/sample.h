/* What a ray finds on a stage whose meshes are whole. */
#ifndef STAGE_SAMPLE_H
#define STAGE_SAMPLE_H

#include "framework/stage/stage.h"

/* The hit's instance and triangle must exist. Any thread may call it. */
gesso_sample stage_sample(const stage *self, const gesso_hit *hit);

#endif
