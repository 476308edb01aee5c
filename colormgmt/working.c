#include "colormgmt/working.h"

#include "colormgmt/icc.h"
#include "colormgmt/srgb.h"

color_space color_working_space(const color_working *working)
{
    return working->linear ? color_space_linear(&working->primaries) : (color_space){.kind = COLOR_SRGB};
}

color_matrix color_working_from_rec709(const color_working *working)
{
    color_matrix matrix = color_inverse(color_to_rec709(&working->primaries));
    return !working->linear || color_matrices_agree(matrix, color_scaling(1), 1e-9) ? color_scaling(1) : matrix;
}

static bool add_to_light(color_chain *chain, const color_space *space, GError **error)
{
    if (space->kind == COLOR_ICC) {
        g_autoptr(icc_profile) profile =
            icc_open(space->icc, space->name ? space->name : "its embedded profile", error);
        return profile && icc_add_decoding(chain, profile, space->model, error);
    }
    color_matrix matrix = color_to_rec709(color_space_primaries(space));
    if (!color_matrix_is_usable(matrix))
        return FAIL(error, GESSO_ERROR_INVALID, "its chromaticities span no gamut");
    if (space->kind == COLOR_SRGB)
        color_chain_add(chain, COLOR_STEP_SRGB_DECODE, 0);
    else
        color_chain_add_power(chain, (double[]){space->gamma, space->gamma, space->gamma});
    color_chain_add_matrix(chain, matrix);
    return true;
}

bool color_add_decoding(color_chain *chain, const color_space *space, const color_working *working, GError **error)
{
    if (space->kind == COLOR_AS_IS || (!working->linear && space->model != COLOR_CMYK))
        return true;
    if (space->kind == COLOR_NAMED && !working->ocio)
        return FAIL(
            error, GESSO_ERROR_INVALID,
            "its colour space '%s' is not known: set color.ocio.config to a config that has it, or say what the "
            "file holds under color.inputs",
            space->name);
    if (space->kind == COLOR_NAMED)
        return ocio_add_decoding(chain, working->ocio, space->name, error);
    if (!add_to_light(chain, space, error))
        return false;
    if (working->linear)
        color_chain_add_matrix(chain, color_working_from_rec709(working));
    else
        color_chain_add(chain, COLOR_STEP_SRGB_ENCODE, 0); /* Inks can't be taken for codes. */
    return true;
}

void color_decode_swatch(const color_working *working, double rgb[3])
{
    color_matrix matrix = color_working_from_rec709(working);
    for (int c = 0; c < 3 && working->linear; c++)
        rgb[c] = srgb_decode(rgb[c]);
    color_apply(&matrix, rgb);
}
