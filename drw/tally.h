/* A pixel's ranked list of ids and their coverage. It needs no device, so engines that trace can feed it too. */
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
 * Merges equal ids, sorts by coverage and then by id, and only then drops the smallest that don't fit. A list starts
 * as zeros, and has room for at most DRW_MAX_RANKS; at most DRW_MAX_ADDED_RANKS are added at once.
 */
void drw_tally(drw_rank *list, size_t capacity, const drw_rank *added, size_t count);

#endif
