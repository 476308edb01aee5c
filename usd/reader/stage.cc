#include "usd/reader/stage.h"

#include <pxr/base/tf/diagnosticMgr.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/tf/pathUtils.h>
#include <pxr/base/work/loops.h>
#include <pxr/usd/kind/registry.h>
#include <pxr/usd/usd/editContext.h>
#include <pxr/usd/usd/modelAPI.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/variantSets.h>
#include <pxr/usd/usdGeom/bboxCache.h>
#include <pxr/usd/usdGeom/metrics.h>

#include <cmath>

namespace gesso_usd {
namespace {

/* OpenUSD's messages have several lines, and the addresses of objects in its memory. */
std::string tidy(const std::string &message)
{
    static GRegex *const noise =
        g_regex_new(" \\((instantiating|recomposing) stage on stage .*", G_REGEX_DOTALL, GRegexMatchFlags(0), nullptr);
    g_autofree char *valid = g_utf8_make_valid(message.c_str(), -1);
    g_autofree char *cut = g_regex_replace_literal(noise, valid, -1, 0, "", GRegexMatchFlags(0), nullptr);
    return TfStringJoin(TfStringTokenize(cut), " ");
}

class Diagnostics : public TfDiagnosticMgr::Delegate {
  public:
    explicit Diagnostics(Channel &channel) : channel_(channel) {}
    void IssueError(const TfError &error) override { channel_.warn(tidy(error.GetCommentary())); }
    void IssueWarning(const TfWarning &warning) override { channel_.warn(tidy(warning.GetCommentary())); }
    void IssueStatus(const TfStatus & /*status*/) override {}
    void IssueFatalError(const TfCallContext & /*context*/, const std::string &message) override
    {
        channel_.fail(tidy(message));
    }

  private:
    Channel &channel_;
};

/* Selecting a variant may bring in more variant sets, so it goes on until nothing changes. */
void select_variants(const UsdStageRefPtr &stage, const std::vector<std::string> &choices, Channel &channel)
{
    enum { PATTERN, SET, VARIANT, WORDS, MOST_ROUNDS = 32 };
    std::vector<std::set<std::string>> offered(choices.size() / WORDS);
    UsdEditContext in_session(stage, stage->GetSessionLayer());
    for (int round = 0; round < MOST_ROUNDS && !offered.empty(); round++) {
        std::map<std::pair<SdfPath, std::string>, std::string> wanted; /* Later choices win. */
        for (const UsdPrim &prim : stage->Traverse()) {
            for (size_t i = 0; prim.HasVariantSets() && i < offered.size(); i++) {
                const std::string *choice = &choices[i * WORDS];
                if (!g_pattern_match_simple(choice[PATTERN].c_str(), prim.GetPath().GetText()))
                    continue;
                std::vector<std::string> names = prim.GetVariantSet(choice[SET]).GetVariantNames();
                offered[i].insert(names.begin(), names.end());
                if (std::count(names.begin(), names.end(), choice[VARIANT]) > 0)
                    wanted[{prim.GetPath(), choice[SET]}] = choice[VARIANT];
            }
        }
        for (auto each = wanted.begin(); each != wanted.end();) {
            UsdVariantSet set = stage->GetPrimAtPath(each->first.first).GetVariantSet(each->first.second);
            each = set.GetVariantSelection() == each->second ? wanted.erase(each) : std::next(each);
        }
        SdfChangeBlock at_once;
        for (const auto &[set, variant] : wanted)
            SdfCreatePrimInLayer(stage->GetSessionLayer(), set.first)->SetVariantSelection(set.second, variant);
        if (wanted.empty())
            break;
    }
    for (size_t i = 0; i < offered.size(); i++) {
        const std::string *choice = &choices[i * WORDS];
        std::string key = "scene.usd.variants: ";
        if (offered[i].empty())
            channel.warn(key + "no prim that matches '" + choice[PATTERN] + "' has the variant set '" + choice[SET] +
                         "'");
        else if (offered[i].count(choice[VARIANT]) == 0)
            throw std::runtime_error(key + "the set '" + choice[SET] + "' has no variant '" + choice[VARIANT] +
                                     "'; it has " + TfStringJoin(offered[i], ", "));
    }
}

UsdStagePopulationMask read_mask(const std::vector<std::string> &paths)
{
    UsdStagePopulationMask mask;
    for (const std::string &path : paths) {
        if (!SdfPath::IsValidPathString(path) || !SdfPath(path).IsAbsolutePath() ||
            !SdfPath(path).IsAbsoluteRootOrPrimPath())
            throw std::runtime_error("scene.usd.mask: '" + path + "' is not the path of a prim, such as /World/set");
        mask.Add(SdfPath(path));
    }
    return paths.empty() ? UsdStagePopulationMask::All() : mask;
}

} // namespace

void forward_diagnostics(Channel &channel)
{
    static Diagnostics diagnostics(channel);
    TfDiagnosticMgr::GetInstance().AddDelegate(&diagnostics);
}

UsdStageRefPtr open_stage(const Arguments &arguments, Channel &channel)
{
    std::vector<std::string> masked = arguments.all("mask");
    TfErrorMark errors;
    UsdStageRefPtr stage = UsdStage::OpenMasked(TfAbsPath(arguments.text("stage")), read_mask(masked));
    if (!stage)
        throw std::runtime_error(errors.IsClean() ? "it is no USD file" : tidy(errors.begin()->GetCommentary()));
    select_variants(stage, arguments.all("variant"), channel);
    if (!masked.empty())
        stage->ExpandPopulationMask(); /* To the materials, skeletons and prototypes that those prims use. */
    for (const std::string &path : masked)
        if (!stage->GetPrimAtPath(SdfPath(path)))
            channel.warn("scene.usd.mask: there is no prim " + path);
    return stage;
}

std::vector<UsdPrim> list_prims(const UsdStageRefPtr &stage)
{
    std::vector<UsdPrim> roots = stage->GetPrototypes(), prims;
    roots.push_back(stage->GetPseudoRoot());
    for (const UsdPrim &root : roots)
        for (const UsdPrim &prim : UsdPrimRange(root, UsdPrimIsActive && UsdPrimIsLoaded))
            prims.push_back(prim);
    return prims;
}

GfMatrix4d root_transform(const UsdStageRefPtr &stage, const Arguments &arguments)
{
    const GfMatrix4d z_to_y(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1);
    double unit = arguments.number("unit") > 0 ? arguments.number("unit") : UsdGeomGetStageMetersPerUnit(stage);
    if (!(unit > 1e-12 && unit < 1e12))
        throw std::runtime_error("its metersPerUnit is out of range; set scene.unit");
    bool is_z_up = arguments.text("up").empty() ? UsdGeomGetStageUpAxis(stage) == "Z" : arguments.text("up") == "z";
    return GfMatrix4d().SetScale(unit) * (is_z_up ? z_to_y : GfMatrix4d(1));
}

Survey survey_prims(const std::vector<UsdPrim> &prims)
{
    Survey all;
    std::mutex lock;
    WorkParallelForN(prims.size(), [&](size_t first, size_t end) {
        Survey own;
        std::vector<double> times;
        for (size_t i = first; i < end; i++) {
            own.has_kinds |= prims[i].HasAuthoredMetadata(SdfFieldKeys->Kind);
            for (const UsdAttribute &attribute : prims[i].GetAuthoredAttributes())
                if (attribute.GetTimeSamples(&times) && times.size() > 1)
                    own.samples |= GfInterval(times.front(), times.back());
        }
        std::lock_guard<std::mutex> guard(lock);
        all.has_kinds |= own.has_kinds;
        all.samples |= own.samples;
    });
    return all;
}

wire_summary summarize(const UsdStageRefPtr &stage, const Survey &survey)
{
    constexpr double farthest = 1e9;
    wire_summary summary = {stage->GetStartTimeCode(), stage->GetEndTimeCode(), stage->GetTimeCodesPerSecond()};
    if (!(summary.first_code < summary.last_code) && !survey.samples.IsEmpty()) {
        summary.first_code = survey.samples.GetMin();
        summary.last_code = survey.samples.GetMax();
    }
    if (!(summary.first_code > -farthest && summary.first_code <= summary.last_code && summary.last_code < farthest))
        summary.first_code = summary.last_code = 0;
    if (!(summary.codes_per_second >= 0.001 && summary.codes_per_second <= 1e5))
        summary.codes_per_second = 0;
    return summary;
}

void find_bounds(const UsdStageRefPtr &stage, const TfTokenVector &purposes, const GfMatrix4d &root,
                 wire_summary &summary)
{
    double span = summary.last_code - summary.first_code;
    int steps = int(std::clamp(std::ceil(span), 1.0, 8.0));
    UsdGeomBBoxCache cache(summary.first_code, purposes);
    GfRange3d all;
    for (int step = 0; step <= steps; step++) {
        cache.SetTime(summary.first_code + std::round(span * step / steps));
        GfBBox3d bounds = cache.ComputeWorldBound(stage->GetPseudoRoot());
        bounds.Transform(root);
        all.UnionWith(bounds.ComputeAlignedRange());
    }
    std::copy_n(all.GetMin().data(), 3, summary.bounds[0]);
    std::copy_n(all.GetMax().data(), 3, summary.bounds[1]);
}

SdfPath find_component(const UsdStageRefPtr &stage, const SdfPath &path)
{
    for (UsdPrim prim = stage->GetPrimAtPath(path); prim && !prim.IsPseudoRoot(); prim = prim.GetParent()) {
        TfToken kind;
        if (UsdModelAPI(prim).GetKind(&kind) && KindRegistry::IsComponent(kind))
            return prim.GetPath();
    }
    return {};
}

} // namespace gesso_usd
