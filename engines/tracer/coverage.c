#include "engines/tracer/coverage.h"

#include "engines/common/embree.h"

#include <stddef.h>

/* Triangles are looked at only while that takes far less time than the rays. Past that, boxes stand for them. */
enum { RAYS_PER_TRIANGLE = 16 };

typedef struct {
    coverage *found;
    basis axes; /* Right, up and forward. */
    bool perspective;
    vec scale, offset; /* From a point in the view to blocks. */
    float margin;      /* In blocks, for the pixel filter. */
} camera;

static vec in_blocks(const camera *self, vec seen)
{
    return seen * self->scale * (self->perspective ? 1 / seen[2] : 1) + self->offset;
}

static camera make_camera(const context *ctx, const gesso_film *film, coverage *found)
{
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    const float *window = info->window;
    vec scale = {(float)info->frame_size[0] / (window[1] - window[0]),
                 (float)info->frame_size[1] / (window[2] - window[3])},
        corner = {(float)info->corner[0], (float)info->corner[1]};
    camera self = {found,
                   {vec_from(info->axes[0]), vec_from(info->axes[1]), -vec_from(info->axes[2])},
                   info->perspective,
                   scale / BLOCK_SIDE,
                   (-corner - scale * (vec){window[0], window[3]}) / BLOCK_SIDE};
    gesso_ray outermost;
    film->ray(ctx->frame, 0, 0, &(gesso_ray_choice){{0, 0}, {0.5F, 0.5F}, 0.5F}, &outermost);
    vec seen = into_basis(&self.axes, vec_from(self.perspective ? outermost.direction : outermost.origin));
    self.margin = largest(absolute(in_blocks(&self, seen))) + 0.5F / BLOCK_SIDE;
    return self;
}

/* The blocks around some points in the view, each of which may be off by `slack`. The high corner is outside. */
static box footprint(const camera *self, const vec *points, int count, float slack)
{
    const box all = {{0}, {(float)self->found->columns, (float)self->found->rows}};
    box around = NO_BOX;
    float nearest = INFINITY, furthest = -INFINITY;
    for (int i = 0; i < count; i++) {
        vec place = in_blocks(self, points[i]);
        around = box_union(around, (box){place, place});
        nearest = least(nearest, points[i][2]), furthest = most(furthest, points[i][2]);
    }
    if (self->perspective && nearest < 16 * slack)
        return furthest < -slack ? (box){0} : all;
    vec error = absolute(self->scale) * slack;
    if (self->perspective)
        error =
            (error + (absolute(around.low - self->offset) + absolute(around.high - self->offset)) * slack) / nearest;
    around = (box){around.low - error - self->margin, around.high + error + self->margin + 1};
    for (int axis = 0; axis < 2; axis++) {
        around.low[axis] = floorf(clamp(around.low[axis], 0, all.high[axis]));
        around.high[axis] = floorf(most(least(around.high[axis], all.high[axis]), 0));
    }
    return around;
}

/* Only the corners are marked. Sums along the rows and columns later fill in between. */
static void mark(const coverage *self, box blocks)
{
    uint32_t *top = self->counts + (size_t)blocks.low[1] * (self->columns + 1),
             *bottom = self->counts + (size_t)blocks.high[1] * (self->columns + 1);
    size_t left = (size_t)blocks.low[0], right = (size_t)blocks.high[0];
    top[left]++, top[right]--, bottom[left]--, bottom[right]++;
}

static void fill_marks(const coverage *self)
{
    ptrdiff_t stride = (ptrdiff_t)self->columns + 1;
    for (uint32_t row = 0; row < self->rows; row++) {
        uint32_t *counts = self->counts + row * stride, sum = 0;
        for (ptrdiff_t column = 0; column < stride; column++)
            counts[column] = (sum += counts[column]) + (row ? counts[column - stride] : 0);
    }
}

static inline vec placed(const vec columns[4], const float *point)
{
    return columns[0] * point[0] + columns[1] * point[1] + columns[2] * point[2] + columns[3];
}

/* Returns how many of its triangles it has looked at, which is all or none. */
HOT static uint32_t mark_instance(const camera *self, const context *ctx, uint32_t index, float triangles_per_block,
                                  float most_triangles)
{
    gesso_instance instance;
    gesso_mesh mesh;
    vec columns[4], points[8];
    ctx->scene->instance(ctx->frame, index, &instance);
    if (instance.hidden_from_camera)
        return 0;
    ctx->scene->mesh(ctx->frame, instance.mesh, &mesh);
    embree_columns(ctx, (const double(*)[4])instance.transform, columns);
    float slack =
        2e-6F * largest(absolute(ctx->eye) + absolute(ctx->boxes[index].low) + absolute(ctx->boxes[index].high));
    columns[3] -= ctx->eye;
    for (int i = 0; i < 4; i++)
        columns[i] = into_basis(&self->axes, columns[i]);
    for (int i = 0; i < 8; i++) {
        const float *extent = instance.extent;
        points[i] = placed(columns, (const float[]){i & 1 ? extent[0] : -extent[0], i & 2 ? extent[1] : -extent[1],
                                                    i & 4 ? extent[2] : -extent[2]});
    }
    box whole = footprint(self, points, 8, slack);
    vec size = whole.high - whole.low;
    if ((float)mesh.triangle_count > least(size[0] * size[1] * triangles_per_block, most_triangles)) {
        mark(self->found, whole);
        return 0;
    }
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        for (int corner = 0; corner < 3; corner++)
            points[corner] = placed(columns, mesh.vertices[mesh.triangles[i][corner]]);
        mark(self->found, footprint(self, points, 3, slack));
    }
    return mesh.triangle_count;
}

coverage coverage_find(const context *ctx, const gesso_film *film)
{
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    coverage self = {(info->width + BLOCK_SIDE - 1) / BLOCK_SIDE, (info->height + BLOCK_SIDE - 1) / BLOCK_SIDE};
    if (info->aperture > 0 || ctx->scene->info(ctx->frame)->steps > 1 ||
        !(self.counts = context_allocate(ctx, (size_t)(self.columns + 1) * (self.rows + 1), sizeof *self.counts)))
        return self;
    camera eye = make_camera(ctx, film, &self);
    float per_block = BLOCK_SIDE * BLOCK_SIDE * least((float)info->samples, 64) / RAYS_PER_TRIANGLE,
          left = per_block * (float)self.columns * (float)self.rows;
    for (uint32_t i = 0; i < ctx->instance_count; i++)
        left -= (float)mark_instance(&eye, ctx, i, per_block, left);
    fill_marks(&self);
    return self;
}
