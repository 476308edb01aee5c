#include "drw/cpu/alpha_test.h"

#include "drw/sampler.h"

#include <float.h>
#include <half.h>

/* The indices of the planes. */
enum { ONE, U, V, ALPHA };

/*
 * The dither's steps, as fractions of 2^32, which raster.frag has too. Across and down they are those of the R2
 * sequence (Roberts, "The Unreasonable Effectiveness of Quasirandom Sequences", 2018). Between rounds it is the golden
 * ratio.
 */
#define DITHER_PER_COLUMN 3242174889U
#define DITHER_PER_ROW 2447445414U
#define DITHER_PER_ROUND 2654435769U

/* A prime that mixes a hit's two words into one salt, as in raster.frag. */
enum { SALT_MULTIPLIER = 7919 };

static void find_planes(cpu_alpha_test *self)
{
    const drw_plain_opacity *rule = self->rule;
    const drw_mesh *mesh = self->mesh;
    const vec3 *corners = self->corners;
    vec3 planes[4] = {0};
    for (int i = 0; i < 3; i++) {
        const drw_attributes *own = drw_mesh_attributes(mesh, self->indices[i]);
        const float *uv = own && rule->uv_set < mesh->attribute_texels ? own[rule->uv_set].uv : (const float[2]){0};
        const float(*rows)[3] = rule->uv_rows;
        const double values[] = {1, rows[0][0] * uv[0] + rows[0][1] * uv[1] + rows[0][2],
                                 rows[1][0] * uv[0] + rows[1][1] * uv[1] + rows[1][2],
                                 own && rule->vertex_alpha ? imath_half_to_float(own->color[3]) : 1};
        vec3 weight = vec3_cross(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        for (int n = 0; n < 4; n++)
            planes[n] = vec3_step(planes[n], weight, values[n]);
    }
    /* Only the planes' ratios count. At this scale they fit floats, whatever the triangle's size. */
    double scale = 1 / (vec3_length(planes[ONE]) + DBL_MIN);
    for (int n = 0; n < 4; n++)
        vec3_to_doubles(vec3_scale(planes[n], scale), self->planes[n]);
    self->has_planes = true;
}

/* The level that is nearest to what gesso_image in nodes.glsl reads. `inverse` is 1 over the first plane's value. */
static cpu_alpha_level choose_level(const cpu_alpha_test *self, const double uv[2], double inverse)
{
    const drw_image *image = self->rule->image;
    cpu_alpha_level chosen = {image->alphas, {image->desc.width, image->desc.height}};
    double steps[2][2]; /* The change of u and v, in the image's texels, for one sample across and one down. */
    for (int i = 0; i < 4; i++)
        steps[i / 2][i % 2] =
            (self->planes[U + i % 2][i / 2] - uv[i % 2] * self->planes[ONE][i / 2]) * inverse * chosen.size[i % 2];
    double longest = MAX(steps[0][0] * steps[0][0] + steps[0][1] * steps[0][1],
                         steps[1][0] * steps[1][0] + steps[1][1] * steps[1][1]);
    double area = MAX(fabs(steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0]), longest / 4);
    chosen.crisp = self->rule->flags & DRW_CRISP && area <= 1;
    for (int i = 1; i < image->desc.levels && area > 2; i++) {
        area /= 4;
        chosen = (cpu_alpha_level){chosen.alphas + (size_t)chosen.size[0] * (size_t)chosen.size[1],
                                   {MAX(chosen.size[0] / 2, 1), MAX(chosen.size[1] / 2, 1)}};
    }
    return chosen;
}

WIDE floats read_alphas(const cpu_alpha_level *level, uint32_t flags, floats u, floats v)
{
    const ints sizes[2] = {(ints){0} + level->size[0], (ints){0} + level->size[1]};
    drw_taps taps = drw_find_taps(u, v, sizes, (ints){0}, (ints){0} - (level->crisp ? 1 : 0), flags);
    floats sum = {0};
    for (int i = 0; i < 4; i++)
        sum += floats_from((ints)LANES_AT(level->alphas, taps.indices[i])) * taps.weights[i];
    return sum * (1.0F / 255);
}

/* A plane at a vector of samples. The first of them is found in doubles, since the plane's terms may cancel. */
WIDE floats plane_at(const double plane[3], int column, int row)
{
    return (float)(plane[0] * column + plane[1] * row + plane[2]) + (float)plane[0] * floats_from(LANE_NUMBERS);
}

/* `lane` is one that lies inside the triangle. */
WIDE floats opacities_at(cpu_alpha_test *self, int column, int row, int lane)
{
    const drw_plain_opacity *rule = self->rule;
    floats inverse = 1 / plane_at(self->planes[ONE], column, row);
    floats opacity = floats_of(rule->factor);
    if (rule->vertex_alpha)
        opacity *= plane_at(self->planes[ALPHA], column, row) * inverse;
    if (rule->image) {
        floats u = plane_at(self->planes[U], column, row) * inverse;
        floats v = plane_at(self->planes[V], column, row) * inverse;
        if (!self->level.alphas)
            self->level = choose_level(self, (const double[]){u[lane], v[lane]}, inverse[lane]);
        opacity *= read_alphas(&self->level, rule->flags, u, v);
    }
    return rule->cutoff >= 0 ? floats_where(opacity >= rule->cutoff, floats_of(1)) : opacity;
}

uint32_t cpu_dither_seed(int column, int row, int round)
{
    return (uint32_t)column * DITHER_PER_COLUMN + (uint32_t)row * DITHER_PER_ROW + (uint32_t)round * DITHER_PER_ROUND;
}

/* The threshold is the top 24 bits of a product. An odd factor from the salt decorrelates overlapping surfaces. */
static bool passes_dither(float chance, uint32_t seed, uint32_t salt)
{
    return chance * 0x1p24F > (float)(seed * (salt * 2 + 1) >> 8);
}

/*
 * All layers but the last keep the nearest hits, in order. The last keeps the nearest of the other hits that survives
 * the dither, as if it were opaque. A greater depth is nearer.
 */
static void insert_transparent_hit(cpu_transparent_hit layers[DRW_TRANSPARENT_LAYERS], uint8_t *count,
                                   cpu_transparent_hit added, uint32_t seed)
{
    for (int i = 0; i < MIN(*count, DRW_TRANSPARENT_LAYERS - 1); i++) {
        cpu_transparent_hit old = layers[i];
        if (added.depth >= old.depth) {
            layers[i] = added;
            if (added.depth == old.depth)
                return;
            added = old;
        }
    }
    if (*count < DRW_TRANSPARENT_LAYERS - 1) {
        layers[(*count)++] = added;
    } else if (passes_dither(added.opacity, seed, added.key * SALT_MULTIPLIER + added.vertex) &&
               (*count < DRW_TRANSPARENT_LAYERS || added.depth >= layers[DRW_TRANSPARENT_LAYERS - 1].depth)) {
        layers[DRW_TRANSPARENT_LAYERS - 1] = (cpu_transparent_hit){added.depth, 1, added.key, added.vertex};
        *count = DRW_TRANSPARENT_LAYERS;
    }
}

VECTORIZED void cpu_alpha_test_run(cpu_alpha_test *self, int column, int row, const floats *depths, ints *wins)
{
    const cpu_samples *samples = self->samples;
    if (!self->has_planes)
        find_planes(self);
    unsigned tested = LANES_BITS(*wins);
    floats opacities = opacities_at(self, column, row, __builtin_ctz(tested));
    if (self->pass == CPU_SOLID) {
        *wins &= opacities >= CPU_SOLID_OPACITY;
        return;
    }
    *wins = (ints){0};
    for (; tested; tested &= tested - 1) {
        int lane = __builtin_ctz(tested);
        float opacity = opacities[lane];
        uint32_t seed = samples->seed + cpu_dither_seed(column + lane, row, 0);
        size_t at = (size_t)row * samples->stride + (size_t)(column + lane);
        if (self->pass == CPU_DITHERED)
            (*wins)[lane] = passes_dither(opacity, seed, self->key) ? -1 : 0;
        else if (opacity > 1 - CPU_SOLID_OPACITY && opacity < CPU_SOLID_OPACITY)
            insert_transparent_hit(samples->transparent_hits[at], &samples->transparent_counts[at],
                                   (cpu_transparent_hit){(*depths)[lane], opacity, self->key, self->vertex}, seed);
    }
}
