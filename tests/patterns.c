/* The index of name patterns, against GLib's matching of one pattern at a time. */
#include "base/patterns.h"
#include "tests/support/test.h"

#include <string.h>

static const char *random_text(GRand *random, const char *const *alphabet, int letters)
{
    const char *made = "";
    for (int length = g_rand_int_range(random, 0, 7); length > 0; length--)
        made = text("%s%s", made, alphabet[g_rand_int_range(random, 0, letters)]);
    return made;
}

TEST(a_set_finds_exactly_the_patterns_that_match_in_their_order)
{
    enum { PATTERNS = 300, NAMES = 300, LITERALS = 3 };
    static const char *const alphabet[] = {"a", "b", "я", "*", "?"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *patterns[PATTERNS];
    for (int i = 0; i < PATTERNS; i++)
        patterns[i] = random_text(random, alphabet, G_N_ELEMENTS(alphabet));
    g_autoptr(pattern_set) set = pattern_set_new(patterns, PATTERNS);
    for (int n = 0; n < NAMES; n++) {
        const char *name = random_text(random, alphabet, LITERALS);
        const GArray *found = pattern_set_match(set, name, NULL);
        g_autoptr(GArray) expected = g_array_new(false, false, sizeof(unsigned));
        for (unsigned i = 0; i < PATTERNS; i++)
            if (g_pattern_match_simple(patterns[i], name))
                g_array_append_val(expected, i);
        CHECK_THAT(found->len == expected->len &&
                       memcmp(found->data, expected->data, found->len * sizeof(unsigned)) == 0,
                   "%u patterns match '%s', not %u", found->len, name, expected->len);
    }
}

TEST(only_an_exact_pattern_matches_an_alias)
{
    g_autoptr(pattern_set) set = pattern_set_new((const char *[]){"*.001", "oak.001", "oak"}, 3);
    const GArray *found = pattern_set_match(set, "oak", "oak.001");
    CHECK(found->len == 2 && g_array_index(found, unsigned, 0) == 1 && g_array_index(found, unsigned, 1) == 2);
}
