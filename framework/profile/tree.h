/* YAML as a tree in which every value knows where it came from. */
#ifndef PROFILE_TREE_H
#define PROFILE_TREE_H

#include "base/error.h"

enum { TREE_MAX_BYTES = 16 << 20, TREE_MAX_DEPTH = 32, TREE_MAX_NODES = 250000 };

typedef enum {
    TREE_EMPTY, /* Nothing was written. */
    TREE_NULL,
    TREE_TEXT,
    TREE_LIST,
    TREE_MAP,
} tree_kind;

typedef struct tree tree;
struct tree {
    tree_kind kind;
    char *key; /* In its parent, if that is a map. */
    char *text;
    GPtrArray *items; /* Of a list or a map, in order. */
    GHashTable *by_key;
    const char *origin; /* An interned string: a file's path if `line` is set, else a word such as "default". */
    int line;
    bool names_file; /* Its text has been read as the path of a file. */
};

tree *tree_new(tree_kind kind, const char *origin, int line);
tree *tree_copy(const tree *node);
void tree_free(tree *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tree, tree_free)

/* These take NULL and nodes of any kind. */
size_t tree_count(const tree *node);
tree *tree_get(const tree *map, const char *key);

static inline tree *tree_item(const tree *node, size_t index)
{
    return node->items->pdata[index];
}

/* No profile, option or call has set it. */
static inline bool tree_is_default(const tree *node)
{
    return node->line == 0 && g_str_equal(node->origin, "default");
}

static inline bool tree_is_unset(const tree *node)
{
    return !node || node->kind == TREE_EMPTY || node->kind == TREE_NULL;
}

/* Takes `item`. `key` is NULL for a list, and new for a map. */
void tree_append(tree *parent, const char *key, tree *item);

/* Lays `over`, which it takes, over `base`: maps merge key by key, and all else replaces. */
void tree_merge(tree *base, tree *over);

/* `value`, which it takes, inside a map for each of `keys`. */
tree *tree_nest(const char *const *keys, tree *value);

/* "file:line", or the origin's word. The caller frees it. */
char *tree_where(const tree *node);

/* Sets an error that starts with where the node is, and is false. */
bool tree_fail(const tree *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* yaml_read.c */
tree *tree_read_file(const char *path, GError **error);
tree *tree_read_text(const char *text, const char *origin, GError **error);

/* yaml_write.c: a map as YAML, with each value's origin in a comment. The caller frees it. */
char *tree_write(const tree *map);

/* Any node on one line, without comments. */
void tree_write_flow(GString *out, const tree *node);

#endif
