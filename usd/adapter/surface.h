/* A material, as far as Gesso draws it. It includes nothing of OpenUSD. */
#ifndef USD_SURFACE_H
#define USD_SURFACE_H

#include "usd/geometry/geometry.h"

#include <optional>

namespace gesso_usd {

/* A UsdUVTexture, with what places it. */
struct Texture {
    std::string path; /* Resolved. It may have the mark <UDIM>, and is empty if the file is missing. */
    std::string uv;   /* The primvar's name. */
    Value fallback;   /* It stands for a texel where there is no file. */

    /* The channel, the encoding, the wraps, the transform, the gain and the bias. */
    gesso_surface_input sampling;

    bool is_tiled() const { return path.find("<UDIM>") != std::string::npos; }
};

struct Input {
    const char *name; /* Gesso's. */
    Value value;
    float most;
    std::optional<Texture> texture;
    std::string primvar; /* It replaces the value, on a prim that has it. */
};

/* What a surface reads of a prim's primvars, which decides how that prim becomes geometry. */
struct Needs {
    std::vector<std::string> uvs; /* They become TEXCOORD_0 and so on. */
    std::string color, opacity;   /* They become COLOR_0. */
    std::string tiled_uv;

    bool operator==(const Needs &other) const
    {
        return uvs == other.uvs && color == other.color && opacity == other.opacity && tiled_uv == other.tiled_uv;
    }
};

struct Surface {
    std::vector<Input> inputs;
    float alpha_cutoff = 0;
    Needs needs;
};

} // namespace gesso_usd

#endif
