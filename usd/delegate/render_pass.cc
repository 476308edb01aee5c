#include "usd/delegate/render_pass.h"

#include "usd/delegate/render_buffer.h"

#include <pxr/base/gf/rect2i.h>
#include <pxr/imaging/hd/renderIndex.h>
#include <pxr/imaging/hd/renderPassState.h>
#include <pxr/imaging/hd/rprim.h>

namespace gesso_usd {
namespace {

std::string yaml_list(const std::vector<double> &numbers)
{
    std::vector<std::string> texts(numbers.size());
    std::transform(numbers.begin(), numbers.end(), texts.begin(), [](double number) { return TfStringify(number); });
    return "[" + TfStringJoin(texts, ", ") + "]";
}

std::string yaml_vector(const GfVec3d &vector)
{
    return yaml_list({vector[0], vector[1], vector[2]});
}

/* The pixels that Hydra's projection fills, counted from the bottom left of its outputs. */
GfRect2i find_window(const HdRenderPassState &state, int output_height)
{
    const GfRect2i &data = state.GetFraming().dataWindow;
    const GfVec4f &viewport = state.GetViewport();
    if (state.GetFraming().IsValid())
        return {GfVec2i(data.GetMinX(), output_height - 1 - data.GetMaxY()), data.GetWidth(), data.GetHeight()};
    return {GfVec2i(int(viewport[0]), int(viewport[1])), int(viewport[2]), int(viewport[3])};
}

/* The keys of a camera that has Hydra's two matrices. */
Keys describe_view(const GfMatrix4d &view, const GfMatrix4d &projection, GfVec2d size)
{
    GfMatrix4d pose = view.GetInverse(), unprojection = projection.GetInverse();
    bool is_parallel = projection[3][3] == 1;
    GfVec3d near_centre = unprojection.Transform(GfVec3d(0, 0, -1));
    GfVec3d position = pose.Transform(is_parallel ? GfVec3d(near_centre[0], near_centre[1], 0) : GfVec3d(0));
    double far = -unprojection.Transform(GfVec3d(0, 0, 1))[2];
    std::vector<double> intrinsics = {projection[0][0] * size[0] / 2, projection[1][1] * size[1] / 2,
                                      (1 - projection[2][0]) * size[0] / 2 - 0.5,
                                      (1 + projection[2][1]) * size[1] / 2 - 0.5};
    return {{"render.size", yaml_list({size[0], size[1]})},
            {"camera.position", yaml_vector(position)},
            {"camera.target", yaml_vector(position - pose.GetRow3(2))},
            {"camera.up", yaml_vector(pose.GetRow3(1))},
            {"camera.clip", yaml_list({std::max(-near_centre[2], 1e-9), far > 0 && far < 1e30 ? far : 1e30})},
            {"camera.orthographic", is_parallel ? "true" : "false"},
            {"camera.height", is_parallel ? TfStringify(2 / projection[1][1]) : "null"},
            {"camera.intrinsics", is_parallel ? "null" : yaml_list(intrinsics)}};
}

/* The pass of Gesso's that one of Hydra's outputs is made from, or nothing. */
std::string pass_for(const TfToken &output)
{
    if (output == HdAovTokens->depth || output == HdAovTokens->cameraDepth)
        return "depth";
    if (output == HdAovTokens->normal || output == HdAovTokens->Neye)
        return "normal";
    if (output == HdAovTokens->primId || output == HdAovTokens->instanceId)
        return "crypto_object";
    return output == HdAovTokens->color ? "color" : "";
}

GfVec4d clear_value_of(const HdRenderPassAovBinding &binding)
{
    const VtValue &given = binding.clearValue;
    if (given.IsHolding<GfVec3f>())
        return {given.Get<GfVec3f>()[0], given.Get<GfVec3f>()[1], given.Get<GfVec3f>()[2], 1};
    return given.IsHolding<GfVec4f>() ? GfVec4d(given.Get<GfVec4f>())
                                      : GfVec4d(VtValue::Cast<double>(given).GetWithDefault(0.0));
}

class RenderPass : public HdRenderPass {
  public:
    RenderPass(HdRenderIndex *index, const HdRprimCollection &collection, Renderer &renderer)
        : HdRenderPass(index, collection), renderer_(renderer)
    {
    }

    bool IsConverged() const override { return is_converged_; }

  protected:
    void _Execute(const HdRenderPassStateSharedPtr &state, const TfTokenVector &purposes) override
    {
        const HdRenderPassAovBindingVector &outputs = state->GetAovBindings();
        is_converged_ = outputs.empty() || !outputs[0].renderBuffer || !renderer_.adapter;
        if (is_converged_)
            return;
        renderer_.adapter->set_purposes(purposes.empty() ? TfTokenVector{HdRenderTagTokens->geometry} : purposes);
        window_ = find_window(*state, int(outputs[0].renderBuffer->GetHeight()));
        view_ = state->GetWorldToViewMatrix();
        projection_ = state->GetProjectionMatrix();

        bool is_done = renderer_.session.is_done();
        std::optional<Picture> picture = renderer_.session.take_picture();
        if (start_if_changed(outputs))
            is_done = false;
        if (picture)
            shown_ = std::move(*picture);
        for (const HdRenderPassAovBinding &output : outputs) {
            auto *buffer = dynamic_cast<RenderBuffer *>(output.renderBuffer);
            if (buffer && (picture || (is_done && !buffer->is_converged)))
                fill(*buffer, output);
            if (buffer)
                buffer->is_converged = is_done;
        }
        is_converged_ = is_done;
    }

  private:
    bool start_if_changed(const HdRenderPassAovBindingVector &outputs)
    {
        std::set<std::string> passes = {"depth"};
        for (const HdRenderPassAovBinding &output : outputs)
            if (output.aovName != HdAovTokens->color && !pass_for(output.aovName).empty())
                passes.insert(pass_for(output.aovName));
        Request request = renderer_.settings;
        request.view = describe_view(view_, projection_, GfVec2d(window_.GetSize()));
        request.view["render.passes"] = "[" + TfStringJoin(passes, ", ") + "]";
        bool has_new_scene = renderer_.adapter->has_changes();
        if (!has_new_scene && renderer_.started == request)
            return false;

        renderer_.session.stop();
        if (has_new_scene)
            describe_scene();
        renderer_.started = request;
        request.view["render.transparent"] = has_dome_ ? "false" : "true";
        request.view["world.studio"] = "false";
        renderer_.session.start(request);
        return true;
    }

    void describe_scene()
    {
        renderer_.session.restart_scene();
        renderer_.sources.clear();
        try {
            renderer_.adapter->take_sample(0, true);
            renderer_.adapter->describe(renderer_.session, {0}, &renderer_.sources);
        } catch (const std::length_error &limit) {
            TF_WARN("Gesso: %s", limit.what());
        }
        has_dome_ = renderer_.adapter->has_dome();
        ids_.clear();
    }

    /* For each id in the object matte: the id of its prim in the render index, and its instance. */
    const std::unordered_map<uint32_t, GfVec2i> &find_ids()
    {
        if (!ids_.empty())
            return ids_;
        for (const auto &[name, source] : renderer_.sources) {
            const HdRprim *prim = GetRenderIndex()->GetRprim(source.prim);
            std::string object = std::string(Session::PART) + "/" + name;
            ids_[gesso_matte_id(object.c_str())] = {prim ? prim->GetPrimId() : -1, source.instance};
        }
        return ids_;
    }

    GfVec4d convert(const TfToken &output, const float *pixel, const GfVec4d &clear)
    {
        constexpr float background_depth = 1e10F;
        if (output == HdAovTokens->color)
            return GfVec4d(GfVec4f(pixel)) + clear * (1 - pixel[3]);
        if (output == HdAovTokens->depth || output == HdAovTokens->cameraDepth) {
            double depth =
                output == HdAovTokens->depth ? (projection_.Transform(GfVec3d(0, 0, -pixel[0]))[2] + 1) / 2 : pixel[0];
            return pixel[0] < background_depth ? GfVec4d(depth) : clear;
        }
        if (output == HdAovTokens->normal || output == HdAovTokens->Neye) {
            GfVec3d normal =
                output == HdAovTokens->Neye ? view_.TransformDir(GfVec3d(GfVec3f(pixel))) : GfVec3d(GfVec3f(pixel));
            return {normal[0], normal[1], normal[2], 1};
        }
        uint32_t id;
        std::memcpy(&id, pixel, sizeof id);
        auto found = pixel[1] > 0 ? find_ids().find(id) : ids_.end();
        return GfVec4d(found == ids_.end() ? -1 : found->second[output == HdAovTokens->primId ? 0 : 1]);
    }

    /* A picture of an earlier size, or one that lacks the pass so far, leaves the output as it is. */
    void fill(RenderBuffer &buffer, const HdRenderPassAovBinding &output)
    {
        const std::vector<float> &pixels = shown_.passes[pass_for(output.aovName)];
        if (pixels.empty() || GfVec2i(shown_.width, shown_.height) != window_.GetSize())
            return;
        size_t channels = pixels.size() / window_.GetArea();
        GfVec4d clear = clear_value_of(output);
        const float *pixel = pixels.data();
        for (int y = window_.GetMaxY(); y >= window_.GetMinY(); y--)
            for (int x = window_.GetMinX(); x <= window_.GetMaxX(); x++, pixel += channels)
                buffer.write(x, y, convert(output.aovName, pixel, clear));
    }

    Renderer &renderer_;
    GfRect2i window_;
    GfMatrix4d view_, projection_;
    Picture shown_;
    std::unordered_map<uint32_t, GfVec2i> ids_;
    bool has_dome_ = false, is_converged_ = false;
};

} // namespace

HdRenderPassSharedPtr make_render_pass(HdRenderIndex *index, const HdRprimCollection &collection, Renderer &renderer)
{
    return std::make_shared<RenderPass>(index, collection, renderer);
}

} // namespace gesso_usd
