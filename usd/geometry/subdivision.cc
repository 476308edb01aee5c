/* Uniform refinement with OpenSubdiv's Far layer. */
#include "usd/geometry/geometry.h"

#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>
#include <memory>

namespace gesso_usd {
namespace {

namespace Far = OpenSubdiv::Far;
namespace Sdc = OpenSubdiv::Sdc;

Sdc::Options options_of(const SubdivisionRules &rules)
{
    using Options = Sdc::Options;
    static const std::map<std::string, Options::FVarLinearInterpolation> linear_parts = {
        {"none", Options::FVAR_LINEAR_NONE},
        {"cornersOnly", Options::FVAR_LINEAR_CORNERS_ONLY},
        {"cornersPlus2", Options::FVAR_LINEAR_CORNERS_PLUS2},
        {"boundaries", Options::FVAR_LINEAR_BOUNDARIES},
        {"all", Options::FVAR_LINEAR_ALL}};
    auto linear = linear_parts.find(rules.face_varying);
    Options options;
    options.SetFVarLinearInterpolation(linear == linear_parts.end() ? Options::FVAR_LINEAR_CORNERS_PLUS1
                                                                    : linear->second);
    options.SetTriangleSubdivision(rules.triangles == "smooth" ? Options::TRI_SUB_SMOOTH : Options::TRI_SUB_CATMARK);
    options.SetVtxBoundaryInterpolation(Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    if (rules.boundary == "none" || rules.boundary == "edgeOnly")
        options.SetVtxBoundaryInterpolation(rules.boundary == "none" ? Options::VTX_BOUNDARY_NONE
                                                                     : Options::VTX_BOUNDARY_EDGE_ONLY);
    return options;
}

std::unique_ptr<Far::TopologyRefiner> make_refiner(const Mesh &mesh, const SubdivisionRules &rules)
{
    std::vector<Far::TopologyDescriptor::FVarChannel> channels;
    for (const Primvar &each : mesh.primvars) {
        if (each.interpolation != Interpolation::face_varying)
            continue;
        channels.emplace_back().numValues = int(each.values.size());
        channels.back().valueIndices = each.indices.data();
    }
    Far::TopologyDescriptor topology;
    topology.numVertices = int(mesh.primvars[0].values.size());
    topology.numFaces = int(mesh.face_sizes.size());
    topology.numVertsPerFace = mesh.face_sizes.data();
    topology.vertIndicesPerFace = mesh.corners.data();
    topology.numCreases = int(rules.crease_sharpnesses.size());
    topology.creaseVertexIndexPairs = rules.crease_edges.data();
    topology.creaseWeights = rules.crease_sharpnesses.data();
    topology.numCorners = int(rules.corner_points.size());
    topology.cornerVertexIndices = rules.corner_points.data();
    topology.cornerWeights = rules.corner_sharpnesses.data();
    topology.numFVarChannels = int(channels.size());
    topology.fvarChannels = channels.data();

    bool has_only_triangles =
        std::all_of(mesh.face_sizes.begin(), mesh.face_sizes.end(), [](int size) { return size == 3; });
    Sdc::SchemeType scheme = rules.scheme == "loop" && has_only_triangles ? Sdc::SCHEME_LOOP : Sdc::SCHEME_CATMARK;
    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    return std::unique_ptr<Far::TopologyRefiner>(
        Factory::Create(topology, Factory::Options(scheme, options_of(rules))));
}

/* `channel` counts the face-varying primvars before this one. */
void refine(Primvar &primvar, const Far::TopologyRefiner &refiner, int level, int channel)
{
    const Far::PrimvarRefiner steps(refiner);
    const Far::TopologyLevel &topology = refiner.GetLevel(level);
    std::vector<Value> finer;
    if (primvar.interpolation == Interpolation::face_varying) {
        finer.resize(topology.GetNumFVarValues(channel));
        steps.InterpolateFaceVarying(level, primvar.values, finer, channel);
    } else if (primvar.interpolation == Interpolation::uniform) {
        finer.resize(topology.GetNumFaces());
        steps.InterpolateFaceUniform(level, primvar.values, finer);
    } else {
        finer.resize(topology.GetNumVertices());
        if (primvar.interpolation == Interpolation::varying)
            steps.InterpolateVarying(level, primvar.values, finer);
        else
            steps.Interpolate(level, primvar.values, finer);
    }
    primvar.values = std::move(finer);
}

void move_to_limit(Primvar &primvar, const Far::TopologyRefiner &refiner, int channel)
{
    const Far::TopologyLevel &topology = refiner.GetLevel(refiner.GetMaxLevel());
    std::vector<Value> limit(primvar.values.size());
    if (primvar.interpolation == Interpolation::vertex) {
        Far::PrimvarRefiner(refiner).Limit(primvar.values, limit);
        primvar.values = std::move(limit);
    } else if (primvar.interpolation == Interpolation::face_varying) {
        Far::PrimvarRefiner(refiner).LimitFaceVarying(primvar.values, limit, channel);
        primvar.values = std::move(limit);
        primvar.indices.clear();
        for (int face = 0; face < topology.GetNumFaces(); face++)
            for (int index : topology.GetFaceFVarValues(face, channel))
                primvar.indices.push_back(index);
    }
}

void refine_faces(Mesh &mesh, const Far::TopologyRefiner &refiner)
{
    for (int level = 1; level <= refiner.GetMaxLevel(); level++) {
        std::vector<int> finer(refiner.GetLevel(level).GetNumFaces());
        Far::PrimvarRefiner(refiner).InterpolateFaceUniform(level, mesh.subsets, finer);
        mesh.subsets = std::move(finer);
    }
    const Far::TopologyLevel &topology = refiner.GetLevel(refiner.GetMaxLevel());
    mesh.face_sizes.clear();
    mesh.corners.clear();
    for (int face = 0; face < topology.GetNumFaces(); face++) {
        Far::ConstIndexArray points = topology.GetFaceVertices(face);
        mesh.face_sizes.push_back(points.size());
        mesh.corners.insert(mesh.corners.end(), points.begin(), points.end());
        if (topology.IsFaceHole(face))
            mesh.subsets[face] = HOLE;
    }
}

} // namespace

int automatic_level(const Mesh &cage)
{
    constexpr size_t most_faces[] = {1 << 20, 1 << 17, 1 << 13, 1 << 11}; /* After one level, two, and so on. */
    int level = 0;
    while (level < int(std::size(most_faces)) && cage.corners.size() << 2 * level <= most_faces[level])
        level++;
    return level;
}

bool subdivide(Mesh &mesh, const SubdivisionRules &rules, int level)
{
    if (level == 0 && rules.crease_edges.empty()) {
        set_smooth_normals(mesh, std::vector<bool>(mesh.primvars[0].values.size()));
        return true;
    }
    std::unique_ptr<Far::TopologyRefiner> refiner = make_refiner(mesh, rules);
    if (!refiner)
        return false;
    if (level > 0) {
        Far::TopologyRefiner::UniformOptions options(level);
        options.fullTopologyInLastLevel = true; /* The limit needs it. */
        refiner->RefineUniform(options);
        int channel = 0;
        for (Primvar &each : mesh.primvars) {
            for (int step = 1; step <= level; step++)
                refine(each, *refiner, step, channel);
            move_to_limit(each, *refiner, channel);
            channel += each.interpolation == Interpolation::face_varying;
        }
        refine_faces(mesh, *refiner);
    }
    const Far::TopologyLevel &topology = refiner->GetLevel(level);
    std::vector<bool> is_sharp(topology.GetNumVertices());
    for (int point = 0; point < topology.GetNumVertices(); point++)
        is_sharp[point] = topology.GetVertexRule(point) & (Sdc::Crease::RULE_CREASE | Sdc::Crease::RULE_CORNER);
    set_smooth_normals(mesh, is_sharp);
    return true;
}

} // namespace gesso_usd
