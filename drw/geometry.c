#include "drw/geometry.h"

#include "drw/records.h"

#include <stdatomic.h>
#include <string.h>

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
    size_t most_instances = drw_records_lay_out(geometry);
    if (!check_count(geometry->device, "instances", desc->instance_count, most_instances, error))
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
}

void drw_geometry_bind(drw_geometry *geometry, drw_bindings *bindings)
{
    if (geometry->has_stale_meshes)
        upload_meshes(geometry);
    drw_records_upload(geometry);
    bindings->samplers[DRW_SLOT_VERTICES].texels = geometry->vertices;
    bindings->samplers[DRW_SLOT_INDICES].texels = geometry->indices;
    bindings->samplers[DRW_SLOT_INSTANCES].texels = geometry->records;
    bindings->samplers[DRW_SLOT_ATTRIBUTES].texels = geometry->attributes;
}
