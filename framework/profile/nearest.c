#include "framework/profile/nearest.h"

#include <glib.h>
#include <string.h>

enum { LONGEST = 100 }; /* Further letters are ignored. */

size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    /* cost[i][j] is the distance between the first i letters of a and the first j letters of b. */
    unsigned char cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1U;
                best = MIN(best, cost[i - 1][j - 1] + (size_t)(g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

size_t name_distance(const char *text, const char *name)
{
    const char *last_word = strrchr(name, '_');
    return last_word && strcmp(last_word + 1, text) == 0 ? 1 : edit_distance(text, name);
}

const char *nearest_name(const char *text, const char *const *names)
{
    const char *best = NULL;
    size_t least = G_MAXSIZE;
    for (; names && *names; names++) {
        size_t distance = name_distance(text, *names);
        if (distance < least) {
            least = distance;
            best = *names;
        }
    }
    return best;
}
