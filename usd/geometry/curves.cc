/* Evaluates UsdGeomBasisCurves at even steps along each segment. */
#include "usd/geometry/geometry.h"

#include <algorithm>

namespace gesso_usd {
namespace {

/* One curve, and where its values start in the primvars. */
struct Curve {
    const Curves &all;
    size_t number = 0, first_point = 0, first_varying = 0;

    int size() const { return all.sizes[number]; }
    bool is_linear() const { return all.type != "cubic"; }
    bool is_bezier() const { return !is_linear() && all.basis == "bezier"; }
    bool is_periodic() const { return all.wrap == "periodic"; }

    /* A pinned curve has a phantom point beyond each end, which makes it end on its last real one. */
    bool has_phantoms() const { return all.wrap == "pinned" && !is_linear() && !is_bezier(); }

    int segment_count() const
    {
        int stride = is_bezier() ? 3 : 1;
        if (is_periodic())
            return size() / stride;
        if (is_linear() || has_phantoms())
            return std::max(size() - 1, 0);
        return size() < 4 ? 0 : (size() - 4) / stride + 1;
    }

    int varying_size() const { return segment_count() + (is_periodic() ? 0 : 1); }

    void next()
    {
        first_point += size();
        first_varying += varying_size();
        number++;
    }

    Value control_point(const Primvar &primvar, int index) const
    {
        const Value *own = &primvar.values[first_point];
        if (is_periodic())
            return own[index % size()];
        if (index < 0)
            return mix(own[0], own[1], -1);
        return index < size() ? own[index] : mix(own[size() - 1], own[size() - 2], -1);
    }

    Value weights_at(float t) const
    {
        float s = 1 - t;
        if (is_bezier())
            return make_value(s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t);
        if (all.basis == "catmullRom")
            return make_value(-t * s * s / 2, 1 + t * t * (3 * t - 5) / 2, 1 + s * s * (3 * s - 5) / 2, -s * t * t / 2);
        return make_value(s * s * s / 6, (4 + t * t * (3 * t - 6)) / 6, (4 + s * s * (3 * s - 6)) / 6, t * t * t / 6);
    }

    Value evaluate(const Primvar &primvar, int segment, float t) const
    {
        if (primvar.interpolation == Interpolation::uniform)
            return primvar.values[number];
        if (primvar.interpolation != Interpolation::vertex)
            return mix(primvar.values[first_varying + segment],
                       primvar.values[first_varying + (segment + 1) % std::max<size_t>(varying_size(), 1)], t);
        if (is_linear())
            return mix(control_point(primvar, segment), control_point(primvar, segment + 1), t);
        Value weights = weights_at(t), sum{};
        int first = is_bezier() ? 3 * segment : segment - has_phantoms();
        for (int i = 0; i < 4; i++)
            sum.AddWithWeight(control_point(primvar, first + i), weights[i]);
        return sum;
    }
};

/* A few cables get many steps, and a head of hair gets few. */
int steps_per_segment(const Curves &curves)
{
    constexpr size_t most_steps = 16, vertex_budget = 1 << 18;
    return curves.type == "cubic" ? int(std::clamp<size_t>(vertex_budget / (varying_count(curves) + 1), 2, most_steps))
                                  : 1;
}

} // namespace

size_t varying_count(const Curves &curves)
{
    Curve curve = {curves};
    while (curve.number < curves.sizes.size())
        curve.next();
    return curve.first_varying;
}

Piece to_polylines(const Curves &curves)
{
    Piece piece = {GESSO_CURVES, {}, empty_copies(curves.primvars)};
    int steps = steps_per_segment(curves);
    for (Curve curve = {curves}; curve.number < curves.sizes.size(); curve.next()) {
        int segments = curve.segment_count();
        if (segments == 0)
            continue;
        piece.elements.push_back(segments * steps + 1);
        for (int step = 0; step <= segments * steps; step++) {
            int segment = std::min(step / steps, segments - 1);
            float t = float(step - segment * steps) / float(steps);
            for (size_t i = 0; i < piece.primvars.size(); i++)
                piece.primvars[i].values.push_back(curve.evaluate(curves.primvars[i], segment, t));
        }
    }
    return piece;
}

} // namespace gesso_usd
