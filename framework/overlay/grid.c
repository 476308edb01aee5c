/*
 * The ground grid, the world's axes, and the gizmo that shows the camera's orientation.
 *
 * The grid is ray cast. Each pixel's ray meets the grid's plane, and ray differentials (Igehy, "Tracing Ray
 * Differentials", 1999) turn the distance to the nearest line into pixels, which anti-aliases the lines.
 */
#include "framework/overlay/overlays.h"

#include "base/parallel.h"
#include "drw/canvas.h"

enum { LEVELS = 3 }; /* Each level's lines are ten times as far apart as the last one's. */

/* Sizes in pixels, before the buffer's scale. */
enum {
    FINEST_SPACING = 6,   /* The least spacing of the finest lines, straight below the camera. */
    FADE_OUT_SPACING = 4, /* Lines that are closer than this are invisible. */
    FADE_IN_SPACING = 60, /* Lines have about half their strength at this spacing. */
    GIZMO_RADIUS = 28,
    GIZMO_TIP_RADIUS = 8,
    GIZMO_TEXT_SIZE = 12,
};

#define GRAZING_FADE 8 /* The grid fades where a ray's slope against it is below 1 in this many. */
#define PARALLEL_COSINE 0.9999
#define ROUNDING_BIAS 0x1.8p52 /* Adding and then subtracting this rounds a double to an integer. */
#define GRID_COLOR 0x9CA0A8A0U
#define GIZMO_TEXT_COLOR 0x000000FFU
#define AXIS_TRANSPARENCY 0x60U /* Taken from the alpha of an axis's colour, for its line in the scene. */

static const vec3 world_axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const uint32_t axis_colors[] = {0xF0505AFF, 0x8CC83CFF, 0x4B91F0FF};

/* The axis that the grid is perpendicular to: y, unless an orthographic camera looks along another. */
static int grid_axis(const drw_camera *camera)
{
    if (!camera->perspective && fabs(camera->pose.z.x) > PARALLEL_COSINE)
        return 0;
    if (!camera->perspective && fabs(camera->pose.z.z) > PARALLEL_COSINE)
        return 2;
    return 1;
}

/* The camera, in coordinates whose plane z = 0 is the grid's. */
typedef struct {
    const pen *pen;
    bool perspective;
    vec3 eye, ahead;
    vec3 corner, across, down; /* The first pixel's offset from the camera's axis, and the steps to its neighbours. */
    double spacing;            /* Of the finest lines. */
} grid;

/* The lines' coverage of a pixel at grid coordinates `at`. `change` is how much each coordinate changes per pixel. */
static double line_coverage(const grid *self, const double at[2], const double change[2])
{
    double scale = self->pen->buffer->scale;
    double pixels[] = {self->spacing / change[0], self->spacing / change[1]};
    double most = 0;
    double places[] = {at[0] / self->spacing, at[1] / self->spacing};
    for (int level = 0; level < LEVELS; level++) {
        double apart = MIN(pixels[0], pixels[1]) / scale;
        double strength = apart < FADE_OUT_SPACING ? 0 : (apart - FADE_OUT_SPACING) / (apart + FADE_IN_SPACING);
        for (int i = 0; i < 2; i++) {
            double nearest = places[i] + ROUNDING_BIAS - ROUNDING_BIAS;
            double covered = (scale + 1) / 2 - fabs(places[i] - nearest) * pixels[i];
            most = MAX(most, strength * MIN(covered, 1));
            places[i] *= 0.1;
            pixels[i] *= 10;
        }
    }
    return most;
}

static void mark_rows(void *data, size_t first, size_t end)
{
    const grid *self = data;
    const overlay_buffer *target = self->pen->buffer;
    for (int y = (int)first; y < (int)end; y++) {
        const float *depths = self->pen->depths + (size_t)y * (size_t)target->width;
        for (int x = 0; x < target->width; x++) {
            vec3 aside = vec3_step(vec3_step(self->corner, self->across, x), self->down, y);
            vec3 from = self->perspective ? self->eye : vec3_add(self->eye, aside);
            vec3 ray = self->perspective ? vec3_add(self->ahead, aside) : self->ahead;
            double inverse = 1 / ray.z;
            double distance = -from.z * inverse;
            double spread = self->perspective ? distance : 1;
            bool is_in_front = (distance > 0 || !self->perspective) && isfinite(distance);
            double surface = depths[x] < DRW_FAR ? depths[x] - self->pen->pixel_size * spread : INFINITY;
            if (!(is_in_front && distance <= surface))
                continue;
            vec3 across = vec3_step(self->across, ray, -self->across.z * inverse);
            vec3 down = vec3_step(self->down, ray, -self->down.z * inverse);
            const double at[] = {from.x + ray.x * distance, from.y + ray.y * distance};
            const double change[] = {spread * sqrt(across.x * across.x + down.x * down.x),
                                     spread * sqrt(across.y * across.y + down.y * down.y)};
            overlay_mark(target, x, y, line_coverage(self, at, change) * MIN(GRAZING_FADE * fabs(ray.z), 1));
        }
    }
}

void overlay_grid(const overlay_scene *self)
{
    const drw_camera *camera = &self->given.view.camera;
    const affine *pose = &camera->pose;
    int axis = grid_axis(camera);
    const affine frame = {world_axes[(axis + 1) % 3], world_axes[(axis + 2) % 3], world_axes[axis]};
    double pixel = self->pen.pixel_size;
    double height = fabs(vec3_dot(pose->origin, frame.z));
    vec3 right = affine_pull_back(&frame, pose->x);
    vec3 up = affine_pull_back(&frame, pose->y);
    double min_spacing = FINEST_SPACING * self->given.buffer->scale * pixel * (camera->perspective ? height : 1);
    grid lines = {
        .pen = &self->pen,
        .perspective = camera->perspective,
        .eye = affine_pull_back(&frame, pose->origin),
        .ahead = affine_pull_back(&frame, vec3_scale(pose->z, -1)),
        .corner = vec3_step(vec3_scale(right, camera->left + pixel / 2), up, camera->top - pixel / 2),
        .across = vec3_scale(right, pixel),
        .down = vec3_scale(up, -pixel),
        .spacing = pow(10, ceil(log10(min_spacing))),
    };
    parallel_for((size_t)self->given.buffer->height, imbuf_grain(self->given.buffer->pixels), mark_rows, &lines);
    overlay_paint(self->given.buffer, GRID_COLOR);
}

/* The gizmo sits in the lower left corner. Its axes are drawn from the farthest to the nearest. */
void overlay_gizmo(const overlay_scene *self)
{
    const overlay_buffer *target = self->given.buffer;
    double radius = GIZMO_RADIUS * target->scale;
    vec3 middle = {target->frame.x0 + 1.8 * radius, target->frame.y1 - 3.4 * radius, 0};
    vec3 seen[3];
    pen flat = pen_flat(target, 2);
    for (int i = 0; i < 3; i++)
        seen[i] = affine_pull_back(&self->given.view.camera.pose, world_axes[i]);
    for (int drawn = 0; drawn < 3; drawn++) {
        int i = seen[0].z <= MIN(seen[1].z, seen[2].z) ? 0 : seen[1].z <= seen[2].z ? 1 : 2;
        vec3 tip = vec3_step(middle, (vec3){seen[i].x, -seen[i].y, 0}, radius);
        pen_line(&flat, middle, tip);
        overlay_mark_disc(target, tip.x, tip.y, GIZMO_TIP_RADIUS * target->scale);
        overlay_paint(target, axis_colors[i]);
        text_mark(self->given.font, target, (char[]){"XYZ"[i], 0},
                  (text_place){GIZMO_TEXT_SIZE, (int)lround(tip.x), (int)lround(tip.y), 0.5, 0.5});
        overlay_paint(target, GIZMO_TEXT_COLOR);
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
        overlay_paint(self->given.buffer, axis_colors[i] - AXIS_TRANSPARENCY);
    }
}
