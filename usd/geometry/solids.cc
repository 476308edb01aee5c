/* Meshes for USD's implicit shapes. OpenUSD's own have ten sides, which shows in any close view. */
#include "usd/geometry/geometry.h"

#include <cmath>

namespace gesso_usd {
namespace {

enum { SIDES = 64 };

/* A turn that takes z to the axis. */
Value along(int axis, float x, float y, float z)
{
    Value turned{};
    turned[(axis + 1) % 3] = x;
    turned[(axis + 2) % 3] = y;
    turned[axis] = z;
    return turned;
}

Mesh of_quads(std::vector<Value> points, std::vector<int> corners)
{
    size_t faces = corners.size() / 4;
    return {std::vector<int>(faces, 4),
            std::move(corners),
            std::vector<int>(faces),
            {{"points", 3, Interpolation::vertex, std::move(points)}}};
}

/* A point of an outline that is turned about the axis, with the angle of its normal above the level. */
struct Ring {
    float radius, height;
    double slope;
};

/* From the bottom up. Two rings at one place make a sharp edge. */
Mesh revolve(const std::vector<Ring> &outline, int axis)
{
    std::vector<Value> points, normals;
    std::vector<int> corners;
    for (size_t ring = 0; ring < outline.size(); ring++) {
        const Ring &here = outline[ring];
        bool has_band =
            ring > 0 && (outline[ring - 1].radius != here.radius || outline[ring - 1].height != here.height);
        auto first = int(points.size());
        for (int side = 0; side < SIDES; side++) {
            auto x = float(std::cos(2 * M_PI * side / SIDES)), y = float(std::sin(2 * M_PI * side / SIDES));
            auto outward = float(std::cos(here.slope));
            points.push_back(along(axis, x * here.radius, y * here.radius, here.height));
            normals.push_back(along(axis, x * outward, y * outward, float(std::sin(here.slope))));
            int next = first + (side + 1) % SIDES;
            if (has_band)
                corners.insert(corners.end(), {first + side - SIDES, next - SIDES, next, first + side});
        }
    }
    Mesh mesh = of_quads(std::move(points), std::move(corners));
    mesh.primvars.push_back({"normals", 3, Interpolation::vertex, std::move(normals)});
    return mesh;
}

void add_arc(std::vector<Ring> &outline, float radius, float centre, double from, double to)
{
    constexpr int steps = SIDES / 4;
    for (int step = 0; step <= steps; step++) {
        double slope = from + (to - from) * step / steps;
        outline.push_back({radius * float(std::cos(slope)), centre + radius * float(std::sin(slope)), slope});
    }
}

} // namespace

Mesh make_box(float size)
{
    std::vector<Value> points(8);
    for (size_t corner = 0; corner < points.size(); corner++)
        for (size_t axis = 0; axis < 3; axis++)
            points[corner][axis] = (corner >> axis & 1 ? size : -size) / 2;
    return of_quads(points, {0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5});
}

/* The width runs along x, or along z if that is the axis. The length runs along the third. */
Mesh make_plane(float width, float length, int axis)
{
    float x = (axis == 2 ? width : length) / 2, y = (axis == 2 ? length : width) / 2;
    return of_quads({along(axis, -x, -y, 0), along(axis, x, -y, 0), along(axis, x, y, 0), along(axis, -x, y, 0)},
                    {0, 1, 2, 3});
}

Mesh make_round_solid(float bottom_radius, float top_radius, float height, bool has_round_ends, int axis)
{
    float half = height / 2;
    if (!has_round_ends) {
        double slope = std::atan2(bottom_radius - top_radius, height);
        return revolve({{0, -half, -M_PI_2},
                        {bottom_radius, -half, -M_PI_2},
                        {bottom_radius, -half, slope},
                        {top_radius, half, slope},
                        {top_radius, half, M_PI_2},
                        {0, half, M_PI_2}},
                       axis);
    }

    /* The wall touches both ends' spheres. */
    double slope =
        height > std::fabs(bottom_radius - top_radius) ? std::asin((bottom_radius - top_radius) / height) : 0;
    std::vector<Ring> outline;
    add_arc(outline, bottom_radius, -half, -M_PI_2, slope);
    add_arc(outline, top_radius, half, slope, M_PI_2);
    return revolve(outline, axis);
}

} // namespace gesso_usd
