// The attributes of an EXR that Gesso gives a meaning to, and what each compression does to a channel.
#include "imbuf/exr_shared.h"

#include "base/process.h"
#include "base/threads.h"
#include "colormgmt/interop.h"

#include <ImfFloatAttribute.h>
#include <ImfIntAttribute.h>
#include <ImfStandardAttributes.h>
#include <ImfThreading.h>

#include <algorithm>
#include <mutex>

const char *const exr_compression_names[] = {"none", "rle",  "zips", "zip",  "piz",  "pxr24",
                                             "b44",  "b44a", "dwaa", "dwab", nullptr};

namespace {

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

} // namespace

void exr::start_threads()
{
    process_claim_threads();
    static std::once_flag once;
    std::call_once(once, [] {
        if (Imf::globalThreadCount() == 0 && threads_count() > 1)
            Imf::setGlobalThreadCount(static_cast<int>(threads_count()));
    });
}

// The id comes before the chromaticities, which many programs pass on unchanged or fill with a default.
color_space exr::read_color_space(const Imf::Header &header)
{
    const auto *container = header.findTypedAttribute<Imf::IntAttribute>("acesImageContainerFlag");
    if (container && container->value() == 1)
        return color_space_linear(&color_aces_ap0);
    const auto *id = header.findTypedAttribute<Imf::StringAttribute>("colorInteropID");
    if (id && !id->value().empty() && id->value() != "unknown")
        return color_space_from_interop_id(id->value().c_str());
    if (!Imf::hasChromaticities(header))
        return {};
    const Imf::Chromaticities &c = Imf::chromaticities(header);
    color_primaries primaries = {
        {c.red.x, c.red.y}, {c.green.x, c.green.y}, {c.blue.x, c.blue.y}, {c.white.x, c.white.y}};
    return color_space_linear(&primaries);
}

// Header::erase doesn't free the attribute in OpenEXR 3.1, so the header is built again without it.
void exr::erase_attribute(Imf::Header &header, const std::string &name)
{
    if (header.find(name) == header.end())
        return;
    Imf::Header rest;
    for (auto each = header.begin(); each != header.end(); ++each)
        if (each.name() != name)
            rest.insert(each.name(), each.attribute());
    header = rest;
}

void exr::set_color_space(Imf::Header &header, const color_space &space)
{
    for (const char *name : {"acesImageContainerFlag", "chromaticities", "colorInteropID", "oiio:ColorSpace"})
        erase_attribute(header, name);
    const color_primaries &p = *color_space_primaries(&space);
    Imf::addChromaticities(header, {point(p.red), point(p.green), point(p.blue), point(p.white)});
    g_autofree char *id = color_interop_id(&space);
    if (id)
        header.insert("colorInteropID", Imf::StringAttribute(id));
}

void exr::set_attribute(Imf::Header &header, const image_attribute &attribute)
{
    erase_attribute(header, attribute.name);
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

static bool is_dwa(Imf::Compression compression)
{
    return compression == Imf::DWAA_COMPRESSION || compression == Imf::DWAB_COMPRESSION;
}

// DWA picks the channels that it approximates by the last part of their names, whatever they hold.
bool exr::is_approximated(Imf::Compression compression, const char *name, const Imf::Channel &channel)
{
    if (is_dwa(compression))
        return channel.type != Imf::UINT &&
               g_regex_match_simple("(^|\\.)([RGBY]|[RB]Y)$", name, G_REGEX_RAW, G_REGEX_MATCH_DEFAULT);
    if (compression == Imf::B44_COMPRESSION || compression == Imf::B44A_COMPRESSION)
        return channel.type == Imf::HALF;
    return compression == Imf::PXR24_COMPRESSION && channel.type == Imf::FLOAT;
}

// DWA's first rules ignored case, and took long names too.
static bool matches_first_dwa_rules(const char *name, const Imf::Channel &channel)
{
    return channel.type != Imf::UINT &&
           g_regex_match_simple("(^|\\.)([rgby]|[rb]y|red|gr(ee)?n|blue?)$", name,
                                GRegexCompileFlags(G_REGEX_CASELESS | G_REGEX_RAW), G_REGEX_MATCH_DEFAULT);
}

Imf::Compression exr::spare_data(Imf::Compression wanted, const Imf::ChannelList &data)
{
    for (auto each = data.begin(); each != data.end(); ++each)
        if (is_approximated(wanted, each.name(), each.channel()) ||
            (is_dwa(wanted) && matches_first_dwa_rules(each.name(), each.channel())))
            return Imf::ZIP_COMPRESSION;
    return wanted;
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
