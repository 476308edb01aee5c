/*
 * The CPU rasteriser's alpha test. For a material with a drw_plain_opacity it does what raster.frag does: it finds the
 * opacity at each sample, and then keeps the sample, drops it, or adds it to the texel's transparent hits.
 */
#ifndef DRW_CPU_ALPHA_TEST_H
#define DRW_CPU_ALPHA_TEST_H

#include "base/lanes.h"
#include "drw/cpu/tile.h"

/* From this opacity on a surface counts as opaque, and below 1 minus this as absent. It is SOLID in raster.frag. */
#define CPU_SOLID_OPACITY 0.998F

/* One mipmap level of an image's alpha. */
typedef struct {
    const uint8_t *alphas;
    int size[2];
    bool crisp;
} cpu_alpha_level;

/*
 * The test for one triangle. Each plane is a linear function of a texel's column and row. Dividing by the first one
 * gives a perspective-correct value.
 */
typedef struct {
    const cpu_samples *samples;
    const drw_plain_opacity *rule;
    cpu_pass pass;
    const drw_mesh *mesh;

    /* The rasteriser sets these for each triangle. */
    uint32_t key, vertex;
    const uint32_t *indices;
    vec3 corners[3]; /* Each is (column * w, row * w, w). */
    bool has_planes; /* It clears this, since a hidden triangle needs none. */

    double planes[4][3];   /* 1, the image's coordinates, and the vertices' alpha. */
    cpu_alpha_level level; /* The rasteriser clears its `alphas` for each small area, which then chooses its own. */
} cpu_alpha_test;

/* `wins` has the samples of one vector that passed the depth test, at least one. This clears those that fail. */
void cpu_alpha_test_run(cpu_alpha_test *self, int column, int row, const floats *depths, ints *wins);

/* The dither's seed for samples that start at this texel. */
uint32_t cpu_dither_seed(int column, int row, int round);

#endif
