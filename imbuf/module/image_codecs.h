/*
 * imbuf's codecs as a loadable module, for gesso-import. Most scenes have no texture that the importer must decode, so
 * it loads the module, and the libraries behind it, only when it meets one.
 */
#ifndef IMBUF_MODULE_IMAGE_CODECS_H
#define IMBUF_MODULE_IMAGE_CODECS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The module's file, which is beside the importer, and the name of the image_codecs that it exports. */
#define IMAGE_CODECS_MODULE "image_codecs.so"
#define IMAGE_CODECS_SYMBOL "imbuf_image_codecs"

/* Bytes with straight alpha, top row first. */
typedef struct {
    int width, height;
    uint8_t (*pixels)[4]; /* Freed with g_free. NULL if there is no image. */
    bool has_alpha;
} rgba8_image;

typedef struct {
    /* The numbers as a file stores them, whatever its tags say. There are no pixels if it is damaged or unsupported. */
    rgba8_image (*decode)(const void *data, size_t size);
    /* An uncompressed PNG, or NULL if memory runs out. */
    GBytes *(*encode_png)(const rgba8_image *image);
} image_codecs;

#endif
