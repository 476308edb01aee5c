/* A compositor's graph, read from YAML and checked. */
#ifndef COMP_GRAPH_H
#define COMP_GRAPH_H

#include "framework/profile/keys.h"

typedef enum {
    COMP_READ,
    COMP_CRYPTOMATTE,
    COMP_GRADE,
    COMP_CURVES,
    COMP_MIX,
    COMP_OVER,
    COMP_BLUR,
    COMP_SCALE,
    COMP_WRITE,
    COMP_TYPES
} comp_type;

/* The images that a node takes. */
enum { COMP_INPUT, COMP_OTHER, COMP_MASK, COMP_LINKS };

/* The keys of all types. */
typedef struct {
    setting type, links[COMP_LINKS], file, layer, names, relative, exposure, gain, offset, saturation, gamma, mode,
        factor, radius, size, filter;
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
    size_t last_use; /* The index of the last node that needs its image. */
    bool needs_layers;
};

typedef struct {
    tree *root;
    GPtrArray *nodes;  /* Each after those that it links to. */
    comp_node *result; /* The write node that has no file. */
    const color_working *space;
} comp_graph;

/* Errors have their line. */
comp_graph *comp_graph_read(const char *path, const color_working *space, GError **error);
void comp_graph_free(comp_graph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comp_graph, comp_graph_free)

#endif
