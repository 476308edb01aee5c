#include "imbuf/codecs.h"

#include <turbojpeg.h>

imbuf *jpeg_decode(const uint8_t *data, size_t size, GError **error)
{
    tjhandle reader = tjInitDecompress();
    imbuf *image = NULL;
    int width = 0, height = 0, subsampling, color_space;
    int result = tjDecompressHeader3(reader, data, size, &width, &height, &subsampling, &color_space);
    if (result == 0)
        image = imbuf_new(width, height, 4, IMBUF_BYTE, error);
    if (image)
        result = tjDecompress2(reader, data, size, image->pixels, width, 0, height, TJPF_RGBA,
                               TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS);
    if (result != 0) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "broken JPEG: %s", tjGetErrorStr2(reader));
        g_clear_pointer(&image, imbuf_free);
    }
    tjDestroy(reader);
    return image;
}
