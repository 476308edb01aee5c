/* Opens a stage as the profile asks, and answers what only the stage knows and its scene index doesn't. */
#ifndef USD_READER_STAGE_H
#define USD_READER_STAGE_H

#include "usd/reader/channel.h"
#include "usd/reader/options.h"

#include <pxr/base/gf/interval.h>
#include <pxr/base/gf/matrix4d.h>
#include <pxr/usd/usd/stage.h>

PXR_NAMESPACE_USING_DIRECTIVE

namespace gesso_usd {

/* From then on, OpenUSD's warnings and errors become the channel's warnings. */
void forward_diagnostics(Channel &channel);

/* It throws std::runtime_error with the reason. */
UsdStageRefPtr open_stage(const Arguments &arguments, Channel &channel);

/* All that are active, with those of the prototypes. */
std::vector<UsdPrim> list_prims(const UsdStageRefPtr &stage);

struct Survey {
    GfInterval samples; /* From the first time sample of any attribute to the last. */
    bool has_kinds = false;
};

Survey survey_prims(const std::vector<UsdPrim> &prims);

/* To y up and metres. */
GfMatrix4d root_transform(const UsdStageRefPtr &stage, const Arguments &arguments);

/* The first and last time codes, and their rate. Without a range of its own, the stage has that of its samples. */
wire_summary summarize(const UsdStageRefPtr &stage, const Survey &survey);

/* Sets the summary's bounds from the prims' extents, at times all through its range. */
void find_bounds(const UsdStageRefPtr &stage, const TfTokenVector &purposes, const GfMatrix4d &root,
                 wire_summary &summary);

/* The nearest prim at or above a path whose kind is a component, or nothing. */
SdfPath find_component(const UsdStageRefPtr &stage, const SdfPath &path);

} // namespace gesso_usd

#endif
