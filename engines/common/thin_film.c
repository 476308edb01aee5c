#include "engines/common/thin_film.h"

#define MAX_BASE_F0 0.9999F /* A reflectance of 1 would be an infinite index of refraction. */
#define MAX_FILM_IOR 100
#define MAX_THICKNESS 1e6F /* A millimetre, far past the last trace of interference. */

enum { INTERFERENCE_ORDERS = 2 }; /* Later terms of Airy's sum are too weak to see. */

/*
 * Belcour and Barla's fit of the CIE's matching functions by Gaussians over the wave number, in units of 1/µm. The
 * lanes are X, Y, Z, and the second peak of X. An area is its Gaussian's integral, over that of Y.
 */
static const vec peak_areas = {0.8466F, 1.0002F, 1.0011F, 0.1539F};
static const vec peak_wave_numbers = {1.6810F, 1.7953F, 2.2084F, 2.2399F};
static const vec peak_variances = {4.3278e-3F, 9.3046e-3F, 6.6121e-3F, 4.5282e-3F};

/* The columns of the matrix from XYZ to linear Rec. 709. */
static const vec to_rec709[3] = {{3.2404542F, -0.9692660F, 0.0556434F},
                                 {-1.5371385F, 1.8760108F, -0.2040259F},
                                 {-0.4985314F, 0.0415560F, 1.0572252F}};

/* The Fresnel reflectance of the boundary between two indices of refraction. */
static float schlick(float ior, float other_ior, float cosine)
{
    float amplitude = (ior - other_ior) / (ior + other_ior);
    float f0 = amplitude * amplitude;
    float x = 1 - cosine;
    return f0 + (1 - f0) * x * x * x * x * x;
}

/* The colour of the spectrum cos(2 pi path / wavelength), for a path in micrometres. `signs` multiply X, Y and Z. */
static vec fringe_color(float path, vec signs)
{
    float phase = 2 * PI * path;
    vec peaks = peak_areas;
    for (int i = 0; i < 4; i++)
        peaks[i] *= cosf(peak_wave_numbers[i] * phase) * expf(-peak_variances[i] * phase * phase);
    vec xyz = (vec){peaks[0] + peaks[3], peaks[1], peaks[2]} * signs;
    vec color = to_rec709[0] * xyz[0] + to_rec709[1] * xyz[1] + to_rec709[2] * xyz[2];

    /* A reflectance that is the same at all wavelengths must be grey. */
    vec flat_spectrum = with_last(to_rec709[0] + to_rec709[1] + to_rec709[2], 1);
    return color / flat_spectrum;
}

vec thin_film_reflectance(thin_film film, vec base_f0, float cosine)
{
    float ior = clamp(film.ior, 1, MAX_FILM_IOR);
    float cos_inside = sqrtf(most(1 - (1 - cosine * cosine) / (ior * ior), 0));
    float top = schlick(1, ior, cosine);
    float entering = 1 - top;

    vec from_below = {0};  /* All light that comes back out of the film, if it did not interfere. */
    vec round_trip = {0};  /* The amplitude that is left after a reflection at each of the film's sides. */
    vec phase_signs = {0}; /* A reflection off a lower index and one off a higher differ by half a wave. */
    for (int c = 0; c < 3; c++) {
        float amplitude = sqrtf(clamp(base_f0[c], 0, MAX_BASE_F0));
        float base_ior = (1 + amplitude) / (1 - amplitude);
        float bottom = schlick(ior, base_ior, cos_inside);
        float both = least(top * bottom, MAX_BASE_F0);
        from_below[c] = entering * entering * bottom / (1 - both);
        round_trip[c] = sqrtf(both);
        phase_signs[c] = base_ior < ior ? 1 : -1;
    }

    const float micrometres_per_nanometre = 1e-3F;
    float path_difference = 2 * ior * least(film.thickness, MAX_THICKNESS) * micrometres_per_nanometre * cos_inside;
    vec reflectance = top + from_below;
    vec coefficient = from_below - entering;
    vec signs = {1, 1, 1};
    for (int order = 1; order <= INTERFERENCE_ORDERS; order++) {
        coefficient *= round_trip;
        signs *= phase_signs;
        reflectance += 2 * coefficient * fringe_color((float)order * path_difference, signs);
    }
    return with_last(clamped(reflectance, 1), 0);
}
