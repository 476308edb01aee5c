/*
 * Light linking: which objects a light's `objects` and `exclude` let it light. Lights with the same patterns share a
 * link, which is one bit. Each node gets the bits of the links that light it. A node that no pattern matches follows
 * its parent, and where both lists match one, `exclude` wins.
 */
#ifndef PREPARE_LIGHT_LINKS_H
#define PREPARE_LIGHT_LINKS_H

#include "framework/prepare/prepared.h"

/* Sets each light's `link` and the prepared scene's `light_links`, if the engine understands them. */
bool prepared_link_lights(prepared_scene *self, GError **error);

static inline bool prepared_light_is_linked(const prepared_light *each)
{
    return each->keys.objects.node || each->keys.exclude.node;
}

#endif
