/* Rasterises the triangles into a grid that is fitted to their outline, and counts its covered cells. */
#include "drw/silhouette.h"

enum { GRID = 256 };

/* A point in homogeneous pixels, and how far it is behind the near plane. */
typedef struct {
    double x, y, w, inside;
} projected;

typedef struct {
    double low[2], high[2]; /* The grid's edges, in pixels. */
    bool *cells;            /* NULL while those edges are being found. */
} grid;

static void fill_triangle(const grid *self, const double *a, const double *b, const double *c)
{
    double side = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    int from[2], to[2];
    for (int axis = 0; axis < 2; axis++) {
        from[axis] = (int)ceil(CLAMP(MIN(a[axis], MIN(b[axis], c[axis])), 0, GRID));
        to[axis] = (int)floor(CLAMP(MAX(a[axis], MAX(b[axis], c[axis])), -1, GRID - 1));
    }
    for (int y = from[1]; y <= to[1] && side != 0; y++) {
        for (int x = from[0]; x <= to[0]; x++) {
            double u = ((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) / side;
            double v = ((x - a[0]) * (c[1] - a[1]) - (y - a[1]) * (c[0] - a[0])) / side;
            self->cells[y * GRID + x] |= u >= 0 && v >= 0 && u + v <= 1;
        }
    }
}

/* Returns how many corners are left behind the near plane. */
static int clip(const projected *const corners[3], double points[4][2])
{
    int count = 0;
    for (int i = 0; i < 3; i++) {
        const projected *from = corners[i], *to = corners[(i + 1) % 3];
        if (from->inside >= 0) {
            points[count][0] = from->x / from->w;
            points[count++][1] = from->y / from->w;
        }
        if ((from->inside >= 0) != (to->inside >= 0)) {
            double t = from->inside / (from->inside - to->inside), w = from->w + t * (to->w - from->w);
            points[count][0] = (from->x + t * (to->x - from->x)) / w;
            points[count++][1] = (from->y + t * (to->y - from->y)) / w;
        }
    }
    return count;
}

static void add_triangle(grid *self, const projected *const corners[3])
{
    double points[4][2];
    int count = clip(corners, points);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            double *value = &points[i][axis];
            if (!isfinite(*value))
                return;
            if (self->cells) {
                *value = (*value - self->low[axis]) / (self->high[axis] - self->low[axis]) * GRID - 0.5;
            } else {
                self->low[axis] = MIN(self->low[axis], *value);
                self->high[axis] = MAX(self->high[axis], *value);
            }
        }
    }
    for (int i = 2; self->cells && i < count; i++)
        fill_triangle(self, points[0], points[i - 1], points[i]);
}

static void add_instance(grid *self, const drw_view *view, const drw_instance *instance)
{
    const drw_mesh *mesh = instance->mesh;
    g_autofree projected *points = g_new0(projected, mesh->vertex_count);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        vec3 point = affine_point(&instance->world, drw_mesh_position(mesh, v));
        double w = drw_plane_at(view->w, point);
        points[v] = (projected){drw_plane_at(view->x, point), drw_plane_at(view->y, point), w,
                                w - drw_plane_at(view->z, point)};
    }
    for (size_t i = 0; points && mesh->indices && i < 3 * (size_t)mesh->element_count; i += 3)
        add_triangle(self, (const projected *[]){&points[mesh->indices[i]], &points[mesh->indices[i + 1]],
                                                 &points[mesh->indices[i + 2]]});
}

double drw_silhouette_area(const drw_view *view, const drw_instance *const *instances, size_t count)
{
    grid self = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++)
        add_instance(&self, view, instances[i]);
    double area = 1;
    for (int axis = 0; axis < 2; axis++) {
        double side = axis ? view->height : view->width;
        self.low[axis] = MAX(self.low[axis], -side);
        self.high[axis] = MIN(self.high[axis], 2 * side);
        area *= MAX(self.high[axis] - self.low[axis], 0);
    }
    if (area == 0)
        return 0;
    g_autofree bool *cells = self.cells = g_new0(bool, (size_t)GRID *GRID);
    for (size_t i = 0; i < count; i++)
        add_instance(&self, view, instances[i]);
    int covered = 0;
    for (int i = 0; i < GRID * GRID; i++)
        covered += cells[i];
    return area * covered / (GRID * GRID);
}
