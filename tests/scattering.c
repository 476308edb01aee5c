/*
 * Statistical tests of the tracer's BSDF and sampler: a white furnace for each lobe, a chi-squared test of its sampling
 * against its pdf, and the stratification of the Sobol points. All random numbers are seeded.
 */
#include "engines/common/thin_film.h"
#include "engines/common/wide_bsdf.h"
#include "engines/tracer/sampler.h"
#include "tests/support/test.h"

#define PLAIN .normal = {0, 0, 1}, .clearcoat_normal = {0, 0, 1}, .specular_color = {1, 1, 1}
#define WHITE PLAIN, .base_color = {1, 1, 1}

#define BRUSHED(strength, x, y) .anisotropy = (strength), .anisotropy_direction = {x, y, 0}
#define TRANSLUCENT .diffuse_transmission = 0.4F, .diffuse_transmission_color = {1, 1, 1}
#define FILM .iridescence = 0.8F, .iridescence_ior = 1.3F, .iridescence_thickness = 400

static const struct {
    const char *name;
    gesso_material material;
    bool from_inside;
    gesso_material_extras extras;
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
    {"metal brushed along", {WHITE, .metallic = 1, .roughness = 0.35F}, .extras = {BRUSHED(0.8F, 1, 0)}},
    {"metal brushed across", {WHITE, .metallic = 1, .roughness = 0.35F}, .extras = {BRUSHED(1, 0, 1)}},
    {"plastic brushed aslant", {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.5F}, .extras = {BRUSHED(0.6F, 1, 2)}},
    {"paper", {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.5F}, .extras = {TRANSLUCENT}},
    {"iridescent metal", {WHITE, .metallic = 1, .roughness = 0.5F}, .extras = {FILM}},
};

static const float cosines[] = {0.98F, 0.6F, 0.25F};
enum { CASES = G_N_ELEMENTS(whites) * G_N_ELEMENTS(cosines), SAMPLES = 100000 };

static const bsdf_tables *tables(void)
{
    bsdf_tables *made = keep(g_new(bsdf_tables, 1));
    bsdf_tables_init(made);
    bsdf_tables_add_glass(made);
    bsdf_tables_add_anisotropy(made);
    return made;
}

static const char *make_case(const bsdf_tables *shared, size_t index, bsdf *made)
{
    size_t kind = index / G_N_ELEMENTS(cosines);
    float cosine = cosines[index % G_N_ELEMENTS(cosines)];
    bsdf_make_with_extras(made, shared, &whites[kind].material, &whites[kind].extras,
                          (vec){sqrtf(1 - cosine * cosine), 0, cosine}, !whites[kind].from_inside);
    return text("%s at a cosine of %g", whites[kind].name, cosine);
}

static bool draw_direction(const bsdf *scattering, uint32_t *random, vec *direction)
{
    vec numbers = {0};
    for (int i = 0; i < 3; i++)
        numbers[i] = random_next(random);
    return bsdf_sample(scattering, numbers, direction) != LOBE_NONE;
}

static vec measure_albedo(const bsdf *scattering)
{
    uint32_t random = 1;
    double sums[3] = {0};
    for (int n = 0; n < SAMPLES; n++) {
        vec direction;
        float pdf;
        if (!draw_direction(scattering, &random, &direction))
            continue;
        vec value = bsdf_value(scattering, direction, &pdf);
        for (int c = 0; pdf > 0 && c < 3; c++)
            sums[c] += value[c] / pdf;
    }
    return (vec){(float)sums[0], (float)sums[1], (float)sums[2]} / (float)SAMPLES;
}

TEST(each_white_lobe_scatters_all_light_and_no_more)
{
    const bsdf_tables *shared = tables();
    for (size_t i = 0; i < CASES; i++) {
        bsdf scattering;
        const char *name = make_case(shared, i, &scattering);
        float albedo = measure_albedo(&scattering)[0];
        CHECK_THAT(fabsf(albedo - 1) < 0.012, "%s scatters %g", name, albedo);
    }
}

/* The base gets only what the film's strongest channel leaves, so the other channels lose some light. */
TEST(an_iridescent_dielectric_keeps_all_light_of_its_strongest_channel)
{
    const bsdf_tables *shared = tables();
    const gesso_material materials[] = {
        {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.4F},
        {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.4F, .transmission = 1},
        {WHITE, .ior = 1.5F, .specular = 1, .roughness = 0.4F, .transmission = 1, .thickness = 1}};
    const gesso_material_extras film = {.iridescence = 1, .iridescence_ior = 2, .iridescence_thickness = 250};
    for (size_t i = 0; i < G_N_ELEMENTS(materials); i++) {
        bsdf scattering;
        bsdf_make_with_extras(&scattering, shared, &materials[i], &film, (vec){0.6F, 0, 0.8F}, true);
        CHECK_NEAR(largest(measure_albedo(&scattering)), 1, 0.012);
    }
}

TEST(extras_of_zero_change_nothing_and_the_lobes_albedos_add_up)
{
    const bsdf_tables *shared = tables();
    const vec to_eye = {0.6F, 0, 0.8F};
    for (size_t i = 0; i < G_N_ELEMENTS(whites); i++) {
        bsdf plain;
        bsdf extended;
        bsdf_make(&plain, shared, &whites[i].material, to_eye, true);
        bsdf_make_with_extras(&extended, shared, &whites[i].material, &(gesso_material_extras){0}, to_eye, true);
        CHECK_NEAR(measure_albedo(&extended)[0], measure_albedo(&plain)[0], 1e-6);
        vec sum = {0};
        for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
            if (plain.probabilities[lobe] > 0)
                sum += plain.lobe_albedos[lobe];
        CHECK_NEAR(sum[1], plain.albedo[1], 1e-5);
    }
}

/* Seen from above, the BRDF times the cosine is D / (2 (1 + root / cos)), where root is the
 * stretched light's length. */
TEST(an_anisotropic_highlight_has_the_shape_that_gltf_gives_it)
{
    const gesso_material black_metal = {PLAIN, .base_color = {0.001F}, .metallic = 1, .roughness = 0.4F};
    bsdf scattering;
    bsdf_make_with_extras(&scattering, tables(), &black_metal, &(gesso_material_extras){BRUSHED(0.5F, 0, 1)},
                          (vec){0, 0, 1}, true);
    const double alphas[] = {0.16, 0.16 + 0.84 * 0.25};
    const double angle = 0.3;
    for (int axis = 0; axis < 2; axis++) {
        vec light = {0, 0, (float)cos(angle)};
        light[axis] = (float)sin(angle);
        double ndf =
            1 / (G_PI * alphas[0] * alphas[1] * pow(pow(sin(angle / 2) / alphas[axis], 2) + pow(cos(angle / 2), 2), 2));
        double expected = ndf / (2 + 2 * hypot(alphas[axis] * tan(angle), 1));
        float pdf;
        CHECK_NEAR(bsdf_value(&scattering, light, &pdf)[0] / 0.001, expected, 0.002 * expected);
    }
}

/* Airy's formula at normal incidence: Hecht, "Optics", section 9.7. */
TEST(a_film_reflects_as_a_lens_coating_does)
{
    const vec glass_f0 = {0.04F, 0.04F, 0.04F};
    const float ideal = sqrtf(1.5F);
    const float green = 550;
    CHECK_NEAR(thin_film_reflectance((thin_film){ideal, 0}, glass_f0, 1)[1], 0.04, 0.001);
    CHECK_NEAR(thin_film_reflectance((thin_film){ideal, green / 4 / ideal}, glass_f0, 1)[1], 0, 0.001);
    CHECK_NEAR(thin_film_reflectance((thin_film){2, green / 4 / 2}, glass_f0, 1)[1], pow(2.5 / 5.5, 2), 0.005);

    /* In a thick film nothing interferes, and the intensities of the reflections add up. */
    double top = 1.0 / 9;
    double bottom = 1.0 / 49;
    CHECK_NEAR(thin_film_reflectance((thin_film){2, 1e5F}, glass_f0, 1)[0],
               (top + bottom - 2 * top * bottom) / (1 - top * bottom), 1e-4);
}

/* Schott's data sheet gives N-BK7 an Abbe number of 64.17, and these indices at the lines C, d and F. */
TEST(crown_glass_disperses_as_its_data_sheet_says)
{
    const double indices[] = {1.51432, 1.51680, 1.52238};
    for (int channel = 0; channel < 3; channel++)
        CHECK_NEAR(bsdf_dispersed_ior(1.5168F, 20 / 64.17F, channel), indices[channel], 2e-4);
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

static vec random_direction(uint32_t *state)
{
    float u = random_next(state);
    return sample_cap(2, u, random_next(state));
}

static gesso_material random_two_lobes(uint32_t *state)
{
    gesso_material made = {.ior = 1 + random_next(state)};
    vec normal = random_direction(state);
    for (int i = 0; i < 3; i++) {
        made.base_color[i] = random_next(state);
        made.specular_color[i] = 2 * random_next(state);
        made.normal[i] = normal[i];
    }
    made.metallic = 2 * random_next(state) - 0.5F;
    made.roughness = 0.2F + random_next(state);
    made.specular = random_next(state);
    return made;
}

TEST(bsdfs_in_lanes_are_those_that_are_made_one_at_a_time)
{
    enum { COUNT = 501 };
    const bsdf_tables *shared = tables();
    uint32_t state = 1;
    gesso_material *materials = keep(g_new(gesso_material, COUNT));
    bsdf *made = keep(g_new(bsdf, COUNT));
    bsdf_task making[COUNT], evaluating[COUNT];
    vec values[COUNT];
    float pdfs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        materials[i] = random_two_lobes(&state);
        making[i] =
            (bsdf_task){&made[i], &materials[i], unit(random_direction(&state) + 0.9F * vec_from(materials[i].normal))};
        evaluating[i] = (bsdf_task){&made[i], NULL, random_direction(&state), &values[i], &pdfs[i]};
    }
    bsdf_make_several(shared, making, COUNT);
    bsdf_value_several(evaluating, COUNT);
    for (int i = 0; i < COUNT; i++) {
        bsdf alone;
        float pdf;
        bsdf_make(&alone, shared, &materials[i], making[i].direction, true);
        vec value = bsdf_value(&alone, evaluating[i].direction, &pdf);
        CHECK_NEAR(largest(absolute(values[i] - value)), 0, 1e-3 * (largest(value) + 0.01));
        CHECK_NEAR(pdfs[i], pdf, 1e-3 * (pdf + 0.01));
        CHECK_NEAR(largest(absolute(made[i].albedo - alone.albedo)), 0, 1e-4);
    }
}
