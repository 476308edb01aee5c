/*
 * Instancers, and where they put their prototypes. Hydra makes an instancer of all native instances of one prototype.
 * Those are taken apart again, because each has a path, and so a name, a matte and a motion of its own.
 */
#include "usd/adapter/adapter.h"
#include "usd/adapter/hydra.h"

#include <pxr/base/gf/quatd.h>
#include <pxr/base/gf/quatf.h>
#include <pxr/base/gf/quath.h>
#include <pxr/imaging/hd/instancerTopologySchema.h>
#include <pxr/imaging/hd/primvarsSchema.h>

#include <cmath>
#include <stdexcept>

namespace gesso_usd {
namespace {

constexpr size_t MOST_COPIES = 1 << 24, MOST_DEPTH = 64;

VtValue read_primvar(const HdSceneIndexPrim &prim, const TfToken &name)
{
    HdSampledDataSourceHandle source =
        HdPrimvarsSchema::GetFromParent(prim.dataSource).GetPrimvar(name).GetPrimvarValue();
    return source ? source->GetValue(0) : VtValue();
}

template <class Quaternion> void add_rotations(const VtValue &given, std::vector<GfQuatd> &rotations)
{
    if (given.IsHolding<VtArray<Quaternion>>())
        for (const Quaternion &each : given.UncheckedGet<VtArray<Quaternion>>())
            rotations.push_back(GfQuatd(each).GetNormalized());
}

Track multiply(const Track &inner, const Track &outer)
{
    Track product;
    for (size_t sample = 0; sample < std::max(inner.size(), outer.size()); sample++)
        product.push_back(inner[sample] * outer[sample]);
    return product;
}

/* The instances that show the prototype which a prim is in. */
std::vector<int> instances_of(const Instancer &instancer, const SdfPath &path, size_t reference)
{
    std::vector<int> found;
    size_t count = instancer.transforms.empty() ? 0 : instancer.transforms[reference].size();
    for (const auto &[root, indices] : instancer.prototypes)
        if (path.HasPrefix(root))
            std::copy_if(indices.begin(), indices.end(), std::back_inserter(found),
                         [&](int index) { return size_t(index) < count; });
    return found;
}

/* Takes placements from the space of their instancer's prototype to the space that the instancer itself is in. */
class Step {
  public:
    Step(const Prims &prims, const Prim &instancer, std::vector<int> indices, size_t reference)
        : prims_(prims), prim_(instancer), instancer_(*instancer.instances), indices_(std::move(indices)),
          reference_(reference)
    {
    }

    std::vector<Placement> take(const std::vector<Placement> &inner) const
    {
        std::vector<Placement> outer;
        size_t total = 0;
        for (const Placement &each : inner)
            total += indices_.size() * (each.copies ? each.copies->size() : 1);
        if (total >= MOST_COPIES)
            throw std::length_error(prim_.origin.GetString() + " makes " + std::to_string(MOST_COPIES) +
                                    " instances or more");
        for (const Placement &each : inner) {
            if (instancer_.locations.empty() && !indices_.empty())
                outer.push_back(copy(each));
            for (size_t i = 0; !instancer_.locations.empty() && i < indices_.size(); i++)
                outer.push_back(instantiate(each, i));
        }
        return outer;
    }

  private:
    Placement copy(const Placement &inner) const
    {
        const std::vector<GfMatrix4d> one = {GfMatrix4d(1)}, &copies = inner.copies ? *inner.copies : one;
        Placement outer = {inner.instance, prim_.transform, std::vector<GfMatrix4d>()};
        outer.copies->reserve(indices_.size() * copies.size());
        for (int index : indices_) {
            GfMatrix4d place = inner.transform[reference_] * instancer_.transforms[reference_][index];
            for (const GfMatrix4d &each : copies)
                outer.copies->push_back(each * place);
            add_colors(inner, index, outer);
        }
        return outer;
    }

    Placement instantiate(const Placement &inner, size_t number) const
    {
        size_t index = indices_[number];
        Track place;
        for (const std::vector<GfMatrix4d> &sample : instancer_.transforms)
            place.push_back((index < sample.size() ? sample : instancer_.transforms[reference_])[index]);
        auto location = index < instancer_.locations.size() ? prims_.find(instancer_.locations[index]) : prims_.end();
        SdfPath path = location == prims_.end() ? prim_.origin : location->second.origin;
        Placement outer = {path_within(path, inner.instance),
                           multiply(multiply(inner.transform, place), prim_.transform), inner.copies};
        outer.index = inner.index < 0 && !inner.copies ? int(number) : -1;
        add_colors(inner, index, outer);
        return outer;
    }

    /* The innermost instancer that has colours decides. */
    void add_colors(const Placement &inner, size_t index, Placement &outer) const
    {
        if (!inner.colors.empty())
            outer.colors.insert(outer.colors.end(), inner.colors.begin(), inner.colors.end());
        else if (!instancer_.colors.empty())
            outer.colors.insert(outer.colors.end(), inner.copies ? inner.copies->size() : 1,
                                instancer_.colors[std::min(index, instancer_.colors.size() - 1)]);
    }

    const Prims &prims_;
    const Prim &prim_;
    const Instancer &instancer_;
    std::vector<int> indices_;
    size_t reference_;
};

} // namespace

SdfPath path_within(const SdfPath &instance, const SdfPath &origin)
{
    if (origin.IsEmpty() || origin == SdfPath::ReflexiveRelativePath())
        return instance;
    return origin.IsAbsolutePath() || instance.IsEmpty() ? origin : instance.AppendPath(origin);
}

void read_instancer_topology(const HdSceneIndexPrim &prim, Instancer &instancer)
{
    HdInstancerTopologySchema topology = HdInstancerTopologySchema::GetFromParent(prim.dataSource);
    const VtArray<SdfPath> roots = value_of(topology.GetPrototypes());
    const VtBoolArray mask = value_of(topology.GetMask());
    instancer.locations = value_of(topology.GetInstanceLocations());
    instancer.prototypes.clear();
    for (size_t i = 0; i < roots.size(); i++) {
        const VtIntArray indices = value_of(topology.GetInstanceIndices().GetElement(i));
        std::vector<int> &shown = instancer.prototypes.emplace_back(roots[i], std::vector<int>()).second;
        std::copy_if(indices.begin(), indices.end(), std::back_inserter(shown),
                     [&](int index) { return size_t(index) >= mask.size() || mask[index]; });
    }
    int width;
    instancer.colors = to_values(read_primvar(prim, HdTokens->displayColor), width);
}

/* An instance that is not finite is collapsed. */
std::vector<GfMatrix4d> read_instance_transforms(const HdSceneIndexPrim &prim)
{
    const auto matrices = read_primvar(prim, HdInstancerTokens->instanceTransforms).GetWithDefault<VtMatrix4dArray>();
    const auto positions = read_primvar(prim, HdInstancerTokens->instanceTranslations).GetWithDefault<VtVec3fArray>();
    const auto scales = read_primvar(prim, HdInstancerTokens->instanceScales).GetWithDefault<VtVec3fArray>();
    VtValue turns = read_primvar(prim, HdInstancerTokens->instanceRotations);
    std::vector<GfQuatd> rotations;
    add_rotations<GfQuath>(turns, rotations);
    add_rotations<GfQuatf>(turns, rotations);

    std::vector<GfMatrix4d> transforms(std::max(matrices.size(), positions.size()), GfMatrix4d(1));
    for (size_t i = 0; i < transforms.size(); i++) {
        GfMatrix4d &transform = transforms[i];
        if (i < rotations.size())
            transform.SetRotate(rotations[i]);
        for (int axis = 0; axis < 3 && i < scales.size(); axis++)
            transform.SetRow3(axis, transform.GetRow3(axis) * scales[i][axis]);
        if (i < positions.size())
            transform.SetTranslateOnly(positions[i]);
        if (i < matrices.size())
            transform = matrices[i] * transform;
        if (!std::all_of(transform.data(), transform.data() + 16, [](double number) { return std::isfinite(number); }))
            transform.SetScale(0);
    }
    return transforms;
}

std::vector<Placement> find_placements(const Prims &prims, const SdfPath &path, size_t reference)
{
    auto inner = prims.find(path);
    std::vector<Placement> placements = {{{}, inner->second.transform}};
    for (size_t depth = 0; !inner->second.instancer.IsEmpty(); depth++) {
        auto outer = prims.find(inner->second.instancer);
        if (outer == prims.end() || !outer->second.instances || !outer->second.is_visible)
            return {};
        if (depth == MOST_DEPTH)
            throw std::length_error("its instancers are nested more than " + std::to_string(MOST_DEPTH) + " deep");
        placements =
            Step(prims, outer->second, instances_of(*outer->second.instances, inner->first, reference), reference)
                .take(placements);
        inner = outer;
    }
    return placements;
}

} // namespace gesso_usd
