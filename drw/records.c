#include "drw/records.h"

#include <half.h>

/* What gesso_load_instance in mesh.glsl reads. */
typedef struct {
    float rows[3][4];
    uint32_t index_offset; /* From three times a triangle's vertex to its indices. */
    uint32_t corners;
    uint16_t color[4];
    float center[3];
    uint32_t first_value;
    uint32_t object, material;
    uint32_t attribute_offset, attribute_texels; /* From a vertex's index times the second. */
} record;

enum { TEXEL_SIZE = 16, TEXELS_PER_RECORD = sizeof(record) / TEXEL_SIZE, RECORDS_AT_ONCE = 1 << 14 };

size_t drw_records_lay_out(drw_geometry *geometry)
{
    drw_device *device = geometry->device;
    drw_buffer_free(device, g_steal_pointer(&geometry->records));
    size_t first_value = geometry->instance_count * TEXELS_PER_RECORD, values = 0;
    geometry->first_values = g_renew(uint32_t, geometry->first_values, geometry->material_count);
    for (size_t i = 0; i < geometry->material_count; i++) {
        geometry->first_values[i] = (uint32_t)(first_value + values);
        values += geometry->materials[i].value_count;
    }
    geometry->record_texels = first_value + values;
    size_t free_texels = device->max_texels - MIN(values, device->max_texels);
    return MIN(free_texels / TEXELS_PER_RECORD, DRW_MAX_INSTANCES);
}

static record make_record(const drw_geometry *geometry, size_t index)
{
    const drw_instance *instance = &geometry->instances[index];
    const drw_mesh *mesh = instance->mesh;
    record made = {.index_offset = mesh->first_index - 3 * mesh->first_vertex,
                   .corners = (uint32_t)mesh->corners,
                   .object = instance->object,
                   .material = instance->material,
                   .first_value = geometry->materials ? geometry->first_values[instance->material] : 0,
                   .attribute_offset = mesh->first_attribute - (uint32_t)mesh->attribute_texels * mesh->first_vertex,
                   .attribute_texels = (uint32_t)mesh->attribute_texels};
    affine placed = drw_placement_of(geometry, index);
    drw_store_rows(&placed, made.rows);
    vec3_to_floats(mesh->center, made.center);
    for (int c = 0; c < 4; c++)
        made.color[c] = imath_float_to_half(instance->color[c]);
    return made;
}

static void write_texels(drw_geometry *geometry, size_t first, size_t count, const void *texels)
{
    drw_device *device = geometry->device;
    device->backend->buffer_write(device, geometry->records, first * TEXEL_SIZE, count * TEXEL_SIZE, texels);
}

static void make_table(drw_geometry *geometry)
{
    drw_device *device = geometry->device;
    size_t texels = MAX(geometry->record_texels, 1); /* An empty buffer can't be bound. */
    geometry->records = device->backend->buffer_new(device, &(drw_buffer){texels * TEXEL_SIZE, GESSO_RGBA32UI}, NULL);
    for (size_t i = 0; i < geometry->material_count; i++) {
        const drw_material *material = &geometry->materials[i];
        write_texels(geometry, geometry->first_values[i], material->value_count, material->values);
    }
    geometry->has_stale_records = true;
}

static void write_records(drw_geometry *geometry)
{
    g_autofree record *records = g_new(record, MIN(geometry->instance_count, RECORDS_AT_ONCE));
    for (size_t first = 0; first < geometry->instance_count; first += RECORDS_AT_ONCE) {
        size_t count = MIN(geometry->instance_count - first, RECORDS_AT_ONCE);
        for (size_t i = 0; i < count; i++)
            records[i] = make_record(geometry, first + i);
        write_texels(geometry, first * TEXELS_PER_RECORD, count * TEXELS_PER_RECORD, records);
    }
    geometry->has_stale_records = false;
}

void drw_records_upload(drw_geometry *geometry)
{
    if (!geometry->records)
        make_table(geometry);
    if (geometry->has_stale_records)
        write_records(geometry);
}
