/*
 * The sums behind the pass `light_groups`, from a film's samples or from a realtime engine's rounds. The first group
 * has none: it is what the others leave of the colour, so the groups always add up to the picture.
 */
#ifndef ENGINE_LIGHT_GROUPS_H
#define ENGINE_LIGHT_GROUPS_H

#include "imbuf/layered.h"

typedef struct {
    int width, height;
    const GPtrArray *names; /* Of all groups. Borrowed from the settings. */
    float (*sums)[3];       /* One picture after another, from the second group on. */
} light_groups;

light_groups *light_groups_new(int width, int height, const GPtrArray *names, GError **error);
void light_groups_free(light_groups *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(light_groups, light_groups_free)

/* Whether this is a group that has sums. `self` may be NULL. */
static inline bool light_groups_has_sums(const light_groups *self, uint32_t group)
{
    return self && group > 0 && group < self->names->len;
}

/* Adds to a pixel of such a group. Pixels count row by row. */
void light_groups_add(light_groups *self, uint32_t group, size_t pixel, const float color[3], float weight);

/*
 * Gives a picture that has its colour a layer for each group, from this region of the sums. `weights` has what each
 * pixel's sums are to be divided by, or is NULL if they are means already.
 */
bool light_groups_develop(const light_groups *self, const float *weights, rect region, layered_image *picture,
                          GError **error);

#endif
