#include "drw/points.h"

#include "drw/call.h"
#include "drw/objects.h"

GESSO_EMBED(points_frag, "drw/shaders/points.frag");

static const gesso_shader_desc plain_shader = {.name = "data passes", .fragment = &points_frag};
static const gesso_shader_desc mapped_shader = {.name = "data passes", .fragment = &points_frag, .uses_material = true};

/* With `mapped`, a batch for each group of materials that is in use. Else one batch for all instances. */
static drw_partition *make_partition(const drw_geometry *geometry, bool mapped, uint32_t *count)
{
    uint32_t *keys = g_new(uint32_t, geometry->instance_count);
    for (uint32_t i = 0; i < geometry->instance_count; i++)
        keys[i] = mapped ? drw_material_of(geometry, i)->code[DRW_SURFACE_CODE].group : 0;
    return drw_partition_by_keys(geometry, keys, count);
}

bool drw_find_points(drw_canvas *canvas, rect region, bool mapped, drw_points *points, GError **error)
{
    drw_device *device = canvas->device;
    drw_target target = {0};
    for (int i = 0; i < DRW_MAX_COLORS; i++)
        target.colors[i] = drw_texture_new(device, GESSO_RGBA32UI, canvas->desc.width, canvas->desc.height);
    drw_clear(device, target);

    uint32_t count;
    drw_partition *partition = make_partition(canvas->geometry, mapped, &count);
    drw_batch batch = {.partition = partition,
                       .shader = drw_host_shader(canvas, mapped ? &mapped_shader : &plain_shader)};
    bool ok = device->backend->check(device, error);
    for (; ok && batch.index < count; batch.index++)
        ok = drw_draw_on_surfaces(canvas, target, &batch, error);

    void *planes[DRW_MAX_COLORS] = {0};
    for (int i = 0; ok && i < DRW_MAX_COLORS; i++) {
        planes[i] =
            g_try_malloc_n((size_t)rect_width(region) * (size_t)rect_height(region), drw_format_size(GESSO_RGBA32UI));
        ok = planes[i] || FAIL(error, GESSO_ERROR_LIMIT, "no memory for data passes of this size");
        if (ok)
            device->backend->texture_read(device, target.colors[i], 0, region, GESSO_RGBA32UI, planes[i]);
    }
    *points = (drw_points){planes[0], planes[1], planes[2], planes[3]};
    drw_partition_free(partition);
    drw_target_free(device, &target);
    return ok;
}

void drw_points_clear(drw_points *points)
{
    g_free(points->normals);
    g_free(points->positions);
    g_free(points->uvs);
    g_free(points->locals);
}
