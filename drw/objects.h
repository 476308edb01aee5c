/*
 * Draws batches of objects with an engine's shaders. A surface shader in a resolved pass (call.h) runs as a full-screen
 * draw over the fragments of the visibility pass. For any other shader or pass, the objects are culled and rasterised.
 */
#ifndef DRW_OBJECTS_H
#define DRW_OBJECTS_H

#include "drw/call.h"

/*
 * Divides the geometry's instances into batches, none of which may be empty. It takes ownership of `batch_of_instance`.
 */
drw_partition *drw_partition_new(const drw_geometry *geometry, uint32_t *batch_of_instance, uint32_t batch_count);

/* Likewise, with a batch for each value in `keys`, which has one for each instance. `batch_count` gets their number. */
drw_partition *drw_partition_by_keys(const drw_geometry *geometry, uint32_t *keys, uint32_t *batch_count);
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

/* Draws the depth of all objects into the pass's depth attachment, which it must have. */
bool drw_draw_depth(drw_canvas *canvas, const drw_pass *pass, GError **error);

/* Runs a shader of the host's, as DRW_RUN_ON_SURFACES, over the pixels of a batch. */
bool drw_draw_on_surfaces(drw_canvas *canvas, drw_target target, const drw_batch *batch, GError **error);

#endif
