/* The functions of <gesso/drw.h> that use the device. Each checks what the engine gave it, and has drw/ do the rest. */
#ifndef DRW_TABLE_TABLE_H
#define DRW_TABLE_TABLE_H

#include "framework/engine/instance.h"
#include "framework/plugin/abi.h"

/* Within one of them, the name by which the engine knows it. */
#define CALL (&__func__[sizeof "table_" - 1])

/* checks.c. Those that are false have set the frame's error. */
bool table_begin(gesso_frame *frame, const char *call);
bool table_read(gesso_frame *frame, abi_struct kind, const void *given, void *copy);
bool table_find_param(gesso_frame *frame, const char *name, int *index);

/* Refuses bits above `highest`, so that a later release can give them a meaning. */
bool table_check_bits(gesso_frame *frame, uint32_t flags, uint32_t highest);

/* A handle that lasts until the callback returns. */
uint64_t table_lend(gesso_frame *frame, handle_kind kind, void *object, uint32_t index);

/* Ends a call that draws, in the trace. */
void table_mark(const gesso_frame *frame, const engine_shader *shader);

/* resources.c */
uint32_t table_create_shader(gesso_frame *frame, const gesso_shader_desc *given);
gesso_texture table_create_texture(gesso_frame *frame, const gesso_texture_desc *given);
gesso_buffer table_create_buffer(gesso_frame *frame, size_t count, const float *values);
void table_free_texture(gesso_frame *frame, gesso_texture texture);
void table_free_buffer(gesso_frame *frame, gesso_buffer buffer);
void table_update_texture(gesso_frame *frame, gesso_texture texture, const uint32_t region[4], const void *pixels);
void table_update_buffer(gesso_frame *frame, gesso_buffer buffer, size_t first, size_t count, const float *values);
gesso_texture table_create_text(gesso_frame *frame, const char *text, float font_size, uint32_t size[2]);

/* targets.c */
void table_bind_framebuffer(gesso_frame *frame, uint32_t framebuffer, uint32_t layer);
void table_unbind_framebuffer(gesso_frame *frame);
void table_clear(gesso_frame *frame);
void table_reduce(gesso_frame *frame, uint32_t framebuffer);
gesso_texture table_attachment(gesso_frame *frame, uint32_t framebuffer, uint32_t index);
gesso_texture table_prepass_depth(gesso_frame *frame);

/* views.c */
void table_set_view(gesso_frame *frame, const gesso_view *given, float image_from_render[16]);
uint32_t table_draw_shadows(gesso_frame *frame, const gesso_shadows_desc *given);
void table_look_past(gesso_frame *frame, uint32_t features);

/* own_draws.c */
void table_draw_vertices(gesso_frame *frame, uint32_t index, const gesso_vertices_desc *given, uint32_t state,
                         const gesso_input *given_inputs);
void table_add_coverage(gesso_frame *frame, const gesso_coverage *given, uint32_t count);

/* base.c */
gesso_texture table_base_texture(gesso_frame *frame, const char *pass);
const float *table_base_pixels(gesso_frame *frame, const char *pass);

/* draws.c */
const engine_shader *table_find_shader(gesso_frame *frame, uint32_t index, gesso_shader_kind kind,
                                       gesso_shader_kind other_kind);
bool table_check_draw(gesso_frame *frame, const gesso_shader_desc *shader, uint32_t state);
gesso_batch_list table_create_material_batches(gesso_frame *frame, uint32_t shader);
gesso_batch_list table_create_param_batches(gesso_frame *frame, uint32_t shader, const char *name);
gesso_batch table_batch(gesso_frame *frame, gesso_batch_list list, uint32_t index);
void table_draw_batch(gesso_frame *frame, gesso_batch one, uint32_t state, const gesso_input *inputs);
void table_draw_batch_list(gesso_frame *frame, gesso_batch_list list, uint32_t state, const gesso_input *inputs);
void table_expect(gesso_frame *frame, uint32_t index, const gesso_input *given);
void table_draw_depth(gesso_frame *frame);
void table_draw_background(gesso_frame *frame, uint32_t flags);
void table_draw_fullscreen(gesso_frame *frame, uint32_t index, uint32_t state, const gesso_input *given);
void table_dispatch(gesso_frame *frame, uint32_t index, const uint32_t groups[3], const gesso_input *given);

#endif
