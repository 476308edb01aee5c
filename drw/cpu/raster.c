/*
 * A half-space rasteriser (Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988) for a depth and two ids.
 * Vertices snap to 1/256 of a texel and edges are exact integers, so neighbouring triangles leave no gaps.
 *
 * A span's triangles are projected and culled a vector at a time. Each that is left is filled a vector of texels at a
 * time, after clipping if it crosses the near plane or the guard band.
 */
#include "drw/cpu/alpha_test.h"

typedef float point __attribute__((vector_size(16)));
typedef int32_t int_point __attribute__((vector_size(16)));

/* Triangles are clipped GUARD texels from the tile's middle. Inside that, an edge function fits 32 bits. */
enum { GUARD = 1280, CLIP_LIMIT = GUARD - 8 }; /* Clipping stops short of GUARD, to leave room for rounding. */

enum { SUBTEXEL_BITS = 8, SUBTEXELS = 1 << SUBTEXEL_BITS };

/* The near plane, and the four sides of the guard band. */
enum { CLIP_PLANES = 5 };

/* A triangle whose box is more than NARROW texels a side is filled in bands of BAND rows, each trimmed to its edges. */
enum { BAND = 8, NARROW = 32 };

/* Adding 1.5 * 2^23 to a float leaves the nearest integer in the mantissa. Subtracting these bits then extracts it. */
#define ROUNDING_BIAS 0x1.8p23F
#define ROUNDING_BIAS_BITS 0x4B400000

/* One instance, as it is drawn into one tile. */
typedef struct {
    const cpu_samples *tile;
    point columns[4]; /* From stored positions to (x, y, z, w), with x / w in subtexels from the middle texel. */
    int middle[2];
    int facing; /* The sign of the area of the triangles to keep, or 0 for both. */
    uint32_t key, vertex;
    cpu_alpha_test *alpha_test; /* NULL if it is opaque. */
} target;

/* A projected vertex. x and y are in subtexels from the middle texel. */
typedef struct {
    int32_t x, y;
    float z;
} corner;

static inline point transform(const target *self, const drw_vertex *vertex)
{
    const float *p = vertex->position;
    return self->columns[0] * p[0] + self->columns[1] * p[1] + self->columns[2] * p[2] + self->columns[3];
}

static inline corner project(point clip)
{
    const float limit = GUARD * SUBTEXELS;
    point screen = clip / clip[3];
    if (!(clip[3] > 0 && fabsf(screen[0]) <= limit && fabsf(screen[1]) <= limit))
        return (corner){0};
    int_point snapped = (int_point)(screen + ROUNDING_BIAS) - ROUNDING_BIAS_BITS;
    return (corner){snapped[0], snapped[1], screen[2]};
}

/*
 * An edge function: not negative inside the triangle. `value` is at the centre of one texel. A centre that lies exactly
 * on an edge belongs to only one of the two triangles there.
 */
typedef struct {
    int32_t value, per_x, per_y;
} edge;

static inline edge make_edge(corner from, corner to, int x, int y)
{
    int32_t dx = to.x - from.x, dy = to.y - from.y;
    int64_t value = (int64_t)dx * (y * SUBTEXELS - from.y) - (int64_t)dy * (x * SUBTEXELS - from.x);
    bool owns_line = dy < 0 || (dy == 0 && dx > 0);
    return (edge){(int32_t)((value - !owns_line) >> SUBTEXEL_BITS), -dy, dx};
}

/* A triangle, measured from the first texel of its bounding box. */
typedef struct {
    edge edges[3];
    double z, z_per_x, z_per_y;
    int column, row; /* That texel's place in the tile. */
} triangle;

/* Rows have room for a last vector that hangs over, and what it writes there is right or never read. */
static inline void fill_area(const target *self, const triangle *t, rect area)
{
    const cpu_samples *tile = self->tile;
    const size_t stride = tile->stride;
    const int32_t key = (int32_t)self->key, vertex = (int32_t)self->vertex;
    const float z_per_y = (float)t->z_per_y;
    float *all_depths = tile->depths;
    uint32_t *all_keys = tile->keys, *all_vertices = tile->vertices;

    for (int x = area.x0; x < area.x1; x += LANES) {
        ints a = t->edges[0].value + t->edges[0].per_y * area.y0 + t->edges[0].per_x * (LANE_NUMBERS + x);
        ints b = t->edges[1].value + t->edges[1].per_y * area.y0 + t->edges[1].per_x * (LANE_NUMBERS + x);
        ints c = t->edges[2].value + t->edges[2].per_y * area.y0 + t->edges[2].per_x * (LANE_NUMBERS + x);
        floats z = (float)(t->z + t->z_per_x * x + t->z_per_y * area.y0) +
                   (float)t->z_per_x * __builtin_convertvector(LANE_NUMBERS, floats);
        size_t at = (size_t)(t->row + area.y0) * stride + (size_t)(t->column + x);
        if (self->alpha_test)
            self->alpha_test->level.alphas = NULL;
        for (int y = area.y0; y < area.y1; y++, at += stride) {
            floats *depths = (floats *)(all_depths + at);
            ints wins = ((a | b | c) >= 0) & (z >= *depths);
            if (self->alpha_test && LANES_BITS(wins)) {
                ints passed = wins;
                cpu_alpha_test_run(self->alpha_test, t->column + x, t->row + y, (floats[]){z}, &passed);
                wins = passed;
            }
            *depths = (floats)LANES_SELECT(wins, (ints)z, (ints)*depths);
            if (all_keys) {
                ints *keys = (ints *)(all_keys + at), *vertices = (ints *)(all_vertices + at);
                *keys = LANES_SELECT(wins, key, *keys);
                *vertices = LANES_SELECT(wins, vertex, *vertices);
            }
            a += t->edges[0].per_y;
            b += t->edges[1].per_y;
            c += t->edges[2].per_y;
            z += z_per_y;
        }
    }
}

/* The part of some rows of the bounding box that is worth testing. A long, thin triangle leaves most of it empty. */
static rect narrow_band(const cpu_samples *tile, const triangle *t, rect band)
{
    int from = tile->rows ? INT32_MAX : 0, to = tile->rows ? 0 : tile->width;
    for (int y = band.y0; tile->rows && y < band.y1; y++) {
        from = MIN(from, tile->rows[t->row + y].from);
        to = MAX(to, tile->rows[t->row + y].to);
    }
    band.x0 = MAX(band.x0, from - t->column);
    band.x1 = MIN(band.x1, to - t->column);
    for (const edge *e = t->edges; e < t->edges + 3; e++) {
        int32_t most = e->value + e->per_y * (e->per_y > 0 ? band.y1 - 1 : band.y0);
        if (e->per_x > 0)
            band.x0 = MAX(band.x0, -most / e->per_x);
        else if (e->per_x < 0)
            band.x1 = MIN(band.x1, most / -e->per_x + 1);
    }
    return band;
}

static inline void fill_box(const target *self, corner a, corner b, corner c, int64_t area, rect centres)
{
    int x = centres.x0, y = centres.y0, width = rect_width(centres), height = rect_height(centres);
    double inverse = 1 / (double)area;
    double to_b = (b.z - a.z) * inverse, to_c = (c.z - a.z) * inverse;
    double per_x = to_b * (c.y - a.y) - to_c * (b.y - a.y);
    double per_y = to_c * (b.x - a.x) - to_b * (c.x - a.x);
    triangle t = {.edges = {make_edge(a, b, x, y), make_edge(b, c, x, y), make_edge(c, a, x, y)},
                  .z = a.z + per_x * (x * SUBTEXELS - a.x) + per_y * (y * SUBTEXELS - a.y),
                  .z_per_x = per_x * SUBTEXELS,
                  .z_per_y = per_y * SUBTEXELS,
                  .column = x + self->middle[0],
                  .row = y + self->middle[1]};
    if (MAX(width, height) <= NARROW) {
        fill_area(self, &t, (rect){0, 0, width, height});
        return;
    }
    for (int top = 0; top < height; top += BAND)
        fill_area(self, &t, narrow_band(self->tile, &t, (rect){0, top, width, MIN(top + BAND, height)}));
}

static inline void fill(const target *self, corner a, corner b, corner c)
{
    int64_t area = (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
    if (area == 0 || area * self->facing < 0)
        return;
    rect centres = {(MIN(a.x, MIN(b.x, c.x)) + SUBTEXELS - 1) >> SUBTEXEL_BITS,
                    (MIN(a.y, MIN(b.y, c.y)) + SUBTEXELS - 1) >> SUBTEXEL_BITS,
                    (MAX(a.x, MAX(b.x, c.x)) >> SUBTEXEL_BITS) + 1, (MAX(a.y, MAX(b.y, c.y)) >> SUBTEXEL_BITS) + 1};
    rect whole = {0, 0, self->tile->width, self->tile->height};
    centres = rect_intersect(centres, rect_move(whole, -self->middle[0], -self->middle[1]));
    if (!rect_is_empty(centres))
        fill_box(self, a, area > 0 ? b : c, area > 0 ? c : b, area > 0 ? area : -area, centres);
}

/* Clipping is done in doubles, because a floor may be a million times the size of the tile. */
typedef double doubles __attribute__((vector_size(32)));

static double plane_distance(const doubles *p, int plane)
{
    double w = (*p)[3];
    return plane == 0 ? w - (*p)[2] : CLIP_LIMIT * SUBTEXELS * w + (plane & 1 ? 1 : -1) * (*p)[(plane - 1) / 2];
}

/*
 * Clips against one plane (Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974). A cut is measured from the
 * edge's inner end, so that both triangles at an edge get the same point.
 */
static int clip_polygon(const doubles *polygon, int count, int plane, doubles *clipped)
{
    int kept = 0;
    for (int i = 0; i < count && kept < 3 + CLIP_PLANES; i++) {
        const doubles *ends[2] = {&polygon[i], &polygon[i + 1 < count ? i + 1 : 0]};
        double distances[2] = {plane_distance(ends[0], plane), plane_distance(ends[1], plane)};
        int inner = distances[0] >= 0 ? 0 : 1;
        if (inner == 0)
            clipped[kept++] = *ends[0];
        if (distances[inner] >= 0 && distances[!inner] < 0)
            clipped[kept++] = *ends[inner] + (*ends[!inner] - *ends[inner]) *
                                                 (distances[inner] / (distances[inner] - distances[!inner]));
    }
    return kept;
}

static void clip_and_fill(const target *self, const drw_vertex *vertices, const uint32_t indices[3])
{
    doubles polygons[2][4 + CLIP_PLANES];
    int count = 3;
    for (int i = 0; i < 3; i++)
        polygons[0][i] = __builtin_convertvector(transform(self, &vertices[indices[i]]), doubles);
    for (int plane = 0; plane < CLIP_PLANES; plane++)
        count = clip_polygon(polygons[plane & 1], count, plane, polygons[~plane & 1]);

    corner corners[4 + CLIP_PLANES];
    for (int i = 0; i < count; i++)
        corners[i] = project(__builtin_convertvector(polygons[CLIP_PLANES & 1][i], point));
    for (int i = 2; i < count; i++)
        fill(self, corners[0], corners[i - 1], corners[i]);
}

static target make_target(const cpu_samples *tile, uint32_t index)
{
    const drw_instance *instance = &tile->geometry->instances[index];
    affine placed = drw_placement_of(tile->geometry, index);
    target self = {.tile = tile, .middle = {tile->width / 2, tile->height / 2}};
    self.facing = instance->two_sided || !tile->keys ? 0 : affine_determinant(&placed) < 0 ? 1 : -1;
    self.key = drw_instance_key(tile->geometry, index);

    drw_warp warp = tile->warp;
    for (int axis = 0; axis < 2; axis++)
        warp.offset[axis] -= self.middle[axis] + 0.5;
    drw_plane rows[4] = {drw_view_warped(tile->view, &warp, 0), drw_view_warped(tile->view, &warp, 1), tile->view->z,
                         tile->view->w};
    for (int row = 0; row < 4; row++) {
        drw_plane local = drw_plane_pull_back(rows[row], &placed);
        double terms[4] = {local.normal.x, local.normal.y, local.normal.z, local.offset};
        for (int column = 0; column < 4; column++)
            self.columns[column][row] = (float)(terms[column] * (row < 2 ? SUBTEXELS : 1));
    }
    return self;
}

static void set_up_alpha_test(const target *self, const drw_mesh *mesh, const uint32_t indices[3])
{
    vec3 *corners = self->alpha_test->corners;
    for (int i = 0; i < 3; i++) {
        point clip = transform(self, &mesh->vertices[indices[i]]);
        corners[i] = (vec3){(double)clip[0] / SUBTEXELS + (double)clip[3] * self->middle[0],
                            (double)clip[1] / SUBTEXELS + (double)clip[3] * self->middle[1], clip[3]};
    }
    self->alpha_test->key = self->key;
    self->alpha_test->vertex = self->vertex;
    self->alpha_test->indices = indices;
    self->alpha_test->has_planes = false;
}

/* A corner of each of several triangles. */
typedef struct {
    ints x, y;
    floats z;
    ints inside; /* Inside all clipping planes. Where it is not, the other members mean nothing. */
} corners;

/* Does for a vector of corners what `transform` and `project` do for one, with the same result to the bit. */
static inline void project_corners(const target *self, const drw_vertex *vertices, const uint32_t *indices,
                                   const size_t *triangles, corners *found)
{
    const float limit = CLIP_LIMIT * SUBTEXELS;
    const void *at[LANES];
    floats stored[3], clip[4];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = vertices + indices[triangles[lane]];
    lanes_load_triples(at, stored);
    floats x = stored[0], y = stored[1], z = stored[2];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        clip[i] = self->columns[0][i] * x + self->columns[1][i] * y + self->columns[2][i] * z + self->columns[3][i];
    x = clip[0] / clip[3];
    y = clip[1] / clip[3];
    z = clip[2] / clip[3];
    found->inside = (clip[3] > 0) & (x >= -limit) & (x <= limit) & (y >= -limit) & (y <= limit) & (z <= 1);
    found->x = ((ints)(x + ROUNDING_BIAS) & found->inside) - (ROUNDING_BIAS_BITS & found->inside);
    found->y = ((ints)(y + ROUNDING_BIAS) & found->inside) - (ROUNDING_BIAS_BITS & found->inside);
    found->z = z;
}

/* Keeps only the triangles that have a texel's centre between their corners, along one axis of the tile. */
static inline void keep_between(const ints *a, const ints *b, const ints *c, int size, ints *kept)
{
    ints low = LANES_SELECT(*a < *b, *a, *b), high = *a + *b - low;
    low = (LANES_SELECT(low < *c, low, *c) + SUBTEXELS - 1) >> SUBTEXEL_BITS;
    high = LANES_SELECT(high > *c, high, *c) >> SUBTEXEL_BITS;
    *kept &= (low <= high) & (high >= -(size / 2)) & (low < size - size / 2);
}

/*
 * Returns a bit for each triangle that may show or needs clipping. The test of facing is in floats, and is
 * conservative: rounding can make its two products equal, but can't swap them.
 */
static inline unsigned cull_triangles(const target *self, const corners t[3])
{
    floats one = __builtin_convertvector(t[1].x - t[0].x, floats) * __builtin_convertvector(t[2].y - t[0].y, floats);
    floats other = __builtin_convertvector(t[1].y - t[0].y, floats) * __builtin_convertvector(t[2].x - t[0].x, floats);
    ints kept = (one - other) * (float)self->facing >= 0;
    keep_between(&t[0].x, &t[1].x, &t[2].x, self->tile->width, &kept);
    keep_between(&t[0].y, &t[1].y, &t[2].y, self->tile->height, &kept);
    return LANES_BITS(kept | ~(t[0].inside & t[1].inside & t[2].inside));
}

static inline corner corner_of(const corners *all, int lane)
{
    return (corner){all->x[lane], all->y[lane], all->z[lane]};
}

static inline void raster_span(const cpu_samples *tile, const drw_span *span, cpu_alpha_test *alpha_test)
{
    const drw_mesh *mesh = tile->geometry->instances[span->instance].mesh;
    for (size_t i = span->first; i < span->first + MIN(span->count, DRW_CLUSTER_SIZE); i += 4) {
        __builtin_prefetch(mesh->vertices + i);
        __builtin_prefetch(mesh->indices + 3 * i);
    }
    target self = make_target(tile, span->instance);
    self.alpha_test = alpha_test;
    for (uint32_t first = span->first, end = first + span->count; first < end; first += LANES) {
        uint32_t count = MIN(LANES, end - first);
        size_t triangles[LANES];
        for (uint32_t lane = 0; lane < LANES; lane++)
            triangles[lane] = 3 * (size_t)(first + MIN(lane, count - 1));
        corners t[3];
        for (int i = 0; i < 3; i++)
            project_corners(&self, mesh->vertices, mesh->indices + i, triangles, &t[i]);

        for (unsigned left = cull_triangles(&self, t) & ((1U << count) - 1); left; left &= left - 1) {
            int lane = __builtin_ctz(left);
            const uint32_t *indices = mesh->indices + triangles[lane];
            self.vertex = mesh->first_vertex + indices[2];
            self.key = (self.key & ~0xFFU) | mesh->patches[indices[2]];
            if (alpha_test)
                set_up_alpha_test(&self, mesh, indices);
            if (t[0].inside[lane] & t[1].inside[lane] & t[2].inside[lane])
                fill(&self, corner_of(&t[0], lane), corner_of(&t[1], lane), corner_of(&t[2], lane));
            else
                clip_and_fill(&self, mesh->vertices, indices);
        }
    }
}

/* raster_span is inlined twice, so that opaque triangles pay nothing for the alpha test. */
VECTORIZED void cpu_raster_span(const cpu_samples *tile, const drw_span *span)
{
    const drw_material *material = drw_material_of(tile->geometry, span->instance);
    if (drw_opacity_of(tile->geometry, span->instance) == DRW_OPAQUE)
        raster_span(tile, span, NULL);
    else if (tile->pass != CPU_SOLID || material->opacity != DRW_BLENDED ||
             material->plain.factor >= CPU_SOLID_OPACITY || material->plain.cutoff >= 0)
        raster_span(
            tile, span,
            &(cpu_alpha_test){tile, &material->plain, tile->pass, tile->geometry->instances[span->instance].mesh});
}
