#include "usd/adapter/catalogue.h"

#include <pxr/base/tf/fileUtils.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/resolver.h>

#include <algorithm>
#include <cstring>

PXR_NAMESPACE_USING_DIRECTIVE

namespace gesso_usd {
namespace {

void pack(const Primvar &primvar, std::vector<float> &floats)
{
    size_t place = floats.size();
    floats.resize(place + primvar.values.size() * primvar.width);
    for (const Value &value : primvar.values)
        for (int i = 0; i < primvar.width; i++)
            floats[place++] = value[i];
}

uint32_t add_geometry(Builder &builder, const Piece &piece, const std::vector<const Part *> &poses,
                      const std::vector<double> &times)
{
    std::vector<float> positions, normals, widths;
    for (size_t i = 0; i < std::max<size_t>(poses.size(), 1); i++) {
        const Primvars &posed = (poses.empty() ? piece : poses[i]->piece).primvars;
        pack(posed[0], positions);
        if (const Primvar *given = find_primvar(posed, "NORMAL"))
            pack(*given, normals);
    }
    std::vector<std::vector<float>> values(piece.primvars.size());
    std::vector<gesso_attribute> attributes;
    for (size_t i = 1; i < piece.primvars.size(); i++) {
        const Primvar &each = piece.primvars[i];
        if (each.name == "NORMAL")
            continue;
        pack(each, each.name == "widths" ? widths : values[i]);
        if (each.name != "widths")
            attributes.push_back({each.name.c_str(), uint32_t(each.width), values[i].data()});
    }
    attributes.push_back({});

    gesso_geometry_desc desc = {piece.kind};
    desc.vertex_count = uint32_t(piece.primvars[0].values.size());
    desc.positions = positions.data();
    desc.elements = piece.elements.data();
    desc.element_count = uint32_t(piece.elements.size() / (piece.kind == GESSO_TRIANGLES ? 3 : 1));
    desc.attributes = attributes.data();
    desc.widths = widths.empty() ? nullptr : widths.data();
    desc.normals = normals.empty() ? nullptr : normals.data();
    desc.times = poses.empty() ? nullptr : times.data();
    desc.time_count = uint32_t(poses.size());
    return builder.add(desc);
}

uint32_t add_image(Builder &builder, const std::string &path)
{
    ArResolvedPath resolved = ArGetResolver().Resolve(path);
    if (resolved && TfIsFile(resolved, true))
        return builder.add(gesso_image_desc{resolved.GetPathString().c_str()});
    std::shared_ptr<ArAsset> asset = resolved ? ArGetResolver().OpenAsset(resolved) : nullptr;
    std::shared_ptr<const char> bytes = asset && asset->GetSize() > 0 ? asset->GetBuffer() : nullptr;
    return bytes ? builder.add(gesso_image_desc{nullptr, bytes.get(), asset->GetSize(), path.c_str()}) : 0;
}

/* NaN becomes 0. */
void set_value(gesso_surface_input &described, const Value &value, float most)
{
    for (int c = 0; c < 3; c++)
        described.value[c] = value[c] > 0 ? std::min(value[c], most) : 0;
}

/* A gain alone becomes the input's value, which a profile can then override. */
void simplify_remapping(gesso_surface_input &described, float most)
{
    bool is_factor = true;
    for (int c = 0; c < 3; c++)
        is_factor &= described.bias[c] == 0 && described.gain[c] >= 0 && described.gain[c] <= most;
    for (int c = 0; c < 3; c++) {
        described.value[c] = is_factor ? described.gain[c] : 1;
        described.gain[c] = is_factor ? 0 : described.gain[c];
    }
}

/* All that tells one material from another. */
std::string key_of(const gesso_material_desc &desc)
{
    std::string key = desc.name;
    auto add = [&key](const auto &field) { key.append(reinterpret_cast<const char *>(&field), sizeof field); };
    add(desc.alpha_cutoff);
    for (const gesso_surface_input *each = desc.inputs; each->name; each++) {
        key += each->name;
        add(each->value);
        add(each->image);
        if (each->image == 0)
            continue;
        add(std::array<uint32_t, 5>{each->uv_set, each->channel, each->encoding, each->wrap[0], each->wrap[1]});
        add(std::array{each->uv_offset[0], each->uv_offset[1], each->uv_rotation, each->uv_scale[0],
                       each->uv_scale[1]});
        add(each->gain);
        add(each->bias);
    }
    return key;
}

} // namespace

void Catalogue::begin_state(Builder &builder)
{
    builder_ = &builder;
    for (auto *handles : {&images_, &materials_})
        for (auto each = handles->begin(); each != handles->end();)
            each = each->second.state == state_ ? std::next(each) : handles->erase(each);
    state_++;
}

uint32_t Catalogue::keep(Handle &handle, const std::function<uint32_t()> &add) const
{
    if (handle.state + 1 < state_)
        handle.number = add();
    handle.state = state_;
    return handle.number;
}

uint32_t Catalogue::geometry(const Part &part, const std::vector<const Part *> &poses, const std::vector<double> &times)
{
    auto add = [&] { return add_geometry(*builder_, part.piece, poses, times); };
    return poses.empty() ? keep(part.handle, add) : add();
}

uint32_t Catalogue::image(const std::string &path)
{
    return path.empty() ? 0 : keep(images_[path], [&] { return add_image(*builder_, path); });
}

void Catalogue::set_texture(gesso_surface_input &described, const Input &input, const Needs &needs, const Part &part)
{
    const Texture &texture = *input.texture;
    uint32_t handle = image(TfStringReplace(texture.path, "<UDIM>", std::to_string(part.tile)));
    if (handle == 0) {
        set_value(described, texture.fallback, input.most);
        return;
    }
    described = texture.sampling;
    described.name = input.name;
    described.image = handle;
    described.uv_set = uint32_t(std::find(needs.uvs.begin(), needs.uvs.end(), texture.uv) - needs.uvs.begin());
    simplify_remapping(described, input.most);

    /* A border that no point reaches would only cost time. */
    bool is_in_place = described.uv_scale[0] == 0 && described.uv_scale[1] == 0;
    for (gesso_wrap &wrap : described.wrap)
        if (texture.is_tiled() || (wrap == GESSO_WRAP_BLACK && is_in_place && part.has_unit_uvs))
            wrap = GESSO_WRAP_CLAMP;
}

uint32_t Catalogue::material(const std::string &name, const Surface &surface, const Part &part,
                             const Constants &constants)
{
    std::vector<gesso_surface_input> inputs;
    bool is_opaque = true;
    for (const Input &input : surface.inputs) {
        gesso_surface_input described = {input.name};
        bool is_alpha = std::strcmp(input.name, "alpha") == 0;
        bool is_on_vertices =
            is_alpha ? part.has_opacities : part.has_colors && std::strcmp(input.name, "base_color") == 0;
        auto constant = constants.find(input.primvar);
        if (input.texture)
            set_texture(described, input, surface.needs, part);
        else if (is_on_vertices)
            set_value(described, make_value(1, 1, 1), 1);
        else
            set_value(described, constant == constants.end() ? input.value : constant->second, input.most);
        if (is_alpha)
            is_opaque = !is_on_vertices && described.image == 0 && described.value[0] == 1;
        if (!is_alpha || !is_opaque)
            inputs.push_back(described);
    }
    inputs.push_back({});
    gesso_material_desc desc = {name.c_str(), inputs.data(), is_opaque ? 0 : surface.alpha_cutoff};
    desc.shares_matte = true;
    return keep(materials_[key_of(desc)], [&] { return builder_->add(desc); });
}

} // namespace gesso_usd
