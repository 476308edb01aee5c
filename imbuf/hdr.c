/*
 * Reads and writes Radiance HDR, which has three 8-bit mantissas and a shared exponent for each pixel (Ward, "Real
 * Pixels", Graphics Gems II). Both of its run-length encodings are read.
 */
#include "imbuf/codecs.h"

#include <math.h>
#include <string.h>

enum { LONGEST_HEADER = 1 << 20, EXPONENT_BIAS = 128 + 8 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

static bool broken(const char *cause, GError **error)
{
    return FAIL(error, GESSO_ERROR_INVALID, "broken Radiance HDR: %s", cause);
}

/* The next line, which the caller frees, or NULL at the end. */
static char *next_line(cursor *in)
{
    const uint8_t *start = in->at;
    const uint8_t *end = memchr(start, '\n', (size_t)(in->end - start));
    in->at = end ? end + 1 : in->end;
    return end ? g_strchomp(g_strndup((const char *)start, (size_t)(end - start))) : NULL;
}

static color_space read_variables(cursor *in)
{
    color_space space = {0};
    for (bool more = true; more;) {
        g_autofree char *line = next_line(in);
        more = line && *line;
        if (more && strcmp(line, "FORMAT=32-bit_rle_xyze") == 0)
            space = color_space_linear(&color_cie_xyz);
        if (more && g_str_has_prefix(line, "PRIMARIES=") && space.kind == COLOR_AS_IS) {
            double n[8];
            char *next = strchr(line, '=') + 1;
            for (int i = 0; i < 8; i++)
                n[i] = g_ascii_strtod(next, &next);
            space = color_space_linear(&(color_primaries){{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}});
        }
    }
    return space;
}

static bool read_header(cursor *in, decoding *self, GError **error)
{
    static const char *const orientations[] = {"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    color_space space = read_variables(in);
    g_autofree char *line = next_line(in);
    g_auto(GStrv) parts =
        g_regex_split_simple("^([-+][XY]) +(\\d+) +([-+][XY]) +(\\d+)$", line ? line : "", G_REGEX_RAW, 0);
    g_autofree char *axes = g_strv_length(parts) > 4 ? g_strconcat(parts[1], parts[3], NULL) : NULL;
    for (self->orientation = 8; self->orientation > 0 && g_strcmp0(axes, orientations[self->orientation - 1]) != 0;)
        self->orientation--;
    if (self->orientation == 0)
        return broken("its header doesn't end in a size", error);
    if (!layered_set_color(self->image, imbuf_new(g_ascii_strtoll(parts[4], NULL, 10),
                                                  g_ascii_strtoll(parts[2], NULL, 10), 4, IMBUF_FLOAT, error)))
        return false;
    self->image->color->space = space;
    return true;
}

/* The newer encoding: each component by itself. A count above 128 is a run, and any other is followed by literals. */
static bool read_runs(cursor *in, uint8_t (*row)[4], size_t width)
{
    for (int c = 0; c < 4; c++) {
        for (size_t x = 0; x < width;) {
            size_t code = in->at < in->end ? *in->at++ : 0;
            size_t count = code > 128 ? code - 128 : code;
            size_t bytes = code > 128 ? 1 : count;
            if (count == 0 || count > width - x || bytes > (size_t)(in->end - in->at))
                return false;
            for (size_t i = 0; i < count; i++)
                row[x++][c] = in->at[code > 128 ? 0 : i];
            in->at += bytes;
        }
    }
    return true;
}

/*
 * The older encoding: whole pixels, where (1, 1, 1, n) repeats the last one. Further such pixels give higher bytes of
 * n.
 */
static bool read_flat(cursor *in, uint8_t (*row)[4], size_t width)
{
    for (size_t x = 0, shift = 0; x < width; in->at += 4) {
        if (in->end - in->at < 4)
            return false;
        bool repeats = x > 0 && shift < 24 && memcmp(in->at, "\1\1\1", 3) == 0;
        size_t count = repeats ? (size_t)in->at[3] << shift : 1;
        if (count > width - x)
            return false;
        for (; count > 0; count--, x++)
            memcpy(row[x], repeats ? row[x - 1] : in->at, 4);
        shift = repeats ? shift + 8 : 0;
    }
    return true;
}

bool hdr_decode(decoding *self, GError **error)
{
    cursor in = {self->data, self->data + MIN(self->size, LONGEST_HEADER)};
    if (!read_header(&in, self, error))
        return false;
    in.end = self->data + self->size;
    imbuf *pixels = self->image->color;
    size_t width = (size_t)pixels->width;
    g_autofree void *memory = g_malloc0_n(width, 4);
    uint8_t(*row)[4] = memory;
    for (int y = 0; y < pixels->height; y++) {
        bool runs = width >= 8 && width < 32768 && in.end - in.at >= 4 &&
                    memcmp(in.at, (uint8_t[]){2, 2, (uint8_t)(width >> 8), (uint8_t)width}, 4) == 0;
        in.at += runs ? 4 : 0;
        bool is_whole = runs ? read_runs(&in, row, width) : read_flat(&in, row, width);
        if (!is_whole)
            return broken("it is cut short, or a run is too long", error);
        float(*out)[4] = imbuf_row(pixels, y);
        for (size_t x = 0; x < width; x++) {
            float scale = row[x][3] ? ldexpf(1, row[x][3] - EXPONENT_BIAS) : 0;
            for (int c = 0; c < 4; c++)
                out[x][c] = c < 3 ? (float)row[x][c] * scale : 1;
        }
    }
    return true;
}

static void write_header(GString *file, const encoding *self)
{
    g_autofree const char **entries = plain_metadata(self->image);
    for (const char **entry = entries; *entry; entry += 2) {
        g_autofree char *line = g_strdelimit(g_strdup_printf("# %s: %s", entry[0], entry[1]), "\r\n", ' ');
        const char *end;
        g_utf8_validate_len(line, MIN(strlen(line), 120), &end); /* Readers in wide use take no longer line. */
        g_string_append_printf(file, "%.*s\n", (int)(end - line), line);
    }
    if (self->pixels->space.kind == COLOR_POWER) {
        const color_primaries *p = &self->pixels->space.primaries;
        const double *const points[] = {p->red, p->green, p->blue, p->white};
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(file, "PRIMARIES=");
        for (int i = 0; i < 8; i++)
            g_string_append_printf(file, "%s%c", g_ascii_formatd(number, sizeof number, "%.5f", points[i / 2][i % 2]),
                                   i < 7 ? ' ' : '\n');
    }
    g_string_append_printf(file, "FORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", self->pixels->height, self->pixels->width);
}

/* Rows are written without runs, which gain little on rendered images. */
GBytes *hdr_encode(const encoding *self, GError **error G_GNUC_UNUSED)
{
    GString *file = g_string_new("#?RADIANCE\n");
    write_header(file, self);
    size_t count = (size_t)self->pixels->width * (size_t)self->pixels->height;
    size_t start = file->len;
    uint8_t *out = (uint8_t *)g_string_set_size(file, start + 4 * count)->str + start;
    const float *light = self->pixels->pixels;
    for (size_t i = 0; i < count; i++, light += 3, out += 4) {
        float most = MIN(MAX(light[0], MAX(light[1], light[2])), 1e38F);
        int exponent;
        frexpf(most * (256 / 255.5F), &exponent); /* So that rounding can't reach 256. */
        float scale = most > 1e-32F ? ldexpf(1, 8 - exponent) : 0;
        for (int c = 0; c < 3; c++)
            out[c] = (uint8_t)MIN(lrintf(CLAMP(light[c], 0, most) * scale), 255);
        out[3] = scale > 0 ? (uint8_t)(exponent + 128) : 0;
    }
    return g_string_free_to_bytes(file);
}
