#include "drw/background.h"

GESSO_EMBED(background_frag, "drw/shaders/background.frag");

static const gesso_shader_desc background_shader = {
    .name = "background",
    .fragment = &background_frag,
    .inputs = (const gesso_variable[]){{.name = "top", .type = GESSO_COLOR},
                                       {.name = "bottom", .type = GESSO_COLOR},
                                       {.name = "rotation", .type = GESSO_FLOAT},
                                       {.name = "has_environment", .type = GESSO_BOOL, .flags = GESSO_CONSTANT},
                                       {.name = "is_frame", .type = GESSO_BOOL, .flags = GESSO_CONSTANT},
                                       {.name = "by_share", .type = GESSO_BOOL, .flags = GESSO_CONSTANT},
                                       {.name = "environment", .type = GESSO_IMAGE, .flags = GESSO_REPEAT},
                                       {.name = "prepass", .type = GESSO_IMAGE, .flags = GESSO_NEAREST},
                                       {0}},
};

bool drw_draw_background(drw_canvas *canvas, const drw_pass *pass, const drw_background *background, GError **error)
{
    int32_t has_environment = background->environment != NULL;
    int32_t is_frame = drw_pass_is_resolved(canvas, pass);
    int32_t by_share = is_frame && !background->whole;
    drw_input inputs[] = {{.values = background->top},
                          {.values = background->bottom},
                          {.values = &background->rotation},
                          {.values = &has_environment},
                          {.values = &is_frame},
                          {.values = &by_share},
                          {.texture = background->environment},
                          {.texture = canvas->gathered.colors[DRW_PREPASS]}};
    drw_pass first_color = *pass;
    first_color.target = (drw_target){.colors = {pass->target.colors[0]}, .layer = pass->target.layer};
    return drw_fullscreen(canvas, &first_color, drw_host_shader(canvas, &background_shader), GESSO_BLEND_ADD, inputs,
                          error);
}
