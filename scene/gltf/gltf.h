/*
 * What the files of the glTF reader share.
 *
 * The first failure sticks in the reader. After it the functions here still return values that are safe to hold, but
 * an index or a stream may be used only while gltf_ok is true.
 */
#ifndef SCENE_GLTF_H
#define SCENE_GLTF_H

#include "scene/builder.h"

#include <jansson.h>

typedef struct {
    const uint8_t *data;
    size_t size, stride;
} gltf_bytes;

typedef struct {
    scene *scene;
    file_lookup *lookup;
    bool is_imported;
    json_t *root;
    gltf_bytes binary_chunk;
    gltf_bytes *buffers, *views; /* These and the accessors are read when they are first needed. */
    scene_stream *accessors;
    bool *known_finite;
    int *parents; /* Of each node, as its parent's `children` say. */

    const char *array; /* Where in the file the reader is, for messages. */
    size_t index;
    GError *error;
} gltf;

typedef struct {
    const char *const *roots;
    bool imported;   /* The bytes are the importer's, with its notes in `extras`. */
    bool names_only; /* The scene gets its `named`, and nothing else. */
} gltf_options;

/* Fills a scene that has its path, from bytes that a zero follows. */
bool gltf_load(scene *self, GBytes *bytes, const gltf_options *options, GError **error);

/* json.c: typed fields. Each takes a NULL object, and an absent field gives the default. --------------------- */

static inline bool gltf_ok(const gltf *reader)
{
    return !reader->error;
}

void gltf_fail(gltf *reader, gesso_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define gltf_invalid(reader, ...) gltf_fail(reader, GESSO_ERROR_INVALID, __VA_ARGS__)
void gltf_warn(gltf *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes a failure of the builder's as the reader's own. `failure` may be NULL. */
void gltf_take_error(gltf *reader, GError *failure);

/* Fails unless the field is there. Returns `object`. */
json_t *gltf_require(gltf *reader, json_t *object, const char *key);

json_t *gltf_object(gltf *reader, json_t *object, const char *key);
json_t *gltf_array(gltf *reader, json_t *object, const char *key);
json_t *gltf_extension(gltf *reader, json_t *object, const char *name);
const char *gltf_string(gltf *reader, json_t *object, const char *key);
bool gltf_bool(gltf *reader, json_t *object, const char *key);
double gltf_number(gltf *reader, json_t *object, const char *key, double otherwise);
size_t gltf_size(gltf *reader, json_t *object, const char *key, size_t otherwise);

/* Whether the field was there. */
bool gltf_numbers(gltf *reader, json_t *object, const char *key, double *numbers, size_t count);

/* The place of a string among `choices`. The first is the default. */
int gltf_choice(gltf *reader, json_t *object, const char *key, const char *const *choices);

/* An index below `count`, or -1. */
int gltf_as_index(gltf *reader, json_t *value, const char *what, size_t count);
int gltf_index(gltf *reader, json_t *object, const char *key, size_t count);

/* The length and an item of one of the file's top-level arrays. */
size_t gltf_count(const gltf *reader, const char *array);
json_t *gltf_item(const gltf *reader, const char *array, int index);

/* The scene's copy of an item's name, or `kind` and the item's index. */
const char *gltf_name(gltf *reader, json_t *object, const char *kind);

/* buffer.c and accessor.c: binary data, which the scene owns. ------------------------------------------- */

/* Looks up the file that a URI refers to, and says nothing of the result. */
const lookup_result *gltf_lookup(gltf *reader, const char *uri);

/* The path of that file, or NULL. It reports any problem, and calls the file a `kind`, such as "texture". */
const char *gltf_path(gltf *reader, const char *uri, const char *kind, bool is_needed);

/* The text after "base64," if this is a data URI. */
const char *gltf_base64(gltf *reader, const char *uri);

/* Zeroed memory of a size that the file dictates. */
void *gltf_allocate(gltf *reader, size_t count, size_t size);

/* The buffer view that the `bufferView` field names. */
gltf_bytes gltf_view(gltf *reader, json_t *object);

/* An accessor's types, with no data. */
scene_stream gltf_accessor_layout(gltf *reader, int index);

/* The accessor that a field names, whose vectors must have `least` to `most` components. */
scene_stream gltf_stream(gltf *reader, json_t *object, const char *key, uint32_t least, uint32_t most);

/* The same, and all of its numbers must be finite. */
scene_stream gltf_finite_stream(gltf *reader, json_t *object, const char *key, uint32_t width);

/* The readers of single items. Each adds the item at `reader->index` to the scene. -------------------------------- */

void gltf_read_image(gltf *reader, json_t *json);
void gltf_read_texture(gltf *reader, json_t *json);
void gltf_read_material(gltf *reader, json_t *json);
void gltf_read_mesh(gltf *reader, json_t *json);
void gltf_read_camera(gltf *reader, json_t *json);
void gltf_read_light(gltf *reader, json_t *json);
void gltf_read_skin(gltf *reader, json_t *json);
void gltf_read_node(gltf *reader, json_t *json);
void gltf_read_set(gltf *reader, json_t *json);
void gltf_read_animation(gltf *reader, json_t *json);

bool gltf_is_material_extension(const char *name);

/* pointer.c. The first gives the rest of a pointer into a node, or NULL. */
const char *gltf_pointed_node(const gltf *reader, const char *pointer, int *node);

/* Each returns how many numbers the property has, or 0 if it is not drawn. The second takes a path
 * within a material. */
uint32_t gltf_find_pointer(const gltf *reader, const char *pointer, scene_pointer *found);
uint32_t gltf_find_material_property(const char *path, size_t *offset);

#endif
