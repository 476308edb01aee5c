#include "drw/material_values.h"

#include "drw/objects.h"

GESSO_EMBED(material_values_frag, "drw/shaders/material_values.frag");

static const gesso_shader_desc values_shader = {
    .name = "material values",
    .kind = GESSO_SHADER_SURFACE,
    .fragment = &material_values_frag,
    .uses_material = true,
    .inputs = (const gesso_variable[]){{"is_second_half", GESSO_BOOL}, {0}},
    .outputs =
        (const gesso_variable[]){
            {"values0", GESSO_VEC4}, {"values1", GESSO_VEC4}, {"values2", GESSO_VEC4}, {"values3", GESSO_VEC4}, {0}},
};

/* A batch for each group of the wanted materials, and one for all other instances. */
static drw_partition *make_partition(const drw_geometry *geometry, const bool *wanted, uint32_t *count)
{
    uint32_t *keys = g_new(uint32_t, geometry->instance_count);
    for (uint32_t i = 0; i < geometry->instance_count; i++)
        keys[i] =
            wanted[geometry->instances[i].material] ? drw_material_of(geometry, i)->code[DRW_SURFACE_CODE].group : 0;
    return drw_partition_by_keys(geometry, keys, count);
}

static bool draw_half(drw_canvas *canvas, drw_target target, const bool *wanted, int32_t is_second_half, GError **error)
{
    uint32_t count;
    drw_partition *partition = make_partition(canvas->geometry, wanted, &count);
    drw_batch batch = {.partition = partition,
                       .shader = drw_host_shader(canvas, &values_shader),
                       .kind = GESSO_SHADER_SURFACE,
                       .inputs = &(drw_input){.values = &is_second_half}};
    drw_clear(canvas->device, target);
    bool ok = true;
    for (; ok && batch.index < count; batch.index++)
        if (wanted[canvas->geometry->instances[drw_partition_member(partition, batch.index)].material])
            ok = drw_draw_batch(canvas, &(drw_pass){.target = target}, &batch, error);
    drw_partition_free(partition);
    return ok;
}

bool drw_find_material_values(drw_canvas *canvas, const bool *wanted, drw_material_values *values, GError **error)
{
    drw_device *device = canvas->device;
    int width = canvas->desc.width;
    int height = canvas->desc.height;
    drw_target target = {0};
    for (int i = 0; i < DRW_MAX_COLORS; i++)
        target.colors[i] = drw_texture_new(device, GESSO_RGBA16F, width, height);

    bool ok = device->backend->check(device, error);
    for (int plane = 0; ok && plane < DRW_MATERIAL_PLANES; plane++) {
        values->planes[plane] = g_try_malloc_n((size_t)width * (size_t)height, sizeof *values->planes[plane]);
        ok = values->planes[plane] ||
             FAIL(error, GESSO_ERROR_LIMIT, "no memory for the materials of a frame of this size");
        if (ok && plane % DRW_MAX_COLORS == 0)
            ok = draw_half(canvas, target, wanted, plane > 0, error);
        if (ok)
            device->backend->texture_read(device, target.colors[plane % DRW_MAX_COLORS], 0, (rect){0, 0, width, height},
                                          GESSO_RGBA16F, values->planes[plane]);
    }
    drw_target_free(device, &target);
    return ok;
}

void drw_material_values_clear(drw_material_values *values)
{
    for (int plane = 0; plane < DRW_MATERIAL_PLANES; plane++)
        g_clear_pointer(&values->planes[plane], g_free);
}
