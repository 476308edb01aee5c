/* A material as a graph of nodes, in which constants are folded and equal nodes are one. */
#ifndef MATERIAL_GRAPH_H
#define MATERIAL_GRAPH_H

#include "drw/material.h"
#include "framework/material/nodes.h"
#include "scene/material.h"

enum { GRAPH_CONSTANT = -1 };

/* What feeds an input: some of a node's numbers, or a constant. A float that feeds a vector is repeated. */
typedef struct {
    int node;
    socket_type type;
    int first;
    double value[3];
} graph_link;

/* An image, and how it is read. It is either one of the scene's, or a file that the profile names. */
typedef struct {
    const scene_image *embedded;
    const char *path;
    bool is_color;
    uint32_t flags;          /* Of a drw_sampler. */
    unsigned treatment;      /* IMAGE_AS_MASK and those beside it. */
    const drw_image *texels; /* For a graph_program, once the image is decoded. */
} graph_image;

/* The body of a function of the surface `s` and the node's inputs, and where it was written. */
typedef struct {
    const char *text, *file;
    int line;
    const char *node, *names[NODE_MAX_INPUTS];
} graph_code;

typedef struct {
    node_kind kind;
    int mode;
    size_t input_count;
    graph_link inputs[NODE_MAX_INPUTS];
    graph_image image;
    graph_code code;
} graph_node;

/* It borrows all text. */
typedef struct {
    GArray *nodes; /* Each comes after those that it links to. */
    graph_link surface[SURFACE_INPUTS];
    drw_opacity opacity;
    bool unlit;
    bool gives_no_light; /* Its emission is only for the eye. */
} material_graph;

/* A default surface. */
material_graph *graph_new(void);
material_graph *graph_copy(const material_graph *self);
void graph_free(material_graph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(material_graph, graph_free)

graph_link graph_float(double value);
graph_link graph_triple(socket_type type, const double value[3]);
graph_link graph_geometry(material_graph *self, geometry_output which);
graph_link graph_default(material_graph *self, const node_input *input);

/* A node of this kind with its default inputs. */
graph_node graph_node_of(material_graph *self, node_kind kind, int mode);

/* Returns one of the node's outputs, or what that comes to if the node isn't needed. */
graph_link graph_add(material_graph *self, const graph_node *node, int output);

/* By math or by vector math, as their types ask. */
graph_link graph_math(material_graph *self, int mode, graph_link a, graph_link b);

/* Sets the surface's alpha and the way that it counts. A negative cutoff blends. */
void graph_set_alpha(material_graph *self, graph_link alpha, double cutoff);

/* GESSO_MATERIAL_... up to the transmission, which every engine gets. */
uint32_t graph_features(const material_graph *self);

/* GESSO_MATERIAL_ANISOTROPY and those after it, which only an engine that understands GESSO_MATERIAL_EXTRAS gets. */
uint32_t graph_extra_features(const material_graph *self);

/* Whether an input has an effect because of those. */
bool graph_extras_use(const material_graph *self, surface_input input);

/* Whether an input before the alpha has any effect, given graph_features. */
bool graph_uses(const material_graph *self, surface_input input);

/* Whether it may light other surfaces. */
bool graph_emits(const material_graph *self);

#endif
