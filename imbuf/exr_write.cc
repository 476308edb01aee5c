// Writes a new OpenEXR file, as one part of scan lines.
#include "imbuf/exr_shared.h"
#include "imbuf/exr_zip.h"

#include <ImfFramesPerSecond.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>

#include <vector>

namespace {

Imf::Header make_header(const encoding &self)
{
    const layered_image &image = *self.image;
    Imf::Header header(exr::window_of(image.frame), exr::window_of(image.region),
                       image.pixel_aspect > 0 ? static_cast<float>(image.pixel_aspect) : 1);
    for (unsigned i = 0; i < image.attributes->len; i++)
        exr::set_attribute(header, *static_cast<image_attribute *>(image.attributes->pdata[i]));
    if (image.fps > 0)
        Imf::addFramesPerSecond(header, Imf::guessExactFps(image.fps));
    if (self.pixels)
        exr::set_color_space(header, self.pixels->space);
    return header;
}

void add_channels(const imbuf &image, const char *const *names, Imf::Header &header, Imf::FrameBuffer &pixels)
{
    Imf::PixelType type = image.type == IMBUF_HALF ? Imf::HALF : image.type == IMBUF_UINT ? Imf::UINT : Imf::FLOAT;
    size_t size = imbuf_pixel_size(&image);
    for (size_t c = 0; names[c]; c++) {
        header.channels().insert(names[c], Imf::Channel(type));
        pixels.insert(names[c], Imf::Slice::Make(
                                    type, static_cast<const char *>(image.pixels) + c * imbuf_sample_size(image.type),
                                    header.dataWindow(), size, size * static_cast<size_t>(image.width)));
    }
}

void append_zipped(const Imf::FrameBuffer &pixels, rect area, size_t lines, GString *bytes)
{
    std::vector<exr_channel> channels;
    for (auto each = pixels.begin(); each != pixels.end(); ++each) {
        const Imf::Slice &slice = each.slice();
        ptrdiff_t corner =
            (static_cast<ptrdiff_t>(area.y0) * rect_width(area) + area.x0) * static_cast<ptrdiff_t>(slice.xStride);
        channels.push_back(
            {reinterpret_cast<const uint8_t *>(slice.base + corner), slice.type == Imf::HALF ? 2U : 4U, slice.xStride});
    }
    exr_pixels all = {channels.data(), channels.size(), area, lines};
    if (!exr_zip_append(bytes, &all))
        throw std::bad_alloc();
}

void write(const encoding &self, GString *bytes)
{
    Imf::Header header = make_header(self);
    Imf::FrameBuffer pixels;
    for (unsigned i = 0; i < self.image->layers->len; i++) {
        const auto *layer = static_cast<image_layer *>(self.image->layers->pdata[i]);
        add_channels(*layer->pixels, layer->channels, header, pixels);
    }
    Imf::ChannelList data = header.channels();
    const char *const rgba[] = {"R", "G", "B", "A", nullptr};
    if (self.pixels)
        add_channels(*self.pixels, self.options->is_matte ? rgba + 3 : rgba, header, pixels);
    int wanted = self.options->exr_compression;
    header.compression() = exr::spare_data(
        wanted == EXR_COMPRESSION_UNSET ? Imf::ZIP_COMPRESSION : static_cast<Imf::Compression>(wanted), data);

    exr::memory_output stream(bytes);
    if (header.compression() == Imf::ZIP_COMPRESSION || header.compression() == Imf::ZIPS_COMPRESSION) {
        static_cast<void>(Imf::OutputFile(stream, header, 0)); // It leaves the header and an empty table of offsets.
        append_zipped(pixels, self.image->region, header.compression() == Imf::ZIP_COMPRESSION ? 16 : 1, bytes);
        return;
    }
    exr::start_threads();
    Imf::OutputFile file(stream, header); // Its destructor writes the table of offsets.
    file.setFrameBuffer(pixels);
    file.writePixels(rect_height(self.image->region));
}

} // namespace

GBytes *exr_encode(const encoding *self, GError **error)
{
    GString *bytes = g_string_new(nullptr);
    try {
        if (self->image->origin)
            exr::rewrite(*self, bytes);
        else
            write(*self, bytes);
        return g_string_free_to_bytes(bytes);
    } catch (const std::exception &failure) {
        g_autofree char *text = g_utf8_make_valid(failure.what(), -1);
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "cannot encode EXR: %s", text);
        g_string_free(bytes, true);
        return nullptr;
    }
}
