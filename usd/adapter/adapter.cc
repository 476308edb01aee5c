/* Follows the scene index's notices, and reads the prims that they name. */
#include "usd/adapter/adapter.h"

#include "usd/adapter/hydra.h"

#include <pxr/base/work/loops.h>
#include <pxr/imaging/hd/geomSubsetSchema.h>
#include <pxr/imaging/hd/instancedBySchema.h>
#include <pxr/imaging/hd/materialBindingsSchema.h>
#include <pxr/imaging/hd/primOriginSchema.h>
#include <pxr/imaging/hd/purposeSchema.h>
#include <pxr/imaging/hd/sceneIndexPrimView.h>
#include <pxr/imaging/hd/visibilitySchema.h>
#include <pxr/imaging/hd/xformSchema.h>
#include <pxr/imaging/hdsi/extComputationDependencySceneIndex.h>
#include <pxr/imaging/hdsi/extComputationPrimvarPruningSceneIndex.h>
#include <pxr/imaging/hdsi/nurbsApproximatingSceneIndex.h>
#include <pxr/imaging/hdsi/tetMeshConversionSceneIndex.h>

#include <cmath>

namespace gesso_usd {
namespace {

/* These run skinning and blend shapes, and turn NURBS and tetrahedra into meshes and curves. */
HdSceneIndexBaseRefPtr add_filters(HdSceneIndexBaseRefPtr index)
{
    index = HdsiNurbsApproximatingSceneIndex::New(index);
    index = HdsiTetMeshConversionSceneIndex::New(index);
    index = HdsiExtComputationDependencySceneIndex::New(index);
    return HdSiExtComputationPrimvarPruningSceneIndex::New(index);
}

unsigned dirt_of(const HdDataSourceLocator &locator, const TfToken &type)
{
    if (locator.IsEmpty())
        return DIRTY_ALL;
    const TfToken &field = locator.GetFirstElement();
    if (field == HdXformSchemaTokens->xform)
        return DIRTY_TRANSFORM;
    if (field == "primvars" || field == "extComputationPrimvars" || (is_shape(type) && field == type))
        return is_shape(type) || type == HdPrimTypeTokens->instancer ? DIRTY_PRIMVARS : 0;
    static const TfTokenVector read_fields =
        TfToTokenVector({"visibility", "purpose", "material", "materialBindings", "geomSubset", "light", "camera",
                         "instancedBy", "instancerTopology", "primOrigin"});
    return std::count(read_fields.begin(), read_fields.end(), field) > 0 ? DIRTY_REST : 0;
}

/* A matrix that is not finite collapses its prim. */
GfMatrix4d read_transform(const HdSceneIndexPrim &prim)
{
    GfMatrix4d matrix = value_or(HdXformSchema::GetFromParent(prim.dataSource).GetMatrix(), GfMatrix4d(1));
    bool is_finite =
        std::all_of(matrix.data(), matrix.data() + 16, [](double number) { return std::isfinite(number); });
    return is_finite ? matrix : GfMatrix4d(GfVec4d(0, 0, 0, 1));
}

template <class Work> void in_parallel(const SdfPathVector &paths, Prims &prims, const Work &work)
{
    WorkParallelForN(paths.size(), [&](size_t first, size_t end) {
        for (size_t i = first; i < end; i++)
            work(paths[i], prims.find(paths[i])->second);
    });
}

} // namespace

Adapter::Adapter(const HdSceneIndexBaseRefPtr &input, Options options)
    : index_(add_filters(input)), options_(std::move(options))
{
    index_->AddObserver(HdSceneIndexObserverPtr(this));
    for (const SdfPath &path : HdSceneIndexPrimView(index_))
        add(path);
}

void Adapter::set_purposes(const TfTokenVector &purposes)
{
    if (purposes != options_.purposes)
        for (const SdfPath &path : paths_)
            mark(path, DIRTY_REST);
    options_.purposes = purposes;
}

void Adapter::mark(const SdfPath &path, unsigned dirt)
{
    auto found = prims_.find(path);
    if (found == prims_.end() || dirt == 0)
        return;
    if (found->second.dirt == 0)
        dirty_.push_back(path);
    found->second.dirt |= dirt;
    if (found->second.type == HdPrimTypeTokens->geomSubset)
        mark(path.GetParentPath(), DIRTY_REST);
}

void Adapter::add(const SdfPath &path)
{
    if (paths_.insert(path).second)
        prims_[path].order = added_++;
    mark(path, DIRTY_ALL);
}

void Adapter::PrimsAdded(const HdSceneIndexBase & /*sender*/, const AddedPrimEntries &entries)
{
    for (const AddedPrimEntry &entry : entries) {
        add(entry.primPath);
        if (entry.primType == HdPrimTypeTokens->geomSubset)
            mark(entry.primPath.GetParentPath(), DIRTY_REST);
    }
}

void Adapter::PrimsRemoved(const HdSceneIndexBase & /*sender*/, const RemovedPrimEntries &entries)
{
    bool has_lost_material = false;
    for (const RemovedPrimEntry &entry : entries) {
        for (auto path = paths_.lower_bound(entry.primPath); path != paths_.end() && path->HasPrefix(entry.primPath);) {
            has_lost_material |= prims_[*path].type == HdPrimTypeTokens->material;
            prims_.erase(*path);
            path = paths_.erase(path);
        }
        mark(entry.primPath.GetParentPath(), DIRTY_REST);
    }
    add(SdfPath::AbsoluteRootPath());
    if (has_lost_material)
        mark_shapes();
}

void Adapter::PrimsDirtied(const HdSceneIndexBase & /*sender*/, const DirtiedPrimEntries &entries)
{
    for (const DirtiedPrimEntry &entry : entries) {
        auto found = prims_.find(entry.primPath);
        if (found == prims_.end())
            continue;
        for (const HdDataSourceLocator &locator : entry.dirtyLocators)
            mark(entry.primPath, dirt_of(locator, found->second.type));
        found->second.moves |= (found->second.dirt & DIRTY_PRIMVARS) != 0 && !found->second.shapes.empty();
    }
}

void Adapter::PrimsRenamed(const HdSceneIndexBase &sender, const RenamedPrimEntries &entries)
{
    ConvertPrimsRenamedToRemovedAndAdded(sender, entries, this);
}

/* After a material has changed, any shape may need other primvars. */
void Adapter::mark_shapes()
{
    for (const auto &[path, prim] : prims_)
        if (is_shape(prim.type))
            mark(path, DIRTY_REST);
}

bool Adapter::has_dome() const
{
    return std::any_of(prims_.begin(), prims_.end(), [](const auto &each) {
        return each.second.light && each.second.type == HdPrimTypeTokens->domeLight;
    });
}

bool Adapter::is_drawn(const Prim &prim) const
{
    return prim.is_visible && std::count(options_.purposes.begin(), options_.purposes.end(), prim.purpose) > 0;
}

/* Whether a point instancer copies it. Such copies have one place for all samples. */
bool Adapter::is_copied(const Prim &prim) const
{
    auto instancer = prims_.find(prim.instancer);
    if (instancer == prims_.end() || !instancer->second.instances)
        return false;
    return instancer->second.instances->locations.empty() || is_copied(instancer->second);
}

void Adapter::read_rest(const SdfPath &path, Prim &prim) const
{
    HdSceneIndexPrim source = index_->GetPrim(path);
    const HdContainerDataSourceHandle &data = source.dataSource;
    const VtArray<SdfPath> instancers = value_of(HdInstancedBySchema::GetFromParent(data).GetPaths());
    SdfPath origin = HdPrimOriginSchema::GetFromParent(data).GetOriginPath(HdPrimOriginSchemaTokens->scenePath);
    prim.type = source.primType;
    prim.origin = origin.IsEmpty() ? path : origin;
    prim.instancer = instancers.empty() ? SdfPath() : instancers[0];
    prim.is_visible = value_or(HdVisibilitySchema::GetFromParent(data).GetVisibility(), true);
    prim.purpose = value_or(HdPurposeSchema::GetFromParent(data).GetPurpose(), HdRenderTagTokens->geometry);

    const std::string &name = prim.origin.GetString();
    bool is_material = prim.type == HdPrimTypeTokens->material;
    prim.surface = is_material ? read_surface(source, name, options_) : std::nullopt;
    prim.light =
        is_light(prim.type) && prim.is_visible ? std::make_unique<Light>(read_light(source, name, options_)) : nullptr;
    prim.camera =
        prim.type == HdPrimTypeTokens->camera ? read_camera(source, options_.metres_per_unit()) : std::nullopt;
    if (prim.type != HdPrimTypeTokens->instancer)
        prim.instances = nullptr;
    else if (!prim.instances)
        prim.instances = std::make_unique<Instancer>();
    if (prim.instances)
        read_instancer_topology(source, *prim.instances);

    if (prim.type == HdPrimTypeTokens->camera && !prim.camera)
        options_.warn("the camera " + name + " is left out, because its aperture or its focal length is not valid");
    bool is_other_light = !prim.light && data && data->Get(TfToken("light"));
    if (is_drawn(prim) && (prim.type == HdPrimTypeTokens->volume || is_other_light))
        options_.warn((is_other_light ? "the light of " : "the volume ") + name + " is not drawn");
}

/* A final render's binding comes first, unless only another has a surface that Gesso can draw. */
void Adapter::read_subsets(const SdfPath &path, Prim &prim) const
{
    auto bind = [&](const HdContainerDataSourceHandle &data, Subset subset) {
        SdfPath unreadable;
        for (const TfToken &purpose : {HdTokens->full, HdMaterialBindingsSchemaTokens->allPurpose, HdTokens->preview}) {
            auto material = prims_.find(
                value_of(HdMaterialBindingsSchema::GetFromParent(data).GetMaterialBinding(purpose).GetPath()));
            if (material != prims_.end() && material->second.surface)
                return Subset{material->first, material->second.surface->needs, subset.faces};
            unreadable = material == prims_.end() ? unreadable : material->second.origin;
        }
        if (!unreadable.IsEmpty())
            options_.warn("material " + unreadable.GetString() +
                          " has no UsdPreviewSurface, so its prims show their display colour");
        return subset;
    };
    std::vector<Subset> subsets = {bind(index_->GetPrim(path).dataSource, {{}, display_color_surface().needs})};
    for (const SdfPath &child :
         prim.type == HdPrimTypeTokens->mesh ? index_->GetChildPrimPaths(path) : SdfPathVector()) {
        HdContainerDataSourceHandle data = index_->GetPrim(child).dataSource;
        HdGeomSubsetSchema schema = HdGeomSubsetSchema::GetFromParent(data);
        if (value_of(schema.GetType()) != HdGeomSubsetSchemaTokens->typeFaceSet)
            continue;
        Subset subset = bind(data, {subsets[0].material, subsets[0].needs, value_of(schema.GetIndices())});
        if (subset.material != subsets[0].material)
            subsets.push_back(std::move(subset));
    }
    auto has_same_geometry = [](const Subset &a, const Subset &b) { return a.needs == b.needs && a.faces == b.faces; };
    if (!std::equal(subsets.begin(), subsets.end(), prim.subsets.begin(), prim.subsets.end(), has_same_geometry))
        prim.shapes.clear();
    prim.subsets = std::move(subsets);
}

bool Adapter::read_motion(const SdfPath &path, Prim &prim, size_t sample)
{
    enum { COST_OF_READING = 1024, COST_OF_VERTEX = 128, COST_OF_INSTANCE = 256 };
    HdSceneIndexPrim source = index_->GetPrim(path);
    bool is_dome = prim.type == HdPrimTypeTokens->domeLight;
    bool can_hold = true;
    size_t cost = COST_OF_READING;
    if (prim.dirt & DIRTY_TRANSFORM) {
        prim.transform.set(sample, read_transform(source));
        can_hold = !is_dome && !is_copied(prim);
    }
    if (prim.instances && prim.dirt & DIRTY_PRIMVARS) {
        prim.instances->transforms.set(sample, read_instance_transforms(source));
        can_hold &= !prim.instances->locations.empty() && !is_copied(prim);
        cost += COST_OF_INSTANCE * prim.instances->transforms.back().size();
    }
    if (!is_shape(prim.type) || (!is_drawn(prim) && prim.dirt & DIRTY_PRIMVARS)) {
        prim.shapes.clear();
    } else if (is_drawn(prim) && (prim.dirt & DIRTY_PRIMVARS || prim.shapes.empty())) {
        auto shape = std::make_shared<const Shape>(
            read_shape(source, prim.origin.GetString(), prim.subsets, prim.moves, options_));
        can_hold &= sample == 0 || prim.shapes.empty() || shape->differs_only_in_pose(*prim.shapes.back());
        cost += COST_OF_VERTEX * shape->vertex_count();
        prim.shapes.set(sample, shape);
    }
    cost_ += sample > 0 ? cost : 0;
    return can_hold;
}

bool Adapter::take_sample(size_t sample, bool is_reference)
{
    auto is_gone = [this](const SdfPath &path) { return prims_.count(path) == 0; };
    if (sample == 0) {
        sampled_.erase(std::remove_if(sampled_.begin(), sampled_.end(), is_gone), sampled_.end());
        for (const SdfPath &path : std::exchange(sampled_, {})) {
            Prim &prim = prims_[path];
            prim.transform.keep_only_last();
            prim.shapes.keep_only_last();
            if (prim.instances)
                prim.instances->transforms.keep_only_last();
        }
        cost_ = 0;
    }

    /* A prim that was removed and added again is listed twice. */
    std::sort(dirty_.begin(), dirty_.end(), SdfPath::FastLessThan());
    dirty_.erase(std::remove_if(dirty_.begin(), std::unique(dirty_.begin(), dirty_.end()), is_gone), dirty_.end());
    if (is_reference) {
        reference_ = sample;
        read_all_rest();
    }
    std::atomic<bool> can_hold = true;
    in_parallel(dirty_, prims_, [&](const SdfPath &path, Prim &prim) {
        bool is_held = prim.origin.IsEmpty() || read_motion(path, prim, sample);
        if (!is_held || (prim.dirt & DIRTY_REST && !is_reference))
            can_hold = false;
    });
    for (const SdfPath &path : std::exchange(dirty_, {})) {
        Prim &prim = prims_[path];
        unsigned left = prim.origin.IsEmpty() ? prim.dirt : is_reference ? 0 : prim.dirt & DIRTY_REST;
        prim.dirt = 0;
        mark(path, left);
        if (sample > 0)
            sampled_.push_back(path);
    }
    return can_hold;
}

void Adapter::read_all_rest()
{
    std::atomic<bool> has_new_material = false;
    in_parallel(dirty_, prims_, [&](const SdfPath &path, Prim &prim) {
        if (!(prim.dirt & DIRTY_REST))
            return;
        read_rest(path, prim);
        if (prim.type == HdPrimTypeTokens->material)
            has_new_material = true;
    });
    if (has_new_material)
        mark_shapes();
    in_parallel(dirty_, prims_, [&](const SdfPath &path, Prim &prim) {
        if (prim.dirt & DIRTY_REST && is_shape(prim.type) && is_drawn(prim))
            read_subsets(path, prim);
    });
}

} // namespace gesso_usd
