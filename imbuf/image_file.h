/* Image files: reading by their content, writing by their extension. */
#ifndef IMBUF_IMAGE_FILE_H
#define IMBUF_IMAGE_FILE_H

#include "colormgmt/view.h"
#include "imbuf/imbuf.h"

G_BEGIN_DECLS

typedef struct {
    const imbuf *image;
    const char *const *channels; /* A name for each of the image's. */
} image_layer;

/* What to write. A format takes what it can hold: PNG has the first layer, through the view. */
typedef struct {
    const image_layer *layers; /* All of one size. The first is RGBA. */
    size_t layer_count;
    int x, y;                      /* Of the top left pixel in the frame, */
    int frame_width, frame_height; /* whose own top left pixel is 0, 0. */
    bool opaque;                   /* The alpha says nothing. */
    color_view view;
    int bits; /* Of a display image's codes: 8 or 16. */
    double fps;
    const char *const *metadata; /* A key, its text, and so on up to NULL. */
} image_output;

/* An RGBA image from a PNG, JPEG or EXR file. */
imbuf *image_file_read(const char *path, GError **error);

/* Whether the extension is one that can be written, and whether that format holds more than the first layer. */
bool image_file_check_writable(const char *path, bool *has_layers, GError **error);

/* Whether every format can store metadata under this key. */
bool image_file_check_metadata_key(const char *key, GError **error);

/* Any thread may call it. */
bool image_file_write(const char *path, const image_output *output, GError **error);

G_END_DECLS

#endif
