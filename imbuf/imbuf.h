/*
 * The image buffer: pixels in memory, with their type and colour space. Throughout this folder, "codes" are the
 * integers of an 8- or 16-bit image, and "light" is linear floats.
 */
#ifndef IMBUF_IMBUF_H
#define IMBUF_IMBUF_H

#include "base/error.h"
#include "base/rect.h"
#include "colormgmt/space.h"

G_BEGIN_DECLS

enum { IMBUF_MAX_SIDE = 65536, IMBUF_MAX_PIXELS = 1 << 28 };

/* Bytes and shorts have straight alpha, and floats are premultiplied. The last type is for counting, not for colour. */
typedef enum { IMBUF_BYTE, IMBUF_SHORT, IMBUF_HALF, IMBUF_FLOAT, IMBUF_UINT } imbuf_type;

typedef struct {
    int width, height, channels;
    imbuf_type type;
    void *pixels;      /* Interleaved, top row first, with no gaps. */
    color_space space; /* New images of bytes and shorts are sRGB, and the others COLOR_AS_IS. */
} imbuf;

/* The pixels are not initialised. A size past the limits is an error, so the size may come from a file. */
imbuf *imbuf_new(int64_t width, int64_t height, int channels, imbuf_type type, GError **error);
void imbuf_free(imbuf *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(imbuf, imbuf_free)

bool imbuf_check_size(int64_t width, int64_t height, GError **error);

static inline bool imbuf_has_codes(const imbuf *image)
{
    return image->type == IMBUF_BYTE || image->type == IMBUF_SHORT;
}

size_t imbuf_sample_size(imbuf_type type);
size_t imbuf_pixel_size(const imbuf *image);
void *imbuf_row(const imbuf *image, int y);

/* How many rows are worth handing to a thread. */
size_t imbuf_grain(const imbuf *image);

/* A row's numbers as they are stored, with codes scaled to end at 1. */
void imbuf_read_row(const imbuf *image, int y, float *values);

/* For halves and floats. */
void imbuf_write_row(imbuf *image, int y, const float *values);

/* Interpolates RGB floats that wrap around from left to right. Both coordinates run from 0 to 1. */
void imbuf_read_around(const imbuf *image, float u, float v, float rgb[3]);

/* A copy of a region, with zeros where that is outside the image. */
imbuf *imbuf_crop(const imbuf *image, rect region, GError **error);

/* Takes an image that is stored in one of EXIF's eight orientations, and returns it upright. */
imbuf *imbuf_orient(imbuf *image, int orientation, GError **error);

G_END_DECLS

#endif
