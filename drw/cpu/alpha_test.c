#include "drw/cpu/alpha_test.h"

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

void cpu_alpha_test_set_up(cpu_alpha_test *self, const drw_mesh *mesh, const uint32_t indices[3], const vec3 corners[3])
{
    const drw_plain_opacity *rule = self->rule;
    vec3 planes[4] = {0};
    for (int i = 0; i < 3; i++) {
        const drw_attributes *own = drw_mesh_attributes(mesh, indices[i]);
        const float *uv = own && rule->uv_set < mesh->attribute_texels ? own[rule->uv_set].uv : (const float[2]){0};
        const float(*rows)[3] = rule->uv_rows;
        const double values[] = {1, rows[0][0] * uv[0] + rows[0][1] * uv[1] + rows[0][2],
                                 rows[1][0] * uv[0] + rows[1][1] * uv[1] + rows[1][2],
                                 own && rule->vertex_alpha ? imath_half_to_float(own->color[3]) : 1};
        vec3 weight = vec3_cross(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        for (int n = 0; n < 4; n++)
            planes[n] = vec3_step(planes[n], weight, values[n]);
    }
    for (int n = 0; n < 4; n++) {
        self->planes[n][0] = planes[n].x;
        self->planes[n][1] = planes[n].y;
        self->planes[n][2] = planes[n].z;
    }
}

/* One mipmap level of an image's alpha. */
typedef struct {
    const uint8_t *alphas;
    int size[2];
    bool crisp;
} level;

/* The level that is nearest to what gesso_image in nodes.glsl reads. `inverse` is 1 over the first plane's value. */
static level choose_level(const cpu_alpha_test *self, const double uv[2], double inverse)
{
    const drw_image *image = self->rule->image;
    level chosen = {image->alphas, {image->desc.width, image->desc.height}};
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
        chosen = (level){chosen.alphas + (size_t)chosen.size[0] * (size_t)chosen.size[1],
                         {MAX(chosen.size[0] / 2, 1), MAX(chosen.size[1] / 2, 1)}};
    }
    return chosen;
}

/* Bilinear filtering, with the wrapping that `flags` says. */
static float read_alpha(const level *image, uint32_t flags, const double uv[2])
{
    size_t near[2][2];
    float part[2];
    for (int axis = 0; axis < 2; axis++) {
        bool repeat = flags & DRW_REPEAT_X << axis;
        double place = repeat                         ? uv[axis] - floor(uv[axis])
                       : flags & DRW_MIRROR_X << axis ? fabs(uv[axis] - 2 * floor(uv[axis] / 2 + 0.5))
                                                      : uv[axis];
        int last = image->size[axis] - 1;
        float at = (float)((place > 0 ? MIN(place, 1) : 0) * image->size[axis] + 0.5);
        int second = (int)at;
        part[axis] = image->crisp ? (float)(at - (float)second >= 0.5F) : at - (float)second;
        near[axis][0] = (size_t)(second > 0 ? second - 1 : repeat ? last : 0);
        near[axis][1] = (size_t)(second <= last ? second : repeat ? 0 : last);
    }
    float rows[2];
    for (int i = 0; i < 2; i++) {
        const uint8_t *row = image->alphas + near[1][i] * (size_t)image->size[0];
        rows[i] = (float)row[near[0][0]] + (float)(row[near[0][1]] - row[near[0][0]]) * part[0];
    }
    return (rows[0] + (rows[1] - rows[0]) * part[1]) / 255;
}

/* The first sample of a vector chooses the mipmap level for the others, and leaves it in `image`. */
static float opacity_at(const cpu_alpha_test *self, int column, int row, level *image)
{
    const drw_plain_opacity *rule = self->rule;
    double values[4];
    for (int n = 0; n < 4; n++)
        values[n] = self->planes[n][0] * column + self->planes[n][1] * row + self->planes[n][2];
    const double inverse = 1 / values[ONE];
    const double uv[] = {values[U] * inverse, values[V] * inverse};
    float opacity = rule->vertex_alpha ? rule->factor * (float)(values[ALPHA] * inverse) : rule->factor;
    if (rule->image && !image->alphas)
        *image = choose_level(self, uv, inverse);
    if (rule->image)
        opacity *= read_alpha(image, rule->flags, uv);
    return rule->cutoff >= 0 ? (float)(opacity >= rule->cutoff) : opacity;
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

VECTORIZED void cpu_alpha_test_run(const cpu_alpha_test *self, int column, int row, const float depths[LANES],
                                   int32_t wins[LANES])
{
    const cpu_samples *samples = self->samples;
    level image = {0};
    for (int lane = 0; lane < LANES; lane++) {
        if (!wins[lane])
            continue;
        float opacity = opacity_at(self, column + lane, row, &image);
        uint32_t seed = samples->seed + cpu_dither_seed(column + lane, row, 0);
        size_t at = (size_t)row * samples->stride + (size_t)(column + lane);
        if (self->pass == CPU_PEEL && opacity > 1 - CPU_SOLID_OPACITY && opacity < CPU_SOLID_OPACITY)
            insert_transparent_hit(samples->transparent_hits[at], &samples->transparent_counts[at],
                                   (cpu_transparent_hit){depths[lane], opacity, self->key, self->vertex}, seed);
        bool is_kept = self->pass == CPU_DITHERED ? passes_dither(opacity, seed, self->key)
                                                  : self->pass == CPU_SOLID && opacity >= CPU_SOLID_OPACITY;
        wins[lane] = is_kept ? -1 : 0;
    }
}
