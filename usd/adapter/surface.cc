/* Reads a network of UsdPreviewSurface, UsdUVTexture, UsdTransform2d and UsdPrimvarReader,
 * after their specification. */
#include "usd/adapter/hydra.h"

#include <pxr/imaging/hd/materialConnectionSchema.h>
#include <pxr/imaging/hd/materialNetworkSchema.h>
#include <pxr/imaging/hd/materialNodeParameterSchema.h>
#include <pxr/imaging/hd/materialNodeSchema.h>
#include <pxr/imaging/hd/materialSchema.h>

#include <cmath>

namespace gesso_usd {
namespace {

constexpr float MOST_RADIANCE = 65504;
constexpr double VANISHING_SCALE = 1e-9; /* The builder takes a scale of 0 for none. */

class Node {
  public:
    Node(const HdMaterialNetworkSchema &network, const HdMaterialConnectionSchema &link)
        : output(value_of(link.GetUpstreamNodeOutputName())), network_(network),
          node_(network.GetNodes().Get(value_of(link.GetUpstreamNodePath())))
    {
    }

    std::string id() const { return value_of(node_.GetNodeIdentifier()).GetString(); }

    /* MaterialX has the same nodes, as in ND_UsdUVTexture_23. */
    bool is(const char *kind) const { return id().find(kind) != std::string::npos; }

    std::optional<Node> upstream(const char *input) const
    {
        HdMaterialConnectionVectorSchema links = node_.GetInputConnections().Get(TfToken(input));
        return links.GetNumElements() > 0 ? std::make_optional<Node>(network_, links.GetElement(0)) : std::nullopt;
    }

    VtValue parameter(const char *name) const
    {
        HdSampledDataSourceHandle source = node_.GetParameters().Get(TfToken(name)).GetValue();
        return source ? source->GetValue(0) : VtValue();
    }

    /* One number stands for all four. */
    Value numbers(const char *name, const Value &fallback) const
    {
        int width;
        std::vector<Value> given = to_values(parameter(name), width);
        if (given.empty() || !std::isfinite(given[0][0] + given[0][1] + given[0][2] + given[0][3]))
            return fallback;
        return width == 1 ? make_value(given[0][0], given[0][0], given[0][0], given[0][0]) : given[0];
    }

    float number(const char *name, float fallback) const { return numbers(name, make_value(fallback))[0]; }

    std::string text(const char *name) const
    {
        VtValue given = parameter(name);
        return given.IsHolding<TfToken>() ? given.UncheckedGet<TfToken>().GetString()
                                          : given.GetWithDefault<std::string>();
    }

    std::string color_space(const char *name) const
    {
        return value_of(node_.GetParameters().Get(TfToken(name)).GetColorSpace()).GetString();
    }

    TfToken output; /* The one that the link takes. */

  private:
    HdMaterialNetworkSchema network_;
    HdMaterialNodeSchema node_;
};

/* No image that Gesso reads has a wrap among its metadata, and the specification then asks for black. */
gesso_wrap wrap_of(const std::string &name)
{
    if (name == "repeat" || name == "periodic")
        return GESSO_WRAP_REPEAT;
    if (name == "mirror")
        return GESSO_WRAP_MIRROR;
    return name == "clamp" ? GESSO_WRAP_CLAMP : GESSO_WRAP_BLACK;
}

gesso_encoding encoding_of(const Node &image)
{
    std::string name = TfStringToLower(image.text("sourceColorSpace"));
    if (name.empty() || name == "auto")
        name = TfStringToLower(image.color_space("file"));
    if (TfStringStartsWith(name, "srgb"))
        return GESSO_SRGB_ENCODING;
    return name == "raw" || name == "data" || TfStringStartsWith(name, "lin_") ? GESSO_RAW_ENCODING
                                                                               : GESSO_USUAL_ENCODING;
}

/* USD's t runs up an image, and Gesso's v runs down it. That changes only the offset. */
void place(const Node &transform, gesso_surface_input &sampling)
{
    Value scale = transform.numbers("scale", make_value(1, 1)), shift = transform.numbers("translation", {});
    sampling.uv_rotation = transform.number("rotation", 0);
    double angle = sampling.uv_rotation * M_PI / 180;
    sampling.uv_scale[0] = scale[0];
    sampling.uv_scale[1] = scale[1];
    sampling.uv_offset[0] = shift[0] - std::sin(angle) * scale[1];
    sampling.uv_offset[1] = 1 - shift[1] - std::cos(angle) * scale[1];
}

/* An `st` that nothing feeds is a constant, as in kits that paint with images of one colour. */
void pin(const Value &st, gesso_surface_input &sampling)
{
    sampling.uv_scale[0] = sampling.uv_scale[1] = VANISHING_SCALE;
    sampling.uv_offset[0] = st[0];
    sampling.uv_offset[1] = 1 - st[1];
    for (gesso_wrap &wrap : sampling.wrap)
        if (wrap == GESSO_WRAP_BLACK) /* The default, (0, 0), is a corner, which the border would darken. */
            wrap = GESSO_WRAP_CLAMP;
}

Texture read_texture(const Node &image, const Options &options)
{
    Texture texture = {options.find_texture(image.parameter("file").GetWithDefault<SdfAssetPath>()), "st"};
    gesso_surface_input &sampling = texture.sampling;
    size_t channel = image.output.size() == 1 ? std::string("rgba").find(image.output.GetString()) : std::string::npos;
    sampling.channel = channel == std::string::npos ? GESSO_COLOR_CHANNELS : gesso_channel(GESSO_RED_CHANNEL + channel);
    sampling.encoding = sampling.channel == GESSO_ALPHA_CHANNEL ? GESSO_USUAL_ENCODING : encoding_of(image);
    sampling.wrap[0] = wrap_of(image.text("wrapS"));
    sampling.wrap[1] = wrap_of(image.text("wrapT"));
    Value scale = image.numbers("scale", make_value(1, 1, 1, 1)), bias = image.numbers("bias", {});
    Value fallback = image.numbers("fallback", make_value(0, 0, 0, 1));
    for (size_t c = 0; c < 3; c++) {
        size_t source = channel == std::string::npos ? c : channel;
        sampling.gain[c] = scale[source];
        sampling.bias[c] = bias[source];
        texture.fallback[c] = fallback[source];
    }
    std::optional<Node> coordinates = image.upstream("st");
    if (!coordinates)
        pin(image.numbers("st", {}), sampling);
    if (coordinates && coordinates->is("UsdTransform2d")) {
        place(*coordinates, sampling);
        coordinates = coordinates->upstream("in");
    }
    if (coordinates && !coordinates->text("varname").empty())
        texture.uv = coordinates->text("varname");
    return texture;
}

/*
 * USD's normal runs from -1 to 1, and Gesso's map from 0 to 1. A map with no scale and no bias can point only one way,
 * so its author has left those out by mistake.
 */
void encode_normals(Texture &map)
{
    gesso_surface_input &sampling = map.sampling;
    bool is_encoded = sampling.gain[0] == 1 && sampling.bias[0] == 0;
    for (int c = 0; c < 3 && !is_encoded; c++) {
        sampling.gain[c] /= 2;
        sampling.bias[c] = (sampling.bias[c] + 1) / 2;
    }
    sampling.encoding = GESSO_RAW_ENCODING;
}

struct InputRule {
    const char *theirs, *ours;
    float fallback, most;
};

Input read_input(const Node &shader, const InputRule &rule, const std::string &name, const Options &options)
{
    Input input = {rule.ours, shader.numbers(rule.theirs, make_value(rule.fallback, rule.fallback, rule.fallback)),
                   rule.most};
    std::optional<Node> source = shader.upstream(rule.theirs);
    if (source && source->is("UsdUVTexture")) {
        input.texture = read_texture(*source, options);
    } else if (source && source->is("UsdPrimvarReader")) {
        input.primvar = source->text("varname");
        input.value = source->numbers("fallback", {});
    } else if (source) {
        options.warn("material " + name + ": the node " + source->id() + " is not drawn, so " + rule.theirs +
                     " is a constant");
    }
    return input;
}

Needs needs_of(const std::vector<Input> &inputs)
{
    Needs needs;
    for (const Input &input : inputs) {
        if (input.texture && std::count(needs.uvs.begin(), needs.uvs.end(), input.texture->uv) == 0)
            needs.uvs.push_back(input.texture->uv);
        if (input.texture && input.texture->is_tiled())
            needs.tiled_uv = input.texture->uv;
        if (input.name == std::string("base_color"))
            needs.color = input.primvar;
        if (input.name == std::string("alpha"))
            needs.opacity = input.primvar;
    }
    return needs;
}

Surface read_preview_surface(const Node &shader, const std::string &name, const Options &options)
{
    std::vector<InputRule> rules = {{"diffuseColor", "base_color", 0.18F, 1},
                                    {"emissiveColor", "emission", 0, MOST_RADIANCE},
                                    {"roughness", "roughness", 0.5F, 1},
                                    {"clearcoat", "clearcoat", 0, 1},
                                    {"clearcoatRoughness", "clearcoat_roughness", 0.01F, 1},
                                    {"opacity", "alpha", 1, 1},
                                    {"occlusion", "occlusion", 1, 1}};
    Surface surface;
    if (shader.number("useSpecularWorkflow", 0) != 0) {
        rules.push_back({"specularColor", "specular_color", 0, 1});
        surface.inputs.push_back(
            {"ior", {}, 0}); /* With an index of 0, the specular colour is the reflectance itself. */
    } else {
        rules.insert(rules.end(), {{"metallic", "metallic", 0, 1}, {"ior", "ior", 1.5F, 100}});
    }
    for (const InputRule &rule : rules)
        surface.inputs.push_back(read_input(shader, rule, name, options));
    Input normal = read_input(shader, {"normal", "normal", 1, 1}, name, options);
    if (normal.texture) {
        encode_normals(*normal.texture);
        surface.inputs.push_back(normal);
    }
    if (shader.upstream("displacement") || shader.number("displacement", 0) != 0)
        options.warn("material " + name + ": its displacement is not drawn");
    surface.alpha_cutoff = std::clamp(shader.number("opacityThreshold", 0), 0.0F, 1.0F);
    surface.needs = needs_of(surface.inputs);
    return surface;
}

} // namespace

std::optional<Surface> read_surface(const HdSceneIndexPrim &prim, const std::string &name, const Options &options)
{
    HdMaterialSchema material = HdMaterialSchema::GetFromParent(prim.dataSource);
    TfTokenVector contexts = material ? material.GetRenderContexts() : TfTokenVector();
    contexts.insert(contexts.begin(), HdMaterialSchemaTokens->universalRenderContext);
    for (const TfToken &context : contexts) {
        HdMaterialNetworkSchema network = material.GetMaterialNetwork(context);
        Node shader(network, network.GetTerminals().Get(HdMaterialTerminalTokens->surface));
        if (shader.is("UsdPreviewSurface"))
            return read_preview_surface(shader, name, options);
    }
    return std::nullopt;
}

const Surface &display_color_surface()
{
    static const std::vector<Input> inputs = {{"base_color", make_value(0.5F, 0.5F, 0.5F), 1, {}, "displayColor"},
                                              {"alpha", make_value(1), 1, {}, "displayOpacity"}};
    static const Surface surface = {inputs, 0, needs_of(inputs)};
    return surface;
}

} // namespace gesso_usd
