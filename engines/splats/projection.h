/* Projects Gaussians to the picture, after Zwicker et al., "EWA Splatting", 2002, and sorts them by depth. */
#ifndef SPLATS_PROJECTION_H
#define SPLATS_PROJECTION_H

#include "engines/splats/camera.h"
#include "engines/splats/cloud.h"

/* A splat adds nothing to a pixel in which it is fainter than this. */
#define MIN_ALPHA (1.0F / 255)

/* A splat's Gaussian in the picture. */
typedef struct {
    float center[2]; /* In pixels of the whole frame. */
    float conic[3];  /* At an offset (x, y), the alpha is 2 to the power of peak + these times x x, x y and y y. */
    float peak;
    float color[4]; /* Its sRGB codes and 1, or zeros for a holdout. */
    float depth;
    float slope[2]; /* How the depth of its densest point changes from pixel to pixel, across and down. */
    uint32_t instance;
    uint16_t columns[2]; /* The first pixel of the framebuffer that it reaches, and that past the last. */
} footprint;

/* What is sorted, and searched for each band of the picture. A splat that is not seen has no rows. */
typedef struct {
    uint32_t depth_bits;
    uint32_t splat;
    uint16_t rows[2];
} splat_key;

typedef struct {
    const camera *camera;
    cloud cloud;
    affine view_from_cloud;
    uint32_t instance;
    bool holdout;
    float size;       /* Multiplies each splat's axes. */
    bool antialiased; /* The low-pass filter keeps each splat's integral. */

    size_t first; /* The cloud's place in both arrays. */
    footprint *footprints;
    splat_key *keys;
} projection;

/* Fills in the keys and footprints of some of a cloud's splats. It is for `parallel_for`, on a projection. */
void project_splats(void *data, size_t first, size_t end);

/* Drops the keys that have no rows, sorts the others from near to far, and returns how many those are. */
size_t sort_keys(splat_key *keys, splat_key *scratch, size_t count);

#endif
