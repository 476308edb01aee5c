#include "usd/reader/files.h"

#include "scene/lookup.h"

#include <pxr/base/plug/plugin.h>
#include <pxr/base/plug/registry.h>
#include <pxr/base/tf/pathUtils.h>
#include <pxr/usd/ar/defaultResolver.h>
#include <pxr/usd/ar/defineResolver.h>
#include <pxr/usd/ar/inMemoryAsset.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/usd/clipsAPI.h>
#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usdShade/udimUtils.h>

#include <cstring>

namespace {

struct Confinement {
    std::string stage, folder;
    std::vector<std::string> roots, own_folders; /* The second are OpenUSD's, which has its schemas in layers. */

    std::mutex lock;
    std::map<std::string, std::string> refusals;    /* By path. */
    std::map<std::string, std::string> substitutes; /* For a texture's name as it is written, the file that is read. */

    std::vector<const char *> root_list(bool with_own) const
    {
        std::vector<const char *> list;
        for (const auto *folders : {&roots, &own_folders})
            for (const std::string &each : *folders)
                if (with_own || folders == &roots)
                    list.push_back(each.c_str());
        list.push_back(nullptr);
        return list;
    }

    bool allows(const std::string &path)
    {
        g_autofree char *problem = lookup_check_within(path.c_str(), folder.c_str(), root_list(true).data());
        std::lock_guard<std::mutex> guard(lock);
        if (problem)
            refusals[path] = problem;
        return !problem;
    }
};

Confinement &confinement()
{
    static Confinement the_one;
    return the_one;
}

} // namespace

class GessoResolver : public ArDefaultResolver {
  protected:
    /* A name that was not found beside its layer is tried beside the stage, and nowhere else. */
    ArResolvedPath _Resolve(const std::string &name) const override
    {
        ArResolvedPath path =
            ArDefaultResolver::_Resolve(TfIsRelativePath(name) ? confinement().folder + "/" + name : name);
        return path && g_file_test(path.GetPathString().c_str(), G_FILE_TEST_IS_REGULAR) && confinement().allows(path)
                   ? path
                   : ArResolvedPath();
    }

    /* OpenUSD refuses a text layer that starts with a byte order mark. */
    std::shared_ptr<ArAsset> _OpenAsset(const ArResolvedPath &path) const override
    {
        constexpr size_t mark = 3;
        constexpr char marked[] = "\xEF\xBB\xBF#usda";
        char start[sizeof marked] = {};
        std::shared_ptr<ArAsset> asset = confinement().allows(path) ? ArDefaultResolver::_OpenAsset(path) : nullptr;
        if (!asset || asset->Read(start, sizeof start - 1, 0) == 0 || std::strcmp(start, marked) != 0)
            return asset;
        std::shared_ptr<const char> bytes = asset->GetBuffer();
        return ArInMemoryAsset::FromBuffer(std::shared_ptr<const char>(bytes, bytes.get() + mark),
                                           asset->GetSize() - mark);
    }
};

AR_DEFINE_RESOLVER(GessoResolver, ArDefaultResolver)

namespace gesso_usd {
namespace {

class FileList {
  public:
    explicit FileList(Channel &channel)
        : channel_(channel), named_(scene_files_new()),
          lookup_(lookup_new(confinement().stage.c_str(), confinement().root_list(false).data(), &named_))
    {
    }

    ~FileList()
    {
        lookup_free(lookup_);
        scene_files_clear(&named_);
    }

    FileList(const FileList &) = delete;
    FileList &operator=(const FileList &) = delete;

    /* A file inside a package counts as the package. */
    void add(const std::string &path)
    {
        if (!path.empty())
            lookup_file(lookup_, ArSplitPackageRelativePathOuter(path).first.c_str());
    }

    void add_prim(const UsdPrim &prim)
    {
        VtDictionary clip_sets;
        if (prim.HasAuthoredMetadata(UsdTokens->clips))
            UsdClipsAPI(prim).GetClips(&clip_sets);
        for (const auto &set : clip_sets)
            for (const SdfAssetPath &clip : UsdClipsAPI(prim).ComputeClipAssetPaths(set.first))
                add(clip.GetResolvedPath());
        const TfToken &type = prim.GetTypeName();
        if (type == "Shader" || type == "Material" || type == "NodeGraph" || TfStringStartsWith(type, "DomeLight"))
            for (const UsdAttribute &attribute : prim.GetAuthoredAttributes())
                if (attribute.GetTypeName() == SdfValueTypeNames->Asset &&
                    TfStringStartsWith(attribute.GetName(), "inputs:"))
                    add_attribute(attribute);
    }

    void send()
    {
        for (auto [kind, paths] : {std::pair(WIRE_FILE_READ, named_.read), std::pair(WIRE_FILE_UNREAD, named_.unread)})
            for (const std::string &path : std::set<std::string>(reinterpret_cast<char **>(paths->pdata),
                                                                 reinterpret_cast<char **>(paths->pdata) + paths->len))
                if (path != confinement().stage)
                    channel_.send_text(kind, path);
    }

  private:
    void add_attribute(const UsdAttribute &attribute)
    {
        std::vector<double> samples;
        attribute.GetTimeSamples(&samples);
        std::vector<UsdTimeCode> times(samples.begin(), samples.end());
        if (times.empty())
            times.push_back(UsdTimeCode::Default());
        for (UsdTimeCode time : times) {
            SdfAssetPath asset;
            if (!attribute.Get(&asset, time) || asset.GetAssetPath().empty())
                continue;
            add(asset.GetResolvedPath());
            SdfPropertySpecHandleVector specs =
                asset.GetResolvedPath().empty() ? attribute.GetPropertyStack(time) : SdfPropertySpecHandleVector();
            auto gives_value = [&](const SdfPropertySpecHandle &spec) {
                return spec->HasDefaultValue() || !samples.empty();
            };
            auto strongest = std::find_if(specs.begin(), specs.end(), gives_value);
            if (strongest != specs.end())
                add_unresolved(asset.GetAssetPath(), (*strongest)->GetLayer());
        }
    }

    void add_unresolved(const std::string &name, const SdfLayerHandle &layer)
    {
        auto tiles = UsdShadeUdimUtils::ResolveUdimTilePaths(name, layer);
        for (const auto &tile : tiles)
            add(tile.first);
        if (!tiles.empty())
            return;
        std::string folder = TfGetPathName(ArSplitPackageRelativePathOuter(layer->GetRealPath()).first);
        bool is_beside_stage = TfNormPath(folder) == confinement().folder;
        const lookup_result *found =
            lookup_file(lookup_, (is_beside_stage || !TfIsRelativePath(name) ? name : folder + name).c_str());
        if (found->path)
            confinement().substitutes[name] = found->path;
        if (found->problem)
            channel_.warn("the texture " + name + " " + found->problem);
    }

    Channel &channel_;
    scene_files named_;
    file_lookup *lookup_;
};

} // namespace

void confine_assets(const std::string &home, const std::string &stage_path, const std::vector<std::string> &roots)
{
    Confinement &self = confinement();
    self.stage = TfAbsPath(stage_path);
    self.folder = TfNormPath(TfGetPathName(self.stage));
    self.roots = roots;
    self.roots.push_back(TfGetPathName(TfRealPath(self.stage)));
    for (const PlugPluginPtr &plugin : PlugRegistry::GetInstance().GetAllPlugins())
        if (TfStringStartsWith(plugin->GetName(), "usd"))
            self.own_folders.push_back(plugin->GetResourcePath());
    PlugRegistry::GetInstance().RegisterPlugins(home + "/resolver.json");
    ArSetPreferredResolver("GessoResolver");
    if (!dynamic_cast<GessoResolver *>(&ArGetUnderlyingResolver()))
        throw std::runtime_error("its files can't be confined, because " + home + "/resolver.json is missing");
}

std::string find_refusal()
{
    std::lock_guard<std::mutex> guard(confinement().lock);
    const auto &refusals = confinement().refusals;
    return refusals.empty() ? "" : "the file " + refusals.begin()->first + " " + refusals.begin()->second;
}

void send_files(const UsdStageRefPtr &stage, const std::vector<UsdPrim> &prims, Channel &channel)
{
    FileList list(channel);
    for (const SdfLayerHandle &layer : stage->GetUsedLayers(false))
        list.add(layer->GetRealPath());
    for (const UsdPrim &prim : prims)
        list.add_prim(prim);
    for (const auto &refused : confinement().refusals)
        list.add(refused.first);
    list.send();
}

std::string find_texture(const SdfAssetPath &asset)
{
    auto substitute = confinement().substitutes.find(asset.GetAssetPath());
    return asset.GetResolvedPath().empty() && substitute != confinement().substitutes.end() ? substitute->second
                                                                                            : asset.GetResolvedPath();
}

} // namespace gesso_usd
