/* What a posed scene holds, as digests. Comparing them after an edit tells each consumer whether it is touched. */
#ifndef PREPARE_DIGESTS_H
#define PREPARE_DIGESTS_H

#include "framework/prepare/prepared.h"

/* None of them changes with time. */
typedef struct {
    digest geometry; /* The meshes, and the instances as engines see them. */
    digest casters;  /* That, and what the materials do to the light that meets them: what shadow maps depend on. */
    digest lights;
} prepared_digests;

prepared_digests prepared_digest(const prepared_scene *self);

/* The file of the world's image, as it is now. */
digest prepared_digest_hdri(const prepared_scene *self);

/* All that the world's light depends on. */
digest prepared_digest_world(const prepared_scene *self);

#endif
