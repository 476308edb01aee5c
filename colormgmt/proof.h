/* Soft proofs: light as another device would show it. */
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
