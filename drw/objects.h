/* Draws objects: by shading the fragments of the visibility pass where it can, else by rasterising them. */
#ifndef DRW_OBJECTS_H
#define DRW_OBJECTS_H

#include "drw/call.h"

/* A division of a world's instances into batches. It takes `batch_of_instance`, and no batch is empty. */
drw_partition *drw_partition_new(const drw_geometry *geometry, uint32_t *batch_of_instance, uint32_t batch_count);
void drw_partition_free(drw_partition *partition);

/* The first instance of a batch. */
uint32_t drw_partition_member(const drw_partition *partition, uint32_t batch);

typedef struct {
    const drw_partition *partition;
    uint32_t index;
    drw_shader *shader;
    gesso_shader_kind kind;
    uint32_t state;
    const drw_input *inputs;
} drw_batch;

/* As drw_shader_expect, for a batch that is about to be drawn. */
bool drw_expect_batch(const drw_canvas *canvas, const drw_pass *pass, const drw_batch *batch, bool start);

bool drw_draw_batch(drw_canvas *canvas, const drw_pass *pass, const drw_batch *batch, GError **error);

/* The pass's target has a depth attachment. */
bool drw_draw_depth(drw_canvas *canvas, const drw_pass *pass, GError **error);

/* Runs a shader of the host's, as DRW_RUN_ON_SURFACES, over the pixels of a batch. */
bool drw_draw_on_surfaces(drw_canvas *canvas, drw_target target, const drw_batch *batch, GError **error);

#endif
