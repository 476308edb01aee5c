/* A prepared scene's materials: compiled, and with their images decoded. */
#ifndef PREPARE_MATERIALS_H
#define PREPARE_MATERIALS_H

#include "framework/material/compile.h"
#include "framework/material/program.h"
#include "framework/prepare/overrides.h"

enum { MATERIAL_PARTS = GESSO_OPACITY + 1 };

typedef struct {
    graph_image source;
    drw_image image, thumbnail;
    GError *error;
} prepared_image;

typedef struct {
    drw_material *materials; /* For each of the scene's, like the next three. */
    unsigned *reads;
    GPtrArray *graphs;
    graph_program *(*programs)[MATERIAL_PARTS]; /* If the engine reads the scene. */
    GPtrArray *images, *memory;
} prepared_materials;

/* What uses a material. */
enum { MATERIAL_IS_USED = 1 << 0, MATERIAL_HAS_VERTEX_COLORS = 1 << 1 };

/* Those with no `uses` stay empty. */
prepared_materials *prepared_materials_new(const scene *source, const profile_settings *settings,
                                           const scene_overrides *rules, const unsigned *uses, GError **error);

/* The images' textures are not its own. */
void prepared_materials_free(prepared_materials *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prepared_materials, prepared_materials_free)

#endif
