/* Decodes a graph's image into what a sampler reads, with straight alpha. Any thread may call it. */
#ifndef MATERIAL_TEXTURE_H
#define MATERIAL_TEXTURE_H

#include "framework/material/graph.h"
#include "framework/profile/spaces.h"

/* The encoded bytes of one of a scene's images. */
GBytes *texture_read(const scene_image *image, GError **error);

typedef struct {
    const profile_spaces *spaces;
    bool mipmaps;
    int least_side;   /* An image is halved for as long as its shorter side stays at least this. */
    const char *home; /* The folder of the importer, which decodes the formats that imbuf lacks. */
} texture_options;

/* `encoded` has the bytes of an image that is the scene's. For a file that the profile names it is NULL. `full_side`
 * gets the shorter side before halving. */
bool texture_load(const graph_image *source, GBytes *encoded, const texture_options *options, drw_image *result,
                  int *full_side, GError **error);

/* How many texels all its levels have together. */
size_t texture_texel_count(const drw_image *image);

/* For messages and for `color.inputs`. */
const char *texture_name(const graph_image *source);

/* The alpha of all its levels, before it is uploaded, or NULL if it has no bytes. The caller frees them. */
uint8_t *texture_alphas(const drw_image *image);

#endif
