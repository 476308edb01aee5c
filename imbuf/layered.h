/* All that an image file holds: colour, further layers, their place in a frame, and metadata. */
#ifndef IMBUF_LAYERED_H
#define IMBUF_LAYERED_H

#include "imbuf/imbuf.h"

G_BEGIN_DECLS

/* Numbers that are no colour, and that nothing converts. */
typedef struct {
    char *name;
    GStrv channels; /* The whole name of each of the pixels' channels. */
    imbuf *pixels;
    bool is_approximate; /* It was read from a file whose compression changes its numbers. */
} image_layer;

/* Text, or else 1, 2, 9 or 16 numbers: a float, a vector or a matrix. */
typedef struct {
    char *name, *text;
    int count;
    double numbers[16];
    bool is_inherited; /* It is as the EXR that the image came from has it. */
} image_attribute;

/*
 * The EXR that an image was read from. Writing the image as an EXR keeps everything in that file that has not changed.
 */
typedef struct {
    GBytes *file;
    int part;             /* The part that has the picture. */
    char *channels[4];    /* The names of its red, green, blue and alpha, or "" for one that it lacks. */
    color_space space;    /* As the file says. */
    bool is_color;        /* Else data, such as a lone Z, stands in for the picture. */
    bool has_more_colors; /* Other layers are colour too, and the same tag describes them. */
    bool is_picture_only; /* One layer was asked for, so the other channels and parts are left out. */
} exr_origin;

exr_origin *exr_origin_new(GBytes *file);

typedef struct {
    imbuf *color; /* RGBA. An image that is to be written as EXR may have none. */
    bool has_alpha;
    GPtrArray *layers, *attributes;
    rect region;              /* Where the pixels of all layers are: EXR's data window. */
    rect frame;               /* The part of the plane that is meant to be seen: EXR's display window. */
    double pixel_aspect, fps; /* Zero if unknown. */

    int halvings; /* How often the file's size was halved, for the option `least_side`. */

    exr_origin *origin; /* Or NULL. */
    bool is_edited;     /* The colour is no longer what that file stores. */
    bool needs_floats;  /* The colour comes from a file of 32-bit floats, which halves would spoil. */
    bool needs_16_bits; /* It is to keep that depth, whatever the output's options say. */
} layered_image;

layered_image *layered_new(void);
layered_image *layered_share(layered_image *image); /* Adds a reference. Any thread may release it. */
void layered_free(layered_image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(layered_image, layered_free)

/* A new image with all that this one has but its pixels. */
layered_image *layered_copy_description(const layered_image *image);

/* These take the pixels, and are false if those are NULL. The first also makes them the region and the frame. */
bool layered_set_color(layered_image *image, imbuf *pixels);
bool layered_add(layered_image *image, const char *name, const char *const *channels, imbuf *pixels);

const image_layer *layered_find(const layered_image *image, const char *name);

/* One channel of a layer, found by its whole name. If there is none, `pixels` is NULL. */
typedef struct {
    const imbuf *pixels;
    size_t index;
    bool is_approximate;
} image_channel;

image_channel layered_channel(const layered_image *image, const char *name);

/* Each replaces an attribute of the same name. */
void layered_set_text(layered_image *image, const char *name, const char *text);
void layered_set_numbers(layered_image *image, const char *name, const double *numbers, int count);

void layered_remove_attribute(layered_image *image, const char *name);

/* NULL if there is no such attribute, or it isn't text. */
const char *layered_text(const layered_image *image, const char *name);

/* The pixels that a window touches, once the frame that it belongs to has been resized to another. */
rect layered_scale_window(rect window, rect frame, rect resized);

/* Cuts and pads all layers to this region of the plane. */
bool layered_crop(layered_image *image, rect region, GError **error);

G_END_DECLS

#endif
