/*
 * Computes one frame of a compositing graph. The nodes run in order, each on a whole image of premultiplied floats, and
 * an image is freed after the last node that reads it.
 */
#ifndef COMP_EVALUATE_H
#define COMP_EVALUATE_H

#include "framework/comp/graph.h"
#include "imbuf/layered.h"

/* The caller's functions for read and write nodes. */
typedef struct {
    layered_image *(*read)(void *user, const comp_node *node, GError **error);
    bool (*write)(void *user, const comp_node *node, layered_image *image, GError **error);
    void *user;
    const char *home; /* The library's folder, which has the denoiser. */
} comp_files;

/* Returns the image of the graph's result node. */
layered_image *comp_evaluate(const comp_graph *graph, const comp_files *files, GError **error);

#endif
