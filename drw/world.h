/* All meshes and their instances, on the device. */
#ifndef DRW_WORLD_H
#define DRW_WORLD_H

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
    DRW_SLOT_LOSSES = DRW_VIEW_SLOT + 1,
    DRW_HOST_SLOTS,
};

enum { DRW_MAX_OWN_SAMPLERS = 16, DRW_MATTE_LAYERS = 3 };

typedef struct {
    drw_mesh *mesh;
    uint32_t mesh_index; /* Among the world's. */
    affine world;
    float color[4];
    uint32_t object, material;
    uint32_t matte_ids[DRW_MATTE_LAYERS];
    bool two_sided;
    bool animated;
    bool holdout; /* Hides what is behind it, and leaves a hole. */
} drw_instance;

/* All of it is borrowed. */
typedef struct {
    GPtrArray *meshes;
    const drw_instance *instances; /* Those of one mesh draw faster side by side. */
    size_t instance_count;
    const drw_material *materials; /* NULL if the engine uses nothing of them. */
    size_t material_count;
} drw_world_desc;

typedef struct {
    drw_device *device;
    const drw_instance *instances;
    size_t instance_count;
    const drw_material *materials;
    uint32_t *first_values; /* Of each material, among the records. */
    bool has_lines, has_blending, keeps_meshes;
    drw_buffer *vertices, *patches, *indices, *attributes, *records;

    /* As of the last drw_world_place. */
    affine *placed; /* From each instance's stored positions to render space. */
    box bounds;     /* In render space. */
} drw_world;

/* Uploads the meshes. Unless it keeps them, for work on the processor, it trims them. */
drw_world *drw_world_new(drw_device *device, const drw_world_desc *desc, bool keep_meshes, GError **error);
void drw_world_free(drw_world *world);

/* After drw_mesh_deform. */
void drw_world_update_mesh(drw_world *world, const drw_mesh *mesh);

/* Takes in the instances' transforms, with render space's origin at `origin`. */
void drw_world_place(drw_world *world, vec3 origin);

/* What a sample stores of an instance. The low byte is left for the patch. */
#define DRW_HOLDOUT_KEY 0xFFFFFF00U
static inline uint32_t drw_instance_key(const drw_world *world, uint32_t index)
{
    return world->instances[index].holdout ? DRW_HOLDOUT_KEY : index << 8;
}

/* NULL if there are none. */
static inline const drw_material *drw_material_of(const drw_world *world, uint32_t instance)
{
    return world->materials ? &world->materials[world->instances[instance].material] : NULL;
}

static inline drw_opacity drw_opacity_of(const drw_world *world, uint32_t instance)
{
    return world->materials && !world->instances[instance].holdout ? drw_material_of(world, instance)->opacity
                                                                   : DRW_OPAQUE;
}

/* Whether drw/cpu can rasterise it. */
static inline bool drw_is_plain(const drw_world *world, uint32_t instance)
{
    return world->instances[instance].mesh->corners == 3 &&
           (drw_opacity_of(world, instance) == DRW_OPAQUE || drw_material_of(world, instance)->plain.known);
}

void drw_world_bind(const drw_world *world, drw_bindings *bindings);
void drw_store_rows(const affine *transform, float rows[3][4]);

#endif
