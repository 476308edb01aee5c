/* Views: how scene-linear light becomes the codes of a display image. */
#ifndef COLORMGMT_VIEW_H
#define COLORMGMT_VIEW_H

#include <stddef.h>
#include <stdint.h>

typedef enum { COLOR_VIEW_STANDARD, COLOR_VIEW_RAW } color_view_kind;

/* In the order of color_view_kind, up to NULL. */
extern const char *const color_view_names[];

typedef struct {
    int kind;
    double exposure; /* In stops. */
} color_view;

/* From premultiplied linear RGBA, which they overwrite, to codes with straight alpha. */
void color_view_to_bytes(const color_view *view, float *rgba, uint8_t *codes, size_t pixels);
void color_view_to_shorts(const color_view *view, float *rgba, uint16_t *codes, size_t pixels);

#endif
