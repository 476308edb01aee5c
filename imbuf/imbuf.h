/* Pixels in memory. */
#ifndef IMBUF_IMBUF_H
#define IMBUF_IMBUF_H

#include "base/error.h"
#include "base/rect.h"

G_BEGIN_DECLS

enum { IMBUF_MAX_SIDE = 65536, IMBUF_MAX_PIXELS = 1 << 28 };

/* Integers are sRGB codes with straight alpha. Floats are scene-linear and premultiplied. */
typedef enum { IMBUF_BYTE, IMBUF_SHORT, IMBUF_HALF, IMBUF_FLOAT } imbuf_type;

typedef struct {
    int width, height, channels;
    imbuf_type type;
    void *pixels; /* Interleaved, top row first, with no gaps. */
} imbuf;

/* The pixels are not initialised. It fails past the limits, so a file may dictate the size. */
imbuf *imbuf_new(int64_t width, int64_t height, int channels, imbuf_type type, GError **error);
void imbuf_free(imbuf *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(imbuf, imbuf_free)

size_t imbuf_sample_size(imbuf_type type);
void *imbuf_row(const imbuf *image, int y);

/* A row's numbers as they are stored, with integers scaled to end at 1. */
void imbuf_read_row(const imbuf *image, int y, float *values);

/* An RGBA image as finite halves: converted to premultiplied linear light if it is colour, else as it is. */
imbuf *imbuf_to_half(const imbuf *image, bool is_color, GError **error);

G_END_DECLS

#endif
