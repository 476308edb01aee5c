#include "framework/overlay/pen.h"

/* How far behind a surface a mark may be, in pixels. The depth of a crease lies between those of pixels' centres. */
#define DEPTH_BIAS 2.0
#define DEPTH_TOLERANCE 1.000002 /* Allows for the rounding of depths to floats. */
#define MAX_COORDINATE 1e6       /* In pixels. Anything beyond is dropped, so that it converts safely to int. */

typedef double point __attribute__((vector_size(32))); /* x, y, w and distance. */

pen pen_new(const overlay_buffer *target, const drw_view *view, const float *depths, double width)
{
    const drw_camera *camera = &view->camera;
    drw_plane distance = {vec3_scale(camera->pose.z, -1), vec3_dot(camera->pose.z, camera->pose.origin)};
    return (pen){.buffer = target,
                 .x = view->x,
                 .y = view->y,
                 .w = view->w,
                 .distance = distance,
                 .near = camera->near,
                 .far = camera->far,
                 .pixel_size = (camera->top - camera->bottom) / view->height,
                 .depths = depths,
                 .width = width * target->scale};
}

pen pen_flat(const overlay_buffer *target, double width)
{
    return (pen){.buffer = target,
                 .x = {{1, 0, 0}},
                 .y = {{0, 1, 0}},
                 .w = {.offset = 1},
                 .distance = {.offset = 1},
                 .far = 2,
                 .pixel_size = 1,
                 .width = width * target->scale};
}

pen pen_in(const pen *self, const affine *transform)
{
    pen moved = *self;
    moved.x = drw_plane_pull_back(self->x, transform);
    moved.y = drw_plane_pull_back(self->y, transform);
    moved.w = drw_plane_pull_back(self->w, transform);
    moved.distance = drw_plane_pull_back(self->distance, transform);
    return moved;
}

double pen_pixel_size(const pen *self, vec3 at)
{
    return self->pixel_size * drw_plane_at(self->w, at);
}

/* Compares with the farthest of the four nearest pixels, so that a line on a sloping surface is not hidden by it. */
static bool passes_depth_test(const pen *self, double x, double y, double w, double distance)
{
    if (!self->depths)
        return true;
    int width = self->buffer->width;
    int height = self->buffer->height;
    int column = (int)(x + 0.5);
    int row = (int)(y + 0.5);
    const float *above = self->depths + (size_t)CLAMP(row - 1, 0, height - 1) * (size_t)width;
    const float *below = self->depths + (size_t)CLAMP(row, 0, height - 1) * (size_t)width;
    int left = CLAMP(column - 1, 0, width - 1);
    int right = CLAMP(column, 0, width - 1);
    return distance - DEPTH_BIAS * self->pixel_size * w <=
           DEPTH_TOLERANCE * MAX(MAX(above[left], above[right]), MAX(below[left], below[right]));
}

/*
 * Clips a line to the near and far planes and the buffer's sides, after Liang and Barsky, "A New Concept and Method for
 * Line Clipping", 1984. Returns false if nothing is left.
 */
static bool clip(const pen *self, point ends[2])
{
    double inside[2][6], from = 0, to = 1;
    for (int i = 0; i < 2; i++) {
        double x = ends[i][0];
        double y = ends[i][1];
        double w = ends[i][2];
        double margin = self->width * w;
        inside[i][0] = ends[i][3] - self->near;
        inside[i][1] = self->far - ends[i][3];
        inside[i][2] = margin + x;
        inside[i][3] = margin + self->buffer->width * w - x;
        inside[i][4] = margin + y;
        inside[i][5] = margin + self->buffer->height * w - y;
    }
    for (int side = 0; side < 6; side++) {
        double a = inside[0][side];
        double b = inside[1][side];
        if (!(a >= 0 || b >= 0))
            return false;
        from = a < 0 ? MAX(from, a / (a - b)) : from;
        to = b < 0 ? MIN(to, a / (a - b)) : to;
    }
    point along = ends[1] - ends[0];
    ends[1] = ends[0] + along * to;
    ends[0] += along * from;
    return from < to && ends[0][2] > 0 && ends[1][2] > 0;
}

/* Rasterises a line column by column, or row by row if it is steep. Each end holds x, y, 1 / w and distance / w. */
static void stroke(const pen *self, const point ends[2])
{
    point along = ends[1] - ends[0];
    int major = fabs(along[1]) > fabs(along[0]);
    double from = MIN(ends[0][major], ends[1][major]);
    double to = MAX(ends[0][major], ends[1][major]);
    if (!(to > from && from > -MAX_COORDINATE && to < MAX_COORDINATE))
        return;
    along /= along[major];
    double half = self->width / 2 * sqrt(1 + along[!major] * along[!major]);
    for (int step = (int)floor(from); step < to; step++) {
        point at = ends[0] + along * (CLAMP(step + 0.5, from, to) - ends[0][major]);
        if (!passes_depth_test(self, at[0], at[1], 1 / at[2], at[3] / at[2]))
            continue;
        double covered = MIN(2 * (MIN(step + 1, to) - MAX(step, from)), 1);
        double middle = at[!major];
        for (int aside = (int)floor(middle - half); aside < middle + half; aside++)
            overlay_mark(self->buffer, major ? aside : step, major ? step : aside,
                         covered * (MIN(aside + 1, middle + half) - MAX(aside, middle - half)));
    }
}

void pen_line(const pen *self, vec3 from, vec3 to)
{
    point ends[2];
    for (int i = 0; i < 2; i++) {
        vec3 at = i ? to : from;
        ends[i] = (point){drw_plane_at(self->x, at), drw_plane_at(self->y, at), drw_plane_at(self->w, at),
                          drw_plane_at(self->distance, at)};
    }
    if (!clip(self, ends))
        return;
    for (int i = 0; i < 2; i++)
        ends[i] = (point){ends[i][0], ends[i][1], 1, ends[i][3]} / ends[i][2];
    stroke(self, ends);
}

void pen_dot(const pen *self, vec3 center)
{
    double w = drw_plane_at(self->w, center);
    double distance = drw_plane_at(self->distance, center);
    double x = drw_plane_at(self->x, center) / w;
    double y = drw_plane_at(self->y, center) / w;
    if (distance >= self->near && distance <= self->far && fabs(x) + fabs(y) < MAX_COORDINATE &&
        passes_depth_test(self, x, y, w, distance))
        overlay_mark_disc(self->buffer, x, y, self->width / 2);
}
