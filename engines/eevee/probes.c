#include "engines/eevee/probes.h"

#include "engines/eevee/probe_rays.h"
#include "engines/eevee/tile_fragments.h"

#include <stdatomic.h>

enum {

    CELLS_ACROSS = 150, /* Of a square frame of the same area, as far as MAX_PROBE_SPACING allows. */
    MAX_CELL_PROBES = 4,
    MAX_CELL_PIXELS = 3,
    RUN_CELLS = 16, /* The cells whose probes are traced together. */
};

#define MIN_DEMAND 0.002F /* A lobe with less of its pixel gets no probe. */
#define ALIKE 0.03F       /* A lobe to which a cell's probe has this weight needs no other. */

/* One thread's work on a row of cells. */
typedef struct {
    const lit_scene *scene;
    probe_grid *grid;
    uint32_t row;
    surface_finder finder;
    uint32_t pixels[RUN_CELLS * MAX_CELL_PIXELS][2]; /* Those that stand for the run's cells. */
    uint32_t pixel_count;
    array surfaces; /* Those that they show. */
} row_tracer;

float probes_demand(const lit_scene *scene, const surface *at, const lobe *part)
{
    float pixel_share = largest(at->path.weight);
    if (part != at->lobes)
        return pixel_share * largest(part->albedo) * (1 - part->sharpness) * part->own_probes;

    /* The first lobe's probes also serve the fill lights, and the lobes that have none of their own. */
    float demand = 0;
    for (const lobe *each = at->lobes; each < at->lobes + at->lobe_count; each++) {
        float borrowed = each == part ? 1 : (1 - each->sharpness) * (1 - each->own_probes);
        demand += largest(each->albedo) * (scene->lights.may_fill && !each->is_behind ? 1 : borrowed);
    }
    return pixel_share * demand;
}

static void keep_surfaces(void *user, const surface *surfaces, uint32_t count)
{
    row_tracer *self = user;
    if (!array_reserve(&self->surfaces, count, sizeof(surface)))
        return;
    for (uint32_t i = 0; i < count; i++)
        ((surface *)self->surfaces.items)[self->surfaces.count++] = surfaces[i];
}

typedef struct {
    uint32_t x, y;
    float depth;
} cell_pixel;

static void add_pixel(row_tracer *self, cell_pixel pixel)
{
    self->pixels[self->pixel_count][0] = pixel.x;
    self->pixels[self->pixel_count++][1] = pixel.y;
}

static void find_surfaces(row_tracer *self)
{
    const lit_scene *scene = self->scene;
    gesso_fragment found[RUN_CELLS * MAX_CELL_PIXELS * GESSO_MAX_FRAGMENTS];
    uint32_t count =
        scene->fragments->list(scene->ctx.frame, (const uint32_t(*)[2])self->pixels, self->pixel_count, found);
    self->surfaces.count = 0;
    for (const gesso_fragment *each = found; each < found + count; each++)
        surfaces_add(&self->finder, &each->hit, each->weight, each->x, each->y, false);
    surfaces_finish(&self->finder);
}

static inline cell_pixel read_pixel(const lit_scene *scene, uint32_t x, uint32_t y)
{
    return (cell_pixel){x, y, scene->fragments->depth(scene->ctx.frame, x, y)};
}

static inline uint32_t edge_within(const cell_layout *cells, int axis, uint32_t index, uint32_t size)
{
    int32_t edge = (int32_t)cell_layout_edge(cells, axis, index);
    return edge < 0 ? 0 : (uint32_t)edge < size ? (uint32_t)edge : size;
}

/* Queues a cell's middle pixel, and its nearest and farthest ones where they may show something else. */
static void add_cell_pixels(row_tracer *self, uint32_t column)
{
    const float background = 1e10F;
    const gesso_frame_info *info = self->scene->info;
    const cell_layout *cells = &self->grid->cells;
    uint32_t left = edge_within(cells, 0, column, info->width);
    uint32_t top = edge_within(cells, 1, self->row, info->height);
    uint32_t right = edge_within(cells, 0, column + 1, info->width);
    uint32_t bottom = edge_within(cells, 1, self->row + 1, info->height);
    cell_pixel middle = read_pixel(self->scene, (left + right) / 2, (top + bottom) / 2);
    cell_pixel nearest = middle;
    cell_pixel farthest = middle;
    for (uint32_t y = top; y < bottom; y++) {
        for (uint32_t x = left; x < right; x++) {
            cell_pixel each = read_pixel(self->scene, x, y);
            if (each.depth < nearest.depth)
                nearest = each;
            if (each.depth < background && each.depth > farthest.depth)
                farthest = each;
        }
    }
    float pixel_size = (info->window[3] - info->window[2]) / (float)info->frame_size[1];
    float cell_size = (float)cells->side * pixel_size * (info->perspective ? nearest.depth : 1);
    add_pixel(self, middle);
    if (middle.depth - nearest.depth > cell_size)
        add_pixel(self, nearest);
    if (farthest.depth - middle.depth > cell_size)
        add_pixel(self, farthest);
}

/* The probes of one kind that a cell has so far. */
typedef struct {
    probe_request requests[MAX_CELL_PROBES];
    probe_site sites[MAX_CELL_PROBES]; /* Their weights are the demands that they serve. */
    uint32_t count;
} cell_probes;

static void offer_lobe(cell_probes *cell, const surface *at, const lobe *part, float demand, uint32_t spacing)
{
    probe_site site = probe_site_make(at->place.position, at->place.face_normal, at->path.width * (float)spacing,
                                      part->axis, part->roughness * part->roughness);
    site.weight = demand;
    uint32_t weakest = 0;
    for (uint32_t i = 0; i < cell->count; i++) {
        probe_site *other = &cell->sites[i];
        if (probe_likeness(other, site.position, site.axis, site.alpha) > ALIKE) {
            other->weight += demand;
            return;
        }
        weakest = other->weight < cell->sites[weakest].weight ? i : weakest;
    }
    if (cell->count == MAX_CELL_PROBES && cell->sites[weakest].weight >= demand)
        return;
    uint32_t slot = cell->count < MAX_CELL_PROBES ? cell->count++ : weakest;
    cell->sites[slot] = site;
    cell->requests[slot] = (probe_request){at, part};
}

/* Moves a cell's probes into the row, and shares its rays among them. Returns how many requests it has written. */
static uint32_t store_cell(row_tracer *self, probe_row *row, uint32_t column, const cell_probes *cell,
                           probe_request *requests)
{
    const float full_demand = 0.02F; /* A cell with less than this in all has fewer rays. */
    float total = 0;
    for (uint32_t i = 0; i < cell->count; i++)
        total += cell->sites[i].weight;
    for (uint32_t i = 0; i < cell->count; i++) {
        probe_site *site = (probe_site *)row->sites.items + row->sites.count++;
        *site = cell->sites[i];
        site->weight /= most(total, full_demand);
        requests[i] = cell->requests[i];
        requests[i].share = site->weight;
        requests[i].x = (int32_t)column + self->grid->cells.first[0];
        requests[i].y = (int32_t)self->row + self->grid->cells.first[1];
        requests[i].result = (probe_signal *)row->signals.items + row->signals.count++;
    }
    row->starts[column + 1] = row->sites.count;
    return cell->count;
}

/* Chooses and traces the probes of one kind, for the cells from `first` to below `end`. */
static void trace_run(row_tracer *self, lobe_kind kind, uint32_t first, uint32_t end)
{
    probe_row *row = &self->grid->rows[self->row][kind];
    if (!array_reserve(&row->sites, RUN_CELLS * MAX_CELL_PROBES, sizeof(probe_site)) ||
        !array_reserve(&row->signals, RUN_CELLS * MAX_CELL_PROBES, sizeof(probe_signal)))
        return;
    cell_probes cells[RUN_CELLS];
    for (uint32_t i = 0; i < RUN_CELLS; i++)
        cells[i].count = 0;
    const surface *surfaces = self->surfaces.items;
    const cell_layout *layout = &self->grid->cells;
    for (const surface *at = surfaces; at < surfaces + self->surfaces.count; at++) {
        cell_probes *cell = &cells[(at->path.x - cell_layout_edge(layout, 0, first)) / layout->side];
        for (const lobe *part = at->lobes; part < at->lobes + at->lobe_count; part++) {
            float demand = part->kind == kind ? probes_demand(self->scene, at, part) : 0;
            if (demand > MIN_DEMAND)
                offer_lobe(cell, at, part, demand, layout->side);
        }
    }
    probe_request requests[RUN_CELLS * MAX_CELL_PROBES];
    uint32_t count = 0;
    for (uint32_t column = first; column < end; column++)
        count += store_cell(self, row, column, &cells[column - first], requests + count);
    probe_rays_trace(self->scene, requests, count);
}

static bool trace_row(row_tracer *self)
{
    probe_grid *grid = self->grid;
    probe_row *rows = grid->rows[self->row];
    for (lobe_kind kind = 0; kind < LOBE_KINDS; kind++) {
        rows[kind].starts = calloc(grid->cells.counts[0] + 1, sizeof *rows[kind].starts);
        if (!rows[kind].starts)
            return false;
    }
    for (uint32_t first = 0; first < grid->cells.counts[0]; first += RUN_CELLS) {
        uint32_t end = first + RUN_CELLS < grid->cells.counts[0] ? first + RUN_CELLS : grid->cells.counts[0];
        self->pixel_count = 0;
        for (uint32_t column = first; column < end; column++)
            add_cell_pixels(self, column);
        find_surfaces(self);
        for (lobe_kind kind = 0; kind < LOBE_KINDS; kind++)
            trace_run(self, kind, first, end);
    }
    bool lacks_memory = self->surfaces.lacks_memory || self->finder.pending.lacks_memory;
    for (lobe_kind kind = 0; kind < LOBE_KINDS; kind++)
        lacks_memory |= rows[kind].sites.lacks_memory || rows[kind].signals.lacks_memory;
    return !lacks_memory;
}

typedef struct {
    probe_grid *grid;
    const lit_scene *scene;
    atomic_bool lacks_memory;
} grid_tracer;

static void trace_rows(void *user, size_t first, size_t end)
{
    grid_tracer *job = user;
    row_tracer self = {job->scene, job->grid, .finder = {job->scene, keep_surfaces, .user = &self}};
    for (self.row = (uint32_t)first; self.row < end; self.row++)
        if (!trace_row(&self))
            job->lacks_memory = true;
    free(self.finder.pending.items);
    free(self.surfaces.items);
}

bool probes_trace(probe_grid *self, const lit_scene *scene)
{
    const gesso_frame_info *info = scene->info;
    float side = sqrtf((float)info->frame_size[0] * (float)info->frame_size[1]);
    uint32_t spacing = (uint32_t)clamp(side / CELLS_ACROSS + 0.5F, 1, MAX_PROBE_SPACING);
    *self = (probe_grid){cell_layout_make(scene, spacing, TILE_SIDE + PROBE_REACH * spacing), 1 / (float)spacing};
    self->rows = calloc(self->cells.counts[1], sizeof *self->rows);
    grid_tracer job = {self, scene, !self->rows};
    if (self->rows)
        scene->ctx.tools->parallel_for(self->cells.counts[1], 1, trace_rows, &job);
    return !job.lacks_memory;
}

void probes_clear(probe_grid *self)
{
    for (uint32_t y = 0; self->rows && y < self->cells.counts[1]; y++) {
        for (probe_row *row = self->rows[y]; row < self->rows[y] + LOBE_KINDS; row++) {
            free(row->starts);
            free(row->sites.items);
            free(row->signals.items);
            free(row->filtered);
        }
    }
    free(self->rows);
    *self = (probe_grid){0};
}
