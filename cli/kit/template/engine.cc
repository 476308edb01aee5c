// An engine for Gesso. `pkg-config --variable=docdir gesso` has the tutorial, and the headers are the reference.
#include <exception>
#include <gesso/drw.h>
#include <new>

namespace {

GESSO_EMBED(surface_glsl, "surface.glsl");

// What a profile may set under `engines`. A shader's input of the same name gets the value.
const gesso_param params[] = {
    {.name = "tint",
     .type = GESSO_COLOR,
     .initial = "[1, 1, 1]",
     .scopes = GESSO_SCOPE_ANY,
     .help = "Multiplies the material's colour."},
    {},
};

enum : uint32_t { SURFACE };

const gesso_variable surface_inputs[] = {{"tint", GESSO_COLOR}, {}};

const gesso_shader_desc shaders[] = {
    {.name = "surface", .kind = GESSO_SHADER_SURFACE, .fragment = &surface_glsl, .inputs = surface_inputs},
    {},
};

// All state goes here, since several instances may run at once.
struct Engine {
    const gesso_drw *drw;

    // Draws the background, and then all objects with the shader SURFACE.
    void draw(gesso_frame *frame) const
    {
        drw->draw_background(frame, GESSO_BACKGROUND_WORLD);
        drw->draw_batch_list(frame, drw->create_param_batches(frame, SURFACE, nullptr), 0, nullptr);
    }
};

// Returns null, or the reason why the engine can't start.
const char *create(void *instance, const gesso_host *host, void * /*user*/) noexcept
{
    const auto *drw = static_cast<const gesso_drw *>(host->table(host, GESSO_DRW, GESSO_DRW_VERSION));
    if (!drw)
        return "the host has no DRW table of this version";
    new (instance) Engine{drw};
    return nullptr;
}

void destroy(void *instance) noexcept
{
    static_cast<Engine *>(instance)->~Engine();
}

// No exception may reach the host, which is written in C.
void view_realtime(void *instance, gesso_frame *frame) noexcept
{
    auto *engine = static_cast<Engine *>(instance);
    try {
        engine->draw(frame);
    } catch (const std::exception &error) {
        engine->drw->fail(frame, error.what());
    }
}

} // namespace

// The only function that the library exports. Gesso calls it when it loads the engine.
const gesso_engine *gesso_engine_entry(const gesso_host * /*host*/, const gesso_manifest * /*manifest*/)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "@NAME@",
        .params = params,
        .shaders = shaders,
        .instance_size = sizeof(Engine),
        .create = create,
        .destroy = destroy,
        .view_realtime = view_realtime,
    };
    return &engine;
}
