// OpenEXR, through its C++ interface: the C one of version 3.1 can't decode DWA, which common environments use.
#include "imbuf/codecs.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfFramesPerSecond.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>

#include <string>

namespace {

// The library's pool is the process's, so a program that has sized it keeps its choice.
void use_all_cores()
{
    if (Imf::globalThreadCount() == 0)
        Imf::setGlobalThreadCount(static_cast<int>(g_get_num_processors()));
}

Imf::Header make_header(const image_output &output)
{
    const imbuf &image = *output.layers[0].image;
    Imf::Header header(Imath::Box2i({0, 0}, {output.frame_width - 1, output.frame_height - 1}),
                       Imath::Box2i({output.x, output.y}, {output.x + image.width - 1, output.y + image.height - 1}));
    header.compression() = Imf::ZIP_COMPRESSION;
    Imf::addChromaticities(header, Imf::Chromaticities());
    if (output.fps > 0)
        Imf::addFramesPerSecond(header, Imf::guessExactFps(output.fps));
    for (const char *const *entry = output.metadata; entry && *entry; entry += 2)
        header.insert(entry[0], Imf::StringAttribute(entry[1]));
    return header;
}

void add_layer(const image_layer &layer, Imf::Header &header, Imf::FrameBuffer &pixels)
{
    const imbuf &image = *layer.image;
    Imf::PixelType type = image.type == IMBUF_HALF ? Imf::HALF : Imf::FLOAT;
    size_t sample = imbuf_sample_size(image.type), pixel = sample * static_cast<size_t>(image.channels);
    for (size_t c = 0; c < static_cast<size_t>(image.channels); c++) {
        header.channels().insert(layer.channels[c], Imf::Channel(type));
        pixels.insert(layer.channels[c],
                      Imf::Slice::Make(type, static_cast<const char *>(image.pixels) + c * sample, header.dataWindow(),
                                       pixel, pixel * static_cast<size_t>(image.width)));
    }
}

} // namespace

imbuf *exr_decode(const uint8_t *data, size_t size, GError **error)
{
    imbuf *image = nullptr;
    try {
        use_all_cores();
        Imf::StdISStream stream;
        stream.str(std::string(reinterpret_cast<const char *>(data), size));
        Imf::RgbaInputFile file(stream);
        if (!(file.channels() & (Imf::WRITE_RGB | Imf::WRITE_Y)))
            throw std::runtime_error("it has no R, G, B or Y channel");
        Imath::Box2i window = file.dataWindow();
        int64_t width = int64_t{window.max.x} - window.min.x + 1, height = int64_t{window.max.y} - window.min.y + 1;
        image = imbuf_new(width, height, 4, IMBUF_HALF, error);
        if (!image)
            return nullptr;
        file.setFrameBuffer(Imf::ComputeBasePointer(static_cast<Imf::Rgba *>(image->pixels), window), 1,
                            static_cast<size_t>(width));
        file.readPixels(window.min.y, window.max.y);
        return image;
    } catch (const std::exception &failure) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "broken EXR: %s", failure.what());
        imbuf_free(image);
        return nullptr;
    }
}

GBytes *exr_encode(const image_output *output, GError **error)
{
    try {
        use_all_cores();
        Imf::Header header = make_header(*output);
        Imf::FrameBuffer pixels;
        for (size_t i = 0; i < output->layer_count; i++)
            add_layer(output->layers[i], header, pixels);
        Imf::StdOSStream stream;
        {
            Imf::OutputFile file(stream, header); // Its destructor writes the table of offsets.
            file.setFrameBuffer(pixels);
            file.writePixels(output->layers[0].image->height);
        }
        std::string bytes = stream.str();
        return g_bytes_new(bytes.data(), bytes.size());
    } catch (const std::exception &failure) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "cannot encode EXR: %s", failure.what());
        return nullptr;
    }
}

bool exr_reserves_attribute(const char *name)
{
    static const char *const reserved[] = {
        "channels",          "chromaticities", "chunkCount", "compression",      "dataWindow", "displayWindow",
        "framesPerSecond",   "lineOrder",      "name",       "pixelAspectRatio", "preview",    "screenWindowCenter",
        "screenWindowWidth", "tiles",          "type",       "version",          nullptr,
    };
    return g_strv_contains(reserved, name);
}
