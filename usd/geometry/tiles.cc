/*
 * UDIM tile 1001 + u + 10 v covers the square from (u, v) to (u + 1, v + 1). Each tile gets its own triangles, and so
 * its own material with plain images. A triangle that lies in several is clipped, after Sutherland and Hodgman, 1974.
 */
#include "usd/geometry/geometry.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace gesso_usd {
namespace {

enum { COLUMNS = 10, ROWS = 10, FIRST_TILE = 1001 };

/* A corner of a clipped triangle, as the weights of the triangle's own three. */
using Polygon = std::vector<Value>;

class Splitter {
  public:
    Splitter(const Piece &whole, size_t uv) : whole_(whole), uv_(uv) {}

    void add_triangle(const uint32_t *corners)
    {
        constexpr float rounding = 1e-4F; /* A triangle that ends on a border is not in the next tile. */
        corners_ = corners;
        int first[2], last[2];
        for (int axis = 0; axis < 2; axis++) {
            auto [low, high] = std::minmax({uv(0, axis), uv(1, axis), uv(2, axis)});
            first[axis] = line_of(low + rounding, axis);
            last[axis] = std::max(line_of(high - rounding, axis), first[axis]);
        }
        if (first[0] == last[0] && first[1] == last[1]) {
            add_whole(first[0], first[1]);
            return;
        }
        for (int row = first[1]; row <= last[1]; row++) {
            for (int column = first[0]; column <= last[0]; column++) {
                Polygon part = {make_value(1), make_value(0, 1), make_value(0, 0, 1)};
                const int cell[] = {column, row};
                for (int axis = 0; axis < 2; axis++) {
                    if (cell[axis] > first[axis])
                        part = clip(part, axis, float(cell[axis]), 1);
                    if (cell[axis] < last[axis])
                        part = clip(part, axis, float(cell[axis] + 1), -1);
                }
                add_part(part, column, row);
            }
        }
    }

    std::map<int, Piece> take_tiles() { return std::move(tiles_); }

  private:
    float uv(int corner, int axis) const { return whole_.primvars[uv_].values[corners_[corner]][axis]; }

    /* All that lies before the first line of tiles counts as one line, and likewise all after the last. */
    static int line_of(float coordinate, int axis)
    {
        return int(std::clamp(std::floor(coordinate), -1.0F, float(axis == 0 ? COLUMNS : ROWS)));
    }

    static int tile_at(int column, int row)
    {
        bool is_inside = column >= 0 && column < COLUMNS && row >= 0 && row < ROWS;
        return is_inside ? FIRST_TILE + column + COLUMNS * row : int(NO_TILE);
    }

    Value blend(const Primvar &primvar, const Value &weights) const
    {
        Value sum{};
        for (int corner = 0; corner < 3; corner++)
            sum.AddWithWeight(primvar.values[corners_[corner]], weights[corner]);
        return sum;
    }

    Polygon clip(const Polygon &polygon, int axis, float border, float side) const
    {
        Polygon kept;
        for (size_t i = 0; i < polygon.size(); i++) {
            const Value &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
            float before = side * (blend(whole_.primvars[uv_], from)[axis] - border);
            float after = side * (blend(whole_.primvars[uv_], to)[axis] - border);
            if (before >= 0)
                kept.push_back(from);
            if (before * after < 0)
                kept.push_back(mix(from, to, before / (before - after)));
        }
        return kept;
    }

    Piece &piece_at(int column, int row)
    {
        Piece &piece = tiles_[tile_at(column, row)];
        if (piece.primvars.empty())
            piece.primvars = empty_copies(whole_.primvars);
        return piece;
    }

    uint32_t add_vertex(const Value &weights, int column, int row)
    {
        Piece &piece = piece_at(column, row);
        for (size_t i = 0; i < piece.primvars.size(); i++)
            piece.primvars[i].values.push_back(blend(whole_.primvars[i], weights));
        piece.primvars[uv_].values.back().AddWithWeight(make_value(float(column), float(row)), -1);
        return uint32_t(piece.primvars[0].values.size() - 1);
    }

    void add_whole(int column, int row)
    {
        for (int corner = 0; corner < 3; corner++) {
            auto [known, is_new] = shared_.try_emplace(uint64_t(tile_at(column, row)) << 32 | corners_[corner]);
            Value weights{};
            weights[corner] = 1;
            if (is_new)
                known->second = add_vertex(weights, column, row);
            piece_at(column, row).elements.push_back(known->second);
        }
    }

    void add_part(const Polygon &part, int column, int row)
    {
        if (part.size() < 3)
            return;
        uint32_t first = add_vertex(part[0], column, row), before = add_vertex(part[1], column, row);
        for (size_t i = 2; i < part.size(); i++) {
            uint32_t next = add_vertex(part[i], column, row);
            std::vector<uint32_t> &elements = piece_at(column, row).elements;
            elements.insert(elements.end(), {first, before, next});
            before = next;
        }
    }

    const Piece &whole_;
    size_t uv_;
    const uint32_t *corners_ = nullptr;
    std::map<int, Piece> tiles_;
    std::unordered_map<uint64_t, uint32_t> shared_; /* A tile's vertex for one of the whole's. */
};

} // namespace

std::map<int, Piece> split_into_tiles(const Piece &whole, const std::string &uv)
{
    const Primvar *coordinates = find_primvar(whole.primvars, uv);
    if (!coordinates || whole.kind != GESSO_TRIANGLES)
        return {{FIRST_TILE, whole}};
    Splitter splitter(whole, coordinates - whole.primvars.data());
    for (size_t i = 0; i < whole.elements.size(); i += 3)
        splitter.add_triangle(&whole.elements[i]);
    return splitter.take_tiles();
}

} // namespace gesso_usd
