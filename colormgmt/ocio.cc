// OpenColorIO, which has no C interface.
#include "colormgmt/ocio.h"

#include <OpenColorIO/OpenColorIO.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace OCIO = OCIO_NAMESPACE;

struct ocio_config {
    std::string path;
    OCIO::ConstConfigRcPtr config;
    mutable std::mutex lock;
    mutable std::set<std::string> files; // Under the lock.
};

namespace {

struct processor {
    OCIO::ConstProcessorRcPtr general;
    OCIO::ConstCPUProcessorRcPtr cpu;
};

template <typename Work> bool attempt(const std::string &path, GError **error, Work work)
{
    try {
        work();
        return true;
    } catch (const std::exception &failure) {
        g_autofree char *text = g_utf8_make_valid(failure.what(), -1);
        return FAIL(error, GESSO_ERROR_INVALID, "%s: OpenColorIO: %.600s", path.c_str(),
                    g_strstrip(g_strdelimit(text, "\n", ' ')));
    }
}

// A config may raise alpha to a power too, so it is put back.
void apply(void *object, float (*pixels)[4], size_t count)
{
    std::vector<float> alphas(count);
    for (size_t i = 0; i < count; i++)
        alphas[i] = pixels[i][3];
    OCIO::PackedImageDesc image(pixels, static_cast<long>(count), 1, 4);
    static_cast<processor *>(object)->cpu->apply(image);
    for (size_t i = 0; i < count; i++)
        pixels[i][3] = alphas[i];
}

void note_files(const ocio_config *config, const OCIO::ConstProcessorMetadataRcPtr &metadata)
{
    std::lock_guard<std::mutex> guard(config->lock);
    for (int i = 0; i < metadata->getNumFiles(); i++)
        config->files.insert(metadata->getFile(i));
}

void add_step(color_chain *chain, const ocio_config *config, const OCIO::ConstProcessorRcPtr &general)
{
    note_files(config, general->getProcessorMetadata());
    if (general->isNoOp())
        return;
    auto *object = new processor{general, general->getDefaultCPUProcessor()};
    color_step *step = color_chain_add(chain, COLOR_STEP_OCIO, 0);
    step->object = object;
    step->apply = apply;
    step->destroy = [](void *data) { delete static_cast<processor *>(data); };
}

// `active` is the config's own list, whose first entry is the default.
GStrv default_first(std::vector<std::string> names, const char *active)
{
    g_auto(GStrv) preferred = g_strsplit_set(active, ",:", 0);
    for (unsigned i = g_strv_length(preferred); i-- > 0;) {
        auto found = std::find(names.begin(), names.end(), g_strstrip(preferred[i]));
        if (found != names.end())
            std::rotate(names.begin(), found, found + 1);
    }
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (const std::string &name : names)
        g_strv_builder_add(list, name.c_str());
    return g_strv_builder_end(list);
}

void add_texture(ocio_shader *shader, const char *sampler, const unsigned (&size)[3], size_t channels,
                 OCIO::Interpolation interpolation, const float *values)
{
    size_t count = size_t{size[0]} * size[1] * std::max(size[2], 1U);
    float *rgba = g_new0(float, 4 * count);
    for (size_t i = 0; i < count; i++)
        std::copy_n(values + i * channels, channels, rgba + 4 * i);
    shader->textures = g_renew(ocio_texture, shader->textures, shader->texture_count + 1);
    shader->textures[shader->texture_count++] = {g_strdup(sampler),
                                                 static_cast<int>(size[0]),
                                                 static_cast<int>(size[1]),
                                                 static_cast<int>(size[2]),
                                                 interpolation == OCIO::INTERP_NEAREST,
                                                 rgba};
}

void add_textures(ocio_shader *shader, const OCIO::GpuShaderDesc &desc)
{
    const char *name, *sampler;
    const float *values;
    unsigned width, height;
    OCIO::Interpolation interpolation;
    for (unsigned i = 0; i < desc.getNumTextures(); i++) {
        OCIO::GpuShaderDesc::TextureType type;
#if OCIO_VERSION_HEX >= 0x02030000
        OCIO::GpuShaderDesc::TextureDimensions dimensions; // Always two, in the dialect that is asked for.
        desc.getTexture(i, name, sampler, width, height, type, dimensions, interpolation);
#else
        desc.getTexture(i, name, sampler, width, height, type, interpolation);
#endif
        desc.getTextureValues(i, values);
        add_texture(shader, sampler, {width, height, 0}, type == OCIO::GpuShaderDesc::TEXTURE_RED_CHANNEL ? 1 : 3,
                    interpolation, values);
    }
    for (unsigned i = 0; i < desc.getNum3DTextures(); i++) {
        desc.get3DTexture(i, name, sampler, width, interpolation);
        desc.get3DTextureValues(i, values);
        add_texture(shader, sampler, {width, width, width}, 3, interpolation, values);
    }
}

} // namespace

ocio_config *ocio_open(const char *path, GError **error)
{
    auto self = std::make_unique<ocio_config>();
    self->path = path;
    bool ok = attempt(self->path, error, [&] {
        self->config = OCIO::Config::CreateFromFile(path);
        if (!self->config->getColorSpace(OCIO::ROLE_SCENE_LINEAR))
            throw std::runtime_error("the config has no colour space in the role scene_linear");
    });
    return ok ? self.release() : nullptr;
}

void ocio_close(ocio_config *config)
{
    delete config;
}

color_primaries ocio_working_primaries(const ocio_config *config)
{
    static const struct {
        const char *name;
        const color_primaries *primaries;
    } landmarks[] = {
        {"aces_interchange", &color_aces_ap0},
        {"ACES2065-1", &color_aces_ap0},
        {"ACES - ACES2065-1", &color_aces_ap0},
        {"ACEScg", &color_aces_ap1},
        {"ACES - ACEScg", &color_aces_ap1},
        {"lin_ap1", &color_aces_ap1},
        {"lin_rec709", &color_rec709},
        {"lin_srgb", &color_rec709},
        {"Linear Rec.709 (sRGB)", &color_rec709},
        {"Linear Rec.709", &color_rec709},
        {"lin_rec2020", &color_rec2020},
        {"cie_xyz_d65_interchange", &color_cie_xyz},
    };
    for (const auto &landmark : landmarks) {
        float axes[3][4] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}};
        if (!config->config->getColorSpace(landmark.name) || !attempt(config->path, nullptr, [&] {
                OCIO::PackedImageDesc image(axes, 3, 1, 4);
                config->config->getProcessor(OCIO::ROLE_SCENE_LINEAR, landmark.name)
                    ->getDefaultCPUProcessor()
                    ->apply(image);
            }))
            continue;
        color_matrix matrix;
        for (int i = 0; i < 9; i++)
            matrix.rows[i / 3][i % 3] = axes[i % 3][i / 3];
        if (color_matrix_is_usable(matrix))
            return color_primaries_of(color_product(color_to_rec709(landmark.primaries), matrix));
    }
    return color_rec709;
}

GStrv ocio_displays(const ocio_config *config)
{
    std::vector<std::string> names(static_cast<size_t>(config->config->getNumDisplaysAll()));
    for (size_t i = 0; i < names.size(); i++)
        names[i] = config->config->getDisplayAll(static_cast<int>(i));
    return default_first(names, config->config->getActiveDisplays());
}

GStrv ocio_views(const ocio_config *config, const char *display)
{
    std::vector<std::string> names;
    for (OCIO::ViewType type : {OCIO::VIEW_DISPLAY_DEFINED, OCIO::VIEW_SHARED})
        for (int i = 0; i < config->config->getNumViews(type, display); i++)
            names.emplace_back(config->config->getView(type, display, i));
    return default_first(names, config->config->getActiveViews());
}

void ocio_list_files(const ocio_config *config, GPtrArray *paths)
{
    std::lock_guard<std::mutex> guard(config->lock);
    for (const std::string &path : config->files)
        g_ptr_array_add(paths, g_strdup(path.c_str()));
}

bool ocio_add_decoding(color_chain *chain, const ocio_config *config, const char *space, GError **error)
{
    return attempt(config->path, error,
                   [&] { add_step(chain, config, config->config->getProcessor(space, OCIO::ROLE_SCENE_LINEAR)); });
}

bool ocio_add_view(color_chain *chain, const ocio_config *config, const char *display, const char *view,
                   const char *look, bool *is_data, GError **error)
{
    return attempt(config->path, error, [&] {
        OCIO::DisplayViewTransformRcPtr transform = OCIO::DisplayViewTransform::Create();
        transform->setSrc(OCIO::ROLE_SCENE_LINEAR);
        transform->setDisplay(display);
        transform->setView(view);
        OCIO::LegacyViewingPipelineRcPtr pipeline = OCIO::LegacyViewingPipeline::Create();
        pipeline->setDisplayViewTransform(transform);
        pipeline->setLooksOverrideEnabled(look != nullptr);
        pipeline->setLooksOverride(look ? look : "");
        add_step(chain, config, pipeline->getProcessor(config->config));
        OCIO::ConstColorSpaceRcPtr result =
            config->config->getColorSpace(config->config->getDisplayViewColorSpaceName(display, view));
        *is_data = result && result->isData();
    });
}

bool ocio_write_shader(const color_step *step, ocio_shader *shader, GError **error)
{
    *shader = {};
    return attempt("color.view", error, [&] {
        // Every back end compiles this dialect, and it has no one-dimensional textures.
        OCIO::GpuShaderDescRcPtr desc = OCIO::GpuShaderDesc::CreateShaderDesc();
        desc->setLanguage(OCIO::GPU_LANGUAGE_GLSL_ES_3_0);
        desc->setFunctionName("ocio");
        desc->setTextureMaxWidth(2048);
        static_cast<processor *>(step->object)
            ->general
            ->getOptimizedGPUProcessor(static_cast<OCIO::OptimizationFlags>(OCIO::OPTIMIZATION_DEFAULT |
                                                                            OCIO::OPTIMIZATION_NO_DYNAMIC_PROPERTIES))
            ->extractGpuShaderInfo(desc);
        g_autoptr(GRegex) samplers =
            g_regex_new("uniform +(highp +)?sampler\\w+ +\\w+;", G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, nullptr);
        GString *text = g_string_new(desc->getShaderText());
        // At exactly 1, version 2.1 steps to the next row of a table that has only one.
        g_string_replace(text, "dep = clamp(f, 0.0, 1.0)", "dep = clamp(f, 0.0, 0.999999)", 0);
        shader->text = g_regex_replace_literal(samplers, text->str, -1, 0, "", G_REGEX_MATCH_DEFAULT, nullptr);
        g_string_free(text, true);
        add_textures(shader, *desc);
    });
}

void ocio_shader_clear(ocio_shader *shader)
{
    for (size_t i = 0; i < shader->texture_count; i++) {
        g_free(shader->textures[i].sampler);
        g_free(shader->textures[i].rgba);
    }
    g_free(shader->textures);
    g_free(shader->text);
}
