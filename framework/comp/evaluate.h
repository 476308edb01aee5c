/* Computes one frame of a compositor's graph. */
#ifndef COMP_EVALUATE_H
#define COMP_EVALUATE_H

#include "framework/comp/graph.h"
#include "imbuf/layered.h"

/* Files are the caller's business. */
typedef struct {
    layered_image *(*read)(void *user, const comp_node *node, GError **error);
    bool (*write)(void *user, const comp_node *node, layered_image *image, GError **error);
    void *user;
} comp_files;

/* The image of the graph's result. */
layered_image *comp_evaluate(const comp_graph *graph, const comp_files *files, GError **error);

#endif
