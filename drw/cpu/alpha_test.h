/* What raster.frag does with a material's opacity, for those that are plain. */
#ifndef DRW_CPU_ALPHA_TEST_H
#define DRW_CPU_ALPHA_TEST_H

#include "base/lanes.h"
#include "drw/cpu/tile.h"

#define CPU_SOLID_OPACITY 0.998F

/* One triangle. Each plane is a linear function of a texel's column and row, to be divided by the first. */
typedef struct {
    const cpu_samples *samples;
    const drw_plain_opacity *rule;
    cpu_pass pass;
    uint32_t key, vertex;
    double planes[4][3]; /* 1, the image's coordinates, and the vertices' alpha. */
} cpu_alpha_test;

/* A corner is a column and a row, both times w, and then w. */
void cpu_alpha_test_set_up(cpu_alpha_test *self, const drw_mesh *mesh, const uint32_t indices[3],
                           const vec3 corners[3]);

/* Of a vector of samples that the triangle wins, clears those that it doesn't cover after all. */
void cpu_alpha_test_run(const cpu_alpha_test *self, int column, int row, const float depths[LANES],
                            int32_t wins[LANES]);

/* The dither's seed for samples that start at this texel. */
uint32_t cpu_dither_seed(int column, int row, int round);

#endif
