#include "colormgmt/proof.h"

#include <lcms2.h>
#include <math.h>
#include <string.h>

/* A colour is out of gamut beyond these: of a display's range, and in CIE 1976 units, which a press's tables err by. */
#define DISPLAY_TOLERANCE 0.002F
#define PRESS_TOLERANCE 5

/* For a profile that must be inverted by search. */
enum { SEARCHED_SIDE = 33, SEARCH_STEPS = 12, SWEEPS_PER_STEP = 8 };
#define INK_STEP 0.02F    /* For finite differences. */
#define CLOSE_ENOUGH 0.05 /* The sum of the errors in L*, a* and b*. */
#define DAMPING 100       /* Keeps an ink that has little effect from taking large steps. */

static void set_warning(color_step *step, const double *light, color_matrix from_light, float tolerance)
{
    step->data[0][3] = light ? tolerance : G_MAXFLOAT;
    double color[3] = {0};
    if (light)
        memcpy(color, light, sizeof color);
    color_apply(&from_light, color);
    for (int c = 0; c < 3; c++)
        step->data[0][c] = (float)color[c];
}

/* lcms2's float transforms don't clip a device of matrix and curves, and clipping is all that there is to show. */
static void add_clipping(color_chain *chain, color_matrix to_light, const double *warning)
{
    color_chain_add_matrix(chain, color_inverse(to_light));
    set_warning(color_chain_add(chain, COLOR_STEP_LIMIT, 1), warning, color_inverse(to_light), DISPLAY_TOLERANCE);
    color_chain_add_matrix(chain, to_light);
}

typedef struct {
    icc_transform *to_device, *to_light;        /* The user's intent, and back as it looks. */
    icc_transform *nearest_ink, *nearest_light; /* Colorimetric both ways, so that only a change of gamut shows. */
    color_matrix to_xyz;
    int inks;
} press;

static void to_lab(const press *self, const float *light, double lab[3])
{
    double xyz[3] = {light[0], light[1], light[2]};
    cmsCIELab result;
    color_apply(&self->to_xyz, xyz);
    cmsXYZ2Lab(cmsD50_XYZ(), &result, &(cmsCIEXYZ){xyz[0], xyz[1], xyz[2]});
    lab[0] = result.L;
    lab[1] = result.a;
    lab[2] = result.b;
}

/* The colour of `ink` in labs[0], and how it changes with each ink in the others. */
static void measure_slopes(const press *self, const float ink[4], double labs[5][3])
{
    float probes[5][4], steps[5];
    for (int i = 0; i <= self->inks; i++) {
        memcpy(probes[i], ink, sizeof probes[i]);
        if (i > 0) {
            steps[i] = ink[i - 1] < 0.5F ? INK_STEP : -INK_STEP;
            probes[i][i - 1] += steps[i];
        }
    }
    icc_transform_apply(self->nearest_light, probes, (size_t)self->inks + 1);
    for (int i = 0; i <= self->inks; i++) {
        to_lab(self, probes[i], labs[i]);
        for (int c = 0; c < 3 && i > 0; c++)
            labs[i][c] = (labs[i][c] - labs[0][c]) / steps[i];
    }
}

/* For a profile that says only how inks look: Newton's method, with each step solved one ink at a time, in bounds. */
static void search_inks(const press *self, float *pixel)
{
    double wanted[3], labs[5][3] = {{0}};
    float ink[4] = {0.5F, 0.5F, 0.5F, 0.2F};
    to_lab(self, pixel, wanted);
    for (int step = 0; step < SEARCH_STEPS; step++) {
        measure_slopes(self, ink, labs);
        double miss[3] = {wanted[0] - labs[0][0], wanted[1] - labs[0][1], wanted[2] - labs[0][2]};
        if (fabs(miss[0]) + fabs(miss[1]) + fabs(miss[2]) < CLOSE_ENOUGH)
            break;
        for (int turn = 0; turn < SWEEPS_PER_STEP * self->inks; turn++) {
            int i = turn % self->inks;
            const double *slope = labs[i + 1];
            double best = (slope[0] * miss[0] + slope[1] * miss[1] + slope[2] * miss[2]) /
                          (slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2] + DAMPING);
            double change = CLAMP(ink[i] + best, 0, 1) - ink[i];
            ink[i] += (float)change;
            for (int c = 0; c < 3; c++)
                miss[c] -= slope[c] * change;
        }
    }
    memcpy(pixel, ink, sizeof ink);
}

static void separate(const press *self, icc_transform *transform, float *pixel)
{
    if (transform)
        icc_transform_apply(transform, (float(*)[4])pixel, 1);
    else
        search_inks(self, pixel);
    for (int c = 0; c < 4; c++)
        pixel[c] = CLAMP(pixel[c], 0, 1);
}

/* Replaces colours by how they look in print. For a gamut warning, the fourth number gets the least CIE 1976 error. */
static void simulate_press(void *data, float (*pixels)[4], size_t count)
{
    const press *self = data;
    for (size_t i = 0; i < count; i++) {
        double wanted[3], got[3];
        float nearest[4];
        to_lab(self, memcpy(nearest, pixels[i], sizeof nearest), wanted);
        separate(self, self->to_device, pixels[i]);
        if (self->nearest_ink)
            separate(self, self->nearest_ink, nearest);
        else
            memcpy(nearest, pixels[i], sizeof nearest);
        icc_transform_apply(self->to_light, &pixels[i], 1);
        pixels[i][3] = 0;
        if (self->nearest_ink || !self->to_device) {
            icc_transform_apply(self->nearest_light, &nearest, 1);
            to_lab(self, nearest, got);
            pixels[i][3] = (float)hypot(hypot(wanted[0] - got[0], wanted[1] - got[1]), wanted[2] - got[2]);
        }
    }
}

static bool add_press(color_chain *chain, const color_proof *proof, color_matrix gamut, GError **error)
{
    icc_profile *device = proof->device;
    bool reversible = icc_is_reversible(device, proof->how.intent);
    icc_rendering looks = {proof->how.intent == ICC_ABSOLUTE ? ICC_ABSOLUTE : ICC_RELATIVE, false};
    icc_rendering nearest = {looks.intent, proof->how.black_point};
    g_autoptr(icc_transform) to_light = icc_transform_new(device, ICC_TO_LIGHT, looks, error);
    g_autoptr(icc_transform) nearest_light = to_light ? icc_transform_new(device, ICC_TO_LIGHT, nearest, error) : NULL;
    if (!nearest_light)
        return false;
    g_autoptr(icc_transform) to_device =
        reversible ? icc_transform_new(device, ICC_FROM_LIGHT, proof->how, error) : NULL;
    if (reversible && !to_device)
        return false;
    bool needs_nearest = reversible && proof->warning;
    g_autoptr(icc_transform) nearest_ink =
        needs_nearest ? icc_transform_new(device, ICC_FROM_LIGHT, nearest, error) : NULL;
    if (needs_nearest && !nearest_ink)
        return false;
    press self = {
        .to_device = to_device,
        .to_light = to_light,
        .nearest_ink = nearest_ink,
        .nearest_light = nearest_light,
        .to_xyz = color_rec709_to_connection(),
        .inks = icc_model(device) == COLOR_CMYK ? 4 : 3,
    };
    set_warning(icc_add_cube(chain, gamut, reversible ? ICC_CUBE_SIDE : SEARCHED_SIDE, simulate_press, &self),
                proof->warning, color_scaling(1), PRESS_TOLERANCE);
    return true;
}

bool color_add_proof(color_chain *chain, const color_proof *proof, color_matrix to_light, GError **error)
{
    color_matrix device;
    if (!icc_matrix(proof->device, proof->how.intent, &device))
        return add_press(chain, proof, to_light, error);
    add_clipping(chain, to_light, NULL);
    add_clipping(chain, device, proof->warning);
    return true;
}
