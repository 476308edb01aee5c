/* From a scene's primitives to meshes, with as many attributes as their shaders read. */
#ifndef PREPARE_MESHES_H
#define PREPARE_MESHES_H

#include "colormgmt/gamut.h"
#include "drw/mesh.h"
#include "scene/placement.h"

typedef struct {
    unsigned reads;      /* READS_... */
    int uv_sets[2];      /* The primitive's sets of texture coordinates that go into the mesh's two slots. */
    int tangent_uv_slot; /* The one that tangents follow. */
    color_matrix from_rec709;
    const char *const *extras; /* The names of the attributes that follow DRW_EXTRA_TEXEL, or NULL for no such texel. */
    bool is_stand_in;          /* An engine draws it itself, and the mesh only has its bounds. */
} mesh_needs;

drw_mesh *prepared_mesh_new(const scene_primitive *primitive, const mesh_needs *needs, bool deforms);

/* Returns the transform that takes it to the world. */
affine prepared_mesh_deform(drw_mesh *mesh, const scene_pose *pose, const scene_placement *placement,
                            const mesh_needs *needs);

#endif
