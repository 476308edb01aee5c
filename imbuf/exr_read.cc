// Reads OpenEXR. The channels of all parts are listed under their whole names, four of them are chosen as the picture,
// and the rest become layers if those are wanted. It uses the C++ interface, because the C one of version 3.1 can't
// decode DWA, which common environment maps use.
#include "imbuf/exr_shared.h"

#include <ImfFloatAttribute.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr size_t max_channels = 4096, max_attributes = 4096;
constexpr int max_coordinate = 1 << 29; // So that the sizes of windows, and of their unions, fit an int.

// Thrown when the caller's error is set already.
struct reported : std::exception {};

using exr::memory_input;

rect area(const Imath::Box2i &window, GError **error)
{
    if (!imbuf_check_size(int64_t{window.max.x} - window.min.x + 1, int64_t{window.max.y} - window.min.y + 1, error))
        throw reported();
    if (std::max(window.max.x, window.max.y) > max_coordinate || std::min(window.min.x, window.min.y) < -max_coordinate)
        throw std::runtime_error("a window is too far from the origin");
    return exr::rect_of(window);
}

// Opening a file makes tables as large as its headers claim, so those are looked at first.
void check_headers(const decoding &self, GError **error)
{
    memory_input stream(self.file);
    int magic, version;
    size_t channels = 0;
    Imf::Xdr::read<Imf::StreamIO>(stream, magic);
    Imf::Xdr::read<Imf::StreamIO>(stream, version);
    do {
        Imf::Header header;
        header.readFrom(stream, version);
        area(header.dataWindow(), error);
        area(header.displayWindow(), error);
        for (auto each = header.channels().begin(); each != header.channels().end(); ++each)
            channels++;
        if (++channels > max_channels)
            throw std::runtime_error("it has more than 4096 channels");
    } while (Imf::isMultiPart(version) && self.data[stream.tellg()] != 0);
}

struct channel {
    int part;
    std::string stored; // Its name in that part.
    Imf::PixelType type;
};

// Channels by their whole names. In a part after the first, the part's name stands in for a missing layer name.
using channel_map = std::map<std::string, channel>;

channel_map list_channels(Imf::MultiPartInputFile &file)
{
    channel_map all;
    for (int part = 0; part < file.parts(); part++) {
        const Imf::Header &header = file.header(part);
        if (header.hasType() && Imf::isDeepData(header.type()))
            continue;
        if (!file.partComplete(part))
            throw std::runtime_error("it is cut short");
        for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
            std::string name = each.name();
            if (part > 0 && (name.find('.') == std::string::npos || all.count(name)))
                name.insert(0, header.name() + ".");
            if (each.channel().xSampling == 1 && each.channel().ySampling == 1)
                all.emplace(name, channel{part, each.name(), each.channel().type});
        }
    }
    if (all.empty())
        throw std::runtime_error("it has no flat channel; deep images are not read");
    return all;
}

// The names that are to be red, green, blue and alpha. Those that are empty are 0, or 1 for alpha.
using choice = std::array<std::string, 4>;

choice choose_in_layer(const channel_map &all, const std::string &prefix)
{
    static const choice spellings[] = {{"R", "G", "B", "A"},
                                       {"r", "g", "b", "a"},
                                       {"red", "green", "blue", "alpha"},
                                       {"X", "Y", "Z", "A"},
                                       {"Y", "Y", "Y", "A"}};
    for (choice names : spellings) {
        bool vector = names[0] == "X";
        for (std::string &name : names)
            if (!all.count(name.insert(0, prefix)))
                name.clear();
        if (vector ? !names[0].empty() : !(names[0].empty() && names[1].empty() && names[2].empty()))
            return names;
    }
    return {};
}

choice choose_named(const channel_map &all, const Imf::Header &first, const std::string &layer, GError **error)
{
    choice names = choose_in_layer(all, first.hasName() && first.name() == layer ? "" : layer + ".");
    if (names != choice{})
        return names;
    std::string listed, previous;
    for (const auto &[name, unused] : all) {
        if (name == layer || g_str_has_prefix(name.c_str(), (layer + ".").c_str()))
            return {name, name, name, ""};
        std::string own = name.substr(0, name.rfind('.'));
        if (own != previous)
            listed += (listed.empty() ? "" : ", ") + own;
        previous = own;
    }
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "it has no layer '%s'; it has %.600s", layer.c_str(),
                listed.c_str());
    throw reported();
}

bool matches(const char *pattern, const std::string &name)
{
    return g_regex_match_simple(pattern, name.c_str(), GRegexCompileFlags(G_REGEX_CASELESS | G_REGEX_RAW),
                                G_REGEX_MATCH_DEFAULT);
}

bool is_matte_rank(const std::string &name)
{
    return matches("crypto.*\\d\\d\\.[^.]*$", name);
}

bool is_color_channel(const std::string &name)
{
    return matches("(^|\\.)([rgb]|red|green|blue)$", name) && !is_matte_rank(name);
}

// The ranks of a Cryptomatte are no picture, and where layers are wanted they must be among those.
choice choose_picture(const channel_map &all, bool with_layers)
{
    std::vector<std::string> prefixes = {""};
    for (const auto &[name, unused] : all) {
        std::string prefix = name.substr(0, name.rfind('.') + 1);
        bool likely = matches("(^|\\.)(combined|beauty|rgba?)\\.$", prefix);
        if (!with_layers || !is_matte_rank(prefix))
            prefixes.insert(likely ? prefixes.begin() + 1 : prefixes.end(), prefix);
    }
    for (const std::string &prefix : prefixes)
        if (choice names = choose_in_layer(all, prefix); names != choice{})
            return names;
    std::string only = prefixes.size() > 1 ? all.begin()->first : "";
    return {only, only, only, ""};
}

Imf::Slice slice(const imbuf &pixels, size_t index, const Imf::Header &header)
{
    size_t size = imbuf_pixel_size(&pixels);
    return Imf::Slice::Make(pixels.type == IMBUF_HALF   ? Imf::HALF
                            : pixels.type == IMBUF_UINT ? Imf::UINT
                                                        : Imf::FLOAT,
                            static_cast<char *>(pixels.pixels) + index * imbuf_sample_size(pixels.type),
                            header.dataWindow(), size, size * static_cast<size_t>(pixels.width), 1, 1,
                            index == 3 ? 1 : 0);
}

class reader {
  public:
    reader(decoding &given, GError **failure)
        : self(given), image(*given.image), error(failure), stream(given.file), file(stream), all(list_channels(file))
    {
    }

    void read()
    {
        names = self.options->layer ? choose_named(all, file.header(0), self.options->layer, error)
                                    : choose_picture(all, self.options->with_layers || self.options->with_origin);
        int main_part = names == choice{} ? 0 : all.at(*std::max_element(names.begin(), names.begin() + 3)).part;
        const Imf::Header &header = file.header(main_part);
        Imf::FrameBuffer pixels;
        bool has_chroma = main_part == 0 && names[0] == "Y" && header.channels().findChannel("RY");
        add_color(header, has_chroma, pixels);
        read_part(main_part, pixels);
        if (has_chroma)
            read_luminance_and_chroma(header);
        else if (names[0] == names[1] && !names[0].empty())
            spread_grey();
        read_header(header);
        for (int part = 0; part < file.parts(); part++)
            if (part != main_part && (self.options->with_layers || self.options->with_origin))
                read_part(part, {});
        for (unsigned i = 0; i < image.attributes->len; i++)
            static_cast<image_attribute *>(image.attributes->pdata[i])->is_inherited = true;
        if (self.options->with_origin)
            describe_origin(main_part);
    }

  private:
    void describe_origin(int main_part)
    {
        image.origin = exr_origin_new(self.file);
        exr_origin &origin = *image.origin;
        origin.part = main_part;
        origin.space = image.color->space;
        origin.is_picture_only = self.options->layer != nullptr;
        for (size_t c = 0; c < 4; c++)
            origin.channels[c] = g_strdup(names[c].empty() ? "" : all.at(names[c]).stored.c_str());
        bool is_luminance = names[0] == names[1] && matches("(^|\\.)Y$", names[0]);
        origin.is_color = is_luminance || std::any_of(names.begin(), names.end(), is_color_channel);
        for (const auto &[name, unused] : all)
            origin.has_more_colors |=
                !origin.is_picture_only && is_color_channel(name) && !std::count(names.begin(), names.end(), name);
    }

    void add_color(const Imf::Header &header, bool has_chroma, Imf::FrameBuffer &pixels)
    {
        bool halves = std::all_of(names.begin(), names.end(),
                                  [&](auto &name) { return name.empty() || all.at(name).type == Imf::HALF; });
        rect region = area(header.dataWindow(), error);
        if (!layered_set_color(&image, imbuf_new(rect_width(region), rect_height(region), 4,
                                                 halves || has_chroma ? IMBUF_HALF : IMBUF_FLOAT, error)))
            throw reported();
        image.region = region;
        image.frame = area(header.displayWindow(), error);
        image.has_alpha = !names[3].empty();
        for (size_t c = 0; c < 4 && !has_chroma; c++) // A slice that no channel has the name of is filled.
            if (c == 0 || names[c].empty() || names[c] != names[0])
                pixels.insert(names[c].empty() ? "\1" + std::to_string(c) : all.at(names[c]).stored,
                              slice(*image.color, c, header));
    }

    // Reads what `pixels` has, and the part's other channels as layers if they are wanted.
    void read_part(int part, Imf::FrameBuffer pixels)
    {
        const Imf::Header &header = file.header(part);
        rect region = area(header.dataWindow(), error);
        unsigned first = image.layers->len;
        read_attributes(header);
        for (const auto &[name, each] : all) {
            if (each.part != part || !self.options->with_layers || std::count(names.begin(), names.end(), name))
                continue;
            const char *const channels[] = {name.c_str(), nullptr};
            imbuf *layer = imbuf_new(rect_width(region), rect_height(region), 1,
                                     each.type == Imf::HALF   ? IMBUF_HALF
                                     : each.type == Imf::UINT ? IMBUF_UINT
                                                              : IMBUF_FLOAT,
                                     error);
            if (!layered_add(&image, name.c_str(), channels, layer))
                throw reported();
            static_cast<image_layer *>(image.layers->pdata[image.layers->len - 1])->is_approximate =
                exr::is_approximated(header.compression(), each.stored.c_str(), header.channels()[each.stored]);
            pixels.insert(each.stored, slice(*layer, 0, header));
        }
        if (pixels.begin() == pixels.end())
            return;
        Imf::InputPart input(file, part);
        input.setFrameBuffer(pixels);
        input.readPixels(region.y0, region.y1 - 1);
        for (unsigned i = first; i < image.layers->len && !rect_equal(region, image.region); i++) {
            auto *layer = static_cast<image_layer *>(image.layers->pdata[i]);
            g_autoptr(imbuf) stored = layer->pixels;
            layer->pixels = imbuf_crop(stored, rect_move(image.region, -region.x0, -region.y0), error);
            if (!layer->pixels)
                throw reported();
        }
    }

    void read_luminance_and_chroma(const Imf::Header &header)
    {
        memory_input again(self.file);
        Imf::RgbaInputFile input(again);
        input.setFrameBuffer(
            Imf::ComputeBasePointer(static_cast<Imf::Rgba *>(image.color->pixels), header.dataWindow()), 1,
            static_cast<size_t>(image.color->width));
        input.readPixels(image.region.y0, image.region.y1 - 1);
    }

    void spread_grey() const
    {
        size_t size = imbuf_sample_size(image.color->type);
        for (char *pixel = static_cast<char *>(image.color->pixels);
             pixel < imbuf_row(image.color, image.color->height); pixel += 4 * size)
            for (size_t c = 1; c < 3; c++)
                std::memcpy(pixel + c * size, pixel, size);
    }

    void read_header(const Imf::Header &header)
    {
        image.color->space = exr::read_color_space(header);
        image.pixel_aspect = header.pixelAspectRatio();
        if (Imf::hasFramesPerSecond(header) && Imf::framesPerSecond(header).d != 0)
            image.fps = Imf::framesPerSecond(header);
    }

    template <typename Value, size_t count> void read_numbers(const char *name, const Imf::Attribute &attribute)
    {
        std::array<double, count> numbers;
        if (const auto *typed = dynamic_cast<const Imf::TypedAttribute<Value> *>(&attribute)) {
            std::copy_n(reinterpret_cast<const float *>(&typed->value()), count, numbers.begin());
            layered_set_numbers(&image, name, numbers.data(), static_cast<int>(numbers.size()));
        }
    }

    void read_attributes(const Imf::Header &header)
    {
        for (auto each = header.begin(); each != header.end() && image.attributes->len < max_attributes; ++each) {
            if (exr_reserves_attribute(each.name()) || g_str_has_prefix(each.name(), "oiio:"))
                continue;
            if (const auto *text = dynamic_cast<const Imf::StringAttribute *>(&each.attribute()))
                layered_set_text(&image, each.name(), text->value().c_str());
            read_numbers<float, 1>(each.name(), each.attribute());
            read_numbers<Imath::V2f, 2>(each.name(), each.attribute());
            read_numbers<Imath::M33f, 9>(each.name(), each.attribute());
            read_numbers<Imath::M44f, 16>(each.name(), each.attribute());
        }
    }

    decoding &self;
    layered_image &image;
    GError **error;
    memory_input stream;
    Imf::MultiPartInputFile file;
    channel_map all;
    choice names;
};

} // namespace

bool exr_decode(decoding *self, GError **error)
{
    try {
        exr::start_threads();
        check_headers(*self, error);
        reader(*self, error).read();
        return true;
    } catch (const reported &) {
        return false;
    } catch (const std::exception &failure) {
        g_autofree char *text = g_utf8_make_valid(failure.what(), -1);
        return FAIL(error, GESSO_ERROR_INVALID, "broken EXR: %s", text);
    }
}
