/* Reads PNG as 8- or 16-bit RGBA, through libspng, with its colour space, text and EXIF orientation. */
#include "imbuf/codecs.h"

#include <spng.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(spng_ctx, spng_ctx_free)

/* The four codes of the chunk cICP, which libspng doesn't know, or NULL. */
static const uint8_t *find_code_points(const decoding *self)
{
    enum { SIGNATURE = 8, HEADER = 8, CHECKSUM = 4, CODES = 4 };
    for (size_t at = SIGNATURE; at + HEADER + CODES <= self->size && memcmp(self->data + at + 4, "IDAT", 4) != 0;) {
        uint32_t length;
        memcpy(&length, self->data + at, sizeof length);
        if (GUINT32_FROM_BE(length) == CODES && memcmp(self->data + at + 4, "cICP", 4) == 0)
            return self->data + at + HEADER;
        at += HEADER + (size_t)GUINT32_FROM_BE(length) + CHECKSUM;
    }
    return NULL;
}

/* The codes are ITU-T H.273's. A camera's curve is shown as BT.1886 says. False for any that is left out here. */
static bool read_code_points(const uint8_t codes[4], color_space *space)
{
    enum { PRIMARIES, CURVE, MATRIX, IS_FULL_RANGE, SRGB_CURVE = 13 };
    const color_primaries *const primaries[] = {
        [1] = &color_rec709, [9] = &color_rec2020, [10] = &color_cie_xyz, [12] = &color_p3_d65};
    static const double gammas[] = {
        [1] = 2.4, [4] = 2.2, [5] = 2.8, [6] = 2.4, [8] = 1, [SRGB_CURVE] = 2.4, [14] = 2.4, [15] = 2.4};
    if (codes[PRIMARIES] >= G_N_ELEMENTS(primaries) || !primaries[codes[PRIMARIES]] ||
        codes[CURVE] >= G_N_ELEMENTS(gammas) || gammas[codes[CURVE]] == 0 || codes[MATRIX] != 0 ||
        !codes[IS_FULL_RANGE])
        return false;
    space->kind = codes[CURVE] == SRGB_CURVE ? COLOR_SRGB : COLOR_POWER;
    space->gamma = gammas[codes[CURVE]];
    space->primaries = *primaries[codes[PRIMARIES]];
    return true;
}

/* In the order of precedence of PNG's third edition: cICP, iCCP, sRGB, and then gAMA with cHRM. */
static void read_space(spng_ctx *reader, const decoding *self, imbuf *pixels)
{
    const uint8_t *codes = find_code_points(self);
    if (codes && read_code_points(codes, &pixels->space))
        return;
    if (codes && self->options->warnings && !self->options->untagged)
        g_ptr_array_add(self->options->warnings, g_strdup_printf("a PNG's cICP of %d, %d, %d, %d is not read, so its "
                                                                 "colours may be wrong; name its space in color.inputs",
                                                                 codes[0], codes[1], codes[2], codes[3]));
    struct spng_iccp profile;
    struct spng_chrm c;
    uint8_t intent;
    double gamma;
    if (spng_get_iccp(reader, &profile) == 0) {
        tag_with_icc(pixels, profile.profile, profile.profile_len);
    } else if (spng_get_srgb(reader, &intent) != 0) {
        if (spng_get_gama(reader, &gamma) == 0 && gamma > 0) {
            pixels->space.kind = COLOR_POWER;
            pixels->space.gamma = 1 / gamma;
        }
        if (spng_get_chrm(reader, &c) == 0)
            pixels->space.primaries = (color_primaries){
                {c.red_x, c.red_y}, {c.green_x, c.green_y}, {c.blue_x, c.blue_y}, {c.white_point_x, c.white_point_y}};
    }
}

static void read_text(spng_ctx *reader, layered_image *image)
{
    uint32_t count = 0;
    spng_get_text(reader, NULL, &count);
    g_autofree struct spng_text *entries = g_new(struct spng_text, count);
    for (uint32_t i = 0; i < count && (i || spng_get_text(reader, entries, &count) == 0); i++)
        layered_set_text(image, entries[i].keyword, entries[i].text);
}

static bool broken(int code, GError **error)
{
    return FAIL(error, GESSO_ERROR_INVALID, "broken PNG: %s",
                code == SPNG_IO_EOF ? "it is cut short" : spng_strerror(code));
}

static imbuf_type type_of(const struct spng_ihdr *header)
{
    return header->bit_depth == 16 ? IMBUF_SHORT : IMBUF_BYTE;
}

static int format_of(const struct spng_ihdr *header)
{
    return header->bit_depth == 16 ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
}

static bool read_whole(spng_ctx *reader, const struct spng_ihdr *header, decoding *self, GError **error)
{
    if (!layered_set_color(self->image, imbuf_new(header->width, header->height, 4, type_of(header), error)))
        return false;
    const imbuf *pixels = self->image->color;
    size_t size = (size_t)header->width * header->height * imbuf_pixel_size(pixels);
    int result = spng_decode_image(reader, pixels->pixels, size, format_of(header), SPNG_DECODE_TRNS);
    return result == 0 || broken(result, error);
}

static bool read_rows(spng_ctx *reader, const struct spng_ihdr *header, decoding *self, GError **error)
{
    if (!decoding_start_rows(self, header->width, header->height, type_of(header), error))
        return false;
    size_t row_size = header->width * imbuf_pixel_size(self->image->color);
    int result = spng_decode_image(reader, NULL, 0, format_of(header), SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE);
    for (int y = 0; result == 0; y++) {
        result = spng_decode_row(reader, decoding_row(self, y), row_size);
        if (result == 0 || result == SPNG_EOI) /* The last row gives the second. */
            decoding_end_row(self);
    }
    return result == SPNG_EOI || broken(result, error);
}

bool png_decode(decoding *self, GError **error)
{
    g_autoptr(spng_ctx) reader = spng_ctx_new(0);
    struct spng_ihdr header;
    spng_set_png_buffer(reader, self->data, self->size);
    spng_set_chunk_limits(reader, ICC_MAX_BYTES, ICC_MAX_BYTES);
    int result = spng_get_ihdr(reader, &header);
    if (result != 0)
        return broken(result, error);
    bool goes_by_rows = !header.interlace_method && decoding_will_shrink(self, header.width, header.height);
    if (!(goes_by_rows ? read_rows : read_whole)(reader, &header, self, error))
        return false;
    imbuf *pixels = self->image->color;

    enum { HAS_COLOR = 2, HAS_ALPHA = 4 };
    struct spng_trns transparency;
    struct spng_exif exif;
    read_space(reader, self, pixels);
    if (self->options->with_text)
        read_text(reader, self->image);
    pixels->space.model = header.color_type & HAS_COLOR ? COLOR_RGB : COLOR_GREY;
    self->image->has_alpha = header.color_type & HAS_ALPHA || spng_get_trns(reader, &transparency) == 0;
    if (spng_get_exif(reader, &exif) == 0)
        self->orientation = exif_orientation((const uint8_t *)exif.data, exif.length);
    return true;
}
