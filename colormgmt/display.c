#include "colormgmt/display.h"

#include <math.h>
#include <string.h>

const char *const color_view_names[] = {"standard", "raw", "agx", "pbr_neutral", NULL};

/*
 * Troy Sobotka's AgX, with the primaries and the curve that Eary Chow gave it for Blender. It spans these stops below
 * and above middle grey.
 */
#define AGX_GREY 0.18
#define AGX_BELOW 10.0
#define AGX_ABOVE 6.5

static double agx_curve(double of_white)
{
    const double slope = 2.4;
    const double hardness = 1.5;
    const double gamma = 2.4;
    const double pivot = pow(AGX_GREY, 1 / gamma);
    double stops = MAX(log2(of_white) + AGX_ABOVE, -AGX_BELOW);
    double rise = slope * stops / (AGX_BELOW + AGX_ABOVE);
    double room = stops < 0 ? pivot : 1 - pivot;
    double last_rise = slope * (stops < 0 ? AGX_BELOW : AGX_ABOVE) / (AGX_BELOW + AGX_ABOVE);
    double bend = pow(fabs(rise) / room, hardness) - pow(fabs(rise) / last_rise, hardness);
    return pow(MAX(pivot + rise / pow(1 + bend, 1 / hardness), 0), gamma);
}

static void agx_curves(void *unused G_GNUC_UNUSED, float (*greys)[4], size_t count)
{
    for (size_t i = 0; i < count; i++)
        greys[i][0] = greys[i][1] = greys[i][2] = (float)agx_curve(greys[i][0]);
}

static void add_agx(color_chain *chain)
{
    const color_matrix inset = {{{0.544908137, 0.373779460, 0.081384977},
                                 {0.140440059, 0.754109599, 0.105433585},
                                 {0.088827412, 0.178877125, 0.732250000}}};
    const color_matrix outset = {{{1.964550960, -0.855858451, -0.108867108},
                                  {-0.299322434, 1.326451074, -0.027084021},
                                  {-0.164368338, -0.238224641, 1.402665347}}};
    color_chain_add_matrix(chain, color_product(color_scaling(1 / (AGX_GREY * exp2(AGX_ABOVE))), inset));
    color_chain_add_table(chain, agx_curves, NULL);
    color_chain_add_matrix(chain, outset);
}

static color_space space_of(const icc_profile *profile)
{
    return profile ? (color_space){.kind = COLOR_ICC, .icc = g_bytes_ref(icc_bytes(profile))}
                   : (color_space){.kind = COLOR_SRGB};
}

/* Appends the steps from display-linear Rec. 709 to the output's numbers. */
static bool add_proof_and_encoding(color_display *self, const color_display_desc *desc, icc_profile *output,
                                   const color_working *working, GError **error)
{
    color_matrix gamut = color_scaling(1);
    if (output && !icc_matrix(output, ICC_RELATIVE, &gamut))
        gamut = color_to_rec709(&working->primaries);
    icc_rendering how = desc->proof.how;
    if (desc->proof.device) {
        how = (icc_rendering){ICC_RELATIVE, false};
        if (!color_add_proof(&self->chain, &desc->proof, gamut, error))
            return false;
    }
    self->space = space_of(output);
    if (!output) {
        color_chain_add(&self->chain, COLOR_STEP_SRGB_ENCODE, 0);
        return true;
    }
    return icc_add_encoding(&self->chain, output, how, gamut, error);
}

static bool add_ocio(color_display *self, const color_display_desc *desc, const color_working *working, GError **error)
{
    bool is_data;
    if (!ocio_add_view(&self->chain, working->ocio, desc->ocio.display, desc->ocio.view, desc->ocio.look, &is_data,
                       error))
        return false;
    video_tags named = video_tags_of_display_name(desc->ocio.display);
    bool is_srgb = strcmp(named.primaries, "bt709") == 0 && strcmp(named.transfer, "iec61966-2-1") == 0;
    icc_profile *shown = desc->ocio.profile;
    bool known = shown || is_srgb;
    bool converted = desc->output || desc->proof.device;
    if (is_data || !converted) {
        self->space = known && !is_data ? space_of(shown) : (color_space){0};
        self->named = known || is_data ? (video_tags){0} : named;
        return true;
    }
    color_matrix unused;
    if (!known || (shown && !icc_matrix(shown, ICC_RELATIVE, &unused)))
        return FAIL(
            error, GESSO_ERROR_INVALID,
            "to convert or proof what display '%s' shows, set color.ocio.display_profile to an ICC profile of it "
            "that has a matrix and curves",
            desc->ocio.display);
    if (!shown) {
        color_chain_add(&self->chain, COLOR_STEP_LIMIT, 1)->data[0][3] = G_MAXFLOAT;
        color_chain_add(&self->chain, COLOR_STEP_SRGB_DECODE, 0);
    }
    return (!shown || icc_add_decoding(&self->chain, shown, COLOR_RGB, error)) &&
           add_proof_and_encoding(self, desc, desc->output ? desc->output : shown, working, error);
}

bool color_display_finish(color_display *display, const color_display_desc *desc, const color_working *working,
                          GError **error)
{
    if (!working->linear || desc->view == COLOR_VIEW_RAW) {
        display->space = color_working_space(working);
        return true;
    }
    if (desc->view == COLOR_VIEW_OCIO)
        return add_ocio(display, desc, working, error);
    color_chain_add_matrix(&display->chain, color_to_rec709(&working->primaries));
    if (desc->view == COLOR_VIEW_AGX)
        add_agx(&display->chain);
    if (desc->view == COLOR_VIEW_NEUTRAL)
        color_chain_add(&display->chain, COLOR_STEP_NEUTRAL, 0);
    return add_proof_and_encoding(display, desc, desc->output, working, error);
}

video_tags color_display_video_tags(const color_display *display)
{
    return display->named.primaries ? display->named : video_tags_of_space(&display->space);
}

void color_display_clear(color_display *display)
{
    color_chain_clear(&display->chain);
    color_space_clear(&display->space);
    display->named = (video_tags){0};
}
