/*
 * Reads and writes JPEG, through libjpeg, with ICC profiles, EXIF's orientation and XMP. libjpeg's error handler must
 * not return, so it leaves by longjmp.
 */
#include "imbuf/codecs.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum { FULL_CHROMA_QUALITY = 90 }; /* From here on, chroma subsampling would be the largest error by far. */

enum { MAX_SCANS = 500, EXIF_OR_XMP = JPEG_APP0 + 1, ICC_MARKER = JPEG_APP0 + 2, LONGEST_MARKER = 65533 };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf on_error;
    char message[JMSG_LENGTH_MAX];
} trap;

static void jump_out(j_common_ptr codec)
{
    trap *self = (trap *)codec->err;
    self->manager.format_message(codec, self->message);
    longjmp(self->on_error, 1);
}

/* libjpeg only warns when pixels are lost, and paints them grey. Cameras cause its other warnings all the time. */
static void judge_warning(j_common_ptr codec, int level)
{
    int code = codec->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL)
        jump_out(codec);
}

static struct jpeg_error_mgr *set_trap(trap *self)
{
    jpeg_std_error(&self->manager);
    self->manager.error_exit = jump_out;
    self->manager.emit_message = judge_warning;
    return &self->manager;
}

/* Each scan costs a pass over the image, however few bytes it has. */
static void limit_scans(j_common_ptr codec)
{
    trap *self = (trap *)codec->err;
    if (((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS) {
        g_snprintf(self->message, sizeof self->message, "it has more than %d scans", MAX_SCANS);
        longjmp(self->on_error, 1);
    }
}

static void read_markers(j_decompress_ptr reader, decoding *self)
{
    JOCTET *profile;
    unsigned size;
    if (jpeg_read_icc_profile(reader, &profile, &size)) {
        tag_with_icc(self->image->color, profile, size);
        free(profile);
    }
    for (jpeg_saved_marker_ptr marker = reader->marker_list; marker; marker = marker->next)
        if (marker->marker == EXIF_OR_XMP && marker->data_length > 6 && memcmp(marker->data, "Exif", 5) == 0)
            self->orientation = exif_orientation(marker->data, marker->data_length);
}

static bool read_image(j_decompress_ptr reader, decoding *self, GError **error)
{
    jpeg_mem_src(reader, self->data, self->size);
    jpeg_save_markers(reader, EXIF_OR_XMP, 0xFFFF);
    jpeg_save_markers(reader, ICC_MARKER, 0xFFFF);
    jpeg_read_header(reader, TRUE);
    if (!decoding_start_rows(self, reader->image_width, reader->image_height, IMBUF_BYTE, error))
        return false;
    imbuf *pixels = self->image->color;
    bool inks = reader->out_color_space == JCS_CMYK;
    pixels->space.model = inks ? COLOR_CMYK : reader->out_color_space == JCS_GRAYSCALE ? COLOR_GREY : COLOR_RGB;
    read_markers(reader, self);

    reader->out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(reader);
    for (int y = 0; y < (int)reader->image_height; y++) {
        JSAMPROW row = decoding_row(self, y);
        jpeg_read_scanlines(reader, &row, 1);
        for (size_t i = 0; inks && reader->saw_Adobe_marker && i < 4 * (size_t)reader->image_width;
             i++) /* Adobe's 0 is full ink. */
            row[i] = (JSAMPLE)~row[i];
        decoding_end_row(self);
    }
    return true;
}

static bool try_to_read(j_decompress_ptr reader, decoding *self, GError **error)
{
    trap *failure = (trap *)reader->err;
    if (setjmp(failure->on_error) != 0)
        return FAIL(error, GESSO_ERROR_INVALID, "broken JPEG: %s", failure->message);
    return read_image(reader, self, error);
}

bool jpeg_decode(decoding *self, GError **error)
{
    trap failure;
    struct jpeg_decompress_struct reader = {.err = set_trap(&failure)};
    jpeg_create_decompress(&reader);
    reader.progress = &(struct jpeg_progress_mgr){.progress_monitor = limit_scans};
    bool ok = try_to_read(&reader, self, error);
    jpeg_destroy_decompress(&reader);
    return ok;
}

static void write_image(j_compress_ptr writer, const encoding *self, GBytes *profile, const GString *xmp)
{
    const imbuf *pixels = self->pixels;
    writer->image_width = (JDIMENSION)pixels->width;
    writer->image_height = (JDIMENSION)pixels->height;
    writer->input_components = pixels->channels;
    writer->in_color_space = pixels->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(writer);
    jpeg_set_quality(writer, self->options->quality, TRUE);
    if (self->options->quality >= FULL_CHROMA_QUALITY) {
        writer->comp_info[0].h_samp_factor = 1;
        writer->comp_info[0].v_samp_factor = 1;
    }
    writer->optimize_coding = TRUE;

    jpeg_start_compress(writer, TRUE);
    jpeg_write_marker(writer, EXIF_OR_XMP, (const JOCTET *)xmp->str, (unsigned)xmp->len);
    if (profile)
        jpeg_write_icc_profile(writer, g_bytes_get_data(profile, NULL), (unsigned)g_bytes_get_size(profile));
    for (int y = 0; y < pixels->height; y++)
        jpeg_write_scanlines(writer, &(JSAMPROW){imbuf_row(pixels, y)}, 1);
    jpeg_finish_compress(writer);
}

static bool try_to_write(j_compress_ptr writer, const encoding *self, GBytes *profile, const GString *xmp,
                         GError **error)
{
    trap *failure = (trap *)writer->err;
    if (setjmp(failure->on_error) != 0)
        return FAIL(error, GESSO_ERROR_LIMIT, "cannot encode JPEG: %s", failure->message);
    write_image(writer, self, profile, xmp);
    return true;
}

GBytes *jpeg_encode(const encoding *self, GError **error)
{
    static const char xmp_signature[] = "http://ns.adobe.com/xap/1.0/";
    g_autoptr(GBytes) profile = icc_describe(&self->pixels->space);
    g_autofree char *packet = xmp_packet(self->image);
    g_autoptr(GString) xmp = g_string_append(g_string_new_len(xmp_signature, sizeof xmp_signature), packet);
    char *data = NULL;
    size_t size = 0;
    FILE *stream = xmp->len <= LONGEST_MARKER ? open_memstream(&data, &size) : NULL;
    if (!stream) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "the metadata is past a JPEG's limit of 64 KiB");
        return NULL;
    }
    trap failure;
    struct jpeg_compress_struct writer = {.err = set_trap(&failure)};
    jpeg_create_compress(&writer);
    jpeg_stdio_dest(&writer, stream);
    bool ok = try_to_write(&writer, self, profile, xmp, error);
    jpeg_destroy_compress(&writer);
    fclose(stream);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    return ok ? g_steal_pointer(&bytes) : NULL;
}
