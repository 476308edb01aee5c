/*
 * The Hydra renderer `Gesso`. It reads the stage from the terminal scene index, through the adapter, so the prims that
 * it gives the render index hold nothing. They exist for their ids, and so that Hydra's tasks add their lights.
 */
#include "usd/delegate/render_buffer.h"
#include "usd/delegate/render_pass.h"

#include <pxr/base/js/json.h>
#include <pxr/base/tf/getenv.h>
#include <pxr/imaging/hd/camera.h>
#include <pxr/imaging/hd/instancer.h>
#include <pxr/imaging/hd/renderDelegate.h>
#include <pxr/imaging/hd/rendererPlugin.h>
#include <pxr/imaging/hd/rendererPluginRegistry.h>
#include <pxr/imaging/hd/resourceRegistry.h>
#include <pxr/imaging/hd/rprim.h>

namespace gesso_usd {
namespace {

class EmptyRprim : public HdRprim {
  public:
    using HdRprim::HdRprim;
    HdDirtyBits GetInitialDirtyBitsMask() const override { return HdChangeTracker::Clean; }

    void Sync(HdSceneDelegate * /*scene*/, HdRenderParam * /*param*/, HdDirtyBits *dirty,
              const TfToken & /*repr*/) override
    {
        *dirty = HdChangeTracker::Clean;
    }

    const TfTokenVector &GetBuiltinPrimvarNames() const override
    {
        static const TfTokenVector none;
        return none;
    }

  protected:
    HdDirtyBits _PropagateDirtyBits(HdDirtyBits bits) const override { return bits; }
    void _InitRepr(const TfToken & /*repr*/, HdDirtyBits * /*dirty*/) override {}
};

class EmptySprim : public HdSprim {
  public:
    using HdSprim::HdSprim;
    HdDirtyBits GetInitialDirtyBitsMask() const override { return 0; }
    void Sync(HdSceneDelegate * /*scene*/, HdRenderParam * /*param*/, HdDirtyBits *dirty) override { *dirty = 0; }
};

void warn(const std::string &text)
{
    TF_WARN("Gesso: %s", text.c_str());
}

/* An application has controls for flags, numbers and texts. So a colour is a text of YAML, such as [1, 0.5, 0]. */
VtValue default_of(const JsObject &param)
{
    auto text = [&](const char *key) {
        return param.count(key) > 0 && param.at(key).IsString() ? param.at(key).GetString() : "";
    };
    if (text("type") == "bool")
        return VtValue(text("default") == "true");
    bool is_single = param.count("count") == 0 || param.at("count").GetInt() <= 1;
    if (is_single && text("type") == "integer")
        return VtValue(int(TfStringToDouble(text("default"))));
    return is_single && text("type") == "number" ? VtValue(float(TfStringToDouble(text("default"))))
                                                 : VtValue(text("default"));
}

class Delegate : public HdRenderDelegate {
  public:
    explicit Delegate(const HdRenderSettingsMap &settings) : HdRenderDelegate(settings) { read_settings(); }

    const TfTokenVector &GetSupportedRprimTypes() const override
    {
        static const TfTokenVector types =
            TfToTokenVector({"mesh", "basisCurves", "points", "cube", "sphere", "cone", "cylinder", "capsule", "plane",
                             "nurbsCurves", "nurbsPatch", "tetMesh"});
        return types;
    }

    const TfTokenVector &GetSupportedSprimTypes() const override
    {
        static const TfTokenVector types =
            TfToTokenVector({"camera", "material", "extComputation", "distantLight", "sphereLight", "cylinderLight",
                             "diskLight", "rectLight", "domeLight"});
        return types;
    }

    const TfTokenVector &GetSupportedBprimTypes() const override
    {
        static const TfTokenVector types = {HdPrimTypeTokens->renderBuffer};
        return types;
    }

    HdRprim *CreateRprim(const TfToken & /*type*/, const SdfPath &path) override { return new EmptyRprim(path); }
    HdBprim *CreateBprim(const TfToken & /*type*/, const SdfPath &path) override { return new RenderBuffer(path); }
    HdInstancer *CreateInstancer(HdSceneDelegate *scene, const SdfPath &path) override
    {
        return new HdInstancer(scene, path);
    }

    HdSprim *CreateSprim(const TfToken &type, const SdfPath &path) override
    {
        if (type == HdPrimTypeTokens->camera)
            return new HdCamera(path);
        return new EmptySprim(path);
    }

    HdSprim *CreateFallbackSprim(const TfToken &type) override { return CreateSprim(type, {}); }
    HdBprim *CreateFallbackBprim(const TfToken &type) override { return CreateBprim(type, {}); }
    void DestroyRprim(HdRprim *prim) override { delete prim; }
    void DestroySprim(HdSprim *prim) override { delete prim; }
    void DestroyBprim(HdBprim *prim) override { delete prim; }
    void DestroyInstancer(HdInstancer *instancer) override { delete instancer; }
    void CommitResources(HdChangeTracker * /*tracker*/) override {}
    HdResourceRegistrySharedPtr GetResourceRegistry() const override { return resources_; }

    HdRenderPassSharedPtr CreateRenderPass(HdRenderIndex *index, const HdRprimCollection &collection) override
    {
        return make_render_pass(index, collection, renderer_);
    }

    HdAovDescriptor GetDefaultAovDescriptor(const TfToken &name) const override
    {
        if (name == HdAovTokens->color)
            return {HdFormatFloat32Vec4, false, VtValue(GfVec4f(0))};
        if (name == HdAovTokens->depth || name == HdAovTokens->cameraDepth)
            return {HdFormatFloat32, false, VtValue(name == HdAovTokens->depth ? 1.0F : 0.0F)};
        if (name == HdAovTokens->normal || name == HdAovTokens->Neye)
            return {HdFormatFloat32Vec3, false, VtValue(GfVec3f(0))};
        if (name == HdAovTokens->primId || name == HdAovTokens->instanceId || name == HdAovTokens->elementId)
            return {HdFormatInt32, false, VtValue(-1)};
        return {};
    }

    void SetTerminalSceneIndex(const HdSceneIndexBaseRefPtr &index) override
    {
        Options options;
        options.warn = warn;
        options.find_texture = [](const SdfAssetPath &asset) {
            if (asset.GetResolvedPath().empty() && !asset.GetAssetPath().empty())
                warn("the texture " + asset.GetAssetPath() + " is missing");
            return asset.GetResolvedPath();
        };
        renderer_.adapter = std::make_unique<Adapter>(index, options);
    }

    HdRenderSettingDescriptorList GetRenderSettingDescriptors() const override { return descriptors_; }

    void SetRenderSetting(const TfToken &key, const VtValue &value) override
    {
        HdRenderDelegate::SetRenderSetting(key, value);
        if (TfStringStartsWith(key, PREFIX))
            read_settings();
    }

  private:
    static constexpr const char *PREFIX = "gesso:";

    /* A setting is named for the profile's key that it sets, as gesso:engines:eevee:rays is. */
    void offer(const std::string &label, const std::string &key, const VtValue &initial)
    {
        descriptors_.push_back({label, TfToken(PREFIX + TfStringReplace(key, ".", ":")), initial});
        _PopulateDefaultSettings({descriptors_.back()});
    }

    std::string text_of(const TfToken &key) const
    {
        VtValue value = _settingsMap.find(key)->second;
        return value.IsHolding<bool>() ? TfStringify(value.UncheckedGet<bool>()) : TfStringify(value);
    }

    void offer_parameters(const std::string &engine)
    {
        JsValue report = JsParseString(renderer_.session.describe_engine(engine));
        JsObject fields = report.IsObject() ? report.GetJsObject() : JsObject();
        for (const JsValue &param : fields["parameters"].IsArray() ? fields["parameters"].GetJsArray() : JsArray()) {
            const std::string &name = param.GetJsObject().at("name").GetString();
            offer(name, TfStringJoin(std::vector<std::string>{"engines", engine, name}, "."),
                  default_of(param.GetJsObject()));
        }
    }

    /* Only a setting that differs from its default becomes a key, so that the profile's own values hold. */
    void read_settings()
    {
        renderer_.session.stop();
        renderer_.started.reset();
        descriptors_.clear();
        offer("Engine", "engine", VtValue(TfGetenv("GESSO_HYDRA_ENGINE", "eevee")));
        offer("Profile", "profile", VtValue(TfGetenv("GESSO_HYDRA_PROFILE")));
        std::string engine = text_of(descriptors_[0].key);
        renderer_.settings = {text_of(descriptors_[1].key), {{"engine", engine}}};
        size_t first_key = descriptors_.size();
        offer("Samples", "render.samples", VtValue(16));
        offer("Denoise", "render.denoise", VtValue(false));
        offer_parameters(engine);
        for (size_t i = first_key; i < descriptors_.size(); i++) {
            const TfToken &name = descriptors_[i].key;
            if (_settingsMap[name] != descriptors_[i].defaultValue)
                renderer_.settings.look[TfStringReplace(name.GetString().substr(std::strlen(PREFIX)), ":", ".")] =
                    text_of(name);
        }
    }

    Renderer renderer_ = {Session(warn)};
    HdRenderSettingDescriptorList descriptors_;
    HdResourceRegistrySharedPtr resources_ = std::make_shared<HdResourceRegistry>();
};

} // namespace
} // namespace gesso_usd

class HdGessoRendererPlugin : public HdRendererPlugin {
  public:
    bool IsSupported(const HdRendererCreateArgs & /*arguments*/, std::string * /*reason*/) const override
    {
        return true;
    }
    HdRenderDelegate *CreateRenderDelegate() override { return new gesso_usd::Delegate({}); }
    HdRenderDelegate *CreateRenderDelegate(const HdRenderSettingsMap &settings) override
    {
        return new gesso_usd::Delegate(settings);
    }
    void DeleteRenderDelegate(HdRenderDelegate *delegate) override { delete delegate; }
};

TF_REGISTRY_FUNCTION(TfType)
{
    HdRendererPluginRegistry::Define<HdGessoRendererPlugin>();
}
