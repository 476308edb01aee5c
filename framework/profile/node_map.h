/* A mapping of names to nodes that link to one another, as the graphs of materials and of the compositor are. */
#ifndef PROFILE_NODE_MAP_H
#define PROFILE_NODE_MAP_H

#include "framework/profile/tree.h"

enum { NODE_MAP_MOST = 256 };

typedef struct {
    tree *map;

    /* Makes what a node stands for, or fails with NULL. It follows links with node_map_follow. */
    void *(*build)(void *user, tree *node, GError **error);
    void *user;
    GHashTable *built;
} node_map;

/* Builds every node once, each after those that it links to. */
bool node_map_build(node_map *self, GError **error);

/* What was built for the node of this name. An unknown name and a cycle are errors at `link`. */
void *node_map_follow(node_map *self, const tree *link, const char *name, GError **error);

/* The place of a node's `type` among `names`, or -1. */
int node_map_type(tree *node, const char *const *names, GError **error);

#endif
