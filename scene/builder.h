/*
 * The one way to fill a scene. The glTF reader, the public builder and the assembly all push their items through it.
 * Each scene_add_... copies an item to the end of its array and returns its index. What an item points to must be the
 * scene's own (scene_keep), or belong to one of its sources. The caller checks the indices that an item holds.
 */
#ifndef SCENE_BUILDER_H
#define SCENE_BUILDER_H

#include "scene/scene.h"

/* An empty scene, which messages call `path`. It is not ready for use before scene_finish. */
scene *scene_new(const char *path);

/* Gives `memory`, which came from g_malloc, to the scene, and returns it. */
void *scene_keep(scene *self, void *memory);
#define SCENE_NEW(self, type, count) ((type *)scene_keep(self, g_new0(type, count)))

/* A number that no earlier call in this process has returned. Any thread may call it. */
uint64_t scene_new_stamp(void);

/* A material with glTF's defaults. */
scene_material scene_material_new(const char *name);

int scene_add_image(scene *self, const scene_image *image); /* It gets a stamp, unless it has one. */
int scene_add_texture(scene *self, const scene_texture *texture);
int scene_add_material(scene *self, const scene_material *material);
int scene_add_variant(scene *self, const char *name);
int scene_add_mesh(scene *self, const scene_mesh *mesh);
int scene_add_camera(scene *self, const scene_camera *camera);
int scene_add_light(scene *self, const scene_light *light);
int scene_add_skin(scene *self, const scene_skin *skin);
int scene_add_animation(scene *self, const scene_animation *animation);
int scene_add_set(scene *self, const scene_set *set);

/* Its mesh must have been added, but its parent may follow. Past a limit it returns -1. */
int scene_add_node(scene *self, const scene_node *node, GError **error);

/* A scene with all items of another, at the same indices, that takes more. It shares that one's memory and lists of
 * files. */
scene *scene_new_copy(scene *source);

/* Adds the material for primitives that name none, and returns it. */
int scene_add_default_material(scene *self);

/* Counts elements that are about to be made against the limit. */
bool scene_reserve_elements(scene *self, size_t count, GError **error);

/*
 * Gives a primitive its elements, which have `corners` indices each, and their positions. It checks both.
 * `indices` must be the scene's own, because they are renumbered in place to count only the vertices in use.
 */
bool scene_set_elements(scene *self, scene_primitive *primitive, int corners, uint32_t *indices, size_t element_count,
                        const scene_stream *positions, GError **error);

/* Gives a primitive that has its elements new positions, and a new stamp. It checks them. */
bool scene_set_positions(scene *self, scene_primitive *primitive, const scene_stream *positions, GError **error);

/* Orders the nodes, and fails if they form a cycle. A scene with no set gets one that has all its nodes. */
bool scene_finish(scene *self, GError **error);

#endif
