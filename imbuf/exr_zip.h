/*
 * Compresses the chunks of a scan-line EXR as ZIP or ZIPS, in parallel and with libdeflate. OpenEXR 3.1 does the same
 * with zlib, in several times the time.
 */
#ifndef IMBUF_EXR_ZIP_H
#define IMBUF_EXR_ZIP_H

#include "base/error.h"
#include "base/rect.h"

G_BEGIN_DECLS

typedef struct {
    const uint8_t *first;
    size_t size, stride; /* Of a sample, and from one to the next. Rows have no gaps. */
} exr_channel;

typedef struct {
    const exr_channel *channels; /* By name. */
    size_t channel_count;
    rect window;
    size_t lines; /* In a chunk. */
} exr_pixels;

/* `file` ends with the room for the table of offsets. False if memory ran out. */
bool exr_zip_append(GString *file, const exr_pixels *pixels);

G_END_DECLS

#endif
