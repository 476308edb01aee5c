#include "drw/display.h"

#include "base/halves.h"
#include "drw/call.h"

GESSO_EMBED(display_glsl, "drw/shaders/display.glsl");

/* The width of the texture of the steps' numbers, as in display.glsl. */
enum { DATA_WIDTH = 1024 };

/* The shader's inputs: the picture, that texture, and OpenColorIO's look-up tables. */
enum { SOURCE = 0, DATA, FIRST_TABLE, MAX_IMAGES = DRW_MAX_OWN_SAMPLERS };

struct drw_display {
    drw_canvas *canvas;
    drw_texture *target;
    ocio_shader ocio;
    GString *text;
    gesso_source source;
    gesso_variable variables[MAX_IMAGES + 1];
    drw_input inputs[MAX_IMAGES];
    gesso_shader_desc desc;
    drw_shader *shader;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drw_display, drw_display_free)

static const gesso_source *const common[] = {&display_glsl, NULL};

static drw_texture *upload_table(drw_device *device, const ocio_texture *table)
{
    drw_texture desc = {GESSO_RGBA32F, table->width, table->height, table->depth, .volume = table->depth > 0};
    if (table->nearest || device->abilities & GESSO_NEEDS_FLOAT_FILTERING)
        return device->backend->texture_new(device, &desc, table->rgba);
    size_t count = 4 * (size_t)table->width * (size_t)table->height * (size_t)MAX(table->depth, 1);
    g_autofree uint16_t *halves = g_new(uint16_t, count);
    halves_from_floats(table->rgba, halves, count);
    desc.format = GESSO_RGBA16F;
    return device->backend->texture_new(device, &desc, halves);
}

/* A display's chain has at most one OpenColorIO step. */
static bool add_ocio(drw_display *self, const color_step *step, GError **error)
{
    if (!ocio_write_shader(step, &self->ocio, error))
        return false;
    if (self->ocio.texture_count > MAX_IMAGES - FIRST_TABLE)
        return FAIL(error, GESSO_ERROR_LIMIT, "color.view: a device takes at most %d look-up tables",
                    MAX_IMAGES - FIRST_TABLE);
    for (size_t i = 0; i < self->ocio.texture_count; i++) {
        const ocio_texture *table = &self->ocio.textures[i];
        self->variables[FIRST_TABLE + i] = (gesso_variable){
            table->sampler, table->depth ? GESSO_IMAGE_VOLUME : GESSO_IMAGE, table->nearest ? GESSO_NEAREST : 0};
        self->inputs[FIRST_TABLE + i].texture = upload_table(self->canvas->device, table);
    }
    g_string_prepend(self->text, self->ocio.text);
    g_string_append(self->text, "c = ocio(vec4(c, 1.0)).rgb;\n");
    return true;
}

static bool add_steps(drw_display *self, const color_step *steps, size_t count, GError **error)
{
    static const char *const names[] = {
        [COLOR_STEP_POWER] = "power",        [COLOR_STEP_SPLINE] = "spline",      [COLOR_STEP_TABLE] = "table",
        [COLOR_STEP_SRGB_DECODE] = "decode", [COLOR_STEP_SRGB_ENCODE] = "encode", [COLOR_STEP_MATRIX] = "matrix",
        [COLOR_STEP_NEUTRAL] = "neutral",    [COLOR_STEP_LIMIT] = "limit",        [COLOR_STEP_CUBE] = "cube",
    };
    g_autoptr(GArray) data = g_array_new(false, true, sizeof(float[4]));
    for (size_t i = 0; i < count; i++) {
        if (steps[i].kind != COLOR_STEP_OCIO)
            g_string_append_printf(self->text, "c = step_%s(c, %u, %zu);\n", names[steps[i].kind], data->len,
                                   steps[i].count);
        else if (!add_ocio(self, &steps[i], error))
            return false;
        g_array_append_vals(data, steps[i].data, (unsigned)steps[i].count);
    }
    g_string_append(self->text, "return c;\n}\n");

    drw_device *device = self->canvas->device;
    unsigned rows = data->len / DATA_WIDTH + 1;
    g_array_set_size(data, rows * DATA_WIDTH);
    self->inputs[DATA].texture = device->backend->texture_new(
        device, &(drw_texture){.format = GESSO_RGBA32F, .width = DATA_WIDTH, .height = (int)rows}, data->data);
    return true;
}

drw_display *drw_display_new(drw_canvas *canvas, const color_chain *chain, GError **error)
{
    drw_device *device = canvas->device;
    bool in_hardware =
        device->has_srgb && chain->count > 0 && chain->steps[chain->count - 1].kind == COLOR_STEP_SRGB_ENCODE;
    g_autoptr(drw_display) self = g_new(drw_display, 1);
    *self = (drw_display){
        .canvas = canvas,
        .target = device->backend->texture_new(
            device, &(drw_texture){GESSO_RGBA8, canvas->desc.width, canvas->desc.height, .srgb = in_hardware}, NULL),
        .text = g_string_new("vec3 transform(vec3 c)\n{\n"),
        .variables = {[SOURCE] = {"source", GESSO_IMAGE, GESSO_NEAREST}, [DATA] = {"data", GESSO_IMAGE, GESSO_NEAREST}},
        .desc = {.name = "display", .common = common, .fragment = &self->source, .inputs = self->variables},
    };
    if (!add_steps(self, chain->steps, chain->count - in_hardware, error))
        return NULL;
    self->source = (gesso_source){"color.view", self->text->str};
    self->shader = drw_shader_new(device, &self->desc);
    return g_steal_pointer(&self);
}

void drw_display_free(drw_display *self)
{
    g_clear_pointer(&self->shader, drw_shader_free);
    for (size_t i = DATA; i < MAX_IMAGES; i++)
        drw_texture_free(self->canvas->device, self->inputs[i].texture);
    drw_texture_free(self->canvas->device, self->target);
    ocio_shader_clear(&self->ocio);
    g_string_free(self->text, true);
    g_free(self);
}

drw_texture *drw_display_draw(drw_display *self, drw_texture *source, GError **error)
{
    self->inputs[SOURCE].texture = source;
    drw_pass pass = {.target.colors = {self->target}};
    return drw_fullscreen(self->canvas, &pass, self->shader, 0, self->inputs, error) ? self->target : NULL;
}
