#include "drw/raster.h"

enum { TWO_SIDED = 1, MIRRORED = 2, LINES = 4, GROUPS };

/* The draws of all spans that need the same state. */
typedef struct {
    GArray *placements, *commands;
    uint32_t instance; /* Of the last placement. */
} draw_list;

static drw_command *last_command(const draw_list *group)
{
    return group->commands->len ? &g_array_index(group->commands, drw_command, group->commands->len - 1) : NULL;
}

static void add_span(draw_list *group, const drw_world *world, const drw_span *span)
{
    const drw_instance *instance = &world->instances[span->instance];
    const drw_mesh *mesh = instance->mesh;
    drw_command *last = last_command(group);
    bool same_instance = last && group->instance == span->instance;
    if (!same_instance) {
        drw_placement placement = {.key = drw_instance_key(world, span->instance)};
        drw_store_rows(&world->placed[span->instance], placement.rows);
        g_array_append_val(group->placements, placement);
        group->instance = span->instance;
    }

    /* A line's two vertices become the six of a quad. */
    uint32_t per_element = mesh->corners == 3 ? 3 : 6;
    uint32_t first = (mesh->corners == 3 ? mesh->first_index : 3 * mesh->first_vertex) + per_element * span->first;
    drw_command command = {first, per_element * span->count, group->placements->len - 1, 1};
    if (same_instance && last->placement_count == 1 && last->first + last->count == command.first)
        last->count += command.count;
    else if (last && !same_instance && last->first == command.first && last->count == command.count)
        last->placement_count++;
    else
        g_array_append_val(group->commands, command);
}

static void draw_group(const drw_world *world, const draw_list *group, int kind, drw_draw *draw)
{
    if (kind & (TWO_SIDED | LINES))
        draw->state &= ~(uint32_t)GESSO_CULL_FRONT;
    else if (!(draw->state & (GESSO_CULL_NONE | GESSO_CULL_FRONT)))
        draw->state |= DRW_CULL_BACK;
    draw->state |= kind & MIRRORED ? DRW_MIRRORED : 0;
    draw->vertices = world->vertices;
    draw->patches = world->patches;
    draw->indices = kind == LINES ? NULL : world->indices;
    draw->placements = (const drw_placement *)(void *)group->placements->data;
    draw->placement_count = group->placements->len;
    draw->commands = (const drw_command *)(void *)group->commands->data;
    draw->command_count = group->commands->len;
    drw_world_bind(world, &draw->bindings);
    world->device->backend->draw(world->device, draw);
}

void drw_raster(const drw_world *world, const GArray *spans, const drw_draw *draw, drw_program *line_program)
{
    draw_list groups[GROUPS];
    for (int kind = 0; kind < GROUPS; kind++)
        groups[kind] = (draw_list){g_array_new(false, false, sizeof(drw_placement)),
                                   g_array_new(false, false, sizeof(drw_command)), 0};

    for (unsigned i = 0; i < spans->len; i++) {
        const drw_span *span = &g_array_index(spans, drw_span, i);
        const drw_instance *instance = &world->instances[span->instance];
        int kind = (instance->two_sided ? TWO_SIDED : 0) | (affine_determinant(&instance->world) < 0 ? MIRRORED : 0);
        add_span(&groups[instance->mesh->corners < 3 ? LINES : kind], world, span);
    }

    for (int kind = 0; kind < GROUPS; kind++) {
        drw_draw own = *draw;
        if (kind == LINES)
            own.bindings.program = line_program;
        if (groups[kind].commands->len && own.bindings.program)
            draw_group(world, &groups[kind], kind, &own);
        g_array_unref(groups[kind].placements);
        g_array_unref(groups[kind].commands);
    }
}
