/*
 * Tells a builder of the prims that the adapter has read. Each object is named by its path in the stage, and has its
 * ancestors above it, so that a profile's rule for a group holds for all that is in the group.
 */
#include "usd/adapter/adapter.h"

#include <pxr/imaging/hd/tokens.h>

#include <cmath>
#include <unordered_map>

namespace gesso_usd {
namespace {

/* Gesso's matrices act on columns, and OpenUSD's on rows. */
void append_rows(const GfMatrix4d &matrix, std::vector<double> &rows)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rows.push_back(matrix[column][row]);
}

/* Dividing by a parent's motion leaves its rounding behind. */
bool is_nearly_constant(const Track &track, double size)
{
    return std::all_of(track.begin(), track.end(),
                       [&](const GfMatrix4d &each) { return GfIsClose(each, track[0], 1e-12 * (1 + size)); });
}

/* The copies of each colour. Colours are rounded until there are few enough for each to have a material. */
std::map<Value, std::vector<size_t>> group_by_color(const std::vector<Value> &colors)
{
    constexpr size_t most_colors = 512;
    for (int steps : {0, 31, 15, 7}) {
        std::map<Value, std::vector<size_t>> groups;
        for (size_t i = 0; i < colors.size() && groups.size() <= most_colors; i++) {
            Value color{};
            for (int c = 0; c < 3; c++) {
                color[c] = colors[i][c] > 0 ? std::min(colors[i][c], 1.0F) : 0;
                if (steps > 0)
                    color[c] = std::pow(std::round(std::sqrt(color[c]) * float(steps)) / float(steps), 2.0F);
            }
            groups[color].push_back(i);
        }
        if (groups.size() <= most_colors)
            return groups;
    }
    return {};
}

class Describer {
  public:
    Describer(const Prims &prims, const Options &options, Catalogue &catalogue, Builder &builder,
              const std::vector<double> &times, size_t reference)
        : prims_(prims), options_(options), catalogue_(catalogue), builder_(builder), times_(times),
          reference_(reference)
    {
    }

    void add_shape(const Prim &prim, const std::vector<Placement> &placements)
    {
        const Shape &shape = *prim.shapes[reference_];
        std::vector<uint32_t> geometries = add_geometries(prim);
        if (shape.parts.empty() || std::count(geometries.begin(), geometries.end(), 0) > 0)
            return;
        bool takes_color = shape.constants.count("displayColor") == 0 &&
                           std::any_of(shape.parts.begin(), shape.parts.end(), [&](const Part &part) {
                               return !part.has_colors && prim.subsets[part.subset].needs.color == "displayColor";
                           });
        std::vector<uint32_t> plain;
        for (const Placement &placement : placements) {
            if (takes_color && !placement.colors.empty()) {
                add_colored(prim, placement, geometries);
                continue;
            }
            if (plain.empty())
                plain = add_materials(prim, placement, shape.constants);
            std::vector<double> copies;
            for (size_t i = 0; placement.copies && i < placement.copies->size(); i++)
                append_rows((*placement.copies)[i], copies);
            add_object(prim, placement, with_geometry(geometries, plain, copies));
        }
    }

    void add_light(const Prim &prim, const Placement &placement)
    {
        const Light &light = *prim.light;
        gesso_object_desc desc = {};
        if (light.type != HdPrimTypeTokens->domeLight) {
            gesso_light_desc described = describe_light(light, placement.transform[reference_] * options_.root);
            desc.light = &described;
            add_object(prim, placement, desc);
            return;
        }
        gesso_dome_desc dome = {{}, catalogue_.image(light.texture)};
        for (int c = 0; c < 3; c++)
            dome.color[c] = light.radiance[c] > 0 ? std::min(light.radiance[c], 65504.0) : 0;
        desc.dome = &dome;
        add_object(prim, {placement.instance, {dome_transform(light, placement.transform[reference_])}}, desc);
    }

    void add_object(const Prim &prim, const Placement &placement, gesso_object_desc desc)
    {
        SdfPath path = path_within(placement.instance, prim.origin).MakeAbsolutePath(SdfPath::AbsoluteRootPath());
        SdfPath asset = options_.find_asset && desc.geometry_count > 0 ? options_.find_asset(path) : SdfPath();
        desc.asset = asset.IsEmpty() ? nullptr : asset.GetText();
        add_node(path, placement.transform, desc);
        added.emplace_back(path, placement.index);
    }

    std::vector<std::pair<SdfPath, int>> added; /* Each object's path, and the number of its native instance. */

  private:
    struct Node {
        uint32_t handle;
        Track from_world; /* Empty if that is the identity. */
    };

    std::vector<uint32_t> add_geometries(const Prim &prim)
    {
        const Shape &shape = *prim.shapes[reference_];
        std::vector<const Shape *> poses; /* A pose with other vertices can't be mixed with the reference. */
        for (size_t sample = 0; prim.shapes.size() > 1 && sample < times_.size(); sample++)
            poses.push_back(prim.shapes[sample]->differs_only_in_pose(shape) ? prim.shapes[sample].get() : &shape);
        std::vector<uint32_t> geometries;
        for (size_t i = 0; i < shape.parts.size(); i++) {
            std::vector<const Part *> parts(poses.size());
            std::transform(poses.begin(), poses.end(), parts.begin(),
                           [i](const Shape *pose) { return &pose->parts[i]; });
            geometries.push_back(catalogue_.geometry(shape.parts[i], parts, times_));
        }
        return geometries;
    }

    /* A material inside a prototype is named as in the first instance. */
    std::vector<uint32_t> add_materials(const Prim &prim, const Placement &placement, const Constants &constants)
    {
        std::vector<uint32_t> materials;
        for (const Part &part : prim.shapes[reference_]->parts) {
            auto bound = prims_.find(prim.subsets[part.subset].material);
            if (bound == prims_.end() || !bound->second.surface) {
                materials.push_back(catalogue_.material("default", display_color_surface(), part, constants));
                continue;
            }
            auto name =
                material_names_.try_emplace(bound->first, path_within(placement.instance, bound->second.origin)).first;
            materials.push_back(catalogue_.material(name->second.GetString(), *bound->second.surface, part, constants));
        }
        return materials;
    }

    void add_colored(const Prim &prim, const Placement &placement, const std::vector<uint32_t> &geometries)
    {
        Constants constants = prim.shapes[reference_]->constants;
        for (const auto &[color, members] : group_by_color(placement.colors)) {
            constants["displayColor"] = color;
            std::vector<uint32_t> materials = add_materials(prim, placement, constants);
            std::vector<double> copies;
            for (size_t i = 0; placement.copies && i < members.size(); i++)
                append_rows((*placement.copies)[members[i]], copies);
            add_object(prim, placement, with_geometry(geometries, materials, copies));
        }
    }

    static gesso_object_desc with_geometry(const std::vector<uint32_t> &geometries,
                                           const std::vector<uint32_t> &materials, const std::vector<double> &copies)
    {
        gesso_object_desc desc = {};
        desc.geometries = geometries.data();
        desc.materials = materials.data();
        desc.geometry_count = uint32_t(geometries.size());
        desc.instances = copies.empty() ? nullptr : copies.data();
        desc.instance_count = uint32_t(copies.size() / 12);
        return desc;
    }

    /* An ancestor inside a native instance is no prim of the scene index, and stays where its own parent is. */
    const Node &find_ancestor(const SdfPath &path)
    {
        static const Node none = {};
        auto known = nodes_.find(path);
        if (known != nodes_.end() || path.IsAbsoluteRootPath())
            return known == nodes_.end() ? none : known->second;
        auto prim = prims_.find(path);
        bool has_place = prim != prims_.end() && prim->second.instancer.IsEmpty() && can_invert(prim->second.transform);
        return add_node(path, has_place ? prim->second.transform : Track(), {});
    }

    static bool can_invert(const Track &track)
    {
        return std::all_of(track.begin(), track.end(),
                           [](const GfMatrix4d &each) { return std::fabs(each.GetDeterminant3()) > 1e-30; });
    }

    /* With an empty track it has no transform of its own. An object that is flattened at some time is no parent. */
    const Node &add_node(const SdfPath &path, const Track &in_stage, gesso_object_desc desc)
    {
        const Node &parent = find_ancestor(path.GetParentPath());
        Node node = {0, in_stage.empty() ? parent.from_world : Track()};
        Track local;
        for (size_t sample = 0; !in_stage.empty() && sample < std::max(in_stage.size(), parent.from_world.size());
             sample++) {
            GfMatrix4d world = in_stage[sample] * options_.root;
            local.push_back(parent.from_world.empty() ? world : world * parent.from_world[sample]);
            node.from_world.push_back(world.GetInverse());
        }
        if (!local.empty() && is_nearly_constant(local, in_stage[0].ExtractTranslation().GetLength()))
            local.resize(1);
        std::vector<double> rows;
        for (const GfMatrix4d &each : local)
            append_rows(each, rows);
        desc.name = path.GetText();
        desc.parent = parent.handle;
        desc.transforms = rows.empty() ? nullptr : rows.data();
        desc.times = local.size() > 1 ? times_.data() : nullptr;
        desc.time_count = local.size() > 1 ? uint32_t(local.size()) : 0;
        node.handle = builder_.add(desc);
        return nodes_.try_emplace(path, can_invert(in_stage) ? node : parent).first->second;
    }

    const Prims &prims_;
    const Options &options_;
    Catalogue &catalogue_;
    Builder &builder_;
    const std::vector<double> &times_;
    size_t reference_;
    std::unordered_map<SdfPath, Node, SdfPath::Hash> nodes_;
    std::unordered_map<SdfPath, SdfPath, SdfPath::Hash> material_names_;
};

/* A light or a camera can't be copied by the builder, so each copy is placed by itself. */
std::vector<Placement> without_copies(const std::vector<Placement> &placements)
{
    std::vector<Placement> single;
    for (const Placement &each : placements) {
        if (!each.copies)
            single.push_back(each);
        for (size_t i = 0; each.copies && i < each.copies->size(); i++) {
            Track &track = single.emplace_back(Placement{each.instance, each.transform}).transform;
            for (GfMatrix4d &sample : track)
                sample = (*each.copies)[i] * sample;
        }
    }
    return single;
}

} // namespace

void Adapter::describe(Builder &builder, const std::vector<double> &times, std::map<std::string, Source> *sources)
{
    std::map<size_t, const Prims::value_type *> in_order;
    for (const auto &entry : prims_)
        if ((!entry.second.shapes.empty() && is_drawn(entry.second)) || entry.second.light || entry.second.camera)
            in_order[entry.second.order] = &entry;

    catalogue_.begin_state(builder);
    Describer describer(prims_, options_, catalogue_, builder, times, reference_);
    for (const auto &[order, entry] : in_order) {
        const auto &[path, prim] = *entry;
        std::vector<Placement> placements = find_placements(prims_, path, reference_);
        if (!prim.shapes.empty() && !placements.empty())
            describer.add_shape(prim, placements);
        for (const Placement &placement : prim.shapes.empty() ? without_copies(placements) : std::vector<Placement>()) {
            gesso_object_desc desc = {};
            desc.camera = prim.camera ? &*prim.camera : nullptr;
            if (prim.light)
                describer.add_light(prim, placement);
            else
                describer.add_object(prim, placement, desc);
        }
        for (const auto &[name, instance] : std::exchange(describer.added, {}))
            if (sources)
                (*sources)[name.GetString()] = {path, instance};
    }
}

} // namespace gesso_usd
