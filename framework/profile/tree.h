/*
 * A YAML document as a tree, in which every value records the file and line that it came from.
 *
 * Profiles are merged as trees, so an error or `gesso profile show` can still point to a value's source afterwards.
 * Scalars stay text here; setting.h parses them once their type is known.
 */
#ifndef PROFILE_TREE_H
#define PROFILE_TREE_H

#include "base/error.h"

/* The limits of one document, with its aliases expanded. */
enum { TREE_MAX_BYTES = 16 << 20, TREE_MAX_DEPTH = 32, TREE_MAX_NODES = 250000 };

typedef enum {
    TREE_EMPTY, /* A key with no value, or an empty document. */
    TREE_NULL,
    TREE_TEXT,
    TREE_LIST,
    TREE_MAP,
} tree_kind;

typedef struct tree tree;
struct tree {
    tree_kind kind;
    char *key; /* The node's key in its parent, if the parent is a map. */
    char *text;
    GPtrArray *items;   /* The children of a list or a map, in order. The node owns them. */
    GHashTable *by_key; /* The same children of a map, by key. */
    const char *origin; /* An interned string: a file's path if `line` is set, else a word such as "default". */
    int line;
    bool names_file; /* Its text has been read as the path of a file. */
};

tree *tree_new(tree_kind kind, const char *origin, int line);
tree *tree_copy(const tree *node);
void tree_free(tree *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tree, tree_free)

/* These two accept NULL and nodes of any kind, and return 0 or NULL where there are no children. */
size_t tree_count(const tree *node);
tree *tree_get(const tree *map, const char *key);

static inline tree *tree_item(const tree *node, size_t index)
{
    return node->items->pdata[index];
}

/* Whether the value is a key's default, which no profile, option or call has set. */
static inline bool tree_is_default(const tree *node)
{
    return node->line == 0 && g_str_equal(node->origin, "default");
}

static inline bool tree_is_unset(const tree *node)
{
    return !node || node->kind == TREE_EMPTY || node->kind == TREE_NULL;
}

/* Takes ownership of `item`. For a list, `key` is NULL. For a map, it must not be in the map yet. */
void tree_append(tree *parent, const char *key, tree *item);

/* Frees an item of a map. It must exist. */
void tree_remove(tree *map, const char *key);

/* Merges `over` into `base`, and frees `over`. Maps merge key by key, and any other value replaces the old one. */
void tree_merge(tree *base, tree *over);

/* Wraps `value` in maps, so that the keys a and b give {a: {b: value}}. The result owns `value`. */
tree *tree_nest(const char *const *keys, tree *value);

/* Returns "file:line", or just the origin if there is no line. The caller frees it. */
char *tree_where(const tree *node);

/* Sets an error that starts with the node's file and line. Returns false. */
bool tree_fail(const tree *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These parse YAML, in yaml_read.c. Nodes that are read from text have no line numbers. */
tree *tree_read_file(const char *path, GError **error);
tree *tree_read_text(const char *text, const char *origin, GError **error);

/* Writes a map as YAML, with each value's origin in a comment, in yaml_write.c. The caller frees the text. */
char *tree_write(const tree *map);

/* Appends any node as YAML on one line, without comments. */
void tree_write_flow(GString *out, const tree *node);

#endif
