/*
 * ID mattes, after Friedman and Jones, "Fully Automatic ID Mattes with Support for Motion Blur and Transparency", 2015,
 * and Psyop's Cryptomatte specification 1.2. A name hashes to an id. Each pixel holds ranks, which are pairs of id and
 * coverage, and a manifest in the metadata maps names to ids.
 */
#ifndef IMBUF_CRYPTOMATTE_H
#define IMBUF_CRYPTOMATTE_H

#include "imbuf/layered.h"

#include <jansson.h>

G_BEGIN_DECLS

/* The bits of the float that stands for a name. */
uint32_t cryptomatte_id(const char *name);

/* An id's false colour, in linear light. */
void cryptomatte_color(uint32_t id, float rgb[3]);

/* Takes pixels that are pairs of id and coverage, an even number of them. `pass` names them among
 * the image's layers. */
bool cryptomatte_add(layered_image *image, const char *pass, const char *layer, const char *manifest, imbuf *pixels);

void cryptomatte_remove_metadata(layered_image *image, const char *layer);

/* One Cryptomatte layer. It borrows from an image that was read with its layers. */
typedef struct {
    const char *name;
    json_t *manifest; /* From names to ids in hexadecimal. Empty if the file has none. */
    GArray *planes;   /* Each rank's ids, then its coverage, as image_channel. */
} cryptomatte_layer;

/* The layers that `wanted` names, or all for NULL, with that of objects first. It is an error if there are none. */
GPtrArray *cryptomatte_layers(const layered_image *image, const char *wanted, GError **error);

/* The id that a manifest's value spells, or 0. */
uint32_t cryptomatte_listed_id(const json_t *value);

/* The coverage of a rank in a pixel of the image's region. */
float cryptomatte_at(const cryptomatte_layer *layer, size_t rank, size_t pixel, uint32_t *id);

/* The first layer in which each pattern is a name, or a wildcard that matches one. The set `ids` gets theirs. */
const cryptomatte_layer *cryptomatte_match(const GPtrArray *layers, const char *const *patterns, GHashTable *ids,
                                           GError **error);

/* RGBA floats: the coverage of `ids` in all four channels or, if that is NULL, false colours. */
imbuf *cryptomatte_extract(const cryptomatte_layer *layer, GHashTable *ids, GError **error);

/* cryptomatte_sidecar.c. Puts the manifests that are beside the file into the image, or warns. */
void cryptomatte_read_sidecars(layered_image *image, const char *path, GPtrArray *warnings);

typedef struct {
    char *path;
    GBytes *bytes;
} cryptomatte_sidecar;

/* Where the manifest of this layer goes. The caller frees the path. */
char *cryptomatte_sidecar_path(const char *image_path, const char *layer);

void cryptomatte_sidecar_free(cryptomatte_sidecar *sidecar);

/* An image that has only the attributes, with a file's name for each manifest. `sidecars` gets those files. */
layered_image *cryptomatte_split_sidecars(const layered_image *image, const char *path, GPtrArray *sidecars);

/* For an attribute "cryptomatte/KEY/`field`", the name of its `sibling`, which the caller frees. Else NULL. */
char *cryptomatte_sibling(const image_attribute *attribute, const char *field, const char *sibling);

G_END_DECLS

#endif
