/*
 * The filter is an edge-avoiding à-trous wavelet, guided by each probe's variance: Schied et al., "Spatiotemporal
 * Variance-Guided Filtering", 2017, without its history. Two probes mix if their lobes are alike, and their light
 * differs by no more than noise would make it.
 */
#include "engines/eevee/probes.h"

#include "engines/eevee/probe_rays.h"

#define OFF_PLANE_WEIGHT 0.3F /* Other planes count a little, since a small object has too few probes. */
#define NOISE_TOLERANCE 30.0F /* Probes don't mix at all if they differ by this many variances. */
#define GLOSSY_REACH 0.3F     /* A glossy lobe is filtered over its alpha times this much of the frame's height. */

/* A pass mixes each cell with four others: this offset, turned by right angles. Each lies between the earlier ones. */
static const int offsets[][2] = {{1, 0}, {1, 1}, {2, 1}, {2, -3}, {6, 1}, {7, 8}};

typedef struct {
    probe_grid *grid;
    float cells_down; /* In the whole frame. */
    int offset[2];
    float distance; /* The length of that. */
} filter_pass;

static inline float neighbour_weight(const probe_site *site, const probe_signal *own, const probe_site *other_site,
                                     const probe_signal *other)
{
    vec difference = other->brightness - own->brightness;
    vec variances = difference * difference / (own->variance + other->variance + 1e-30F);
    float agreement = most(1 - brightness(variances) * (1 / NOISE_TOLERANCE), 0);
    float lobe_distance = probe_lobe_distance(site, other_site->axis, other_site->alpha);
    vec inverses = 1 / (vec){probe_plane_distance(site, other_site->position), lobe_distance, 1, 1};
    inverses *= inverses;
    return agreement * agreement * (inverses[0] + OFF_PLANE_WEIGHT) * inverses[1] * inverses[1];
}

static inline void filter_probe(const filter_pass *pass, lobe_kind kind, int x, int y, uint32_t index)
{
    const probe_grid *grid = pass->grid;
    const probe_row *own_row = &grid->rows[y][kind];
    const probe_site *site = (const probe_site *)own_row->sites.items + index;
    const probe_signal *own = (const probe_signal *)own_row->signals.items + index;
    float reach = kind == DIFFUSE_LOBE ? INFINITY : most(site->alpha * GLOSSY_REACH * pass->cells_down, 0.5F);
    float strength = clamp(2 * reach / pass->distance - 0.5F, 0, 1);

    float total = site->weight;
    probe_light sum = {0};
    probe_light_add(&sum, &own->light, total);
    vec variance = own->variance * (total * total);
    int across = pass->offset[0];
    int down = pass->offset[1];
    const int cells[4][2] = {
        {x + across, y + down}, {x - across, y - down}, {x - down, y + across}, {x + down, y - across}};
    for (int i = 0; i < 4 && strength > 0; i++) {
        if ((uint32_t)cells[i][0] >= grid->cells.counts[0] || (uint32_t)cells[i][1] >= grid->cells.counts[1])
            continue;
        const probe_row *row = &grid->rows[cells[i][1]][kind];
        for (uint32_t n = row->starts[cells[i][0]]; n < row->starts[cells[i][0] + 1]; n++) {
            const probe_site *other_site = (const probe_site *)row->sites.items + n;
            const probe_signal *other = (const probe_signal *)row->signals.items + n;
            float weight = strength * other_site->weight * neighbour_weight(site, own, other_site, other);
            probe_light_add(&sum, &other->light, weight);
            variance += other->variance * (weight * weight);
            total += weight;
        }
    }
    float scale = 1 / total;
    probe_light mean = {0};
    probe_light_add(&mean, &sum, scale);
    own_row->filtered[index] = (probe_signal){mean, probe_light_brightness(&mean), variance * (scale * scale)};
}

HOT static void filter_rows(void *user, size_t first, size_t end)
{
    const filter_pass *pass = user;
    for (size_t y = first; y < end; y++) {
        for (lobe_kind kind = 0; kind < LOBE_KINDS; kind++) {
            const probe_row *row = &pass->grid->rows[y][kind];
            for (uint32_t x = 0; row->sites.count > 0 && x < pass->grid->cells.counts[0]; x++)
                for (uint32_t n = row->starts[x]; n < row->starts[x + 1]; n++)
                    filter_probe(pass, kind, (int)x, (int)y, n);
        }
    }
}

bool probes_filter(probe_grid *self, const lit_scene *scene)
{
    probe_row *rows = self->rows[0];
    size_t row_count = (size_t)self->cells.counts[1] * LOBE_KINDS;
    for (size_t i = 0; i < row_count; i++) {
        rows[i].filtered = malloc((rows[i].signals.count + 1) * sizeof(probe_signal));
        if (!rows[i].filtered)
            return false;
    }
    for (size_t n = 0; n < sizeof offsets / sizeof *offsets; n++) {
        filter_pass pass = {self,
                            (float)scene->info->frame_size[1] / (float)self->cells.side,
                            {offsets[n][0], offsets[n][1]},
                            hypotf((float)offsets[n][0], (float)offsets[n][1])};
        scene->ctx.tools->parallel_for(self->cells.counts[1], 8, filter_rows, &pass);
        for (size_t i = 0; i < row_count; i++) {
            probe_signal *earlier = rows[i].signals.items;
            rows[i].signals.items = rows[i].filtered;
            rows[i].filtered = earlier;
        }
    }
    return true;
}

/* Sums the probes in the cells within `radius` of a place in the grid, under a tent. Returns their weight. */
static inline float gather(const probe_grid *self, const surface *at, const lobe *part, int radius, probe_light *sum)
{
    float x = ((float)(at->path.x - self->cells.start[0]) + 0.5F) * self->cells_per_pixel - 0.5F;
    float y = ((float)(at->path.y - self->cells.start[1]) + 0.5F) * self->cells_per_pixel - 0.5F;
    int left = (int)(x + 1) - radius;
    int top = (int)(y + 1) - radius;
    float alpha = part->roughness * part->roughness;
    float total = 0;
    for (int line = top > 0 ? top : 0; line < top + 2 * radius && line < (int)self->cells.counts[1]; line++) {
        const probe_row *row = &self->rows[line][part->kind];
        float row_weight = (float)radius - fabsf((float)line - y);
        for (int column = left > 0 ? left : 0; column < left + 2 * radius && column < (int)self->cells.counts[0];
             column++) {
            float cell_weight = row_weight * ((float)radius - fabsf((float)column - x));
            for (uint32_t n = row->starts[column]; n < row->starts[column + 1]; n++) {
                const probe_site *site = (const probe_site *)row->sites.items + n;
                float weight = cell_weight * site->weight * probe_likeness(site, at->place.position, part->axis, alpha);
                probe_light_add(sum, &((const probe_signal *)row->signals.items)[n].light, weight);
                total += weight;
            }
        }
    }
    return total;
}

__attribute__((noinline)) static probe_light trace_own_probe(const lit_scene *scene, const surface *at,
                                                             const lobe *part)
{
    const float share_of_a_cell = 0.5F;
    probe_signal found;
    const int32_t *corner = scene->info->corner;
    probe_request request = {at, part, share_of_a_cell, at->path.x + corner[0], at->path.y + corner[1], &found};
    probe_rays_trace(scene, &request, 1);
    return found.light;
}

HOT probe_mean probes_look_up(const probe_grid *self, const lit_scene *scene, const surface *at, const lobe *part)
{

    probe_light sum = {0};
    float total = gather(self, at, part, 1, &sum);
    if (total < ENOUGH_PROBE_WEIGHT) {
        probe_light wider = {0};
        float blend = WIDER_PROBES_WEIGHT * (1 - total / ENOUGH_PROBE_WEIGHT);
        total += gather(self, at, part, 2, &wider) * blend;
        probe_light_add(&sum, &wider, blend);
    }
    if (!(total > TOO_LITTLE_PROBE_WEIGHT) && probes_demand(scene, at, part) > (total > 0 ? NOTICEABLE_DEMAND : 0))
        sum = trace_own_probe(scene, at, part);
    return probe_light_mean(&sum);
}
