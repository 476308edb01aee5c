/*
 * Gives a builder its images, materials and geometries, each only once. It follows the rule of gesso_builder_restart,
 * by which a handle lasts for as long as every state of the scene uses it.
 */
#ifndef USD_CATALOGUE_H
#define USD_CATALOGUE_H

#include "usd/adapter/parts.h"

#include <functional>
#include <memory>
#include <unordered_map>

namespace gesso_usd {

/* The calls of <gesso/builder.h>. The delegate makes them, and the reader sends them to the library. */
class Builder {
  public:
    virtual ~Builder() = default;
    virtual uint32_t add(const gesso_image_desc &image) = 0;
    virtual uint32_t add(const gesso_material_desc &material) = 0;
    virtual uint32_t add(const gesso_geometry_desc &geometry) = 0;
    virtual uint32_t add(const gesso_object_desc &object) = 0;
};

class Catalogue {
  public:
    /* Call it whenever the builder is new or has restarted. */
    void begin_state(Builder &builder);

    /* `poses` are the part at each of `times`, or there are none. */
    uint32_t geometry(const Part &part, const std::vector<const Part *> &poses, const std::vector<double> &times);

    /* A surface as it looks on a part, whose prim has these constant primvars. */
    uint32_t material(const std::string &name, const Surface &surface, const Part &part, const Constants &constants);

    /* 0 if there is no such file. */
    uint32_t image(const std::string &path);

  private:
    uint32_t keep(Handle &handle, const std::function<uint32_t()> &add) const;
    void set_texture(gesso_surface_input &described, const Input &input, const Needs &needs, const Part &part);

    Builder *builder_ = nullptr;
    uint64_t state_ = 1;
    std::unordered_map<std::string, Handle> images_, materials_;
};

} // namespace gesso_usd

#endif
