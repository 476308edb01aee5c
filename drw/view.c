#include "drw/view.h"

#include <string.h>

/* z = terms[0] + terms[1] * distance is w at the near plane and 0 at the far one, where floats are finest. */
static void depth_terms(const drw_camera *camera, double terms[2])
{
    terms[1] = -(camera->perspective ? camera->near : 1) / (camera->far - camera->near);
    terms[0] = (camera->perspective ? camera->near : 1) - terms[1] * camera->near;
}

/* The distance from the camera along one of its axes. */
static drw_plane along(const drw_camera *camera, vec3 axis)
{
    return (drw_plane){axis, -vec3_dot(axis, camera->pose.origin)};
}

drw_view drw_view_new(const drw_camera *camera, int width, int height)
{
    drw_view view = {.camera = *camera, .width = width, .height = height};
    drw_plane one = {.offset = 1};
    drw_plane distance = along(camera, vec3_scale(camera->pose.z, -1));
    double across = width / (camera->right - camera->left);
    double down = height / (camera->top - camera->bottom);
    double terms[2];
    depth_terms(camera, terms);
    view.w = camera->perspective ? distance : one;
    view.x = drw_plane_mix(along(camera, camera->pose.x), across, view.w, -camera->left * across);
    view.y = drw_plane_mix(along(camera, camera->pose.y), -down, view.w, camera->top * down);
    view.z = drw_plane_mix(one, terms[0], distance, terms[1]);
    return view;
}

static void store_rows(const drw_plane rows[4], float matrix[4][4])
{
    for (int row = 0; row < 4; row++) {
        matrix[0][row] = (float)rows[row].normal.x;
        matrix[1][row] = (float)rows[row].normal.y;
        matrix[2][row] = (float)rows[row].normal.z;
        matrix[3][row] = (float)rows[row].offset;
    }
}

static void store4(float *out, double a, double b, double c, double d)
{
    memcpy(out, (float[]){(float)a, (float)b, (float)c, (float)d}, sizeof(float[4]));
}

drw_plane drw_view_warped(const drw_view *view, const drw_warp *warp, int axis)
{
    drw_plane turned = drw_plane_mix(view->x, warp->matrix[axis][0], view->y, warp->matrix[axis][1]);
    return drw_plane_mix(turned, 1, view->w, warp->offset[axis]);
}

static void set_projection(const drw_view *view, const drw_warp *warp, rect viewport, drw_uniforms *uniforms)
{
    double start[2] = {viewport.x0, viewport.y0};
    double scale[2] = {2.0 / rect_width(viewport), 2.0 / rect_height(viewport)};
    drw_plane rows[4] = {[2] = view->z, [3] = view->w};
    for (int axis = 0; axis < 2; axis++) {
        rows[axis] =
            drw_plane_mix(drw_view_warped(view, warp, axis), scale[axis], view->w, -start[axis] * scale[axis] - 1);
        uniforms->clip_from_pixels[axis] = (float)(warp->matrix[axis][0] * scale[axis]);
        uniforms->clip_from_pixels[2 + axis] = (float)(warp->matrix[axis][1] * scale[axis]);
    }
    store_rows(rows, uniforms->clip_from_render);
    store4(uniforms->viewport, scale[0], scale[1], -start[0] * scale[0] - 1, -start[1] * scale[1] - 1);
}

void drw_view_set_uniforms(const drw_view *view, const drw_warp *warp, rect viewport, drw_uniforms *uniforms)
{
    const drw_camera *camera = &view->camera;
    const affine *pose = &camera->pose;
    set_projection(view, warp, viewport, uniforms);
    store_rows((drw_plane[]){along(camera, pose->x), along(camera, pose->y), along(camera, pose->z), {.offset = 1}},
               uniforms->view_from_render);

    vec3 eye = camera->perspective ? pose->origin : pose->z;
    double pixel_height = (camera->top - camera->bottom) / view->height;
    double terms[2];
    store4(uniforms->eye, eye.x, eye.y, eye.z, camera->perspective);
    store4(uniforms->lens, (camera->right - camera->left) / view->width, -pixel_height, camera->left, camera->top);
    depth_terms(camera, terms);
    uniforms->depth_terms[0] = (float)terms[0];
    uniforms->depth_terms[1] = (float)terms[1];
    uniforms->size[0] = (float)view->width;
    uniforms->size[1] = (float)view->height;
    uniforms->perspective = camera->perspective;
    uniforms->pixels_per_unit = (float)(1 / pixel_height);
}

void drw_view_image_matrix(const drw_view *view, float matrix[4][4])
{
    drw_plane u = drw_plane_mix(view->x, 1.0 / view->width, view->w, 0);
    drw_plane v = drw_plane_mix(view->y, 1.0 / view->height, view->w, 0);
    store_rows((drw_plane[]){u, v, view->z, view->w}, matrix);
}
