/* Rectangles of pixels. */
#ifndef BASE_RECT_H
#define BASE_RECT_H

#include <glib.h>
#include <stdbool.h>

/* From the top left pixel up to, but without, column x1 and row y1. */
typedef struct {
    int x0, y0, x1, y1;
} rect;

static inline int rect_width(rect r)
{
    return r.x1 - r.x0;
}

static inline int rect_height(rect r)
{
    return r.y1 - r.y0;
}

static inline bool rect_is_empty(rect r)
{
    return r.x0 >= r.x1 || r.y0 >= r.y1;
}

static inline bool rect_equal(rect a, rect b)
{
    return a.x0 == b.x0 && a.y0 == b.y0 && a.x1 == b.x1 && a.y1 == b.y1;
}

static inline rect rect_intersect(rect a, rect b)
{
    return (rect){MAX(a.x0, b.x0), MAX(a.y0, b.y0), MIN(a.x1, b.x1), MIN(a.y1, b.y1)};
}

static inline rect rect_union(rect a, rect b)
{
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    return (rect){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}

static inline rect rect_grow(rect r, int x, int y)
{
    return (rect){r.x0 - x, r.y0 - y, r.x1 + x, r.y1 + y};
}

static inline rect rect_move(rect r, int x, int y)
{
    return (rect){r.x0 + x, r.y0 + y, r.x1 + x, r.y1 + y};
}

#endif
