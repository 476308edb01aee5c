/* The grid and the axes, which say where things are and how large. */
#include "framework/overlay/overlays.h"

#include "base/parallel.h"
#include "drw/canvas.h"

enum { LEVELS = 3, GIZMO_RADIUS = 28 };

static const vec3 world_axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const uint32_t axis_colors[] = {0xF0505AFF, 0x8CC83CFF, 0x4B91F0FF};

/* The axis that the grid is square to: y, unless an orthographic camera looks along another. */
static int grid_axis(const drw_camera *camera)
{
    return camera->perspective ? 1 : fabs(camera->pose.z.x) > 0.9999 ? 0 : fabs(camera->pose.z.z) > 0.9999 ? 2 : 1;
}

/* In a frame whose z is square to the grid. */
typedef struct {
    const pen *pen;
    bool perspective;
    vec3 eye, corner, across, down, ahead; /* The first pixel's place in the window, and the steps to the next. */
    double spacing;                        /* Of the finest lines. */
} grid;

/* `change` is how far a pixel moves the coordinates. Lines fade as they crowd. */
static double line_coverage(const grid *self, const double at[2], const double change[2])
{
    double scale = self->pen->sheet->scale, pixels[] = {self->spacing / change[0], self->spacing / change[1]}, most = 0;
    double places[] = {at[0] / self->spacing, at[1] / self->spacing};
    for (int level = 0; level < LEVELS; level++) {
        double apart = MIN(pixels[0], pixels[1]) / scale, strength = apart < 4 ? 0 : (apart - 4) / (apart + 60);
        for (int i = 0; i < 2; i++) {
            double nearest = places[i] + 0x1.8p52 - 0x1.8p52,
                   covered = (scale + 1) / 2 - fabs(places[i] - nearest) * pixels[i];
            most = MAX(most, strength * MIN(covered, 1));
            places[i] *= 0.1, pixels[i] *= 10;
        }
    }
    return most;
}

static void mark_rows(void *data, size_t first, size_t end)
{
    const grid *self = data;
    const sheet *target = self->pen->sheet;
    for (int y = (int)first; y < (int)end; y++) {
        const float *depths = self->pen->depths + (size_t)y * (size_t)target->width;
        for (int x = 0; x < target->width; x++) {
            vec3 aside = vec3_step(vec3_step(self->corner, self->across, x), self->down, y);
            vec3 from = self->perspective ? self->eye : vec3_add(self->eye, aside),
                 ray = self->perspective ? vec3_add(self->ahead, aside) : self->ahead;
            double inverse = 1 / ray.z, distance = -from.z * inverse, spread = self->perspective ? distance : 1;
            if (!((distance > 0 || !self->perspective) && isfinite(distance) &&
                  distance <= (depths[x] < DRW_FAR ? depths[x] - self->pen->pixel_size * spread : INFINITY)))
                continue;
            vec3 across = vec3_step(self->across, ray, -self->across.z * inverse),
                 down = vec3_step(self->down, ray, -self->down.z * inverse);
            const double at[] = {from.x + ray.x * distance, from.y + ray.y * distance},
                         change[] = {spread * sqrt(across.x * across.x + down.x * down.x),
                                     spread * sqrt(across.y * across.y + down.y * down.y)};
            sheet_mark(target, x, y, line_coverage(self, at, change) * MIN(8 * fabs(ray.z), 1));
        }
    }
}

void overlay_grid(const overlay_scene *self)
{
    const drw_camera *camera = &self->given.view.camera;
    const affine *pose = &camera->pose;
    int axis = grid_axis(camera);
    const affine frame = {world_axes[(axis + 1) % 3], world_axes[(axis + 2) % 3], world_axes[axis]};
    double pixel = self->pen.pixel_size, height = fabs(vec3_dot(pose->origin, frame.z));
    vec3 right = affine_pull_back(&frame, pose->x), up = affine_pull_back(&frame, pose->y);
    grid lines = {&self->pen,
                  camera->perspective,
                  affine_pull_back(&frame, pose->origin),
                  vec3_step(vec3_scale(right, camera->left + pixel / 2), up, camera->top - pixel / 2),
                  vec3_scale(right, pixel),
                  vec3_scale(up, -pixel),
                  affine_pull_back(&frame, vec3_scale(pose->z, -1)),
                  pow(10, ceil(log10(6 * self->given.sheet->scale * pixel * (camera->perspective ? height : 1))))};
    parallel_for((size_t)self->given.sheet->height, imbuf_grain(self->given.sheet->pixels), mark_rows, &lines);
    sheet_paint(self->given.sheet, 0x9CA0A8A0);
}

/* In the lower left corner, the nearest axis last. */
void overlay_gizmo(const overlay_scene *self)
{
    const sheet *target = self->given.sheet;
    double radius = GIZMO_RADIUS * target->scale;
    vec3 middle = {target->frame.x0 + 1.8 * radius, target->frame.y1 - 3.4 * radius, 0}, seen[3];
    pen flat = pen_flat(target, 2);
    for (int i = 0; i < 3; i++)
        seen[i] = affine_pull_back(&self->given.view.camera.pose, world_axes[i]);
    for (int drawn = 0; drawn < 3; drawn++) {
        int i = seen[0].z <= MIN(seen[1].z, seen[2].z) ? 0 : seen[1].z <= seen[2].z ? 1 : 2;
        vec3 tip = vec3_step(middle, (vec3){seen[i].x, -seen[i].y, 0}, radius);
        pen_line(&flat, middle, tip);
        sheet_mark_disc(target, tip.x, tip.y, 8 * target->scale);
        sheet_paint(target, axis_colors[i]);
        text_mark(self->given.font, target, (char[]){"XYZ"[i], 0},
                  (text_place){12, (int)lround(tip.x), (int)lround(tip.y), 0.5, 0.5});
        sheet_paint(target, 0x000000FF);
        seen[i].z = INFINITY;
    }
}

void overlay_axes(const overlay_scene *self)
{
    const drw_camera *camera = &self->given.view.camera;
    double length = 20 * (vec3_length(camera->pose.origin) + (camera->perspective ? 0 : camera->right - camera->left));
    pen line = self->pen;
    line.width *= 1.3;
    line.near = camera->perspective ? 1e-5 * length : -INFINITY;
    line.far = INFINITY;
    for (int i = 0; i < 3; i++) {
        if (i == grid_axis(camera))
            continue;
        pen_line(&line, vec3_scale(world_axes[i], -length), vec3_scale(world_axes[i], length));
        sheet_paint(self->given.sheet, axis_colors[i] - 0x60);
    }
}
