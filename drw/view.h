/*
 * A camera as the rasteriser and the shaders see it. The projection is kept as four linear functions of a point, in
 * doubles, and becomes a matrix of floats only for a draw. Depth is reversed: 1 at the near plane and 0 at the far one.
 */
#ifndef DRW_VIEW_H
#define DRW_VIEW_H

#include "base/affine.h"
#include "base/rect.h"
#include "drw/sampling.h"

#include <stdint.h>

/* A camera looks along its -z. If it is perspective, its window is at distance 1, and `far` may be infinite. */
typedef struct {
    affine pose; /* Orthonormal. */
    bool perspective;
    double left, right, bottom, top;
    double near, far;
} drw_camera;

/* A linear function of a point. */
typedef struct {
    vec3 normal;
    double offset;
} drw_plane;

static inline double drw_plane_at(drw_plane plane, vec3 point)
{
    return vec3_dot(plane.normal, point) + plane.offset;
}

/* a * first + b * second */
static inline drw_plane drw_plane_mix(drw_plane first, double a, drw_plane second, double b)
{
    return (drw_plane){vec3_step(vec3_scale(first.normal, a), second.normal, b), a * first.offset + b * second.offset};
}

/* The same function of the points that `transform` moves. */
static inline drw_plane drw_plane_pull_back(drw_plane plane, const affine *transform)
{
    return (drw_plane){affine_pull_back(transform, plane.normal), drw_plane_at(plane, transform->origin)};
}

/* A camera in render space. A point lands on pixel (x / w, y / w), at depth z / w. */
typedef struct {
    drw_camera camera;
    int width, height;
    drw_plane x, y, z, w;
} drw_view;

drw_view drw_view_new(const drw_camera *camera, int width, int height);

/* The struct `gesso` of view.glsl, which explains the fields and reads them four at a time. */
typedef struct {
    float clip_from_render[4][4];
    float view_from_render[4][4];
    float eye[4];
    float lens[4];
    float region[4];
    float size[2], time, perspective;
    float pixels_per_unit, aperture, focus_distance, round;

    float depth_terms[2], line_width, point_size;
    float viewport[4];
    float clip_from_pixels[4];
    float quad_edges[4];
    float quad_origin[3];
    uint32_t batch;
    int32_t texels_per_pixel[4];
    int32_t first_texel[2], tap_count, is_transparent;
    float origin[3];
    int32_t is_last_layer;
    float taps[DRW_MAX_TAPS][4];
} drw_uniforms;

/* The view's function x (axis 0) or y (axis 1), after `warp` has been applied to its pixels. */
drw_plane drw_view_warped(const drw_view *view, const drw_warp *warp, int axis);

/* Sets what depends on the view, for a target whose pixels are the view's after `warp`, and a viewport in those. */
void drw_view_set_uniforms(const drw_view *view, const drw_warp *warp, rect viewport, drw_uniforms *uniforms);

/* The matrix from render space to texture coordinates and depth, column by column. */
void drw_view_image_matrix(const drw_view *view, float matrix[4][4]);

#endif
