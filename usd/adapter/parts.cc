#include "usd/adapter/parts.h"

#include <algorithm>

namespace gesso_usd {
namespace {

/* A ball has 76 triangles. Past this many, a prim's points are drawn as dots. */
constexpr size_t MOST_BALLS = 1 << 17;

/* Files have many names for their one set of texture coordinates, and a material may ask for another. */
const Primvar *find_uvs(const Primvars &all, const std::string &name)
{
    const Primvar *named = find_primvar(all, name);
    auto first = std::find_if(all.begin(), all.end(), [](const Primvar &each) { return each.width == 2; });
    return named ? named : first == all.end() ? nullptr : &*first;
}

void add_uvs(const Primvars &given, const Needs &needs, Part &part)
{
    constexpr float rounding = 1e-3F;
    for (size_t set = 0; set < std::max<size_t>(needs.uvs.size(), 1); set++) {
        const Primvar *source = find_uvs(given, needs.uvs.empty() ? "st" : needs.uvs[set]);
        if (!source)
            continue;
        Primvar &uvs =
            part.piece.primvars.emplace_back(Primvar{"TEXCOORD_" + std::to_string(set), 2, {}, source->values});
        for (Value &uv : uvs.values) {
            part.has_unit_uvs &= std::min(uv[0], uv[1]) > -rounding && std::max(uv[0], uv[1]) < 1 + rounding;
            uv[1] = 1 - uv[1];
        }
    }
}

void add_colors(const Primvars &given, const Needs &needs, Part &part)
{
    const Primvar *colors = find_primvar(given, needs.color), *opacities = find_primvar(given, needs.opacity);
    part.has_colors = colors != nullptr;
    part.has_opacities = opacities != nullptr;
    if (!colors && !opacities)
        return;
    std::vector<Value> values(part.piece.primvars[0].values.size(), make_value(1, 1, 1, 1));
    for (size_t i = 0; i < values.size(); i++) {
        for (int c = 0; colors && c < 3; c++)
            values[i][c] = std::clamp(colors->values[i][colors->width < 3 ? 0 : c], 0.0F, 1.0F);
        if (opacities)
            values[i][3] = std::clamp(opacities->values[i][0], 0.0F, 1.0F);
    }
    part.piece.primvars.push_back({"COLOR_0", 4, {}, std::move(values)});
}

/* False if there are too many points to give them their widths. */
bool add_widths(const Primvars &given, const Constants &constants, Part &part)
{
    const Primvar *varying = find_primvar(given, "widths");
    auto constant = constants.find("widths");
    size_t count = part.piece.primvars[0].values.size();
    if (part.piece.kind == GESSO_TRIANGLES || (!varying && constant == constants.end()))
        return true;
    if (part.piece.kind == GESSO_POINTS && count > MOST_BALLS)
        return false;
    std::vector<Value> widths = varying ? varying->values : std::vector<Value>(count, constant->second);
    for (Value &width : widths)
        width[0] = std::max(width[0], 0.0F);
    part.piece.primvars.push_back({"widths", 1, {}, std::move(widths)});
    return true;
}

/* The rest keep their names, after an underscore as in glTF. */
void add_others(Primvars &given, const Needs &needs, Part &part)
{
    const Primvar *first_uvs = find_uvs(given, needs.uvs.empty() ? "st" : needs.uvs[0]);
    for (size_t i = 1; i < given.size(); i++) {
        Primvar &each = given[i];
        bool are_normals = each.name == "normals";
        if (&each == first_uvs || each.name == "widths" || each.name == needs.color || each.name == needs.opacity ||
            (are_normals && (each.width != 3 || part.piece.kind == GESSO_CURVES)))
            continue;
        each.name = are_normals ? "NORMAL" : "_" + each.name;
        part.piece.primvars.push_back(std::move(each));
    }
}

} // namespace

void add_parts(Piece piece, size_t subset, const Needs &needs, Shape &shape,
               const std::function<void(const std::string &)> &warn)
{
    if (piece.primvars[0].values.empty())
        return;
    std::map<int, Piece> tiles;
    const Primvar *tiled = needs.tiled_uv.empty() ? nullptr : find_uvs(piece.primvars, needs.tiled_uv);
    if (tiled)
        tiles = split_into_tiles(piece, tiled->name);
    else
        tiles[NO_TILE] = std::move(piece);
    for (auto &[tile, given] : tiles) {
        Part &part = shape.parts.emplace_back(Part{{given.kind, std::move(given.elements)}, subset, tile});
        part.piece.primvars.push_back({"points", 3, {}, std::move(given.primvars[0].values)});
        add_uvs(given.primvars, needs, part);
        add_colors(given.primvars, needs, part);
        if (!add_widths(given.primvars, shape.constants, part))
            warn(" has more than " + std::to_string(MOST_BALLS) +
                 " points, so they are drawn as dots of render.point_size");
        add_others(given.primvars, needs, part);
    }
}

size_t Shape::vertex_count() const
{
    size_t count = 0;
    for (const Part &part : parts)
        count += part.piece.primvars[0].values.size();
    return count;
}

/* A face that bends may be cut into other triangles, but those of any pose serve for all. */
bool Shape::differs_only_in_pose(const Shape &other) const
{
    auto primvars_agree = [](const Primvar &a, const Primvar &b) {
        bool is_of_pose = a.name == "points" || a.name == "NORMAL";
        return a.name == b.name && (is_of_pose ? a.values.size() == b.values.size() : a.values == b.values);
    };
    auto parts_agree = [&](const Part &a, const Part &b) {
        const Primvars &ours = a.piece.primvars, &theirs = b.piece.primvars;
        return a.subset == b.subset && a.tile == b.tile && a.piece.elements.size() == b.piece.elements.size() &&
               std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), primvars_agree);
    };
    return topology == other.topology && constants == other.constants &&
           std::equal(parts.begin(), parts.end(), other.parts.begin(), other.parts.end(), parts_agree);
}

} // namespace gesso_usd
