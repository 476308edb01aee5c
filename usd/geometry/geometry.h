/*
 * USD's geometry, and the steps that turn it into what the builder takes. Nothing in this folder includes OpenUSD,
 * which is slow to compile. adapter/shape.cc fills these structs, and has checked every count and index in them.
 */
#ifndef USD_GEOMETRY_H
#define USD_GEOMETRY_H

#include <gesso/builder.h>

#include <array>
#include <map>
#include <string>
#include <vector>

namespace gesso_usd {

/* Up to four numbers. OpenSubdiv calls its two methods. */
struct Value : std::array<float, 4> {
    void Clear() { fill(0); }
    void AddWithWeight(const Value &other, float weight)
    {
        for (size_t i = 0; i < size(); i++)
            (*this)[i] += other[i] * weight;
    }
};

inline Value make_value(float x, float y = 0, float z = 0, float w = 0)
{
    return {{x, y, z, w}};
}

inline Value mix(const Value &from, const Value &to, float part)
{
    Value result{};
    result.AddWithWeight(from, 1 - part);
    result.AddWithWeight(to, part);
    return result;
}

/* What a primvar has one value for: all, a face or a curve, a point or a segment's end, a point, or a face's corner. */
enum class Interpolation { constant, uniform, varying, vertex, face_varying };

struct Primvar {
    std::string name;
    int width;
    Interpolation interpolation;
    std::vector<Value> values;
    std::vector<int> indices; /* Only a face-varying one has them, and it always does. */
};

/* In each list of primvars, the first is the points. */
using Primvars = std::vector<Primvar>;

inline const Primvar *find_primvar(const Primvars &all, const std::string &name)
{
    for (const Primvar &each : all)
        if (each.name == name)
            return &each;
    return nullptr;
}

enum { HOLE = -1 };

struct Mesh {
    std::vector<int> face_sizes, corners;
    std::vector<int> subsets; /* For each face: the number of its subset, or HOLE. */
    Primvars primvars;
    bool is_left_handed = false;
};

/* Geometry of one material. All its primvars have a value for each vertex. */
struct Piece {
    gesso_geometry_kind kind;
    std::vector<uint32_t> elements;
    Primvars primvars;
};

/* The same primvars, with no values yet. */
inline Primvars empty_copies(const Primvars &all)
{
    Primvars copies;
    for (const Primvar &each : all)
        copies.push_back({each.name, each.width, Interpolation::vertex});
    return copies;
}

/* subdivision.cc ------------------------------------------------------------------------------------------------- */

/* The texts are the tokens of UsdGeomMesh. */
struct SubdivisionRules {
    std::string scheme, boundary, face_varying, triangles;
    std::vector<int> crease_edges; /* Two points for each. */
    std::vector<float> crease_sharpnesses;
    std::vector<int> corner_points;
    std::vector<float> corner_sharpnesses;
};

/* The level for a mesh that has none chosen. It is higher for fewer faces. */
int automatic_level(const Mesh &cage);

/* Refines it, moves its points to the limit surface, and gives it normals. False if OpenSubdiv refuses it. */
bool subdivide(Mesh &mesh, const SubdivisionRules &rules, int level);

/* triangles.cc --------------------------------------------------------------------------------------------------- */

/* Replaces its normals. Around a point that is marked as sharp, only faces that meet at a small angle are smoothed. */
void set_smooth_normals(Mesh &mesh, const std::vector<bool> &is_sharp);

/*
 * The triangles of each subset. Corners share a vertex if their values are equal or, with `by_index`, only if those
 * have the same indices. The second is for a mesh that moves, which must keep its vertices when the values change.
 */
std::vector<Piece> triangulate(const Mesh &mesh, size_t subset_count, bool by_index);

/* tiles.cc ------------------------------------------------------------------------------------------------------- */

enum { NO_TILE = 0 };

/* Cuts triangles along the borders of UDIM tiles. The primvar `uv` then counts from each tile's own corner. */
std::map<int, Piece> split_into_tiles(const Piece &whole, const std::string &uv);

/* curves.cc ------------------------------------------------------------------------------------------------------ */

struct Curves {
    std::vector<int> sizes;
    std::string type, basis, wrap; /* The tokens of UsdGeomBasisCurves. */
    Primvars primvars;
};

/* How many values a varying primvar needs. */
size_t varying_count(const Curves &curves);
Piece to_polylines(const Curves &curves);

/* solids.cc. Each is centred on the origin, and `axis` is 0, 1 or 2. --------------------------------------------- */

Mesh make_box(float size);
Mesh make_plane(float width, float length, int axis);

/* A cylinder or a cone. With round ends it is a capsule, or a sphere if it has no height. */
Mesh make_round_solid(float bottom_radius, float top_radius, float height, bool has_round_ends, int axis);

} // namespace gesso_usd

#endif
