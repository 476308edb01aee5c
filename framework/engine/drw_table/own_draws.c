/*
 * What an engine draws without the host's meshes. A procedural draw that is a surface is rasterised a second time, to
 * note what each pixel's sample hits. After the callback, the hits that lie before the host's surfaces become coverage.
 */
#include "framework/engine/drw_table/table.h"

#include "imbuf/cryptomatte.h"

static bool has_instance(const gesso_frame *frame, uint32_t instance)
{
    return instance == GESSO_OWN_INSTANCE || instance < frame->engine->prepared->placements->len;
}

/* Only the first round gives the depth, as it does the host's. */
static void add(gesso_frame *frame, gesso_coverage added, float hidden)
{
    own_coverage *coverage = frame->given->coverage;
    uint32_t own[DRW_MATTE_LAYERS];
    const drw_instance *seen =
        added.instance == GESSO_OWN_INSTANCE ? NULL : &frame->engine->prepared->instances[added.instance];
    for (int layer = 0; !seen && layer < DRW_MATTE_LAYERS; layer++)
        own[layer] = layer ? own[0] : cryptomatte_id(frame->engine->plugin->engine.name);
    if (!seen)
        coverage->names_engine = true;
    added.weight = seen && seen->holdout ? 0 : added.weight / (float)frame->info.rounds;
    added.hides /= (float)frame->info.rounds;
    added.depth = frame->info.round == 0 ? added.depth : 0;
    own_coverage_add(coverage, &added, hidden / (float)frame->info.rounds, seen ? seen->matte_ids : own);
}

void table_add_coverage(gesso_frame *frame, const gesso_coverage *given, uint32_t count)
{
    for (uint32_t i = 0; frame && frame->open && given && i < count; i++) {
        gesso_coverage each;
        abi_read(ABI_COVERAGE, frame->engine->plugin->engine.abi_version, given, i, &each);
        if (!frame->engine->canvas)
            frame->misuse = "add_coverage: view_draw has the film for that";
        else if (!has_instance(frame, each.instance))
            frame->misuse = "add_coverage: there is no such instance";
        else if (!(each.weight >= 0 && each.hides >= 0))
            frame->misuse = "add_coverage: a weight is negative or NaN";
        else
            add(frame, each, 0);
    }
}

static bool check_vertices(gesso_frame *frame, const gesso_vertices_desc *desc)
{
    if (desc->vertex_count % 3 || (uint64_t)desc->vertex_count * desc->copy_count > INT32_MAX)
        return MISUSE(frame, "vertex_count must be a multiple of 3, and below 2^31 with all its copies");
    if (desc->is_surface && !has_instance(frame, desc->instance))
        return MISUSE(frame, "there is no instance %u", desc->instance);
    return !desc->is_surface || drw_pass_is_resolved(frame->engine->canvas, frame->pass) ||
           MISUSE(frame, "a surface needs the frame's camera, and a framebuffer of the frame's size");
}

static bool draw_hits(gesso_frame *frame, drw_procedural_desc draw, uint32_t instance)
{
    engine *self = frame->engine;
    if (!self->own_hits.depth)
        self->own_hits =
            (drw_target){{drw_texture_new(self->device, GESSO_RG32UI, (int)frame->info.width, (int)frame->info.height)},
                         drw_texture_new(self->device, GESSO_DEPTH, (int)frame->info.width, (int)frame->info.height)};
    if (!frame->has_own_hits)
        drw_clear(self->device, self->own_hits);
    frame->has_own_hits = true;
    draw.id = instance + 1;
    draw.state = (draw.state & GESSO_CULL_FRONT) | GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE;
    return drw_procedural(self->canvas, &(drw_pass){self->own_hits}, &draw, &frame->error);
}

void table_draw_vertices(gesso_frame *frame, uint32_t index, const gesso_vertices_desc *given, uint32_t state,
                         const gesso_input *given_inputs)
{
    const engine_shader *shader =
        table_begin(frame, CALL) ? table_find_shader(frame, index, GESSO_SHADER_PROCEDURAL, 0) : NULL;
    gesso_vertices_desc desc;
    shader_inputs inputs;
    if (!shader || !table_read(frame, ABI_VERTICES, given, &desc) || !check_vertices(frame, &desc) ||
        !table_check_draw(frame, &shader->desc, state) ||
        !frame_inputs(frame, shader, given_inputs, NULL, 0, &inputs) || desc.vertex_count == 0 || desc.copy_count == 0)
        return;
    drw_procedural_desc draw = {shader->shader, inputs.values, state, desc.vertex_count, desc.copy_count};
    if (drw_procedural(frame->engine->canvas, frame->pass, &draw, &frame->error) &&
        (!desc.is_surface || draw_hits(frame, draw, desc.instance)))
        table_mark(frame, shader);
}

void frame_read_own_hits(gesso_frame *frame)
{
    if (!frame->has_own_hits || frame->error)
        return;
    const engine *self = frame->engine;
    size_t width = frame->info.width, count = width * frame->info.height;
    rect all = {0, 0, (int)width, (int)frame->info.height};
    g_autofree struct {
        uint32_t id;
        float depth;
    } *hits = g_malloc_n(count, sizeof *hits);
    g_autofree struct {
        float depth, background;
    } *prepass = g_malloc_n(count, sizeof *prepass);
    self->device->backend->texture_read(self->device, self->own_hits.colors[0], 0, all, GESSO_RG32UI, hits);
    self->device->backend->texture_read(self->device, self->canvas->gathered.colors[DRW_PREPASS], 0, all, GESSO_RG32F,
                                        prepass);
    bool is_over_base =
        frame->given->base != NULL; /* Its picture is already averaged, so all of it is covered alike. */
    for (size_t i = 0; i < count; i++)
        if (hits[i].id && hits[i].depth <= prepass[i].depth)
            add(frame,
                (gesso_coverage){(uint32_t)(i % width), (uint32_t)(i / width), hits[i].id - 1, 1, is_over_base,
                                 hits[i].depth},
                is_over_base ? 0 : 1 - prepass[i].background);
}
