/* Image files: reading by their content, writing by their extension. Errors name the path. Any thread may call these.
 */
#ifndef IMBUF_IMAGE_FILE_H
#define IMBUF_IMAGE_FILE_H

#include "base/file.h"
#include "colormgmt/display.h"
#include "imbuf/layered.h"

G_BEGIN_DECLS

typedef struct {
    const char *layer;   /* The part, layer or channel of an EXR to take for the colour. NULL finds the picture. */
    bool with_layers;    /* Read its other channels too, each as a layer of its own name. */
    GPtrArray *warnings; /* Gets sentences, unless it is NULL. */
    bool untagged;       /* Codes are sRGB and stand as they are stored, whatever the file says. */
    bool with_text;      /* Read the metadata of a PNG. */
    bool with_origin;    /* Keep an EXR as the image's origin, because it may be written as one again. */
} image_read_options;

/* The colour is upright, as stored, and tagged. */
layered_image *image_file_read(const char *path, const image_read_options *options, GError **error);

/* The same for bytes that a zero follows. `name` is for messages. */
layered_image *image_file_decode(const char *name, GBytes *bytes, const image_read_options *options, GError **error);

/* In the order of OpenEXR's numbers, up to NULL. */
extern const char *const exr_compression_names[];

/* What is unset is taken from the image's source. A new picture gets halves and ZIP. */
enum { EXR_COMPRESSION_UNSET = -1 };
typedef enum { EXR_TYPE_UNSET = -1, EXR_HALF, EXR_FLOAT } exr_sample_type;

/* The attribute that says what an output was made from, as a digest. */
#define IMAGE_SOURCE_HASH "source_hash"

typedef struct {
    const color_working *working;
    const color_display *display; /* For formats of codes. */
    int bits;                     /* 8 or 16, where there is a choice. */
    bool dither;
    bool is_matte; /* Write red alone where a format can: as grey, or in an EXR as A. */
    int quality;   /* From 1 to 100, at which WebP is lossless. */
    exr_sample_type exr_type;
    int exr_compression;
    bool sidecar_manifests; /* Cryptomatte's go into files beside an EXR. */
    bool whole_frame;       /* A format that has no windows gets the frame, and not the region. */
    bool opaque;            /* It lies over black even where the format has alpha. */
} image_write_options;

/* What a format can hold. */
enum {
    IMAGE_ALPHA = 1 << 0,
    IMAGE_16_BITS = 1 << 1,
    IMAGE_GREY = 1 << 2,
    IMAGE_LIGHT = 1 << 3,  /* Floats, to which no view is applied. */
    IMAGE_LAYERS = 1 << 4, /* And windows, and attributes that are not text. */
    IMAGE_MOVIE = 1 << 5,  /* All frames. movie.h writes it. */
};

/* Whether the extension is one that can be written. */
bool image_file_abilities(const char *path, unsigned *abilities, GError **error);

/* Whether every format can store metadata under this key. */
bool image_file_check_metadata_key(const char *key, GError **error);

/* The colour as a format with these abilities holds it. Codes have the overlay on them. */
imbuf *image_file_pixels(const layered_image *image, unsigned abilities, const image_write_options *options,
                         GError **error);

/* Adds drafts to the array, which only need committing in their order: any sidecars, and then the image. */
bool image_file_draft(const char *path, const layered_image *image, const image_write_options *options,
                      GPtrArray *drafts, GError **error);

/* Whether the file decodes, has its sidecars, and was made from a source of this hash. */
bool image_file_is_current(const char *path, const char *source_hash);

/* A format takes what it can hold. */
bool image_file_write(const char *path, const layered_image *image, const image_write_options *options, GError **error);

G_END_DECLS

#endif
