/* For "did you mean". */
#ifndef PROFILE_NEAREST_H
#define PROFILE_NEAREST_H

#include <stddef.h>

/* How many letters must be added, dropped, changed or swapped to turn one into the other, whatever their case. */
size_t edit_distance(const char *a, const char *b);

/* The nearest of `names`, which end with NULL, or NULL if there are none. */
const char *nearest_name(const char *text, const char *const *names);

#endif
