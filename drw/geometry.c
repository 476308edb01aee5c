#include "drw/geometry.h"

#include <half.h>
#include <stdatomic.h>
#include <string.h>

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

/* The first two attribute texels are these, for meshes that have none. */
static const drw_attributes no_attributes[2] = {{.color = {0x3C00, 0x3C00, 0x3C00, 0x3C00}},
                                                {.tangents = {0x80008000, 0x80008000}}};

/* Never empty, so that it can be bound. */
static drw_buffer *new_buffer(drw_device *device, size_t size, gesso_format format)
{
    return device->backend->buffer_new(device, &(drw_buffer){MAX(size, 16), format}, NULL);
}

static void write_elements(drw_geometry *geometry, drw_buffer *buffer, size_t first, size_t count, size_t size,
                           const void *data)
{
    geometry->device->backend->buffer_write(geometry->device, buffer, first * size, count * size, data);
}

void drw_geometry_update_mesh(drw_geometry *geometry, drw_mesh *mesh)
{
    mesh->has_stale_vertices = true;
    geometry->has_stale_meshes = true;
}

static void upload_vertices(drw_geometry *geometry, const drw_mesh *mesh)
{
    write_elements(geometry, geometry->vertices, mesh->first_vertex, mesh->vertex_count, sizeof(drw_vertex),
                   mesh->vertices);
    if (mesh->attributes)
        write_elements(geometry, geometry->attributes, mesh->first_attribute,
                       (size_t)mesh->attribute_texels * mesh->vertex_count, sizeof(drw_attributes), mesh->attributes);
}

static void upload_indices(drw_geometry *geometry, const drw_mesh *mesh)
{
    uint32_t moved[4096];
    size_t total = 3 * (size_t)mesh->element_count;
    for (size_t done = 0; done < total; done += G_N_ELEMENTS(moved)) {
        size_t count = MIN(total - done, G_N_ELEMENTS(moved));
        for (size_t i = 0; i < count; i++)
            moved[i] = mesh->indices[done + i] + mesh->first_vertex;
        write_elements(geometry, geometry->indices, mesh->first_index + done, count, sizeof *moved, moved);
    }
}

/* The lengths with one more mesh. Its vertices start at an even index, because raster.vert finds a line by halving. */
static drw_buffer_lengths with_mesh(drw_buffer_lengths lengths, const drw_mesh *mesh)
{
    return (drw_buffer_lengths){lengths.vertices + lengths.vertices % 2 + mesh->vertex_count,
                                lengths.indices + (mesh->corners == 3 ? 3 * (size_t)mesh->element_count : 0),
                                lengths.attributes + (size_t)mesh->attribute_texels * mesh->vertex_count};
}

static void append_mesh(drw_geometry *geometry, drw_mesh *mesh)
{
    drw_buffer_lengths before = geometry->used;
    geometry->used = with_mesh(before, mesh);
    mesh->first_vertex = (uint32_t)(geometry->used.vertices - mesh->vertex_count);
    mesh->first_index = (uint32_t)before.indices;
    mesh->first_attribute = mesh->attributes ? (uint32_t)before.attributes : 0;
    mesh->resident_in = geometry->buffers_number;
    mesh->has_stale_vertices = true;
    mesh->has_stale_indices = true;
}

static void make_mesh_buffers(drw_geometry *geometry)
{
    drw_device *device = geometry->device;
    drw_buffer_lengths lengths = geometry->capacity;
    geometry->vertices = new_buffer(device, lengths.vertices * sizeof(drw_vertex), GESSO_RGBA32UI);
    geometry->patches = new_buffer(device, lengths.vertices, 0);
    geometry->indices = new_buffer(device, lengths.indices * sizeof(uint32_t), GESSO_R32UI);
    geometry->attributes = new_buffer(device, lengths.attributes * sizeof(drw_attributes), GESSO_RGBA32UI);
    write_elements(geometry, geometry->attributes, 0, 1, sizeof no_attributes, no_attributes);
}

static void upload_mesh(drw_geometry *geometry, drw_mesh *mesh)
{
    if (mesh->has_stale_vertices)
        upload_vertices(geometry, mesh);
    if (mesh->has_stale_indices) {
        write_elements(geometry, geometry->patches, mesh->first_vertex, mesh->vertex_count, 1, mesh->patches);
        if (mesh->indices)
            upload_indices(geometry, mesh);
        if (!geometry->keeps_meshes)
            drw_mesh_trim(mesh);
    }
    mesh->has_stale_vertices = false;
    mesh->has_stale_indices = false;
}

static void upload_meshes(drw_geometry *geometry)
{
    if (!geometry->vertices)
        make_mesh_buffers(geometry);
    for (unsigned i = 0; i < geometry->meshes->len; i++)
        upload_mesh(geometry, geometry->meshes->pdata[i]);
    geometry->has_stale_meshes = false;
}

static bool check_count(const drw_device *device, const char *what, size_t count, size_t limit, GError **error)
{
    if (count > limit)
        return FAIL(error, GESSO_ERROR_LIMIT, "the scene has %zu %s to draw, and the limit on %s is %zu", count, what,
                    device->name, limit);
    return true;
}

static bool has_room_for(const drw_geometry *geometry, const GPtrArray *meshes)
{
    drw_buffer_lengths needed = geometry->used;
    for (unsigned i = 0; i < meshes->len; i++)
        if (((const drw_mesh *)meshes->pdata[i])->resident_in != geometry->buffers_number)
            needed = with_mesh(needed, meshes->pdata[i]);
    return geometry->buffers_number && needed.vertices <= geometry->capacity.vertices &&
           needed.indices <= geometry->capacity.indices && needed.attributes <= geometry->capacity.attributes;
}

static void free_mesh_buffers(drw_geometry *geometry)
{
    drw_buffer **buffers[] = {&geometry->vertices, &geometry->patches, &geometry->indices, &geometry->attributes};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        drw_buffer_free(geometry->device, g_steal_pointer(buffers[i]));
}

/* Sizes empty buffers for these meshes. A geometry that has outgrown its buffers gets half as much again to spare. */
static bool lay_out_meshes(drw_geometry *geometry, const GPtrArray *meshes, GError **error)
{
    static _Atomic uint64_t last_number;
    drw_device *device = geometry->device;
    size_t most = device->max_texels, most_vertices = MIN(DRW_MAX_VERTICES, most);
    const drw_buffer_lengths empty = {.attributes = G_N_ELEMENTS(no_attributes)};
    drw_buffer_lengths lengths = empty;
    for (unsigned i = 0; i < meshes->len; i++)
        lengths = with_mesh(lengths, meshes->pdata[i]);
    if (!check_count(device, "triangles", lengths.indices / 3, most / 3, error) ||
        !check_count(device, "vertices", lengths.vertices, most_vertices, error) ||
        !check_count(device, "vertex attributes", lengths.attributes, most, error))
        return false;
    if (geometry->buffers_number)
        lengths = (drw_buffer_lengths){MIN(lengths.vertices * 3 / 2, most_vertices), MIN(lengths.indices * 3 / 2, most),
                                       MIN(lengths.attributes * 3 / 2, most)};

    free_mesh_buffers(geometry);
    geometry->used = empty;
    geometry->capacity = lengths;
    geometry->buffers_number = ++last_number;
    return true;
}

/* The buffer of records has one for each instance, and then the materials' values. It is made by drw_geometry_bind. */
static bool lay_out_records(drw_geometry *geometry, GError **error)
{
    drw_device *device = geometry->device;
    size_t texels_per_record = sizeof(record) / 16, values = 0;
    size_t first_value = geometry->instance_count * texels_per_record;
    geometry->first_values = g_renew(uint32_t, geometry->first_values, geometry->material_count);
    for (size_t i = 0; i < geometry->material_count; i++) {
        geometry->first_values[i] = (uint32_t)(first_value + values);
        values += geometry->materials[i].value_count;
    }
    geometry->record_texels = first_value + values;
    drw_buffer_free(device, g_steal_pointer(&geometry->records));
    size_t room = (device->max_texels - MIN(values, device->max_texels)) / texels_per_record;
    return check_count(device, "instances", geometry->instance_count, MIN(DRW_MAX_INSTANCES, room), error);
}

drw_geometry *drw_geometry_new(drw_device *device)
{
    return g_memdup2(&(drw_geometry){device}, sizeof(drw_geometry));
}

bool drw_geometry_update(drw_geometry *geometry, const drw_geometry_desc *desc, GError **error)
{
    geometry->meshes = desc->meshes;
    geometry->instances = desc->instances;
    geometry->instance_count = desc->instance_count;
    geometry->materials = desc->materials;
    geometry->material_count = desc->material_count;
    geometry->keeps_meshes = desc->keeps_meshes;
    if (!has_room_for(geometry, desc->meshes) && !lay_out_meshes(geometry, desc->meshes, error))
        return false;
    if (!lay_out_records(geometry, error))
        return false;

    geometry->has_lines = false;
    for (unsigned i = 0; i < desc->meshes->len; i++) {
        drw_mesh *mesh = desc->meshes->pdata[i];
        geometry->has_lines |= mesh->corners < 3;
        if (mesh->resident_in != geometry->buffers_number)
            append_mesh(geometry, mesh);
    }
    geometry->has_blending = false;
    for (uint32_t i = 0; i < desc->instance_count; i++)
        geometry->has_blending |= drw_opacity_of(geometry, i) == DRW_BLENDED;

    geometry->has_stale_meshes = true;
    if (!geometry->keeps_meshes)
        upload_meshes(geometry);
    return geometry->device->backend->check(geometry->device, error);
}

void drw_geometry_free(drw_geometry *geometry)
{
    free_mesh_buffers(geometry);
    drw_buffer_free(geometry->device, geometry->records);
    g_free(geometry->first_values);
    g_free(geometry);
}

void drw_store_rows(const affine *m, float rows[3][4])
{
    const float values[3][4] = {
        {(float)m->x.x, (float)m->y.x, (float)m->z.x, (float)m->origin.x},
        {(float)m->x.y, (float)m->y.y, (float)m->z.y, (float)m->origin.y},
        {(float)m->x.z, (float)m->y.z, (float)m->z.z, (float)m->origin.z},
    };
    memcpy(rows, values, sizeof values);
}

void drw_geometry_place(drw_geometry *geometry, vec3 origin)
{
    geometry->origin = origin;
    geometry->has_stale_records = true;
    geometry->bounds = BOX_EMPTY;
    for (size_t i = 0; i < geometry->instance_count; i++) {
        affine placed = drw_placement_of(geometry, i);
        vec3 extent = geometry->instances[i].mesh->extent;
        box_add_box(&geometry->bounds, &placed, &(box){vec3_scale(extent, -1), extent});
    }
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

static void make_record_buffer(drw_geometry *geometry)
{
    geometry->records = new_buffer(geometry->device, 16 * geometry->record_texels, GESSO_RGBA32UI);
    for (size_t i = 0; i < geometry->material_count; i++) {
        const drw_material *material = &geometry->materials[i];
        write_elements(geometry, geometry->records, geometry->first_values[i], material->value_count, 16,
                       material->values);
    }
    geometry->has_stale_records = true;
}

static void write_records(drw_geometry *geometry)
{
    enum { RECORDS_AT_ONCE = 1 << 14 };
    g_autofree record *records = g_new(record, MIN(geometry->instance_count, RECORDS_AT_ONCE));
    for (size_t first = 0; first < geometry->instance_count; first += RECORDS_AT_ONCE) {
        size_t count = MIN(geometry->instance_count - first, RECORDS_AT_ONCE);
        for (size_t i = 0; i < count; i++)
            records[i] = make_record(geometry, first + i);
        write_elements(geometry, geometry->records, first, count, sizeof(record), records);
    }
    geometry->has_stale_records = false;
}

void drw_geometry_bind(drw_geometry *geometry, drw_bindings *bindings)
{
    if (geometry->has_stale_meshes)
        upload_meshes(geometry);
    if (!geometry->records)
        make_record_buffer(geometry);
    if (geometry->has_stale_records)
        write_records(geometry);
    bindings->samplers[DRW_SLOT_VERTICES].texels = geometry->vertices;
    bindings->samplers[DRW_SLOT_INDICES].texels = geometry->indices;
    bindings->samplers[DRW_SLOT_INSTANCES].texels = geometry->records;
    bindings->samplers[DRW_SLOT_ATTRIBUTES].texels = geometry->attributes;
}
