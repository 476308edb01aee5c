/* One decoder and one encoder for each format, from and to memory. Their errors don't name the file. */
#ifndef IMBUF_CODECS_H
#define IMBUF_CODECS_H

#include "imbuf/image_file.h"

G_BEGIN_DECLS

imbuf *png_decode(const uint8_t *data, size_t size, GError **error);
GBytes *png_encode(const image_output *output, GError **error);

imbuf *jpeg_decode(const uint8_t *data, size_t size, GError **error);

imbuf *exr_decode(const uint8_t *data, size_t size, GError **error);
GBytes *exr_encode(const image_output *output, GError **error);

/* Whether the format gives this attribute a type other than text. */
bool exr_reserves_attribute(const char *name);

G_END_DECLS

#endif
