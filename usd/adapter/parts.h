/* A prim's geometry in the form that the builder takes, with the attributes that its materials read. */
#ifndef USD_PARTS_H
#define USD_PARTS_H

#include "usd/adapter/surface.h"

#include <functional>

namespace gesso_usd {

/* One of a builder's. */
struct Handle {
    uint32_t number = 0;
    uint64_t state = 0; /* The last state of the scene that has used it. */
};

/* The geometry of one subset in one tile. Its primvars have the names of the builder's attributes. */
struct Part {
    Piece piece;
    size_t subset = 0;
    int tile = NO_TILE;
    bool has_colors = false, has_opacities = false;
    bool has_unit_uvs = true; /* All its texture coordinates are from 0 to 1. */
    mutable Handle handle;
};

using Constants = std::map<std::string, Value>;

/* A mesh, curves, points or an implicit shape, at one time. */
struct Shape {
    std::vector<Part> parts;
    Constants constants; /* Its primvars that have one value. */
    size_t topology = 0; /* A hash of its faces or its curves. */

    size_t vertex_count() const;
    bool differs_only_in_pose(const Shape &other) const;
};

/* The shape must have its constants. `warn` gets the end of a sentence that starts with the prim's name. */
void add_parts(Piece piece, size_t subset, const Needs &needs, Shape &shape,
               const std::function<void(const std::string &)> &warn);

} // namespace gesso_usd

#endif
