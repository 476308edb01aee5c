/*
 * Depth of field as a post-process, for any engine that declares these parameters and framebuffers. confusion.glsl
 * finds each pixel's circle of confusion from the depth prepass, and two passes of defocus.glsl blur by it.
 */
#ifndef COMMON_DEFOCUS_H
#define COMMON_DEFOCUS_H

#include <gesso/drw.h>

/* The widest blur's radius, as a fraction of the frame's height, and how far its two passes read. */
#define DEFOCUS_WIDEST 0.03F
#define DEFOCUS_REACH (1.25F * DEFOCUS_WIDEST)

/* clang-format off */
#define DEFOCUS_PARAMS \
    {.name = "dof", .type = GESSO_BOOL, .initial = "true", \
     .help = "Blur what is out of focus, if the camera has an f_stop."}, \
    {.name = "dof_samples", .type = GESSO_INT, .initial = "64", .min = 4, .max = 1024, .help = "For each pixel."}

#define DEFOCUS_FRAMEBUFFERS \
    {.name = "circles of confusion", .attachments = {GESSO_R32F}}, \
    {.name = "softened", .attachments = {GESSO_RGBA16F}}
/* clang-format on */

/* It starts as zeros. */
typedef struct {
    bool ready; /* The shaders below have been made. */
    uint32_t confusion, blur;
} defocus;

bool defocus_is_wanted(const gesso_drw *drw, gesso_frame *frame);

/* Draws `sharp`, blurred, into the bound framebuffer. `framebuffer` is the index of the
 * first of DEFOCUS_FRAMEBUFFERS. */
void defocus_draw(defocus *self, const gesso_drw *drw, gesso_frame *frame, uint32_t framebuffer, gesso_texture sharp);

#endif
