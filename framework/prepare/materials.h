/* A prepared scene's materials: each one's graph, its GLSL for a device, its program for rays, and its images. */
#ifndef PREPARE_MATERIALS_H
#define PREPARE_MATERIALS_H

#include "framework/material/compile.h"
#include "framework/material/program.h"
#include "framework/prepare/images.h"
#include "framework/prepare/overrides.h"

enum { MATERIAL_PARTS = GESSO_OPACITY + 1 };

typedef struct {
    /* These five have an entry for each of the scene's materials. */
    drw_material *materials;
    unsigned *reads; /* READS_... */
    GPtrArray *graphs;
    graph_program *(*programs)[MATERIAL_PARTS]; /* NULL unless the engine reads the scene. */
    graph_program **extras_programs; /* NULL unless, besides, the material's `features` have one of the extras. */

    image_set images;
    GPtrArray *memory;
} prepared_materials;

/* How the scene uses a material. */
enum { MATERIAL_IS_USED = 1 << 0, MATERIAL_HAS_VERTEX_COLORS = 1 << 1 };

/* `uses` has those bits for each material. One that has none stays empty. */
prepared_materials *prepared_materials_new(const scene *source, const profile_settings *settings,
                                           const scene_overrides *rules, const unsigned *uses,
                                           const prepare_caches *caches, GError **error);
void prepared_materials_free(prepared_materials *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prepared_materials, prepared_materials_free)

#endif
