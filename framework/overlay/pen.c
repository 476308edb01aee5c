#include "framework/overlay/pen.h"

/* How far behind a surface a mark may be, in pixels. The depth of a crease lies between those of pixels' centres. */
#define SLACK 2.0

typedef double point __attribute__((vector_size(32))); /* x, y, w and distance. */

pen pen_new(const sheet *target, const drw_view *view, const float *depths, double width)
{
    const drw_camera *camera = &view->camera;
    drw_plane distance = {vec3_scale(camera->pose.z, -1), vec3_dot(camera->pose.z, camera->pose.origin)};
    return (pen){target,      view->x,
                 view->y,     view->w,
                 distance,    camera->near,
                 camera->far, (camera->top - camera->bottom) / view->height,
                 depths,      width * target->scale};
}

pen pen_flat(const sheet *target, double width)
{
    return (pen){target, {{1, 0, 0}}, {{0, 1, 0}}, {.offset = 1}, {.offset = 1}, 0, 2, 1, NULL, width * target->scale};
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

/* The farthest of the four pixels around a place is behind any plane through them. */
static bool is_seen(const pen *self, double x, double y, double w, double distance)
{
    if (!self->depths)
        return true;
    int width = self->sheet->width, height = self->sheet->height, column = (int)(x + 0.5), row = (int)(y + 0.5);
    const float *above = self->depths + (size_t)CLAMP(row - 1, 0, height - 1) * (size_t)width,
                *below = self->depths + (size_t)CLAMP(row, 0, height - 1) * (size_t)width;
    int left = CLAMP(column - 1, 0, width - 1), right = CLAMP(column, 0, width - 1);
    return distance - SLACK * self->pixel_size * w <=
           1.000002 * MAX(MAX(above[left], above[right]), MAX(below[left], below[right]));
}

/* Liang and Barsky, on the near and far planes and the sheet's sides. False if nothing is left. */
static bool clip(const pen *self, point ends[2])
{
    double inside[2][6], from = 0, to = 1;
    for (int i = 0; i < 2; i++) {
        double x = ends[i][0], y = ends[i][1], w = ends[i][2], margin = self->width * w;
        inside[i][0] = ends[i][3] - self->near, inside[i][1] = self->far - ends[i][3];
        inside[i][2] = margin + x, inside[i][3] = margin + self->sheet->width * w - x;
        inside[i][4] = margin + y, inside[i][5] = margin + self->sheet->height * w - y;
    }
    for (int side = 0; side < 6; side++) {
        double a = inside[0][side], b = inside[1][side];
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

/* Column by column, or row by row if it is steep. The ends hold x, y, and 1 and the distance over w. */
static void stroke(const pen *self, const point ends[2])
{
    point along = ends[1] - ends[0];
    int major = fabs(along[1]) > fabs(along[0]);
    double from = MIN(ends[0][major], ends[1][major]), to = MAX(ends[0][major], ends[1][major]);
    if (!(to > from && from > -1e6 && to < 1e6))
        return;
    along /= along[major];
    double half = self->width / 2 * sqrt(1 + along[!major] * along[!major]);
    for (int step = (int)floor(from); step < to; step++) {
        point at = ends[0] + along * (CLAMP(step + 0.5, from, to) - ends[0][major]);
        if (!is_seen(self, at[0], at[1], 1 / at[2], at[3] / at[2]))
            continue;
        double covered = MIN(2 * (MIN(step + 1, to) - MAX(step, from)), 1), middle = at[!major];
        for (int aside = (int)floor(middle - half); aside < middle + half; aside++)
            sheet_mark(self->sheet, major ? aside : step, major ? step : aside,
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
    double w = drw_plane_at(self->w, center), distance = drw_plane_at(self->distance, center),
           x = drw_plane_at(self->x, center) / w, y = drw_plane_at(self->y, center) / w;
    if (distance >= self->near && distance <= self->far && fabs(x) + fabs(y) < 1e6 && is_seen(self, x, y, w, distance))
        sheet_mark_disc(self->sheet, x, y, self->width / 2);
}
