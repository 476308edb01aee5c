#include "drw/tally.h"

#include <stdbool.h>

static bool ranks_above(drw_rank a, drw_rank b)
{
    return a.coverage > b.coverage || (a.coverage == b.coverage && a.id < b.id);
}

void drw_tally(drw_rank *list, size_t capacity, const drw_rank *added, size_t count)
{
    /* A copy of the list with room for all that is added, so that nothing is dropped before the end. */
    drw_rank all[DRW_MAX_RANKS + DRW_MAX_ADDED_RANKS];
    size_t used = 0;
    for (; used < capacity && list[used].coverage > 0; used++)
        all[used] = list[used];
    for (size_t i = 0; i < count; i++) {
        drw_rank grown = added[i];
        size_t at = 0;
        while (at < used && all[at].id != grown.id)
            at++;
        if (at < used)
            grown.coverage += all[at].coverage;
        else
            used++;

        /* The entry has only grown, so one step of an insertion sort puts it in its place. */
        for (; at > 0 && ranks_above(grown, all[at - 1]); at--)
            all[at] = all[at - 1];
        all[at] = grown;
    }
    for (size_t i = 0; i < used && i < capacity; i++)
        list[i] = all[i];
}
