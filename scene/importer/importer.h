/*
 * gesso-import is a program that converts one file that Assimp reads into a binary glTF (GLB) on standard output.
 * libgesso runs it, so that a damaged file crashes only this process. It runs once and ends, so it frees little.
 *
 * source.c has Assimp read the file. The materials, nodes, meshes, cameras and animations are then translated, each by
 * the file of that name, and added to the document that glb.c holds.
 */
#ifndef IMPORTER_IMPORTER_H
#define IMPORTER_IMPORTER_H

#include "scene/lookup.h"

#include <assimp/scene.h>
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *path;
    bool names_only; /* Only the list of the files that the scene names is wanted. */
    scene_files files;
    file_lookup *lookup;
    GBytes *file;
    const struct aiScene *scene;
    bool has_only_steps;       /* All its keys hold their values until the next. */
    GHashTable *shape_weights; /* Of an FBX, by name, once one has been asked for. */

    json_t *root;             /* The GLB's JSON chunk. */
    GByteArray *buffer;       /* The GLB's binary chunk. */
    GPtrArray *nodes;         /* Assimp's, in the order of glTF's. */
    GHashTable *node_indices; /* Each node's index plus 1, by its name. */
    int *white_materials;     /* For each material, the index of its copy for meshes with colours, or 0. */
    GHashTable *meshes;       /* Each glTF mesh's index, by the bytes of the list of Assimp's meshes in it. */
    GHashTable *textures;     /* Each image's index plus 1, by its name. */
} importer;

/* glb.c: the document. ------------------------------------------------------------------------------------------- */

/* Says why on standard error, and ends the process. */
G_GNUC_NORETURN void refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

void glb_start(importer *self);
void glb_warn(importer *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A name in UTF-8, or else in Latin-1 as old exporters have it. NULL if it is empty. */
json_t *glb_text(const char *text);
json_t *glb_uri(const char *path);
json_t *glb_numbers(const float *values, size_t count); /* What is not finite becomes 0. */

/* Each returns the index of what it adds. The first takes the item. */
int glb_add(importer *self, const char *array, json_t *item);
int glb_view(importer *self, const void *data, size_t size);
int glb_floats(importer *self, const float *values, size_t count, int width);
int glb_indices(importer *self, const uint32_t *indices, size_t count);

/* The index of the node with this name, or -1. */
int glb_find_node(const importer *self, const char *name);

void glb_write(importer *self);

/* The parts, each in the file of its name. ----------------------------------------------------------------------- */

/* source.c. Sets `scene`. */
void source_read(importer *self);

/* A number or a flag among a scene's or a node's metadata, which may be NULL. */
double source_metadata(const struct aiMetadata *all, const char *key, double otherwise);

/* The transform to y up and metres. `up` is "auto", "y" or "z". A `unit` of 0 means the file's own. */
struct aiMatrix4x4 source_root_transform(const importer *self, const char *up, double unit);

/* files.c. The path of a file that the scene names, or NULL. Warns of a moved file, and refuses a forbidden one. */
const char *files_find(importer *self, const char *name, const char *kind);

/* Looks up a texture, and returns the spelling of its name that files_find is to be given. */
const char *files_lookup_texture(importer *self, const char *name);

/* Whether the scene's own path matches a pattern such as "*.fbx". */
bool files_scene_matches(const importer *self, const char *pattern);

/* collada.c. Takes a file's bytes, and returns those that Assimp is to read. */
GBytes *collada_mend(importer *self, GBytes *bytes);

/* fbx.c. The bytes that Assimp is to read, and a blend shape's weight at rest. */
GBytes *fbx_mend(GBytes *file);
float fbx_shape_weight(importer *self, const struct aiAnimMesh *shape);

/* three_mf.c. The metres in the file's unit. */
double three_mf_unit(const importer *self);

/* textures.c. Returns a texture's index, or -1 for a NULL name. */
int texture_add(importer *self, const char *name, int sampler);

/* image.c. Reads an image, and writes an imported_image and its pixels. */
void image_convert(FILE *from, FILE *to);

/* materials.c */
void materials_add(importer *self);
void materials_decode_colors(struct aiColor4D *colors, size_t count); /* From sRGB. */

/*
 * Whether a mesh's vertex colours replace its material's. Beside a texture they are mostly masks for a game's shader,
 * and a layer that is all white has never been painted.
 */
bool materials_take_colors(const importer *self, const struct aiMesh *mesh);

/* meshes.c. Gives the node its mesh and its skin. */
void meshes_add(importer *self, const struct aiNode *node, int index);

/* nodes.c */
void nodes_add(importer *self, struct aiMatrix4x4 root);

/* nodes.c. Gives a node a child with these fields, whose -z is along `direction`. It takes the fields. */
void nodes_add_aimed(importer *self, int parent, struct aiVector3D direction, json_t *fields);

/* cameras.c and lights.c. `unit` is the file's, in metres. */
void cameras_add(importer *self, float unit);
void lights_add(importer *self, float unit);

/* animations.c */
void animations_add(importer *self);

#endif
