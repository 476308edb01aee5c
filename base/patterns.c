/*
 * A pattern with wildcards is filed under one of its literal pieces, which any name that it matches must contain. That
 * is the piece which the fewest other patterns share. A name then looks up its own substrings of the pieces' lengths.
 */
#include "base/patterns.h"

#include <string.h>

struct pattern_set {
    GPatternSpec **compiled; /* NULL where there is no wildcard. */
    size_t count;
    GHashTable *exact, *by_piece; /* From a text to an array of indices. The empty piece has those that lack any. */
    GArray *piece_lengths;
    GArray *matches;

    /* A name may contain a piece many times. Each pattern has the number of the last name that it was tried on. */
    size_t *last_tried;
    size_t name_count;
};

static bool has_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?") != NULL;
}

static void add_index(GHashTable *table, const char *key, unsigned index)
{
    GArray *indices = g_hash_table_lookup(table, key);
    if (!indices) {
        indices = g_array_new(false, false, sizeof index);
        g_hash_table_insert(table, g_strdup(key), indices);
    }
    g_array_append_val(indices, index);
}

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

/* `users` has the patterns that contain each piece. Of equally rare pieces, the longest is in the fewest names. */
static void file_pattern(pattern_set *self, const char *pattern, unsigned index, GHashTable *users)
{
    g_auto(GStrv) pieces = g_strsplit_set(pattern, "*?", -1);
    const char *rarest = "";
    unsigned fewest = G_MAXUINT;
    for (char **piece = pieces; *piece; piece++) {
        unsigned count = **piece ? ((GArray *)g_hash_table_lookup(users, *piece))->len : G_MAXUINT;
        if (count < fewest || (count == fewest && strlen(*piece) > strlen(rarest))) {
            rarest = *piece;
            fewest = count;
        }
    }
    add_index(self->by_piece, rarest, index);
    self->compiled[index] = g_pattern_spec_new(pattern);

    size_t length = strlen(rarest);
    for (unsigned i = 0; i < self->piece_lengths->len; i++)
        if (g_array_index(self->piece_lengths, size_t, i) == length)
            return;
    g_array_append_val(self->piece_lengths, length);
}

pattern_set *pattern_set_new(const char *const *patterns, size_t count)
{
    pattern_set *self = g_new(pattern_set, 1);
    *self = (pattern_set){g_new0(GPatternSpec *, count),
                          count,
                          new_table(),
                          new_table(),
                          g_array_new(false, false, sizeof(size_t)),
                          g_array_new(false, false, sizeof(unsigned)),
                          g_new0(size_t, count)};
    g_autoptr(GHashTable) users = new_table();
    for (unsigned i = 0; i < count; i++) {
        g_auto(GStrv) pieces = has_wildcard(patterns[i]) ? g_strsplit_set(patterns[i], "*?", -1) : NULL;
        for (char **piece = pieces; piece && *piece; piece++)
            add_index(users, *piece, i);
    }
    for (unsigned i = 0; i < count; i++) {
        if (has_wildcard(patterns[i]))
            file_pattern(self, patterns[i], i, users);
        else
            add_index(self->exact, patterns[i], i);
    }
    return self;
}

void pattern_set_free(pattern_set *self)
{
    for (size_t i = 0; i < self->count; i++)
        g_clear_pointer(&self->compiled[i], g_pattern_spec_free);
    g_free(self->compiled);
    g_hash_table_unref(self->exact);
    g_hash_table_unref(self->by_piece);
    g_array_unref(self->piece_lengths);
    g_array_unref(self->matches);
    g_free(self->last_tried);
    g_free(self);
}

bool pattern_set_has_exact(const pattern_set *self)
{
    return g_hash_table_size(self->exact) > 0;
}

/* `indices` may be NULL. */
static void try_patterns(pattern_set *self, const GArray *indices, const char *name)
{
    for (unsigned i = 0; indices && i < indices->len; i++) {
        unsigned index = g_array_index(indices, unsigned, i);
        if (self->last_tried[index] == self->name_count)
            continue;
        self->last_tried[index] = self->name_count;
        if (!self->compiled[index] || g_pattern_spec_match_string(self->compiled[index], name))
            g_array_append_val(self->matches, index);
    }
}

static void try_wildcards(pattern_set *self, const char *name)
{
    size_t size = strlen(name);
    g_autofree char *piece = g_malloc(size + 1);
    for (unsigned i = 0; i < self->piece_lengths->len; i++) {
        size_t length = g_array_index(self->piece_lengths, size_t, i);
        for (size_t start = 0; start + length <= size && (length > 0 || start == 0); start++) {
            memcpy(piece, name + start, length);
            piece[length] = '\0';
            try_patterns(self, g_hash_table_lookup(self->by_piece, piece), name);
        }
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) - (*(const unsigned *)a < *(const unsigned *)b);
}

const GArray *pattern_set_match(pattern_set *self, const char *name, const char *exact_alias)
{
    g_array_set_size(self->matches, 0);
    if (self->count == 0)
        return self->matches;
    self->name_count++;
    try_patterns(self, g_hash_table_lookup(self->exact, name), name);
    if (exact_alias)
        try_patterns(self, g_hash_table_lookup(self->exact, exact_alias), exact_alias);
    try_wildcards(self, name);
    g_array_sort(self->matches, ascending);
    return self->matches;
}
