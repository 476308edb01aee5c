/* The host's passes, and sets of passes. A set goes by name, so it holds an engine's own like the host's, and any
 * number. */
#ifndef PROFILE_PASS_SET_H
#define PROFILE_PASS_SET_H

#include <glib.h>
#include <stdbool.h>

/* The indices of `pass_names`. The first three are also those of the layers of mattes. */
enum {
    PASS_CRYPTO_OBJECT,
    PASS_CRYPTO_MATERIAL,
    PASS_CRYPTO_ASSET,
    PASS_DEPTH,
    PASS_DISTANCE,
    PASS_NORMAL,
    PASS_CAMERA_NORMAL,
    PASS_POSITION,
    PASS_UV,
    PASS_MOTION,
    PASS_OBJECT_INDEX,
    HOST_PASSES
};
extern const char *const pass_names[HOST_PASSES + 1];

/* This pass is no layer itself. It gives a picture one for each group, whose name is the group's after the prefix. */
#define LIGHT_GROUPS_PASS "light_groups"
#define LIGHT_GROUP_PREFIX "light_"

/* An array of names, which it borrows. NULL is an empty set. */
typedef GPtrArray pass_set;

void pass_set_add(pass_set *self, const char *name);
bool pass_set_has(const pass_set *self, const char *name);

static inline bool pass_set_has_host(const pass_set *self, int pass)
{
    return pass_set_has(self, pass_names[pass]);
}

/* A bit for each layer of mattes that it has. */
unsigned pass_set_matte_layers(const pass_set *self);

/* Whether it has one that is made from the surface at each pixel's centre. */
bool pass_set_needs_points(const pass_set *self);

#endif
