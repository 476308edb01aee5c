/*
 * A compositing graph, read from YAML and checked. A table for each type of node lists its keys. Links are followed
 * depth first, which puts the nodes in an order in which they can run.
 */
#ifndef COMP_GRAPH_H
#define COMP_GRAPH_H

#include "framework/profile/keys.h"

typedef enum {
    COMP_READ,
    COMP_CONSTANT,
    COMP_CRYPTOMATTE,
    COMP_GRADE,
    COMP_CURVES,
    COMP_MIX,
    COMP_OVER,
    COMP_BLUR,
    COMP_DENOISE,
    COMP_SCALE,
    COMP_WRITE,
    COMP_TYPES
} comp_type;

/* The images that a node takes. */
enum { COMP_INPUT, COMP_OTHER, COMP_MASK, COMP_LINKS };

/* The keys of all types. */
typedef struct {
    setting type, links[COMP_LINKS], file, layer, names, relative, exposure, gain, offset, saturation, gamma, mode,
        factor, radius, size, filter, color, alpha;
    curve_keys curves;
} comp_keys;

typedef struct comp_node comp_node;
struct comp_node {
    const tree *source;
    comp_type type;
    comp_keys keys;
    char *path; /* `file`, from the graph's folder. */
    comp_node *links[COMP_LINKS];
    size_t index;
    size_t last_use;   /* The index of the last node that needs its image. */
    bool needs_layers; /* A Cryptomatte or denoise node reads this one, so the file's other layers are needed. */
};

typedef struct {
    tree *root;
    GPtrArray *nodes;  /* Each after those that it links to. */
    comp_node *result; /* The write node that has no file. */
    const color_working *space;
} comp_graph;

/* Error messages name the line of the file. */
comp_graph *comp_graph_read(const char *path, const color_working *space, GError **error);
void comp_graph_free(comp_graph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comp_graph, comp_graph_free)

#endif
