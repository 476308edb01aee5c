/*
 * Tells objects or materials of one name apart. The first keeps the name, and each of the others gets the first free
 * one of NAME.001, NAME.002 and so on. Mattes and `gesso info` list these unique names, and rules and edits take them.
 */
#ifndef SCENE_UNIQUE_NAMES_H
#define SCENE_UNIQUE_NAMES_H

#include "scene/scene.h"

/* NAME.001 for the number 1. The caller frees it. */
char *numbered_name(const char *name, unsigned number);

/* A name for each node, or for each material. The caller frees the list. */
GStrv unique_node_names(const scene *source);
GStrv unique_material_names(const scene *source);

/* The node of this unique name, or -1. */
int unique_find_node(const scene *source, const char *name);

/* For each unique name, its node plus 1. The table owns the names. */
GHashTable *unique_index_nodes(const scene *source);

#endif
