/* A stage's materials: compiled, and with their images decoded. */
#ifndef STAGE_MATERIALS_H
#define STAGE_MATERIALS_H

#include "framework/material/compile.h"
#include "framework/material/program.h"
#include "framework/stage/looks.h"

enum { MATERIAL_PARTS = GESSO_OPACITY + 1 };

typedef struct {
    graph_image source;
    drw_image image, thumbnail;
    GError *error;
} stage_image;

typedef struct {
    drw_material *materials; /* For each of the scene's, like the next three. */
    unsigned *reads;
    GPtrArray *graphs;
    graph_program *(*programs)[MATERIAL_PARTS]; /* If the engine reads the scene. */
    GPtrArray *images, *memory;
} stage_materials;

/* What uses a material. */
enum { MATERIAL_IS_USED = 1 << 0, MATERIAL_HAS_VERTEX_COLORS = 1 << 1 };

/* Those with no `uses` stay empty. */
stage_materials *stage_materials_new(const scene *source, const profile_settings *settings, const looks *rules,
                                     const unsigned *uses, GError **error);

/* The images' textures are not its own. */
void stage_materials_free(stage_materials *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stage_materials, stage_materials_free)

#endif
