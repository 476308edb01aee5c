/* Finds what a view may see: instances by their boxes, then clusters of triangles by their boxes and normal cones. */
#ifndef DRW_CULL_H
#define DRW_CULL_H

#include "drw/geometry.h"
#include "drw/view.h"

/* Consecutive elements of an instance's mesh, and the pixels that they may touch, which may be outside the view. */
typedef struct {
    uint32_t instance, first, count;
    rect pixels;
} drw_span;

/* Whose view it is. An instance may be hidden from the camera, or from the lights. */
typedef enum { DRW_CAMERA_VIEW, DRW_LIGHT_VIEW, DRW_OTHER_VIEW } drw_viewer;

typedef struct {
    drw_viewer viewer;
    const uint32_t *instances; /* Which to look at. NULL is all. */
    size_t instance_count;
    int margin;          /* In pixels, for filters. */
    int line_margin;     /* More, for the width of lines and points. */
    bool keep_backfaces; /* Also of meshes that are not two-sided. */
    bool keep_all;       /* Vertices move on the device, so no bound holds. */
    bool keep_claimed;   /* Though the camera does not see them otherwise. */
    uint32_t ignored;    /* Leaves out materials with one of these features. */
} drw_cull_rules;

/* Replaces the contents of `spans`, in the order of the instances. */
void drw_cull(const drw_geometry *geometry, const drw_view *view, const drw_cull_rules *rules, GArray *spans);

#endif
