#include "drw/geometry.h"

#include <half.h>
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

void drw_geometry_update_mesh(drw_geometry *geometry, const drw_mesh *mesh)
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

static void upload(drw_geometry *geometry, drw_mesh *mesh)
{
    drw_geometry_update_mesh(geometry, mesh);
    write_elements(geometry, geometry->patches, mesh->first_vertex, mesh->vertex_count, 1, mesh->patches);
    if (mesh->indices)
        upload_indices(geometry, mesh);
    geometry->has_lines |= mesh->corners < 3;
    if (!geometry->keeps_meshes)
        drw_mesh_trim(mesh);
}

static bool check_count(const drw_device *device, const char *what, size_t count, size_t limit, GError **error)
{
    if (count > limit)
        return FAIL(error, GESSO_ERROR_LIMIT, "the scene has %zu %s to draw, and the limit on %s is %zu", count, what,
                    device->name, limit);
    return true;
}

/* After the instances' records. */
static void upload_values(drw_geometry *geometry, size_t count)
{
    size_t place = geometry->instance_count * sizeof(record) / 16;
    geometry->first_values = g_new(uint32_t, count);
    for (size_t i = 0; i < count; place += geometry->materials[i++].value_count) {
        geometry->first_values[i] = (uint32_t)place;
        write_elements(geometry, geometry->records, place, geometry->materials[i].value_count, 16,
                       geometry->materials[i].values);
    }
}

drw_geometry *drw_geometry_new(drw_device *device, const drw_geometry_desc *desc, bool keep_meshes, GError **error)
{
    const GPtrArray *meshes = desc->meshes;
    size_t vertices = 0, indices = 0, attributes = G_N_ELEMENTS(no_attributes), values = 0,
           instance_count = desc->instance_count;
    for (size_t i = 0; i < desc->material_count; i++)
        values += desc->materials[i].value_count;
    for (unsigned i = 0; i < meshes->len; i++) {
        drw_mesh *mesh = meshes->pdata[i];
        vertices += vertices % 2; /* raster.vert finds the ends of a line by halving. */
        mesh->first_vertex = (uint32_t)vertices;
        mesh->first_index = (uint32_t)indices;
        vertices += mesh->vertex_count;
        indices += mesh->indices ? 3 * (size_t)mesh->element_count : 0;
        mesh->first_attribute = mesh->attributes ? (uint32_t)attributes : 0;
        attributes += (size_t)mesh->attribute_texels * mesh->vertex_count;
    }
    size_t most_instances =
        MIN(DRW_MAX_INSTANCES, (device->max_texels - MIN(values, device->max_texels)) / (sizeof(record) / 16));
    if (!check_count(device, "triangles", indices / 3, device->max_texels / 3, error) ||
        !check_count(device, "vertices", vertices, MIN(DRW_MAX_VERTICES, device->max_texels), error) ||
        !check_count(device, "vertex attributes", attributes, device->max_texels, error) ||
        !check_count(device, "instances", instance_count, most_instances, error))
        return NULL;

    drw_geometry *geometry = g_new(drw_geometry, 1);
    *geometry = (drw_geometry){
        .device = device,
        .keeps_meshes = keep_meshes,
        .instances = desc->instances,
        .materials = desc->materials,
        .instance_count = instance_count,
        .vertices = new_buffer(device, vertices * sizeof(drw_vertex), GESSO_RGBA32UI),
        .patches = new_buffer(device, vertices, 0),
        .indices = new_buffer(device, indices * sizeof(uint32_t), GESSO_R32UI),
        .attributes = new_buffer(device, attributes * sizeof(drw_attributes), GESSO_RGBA32UI),
        .records = new_buffer(device, instance_count * sizeof(record) + 16 * values, GESSO_RGBA32UI),
        .placed = g_new(affine, instance_count),
    };
    if (!device->backend->check(device, error)) {
        drw_geometry_free(geometry);
        return NULL;
    }
    for (unsigned i = 0; i < meshes->len; i++)
        upload(geometry, meshes->pdata[i]);
    write_elements(geometry, geometry->attributes, 0, 1, sizeof no_attributes, no_attributes);
    upload_values(geometry, desc->material_count);
    for (uint32_t i = 0; i < instance_count; i++)
        geometry->has_blending |= drw_opacity_of(geometry, i) == DRW_BLENDED;
    return geometry;
}

void drw_geometry_free(drw_geometry *geometry)
{
    drw_buffer *buffers[] = {geometry->vertices, geometry->patches, geometry->indices, geometry->attributes,
                             geometry->records};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        drw_buffer_free(geometry->device, buffers[i]);
    g_free(geometry->placed);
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
    g_autofree record *records = g_new(record, geometry->instance_count);
    geometry->bounds = BOX_EMPTY;
    for (size_t i = 0; i < geometry->instance_count; i++) {
        const drw_instance *instance = &geometry->instances[i];
        const drw_mesh *mesh = instance->mesh;
        affine *placed = &geometry->placed[i];
        *placed = instance->world;
        placed->origin = vec3_sub(affine_point(&instance->world, mesh->center), origin);
        box_add_box(&geometry->bounds, placed, &(box){vec3_scale(mesh->extent, -1), mesh->extent});

        records[i] =
            (record){.index_offset = mesh->first_index - 3 * mesh->first_vertex,
                     .corners = (uint32_t)mesh->corners,
                     .object = instance->object,
                     .material = instance->material,
                     .first_value = geometry->materials ? geometry->first_values[instance->material] : 0,
                     .attribute_offset = mesh->first_attribute - (uint32_t)mesh->attribute_texels * mesh->first_vertex,
                     .attribute_texels = (uint32_t)mesh->attribute_texels};
        drw_store_rows(placed, records[i].rows);
        vec3_to_floats(mesh->center, records[i].center);
        for (int c = 0; c < 4; c++)
            records[i].color[c] = imath_float_to_half(instance->color[c]);
    }
    write_elements(geometry, geometry->records, 0, geometry->instance_count, sizeof(record), records);
}

void drw_geometry_bind(const drw_geometry *geometry, drw_bindings *bindings)
{
    bindings->samplers[DRW_SLOT_VERTICES].texels = geometry->vertices;
    bindings->samplers[DRW_SLOT_INDICES].texels = geometry->indices;
    bindings->samplers[DRW_SLOT_INSTANCES].texels = geometry->records;
    bindings->samplers[DRW_SLOT_ATTRIBUTES].texels = geometry->attributes;
}
