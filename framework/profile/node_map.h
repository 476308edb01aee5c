/*
 * Walks a YAML mapping of named nodes that link to one another, as material graphs and compositing graphs do.
 *
 * The walk is depth first: the caller's `build` function follows a node's links, which builds their targets first.
 * Each result is remembered, so a node is built only once, and a link to a node that is still being built is a cycle.
 */
#ifndef PROFILE_NODE_MAP_H
#define PROFILE_NODE_MAP_H

#include "framework/profile/tree.h"

enum { NODE_MAP_MOST = 256 };

typedef struct {
    tree *map;

    /* Builds the caller's object for a node, or returns NULL on failure. It follows links with node_map_follow. */
    void *(*build)(void *user, tree *node, GError **error);
    void *user;
    GHashTable *built; /* During node_map_build: each visited node's object, or NULL while it is being built. */
} node_map;

/* Builds every node once, each after those that it links to. */
bool node_map_build(node_map *self, GError **error);

/* Returns the named node's object, and builds it if need be. An unknown name or a cycle is an error at `link`. */
void *node_map_follow(node_map *self, const tree *link, const char *name, GError **error);

/* Returns the index of a node's `type` in `names`, or sets the error and returns -1. */
int node_map_type(tree *node, const char *const *names, GError **error);

#endif
