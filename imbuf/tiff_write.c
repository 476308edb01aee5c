/* Writes TIFF: deflated strips with straight alpha. */
#include "imbuf/tiff.h"

#include <string.h>

static void describe(TIFF *tiff, const encoding *self)
{
    const imbuf *pixels = self->pixels;
    g_autoptr(GBytes) profile = icc_describe(&pixels->space);
    g_autofree char *xmp = xmp_packet(self->image);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, pixels->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, pixels->height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, pixels->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, pixels->type == IMBUF_BYTE ? 8 : 16);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, pixels->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)imbuf_grain(pixels));
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 3);
    TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    TIFFSetField(tiff, TIFFTAG_XMLPACKET, (uint32_t)strlen(xmp), xmp);
    if (pixels->channels == 4)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &(uint16_t){EXTRASAMPLE_UNASSALPHA});
    if (profile)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)g_bytes_get_size(profile), g_bytes_get_data(profile, NULL));
}

static bool write_strips(TIFF *tiff, const imbuf *pixels)
{
    size_t rows = imbuf_grain(pixels);
    size_t height = (size_t)pixels->height;
    size_t row_size = (size_t)pixels->width * imbuf_pixel_size(pixels);
    for (size_t y = 0; y < height; y += rows)
        if (TIFFWriteEncodedStrip(tiff, (uint32_t)(y / rows), imbuf_row(pixels, (int)y),
                                  (tmsize_t)(MIN(rows, height - y) * row_size)) < 0)
            return false;
    return TIFFWriteDirectory(tiff);
}

GBytes *tiff_encode(const encoding *self, GError **error)
{
    tiff_file file;
    g_autoptr(GMappedFile) written = NULL;
    if (tiff_open(&file, NULL, 0, "w"))
        describe(file.tiff, self);
    if (file.tiff && write_strips(file.tiff, self->pixels))
        written = g_mapped_file_new_from_fd(file.descriptor, false, error);
    else
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "cannot encode TIFF: %s", file.first_error);
    tiff_close(&file);
    return written ? g_mapped_file_get_bytes(written) : NULL;
}
