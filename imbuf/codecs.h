/* One decoder and one encoder for each format, from and to memory. Their errors don't name the file. */
#ifndef IMBUF_CODECS_H
#define IMBUF_CODECS_H

#include "imbuf/image_options.h"
#include "imbuf/metadata.h"
#include "imbuf/shrinker.h"

G_BEGIN_DECLS

typedef struct {
    const uint8_t *data; /* A zero follows it. */
    size_t size;
    const image_read_options *options;
    layered_image *image; /* To fill. Its colour may be CMYK with no profile. */
    int orientation;      /* To set, as EXIF has it, if the colour is not upright. */
    GBytes *file;         /* What `data` points into. */
                          /* If the colour is being shrunk: a row of the file's width, and what takes it. */
    void *row;
    imbuf_shrinker *shrinker;
} decoding;

/* A decoder that can write RGBA rows from the top calls these. The first makes the image's colour, perhaps smaller. */
bool decoding_start_rows(decoding *self, int64_t width, int64_t height, imbuf_type type, GError **error);
void *decoding_row(const decoding *self, int y);
void decoding_end_row(const decoding *self);
bool decoding_will_shrink(const decoding *self, int64_t width, int64_t height);

/* For the other decoders: shrinks the finished colour, if the options allow it. */
bool decoding_shrink_whole(decoding *self, GError **error);
void decoding_clear(decoding *self);

typedef struct {
    const imbuf *pixels; /* In place of the image's colour: tagged, and of a type and channels that the format has. */
    const layered_image *image;
    const image_write_options *options;
} encoding;

bool png_decode(decoding *self, GError **error);
bool jpeg_decode(decoding *self, GError **error);
bool webp_decode(decoding *self, GError **error);
bool tiff_decode(decoding *self, GError **error);
bool hdr_decode(decoding *self, GError **error);
bool exr_decode(decoding *self, GError **error);

GBytes *png_encode(const encoding *self, GError **error);
GBytes *jpeg_encode(const encoding *self, GError **error);
GBytes *webp_encode(const encoding *self, GError **error);
GBytes *tiff_encode(const encoding *self, GError **error);
GBytes *hdr_encode(const encoding *self, GError **error);
GBytes *exr_encode(const encoding *self, GError **error);

/* Whether OpenEXR gives this attribute a meaning of its own. */
bool exr_reserves_attribute(const char *name);

G_END_DECLS

#endif
