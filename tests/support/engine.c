#include "tests/support/engine.h"

const gesso_drw *drw;

static void (*script)(gesso_frame *frame);

static const char *create(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    return NULL;
}

static void view_realtime(void *instance G_GNUC_UNUSED, gesso_frame *frame)
{
    if (script)
        script(frame);
    else
        drw->draw_batch_list(frame, drw->create_material_batches(frame, 0), GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE, NULL);
}

const char *puppet(gesso_engine engine, void (*draw_frame)(gesso_frame *frame))
{
    script = draw_frame;
    engine.abi_version = engine.abi_version ? engine.abi_version : GESSO_ABI_VERSION;
    engine.name = engine.name ? engine.name : "puppet";
    engine.create = engine.create ? engine.create : create;
    engine.view_realtime = engine.view_draw ? NULL : view_realtime;
    return use_engine(keep(g_memdup2(&engine, sizeof engine)));
}

const char *puppet_showing(const char *vec3)
{
    gesso_source source = {"test.glsl", text("void surface(gesso_surface s) { color = vec4(%s, 1.0); }", vec3)};
    gesso_shader_desc shaders[2] = {
        {"shown", GESSO_SHADER_SURFACE, .fragment = keep(g_memdup2(&source, sizeof source))}};
    return puppet((gesso_engine){.flags = GESSO_ENGINE_UV | GESSO_ENGINE_VERTEX_COLOR,
                                 .shaders = keep(g_memdup2(shaders, sizeof shaders))},
                  NULL);
}

const char *puppet_showing_material(const char *vec3)
{
    gesso_source source = {
        "test.glsl",
        text("void surface(gesso_surface s) { gesso_material m = gesso_evaluate(s); color = vec4(%s, 1.0); }", vec3)};
    gesso_shader_desc shaders[2] = {
        {"shown", GESSO_SHADER_SURFACE, .fragment = keep(g_memdup2(&source, sizeof source)), .uses_material = true}};
    return puppet((gesso_engine){.flags = GESSO_ENGINE_MATERIALS | GESSO_ENGINE_CUT_OUTS,
                                 .shaders = keep(g_memdup2(shaders, sizeof shaders))},
                  NULL);
}
