/* Where a device's bilinear sampler reads, for code that samples on the CPU. Each lane is one lookup. */
#ifndef DRW_SAMPLER_H
#define DRW_SAMPLER_H

#include "base/wide.h"
#include "drw/material.h"

/* The two texels on either side of a coordinate, along one axis. */
typedef struct {
    ints first, second;
    floats along; /* The weight of the second. */
} drw_texel_pair;

/* Brings coordinates into [0, 1]. One that is not finite becomes 0. */
WIDE floats drw_wrap(floats place, uint32_t flags, int axis)
{
    if (flags & DRW_MIRROR_X << axis)
        return saturate(floats_abs(place - 2 * floats_floor(0.5F * place + 0.5F)));
    if (flags & DRW_REPEAT_X << axis)
        return saturate(place - floats_floor(place));
    return saturate(place);
}

/* `place` has been wrapped. Where `is_crisp`, the texel that contains it has all the weight. */
WIDE drw_texel_pair drw_find_texels(floats place, ints size, ints is_crisp, uint32_t flags, int axis)
{
    floats shifted = place * floats_from(size) + floats_where(~is_crisp, floats_of(0.5F));
    ints second = ints_from(shifted);
    ints last = size - 1;
    bool repeats = flags & DRW_REPEAT_X << axis;
    return (drw_texel_pair){LANES_SELECT(second > 0, second - 1, repeats ? last : (ints){0}),
                            LANES_SELECT(second <= last, second, repeats ? (ints){0} : last),
                            floats_select(is_crisp, floats_of(1), shifted - floats_from(second))};
}

/* The indices of the four texels of each lookup, and their weights. */
typedef struct {
    ints indices[4];
    floats weights[4];
} drw_taps;

/* The level is `sizes` texels across and down, and starts at the index `first`. */
WIDE drw_taps drw_find_taps(floats u, floats v, const ints sizes[2], ints first, ints is_crisp, uint32_t flags)
{
    drw_texel_pair x = drw_find_texels(drw_wrap(u, flags, 0), sizes[0], is_crisp, flags, 0);
    drw_texel_pair y = drw_find_texels(drw_wrap(v, flags, 1), sizes[1], is_crisp, flags, 1);
    ints above = first + y.first * sizes[0];
    ints below = first + y.second * sizes[0];
    return (drw_taps){
        {above + x.first, above + x.second, below + x.first, below + x.second},
        {(1 - x.along) * (1 - y.along), x.along * (1 - y.along), (1 - x.along) * y.along, x.along * y.along}};
}

#endif
