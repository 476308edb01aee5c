/* Finds what a view may see. */
#ifndef DRW_CULL_H
#define DRW_CULL_H

#include "drw/geometry.h"
#include "drw/view.h"

/* Consecutive elements of an instance's mesh, and the pixels that they may touch, which may be outside the view. */
typedef struct {
    uint32_t instance, first, count;
    rect pixels;
} drw_span;

typedef struct {
    const uint32_t *instances; /* Which to look at. NULL is all. */
    size_t instance_count;
    int margin;          /* In pixels, for filters. */
    int line_margin;     /* More, for the width of lines and points. */
    bool keep_backfaces; /* Also of meshes that are not two-sided. */
    bool keep_all;       /* Vertices move on the device, so no bound holds. */
    uint32_t ignored;    /* Leaves out materials with one of these features. */
} drw_cull_rules;

/* Replaces the contents of `spans`, in the order of the instances. */
void drw_cull(const drw_geometry *geometry, const drw_view *view, const drw_cull_rules *rules, GArray *spans);

#endif
