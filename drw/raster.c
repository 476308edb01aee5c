#include "drw/raster.h"

#include "drw/call.h"

/* A group's key is the sum of these bits and KINDS times the group of its opacity code. */
enum { TWO_SIDED = 1, MIRRORED = 2, LINES = 4, KINDS = 8 };

static const gesso_shader_desc hit_shader = {.name = "visibility"};

/* The draws of all spans that need the same state. */
typedef struct {
    GArray *placements, *commands;
    uint32_t instance; /* The instance of the last placement. */
} draw_list;

static drw_command *last_command(const draw_list *group)
{
    return group->commands->len ? &g_array_index(group->commands, drw_command, group->commands->len - 1) : NULL;
}

static void add_span(draw_list *group, const drw_geometry *geometry, const drw_span *span, bool as_lines)
{
    const drw_instance *instance = &geometry->instances[span->instance];
    const drw_mesh *mesh = instance->mesh;
    drw_command *last = last_command(group);
    bool same_instance = last && group->instance == span->instance;
    if (!same_instance) {
        drw_placement placement = {.key = drw_instance_key(geometry, span->instance)};
        affine placed = drw_placement_of(geometry, span->instance);
        drw_store_rows(&placed, placement.rows);
        g_array_append_val(group->placements, placement);
        group->instance = span->instance;
    }

    /* A line's two vertices become the six of a quad, unless a geometry stage takes them. */
    uint32_t per_element = mesh->corners == 3 ? 3 : as_lines ? 2 : 6;
    uint32_t first =
        (mesh->corners == 3 ? mesh->first_index : per_element / 2 * mesh->first_vertex) + per_element * span->first;
    drw_command command = {first, per_element * span->count, group->placements->len - 1, 1};
    if (same_instance && last->placement_count == 1 && last->first + last->count == command.first)
        last->count += command.count;
    else if (last && !same_instance && last->first == command.first && last->count == command.count)
        last->placement_count++;
    else
        g_array_append_val(group->commands, command);
}

static void draw_group(drw_geometry *geometry, const draw_list *group, int kind, drw_draw *draw)
{
    if (!(kind & (TWO_SIDED | LINES)) && !(draw->state & (DRW_BOTH_SIDES | GESSO_CULL_FRONT | GESSO_CULL_NONE)))
        draw->state |= DRW_CULL_BACK;
    draw->state |= kind & MIRRORED ? DRW_MIRRORED : 0;
    drw_geometry_bind(geometry, &draw->bindings);
    draw->vertices = geometry->vertices;
    draw->patches = geometry->patches;
    draw->indices = kind == LINES ? NULL : geometry->indices;
    draw->placements = (const drw_placement *)(void *)group->placements->data;
    draw->placement_count = group->placements->len;
    draw->commands = (const drw_command *)(void *)group->commands->data;
    draw->command_count = group->commands->len;
    geometry->device->draw_calls += draw->command_count;
    geometry->device->backend->draw(geometry->device, draw);
}

static unsigned group_key(const drw_geometry *geometry, uint32_t index, drw_code_part part)
{
    const drw_instance *instance = &geometry->instances[index];
    unsigned kind = LINES;
    if (instance->mesh->corners == 3)
        kind = (instance->two_sided ? TWO_SIDED : 0) | (affine_determinant(&instance->world) < 0 ? MIRRORED : 0);
    if (part == DRW_OPACITY_CODE && drw_opacity_of(geometry, index) == DRW_OPAQUE)
        return kind;
    return kind + KINDS * drw_material_of(geometry, index)->code[part].group;
}

static void clear_group(void *data)
{
    draw_list *group = data;
    g_clear_pointer(&group->placements, g_array_unref);
    g_clear_pointer(&group->commands, g_array_unref);
}

static GArray *sort_into_groups(const drw_geometry *geometry, const GArray *spans, drw_code_part part, bool as_lines)
{
    GArray *groups = g_array_new(false, true, sizeof(draw_list));
    g_array_set_clear_func(groups, clear_group);
    for (unsigned i = 0; i < spans->len; i++) {
        const drw_span *span = &g_array_index(spans, drw_span, i);
        unsigned key = group_key(geometry, span->instance, part);
        if (key >= groups->len)
            g_array_set_size(groups, key + 1);
        draw_list *group = &g_array_index(groups, draw_list, key);
        if (!group->commands)
            *group = (draw_list){g_array_new(false, false, sizeof(drw_placement)),
                                 g_array_new(false, false, sizeof(drw_command)), 0};
        add_span(group, geometry, span, as_lines);
    }
    return groups;
}

bool drw_raster(drw_canvas *canvas, const GArray *spans, const drw_draw *draw, drw_shader *shader, drw_run run,
                const drw_input *inputs, GError **error)
{
    drw_geometry *geometry = canvas->geometry;
    g_autoptr(GArray) groups = sort_into_groups(geometry, spans, drw_opacity_code(run), draw->state & DRW_LINE_LIST);
    for (unsigned key = 0; key < groups->len; key++) {
        const draw_list *group = &g_array_index(groups, draw_list, key);
        if (!group->commands)
            continue;
        drw_draw own = *draw;
        bool needs_material = shader || key >= KINDS;
        drw_variant variant = {.run = run,
                               .material = needs_material ? drw_material_of(geometry, group->instance) : NULL,
                               .of_lines = key & LINES};
        if (run == DRW_RUN_SOLID_HITS && drw_opacity_of(geometry, group->instance) != DRW_BLENDED)
            variant.run = DRW_RUN_HITS;
        if (!drw_shader_bind(shader ? shader : drw_host_shader(canvas, &hit_shader), variant, &canvas->desc.shape,
                             inputs, &own.bindings, error))
            return false;
        draw_group(geometry, group, (int)(key % KINDS), &own);
    }
    return true;
}
