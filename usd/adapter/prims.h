/* What the adapter keeps of a scene index's prims, and the functions that read it from their data sources. */
#ifndef USD_PRIMS_H
#define USD_PRIMS_H

#include "usd/adapter/catalogue.h"

#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/vt/array.h>
#include <pxr/base/vt/types.h>
#include <pxr/imaging/hd/sceneIndex.h>
#include <pxr/usd/sdf/assetPath.h>

#include <algorithm>

PXR_NAMESPACE_USING_DIRECTIVE

namespace gesso_usd {

struct Options {
    TfTokenVector purposes; /* As Hydra's render tags. */
    int subdivision = -1;   /* The level, or -1 to choose one for each mesh. */
    GfMatrix4d root{1};     /* From the stage to Gesso's world. */

    /* Several threads may call these two at once. The second gives a texture's path, or nothing if it is missing. */
    std::function<void(const std::string &)> warn;
    std::function<std::string(const SdfAssetPath &)> find_texture;

    std::function<SdfPath(const SdfPath &)> find_asset; /* Optional. The asset that a prim of the stage is part of. */

    double metres_per_unit() const { return root.GetRow3(0).GetLength(); }
};

/* A value in each of the samples that the adapter has taken. It keeps its last one for those that it lacks. */
template <class T> struct Samples : std::vector<T> {
    using std::vector<T>::vector;

    const T &operator[](size_t sample) const { return this->data()[std::min(sample, this->size() - 1)]; }

    /* A first value stands for the earlier samples too. */
    void set(size_t sample, T value)
    {
        if (!this->empty() && this->back() == value)
            return;
        if (!this->empty())
            this->resize(sample, T(this->back()));
        this->push_back(std::move(value));
    }

    void keep_only_last()
    {
        if (this->size() > 1)
            this->erase(this->begin(), this->end() - 1);
    }
};

using Track = Samples<GfMatrix4d>;

/* Faces that have a material of their own. The first subset of a shape has all the others. */
struct Subset {
    SdfPath material; /* Empty for none. */
    Needs needs;
    VtIntArray faces;
};

/* A light's numbers are for a prim that is not scaled, and not normalised. */
struct Light {
    TfToken type;
    GfVec3d radiance;
    double radius, width, height, length, angle, cone_angle, cone_softness, metres_per_unit;
    bool is_normalized, is_point, casts_shadow;
    std::string texture;
    GfMatrix4d dome_offset{1};
};

struct Instancer {
    /* For each prototype: its root, and the instances that show it. */
    std::vector<std::pair<SdfPath, std::vector<int>>> prototypes;
    VtArray<SdfPath> locations; /* The prims that native instances stand for. A point instancer has none. */
    Samples<std::vector<GfMatrix4d>> transforms;
    std::vector<Value> colors; /* Each instance's displayColor, if they have one. */
};

/* surface.cc. The first has no result if the material has no UsdPreviewSurface. */
std::optional<Surface> read_surface(const HdSceneIndexPrim &prim, const std::string &name, const Options &options);
const Surface &display_color_surface();

/* shape.cc. With `moves`, the shape has the same vertices whatever its primvars' values are. */
bool is_shape(const TfToken &type);
Shape read_shape(const HdSceneIndexPrim &prim, const std::string &name, const std::vector<Subset> &subsets, bool moves,
                 const Options &options);

/* optics.cc. `world` is the prim's transform, whose scale changes sizes. */
bool is_light(const TfToken &type);
Light read_light(const HdSceneIndexPrim &prim, const std::string &name, const Options &options);
gesso_light_desc describe_light(const Light &light, const GfMatrix4d &world);
GfMatrix4d dome_transform(const Light &light, const GfMatrix4d &world);
std::optional<gesso_camera_desc> read_camera(const HdSceneIndexPrim &prim, double metres_per_unit);

/* placements.cc */
void read_instancer_topology(const HdSceneIndexPrim &prim, Instancer &instancer);
std::vector<GfMatrix4d> read_instance_transforms(const HdSceneIndexPrim &prim);

} // namespace gesso_usd

#endif
