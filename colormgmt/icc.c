#include "colormgmt/icc.h"

#include "colormgmt/srgb.h"

#include <lcms2.h>
#include <math.h>
#include <string.h>

/* Places in a profile's header, from ICC.1, section 7.2. */
enum { HEADER_DATE = 24, HEADER_SIGNATURE = 36, HEADER_SIZE = 128 };

const char *const icc_intent_names[] = {"perceptual", "relative", "saturation", "absolute", NULL};

static const char *const model_names[] = {[COLOR_RGB] = "RGB", [COLOR_GREY] = "grey", [COLOR_CMYK] = "CMYK"};

/* Reference-counted, because a profile's transforms need its context. */
struct icc_profile {
    cmsContext context;
    cmsHPROFILE handle;
    GBytes *bytes;
    char *name, *first_error;
    color_model model;
};

struct icc_transform {
    icc_profile *profile;
    cmsHTRANSFORM handle;
};

static void keep_first_error(cmsContext context, cmsUInt32Number code G_GNUC_UNUSED, const char *text)
{
    icc_profile *self = cmsGetContextUserData(context);
    if (!self->first_error)
        self->first_error = g_utf8_make_valid(text, -1);
}

static bool broken(const icc_profile *self, const char *otherwise, GError **error)
{
    return FAIL(error, GESSO_ERROR_INVALID, "%s: broken ICC profile: %s", self->name,
                self->first_error ? self->first_error : otherwise);
}

static bool read_header(icc_profile *self, GError **error)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(self->bytes, &size);
    if (size < HEADER_SIZE || memcmp(data + HEADER_SIGNATURE, "acsp", 4) != 0)
        return FAIL(error, GESSO_ERROR_INVALID, "%s: %s", self->name,
                    size ? "not an ICC profile" : "the file is empty");
    if (((size_t)data[0] << 24 | (size_t)data[1] << 16 | (size_t)data[2] << 8 | data[3]) > size)
        return broken(self, "it is cut short", error);
    self->handle = cmsOpenProfileFromMemTHR(self->context, data, (cmsUInt32Number)size);
    if (!self->handle)
        return broken(self, "its header can't be read", error);
    cmsColorSpaceSignature space = cmsGetColorSpace(self->handle);
    cmsProfileClassSignature kind = cmsGetDeviceClass(self->handle);
    self->model = space == cmsSigCmykData ? COLOR_CMYK : space == cmsSigGrayData ? COLOR_GREY : COLOR_RGB;
    if ((self->model == COLOR_RGB && space != cmsSigRgbData) || kind == cmsSigLinkClass ||
        kind == cmsSigNamedColorClass)
        return FAIL(error, GESSO_ERROR_INVALID, "%s: not the profile of an RGB, grey or CMYK device", self->name);

    /* lcms2 reads tags when it needs them, so only this shows that they are whole. */
    g_autoptr(icc_transform) trial = icc_transform_new(self, ICC_TO_LIGHT, (icc_rendering){0}, error);
    return trial != NULL;
}

icc_profile *icc_open(GBytes *bytes, const char *name, GError **error)
{
    g_autoptr(icc_profile) self = g_atomic_rc_box_new0(icc_profile);
    self->bytes = g_bytes_ref(bytes);
    self->name = g_strdup(name);
    self->context = cmsCreateContext(NULL, self);
    cmsSetLogErrorHandlerTHR(self->context, keep_first_error);
    return read_header(self, error) ? g_steal_pointer(&self) : NULL;
}

static void clear_profile(void *data)
{
    icc_profile *self = data;
    if (self->handle)
        cmsCloseProfile(self->handle);
    cmsDeleteContext(self->context);
    g_bytes_unref(self->bytes);
    g_free(self->name);
    g_free(self->first_error);
}

void icc_close(icc_profile *profile)
{
    g_atomic_rc_box_release_full(profile, clear_profile);
}

color_model icc_model(const icc_profile *profile)
{
    return profile->model;
}

GBytes *icc_bytes(const icc_profile *profile)
{
    return profile->bytes;
}

bool icc_is_reversible(const icc_profile *profile, int intent)
{
    return cmsIsIntentSupported(profile->handle, (cmsUInt32Number)intent, LCMS_USED_AS_OUTPUT) ||
           cmsIsTag(profile->handle, cmsSigBToA0Tag);
}

static const cmsToneCurve *curve_of(const icc_profile *profile, int channel)
{
    return cmsReadTag(profile->handle,
                      (cmsTagSignature[]){cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag}[channel]);
}

bool icc_matrix(const icc_profile *profile, int intent, color_matrix *to_light)
{
    static const cmsTagSignature colorants[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};
    if (profile->model != COLOR_RGB || intent == ICC_ABSOLUTE || cmsIsTag(profile->handle, cmsSigAToB0Tag) ||
        cmsIsTag(profile->handle, cmsSigDToB0Tag))
        return false;
    color_matrix xyz;
    for (int c = 0; c < 3; c++) {
        const cmsCIEXYZ *primary = cmsReadTag(profile->handle, colorants[c]);
        if (!primary || !curve_of(profile, c))
            return false;
        xyz.rows[0][c] = primary->X;
        xyz.rows[1][c] = primary->Y;
        xyz.rows[2][c] = primary->Z;
    }
    *to_light = color_product(color_inverse(color_rec709_to_connection()), xyz);
    if (color_matrices_agree(*to_light, color_scaling(1), 6e-4)) /* Profiles of sRGB differ by their rounding. */
        *to_light = color_scaling(1);
    return color_matrix_is_usable(*to_light);
}

/* `gamma` 0 is the sRGB curve. */
static cmsHPROFILE make_profile(cmsContext context, const color_primaries *p, double gamma)
{
    const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsToneCurve *curve = gamma > 0 ? cmsBuildGamma(context, gamma) : cmsBuildParametricToneCurve(context, 4, srgb);
    cmsCIExyYTRIPLE primaries = {{p->red[0], p->red[1], 1}, {p->green[0], p->green[1], 1}, {p->blue[0], p->blue[1], 1}};
    cmsHPROFILE profile = cmsCreateRGBProfileTHR(context, &(cmsCIExyY){p->white[0], p->white[1], 1}, &primaries,
                                                 (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

icc_transform *icc_transform_new(icc_profile *profile, icc_direction direction, icc_rendering how, GError **error)
{
    /* With no colour space named, inks run to 1 like all else, not to 100. */
    cmsUInt32Number channels = (cmsUInt32Number[]){[COLOR_RGB] = 3, [COLOR_GREY] = 1, [COLOR_CMYK] = 4}[profile->model];
    cmsUInt32Number formats[] = {FLOAT_SH(1U) | CHANNELS_SH(channels) | EXTRA_SH(4 - channels) | BYTES_SH(4U),
                                 TYPE_RGBA_FLT};
    cmsHPROFILE ends[] = {profile->handle, make_profile(profile->context, &color_rec709, 1)};
    int from = direction == ICC_FROM_LIGHT;
    cmsHTRANSFORM handle = cmsCreateTransformTHR(
        profile->context, ends[from], formats[from], ends[!from], formats[!from], (cmsUInt32Number)how.intent,
        cmsFLAGS_NOCACHE | (how.black_point ? cmsFLAGS_BLACKPOINTCOMPENSATION : 0));
    cmsCloseProfile(ends[1]);
    if (!handle) {
        broken(profile, "it lacks a tag that it needs", error);
        return NULL;
    }
    return g_memdup2(&(icc_transform){g_atomic_rc_box_acquire(profile), handle}, sizeof(icc_transform));
}

void icc_transform_apply(void *transform, float (*pixels)[4], size_t count)
{
    cmsDoTransform(((icc_transform *)transform)->handle, pixels, pixels, (cmsUInt32Number)count);
}

void icc_transform_free(void *transform)
{
    icc_transform *self = transform;
    cmsDeleteTransform(self->handle);
    icc_close(self->profile);
    g_free(self);
}

static void decode_curves(void *profile, float (*pixels)[4], size_t count)
{
    for (int c = 0; c < 3; c++) {
        const cmsToneCurve *curve = curve_of(profile, c);
        for (size_t i = 0; i < count; i++)
            pixels[i][c] = cmsEvalToneCurveFloat(curve, pixels[i][c]);
    }
}

/* By bisection, because lcms2 reverses a table only to 12 bits, which shows near black. */
static void encode_curves(void *profile, float (*pixels)[4], size_t count)
{
    for (int c = 0; c < 3; c++) {
        const cmsToneCurve *curve = curve_of(profile, c);
        bool same = c > 0 && curve == curve_of(profile, c - 1);
        bool falls = cmsIsToneCurveDescending(curve);
        for (size_t i = 0; i < count; i++) {
            float code = 0.5F;
            for (int bit = 2; bit <= 22 && !same; bit++)
                code += ldexpf((cmsEvalToneCurveFloat(curve, code) < pixels[i][c]) != falls ? 1 : -1, -bit);
            pixels[i][c] = same ? pixels[i][c - 1] : code;
        }
    }
}

static bool has_linear_curves(const icc_profile *profile)
{
    return cmsIsToneCurveLinear(curve_of(profile, 0)) && cmsIsToneCurveLinear(curve_of(profile, 1)) &&
           cmsIsToneCurveLinear(curve_of(profile, 2));
}

/* The greys of the connection space are those of light, but for rounding. */
static void decode_greys(void *transform, float (*pixels)[4], size_t count)
{
    icc_transform_apply(transform, pixels, count);
    for (size_t i = 0; i < count; i++)
        pixels[i][0] = pixels[i][2] = pixels[i][1];
}

bool icc_add_decoding(color_chain *chain, icc_profile *profile, color_model model, GError **error)
{
    color_matrix matrix;
    if (profile->model != model && !(model == COLOR_GREY && profile->model == COLOR_RGB))
        return FAIL(error, GESSO_ERROR_INVALID, "%s: it is for %s, and the pixels are %s", profile->name,
                    model_names[profile->model], model_names[model]);
    if (icc_matrix(profile, ICC_PERCEPTUAL, &matrix)) {
        if (!has_linear_curves(profile)) /* Without a table, floats may exceed 1. */
            color_chain_add_table(chain, decode_curves, profile);
        color_chain_add_matrix(chain, matrix);
        return true;
    }
    g_autoptr(icc_transform) transform =
        icc_transform_new(profile, ICC_TO_LIGHT, (icc_rendering){ICC_PERCEPTUAL, false}, error);
    if (!transform)
        return false;
    if (profile->model == COLOR_GREY) {
        color_chain_add_table(chain, decode_greys, transform);
    } else {
        color_step *step = color_chain_add(chain, COLOR_STEP_ICC, 0);
        step->object = g_steal_pointer(&transform);
        step->apply = icc_transform_apply;
        step->destroy = icc_transform_free;
    }
    return true;
}

typedef struct {
    color_chain to_light;
    color_function *function;
    void *user;
} cube_source;

static void light_then_function(void *data, float (*pixels)[4], size_t count)
{
    const cube_source *self = data;
    color_steps_apply(self->to_light.steps, self->to_light.count, pixels, count);
    self->function(self->user, pixels, count);
}

color_step *icc_add_cube(color_chain *chain, color_matrix to_light, int side, color_function *function, void *user)
{
    cube_source source = {{0}, function, user};
    color_chain_add(&source.to_light, COLOR_STEP_SRGB_DECODE, 0);
    color_chain_add_matrix(&source.to_light, to_light);

    color_chain_add_matrix(chain, color_inverse(to_light));
    color_chain_add(chain, COLOR_STEP_SRGB_ENCODE, 0);
    color_step *cube = color_chain_add_cube(chain, side, light_then_function, &source);
    color_chain_clear(&source.to_light);
    return cube;
}

bool icc_add_encoding(color_chain *chain, icc_profile *profile, icc_rendering how, color_matrix to_light,
                      GError **error)
{
    color_matrix matrix;
    if (profile->model != COLOR_RGB || !icc_is_reversible(profile, how.intent))
        return FAIL(error, GESSO_ERROR_INVALID,
                    "%s: an output profile must be RGB, and convert both ways; this one is %s", profile->name,
                    profile->model == COLOR_RGB ? "for input only" : model_names[profile->model]);
    if (icc_matrix(profile, how.intent, &matrix)) {
        color_chain_add_matrix(chain, color_inverse(matrix));
        color_chain_add_table(chain, encode_curves, profile);
        return true;
    }
    g_autoptr(icc_transform) transform = icc_transform_new(profile, ICC_FROM_LIGHT, how, error);
    return transform && icc_add_cube(chain, to_light, ICC_CUBE_SIDE, icc_transform_apply, transform);
}

static void set_text(cmsHPROFILE profile, cmsTagSignature tag, const char *text)
{
    cmsMLU *localized = cmsMLUalloc(NULL, 1);
    cmsMLUsetASCII(localized, "en", "US", text);
    cmsWriteTag(profile, tag, localized);
    cmsMLUfree(localized);
}

GBytes *icc_describe(const color_space *space)
{
    if (space->kind != COLOR_SRGB && space->kind != COLOR_POWER)
        return space->icc ? g_bytes_ref(space->icc) : NULL;
    bool srgb = space->kind == COLOR_SRGB;
    cmsHPROFILE profile = NULL;
    if (space->model == COLOR_GREY) {
        cmsToneCurve *curve = cmsBuildGamma(NULL, space->gamma);
        profile = cmsCreateGrayProfile(cmsD50_xyY(), curve);
        cmsFreeToneCurve(curve);
    } else {
        profile = make_profile(NULL, srgb ? &color_rec709 : &space->primaries, srgb ? 0 : space->gamma);
    }
    set_text(profile, cmsSigProfileDescriptionTag, srgb ? "sRGB" : space->gamma == 1 ? "Linear" : "Power law");
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile, NULL, &size);
    uint8_t *data = g_malloc(size);
    cmsSaveProfileToMem(profile, data, &size);
    cmsCloseProfile(profile);
    const uint8_t fixed_date[12] = {2000 >> 8, 2000 & 255, 0, 1, 0, 1}; /* 1 January 2000, in big-endian shorts. */
    memcpy(data + HEADER_DATE, fixed_date, sizeof fixed_date);
    return g_bytes_new_take(data, size);
}
