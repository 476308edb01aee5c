/* Reads and checks a prim's topology and primvars, and has usd/geometry turn them into parts. */
#include "usd/adapter/hydra.h"

#include <pxr/base/gf/vec2d.h>
#include <pxr/base/gf/vec2f.h>
#include <pxr/base/gf/vec2h.h>
#include <pxr/base/gf/vec3d.h>
#include <pxr/base/gf/vec3f.h>
#include <pxr/base/gf/vec3h.h>
#include <pxr/base/gf/vec4d.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/base/gf/vec4h.h>
#include <pxr/imaging/hd/basisCurvesSchema.h>
#include <pxr/imaging/hd/meshSchema.h>
#include <pxr/imaging/hd/primvarsSchema.h>

#include <cmath>
#include <numeric>
#include <stdexcept>

namespace gesso_usd {
namespace {

/* Its text says what is wrong with a prim, which is then left out. */
using Fault = std::runtime_error;

template <class T, int Width> bool try_values(const VtValue &given, std::vector<Value> &values, int &width)
{
    bool is_array = given.IsHolding<VtArray<T>>();
    if (!is_array && !given.IsHolding<T>())
        return false;
    const T *items = is_array ? given.UncheckedGet<VtArray<T>>().cdata() : &given.UncheckedGet<T>();
    values.resize(is_array ? given.GetArraySize() : 1);
    for (size_t i = 0; i < values.size(); i++) {
        if constexpr (Width == 1)
            values[i][0] = float(items[i]);
        else
            std::copy_n(items[i].data(), Width, values[i].begin());
    }
    width = Width;
    return true;
}

bool is_finite(const Value &value)
{
    return std::isfinite(value[0]) && std::isfinite(value[1]) && std::isfinite(value[2]) && std::isfinite(value[3]);
}

bool are_below(const std::vector<int> &indices, size_t count)
{
    return std::all_of(indices.begin(), indices.end(), [count](int index) { return size_t(index) < count; });
}

template <class Source> auto vector_of(const Source &source)
{
    const auto array = value_of(source);
    return std::vector(array.begin(), array.end());
}

std::vector<Value> gather(const std::vector<Value> &values, const std::vector<int> &indices)
{
    std::vector<Value> gathered(indices.size());
    std::transform(indices.begin(), indices.end(), gathered.begin(), [&](int index) { return values[index]; });
    return gathered;
}

/* How many values each interpolation needs. */
using Counts = std::map<Interpolation, size_t>;

class ShapeReader {
  public:
    ShapeReader(const HdSceneIndexPrim &prim, const std::string &name, const Options &options)
        : prim_(prim), name_(name), options_(options), primvars_(HdPrimvarsSchema::GetFromParent(prim.dataSource))
    {
    }

    std::vector<Piece> read(const std::vector<Subset> &subsets, bool moves)
    {
        if (prim_.primType == HdPrimTypeTokens->mesh)
            return triangulate(read_mesh(subsets), subsets.size(), moves);
        if (prim_.primType == HdPrimTypeTokens->basisCurves)
            return {to_polylines(read_curves())};
        if (prim_.primType == HdPrimTypeTokens->points)
            return {read_points()};
        Primvars ignored;
        read_primvars({}, ignored);
        return triangulate(read_solid(), 1, true);
    }

    Constants constants;
    size_t topology_hash = 0;

  private:
    Primvar read_positions() const
    {
        Primvar points = {"points", 3, Interpolation::vertex};
        HdSampledDataSourceHandle source = primvars_.GetPrimvar(HdTokens->points).GetPrimvarValue();
        int width;
        points.values = to_values(source ? source->GetValue(0) : VtValue(), width);
        if (!std::all_of(points.values.begin(), points.values.end(), is_finite))
            throw Fault("one of its points is NaN or infinite");
        return points;
    }

    /* Skinning has been done, and Gesso finds motion from the points themselves. */
    static bool is_wanted(const TfToken &name)
    {
        return name != HdTokens->points && name != HdTokens->velocities && name != HdTokens->accelerations &&
               !TfStringStartsWith(name, "skel:");
    }

    void read_primvars(const Counts &counts, Primvars &all)
    {
        static const std::map<TfToken, Interpolation> interpolations = {
            {HdPrimvarSchemaTokens->uniform, Interpolation::uniform},
            {HdPrimvarSchemaTokens->varying, Interpolation::varying},
            {HdPrimvarSchemaTokens->vertex, Interpolation::vertex},
            {HdPrimvarSchemaTokens->faceVarying, Interpolation::face_varying}};
        for (const TfToken &name : primvars_.GetPrimvarNames()) {
            HdPrimvarSchema schema = primvars_.GetPrimvar(name);
            HdSampledDataSourceHandle source = is_wanted(name) ? schema.GetIndexedPrimvarValue() : nullptr;
            Primvar primvar = {name.GetString(), 0, Interpolation::constant, {}, vector_of(schema.GetIndices())};
            primvar.values = to_values(source ? source->GetValue(0) : VtValue(), primvar.width);
            auto interpolation = interpolations.find(value_of(schema.GetInterpolation()));
            if (primvar.values.empty() || value_or(schema.GetElementSize(), 1) > 1)
                continue;
            std::replace_if(primvar.values.begin(), primvar.values.end(), std::not_fn(is_finite), Value{});
            if (interpolation != interpolations.end())
                primvar.interpolation = interpolation->second;
            add_primvar(std::move(primvar), counts, all);
        }
    }

    void add_primvar(Primvar primvar, const Counts &counts, Primvars &all)
    {
        auto needed = counts.find(primvar.interpolation);
        size_t given = primvar.indices.empty() ? primvar.values.size() : primvar.indices.size();
        bool is_valid = are_below(primvar.indices, primvar.values.size());
        if (is_valid && (primvar.interpolation == Interpolation::constant || given == 1)) {
            constants[primvar.name] = primvar.values[primvar.indices.empty() ? 0 : primvar.indices[0]];
            return;
        }
        if (!is_valid || needed == counts.end() || given < needed->second) {
            options_.warn(name_ + ": the primvar " + primvar.name +
                          " is left out, because its size or its indices don't fit");
            return;
        }
        if (primvar.indices.empty()) {
            primvar.indices.resize(given);
            std::iota(primvar.indices.begin(), primvar.indices.end(), 0);
        }
        primvar.indices.resize(needed->second);
        if (primvar.interpolation != Interpolation::face_varying)
            primvar.values = gather(primvar.values, std::exchange(primvar.indices, {}));
        all.push_back(std::move(primvar));
    }

    static size_t total_of(const std::vector<int> &sizes)
    {
        if (!are_below(sizes, INT32_MAX))
            throw Fault("one of its vertex counts is negative");
        return std::accumulate(sizes.begin(), sizes.end(), size_t(0));
    }

    static SubdivisionRules read_rules(const HdMeshSchema &schema, size_t point_count)
    {
        HdSubdivisionTagsSchema tags = schema.GetSubdivisionTags();
        SubdivisionRules rules = {value_of(schema.GetSubdivisionScheme()), value_of(tags.GetInterpolateBoundary()),
                                  value_of(tags.GetFaceVaryingLinearInterpolation()),
                                  value_of(tags.GetTriangleSubdivisionRule())};
        rules.corner_points = vector_of(tags.GetCornerIndices());
        rules.corner_sharpnesses = vector_of(tags.GetCornerSharpnesses());
        std::vector<int> points = vector_of(tags.GetCreaseIndices()), lengths = vector_of(tags.GetCreaseLengths());
        std::vector<float> sharpnesses = vector_of(tags.GetCreaseSharpnesses());
        bool is_by_crease = sharpnesses.size() == lengths.size();
        if (total_of(lengths) > points.size() || !are_below(points, point_count) ||
            !are_below(rules.corner_points, point_count) ||
            rules.corner_sharpnesses.size() < rules.corner_points.size())
            throw Fault("its creases or corners don't fit its points");
        for (size_t crease = 0, first = 0; crease < lengths.size(); first += lengths[crease++]) {
            for (size_t i = first + 1; i < first + lengths[crease]; i++) {
                size_t which = is_by_crease ? crease : rules.crease_sharpnesses.size();
                rules.crease_edges.insert(rules.crease_edges.end(), {points[i - 1], points[i]});
                rules.crease_sharpnesses.push_back(which < sharpnesses.size() ? sharpnesses[which] : 0);
            }
        }
        return rules;
    }

    void smooth(Mesh &mesh, const HdMeshSchema &schema) const
    {
        constexpr size_t most_faces = 1 << 26;
        TfToken scheme = value_of(schema.GetSubdivisionScheme());
        size_t point_count = mesh.primvars[0].values.size();
        if (scheme != "catmullClark" && scheme != "loop") {
            /* Hydra drops a skinned mesh's normals, which it doesn't skin. */
            if (is_skinned() && !find_primvar(mesh.primvars, "normals"))
                set_smooth_normals(mesh, std::vector<bool>(point_count));
            return;
        }
        int level = options_.subdivision < 0 ? automatic_level(mesh) : options_.subdivision;
        if (level > 0 && mesh.corners.size() << 2 * (level - 1) > most_faces)
            throw Fault("it would have more than " + std::to_string(most_faces) +
                        " faces at this level of subdivision");
        if (!subdivide(mesh, read_rules(schema, point_count), level)) {
            options_.warn(name_ + " is not subdivided, because OpenSubdiv refuses its faces");
            set_smooth_normals(mesh, std::vector<bool>(point_count));
        }
    }

    bool is_skinned() const { return primvars_.GetPrimvar(TfToken("skel:jointIndices")).IsDefined(); }

    Mesh read_mesh(const std::vector<Subset> &subsets)
    {
        HdMeshSchema schema = HdMeshSchema::GetFromParent(prim_.dataSource);
        HdMeshTopologySchema topology = schema.GetTopology();
        Mesh mesh = {vector_of(topology.GetFaceVertexCounts()), vector_of(topology.GetFaceVertexIndices())};
        mesh.primvars.push_back(read_positions());
        size_t points = mesh.primvars[0].values.size(), faces = mesh.face_sizes.size();
        if (total_of(mesh.face_sizes) != mesh.corners.size() || !are_below(mesh.corners, points))
            throw Fault("its faces don't fit its indices and points");
        topology_hash = TfHash::Combine(mesh.face_sizes, mesh.corners);
        mesh.is_left_handed = value_of(topology.GetOrientation()) == HdMeshTopologySchemaTokens->leftHanded;
        mesh.subsets.resize(faces);
        auto assign = [&](const VtIntArray &chosen, int subset) {
            for (int face : chosen)
                if (size_t(face) < faces)
                    mesh.subsets[face] = subset;
        };
        for (size_t i = 1; i < subsets.size(); i++)
            assign(subsets[i].faces, int(i));
        assign(value_of(topology.GetHoleIndices()), HOLE);
        read_primvars({{Interpolation::uniform, faces},
                       {Interpolation::varying, points},
                       {Interpolation::vertex, points},
                       {Interpolation::face_varying, mesh.corners.size()}},
                      mesh.primvars);
        if (faces > 0)
            smooth(mesh, schema);
        return mesh;
    }

    Curves read_curves()
    {
        HdBasisCurvesTopologySchema topology = HdBasisCurvesSchema::GetFromParent(prim_.dataSource).GetTopology();
        Curves curves = {vector_of(topology.GetCurveVertexCounts()),
                         value_of(topology.GetType()),
                         value_of(topology.GetBasis()),
                         value_of(topology.GetWrap()),
                         {read_positions()}};
        topology_hash = TfHash()(curves.sizes);
        size_t points = total_of(curves.sizes);
        if (points > curves.primvars[0].values.size())
            throw Fault("its curves need more points than it has");
        read_primvars({{Interpolation::uniform, curves.sizes.size()},
                       {Interpolation::varying, varying_count(curves)},
                       {Interpolation::vertex, points}},
                      curves.primvars);
        return curves;
    }

    Piece read_points()
    {
        Piece piece = {GESSO_POINTS, {}, {read_positions()}};
        size_t count = piece.primvars[0].values.size();
        read_primvars({{Interpolation::varying, count}, {Interpolation::vertex, count}}, piece.primvars);
        return piece;
    }

    /* Each kind of solid has its numbers under the name of its type. */
    Mesh read_solid() const
    {
        const TfToken &type = prim_.primType;
        auto field = [&](const char *name) {
            return HdSampledDataSource::Cast(HdContainerDataSource::Get(prim_.dataSource, {type, TfToken(name)}));
        };
        auto number = [&](const char *name, double fallback) {
            auto value = float(value_or(field(name), fallback));
            if (!std::isfinite(value))
                throw Fault("its " + std::string(name) + " is NaN or infinite");
            return std::fabs(value);
        };
        TfToken axis_name = value_or(field("axis"), TfToken("Z"));
        int axis = axis_name == "X" ? 0 : axis_name == "Y" ? 1 : 2;
        if (type == HdPrimTypeTokens->cube)
            return make_box(number("size", 2));
        if (type == HdPrimTypeTokens->plane)
            return make_plane(number("width", 2), number("length", 2), axis);
        float radius = number("radius", 1);
        if (type == HdPrimTypeTokens->sphere)
            return make_round_solid(radius, radius, 0, true, 1);
        float top = type == HdPrimTypeTokens->cone ? 0 : number("radiusTop", radius);
        return make_round_solid(number("radiusBottom", radius), top, number("height", 2),
                                type == HdPrimTypeTokens->capsule, axis);
    }

    const HdSceneIndexPrim &prim_;
    const std::string &name_;
    const Options &options_;
    HdPrimvarsSchema primvars_;
};

} // namespace

std::vector<Value> to_values(const VtValue &given, int &width)
{
    std::vector<Value> values;
    width = 0;
    static_cast<void>(try_values<GfVec3f, 3>(given, values, width) || try_values<GfVec2f, 2>(given, values, width) ||
                      try_values<float, 1>(given, values, width) || try_values<GfVec4f, 4>(given, values, width) ||
                      try_values<int, 1>(given, values, width) || try_values<double, 1>(given, values, width) ||
                      try_values<GfVec2d, 2>(given, values, width) || try_values<GfVec3d, 3>(given, values, width) ||
                      try_values<GfVec4d, 4>(given, values, width) || try_values<GfHalf, 1>(given, values, width) ||
                      try_values<GfVec2h, 2>(given, values, width) || try_values<GfVec3h, 3>(given, values, width) ||
                      try_values<GfVec4h, 4>(given, values, width) || try_values<bool, 1>(given, values, width));
    return values;
}

bool is_shape(const TfToken &type)
{
    const auto &types = *HdPrimTypeTokens;
    return type == types.mesh || type == types.basisCurves || type == types.points || type == types.cube ||
           type == types.plane || type == types.sphere || type == types.cone || type == types.cylinder ||
           type == types.capsule;
}

Shape read_shape(const HdSceneIndexPrim &prim, const std::string &name, const std::vector<Subset> &subsets, bool moves,
                 const Options &options)
{
    Shape shape;
    try {
        ShapeReader reader(prim, name, options);
        std::vector<Piece> pieces = reader.read(subsets, moves);
        shape.topology = reader.topology_hash;
        shape.constants = std::move(reader.constants);
        for (size_t subset = 0; subset < pieces.size(); subset++)
            add_parts(std::move(pieces[subset]), subset, subsets[subset].needs, shape,
                      [&](const std::string &text) { options.warn(name + text); });
    } catch (const Fault &fault) {
        options.warn(name + " is left out, because " + fault.what());
    }
    return shape;
}

} // namespace gesso_usd
