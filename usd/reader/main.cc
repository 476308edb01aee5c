/*
 * gesso-usd reads one USD stage for libgesso; framework/usd/stage.h says why it is a program of its own. OpenUSD
 * composes the stage and resolves it into a scene index, and the adapter describes that. The process ends without
 * freeing.
 */
#include "usd/adapter/adapter.h"
#include "usd/reader/files.h"
#include "usd/reader/stage.h"

#include <pxr/base/tf/pathUtils.h>
#include <pxr/base/work/threadLimits.h>
#include <pxr/usdImaging/usdImaging/sceneIndices.h>
#include <pxr/usdImaging/usdImaging/stageSceneIndex.h>

#include <cmath>

namespace gesso_usd {
namespace {

/* The most that all frames' samples may cost, for the whole animation to be sent at once. */
constexpr double MOST_COST = 64 << 20;

/* Hydra and UsdGeom each have a name of their own for the first purpose. */
TfTokenVector list_purposes(const Arguments &arguments, const char *default_name)
{
    const char *const names[] = {default_name, "render", "proxy", "guide"};
    TfTokenVector purposes;
    for (size_t bit = 0; bit < std::size(names); bit++)
        if (unsigned(arguments.number("purposes")) >> bit & 1)
            purposes.emplace_back(names[bit]);
    return purposes;
}

UsdImagingSceneIndices make_indices(const UsdStageRefPtr &stage, double code)
{
    UsdImagingCreateSceneIndicesInfo info;
    info.stage = stage;
    info.addDrawModeSceneIndex = false; /* Cards and boxes stand in for models only in a viewport. */
    UsdImagingSceneIndices indices = UsdImagingCreateSceneIndices(info);
    indices.stageSceneIndex->SetTime(code);
    return indices;
}

Options make_options(const UsdStageRefPtr &stage, const Survey &survey, const Arguments &arguments, Channel &channel)
{
    Options options = {list_purposes(arguments, "geometry"), int(arguments.number("subdivision")),
                       root_transform(stage, arguments)};
    options.warn = [&channel](const std::string &text) { channel.warn(text); };
    options.find_texture = find_texture;
    if (survey.has_kinds)
        options.find_asset = [stage](const SdfPath &path) { return find_component(stage, path); };
    return options;
}

class Reader {
  public:
    Reader(const UsdStageRefPtr &stage, const Survey &survey, const Arguments &arguments, Channel &channel)
        : stage_(stage), arguments_(arguments), channel_(channel), summary_(summarize(stage, survey)),
          sampled_(survey.samples | GfInterval(summary_.first_code, summary_.last_code)),
          first_(std::floor(summary_.first_code)), indices_(make_indices(stage, first_)),
          adapter_(indices_.finalSceneIndex, make_options(stage, survey, arguments, channel))
    {
    }

    [[noreturn]] void run()
    {
        summary_.is_streamed = !sample_all_frames();
        if (summary_.is_streamed) {
            find_bounds(stage_, list_purposes(arguments_, "default"), root_transform(stage_, arguments_), summary_);
            sample_around(first_, 0);
        }
        for (send_state(); summary_.is_streamed; send_state())
            sample_around(channel_.receive_time_code(), int(arguments_.number("margin")));
        _Exit(EXIT_SUCCESS);
    }

  private:
    bool take_sample(double code, bool is_reference)
    {
        indices_.stageSceneIndex->SetTime(code);
        times_.push_back((code - arguments_.number("first-frame")) / arguments_.number("fps"));
        return adapter_.take_sample(times_.size() - 1, is_reference);
    }

    void sample_around(double code, int margin)
    {
        times_.clear();
        for (int offset = -margin; offset <= margin; offset++)
            take_sample(code + offset, offset == 0);
    }

    /* False if they cost too much, or if more changes than transforms and points. */
    bool sample_all_frames()
    {
        sample_around(first_, 0);
        indices_.stageSceneIndex->SetTime(first_ + 1); /* This dirties all that has been read and may vary. */
        if (!adapter_.has_changes())
            return true;

        /* Samples may lie outside the stage's range, and a frame that is asked for there must show them. */
        double low = std::floor(sampled_.GetMin()), steps = std::ceil(sampled_.GetMax()) - low;
        if (!(steps < MOST_COST / 1024))
            return false;
        sample_around(low, 0);
        for (int step = 1; step <= steps; step++)
            if (!take_sample(low + step, false) || double(adapter_.cost()) / step * steps > MOST_COST)
                return false;
        return true;
    }

    void send_state()
    {
        adapter_.describe(channel_, times_, nullptr);
        if (!find_refusal().empty())
            throw std::runtime_error(find_refusal());
        channel_.end_state(summary_);
    }

    UsdStageRefPtr stage_;
    const Arguments &arguments_;
    Channel &channel_;
    wire_summary summary_;
    GfInterval sampled_;
    double first_;
    UsdImagingSceneIndices indices_;
    Adapter adapter_;
    std::vector<double> times_; /* Of the adapter's samples, in the library's seconds. */
};

void run_task(const char *program, const Arguments &arguments, Channel &channel)
{
    WorkSetConcurrencyLimit(unsigned(arguments.number("threads")));
    forward_diagnostics(channel);
    confine_assets(TfGetPathName(program), arguments.text("stage"), arguments.all("root"));
    UsdStageRefPtr stage = open_stage(arguments, channel);
    std::vector<UsdPrim> prims = list_prims(stage);
    if (arguments.text("task") != "range")
        send_files(stage, prims, channel);
    if (!find_refusal().empty())
        throw std::runtime_error(find_refusal());
    Survey survey = arguments.text("task") == "list" ? Survey() : survey_prims(prims);
    if (arguments.text("task") == "read")
        Reader(stage, survey, arguments, channel).run();
    channel.end_state(summarize(stage, survey));
    _Exit(EXIT_SUCCESS);
}

} // namespace
} // namespace gesso_usd

int main(int argc, char **argv)
{
    gesso_usd::Channel channel;
    try {
        gesso_usd::run_task(argv[0], gesso_usd::Arguments(argc, argv), channel);
    } catch (const std::bad_alloc &) {
        channel.fail("there is not enough memory to read it");
    } catch (const std::exception &failure) {
        channel.fail(failure.what());
    }
}
