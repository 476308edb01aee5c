#include "framework/engine/film.h"

#include "base/parallel.h"
#include "framework/prepare/point.h"
#include "imbuf/access.h"

#include <string.h>

enum { SPARE_RANKS = 4 };

static void *zeros(const film *self, bool wanted, size_t pixel_size, bool *enough)
{
    void *memory = wanted ? g_try_malloc0_n((size_t)self->width * (size_t)self->height, pixel_size) : NULL;
    *enough &= memory || !wanted;
    return memory;
}

film *film_new(int width, int height, const plugin *source, const pass_set *passes, int ranks, GError **error)
{
    g_autoptr(film) self = g_new(film, 1);
    *self = (film){width, height, .capacity = (size_t)ranks + SPARE_RANKS};
    bool enough = true;
    self->weights = zeros(self, true, sizeof *self->weights, &enough);
    self->colors = zeros(self, true, sizeof *self->colors, &enough);
    self->depths = zeros(self, true, sizeof *self->depths, &enough);
    self->hits = zeros(self, pass_set_needs_points(passes), sizeof *self->hits, &enough);
    for (size_t i = 0; i < source->pass_count; i++)
        self->passes[i] =
            zeros(self, pass_set_has(passes, source->engine.passes[i].name), sizeof **self->passes, &enough);
    for (int i = 0; i < DRW_MATTE_LAYERS; i++)
        self->mattes[i] = zeros(self, pass_set_has_host(passes, i), self->capacity * sizeof(drw_rank), &enough);
    if (!enough) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "no memory for %d x %d pixels", width, height);
        return NULL;
    }
    for (size_t i = 0; i < (size_t)width * (size_t)height; i++)
        self->depths[i] = DRW_FAR;
    return g_steal_pointer(&self);
}

void film_free(film *self)
{
    g_free(self->weights);
    g_free(self->colors);
    g_free(self->depths);
    g_free(self->hits);
    for (int i = 0; i < MAX_ENGINE_PASSES; i++)
        g_free(self->passes[i]);
    for (int i = 0; i < DRW_MATTE_LAYERS; i++)
        g_free(self->mattes[i]);
    g_free(self);
}

typedef struct {
    const film *film;
    const float (*sums)[4];
    rect region;
    imbuf *image;
} developing;

static void develop_rows(void *data, size_t first, size_t end)
{
    const developing *self = data;
    size_t width = (size_t)self->image->width, channels = (size_t)self->image->channels;
    g_autofree float *row = g_new(float, width *channels);
    for (size_t y = first; y < end; y++) {
        size_t at = (y + (size_t)self->region.y0) * (size_t)self->film->width + (size_t)self->region.x0;
        for (size_t x = 0; x < width; x++, at++)
            for (size_t c = 0; c < channels; c++)
                row[x * channels + c] = self->film->weights[at] > 0 ? self->sums[at][c] / self->film->weights[at] : 0;
        imbuf_make_finite(row, width * channels);
        imbuf_write_row(self->image, (int)y, row);
    }
}

void film_develop(const film *self, const float (*sums)[4], rect region, imbuf *image)
{
    parallel_for((size_t)image->height, imbuf_grain(image), develop_rows, &(developing){self, sums, region, image});
}

void film_read_depths(const film *self, rect region, float *depths)
{
    for (int y = region.y0; y < region.y1; y++, depths += rect_width(region))
        memcpy(depths, self->depths + (size_t)y * (size_t)self->width + region.x0,
               (size_t)rect_width(region) * sizeof *depths);
}

typedef struct {
    const film *film;
    const prepared_scene *prepared;
    const drw_shot *shot;
    rect region;
    const drw_points *points;
} finding;

/* Some of a row's hits, and what is found at them. */
typedef struct {
    size_t count;
    size_t pixels[PREPARED_MOST_POINTS];
    gesso_hit hits[PREPARED_MOST_POINTS];
    gesso_point points[PREPARED_MOST_POINTS];
    gesso_material materials[PREPARED_MOST_POINTS];
    graph_points values;
} hit_batch;

static void store_point(const finding *self, const hit_batch *batch, size_t n)
{
    const drw_points *points = self->points;
    const gesso_hit hit = batch->hits[n];
    const drw_mesh *mesh = self->prepared->instances[hit.instance].mesh;
    const quad(*values)[GRAPH_MOST_POINTS] = batch->values.at[POINT_HERE];
    size_t index = batch->pixels[n];
    bool is_lit = !(self->prepared->materials->materials[self->prepared->instances[hit.instance].material].features &
                    GESSO_MATERIAL_UNLIT);
    memcpy(points->normals[index].normal,
           is_lit ? (const void *)batch->materials[n].normal : &values[GEOMETRY_NORMAL][n], sizeof(float[3]));
    points->normals[index].instance = hit.instance + 1;
    vec3_to_floats(vec3_sub(vec3_from_doubles(batch->points[n].position), self->shot->camera.pose.origin),
                   points->positions[index].position);
    bool is_line = mesh->corners < 3; /* Line n starts at vertex 2n, and its only weight is that of its end. */
    points->positions[index].vertex = mesh->first_vertex + (is_line ? 2 * hit.triangle : hit.triangle);
    memcpy(points->uvs[index].uv, &values[GEOMETRY_UV][n], sizeof(float[2]));
    points->uvs[index].weights[0] = is_line ? 0 : 1 - hit.weights[0] - hit.weights[1];
    points->uvs[index].weights[1] = hit.weights[0];
    memcpy(points->locals[index].position, &values[GEOMETRY_LOCAL][n], sizeof(float[3]));
}

static void find_batch(const finding *self, hit_batch *batch)
{
    prepared_points(self->prepared, batch->hits, batch->count, GESSO_WHOLE_MATERIAL, batch->points, batch->materials);
    prepared_point_values(self->prepared, batch->hits, batch->count, 1U << GEOMETRY_UV | 1U << GEOMETRY_LOCAL,
                          batch->points, &batch->values);
    for (size_t i = 0; i < batch->count; i++)
        store_point(self, batch, i);
    batch->count = 0;
}

static void find_rows(void *data, size_t first, size_t end)
{
    const finding *self = data;
    size_t width = (size_t)rect_width(self->region);
    hit_batch batch;
    batch.count = 0;
    for (size_t y = first; y < end; y++) {
        const gesso_hit *hits =
            self->film->hits + (y + (size_t)self->region.y0) * (size_t)self->film->width + self->region.x0;
        for (size_t x = 0; x < width; x++) {
            if (!hits[x].instance)
                continue;
            batch.pixels[batch.count] = y * width + x;
            batch.hits[batch.count] = hits[x];
            batch.hits[batch.count++].instance--; /* The film counts them from 1. */
            if (batch.count == PREPARED_MOST_POINTS)
                find_batch(self, &batch);
        }
    }
    find_batch(self, &batch);
}

bool film_find_points(const film *self, const prepared_scene *prepared, const drw_shot *shot, rect region,
                      drw_points *points, GError **error)
{
    bool enough = true;
    *points = (drw_points){
        zeros(self, true, sizeof *points->normals, &enough), zeros(self, true, sizeof *points->positions, &enough),
        zeros(self, true, sizeof *points->uvs, &enough), zeros(self, true, sizeof *points->locals, &enough)};
    if (enough)
        parallel_for((size_t)rect_height(region), 16, find_rows, &(finding){self, prepared, shot, region, points});
    return enough || FAIL(error, GESSO_ERROR_LIMIT, "no memory for data passes of this size");
}
