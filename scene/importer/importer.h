/* gesso-import turns one file that Assimp reads into a GLB. It runs once and ends, so it frees nothing. */
#ifndef IMPORTER_IMPORTER_H
#define IMPORTER_IMPORTER_H

#include "scene/lookup.h"

#include <assimp/scene.h>
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *path;
    bool names_only; /* Only the list of the files that it names is wanted. */
    scene_files files;
    file_lookup *lookup;
    GHashTable *texture_names; /* For one that a library in another folder gives, the name from the scene's folder. */
    const struct aiScene *scene;

    json_t *root;
    GByteArray *buffer;
    GPtrArray *nodes;         /* Assimp's, in the order of glTF's. */
    GHashTable *node_indices; /* By name, plus 1. */
    GHashTable *meshes;       /* JSON indices, by the bytes of a node's list. */
    GHashTable *textures;     /* By what they are made from, plus 1. */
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

void glb_write(importer *self);

/* The parts, each in the file of its name. ----------------------------------------------------------------------- */

/* libraries.c. Looks up all that an OBJ with this text names. */
void libraries_name_files(importer *self, const char *text);

/* source.c. Sets the scene, unless it is an OBJ and only its names are wanted. */
void source_read(importer *self);

/* The transform that makes it y up and metres. `up` is "auto", "y" or "z"; a `unit` of 0 is the file's. */
struct aiMatrix4x4 source_root_transform(const importer *self, const char *up, double unit);

/* The path of a file that the scene names, or NULL. It warns or refuses as need be, but not of a missing file. */
const char *source_find(importer *self, const char *name, const char *kind);

/* Looks up a texture, and returns the spelling of its name that source_find is to be given. */
const char *source_lookup_texture(importer *self, const char *name);

bool source_is(const importer *self, const char *pattern);

/* mend.c. Takes the bytes, and returns those that Assimp is to read. */
GBytes *mend_file(const char *path, GBytes *bytes);
GBytes *mend_byte_order_mark(GBytes *bytes); /* Only that part of it. */

/* textures.c. These return a texture's index, or -1 if there is to be none. NULL names stand for white. */
int texture_plain(importer *self, const char *name, int sampler);
int texture_with_alpha(importer *self, const char *color, const char *alpha, int sampler);
int texture_of_metal(importer *self, const char *roughness, const char *metallic, int sampler);
int texture_of_bumps(importer *self, const char *name, int sampler); /* Normals, from normals or heights. */

/* materials.c */
void materials_add(importer *self);

/* Whether its vertex colours replace the material's. Beside a texture they are mostly masks for a game's shader. */
bool materials_take_colors(const importer *self, const struct aiMesh *mesh);

/* meshes.c. Gives the node its mesh and its skin. */
void meshes_add(importer *self, const struct aiNode *node, int index);

/* nodes.c */
void nodes_add(importer *self, struct aiMatrix4x4 root);
int nodes_find(const importer *self, const char *name); /* Or -1. */

/* cameras.c. `unit` is the file's, in metres. */
void cameras_add(importer *self, float unit);

/* animations.c */
void animations_add(importer *self);

#endif
