#include "engines/tracer/coverage.h"

#include "engines/common/embree.h"

#include <stddef.h>

/* Triangles are projected only while that takes far less time than the rays would. Past that, boxes stand for them. */
enum { RAYS_PER_TRIANGLE = 16, MAX_SAMPLES_COUNTED = 64 };

/* A bound on the rounding error of a transformed point, relative to its coordinates. */
#define RELATIVE_ERROR 2e-6F

/* From view space, whose axes are the camera's right, up and forward, to the grid of blocks. */
typedef struct {
    coverage *grid;
    basis axes;
    bool perspective;
    vec scale, offset;
    float filter_margin; /* How far outside its pixel a sample may lie, in blocks. */
    float line_margin;   /* How far a line or a point may reach from its vertices, in blocks. */
} projection;

static vec project(const projection *self, vec in_view)
{
    return in_view * self->scale * (self->perspective ? 1 / in_view[2] : 1) + self->offset;
}

static projection make_projection(const context *ctx, const gesso_film *film, coverage *grid)
{
    enum { LEFT, RIGHT, BOTTOM, TOP };
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    const float *window = info->window;
    vec to_pixels = {(float)info->frame_size[0] / (window[RIGHT] - window[LEFT]),
                     (float)info->frame_size[1] / (window[BOTTOM] - window[TOP])};
    vec corner = {(float)info->corner[0], (float)info->corner[1]};
    projection self = {.grid = grid,
                       .axes = {vec_from(info->axes[0]), vec_from(info->axes[1]), -vec_from(info->axes[2])},
                       .perspective = info->perspective,
                       .line_margin = most(info->line_width, info->point_size) / BLOCK_SIDE,
                       .scale = to_pixels / BLOCK_SIDE,
                       .offset = (-corner - to_pixels * (vec){window[LEFT], window[TOP]}) / BLOCK_SIDE};

    /* The filter's radius shows in the outermost ray of the first pixel. */
    gesso_ray outermost;
    film->ray(ctx->frame, 0, 0, &(gesso_ray_choice){{0, 0}, {0.5F, 0.5F}, 0.5F}, &outermost);
    vec in_view = into_basis(&self.axes, vec_from(self.perspective ? outermost.direction : outermost.origin));
    self.filter_margin = largest(absolute(project(&self, in_view))) + 0.5F / BLOCK_SIDE;
    return self;
}

/* The rectangle of blocks around points in view space, each of which may be off by `error`. `high` is exclusive. */
static box bounding_blocks(const projection *self, const vec *points, int count, float error)
{
    const box whole_grid = {{0}, {(float)self->grid->columns, (float)self->grid->rows}};
    box bounds = NO_BOX;
    float nearest = INFINITY;
    float furthest = -INFINITY;
    for (int i = 0; i < count; i++) {
        vec projected = project(self, points[i]);
        bounds = box_union(bounds, (box){projected, projected});
        nearest = least(nearest, points[i][2]);
        furthest = most(furthest, points[i][2]);
    }
    bool reaches_camera_plane = self->perspective && nearest < 16 * error;
    if (reaches_camera_plane)
        return furthest < -error ? (box){0} : whole_grid;

    vec margin = absolute(self->scale) * error;
    if (self->perspective) {
        vec off_axis = absolute(bounds.low - self->offset) + absolute(bounds.high - self->offset);
        margin = (margin + off_axis * error) / nearest;
    }
    bounds = (box){bounds.low - margin - self->filter_margin, bounds.high + margin + self->filter_margin + 1};
    for (int axis = 0; axis < 2; axis++) {
        bounds.low[axis] = floorf(clamp(bounds.low[axis], 0, whole_grid.high[axis]));
        bounds.high[axis] = floorf(most(least(bounds.high[axis], whole_grid.high[axis]), 0));
    }
    return bounds;
}

/* Marks only a rectangle's corners, with alternating signs. sum_marks fills in the blocks between them. */
static void mark_rectangle(const coverage *self, box blocks)
{
    uint32_t *top = self->counts + (size_t)blocks.low[1] * (self->columns + 1);
    uint32_t *bottom = self->counts + (size_t)blocks.high[1] * (self->columns + 1);
    size_t left = (size_t)blocks.low[0];
    size_t right = (size_t)blocks.high[0];
    top[left]++;
    top[right]--;
    bottom[left]--;
    bottom[right]++;
}

/* Replaces the marks by their summed-area table, which is the number of rectangles over each block. */
static void sum_marks(const coverage *self)
{
    ptrdiff_t stride = (ptrdiff_t)self->columns + 1;
    for (uint32_t row = 0; row < self->rows; row++) {
        uint32_t *counts = self->counts + row * stride;
        uint32_t row_sum = 0;
        for (ptrdiff_t column = 0; column < stride; column++) {
            row_sum += counts[column];
            counts[column] = row_sum + (row > 0 ? counts[column - stride] : 0);
        }
    }
}

/* Marks an instance's triangles and returns their number. If they are over either budget, marks its box
 * and returns 0. */
HOT static uint32_t mark_instance(const projection *self, const context *ctx, uint32_t index, float budget_per_block,
                                  float budget_left)
{
    gesso_instance instance;
    ctx->scene->instance(ctx->frame, index, &instance);
    if (instance.hidden_from_camera)
        return 0;
    gesso_mesh mesh;
    ctx->scene->mesh(ctx->frame, instance.mesh, &mesh);

    vec to_view[4];
    embree_columns(ctx, (const double(*)[4])instance.transform, to_view);
    to_view[3] -= ctx->eye;
    for (int i = 0; i < 4; i++)
        to_view[i] = into_basis(&self->axes, to_view[i]);
    const box *bounds = &ctx->boxes[index];
    float error = RELATIVE_ERROR * largest(absolute(ctx->eye) + absolute(bounds->low) + absolute(bounds->high));

    vec points[8];
    for (int i = 0; i < 8; i++) {
        float corner[3];
        for (int axis = 0; axis < 3; axis++)
            corner[axis] = i >> axis & 1 ? instance.extent[axis] : -instance.extent[axis];
        points[i] = transform_point(to_view, corner);
    }
    if (mesh.line_count > 0) {
        projection widened = *self;
        widened.filter_margin += self->line_margin;
        mark_rectangle(self->grid, bounding_blocks(&widened, points, 8, error));
        return 0;
    }
    box around_all = bounding_blocks(self, points, 8, error);
    vec size = around_all.high - around_all.low;
    if ((float)mesh.triangle_count > least(size[0] * size[1] * budget_per_block, budget_left)) {
        mark_rectangle(self->grid, around_all);
        return 0;
    }
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        for (int corner = 0; corner < 3; corner++)
            points[corner] = transform_point(to_view, mesh.vertices[mesh.triangles[i][corner]]);
        mark_rectangle(self->grid, bounding_blocks(self, points, 3, error));
    }
    return mesh.triangle_count;
}

coverage coverage_find(const context *ctx, const gesso_film *film)
{
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    coverage self = {(info->width + BLOCK_SIDE - 1) / BLOCK_SIDE, (info->height + BLOCK_SIDE - 1) / BLOCK_SIDE};
    if (info->aperture > 0 || ctx->scene->info(ctx->frame)->steps > 1)
        return self;
    self.counts = context_allocate(ctx, (size_t)(self.columns + 1) * (self.rows + 1), sizeof *self.counts);
    if (!self.counts)
        return self;

    projection camera = make_projection(ctx, film, &self);
    float rays_per_block = BLOCK_SIDE * BLOCK_SIDE * least((float)info->samples, MAX_SAMPLES_COUNTED);
    float budget_per_block = rays_per_block / RAYS_PER_TRIANGLE;
    float budget_left = budget_per_block * (float)self.columns * (float)self.rows;
    for (uint32_t i = 0; i < ctx->instance_count; i++)
        budget_left -= (float)mark_instance(&camera, ctx, i, budget_per_block, budget_left);
    sum_marks(&self);
    return self;
}
