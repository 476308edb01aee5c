/*
 * Soft proofing: showing colours as another device would. A device of a matrix and curves only clips to its gamut. For
 * any other, such as a press, each colour is separated into inks and converted back, and the round trip is baked into a
 * 3D LUT. "Light" means linear Rec. 709.
 */
#ifndef COLORMGMT_PROOF_H
#define COLORMGMT_PROOF_H

#include "colormgmt/icc.h"

typedef struct {
    icc_profile *device;
    icc_rendering how;
    const double *warning; /* The light to show in place of what the device can't, or NULL. */
} color_proof;

/* From light to light. What lies outside the gamut of `to_light`, which is the picture's, is clipped to it first. */
bool color_add_proof(color_chain *chain, const color_proof *proof, color_matrix to_light, GError **error);

#endif
