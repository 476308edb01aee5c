/* The metadata that several formats store in the same way: ICC profiles, EXIF's orientation, and text as XMP. */
#ifndef IMBUF_METADATA_H
#define IMBUF_METADATA_H

#include "imbuf/layered.h"

G_BEGIN_DECLS

/* Copies a profile into the image's tag. */
void tag_with_icc(imbuf *image, const void *profile, size_t size);

/* From EXIF data, with or without its "Exif" prefix. 1 if it doesn't say. */
int exif_orientation(const uint8_t *data, size_t size);

/* The attributes that a format without layers keeps: each name and its text, up to NULL. Free only the array. */
const char **plain_metadata(const layered_image *image);

/* Those, as the lines "name: text" of an XMP packet's description. The caller frees it. */
char *xmp_packet(const layered_image *image);

/* Whether every format can store metadata under this key. */
bool image_file_check_metadata_key(const char *key, GError **error);

G_END_DECLS

#endif
