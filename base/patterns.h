/*
 * Finds which of many patterns match a name, in a time that doesn't grow with those that don't. In a pattern, `*`
 * matches any text and `?` any one character.
 */
#ifndef BASE_PATTERNS_H
#define BASE_PATTERNS_H

#include <glib.h>
#include <stdbool.h>

typedef struct pattern_set pattern_set;

pattern_set *pattern_set_new(const char *const *patterns, size_t count);
void pattern_set_free(pattern_set *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pattern_set, pattern_set_free)

/* Whether some pattern has no wildcard. */
bool pattern_set_has_exact(const pattern_set *self);

/*
 * The indices of the patterns that match, as unsigneds in ascending order. The array lasts until the next call.
 * `exact_alias` is another name, or NULL, which only a pattern without wildcards can match.
 */
const GArray *pattern_set_match(pattern_set *self, const char *name, const char *exact_alias);

#endif
