/*
 * From a Hydra scene index to Gesso's builder, for both the reader and the delegate.
 *
 * The adapter observes the scene index, and reads again only what that says is dirty. Its owner takes one sample or
 * several, changing the time in between, and then has it describe the scene. Transforms and points are kept for each
 * sample. All else is read for one of them, the reference.
 */
#ifndef USD_ADAPTER_H
#define USD_ADAPTER_H

#include "usd/adapter/prims.h"

#include <atomic>
#include <set>

namespace gesso_usd {

/* What has to be read again. */
enum Dirt { DIRTY_TRANSFORM = 1 << 0, DIRTY_PRIMVARS = 1 << 1, DIRTY_REST = 1 << 2, DIRTY_ALL = (1 << 3) - 1 };

struct Prim {
    size_t order; /* In which the scene index has listed it. */
    unsigned dirt = 0;
    bool moves = false; /* Its primvars have changed since it was added. */

    TfToken type;
    SdfPath origin;    /* Its path in the stage. In a native instance's prototype, the path is relative to that. */
    SdfPath instancer; /* The one that places it, if any. */
    bool is_visible = true;
    TfToken purpose;
    Track transform;

    /* By its type, it has some of these. */
    std::vector<Subset> subsets;
    Samples<std::shared_ptr<const Shape>> shapes;
    std::optional<Surface> surface;
    std::unique_ptr<Light> light;
    std::optional<gesso_camera_desc> camera;
    std::unique_ptr<Instancer> instances;
};

using Prims = std::unordered_map<SdfPath, Prim, SdfPath::Hash>;

/* One place where a prim is drawn: by itself, or in one native instance. Point instancers make copies there. */
struct Placement {
    SdfPath instance; /* For path_within. */
    Track transform;  /* From the prim, or from its copies' common space, to the world. */
    std::optional<std::vector<GfMatrix4d>> copies;
    std::vector<Value> colors; /* The displayColor that instancers give it: none, or one for each copy or for itself. */
    int index = -1;            /* Among its native instances. */
};

/* placements.cc. It throws std::length_error past the builder's limits. */
std::vector<Placement> find_placements(const Prims &prims, const SdfPath &path, size_t reference);

/* A prim's path in the stage, from that of the native instance that it is in, if any. */
SdfPath path_within(const SdfPath &instance, const SdfPath &origin);

/* Where one of the builder's objects has come from. */
struct Source {
    SdfPath prim; /* In the scene index. */
    int instance;
};

class Adapter : public HdSceneIndexObserver {
  public:
    Adapter(const HdSceneIndexBaseRefPtr &input, Options options);

    void set_purposes(const TfTokenVector &purposes);

    /* Whether the next sample would differ from the last. */
    bool has_changes() const { return !dirty_.empty(); }

    bool has_dome() const;

    /* Samples count from 0, which drops those before. It returns false if more has changed than samples can hold. */
    bool take_sample(size_t sample, bool is_reference);

    /* Roughly how many bytes the samples after the first take, with an allowance for the time that they took. */
    size_t cost() const { return cost_; }

    /* describe.cc. The builder is new or has restarted. `times` has one for each sample. `sources` may be null. */
    void describe(Builder &builder, const std::vector<double> &times, std::map<std::string, Source> *sources);

    void PrimsAdded(const HdSceneIndexBase &sender, const AddedPrimEntries &entries) override;
    void PrimsRemoved(const HdSceneIndexBase &sender, const RemovedPrimEntries &entries) override;
    void PrimsDirtied(const HdSceneIndexBase &sender, const DirtiedPrimEntries &entries) override;
    void PrimsRenamed(const HdSceneIndexBase &sender, const RenamedPrimEntries &entries) override;

  private:
    void add(const SdfPath &path);
    void mark(const SdfPath &path, unsigned dirt);
    void mark_shapes();
    void read_all_rest();
    void read_rest(const SdfPath &path, Prim &prim) const;
    void read_subsets(const SdfPath &path, Prim &prim) const;
    bool read_motion(const SdfPath &path, Prim &prim, size_t sample);
    bool is_drawn(const Prim &prim) const;
    bool is_copied(const Prim &prim) const;

    HdSceneIndexBaseRefPtr index_;
    Options options_;
    Prims prims_;
    std::set<SdfPath> paths_; /* Those of all prims. Each is followed by its descendants. */
    SdfPathVector dirty_, sampled_;
    size_t added_ = 0, reference_ = 0;
    std::atomic<size_t> cost_ = 0;
    Catalogue catalogue_;
};

} // namespace gesso_usd

#endif
