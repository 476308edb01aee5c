// Writes OpenEXR, as one part of scan lines.
#include "imbuf/codecs.h"
#include "imbuf/exr_zip.h"

#include <ImfChannelList.h>
#include <ImfFloatAttribute.h>
#include <ImfFrameBuffer.h>
#include <ImfFramesPerSecond.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfThreading.h>

#include <algorithm>
#include <cstring>
#include <vector>

const char *const exr_compression_names[] = {"none", "rle",  "zips", "zip",  "piz",  "pxr24",
                                             "b44",  "b44a", "dwaa", "dwab", nullptr};

namespace {

class memory_output : public Imf::OStream {
  public:
    explicit memory_output(GString *target) : Imf::OStream("memory"), bytes(target)
    {
    }
    void write(const char data[], int count) override
    {
        g_string_overwrite_len(bytes, place, data, count);
        place += static_cast<size_t>(count);
    }
    uint64_t tellp() override
    {
        return place;
    }
    void seekp(uint64_t to) override
    {
        place = to;
    }

  private:
    GString *bytes;
    size_t place = 0;
};

Imath::Box2i window(rect area)
{
    return {{area.x0, area.y0}, {area.x1 - 1, area.y1 - 1}};
}

Imath::V2f point(const double xy[2])
{
    return {static_cast<float>(xy[0]), static_cast<float>(xy[1])};
}

template <typename Matrix> Imf::TypedAttribute<Matrix> matrix(const image_attribute &attribute)
{
    Matrix value;
    std::copy_n(attribute.numbers, attribute.count, value.getValue());
    return value;
}

void add_attribute(Imf::Header &header, const image_attribute &attribute)
{
    if (attribute.text)
        header.insert(attribute.name, Imf::StringAttribute(attribute.text));
    else if (attribute.count == 16)
        header.insert(attribute.name, matrix<Imath::M44f>(attribute));
    else if (attribute.count == 9)
        header.insert(attribute.name, matrix<Imath::M33f>(attribute));
    else if (attribute.count == 2)
        header.insert(attribute.name, Imf::V2fAttribute(point(attribute.numbers)));
    else
        header.insert(attribute.name, Imf::FloatAttribute(static_cast<float>(attribute.numbers[0])));
}

// A part has one compression. PXR24 and DWA would change the floats of mattes, whose bits are names.
Imf::Compression choose_compression(const encoding &self)
{
    auto wanted = static_cast<Imf::Compression>(self.options->exr_compression);
    bool changes_floats =
        wanted == Imf::PXR24_COMPRESSION || wanted == Imf::DWAA_COMPRESSION || wanted == Imf::DWAB_COMPRESSION;
    for (unsigned i = 0; changes_floats && i < self.image->attributes->len; i++)
        if (g_str_has_prefix(static_cast<image_attribute *>(self.image->attributes->pdata[i])->name, "cryptomatte/"))
            return Imf::ZIP_COMPRESSION;
    return wanted;
}

Imf::Header make_header(const encoding &self)
{
    const layered_image &image = *self.image;
    Imf::Header header(window(image.frame), window(image.region),
                       image.pixel_aspect > 0 ? static_cast<float>(image.pixel_aspect) : 1);
    header.compression() = choose_compression(self);
    for (unsigned i = 0; i < image.attributes->len; i++)
        add_attribute(header, *static_cast<image_attribute *>(image.attributes->pdata[i]));
    if (image.fps > 0)
        Imf::addFramesPerSecond(header, Imf::guessExactFps(image.fps));
    if (self.pixels) {
        const color_primaries &p = self.pixels->space.kind == COLOR_POWER ? self.pixels->space.primaries : color_rec709;
        Imf::addChromaticities(header, {point(p.red), point(p.green), point(p.blue), point(p.white)});
        if (self.pixels->space.kind == COLOR_SRGB)
            header.insert("colorInteropID", Imf::StringAttribute("srgb_rec709_scene"));
    }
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
    const char *const rgba[] = {"R", "G", "B", "A", nullptr};
    if (self.pixels)
        add_channels(*self.pixels, self.options->is_matte ? rgba + 3 : rgba, header, pixels);
    memory_output stream(bytes);
    if (header.compression() == Imf::ZIP_COMPRESSION || header.compression() == Imf::ZIPS_COMPRESSION) {
        static_cast<void>(Imf::OutputFile(stream, header, 0)); // It leaves the header and an empty table of offsets.
        append_zipped(pixels, self.image->region, header.compression() == Imf::ZIP_COMPRESSION ? 16 : 1, bytes);
        return;
    }
    exr_start_threads();
    Imf::OutputFile file(stream, header); // Its destructor writes the table of offsets.
    file.setFrameBuffer(pixels);
    file.writePixels(rect_height(self.image->region));
}

} // namespace

void exr_start_threads(void)
{
    static const bool started = [] {
        if (Imf::globalThreadCount() == 0)
            Imf::setGlobalThreadCount(static_cast<int>(g_get_num_processors()));
        return true;
    }();
    static_cast<void>(started);
}

GBytes *exr_encode(const encoding *self, GError **error)
{
    GString *bytes = g_string_new(nullptr);
    try {
        write(*self, bytes);
        return g_string_free_to_bytes(bytes);
    } catch (const std::exception &failure) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "cannot encode EXR: %s", failure.what());
        g_string_free(bytes, true);
        return nullptr;
    }
}

bool exr_reserves_attribute(const char *name)
{
    static const char *const reserved[] = {
        "channels",
        "chromaticities",
        "chunkCount",
        "colorInteropID",
        "compression",
        "dataWindow",
        "displayWindow",
        "dwaCompressionLevel",
        "framesPerSecond",
        "lineOrder",
        "name",
        "pixelAspectRatio",
        "preview",
        "screenWindowCenter",
        "screenWindowWidth",
        "tiles",
        "type",
        "version",
        nullptr,
    };
    return g_strv_contains(reserved, name);
}
