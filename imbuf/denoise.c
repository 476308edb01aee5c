#include "imbuf/denoise.h"

#include "base/threads.h"
#include "imbuf/access.h"

#include <dlfcn.h>
#include <string.h>

enum { ALPHA = 3 };

/* A square of 5 x 5 equal pixels counts as free of noise. Chance hardly ever makes one. */
enum { FLAT_RADIUS = 2 };

/* A sharp outline is at most this far from a flat area on each side. The pixel filter spreads it over three pixels. */
enum { OUTLINE_RADIUS = 4 };

/* What is known about a pixel. Each kind of mark is one bit of a byte. */
enum {
    FLAT_COLOR = 1 << 0,
    FLAT_OPAQUE = 1 << 1,
    FLAT_CLEAR = 1 << 2,
    NEAR_OPAQUE = 1 << 3,
    NEAR_CLEAR = 1 << 4,
};

typedef struct {
    const denoise_options *options;
    size_t pixel_count;
    imbuf *pixels;          /* RGBA floats. */
    imbuf *albedo, *normal; /* Three floats each, or NULL. */
    imbuf *scratch;         /* Likewise, for what the module works on. */
    imbuf *marks;
} denoising;

static void denoising_clear(denoising *self)
{
    imbuf_free(self->pixels);
    imbuf_free(self->albedo);
    imbuf_free(self->normal);
    imbuf_free(self->scratch);
    imbuf_free(self->marks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(denoising, denoising_clear)

const denoiser_module *denoiser_load(const char *home, GError **error)
{
    g_autofree char *path = g_build_filename(home, DENOISER_MODULE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID,
                    "this Gesso was built without Open Image Denoise: run scripts/build with micromamba or conda on "
                    "the path, or configure with --with-oidn=PREFIX");
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const denoiser_module *module = library ? dlsym(library, DENOISER_SYMBOL) : NULL;
    if (!module)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "Open Image Denoise does not load: %s", dlerror());
    return module;
}

/* Collects three channels into one image, from `least` to 1. `*guide` stays NULL if any of them is missing. */
static bool read_guide(const denoising *self, const char *const names[3], float least, imbuf **guide, GError **error)
{
    int width = self->pixels->width;
    int height = self->pixels->height;
    image_channel channels[3];
    for (int c = 0; c < 3; c++) {
        channels[c] = layered_channel(self->options->guides, names[c]);
        if (!channels[c].pixels || channels[c].pixels->width != width || channels[c].pixels->height != height)
            return true;
    }
    *guide = imbuf_new(width, height, 3, IMBUF_FLOAT, error);
    for (size_t c = 0; *guide && c < 3; c++) {
        size_t stride = (size_t)channels[c].pixels->channels;
        g_autofree float *stored = g_new(float, stride *(size_t)width);
        for (int y = 0; y < height; y++) {
            imbuf_read_row(channels[c].pixels, y, stored);
            imbuf_make_finite(stored, stride * (size_t)width);
            float *row = imbuf_row(*guide, y);
            for (size_t x = 0; x < (size_t)width; x++)
                row[3 * x + c] = CLAMP(stored[stride * x + channels[c].index], least, 1);
        }
    }
    return *guide != NULL;
}

static rect square_around(const imbuf *image, int x, int y, int radius)
{
    return rect_intersect(rect_grow((rect){x, y, x + 1, y + 1}, radius, radius),
                          (rect){0, 0, image->width, image->height});
}

static void mark_square(imbuf *marks, rect square, uint8_t bits)
{
    for (int y = square.y0; bits && y < square.y1; y++) {
        uint8_t *row = imbuf_row(marks, y);
        for (int x = square.x0; x < square.x1; x++)
            row[x] |= bits;
    }
}

/* The kinds of flat area that a square is. Opaque black is none, since in a dim corner many pixels find no light. */
static uint8_t flatness_of(const imbuf *pixels, rect square, const float center[4])
{
    bool is_opaque_black = center[0] == 0 && center[1] == 0 && center[2] == 0 && center[ALPHA] > 0;
    uint8_t kinds = is_opaque_black ? 0 : FLAT_COLOR;
    if (center[ALPHA] == 1)
        kinds |= FLAT_OPAQUE;
    if (center[ALPHA] == 0)
        kinds |= FLAT_CLEAR;
    for (int y = square.y0; kinds && y < square.y1; y++) {
        const float(*row)[4] = imbuf_row(pixels, y);
        for (int x = square.x0; x < square.x1; x++) {
            if (row[x][ALPHA] != center[ALPHA])
                return 0;
            if (row[x][0] != center[0] || row[x][1] != center[1] || row[x][2] != center[2])
                kinds &= (uint8_t)~FLAT_COLOR;
        }
    }
    return kinds;
}

static void mark_exact_pixels(const denoising *self)
{
    memset(self->marks->pixels, 0, self->pixel_count);
    for (int y = 0; y < self->pixels->height; y++) {
        const float(*row)[4] = imbuf_row(self->pixels, y);
        for (int x = 0; x < self->pixels->width; x++) {
            rect square = square_around(self->pixels, x, y, FLAT_RADIUS);
            uint8_t kinds = flatness_of(self->pixels, square, row[x]);
            uint8_t nearby = (kinds & FLAT_OPAQUE ? NEAR_OPAQUE : 0) | (kinds & FLAT_CLEAR ? NEAR_CLEAR : 0);
            mark_square(self->marks, square, kinds);
            mark_square(self->marks, square_around(self->pixels, x, y, FLAT_RADIUS + OUTLINE_RADIUS), nearby);
        }
    }
}

static bool has_exact_alpha(uint8_t marks)
{
    bool is_on_outline = marks & NEAR_OPAQUE && marks & NEAR_CLEAR;
    return is_on_outline || marks & (FLAT_COLOR | FLAT_OPAQUE | FLAT_CLEAR);
}

static bool denoise_scratch(const denoising *self, bool is_guided, GError **error)
{
    const denoiser_task task = {.width = (size_t)self->scratch->width,
                                .height = (size_t)self->scratch->height,
                                .color = self->scratch->pixels,
                                .albedo = is_guided && self->albedo ? self->albedo->pixels : NULL,
                                .normal = is_guided && self->normal ? self->normal->pixels : NULL,
                                .threads = threads_count(),
                                .cancelled = self->options->cancelled};
    char reason[256];
    if (!self->options->module->run(&task, reason, sizeof reason))
        return FAIL(error, GESSO_ERROR_ENGINE, "Open Image Denoise failed: %s", reason);
    return true;
}

static bool denoise_color(const denoising *self, GError **error)
{
    float(*pixels)[4] = self->pixels->pixels;
    float(*colors)[3] = self->scratch->pixels;
    const uint8_t *marks = self->marks->pixels;
    for (size_t i = 0; i < self->pixel_count; i++)
        memcpy(colors[i], pixels[i], sizeof colors[i]);
    if (!denoise_scratch(self, true, error))
        return false;
    for (size_t i = 0; i < self->pixel_count; i++)
        if (!(marks[i] & FLAT_COLOR))
            memcpy(pixels[i], colors[i], sizeof colors[i]);
    return true;
}

/* The guides say nothing about an alpha, and with them it rings where an object meets its shadow. */
static bool denoise_alpha(const denoising *self, GError **error)
{
    float(*pixels)[4] = self->pixels->pixels;
    float(*greys)[3] = self->scratch->pixels;
    const uint8_t *marks = self->marks->pixels;
    bool has_noise = false;
    for (size_t i = 0; i < self->pixel_count; i++) {
        has_noise |= !has_exact_alpha(marks[i]);
        for (int c = 0; c < 3; c++)
            greys[i][c] = pixels[i][ALPHA];
    }
    if (!has_noise)
        return true;
    if (!denoise_scratch(self, false, error))
        return false;
    for (size_t i = 0; i < self->pixel_count; i++) {
        float grey = (greys[i][0] + greys[i][1] + greys[i][2]) / 3;
        if (!has_exact_alpha(marks[i]))
            pixels[i][ALPHA] = CLAMP(grey, 0, 1);
    }
    return true;
}

static bool read_inputs(denoising *self, const imbuf *color, GError **error)
{
    self->pixels = imbuf_new(color->width, color->height, 4, IMBUF_FLOAT, error);
    self->scratch = self->pixels ? imbuf_new(color->width, color->height, 3, IMBUF_FLOAT, error) : NULL;
    self->marks = self->scratch ? imbuf_new(color->width, color->height, 1, IMBUF_BYTE, error) : NULL;
    if (!self->marks)
        return false;
    for (int y = 0; y < color->height; y++)
        imbuf_read_row(color, y, imbuf_row(self->pixels, y));
    return read_guide(self, (const char *[]){"albedo.R", "albedo.G", "albedo.B"}, 0, &self->albedo, error) &&
           read_guide(self, (const char *[]){"normal.X", "normal.Y", "normal.Z"}, -1, &self->normal, error);
}

bool imbuf_denoise(imbuf *color, const denoise_options *options, GError **error)
{
    g_auto(denoising) self = {options, (size_t)color->width * (size_t)color->height};
    if (!read_inputs(&self, color, error))
        return false;
    mark_exact_pixels(&self);
    if (!denoise_color(&self, error) || !denoise_alpha(&self, error))
        return false;
    for (int y = 0; y < color->height; y++)
        imbuf_write_row(color, y, imbuf_row(self.pixels, y));
    return true;
}
