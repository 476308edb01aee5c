// Writes an image that was read from an EXR as a copy of that file, in which only what has changed is different.
// A part with no change is copied without being decoded. Any other is decoded into planes, one for each channel.
#include "imbuf/exr_shared.h"

#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStringAttribute.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace {

using exr::rect_of;

// The samples of one channel in a window.
struct plane {
    plane(const Imf::Channel &layout, const Imath::Box2i &area)
        : channel(layout), window(area), sample_size(layout.type == Imf::HALF ? 2 : 4),
          row_size(sample_size * static_cast<size_t>(rect_width(rect_of(area)) / layout.xSampling)),
          bytes(row_size * static_cast<size_t>(rect_height(rect_of(area)) / layout.ySampling))
    {
    }
    Imf::Slice slice() const
    {
        return Imf::Slice::Make(channel.type, bytes.data(), window, sample_size, row_size, channel.xSampling,
                                channel.ySampling);
    }
    size_t offset(int x, int y) const
    {
        return static_cast<size_t>(y - window.min.y) * row_size + static_cast<size_t>(x - window.min.x) * sample_size;
    }

    Imf::Channel channel;
    Imath::Box2i window;
    size_t sample_size, row_size;
    std::vector<char> bytes;
};

using planes = std::map<std::string, plane>;

Imf::FrameBuffer frame_buffer(const planes &all)
{
    Imf::FrameBuffer buffer;
    for (const auto &[name, each] : all)
        buffer.insert(name, each.slice());
    return buffer;
}

// Along one axis of a resized frame: the source's pixel under the centre of a pixel of the result.
int source_pixel(int pixel, int first, int size, int source_first, int source_size)
{
    return source_first + static_cast<int>(std::floor((pixel - first + 0.5) * source_size / size));
}

// Data is never filtered, because the mean of two depths or two ids is neither. Outside the source there are zeros.
plane resample(const plane &source, rect source_frame, const Imf::Header &header)
{
    if (source.channel.xSampling != 1 || source.channel.ySampling != 1)
        throw std::runtime_error("a subsampled channel can't change its size");
    plane result(source.channel, header.dataWindow());
    rect frame = rect_of(header.displayWindow());
    for (int y = result.window.min.y; y <= result.window.max.y; y++) {
        for (int x = result.window.min.x; x <= result.window.max.x; x++) {
            Imath::V2i from(source_pixel(x, frame.x0, rect_width(frame), source_frame.x0, rect_width(source_frame)),
                            source_pixel(y, frame.y0, rect_height(frame), source_frame.y0, rect_height(source_frame)));
            if (source.window.intersects(from))
                std::copy_n(&source.bytes[source.offset(from.x, from.y)], source.sample_size,
                            &result.bytes[result.offset(x, y)]);
        }
    }
    return result;
}

// `color` has four floats to a pixel.
plane extract_component(const imbuf &color, size_t component, const Imf::Channel &channel, const Imath::Box2i &window)
{
    plane result(channel, window);
    imbuf stored = {color.width, color.height, 1, channel.type == Imf::HALF ? IMBUF_HALF : IMBUF_FLOAT,
                    result.bytes.data()};
    std::vector<float> row(static_cast<size_t>(color.width));
    for (int y = 0; y < color.height; y++) {
        const auto *pixels = static_cast<const float *>(imbuf_row(&color, y));
        for (size_t x = 0; x < row.size(); x++)
            row[x] = pixels[4 * x + component];
        imbuf_write_row(&stored, y, row.data());
    }
    return result;
}

template <typename Test> bool any_pixel(const imbuf &color, Test test)
{
    const auto *pixels = static_cast<const float(*)[4]>(color.pixels);
    return std::any_of(pixels, pixels + static_cast<size_t>(color.width) * static_cast<size_t>(color.height), test);
}

bool is_deep(const Imf::Header &header)
{
    return header.hasType() && Imf::isDeepData(header.type());
}

bool is_tiled(const Imf::Header &header)
{
    return header.hasType() ? Imf::isTiled(header.type()) : header.hasTileDescription();
}

// What one part of the source becomes.
struct part_plan {
    int index;
    Imf::Header header;
    std::map<std::string, size_t> from_color; // The channels that the image's colour fills, and its component for each.
    bool is_changed;                          // Its pixels are, and not only their compression.
};

class rewriter {
  public:
    explicit rewriter(const encoding &given)
        : self(given), image(*given.image), origin(*image.origin), stream(origin.file), source(stream)
    {
    }

    void write(GString *bytes)
    {
        std::vector<part_plan> parts;
        std::vector<Imf::Header> headers;
        for (int index = 0; index < source.parts(); index++) {
            if (index != origin.part && origin.is_picture_only)
                continue;
            parts.push_back(plan(index));
            headers.push_back(parts.back().header);
        }
        exr::memory_output output(bytes);
        Imf::MultiPartOutputFile file(output, headers.data(), static_cast<int>(headers.size()));
        for (size_t i = 0; i < parts.size(); i++)
            write_part(parts[i], file, static_cast<int>(i));
    }

  private:
    part_plan plan(int index)
    {
        const Imf::Header &old = source.header(index);
        part_plan part = {index, old};
        Imf::Header &header = part.header;
        bool has_picture = index == origin.part;
        rect region = layered_scale_window(rect_of(old.dataWindow()), rect_of(old.displayWindow()), image.frame);
        header.displayWindow() = exr::window_of(image.frame);
        header.dataWindow() = exr::window_of(has_picture ? image.region : region);
        if (has_picture && self.pixels)
            plan_picture(part);
        part.is_changed = !part.from_color.empty() || header.dataWindow() != old.dataWindow() ||
                          header.displayWindow() != old.displayWindow();
        if (part.is_changed && is_deep(old))
            throw std::runtime_error("a deep part can't be resized; convert.layer takes the picture alone");
        if (part.is_changed && is_tiled(old))
            header.tileDescription().mode = Imf::ONE_LEVEL;
        if (part.is_changed)
            exr::erase_attribute(header, "preview");
        exr::erase_attribute(header, "chunkCount");
        choose_compression(part);
        update_color_space(part);
        update_attributes(header);
        return part;
    }

    // The names for red, green, blue and alpha. A component that has none is not written.
    std::vector<std::string> name_components(Imf::ChannelList &kept) const
    {
        std::vector<std::string> names(origin.channels, origin.channels + 4);
        if (origin.is_picture_only) {
            kept = {};
            return {"R", "G", "B", "A"};
        }
        std::string any = *std::max_element(names.begin(), names.begin() + 3);
        std::string layer = any.substr(0, any.rfind('.') + 1);
        bool was_grey = !any.empty() && names[0] == names[1];
        if (was_grey && !kept.findChannel(layer + "RY") &&
            !any_pixel(*self.pixels, [](const float *p) { return p[0] != p[1] || p[1] != p[2]; }))
            return {any, "", "", names[3].empty() && image.has_alpha ? layer + "A" : names[3]};
        if (was_grey && origin.is_color)
            kept = without(kept, {any, layer + "RY", layer + "BY"});
        for (size_t c = 0; c < 3; c++)
            if (was_grey || (names[c].empty() && any_pixel(*self.pixels, [c](const float *p) { return p[c] != 0; })))
                names[c] = layer + "RGB"[c];
        if (names[3].empty() && image.has_alpha)
            names[3] = layer + "A";
        return names;
    }

    static Imf::ChannelList without(const Imf::ChannelList &all, const std::vector<std::string> &names)
    {
        Imf::ChannelList rest;
        for (auto each = all.begin(); each != all.end(); ++each)
            if (!std::count(names.begin(), names.end(), each.name()))
                rest.insert(each.name(), each.channel());
        return rest;
    }

    void plan_picture(part_plan &part) const
    {
        Imf::ChannelList &channels = part.header.channels();
        std::vector<std::string> names = name_components(channels);
        for (size_t c = 0; c < names.size(); c++) {
            if (names[c].empty())
                continue;
            const Imf::Channel *old = channels.findChannel(names[c]);
            bool was_float = image.needs_floats || (old && old->type != Imf::HALF);
            bool is_float = self.options->exr_type == EXR_TYPE_UNSET ? was_float : self.options->exr_type == EXR_FLOAT;
            channels.insert(names[c], Imf::Channel(is_float ? Imf::FLOAT : Imf::HALF));
            part.from_color[names[c]] = c;
        }
    }

    static bool is_tagged_as_data(const Imf::Header &header)
    {
        const auto *id = header.findTypedAttribute<Imf::StringAttribute>("colorInteropID");
        return id && id->value() == "data";
    }

    // All parts must agree on their chromaticities, so a part of data gets those too, though no id.
    void update_color_space(part_plan &part) const
    {
        if (!self.pixels || !origin.is_color || is_tagged_as_data(source.header(origin.part)))
            return;
        const Imf::Header &old = source.header(part.index);
        exr::set_color_space(part.header, self.pixels->space);
        if (is_tagged_as_data(old))
            part.header.insert("colorInteropID", Imf::StringAttribute("data"));
        else if (part.index != origin.part && old.find("colorInteropID") == old.end())
            exr::erase_attribute(part.header, "colorInteropID");
    }

    // Unless another is asked for, the part keeps its compression. A lossy one is not applied a second time.
    void choose_compression(part_plan &part) const
    {
        Imf::Header &header = part.header;
        if (is_deep(header))
            return;
        if (self.options->exr_compression == EXR_COMPRESSION_UNSET) {
            if (part.is_changed)
                header.compression() = exr::spare_data(header.compression(), header.channels());
            return;
        }
        std::vector<std::string> picture;
        bool is_grey = g_str_equal(origin.channels[0], origin.channels[1]); // A lone Y may well be a height.
        if (part.index == origin.part && origin.is_color && !is_grey && !is_tagged_as_data(header)) {
            picture.assign(origin.channels, origin.channels + 4);
            for (const auto &[name, component] : part.from_color)
                picture.push_back(name);
        }
        header.compression() = exr::spare_data(static_cast<Imf::Compression>(self.options->exr_compression),
                                               without(header.channels(), picture));
    }

    // A Cryptomatte's manifest belongs in the part that has its name.
    void update_attributes(Imf::Header &header) const
    {
        for (unsigned i = 0; i < image.attributes->len; i++) {
            const auto &attribute = *static_cast<image_attribute *>(image.attributes->pdata[i]);
            std::string name = attribute.name, stem = name.substr(0, name.rfind('/') + 1);
            bool is_of_matte = g_str_has_prefix(attribute.name, "cryptomatte/");
            if (is_of_matte && origin.is_picture_only)
                exr::erase_attribute(header, name);
            if (attribute.is_inherited ||
                (is_of_matte && (origin.is_picture_only || header.find(stem + "name") == header.end())))
                continue;
            if (is_of_matte) {
                exr::erase_attribute(header, stem + "manifest");
                exr::erase_attribute(header, stem + "manif_file");
            }
            exr::set_attribute(header, attribute);
        }
    }

    // Empty planes for the channels that the part takes from the source.
    static planes source_planes(const part_plan &part, const Imath::Box2i &window)
    {
        planes all;
        for (auto each = part.header.channels().begin(); each != part.header.channels().end(); ++each)
            if (!part.from_color.count(each.name()))
                all.emplace(each.name(), plane(each.channel(), window));
        return all;
    }

    planes make_planes(const part_plan &part)
    {
        const Imf::Header &old = source.header(part.index), &header = part.header;
        planes all = source_planes(part, old.dataWindow());
        if (!all.empty()) {
            Imf::InputPart input(source, part.index);
            input.setFrameBuffer(frame_buffer(all));
            input.readPixels(old.dataWindow().min.y, old.dataWindow().max.y);
        }
        if (header.dataWindow() != old.dataWindow() || header.displayWindow() != old.displayWindow())
            for (auto &[name, each] : all)
                each = resample(each, rect_of(old.displayWindow()), header);
        for (const auto &[name, component] : part.from_color)
            all.emplace(name, extract_component(*self.pixels, component, header.channels()[name], header.dataWindow()));
        return all;
    }

    static void write_level(Imf::TiledOutputPart &output, const planes &all, int x, int y)
    {
        output.setFrameBuffer(frame_buffer(all));
        output.writeTiles(0, output.numXTiles(x) - 1, 0, output.numYTiles(y) - 1, x, y);
    }

    void recompress_levels(const part_plan &part, Imf::TiledOutputPart &output)
    {
        Imf::TiledInputPart input(source, part.index);
        for (int y = 0; y < input.numYLevels(); y++) {
            for (int x = 0; x < input.numXLevels(); x++) {
                if (!input.isValidLevel(x, y))
                    continue;
                planes all = source_planes(part, input.dataWindowForLevel(x, y));
                input.setFrameBuffer(frame_buffer(all));
                input.readTiles(0, input.numXTiles(x) - 1, 0, input.numYTiles(y) - 1, x, y);
                write_level(output, all, x, y);
            }
        }
    }

    template <typename Input, typename Output> void copy(int from, Imf::MultiPartOutputFile &file, int to)
    {
        Input input(source, from);
        Output(file, to).copyPixels(input);
    }

    void write_part(const part_plan &part, Imf::MultiPartOutputFile &file, int place)
    {
        const Imf::Header &old = source.header(part.index);
        bool is_same = !part.is_changed && part.header.compression() == old.compression();
        if (is_deep(old) && is_tiled(old)) {
            copy<Imf::DeepTiledInputPart, Imf::DeepTiledOutputPart>(part.index, file, place);
        } else if (is_deep(old)) {
            copy<Imf::DeepScanLineInputPart, Imf::DeepScanLineOutputPart>(part.index, file, place);
        } else if (is_same && is_tiled(old)) {
            copy<Imf::TiledInputPart, Imf::TiledOutputPart>(part.index, file, place);
        } else if (is_same) {
            copy<Imf::InputPart, Imf::OutputPart>(part.index, file, place);
        } else if (is_tiled(old)) {
            Imf::TiledOutputPart output(file, place);
            if (part.is_changed)
                write_level(output, make_planes(part), 0, 0);
            else
                recompress_levels(part, output);
        } else {
            planes all = make_planes(part);
            Imf::OutputPart output(file, place);
            output.setFrameBuffer(frame_buffer(all));
            output.writePixels(rect_height(rect_of(part.header.dataWindow())));
        }
    }

    const encoding &self;
    const layered_image &image;
    const exr_origin &origin;
    exr::memory_input stream;
    Imf::MultiPartInputFile source;
};

} // namespace

void exr::rewrite(const encoding &self, GString *bytes)
{
    start_threads();
    rewriter(self).write(bytes);
}
