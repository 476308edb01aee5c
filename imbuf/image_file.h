/*
 * Reads and writes image files. A table of formats picks the codec: by the first bytes for reading, and by the
 * extension for writing. Colour is converted to what the format holds before it is encoded. Errors name the path, and
 * any thread may call these functions.
 */
#ifndef IMBUF_IMAGE_FILE_H
#define IMBUF_IMAGE_FILE_H

#include "base/file.h"
#include "imbuf/image_options.h"
#include "imbuf/layered.h"
#include "imbuf/metadata.h"

G_BEGIN_DECLS

/* Whether these bytes start like a file of a format that can be read. */
bool image_file_has_known_format(const void *data, size_t size);

/* The colour is turned upright and tagged with its space, but not converted. */
layered_image *image_file_read(const char *path, const image_read_options *options, GError **error);

/* The same for bytes that a zero follows. `name` is for messages. */
layered_image *image_file_decode(const char *name, GBytes *bytes, const image_read_options *options, GError **error);

/* Whether the extension is one that can be written. */
bool image_file_abilities(const char *path, unsigned *abilities, GError **error);

/* The colour as a format with these abilities holds it. Codes have the overlay on them. */
imbuf *image_file_pixels(const layered_image *image, unsigned abilities, const image_write_options *options,
                         GError **error);

/* Adds drafts to the array, which only need committing in their order: any sidecars, and then the image. */
bool image_file_draft(const char *path, const layered_image *image, const image_write_options *options,
                      GPtrArray *drafts, GError **error);

/* Whether the file decodes, has its sidecars, and was made from a source of this hash. */
bool image_file_is_current(const char *path, const char *source_hash);

/* Writes as much of the image as the format can hold. */
bool image_file_write(const char *path, const layered_image *image, const image_write_options *options, GError **error);

G_END_DECLS

#endif
