/* Reads a TIFF's first image. Grey, RGB and CMYK keep their depth; libtiff turns the rarer kinds into 8-bit RGBA. */
#include "imbuf/tiff.h"

#include <math.h>

typedef struct {
    uint32_t width, height;
    uint16_t samples, bits, format, photometric, planar, orientation;
    int colors; /* Samples of colour, or 0 for the rarer kinds. */
    bool has_alpha, premultiplied;
} layout;

static layout read_layout(TIFF *tiff)
{
    layout self = {.photometric = PHOTOMETRIC_MINISBLACK};
    uint16_t extra_count = 0, *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &self.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &self.height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &self.photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &self.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &self.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &self.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &self.planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &self.orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);

    bool floats = self.format == SAMPLEFORMAT_IEEEFP && (self.bits == 16 || self.bits == 32);
    bool codes = self.format == SAMPLEFORMAT_UINT && (self.bits == 8 || self.bits == 16);
    self.colors = !floats && !codes                                     ? 0
                  : self.photometric == PHOTOMETRIC_RGB                 ? 3
                  : self.photometric == PHOTOMETRIC_MINISBLACK          ? 1
                  : codes && self.photometric == PHOTOMETRIC_MINISWHITE ? 1
                  : codes && self.photometric == PHOTOMETRIC_SEPARATED  ? 4
                                                                        : 0;
    self.colors = self.colors <= self.samples ? self.colors : 0;
    self.has_alpha = extra_count && extras[0] != EXTRASAMPLE_UNSPECIFIED && self.colors < MIN(self.samples, 4);
    self.premultiplied = self.has_alpha && (extras[0] == EXTRASAMPLE_ASSOCALPHA || !self.colors);
    return self;
}

/* Copies one sample of a strip's or a tile's pixels to a channel. */
static void copy_channel(imbuf *pixels, int channel, rect block, const char *from, size_t step)
{
    size_t size = imbuf_sample_size(pixels->type);
    for (int y = block.y0; y < MIN(block.y1, pixels->height); y++) {
        const char *sample = from + step * (size_t)rect_width(block) * (size_t)(y - block.y0);
        char *row = (char *)imbuf_row(pixels, y) + size * (size_t)channel;
        for (size_t x = (size_t)block.x0; x < (size_t)MIN(block.x1, pixels->width); x++, sample += step)
            for (size_t byte = 0; byte < size; byte++)
                row[4 * size * x + byte] = sample[byte];
    }
}

static bool read_block(TIFF *tiff, const layout *self, rect block, char *buffer, tmsize_t room, imbuf *pixels)
{
    bool planar = self->planar == PLANARCONFIG_SEPARATE;
    size_t size = self->bits / 8;
    for (int channel = 0, loaded = -1; channel < (self->has_alpha || self->colors == 4 ? 4 : 3); channel++) {
        int sample = self->colors == 1 ? channel / 3 : channel;
        int plane = planar ? sample : 0;
        uint32_t x = (uint32_t)block.x0;
        uint32_t y = (uint32_t)block.y0;
        if (plane != loaded &&
            (TIFFIsTiled(tiff)
                 ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, (uint16_t)plane), buffer, room)
                 : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, (uint16_t)plane), buffer, room)) < 0)
            return false;
        loaded = plane;
        copy_channel(pixels, channel, block, buffer + (planar ? 0 : size * (size_t)sample),
                     planar ? size : size * self->samples);
    }
    return true;
}

static bool read_blocks(tiff_file *file, const layout *self, imbuf *pixels)
{
    uint32_t width = self->width;
    uint32_t height = self->height;
    if (TIFFIsTiled(file->tiff)) {
        TIFFGetField(file->tiff, TIFFTAG_TILEWIDTH, &width);
        TIFFGetField(file->tiff, TIFFTAG_TILELENGTH, &height);
    } else if (TIFFGetField(file->tiff, TIFFTAG_ROWSPERSTRIP, &height)) {
        height = MIN(height, self->height);
    }
    size_t room =
        (size_t)width * height * (self->bits / 8U) * (self->planar == PLANARCONFIG_SEPARATE ? 1U : self->samples);
    g_autofree char *buffer = imbuf_check_size(width, height, NULL) ? g_try_malloc0(room) : NULL;
    if (!buffer)
        g_strlcpy(file->first_error, "its tiles or strips are too large", sizeof file->first_error);
    bool ok = buffer != NULL;
    for (int y = 0; ok && y < pixels->height; y += (int)height)
        for (int x = 0; ok && x < pixels->width; x += (int)width)
            ok = read_block(file->tiff, self, (rect){x, y, x + (int)width, y + (int)height}, buffer, (tmsize_t)room,
                            pixels);
    return ok;
}

static bool read_as_rgba(TIFF *tiff, const layout *self, imbuf *pixels)
{
    uint32_t *words = pixels->pixels;
    if (!TIFFReadRGBAImageOriented(tiff, self->width, self->height, words, self->orientation, true))
        return false;
    for (size_t i = 0; i < (size_t)self->width * self->height; i++)
        words[i] = GUINT32_TO_LE(words[i]);
    return true;
}

/* Converts to an imbuf's conventions: zero is black, codes have straight alpha, and floats are premultiplied. */
static void normalize(const layout *self, imbuf *pixels)
{
    bool codes = imbuf_has_codes(pixels);
    bool inverted = self->colors && self->photometric == PHOTOMETRIC_MINISWHITE;
    g_autofree float *values = g_new(float, 4 * (size_t)pixels->width);
    for (int y = 0; self->colors < 4 && y < pixels->height; y++) {
        void *row = imbuf_row(pixels, y);
        imbuf_read_row(pixels, y, values);
        for (int i = 0; i < 4 * pixels->width; i++) {
            float alpha = self->has_alpha ? values[i | 3] : 1;
            float value = inverted ? 1 - values[i] : values[i];
            if (self->premultiplied == codes)
                value = !codes ? value * alpha : alpha > 0 ? MIN(value / alpha, 1) : 0;
            values[i] = i % 4 == 3 ? alpha : value;
            if (pixels->type == IMBUF_BYTE)
                ((uint8_t *)row)[i] = (uint8_t)lrintf(values[i] * 255);
            else if (codes)
                ((uint16_t *)row)[i] = (uint16_t)lrintf(values[i] * 65535);
        }
        if (!codes)
            imbuf_write_row(pixels, y, values);
    }
}

static bool broken(const tiff_file *file, GError **error)
{
    return FAIL(error, GESSO_ERROR_INVALID, "broken or unsupported TIFF: %s",
                *file->first_error ? file->first_error : "it is cut short");
}

static bool read_image(tiff_file *file, decoding *out, GError **error)
{
    layout self = read_layout(file->tiff);
    imbuf_type type = !self.colors || self.bits == 8     ? IMBUF_BYTE
                      : self.bits == 32                  ? IMBUF_FLOAT
                      : self.format == SAMPLEFORMAT_UINT ? IMBUF_SHORT
                                                         : IMBUF_HALF;
    if (!layered_set_color(out->image, imbuf_new(self.width, self.height, 4, type, error)))
        return false;
    imbuf *pixels = out->image->color;
    *file->first_error = '\0';
    if (!(self.colors ? read_blocks(file, &self, pixels) : read_as_rgba(file->tiff, &self, pixels)))
        return broken(file, error);
    normalize(&self, pixels);

    uint32_t size;
    void *profile;
    pixels->space.model = self.colors == 4                             ? COLOR_CMYK
                          : self.photometric <= PHOTOMETRIC_MINISBLACK ? COLOR_GREY
                                                                       : COLOR_RGB;
    if (TIFFGetField(file->tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        tag_with_icc(pixels, profile, size);
    out->image->has_alpha = self.has_alpha;
    out->orientation = self.orientation;
    return true;
}

bool tiff_decode(decoding *self, GError **error)
{
    tiff_file file;
    bool ok = tiff_open(&file, self->data, self->size, "r") ? read_image(&file, self, error) : broken(&file, error);
    tiff_close(&file);
    return ok;
}
