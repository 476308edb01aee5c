#include "engines/eevee/grid.h"

#include <stdlib.h>

#define NO_WALL 100.0F
#define WALL_REACH 1.5F

enum { WALL_NODES = 8 }; /* Its width and height together. */

/* The faces and the walls are stacked along y in one volume, which may have 256 texels a side. */
static const float most_counts[] = {128, 36, 128};

/* A ground that reaches to the horizon must not stretch the cells. */
static box baked_region(const context *ctx)
{
    box all = NO_BOX, standing = NO_BOX;
    gesso_instance instance;
    for (uint32_t i = 0; ctx->scene->instance(ctx->frame, i, &instance); i++) {
        vec size = ctx->boxes[i].high - ctx->boxes[i].low;
        if (rays_include(&instance))
            all = box_union(all, ctx->boxes[i]);
        if (rays_include(&instance) && size[1] > 0.02F * least(size[0], size[2]))
            standing = box_union(standing, ctx->boxes[i]);
    }
    return box_is_empty(standing) ? all
                                  : box_overlap(all, box_grown(standing, largest(standing.high - standing.low) / 2));
}

/* There are nodes outside all surfaces, for their outer sides. */
static bool try_cell(grid *self, vec size, float cell, float wanted)
{
    bool fits = true;
    self->cell = cell;
    self->count = 1;
    for (int axis = 0; axis < 3; axis++) {
        self->counts[axis] = (int)ceilf(size[axis] / cell) + 2;
        self->count *= (size_t)self->counts[axis];
        fits &= (float)self->counts[axis] <= most_counts[axis];
    }
    return fits && (float)self->count <= wanted;
}

grid grid_new(const context *ctx)
{
    box region = baked_region(ctx);
    vec size = region.high - region.low;
    grid self = {0};
    if (box_is_empty(region) || !(largest(size) > 1e-9F && largest(size) < 1e12F))
        return self;
    float wanted = (float)context_param(ctx, "grid_size"), cell = largest(size) / 128;
    while (!try_cell(&self, size, cell, wanted))
        cell *= 1.03F;
    for (int axis = 0; axis < 3; axis++) /* Not quite centred, because walls often are. */
        self.origin[axis] = region.low[axis] + size[axis] / 2 -
                            cell * ((float)self.counts[axis] / 2 - 0.5F - 0.0137F * (float)(axis + 3));
    self.nodes = context_allocate(ctx, self.count, sizeof *self.nodes);
    return self;
}

size_t grid_stride(const grid *self, int axis)
{
    return (axis > 0 ? (size_t)self->counts[0] : 1) * (axis > 1 ? (size_t)self->counts[1] : 1);
}

static int place(const grid *self, size_t node, int axis)
{
    return (int)((uint32_t)node / (uint32_t)grid_stride(self, axis) % (uint32_t)self->counts[axis]);
}

vec grid_position(const grid *self, size_t node)
{
    return self->origin +
           (vec){(float)place(self, node, 0), (float)place(self, node, 1), (float)place(self, node, 2)} * self->cell;
}

const grid_node *grid_neighbour(const grid *self, size_t node, int face)
{
    int axis = face / 2;
    if (place(self, node, axis) == (face % 2 ? 0 : self->counts[axis] - 1))
        return NULL;
    return &self->nodes[face % 2 ? node - grid_stride(self, axis) : node + grid_stride(self, axis)];
}

typedef struct {
    grid *grid;
    const rays *scene;
} survey;

static void look_around(void *data, size_t first, size_t end)
{
    const survey *self = data;
    for (size_t i = first; i < end; i++) {
        grid_node *node = &self->grid->nodes[i];
        uint32_t random = (uint32_t)i;
        for (int face = 0; face < FACES; face++) {
            ray_hit hit;
            bool found =
                rays_cast(self->scene, grid_position(self->grid, i), face_direction(face), NO_OBJECT, &random, &hit);
            node->views[face] = found ? hit.distance / self->grid->cell : INFINITY;
            node->square |= (uint8_t)((found && fabsf(hit.normal[face / 2]) > 0.995F) << face);
        }
    }
}

/* How many nodes in a row beyond this one see the same plane. */
static int agreeing(const grid *self, size_t index, int face, int side)
{
    int count = 0;
    for (const grid_node *other = &self->nodes[index]; count < WALL_NODES; count++) {
        other = grid_neighbour(self, (size_t)(other - self->nodes), side);
        if (!other || !(fabsf(other->views[face] - self->nodes[index].views[face]) < 0.02F))
            break;
    }
    return count;
}

/* A wall is square to an axis, and large. Where it ends the light has a seam, so smaller things don't count. */
static bool sees_wall(const grid *self, size_t index, int face)
{
    const grid_node *node = &self->nodes[index];
    if (!(node->square >> face & 1 && node->views[face] < WALL_REACH))
        return false;
    int spans = 0;
    for (int side = 0; side < FACES; side += 2)
        spans +=
            side / 2 == face / 2 ? 0 : 1 + agreeing(self, index, face, side) + agreeing(self, index, face, side + 1);
    return spans >= WALL_NODES;
}

/* The node nearest to a room's corner may be outside both walls, and see neither. `marked` has room for all nodes. */
static void widen_walls(grid *self, int axis, int along, float *marked)
{
    for (size_t i = 0; i < self->count; i++) {
        marked[i] = self->nodes[i].walls[axis];
        for (int side = 2 * along; side < 2 * along + 2; side++) {
            const grid_node *other = grid_neighbour(self, i, side);
            if (other && marked[i] == NO_WALL)
                marked[i] = other->walls[axis];
        }
    }
    for (size_t i = 0; i < self->count; i++)
        self->nodes[i].walls[axis] = marked[i];
}

void grid_survey(grid *self, const context *ctx, const rays *scene)
{
    ctx->tools->parallel_for(self->count, 128, look_around, &(survey){self, scene});
    for (size_t i = 0; i < self->count; i++) {
        grid_node *node = &self->nodes[i];
        node->walls = (vec){NO_WALL, NO_WALL, NO_WALL};
        for (int face = 0; face < FACES; face++)
            if (node->views[face] < fabsf(node->walls[face / 2]) && sees_wall(self, i, face))
                node->walls[face / 2] = face % 2 ? -node->views[face] : node->views[face];
    }
    float *marked = context_allocate(ctx, self->count, sizeof *marked);
    for (int i = 0; marked && i < 6; i++)
        widen_walls(self, i / 2, (i / 2 + 1 + i % 2) % 3, marked);
    free(marked);
}

static size_t nearest_node(const grid *self, vec at)
{
    size_t node = 0;
    for (int axis = 0; axis < 3; axis++)
        node += grid_stride(self, axis) * (size_t)clamp(at[axis] + 0.5F, 0, (float)self->counts[axis] - 1);
    return node;
}

int32_t grid_slot(const grid *self, vec point, vec normal, uint32_t *random)
{
    vec at = (point - self->origin) / self->cell + normal * 0.02F, lifted = at + normal * 0.5F;
    vec walls = self->nodes[nearest_node(self, at)].walls, weights = normal * normal;
    for (int axis = 0; axis < 3; axis++) {
        if (!(at[axis] > -0.5F && at[axis] < (float)self->counts[axis] - 0.5F))
            return -1;
        float wall = (float)(int)(at[axis] + 0.5F) + walls[axis], before = (float)(int)(wall + 2) - 2;
        lifted[axis] = at[axis] < wall ? least(lifted[axis], before) : most(lifted[axis], before + 1);
    }
    float chance = random_next(random);
    int axis = chance < weights[0] ? 0 : chance < weights[0] + weights[1] ? 1 : 2;
    return (int32_t)nearest_node(self, lifted) * FACES + 2 * axis + (normal[axis] < 0);
}

void grid_upload(const grid *self, const context *ctx, gesso_texture *texture)
{
    const int *counts = self->nodes ? self->counts : (const int[]){1, 1, 1};
    size_t slab = (size_t)counts[0] * (size_t)counts[1];
    vec *texels = context_allocate(ctx, slab * (FACES + 1) * (size_t)counts[2], sizeof(vec));
    for (size_t i = 0; texels && self->nodes && i < self->count; i++)
        for (size_t part = 0; part <= FACES; part++)
            texels[(i / slab * (FACES + 1) + part) * slab + i % slab] =
                part < FACES ? self->nodes[i].faces[part] : self->nodes[i].walls;
    context_replace(ctx, texture,
                    (gesso_texture_desc){GESSO_RGBA16F, (uint32_t)counts[0], (uint32_t)counts[1] * (FACES + 1), texels,
                                         (uint32_t)counts[2], .from_floats = true});
    free(texels);
}
