/*
 * Finds the valid name that is nearest to a misspelt one, for error messages. The measure is the optimal string
 * alignment distance: Levenshtein's edit distance, in which swapping two neighbouring letters also counts as one edit.
 */
#ifndef PROFILE_NEAREST_H
#define PROFILE_NEAREST_H

#include <stddef.h>

/* How many letters must be added, dropped, changed or swapped to turn one into the other, whatever their case. */
size_t edit_distance(const char *a, const char *b);

/* The same, but the last word of a name, such as "color" for "base_color", counts as one edit away. */
size_t name_distance(const char *text, const char *name);

/* Returns the nearest of `names`, a list that ends with NULL. Returns NULL if the list is empty. */
const char *nearest_name(const char *text, const char *const *names);

#endif
