/*
 * ICC profiles (ICC.1), through lcms2. A profile of a matrix and curves becomes plain steps of a colour chain. One of
 * tables is baked into a 3D LUT, or applied by lcms2. "Light" here means unbounded linear Rec. 709.
 */
#ifndef COLORMGMT_ICC_H
#define COLORMGMT_ICC_H

#include "base/error.h"
#include "colormgmt/chain.h"
#include "colormgmt/space.h"

enum { ICC_MAX_BYTES = 64 << 20, ICC_CUBE_SIDE = 65 };

/* In the order of the ICC's numbers, up to NULL. */
extern const char *const icc_intent_names[];
enum { ICC_PERCEPTUAL, ICC_RELATIVE, ICC_SATURATION, ICC_ABSOLUTE };

typedef struct {
    int intent;
    bool black_point; /* Use black point compensation. */
} icc_rendering;

typedef struct icc_profile icc_profile;

/* Errors about the profile start with `name`. It must describe an RGB, grey or CMYK device. */
icc_profile *icc_open(GBytes *bytes, const char *name, GError **error);
void icc_close(icc_profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(icc_profile, icc_close)

color_model icc_model(const icc_profile *profile);
GBytes *icc_bytes(const icc_profile *profile);

/* Whether the profile can turn colours into device values, and not only the other way. */
bool icc_is_reversible(const icc_profile *profile, int intent);

/* If the profile is only three curves and a matrix under this intent, this sets the matrix and returns true. */
bool icc_matrix(const icc_profile *profile, int intent, color_matrix *to_light);

/* lcms2's own conversion, which any thread may apply. Device values run from 0 to 1, and CMYK's K is in alpha. */
typedef struct icc_transform icc_transform;
typedef enum { ICC_TO_LIGHT, ICC_FROM_LIGHT } icc_direction;
icc_transform *icc_transform_new(icc_profile *profile, icc_direction direction, icc_rendering how, GError **error);
void icc_transform_apply(void *transform, float (*pixels)[4], size_t count);
void icc_transform_free(void *transform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(icc_transform, icc_transform_free)

/* From the numbers of an image of this model to light. */
bool icc_add_decoding(color_chain *chain, icc_profile *profile, color_model model, GError **error);

/* From light to the numbers of an RGB device. A profile of tables gets what lies inside the gamut of `to_light`. */
bool icc_add_encoding(color_chain *chain, icc_profile *profile, icc_rendering how, color_matrix to_light,
                      GError **error);

/* Appends a cube of `function`, which is given light, over the gamut of `to_light`. */
color_step *icc_add_cube(color_chain *chain, color_matrix to_light, int side, color_function *function, void *user);

/* A profile to embed for this space, or NULL if nothing is known of it. Its bytes don't depend on the date. */
GBytes *icc_describe(const color_space *space);

#endif
