/* Turns polygons into triangles whose vertices have one value of each primvar. */
#include "usd/geometry/geometry.h"

#include "scene/polygon.h"

#include <algorithm>
#include <cmath>

namespace gesso_usd {
namespace {

float dot(const Value &a, const Value &b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Value unit(const Value &vector)
{
    double length = std::hypot(double(vector[0]), double(vector[1]), double(vector[2]));
    return length > 0 && std::isfinite(length)
               ? make_value(float(vector[0] / length), float(vector[1] / length), float(vector[2] / length))
               : Value{};
}

/* Its length is twice the face's area. */
Value face_normal(const Mesh &mesh, size_t first_corner, int size)
{
    const std::vector<Value> &points = mesh.primvars[0].values;
    Value sum{}, before{};
    for (int i = 1; i < size; i++) {
        Value edge = points[mesh.corners[first_corner + i]];
        edge.AddWithWeight(points[mesh.corners[first_corner]], -1);
        sum.AddWithWeight(make_value(before[1] * edge[2] - before[2] * edge[1],
                                     before[2] * edge[0] - before[0] * edge[2],
                                     before[0] * edge[1] - before[1] * edge[0]),
                          mesh.is_left_handed ? -1 : 1);
        before = edge;
    }
    return sum;
}

struct Corner {
    int face, corner, point;
};

int index_at(const Primvar &primvar, const Corner &at)
{
    if (primvar.interpolation == Interpolation::face_varying)
        return primvar.indices[at.corner];
    return primvar.interpolation == Interpolation::uniform ? at.face : at.point;
}

/* Gives corners their vertices. Each point has a chain of the vertices that were made for it. */
class Welder {
  public:
    Welder(const Mesh &mesh, bool by_index)
        : mesh_(mesh), by_index_(by_index), latest_(mesh.primvars[0].values.size(), NONE)
    {
    }

    uint32_t vertex_for(const Corner &at, Piece &piece)
    {
        enum { MOST_TRIES = 32 }; /* So that the centre of a large fan takes no quadratic time. */
        int tries = 0;
        for (int known = latest_[at.point]; known != NONE && tries++ < MOST_TRIES; known = made_[known].earlier)
            if (can_share(made_[known].source, at))
                return made_[known].vertex;
        auto vertex = uint32_t(piece.primvars[0].values.size());
        for (size_t i = 0; i < mesh_.primvars.size(); i++)
            piece.primvars[i].values.push_back(mesh_.primvars[i].values[index_at(mesh_.primvars[i], at)]);
        made_.push_back({at, vertex, latest_[at.point]});
        latest_[at.point] = int(made_.size()) - 1;
        return vertex;
    }

  private:
    enum { NONE = -1 };
    struct Made {
        Corner source;
        uint32_t vertex;
        int earlier;
    };

    bool can_share(const Corner &a, const Corner &b) const
    {
        auto agrees = [&](const Primvar &each) {
            int first = index_at(each, a), second = index_at(each, b);
            return first == second || (!by_index_ && each.values[first] == each.values[second]);
        };
        return mesh_.subsets[a.face] == mesh_.subsets[b.face] &&
               std::all_of(mesh_.primvars.begin() + 1, mesh_.primvars.end(), agrees);
    }

    const Mesh &mesh_;
    bool by_index_;
    std::vector<int> latest_;
    std::vector<Made> made_;
};

} // namespace

void set_smooth_normals(Mesh &mesh, const std::vector<bool> &is_sharp)
{
    constexpr float least_cosine = 0.94F; /* 20 degrees. */
    constexpr size_t most_neighbours = 64;
    Primvar normals = {"normals", 3, Interpolation::face_varying, std::vector<Value>(is_sharp.size()), mesh.corners};
    std::map<int, std::vector<std::pair<size_t, Value>>>
        sharp_corners; /* By point: each corner, and its face's normal. */
    size_t first = 0;
    for (int size : mesh.face_sizes) {
        Value normal = face_normal(mesh, first, size);
        for (size_t corner = first; corner < first + size; corner++) {
            normals.values[mesh.corners[corner]].AddWithWeight(normal, 1);
            if (is_sharp[mesh.corners[corner]])
                sharp_corners[mesh.corners[corner]].emplace_back(corner, unit(normal));
        }
        first += size;
    }
    for (const auto &[point, around] : sharp_corners) {
        for (const auto &[corner, own] : around) {
            Value sum = around.size() > most_neighbours ? own : Value{};
            for (size_t i = 0; around.size() <= most_neighbours && i < around.size(); i++)
                sum.AddWithWeight(around[i].second, dot(own, around[i].second) > least_cosine ? 1 : 0);
            normals.indices[corner] = int(normals.values.size());
            normals.values.push_back(sum);
        }
    }
    std::transform(normals.values.begin(), normals.values.end(), normals.values.begin(), unit);
    auto are_normals = [](const Primvar &each) { return each.name == "normals"; };
    mesh.primvars.erase(std::remove_if(mesh.primvars.begin(), mesh.primvars.end(), are_normals), mesh.primvars.end());
    mesh.primvars.push_back(std::move(normals));
}

std::vector<Piece> triangulate(const Mesh &mesh, size_t subset_count, bool by_index)
{
    std::vector<Piece> pieces(subset_count, Piece{GESSO_TRIANGLES, {}, empty_copies(mesh.primvars)});
    Welder welder(mesh, by_index);
    std::vector<float> outline;
    std::vector<uint32_t> vertices, triangles;
    for (int face = 0, first = 0; face < int(mesh.face_sizes.size()); first += mesh.face_sizes[face++]) {
        size_t size = mesh.face_sizes[face];
        if (size < 3 || mesh.subsets[face] == HOLE)
            continue;
        Piece &piece = pieces[mesh.subsets[face]];
        outline.resize(3 * size);
        vertices.resize(size);
        triangles.resize(3 * (size - 2));
        for (size_t i = 0; i < size; i++) {
            int corner = first + int(mesh.is_left_handed ? (size - i) % size : i);
            std::copy_n(mesh.primvars[0].values[mesh.corners[corner]].data(), 3, &outline[3 * i]);
            vertices[i] = welder.vertex_for({face, corner, mesh.corners[corner]}, piece);
        }
        polygon_triangulate(outline.data(), size, triangles.data());
        for (uint32_t corner : triangles)
            piece.elements.push_back(vertices[corner]);
    }
    return pieces;
}

} // namespace gesso_usd
