/* The glow around bright things: the mean of five blurs, each twice as wide as the last. */
#ifndef EEVEE_BLOOM_H
#define EEVEE_BLOOM_H

#include "engines/common/context.h"

enum { BLOOM_LEVELS = 14 };

/* clang-format off */
#define BLOOM_PARAMS \
    {"bloom", GESSO_FLOAT, "0", 0, 1, .help = "The part of the light above the threshold that also spreads around it.", \
     .reach = 1}, \
    {"bloom_threshold", GESSO_FLOAT, "1", 0, 65504, .help = "In linear light."}, \
    {"bloom_radius", GESSO_FLOAT, "0.1", 0.001, 1, .help = "How far, as a fraction of the frame's height."}

/* The host makes only those that are used. */
#define BLOOM_LEVEL(n) {"glow " #n, {GESSO_RGBA16F}, .scale = 0.5F / (1 << (n))}
#define BLOOM_FRAMEBUFFERS \
    BLOOM_LEVEL(0), BLOOM_LEVEL(1), BLOOM_LEVEL(2), BLOOM_LEVEL(3), BLOOM_LEVEL(4), BLOOM_LEVEL(5), BLOOM_LEVEL(6), \
    BLOOM_LEVEL(7), BLOOM_LEVEL(8), BLOOM_LEVEL(9), BLOOM_LEVEL(10), BLOOM_LEVEL(11), BLOOM_LEVEL(12), BLOOM_LEVEL(13)
/* clang-format on */

/* It starts as zeros. */
typedef struct {
    bool ready;
    uint32_t shader;
} bloom;

/* These draw into what is bound: `sharp` as it is, and its glow on top of what is there. */
void bloom_copy(bloom *self, const context *ctx, gesso_texture sharp);
void bloom_add(bloom *self, const context *ctx, uint32_t framebuffers, gesso_texture sharp);

#endif
