/*
 * Tallies a pixel's Cryptomatte list: the ids that it sees, ranked by their coverage (Friedman and Jones, "Fully
 * Automatic ID Mattes with Support for Motion Blur and Transparency", 2015). It needs no device, so engines that trace
 * rays use it too.
 */
#ifndef DRW_TALLY_H
#define DRW_TALLY_H

#include <stddef.h>
#include <stdint.h>

enum { DRW_MAX_RANKS = 24, DRW_MAX_ADDED_RANKS = 32 };

typedef struct {
    uint32_t id;
    float coverage;
} drw_rank;

/*
 * Adds `count` entries to a list. It merges equal ids, sorts by falling coverage and then by id, and only then drops
 * the smallest that don't fit. A list starts as zeros. `capacity` is at most DRW_MAX_RANKS, and `count` at most
 * DRW_MAX_ADDED_RANKS.
 */
void drw_tally(drw_rank *list, size_t capacity, const drw_rank *added, size_t count);

#endif
