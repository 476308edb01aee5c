/* The options for reading and writing images, and what each format can hold. image_file.h and the codecs share them. */
#ifndef IMBUF_IMAGE_OPTIONS_H
#define IMBUF_IMAGE_OPTIONS_H

#include "colormgmt/display.h"

G_BEGIN_DECLS

typedef struct {
    const char *layer;   /* The part, layer or channel of an EXR to take for the colour. NULL finds the picture. */
    bool with_layers;    /* Read its other channels too, each as a layer of its own name. */
    GPtrArray *warnings; /* Collects warnings, unless it is NULL. */
    bool untagged;       /* Codes are sRGB and stand as they are stored, whatever the file says. */
    bool with_text;      /* Read the metadata of a PNG. */
    bool with_origin;    /* Keep an EXR as the image's origin, because it may be written as one again. */
    /* For a texture. Unless this is 0, the colour may be halved for as long as its shorter side stays at least this. */
    int least_side;
    bool is_color; /* Its codes are then averaged in light. */
} image_read_options;

/* In the order of OpenEXR's numbers, up to NULL. */
extern const char *const exr_compression_names[];

/* What is unset is taken from the image's source. A new picture gets halves and ZIP. */
enum { EXR_COMPRESSION_UNSET = -1 };
typedef enum { EXR_TYPE_UNSET = -1, EXR_HALF, EXR_FLOAT } exr_sample_type;

/* The attribute that says what an output was made from, as a digest. */
#define IMAGE_SOURCE_HASH "source_hash"

/* OpenEXR's standard attribute for a lens, in millimetres. */
#define FOCAL_LENGTH_ATTRIBUTE "nominalFocalLength"

typedef struct {
    const color_working *working;
    const color_display *display; /* For formats of codes. */
    int bits;                     /* 8 or 16, where there is a choice. */
    bool dither;
    bool is_matte; /* Write red alone where a format can: as grey, or in an EXR as A. */
    int quality;   /* From 1 to 100, at which WebP is lossless. */
    exr_sample_type exr_type;
    int exr_compression;
    const color_primaries *exr_primaries; /* NULL keeps the working space's. */
    const char *sound;                    /* The path of a movie's sound, or NULL. */
    bool sidecar_manifests;               /* Cryptomatte's go into files beside an EXR. */
    bool whole_frame;                     /* A format that has no windows gets the frame, and not the region. */
    bool opaque;                          /* Composite over black, even if the format has alpha. */
    bool has_backdrop;                    /* A format of codes gets no alpha, and the picture over `backdrop`. */
    float backdrop[3];                    /* In the display's numbers, from 0 to 1. */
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

G_END_DECLS

#endif
