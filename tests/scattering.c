/*
 * Statistical tests of the tracer's BSDF and sampler: a white furnace for each lobe, a chi-squared test of its sampling
 * against its pdf, and the stratification of the Sobol points. All random numbers are seeded.
 */
#include "engines/common/bsdf.h"
#include "engines/tracer/sampler.h"
#include "tests/support/test.h"

#define PLAIN .normal = {0, 0, 1}, .clearcoat_normal = {0, 0, 1}, .specular_color = {1, 1, 1}
#define WHITE PLAIN, .base_color = {1, 1, 1}

static const struct {
    const char *name;
    gesso_material material;
    bool from_inside;
} whites[] = {
    {"diffuse", {WHITE, .ior = 1.5F}},
    {"plastic", {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.5F}},
    {"metal", {WHITE, .ior = 1.5F, .metallic = 1, .roughness = 0.45F}},
    {"rough metal", {WHITE, .ior = 1.5F, .metallic = 1, .roughness = 1}},
    {"coat", {WHITE, .ior = 1.5F, .clearcoat = 1, .clearcoat_roughness = 0.5F}},
    {"sheen", {WHITE, .ior = 1.5F, .sheen_color = {1, 1, 1}, .sheen_roughness = 0.6F}},
    {"frosted sheet", {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.6F, .transmission = 1}},
    {"glass", {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.7F, .transmission = 1, .thickness = 1}},
    {"glass, inside", {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.7F, .transmission = 1, .thickness = 1}, true},
    {"all at once",
     {WHITE, .ior = 1.8F, .specular = 1, .metallic = 0.3F, .roughness = 0.6F, .transmission = 0.5F, .thickness = 1,
      .clearcoat = 0.5F, .clearcoat_roughness = 0.5F, .sheen_color = {0.5F, 0.5F, 0.5F}, .sheen_roughness = 0.5F}},
};

static const float cosines[] = {0.98F, 0.6F, 0.25F};
enum { CASES = G_N_ELEMENTS(whites) * G_N_ELEMENTS(cosines), SAMPLES = 100000 };

static const bsdf_tables *tables(void)
{
    bsdf_tables *made = keep(g_new(bsdf_tables, 1));
    bsdf_tables_init(made);
    bsdf_tables_add_glass(made);
    return made;
}

static const char *make_case(const bsdf_tables *shared, size_t index, bsdf *made)
{
    size_t kind = index / G_N_ELEMENTS(cosines);
    float cosine = cosines[index % G_N_ELEMENTS(cosines)];
    bsdf_make(made, shared, &whites[kind].material, (vec){sqrtf(1 - cosine * cosine), 0, cosine},
              !whites[kind].from_inside);
    return text("%s at a cosine of %g", whites[kind].name, cosine);
}

static bool draw_direction(const bsdf *scattering, uint32_t *random, vec *direction)
{
    vec numbers = {0};
    for (int i = 0; i < 3; i++)
        numbers[i] = random_next(random);
    return bsdf_sample(scattering, numbers, direction) != LOBE_NONE;
}

TEST(each_white_lobe_scatters_all_light_and_no_more)
{
    const bsdf_tables *shared = tables();
    for (size_t i = 0; i < CASES; i++) {
        bsdf scattering;
        const char *name = make_case(shared, i, &scattering);
        uint32_t random = 1;
        double sum = 0;
        for (int n = 0; n < SAMPLES; n++) {
            vec direction;
            float pdf;
            if (!draw_direction(&scattering, &random, &direction))
                continue;
            vec value = bsdf_value(&scattering, direction, &pdf);
            sum += pdf > 0 ? value[0] / pdf : 0;
        }
        CHECK_THAT(fabs(sum / SAMPLES - 1) < 0.012, "%s scatters %g", name, sum / SAMPLES);
    }
}

enum { BANDS = 16, SECTORS = 16, STEPS = 24 };

/* Bins are even in the two angles. */
static double expected_in(const bsdf *scattering, int band, int sector)
{
    double sum = 0;
    for (int row = 0; row < STEPS; row++) {
        double down = G_PI * (band + (row + 0.5) / STEPS) / BANDS;
        for (int column = 0; column < STEPS; column++) {
            double around = 2 * G_PI * (sector + (column + 0.5) / STEPS) / SECTORS - G_PI;
            float pdf;
            bsdf_value(scattering,
                       (vec){(float)(sin(down) * cos(around)), (float)(sin(down) * sin(around)), (float)cos(down)},
                       &pdf);
            sum += pdf * sin(down);
        }
    }
    return sum * SAMPLES * 2 * G_PI * G_PI / (BANDS * SECTORS * STEPS * STEPS);
}

/* Pearson's test, with rare bins pooled. Its statistic has the mean k and the variance 2 k. */
TEST(each_lobe_is_sampled_as_its_density_says)
{
    const bsdf_tables *shared = tables();
    for (size_t i = 0; i < CASES; i++) {
        bsdf scattering;
        const char *name = make_case(shared, i, &scattering);
        uint32_t random = 2;
        double seen[BANDS][SECTORS] = {0};
        for (int n = 0; n < SAMPLES; n++) {
            vec way;
            if (draw_direction(&scattering, &random, &way))
                seen[(int)(acosf(clamp(way[2], -1, 1)) / G_PI * (BANDS - 1e-4))]
                    [(int)((atan2f(way[1], way[0]) / G_PI + 1) / 2 * (SECTORS - 1e-4))]++;
        }
        double statistic = 0;
        double bins = 0;
        double rare_expected = 0;
        double rare_found = 0;
        for (int bin = 0; bin < BANDS * SECTORS; bin++) {
            double expected = expected_in(&scattering, bin / SECTORS, bin % SECTORS);
            double found = seen[bin / SECTORS][bin % SECTORS];
            if (expected < 10) {
                rare_expected += expected;
                rare_found += found;
            } else {
                statistic += pow(found - expected, 2) / expected;
                bins++;
            }
        }
        statistic += pow(rare_found - rare_expected, 2) / MAX(rare_expected, 1);
        CHECK_THAT(bins > 20 && statistic < bins + 4 * sqrt(2 * bins), "%s: %g in %g bins", name, statistic, bins);
    }
}

TEST(sixteen_samples_fall_one_into_each_box_of_a_sixteenth)
{
    sampler *numbers = keep(g_new(sampler, 1));
    sampler_init(numbers);
    for (int32_t trial = 0; trial < 200; trial++) {
        uint32_t filled = 0;
        uint32_t columns = 1U << trial % 5;
        uint32_t rows = 16 / columns;
        for (uint32_t i = 0; i < 16; i++) {
            vec point = sampler_get(numbers, sample_id_of(trial, -3, 16 * (uint32_t)trial + i), (uint32_t)trial % 7);
            filled |= 1U << ((uint32_t)(point[0] * (float)columns) * rows + (uint32_t)(point[1] * (float)rows));
        }
        CHECK(filled == 0xFFFF);
    }
}
