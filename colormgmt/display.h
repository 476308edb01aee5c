/*
 * The display transform, from the working space to the numbers of a screen or of an 8- or 16-bit file. It is a colour
 * chain of three parts: the view (tone mapping), an optional soft proof, and the encoding for the output.
 */
#ifndef COLORMGMT_DISPLAY_H
#define COLORMGMT_DISPLAY_H

#include "colormgmt/proof.h"
#include "colormgmt/video.h"
#include "colormgmt/working.h"

G_BEGIN_DECLS

typedef enum { COLOR_VIEW_STANDARD, COLOR_VIEW_RAW, COLOR_VIEW_AGX, COLOR_VIEW_NEUTRAL, COLOR_VIEW_OCIO } color_view;

/* The names of the views, except COLOR_VIEW_OCIO. NULL ends the list. */
extern const char *const color_view_names[];

typedef struct {
    color_view view;
    struct {
        const char *display, *view, *look;
        icc_profile *profile; /* Describes the display. Without it, only an sRGB display is known, by its name. */
    } ocio;
    color_proof proof;   /* Without a device there is no proof, and the rendering intent is the output's. */
    icc_profile *output; /* NULL is sRGB, or the OpenColorIO display. */
} color_display_desc;

typedef struct {
    color_chain chain;
    color_space space; /* The space of the chain's result. */
    video_tags named;  /* What the name of an OpenColorIO display says, if nothing else describes the result. */
} color_display;

/* Appends the view, the proof and the encoding to the chain, which may hold a grade already, and sets the space. */
bool color_display_finish(color_display *display, const color_display_desc *desc, const color_working *working,
                          GError **error);
void color_display_clear(color_display *display);

video_tags color_display_video_tags(const color_display *display);

G_END_DECLS

#endif
