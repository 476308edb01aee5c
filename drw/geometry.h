/*
 * All meshes and their instances, on the device. The meshes lie one after another in four buffers, so that any shader
 * can fetch any triangle. After an edit, new meshes are appended, and the buffers are packed again only once they are
 * full.
 */
#ifndef DRW_GEOMETRY_H
#define DRW_GEOMETRY_H

#include "drw/material.h"
#include "drw/mesh.h"

/* What the bits of a visibility sample can count. */
enum { DRW_MAX_INSTANCES = (1 << 24) - 1, DRW_MAX_VERTICES = 1 << 27 };

/* The samplers that the host's GLSL declares. An engine's come after them. */
enum {
    DRW_SLOT_VERTICES,
    DRW_SLOT_INDICES,
    DRW_SLOT_INSTANCES,
    DRW_SLOT_ATTRIBUTES,
    DRW_SLOT_FRAGMENTS,
    DRW_SLOT_MORE_FRAGMENTS,
    DRW_SLOT_BATCHES,
    DRW_SLOT_BLEND_LOSSES = DRW_VIEW_SLOT + 1,
    DRW_HOST_SLOTS,
};

enum { DRW_MAX_OWN_SAMPLERS = 16, DRW_MATTE_LAYERS = 3 };

typedef struct {
    drw_mesh *mesh;
    uint32_t mesh_index; /* Among the geometry's meshes. */
    affine world;
    float color[4];
    uint32_t object, material;
    uint32_t matte_ids[DRW_MATTE_LAYERS];
    bool two_sided;
    bool animated;
    bool holdout; /* Hides what is behind it, and leaves a hole. */
    bool hidden_from_camera, casts_no_shadow;
    bool catcher;     /* The engine shows only what other objects do to it. */
    bool is_claimed;  /* It is hidden from the host's visibility, because the engine draws it. */
    bool is_pictured; /* The camera sees it, through the host's visibility or through an engine that claims it. */
} drw_instance;

/* All of it is borrowed. */
typedef struct {
    GPtrArray *meshes;
    const drw_instance *instances; /* Those of one mesh draw faster side by side. */
    size_t instance_count;
    const drw_material *materials; /* NULL if the engine uses nothing of them. */
    size_t material_count;
    bool keeps_meshes; /* Otherwise they are trimmed once they are uploaded, and no later update may have them. */
} drw_geometry_desc;

/* The lengths of the buffers of meshes, in their elements. */
typedef struct {
    size_t vertices, indices, attributes;
} drw_buffer_lengths;

typedef struct {
    drw_device *device;
    const GPtrArray *meshes;
    const drw_instance *instances;
    size_t instance_count;
    const drw_material *materials;
    size_t material_count;
    uint32_t *first_values; /* Of each material, among the records. */
    size_t record_texels;
    bool has_lines, has_blending, keeps_meshes;
    drw_buffer *vertices, *patches, *indices, *attributes, *records;
    drw_buffer_lengths used, capacity;
    uint64_t buffers_number; /* The `resident_in` of the meshes that are in them. */
    bool has_stale_meshes;

    /* As of the last drw_geometry_place. */
    vec3 origin; /* Of render space, in the world. */
    bool has_stale_records;
} drw_geometry;

/* It is empty, and can't be drawn before its first update. */
drw_geometry *drw_geometry_new(drw_device *device);
void drw_geometry_free(drw_geometry *geometry);

/* Takes other instances and materials, and makes room for new meshes. After a failure it can only be freed. */
bool drw_geometry_update(drw_geometry *geometry, const drw_geometry_desc *desc, GError **error);

/* After drw_mesh_deform. */
void drw_geometry_update_mesh(drw_geometry *geometry, drw_mesh *mesh);

/* Call it when instances have moved, or to put render space's origin at another point of the world. */
void drw_geometry_place(drw_geometry *geometry, vec3 origin);

/* From an instance's stored positions to render space. */
static inline affine drw_placement_of(const drw_geometry *geometry, size_t index)
{
    const drw_instance *instance = &geometry->instances[index];
    affine placed = instance->world;
    placed.origin = vec3_sub(affine_point(&instance->world, instance->mesh->center), geometry->origin);
    return placed;
}

/* What a sample stores of an instance. The low byte is left for the patch. */
#define DRW_HOLDOUT_KEY 0xFFFFFF00U
static inline uint32_t drw_instance_key(const drw_geometry *geometry, uint32_t index)
{
    return geometry->instances[index].holdout ? DRW_HOLDOUT_KEY : index << 8;
}

/* NULL if there are none. */
static inline const drw_material *drw_material_of(const drw_geometry *geometry, uint32_t instance)
{
    return geometry->materials ? &geometry->materials[geometry->instances[instance].material] : NULL;
}

static inline drw_opacity drw_opacity_of(const drw_geometry *geometry, uint32_t instance)
{
    return geometry->materials && !geometry->instances[instance].holdout ? drw_material_of(geometry, instance)->opacity
                                                                         : DRW_OPAQUE;
}

/* Whether drw/cpu can rasterise it. */
static inline bool drw_is_plain(const drw_geometry *geometry, uint32_t instance)
{
    return geometry->instances[instance].mesh->corners == 3 &&
           (drw_opacity_of(geometry, instance) == DRW_OPAQUE || drw_material_of(geometry, instance)->plain.known);
}

/* Binds the buffers, after uploading what they lack. An engine that shades on the CPU may never need them. */
void drw_geometry_bind(drw_geometry *geometry, drw_bindings *bindings);
void drw_store_rows(const affine *transform, float rows[3][4]);

#endif
