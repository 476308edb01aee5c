/*
 * Reads and writes WebP, through libwebp, with ICC profiles, EXIF's orientation and XMP. Of an animation, the first
 * frame is read.
 */
#include "imbuf/codecs.h"

#include <string.h>
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebPDemuxer, WebPDemuxDelete)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebPMux, WebPMuxDelete)

static WebPData find_chunk(const WebPDemuxer *file, const char *name)
{
    WebPChunkIterator found;
    WebPData chunk = WebPDemuxGetChunk(file, name, 1, &found) ? found.chunk : (WebPData){0};
    WebPDemuxReleaseChunkIterator(&found);
    return chunk;
}

bool webp_decode(decoding *self, GError **error)
{
    g_autoptr(WebPDemuxer) file = WebPDemux(&(WebPData){self->data, self->size});
    WebPIterator frame;
    if (!file || !WebPDemuxGetFrame(file, 1, &frame))
        return FAIL(error, GESSO_ERROR_INVALID, "broken WebP: it is cut short, or its chunks are wrong");
    WebPDemuxReleaseIterator(&frame);
    if (!layered_set_color(self->image, imbuf_new(frame.width, frame.height, 4, IMBUF_BYTE, error)))
        return false;
    imbuf *pixels = self->image->color;
    if (!WebPDecodeRGBAInto(frame.fragment.bytes, frame.fragment.size, pixels->pixels,
                            4 * (size_t)frame.width * (size_t)frame.height, 4 * frame.width))
        return FAIL(error, GESSO_ERROR_INVALID, "broken WebP: its pixels can't be decoded");

    WebPData profile = find_chunk(file, "ICCP");
    WebPData exif = find_chunk(file, "EXIF");
    if (profile.size)
        tag_with_icc(pixels, profile.bytes, profile.size);
    if (exif.size)
        self->orientation = exif_orientation(exif.bytes, exif.size);
    self->image->has_alpha = frame.has_alpha;
    return true;
}

static bool compress(const encoding *self, WebPMemoryWriter *stream)
{
    const imbuf *pixels = self->pixels;
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, (float)self->options->quality) || !WebPPictureInit(&picture) ||
        (self->options->quality == 100 && !WebPConfigLosslessPreset(&config, 3)))
        return false;
    config.use_sharp_yuv = true;
    config.thread_level = true;
    picture.use_argb = true;
    picture.width = pixels->width;
    picture.height = pixels->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = stream;
    int stride = pixels->channels * pixels->width;
    bool imported = pixels->channels == 4 ? WebPPictureImportRGBA(&picture, pixels->pixels, stride)
                                          : WebPPictureImportRGB(&picture, pixels->pixels, stride);
    bool ok = imported && WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return ok;
}

static bool add_chunk(WebPMux *file, const char *name, const void *data, size_t size)
{
    return WebPMuxSetChunk(file, name, &(WebPData){data, size}, false) == WEBP_MUX_OK;
}

GBytes *webp_encode(const encoding *self, GError **error)
{
    if (MAX(self->pixels->width, self->pixels->height) > WEBP_MAX_DIMENSION) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "a WebP has at most %d pixels a side", WEBP_MAX_DIMENSION);
        return NULL;
    }
    g_autoptr(GBytes) profile = icc_describe(&self->pixels->space);
    g_autofree char *xmp = xmp_packet(self->image);
    WebPMemoryWriter stream;
    WebPMemoryWriterInit(&stream);
    g_autoptr(WebPMux) file =
        compress(self, &stream) ? WebPMuxCreate(&(WebPData){stream.mem, stream.size}, true) : NULL;
    WebPMemoryWriterClear(&stream);
    WebPData whole;
    if (file && (!profile || add_chunk(file, "ICCP", g_bytes_get_data(profile, NULL), g_bytes_get_size(profile))) &&
        add_chunk(file, "XMP ", xmp, strlen(xmp)) && WebPMuxAssemble(file, &whole) == WEBP_MUX_OK)
        return g_bytes_new_with_free_func(whole.bytes, whole.size, WebPFree, (void *)whole.bytes);
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT,
                "cannot encode WebP: it is too large for the format or the memory");
    return NULL;
}
