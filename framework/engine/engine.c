/* The life of an engine's instance: its creation, its scenes, its framebuffers and its end. */
#include "framework/engine/instance.h"

#include "base/cache.h"
#include "base/parallel.h"
#include "base/threads.h"
#include "drw/glsl.h"
#include "drw/shadows.h"

#include <gesso/tools.h>

static const void *find_table(const gesso_host *host G_GNUC_UNUSED, const char *name, uint32_t version)
{
    static const gesso_tools tools = {
        .parallel_for = parallel_for, .cached = cache_derive, .thread_count = threads_count};
    static const struct {
        const char *name;
        uint32_t version;
        const void *table;
    } tables[] = {{GESSO_DRW, GESSO_DRW_VERSION, &engine_drw_table},
                  {GESSO_FILM, GESSO_FILM_VERSION, &engine_film_table},
                  {GESSO_FRAGMENTS, GESSO_FRAGMENTS_VERSION, &engine_fragments_table},
                  {GESSO_SCENE, GESSO_SCENE_VERSION, &engine_scene_table},
                  {GESSO_TOOLS, GESSO_TOOLS_VERSION, &tools}};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (g_strcmp0(name, tables[i].name) == 0 && version >= 1 && version <= tables[i].version)
            return tables[i].table;
    return NULL;
}

bool frame_begin(gesso_frame *frame, const char *call)
{
    if (!frame || !frame->open || frame->error)
        return false;
    frame->call = call;
    return true;
}

void *frame_keep(gesso_frame *frame, void *memory)
{
    if (!frame->memory)
        frame->memory = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(frame->memory, memory);
    return memory;
}

drw_texture *frame_keep_texture(gesso_frame *frame, drw_texture *texture)
{
    if (!frame->textures)
        frame->textures = g_ptr_array_new();
    g_ptr_array_add(frame->textures, texture);
    return texture;
}

const gesso_host engine_host = {.abi_version = GESSO_ABI_VERSION, .table = find_table};

param_value engine_param_value(gesso_type type, const setting *value)
{
    param_value result = {0};
    if (drw_type_of(type)->integer)
        result.integer = (int32_t)value->number;
    else
        for (int i = 0; i < 4; i++)
            result.floats[i] = (float)value->numbers[i];
    return result;
}

void engine_describe_canvas(const plugin *source, const profile_settings *settings, drw_canvas_desc *desc)
{
    const gesso_engine *described = &source->engine;
    GString *constants = g_string_new(NULL);
    for (const char *const *name = described->shape_params; name && *name; name++) {
        int index = plugin_find_param(source, *name);
        param_value value = engine_param_value(described->params[index].type, &settings->params[index]);
        glsl_declare_constant(constants, *name, described->params[index].type, &value);
    }
    desc->one_sample_per_round = settings->engine_flags & GESSO_ENGINE_DRAW_EVERY_SAMPLE;
    desc->shape = (drw_shape){.position = described->position,
                              .coverage = described->coverage,
                              .space = &settings->spaces.working,
                              .constants = g_string_free(constants, false),
                              .has_extras = settings->has_vertex_extras};
    desc->may_blend = settings->engine_flags & GESSO_ENGINE_BLENDING;
}

static void shader_free(engine_shader *shader)
{
    drw_shader_free(shader->shader);
    g_free(shader);
}

uint32_t engine_add_shader(engine *self, const gesso_shader_desc *checked)
{
    engine_shader *shader = g_new0(engine_shader, 1);
    shader->desc = *checked;
    shader->shader = drw_shader_new(self->device, &shader->desc);
    for (const gesso_variable *input = checked->inputs; input && input->name; input++)
        shader->params[shader->input_count++] = plugin_param_for_input(self->plugin, input);
    g_ptr_array_add(self->shaders, shader);
    return self->shaders->len - 1;
}

engine *engine_new(const plugin *source, drw_canvas *canvas, resource_cache *files, GError **error)
{
    static const char fence[1024];
    drw_device *device = canvas ? canvas->device : NULL;
    uint32_t lacking = device ? source->engine.needs & ~device->abilities : 0;
    if (lacking) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_DEVICE,
                    "engine '%s' needs %s, which %s lacks with device.backend: %s", source->engine.name,
                    drw_ability_names[g_bit_nth_lsf(lacking, -1)], device->name, device->backend->name);
        return NULL;
    }
    void *instance = source->engine.instance_size ? g_malloc0(source->engine.instance_size + sizeof fence) : NULL;
    const char *failure =
        source->engine.create ? source->engine.create(instance, &engine_host, source->engine.user) : NULL;
    if (instance && memcmp((char *)instance + source->engine.instance_size, fence, sizeof fence) != 0)
        failure = "it wrote past its instance_size";
    if (failure) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_ENGINE, "engine '%s': create: %s", source->engine.name, failure);
        g_free(instance);
        return NULL;
    }
    engine *self = g_new(engine, 1);
    *self = (engine){.plugin = source,
                     .files = files,
                     .canvas = canvas,
                     .device = device,
                     .instance = instance,
                     .shaders = g_ptr_array_new_with_free_func((GDestroyNotify)shader_free),
                     .batch_lists = g_ptr_array_new_with_free_func((GDestroyNotify)batch_list_free),
                     .memory = g_ptr_array_new_with_free_func(g_free),
                     .framebuffers = g_new0(engine_framebuffer, source->framebuffer_count),
                     .images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .shadows = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)drw_shadows_free),
                     .handles = handles_new()};
    for (size_t i = 0; i < source->shader_count; i++)
        engine_add_shader(self, &source->engine.shaders[i]);
    return self;
}

static void free_image(void *key G_GNUC_UNUSED, void *texture, void *device)
{
    drw_texture_free(device, texture);
}

void engine_drop_framebuffers(engine *self)
{
    for (size_t i = 0; i < self->plugin->framebuffer_count; i++) {
        drw_target_free(self->device, &self->framebuffers[i].target);
        self->framebuffers[i] = (engine_framebuffer){0};
    }
    drw_target_free(self->device, &self->own_hits);
    self->own_hits = (drw_target){0};
    for (size_t i = 0; i < self->plugin->pass_count; i++)
        drw_texture_free(self->device, g_steal_pointer(&self->pass_sums[i]));
}

void engine_free(engine *self)
{
    if (self->plugin->engine.destroy)
        self->plugin->engine.destroy(self->instance);
    for (unsigned i = 0; i < self->handles.slots->len; i++) {
        const handle *left = &g_array_index(self->handles.slots, handle, i);
        drw_texture_free(self->device, left->kind == HANDLE_TEXTURE ? left->object : NULL);
        drw_buffer_free(self->device, left->kind == HANDLE_BUFFER ? left->object : NULL);
    }
    engine_drop_framebuffers(self);
    g_hash_table_foreach(self->images, free_image, self->device);
    g_hash_table_unref(self->images);
    g_hash_table_unref(self->shadows);
    engine_forget_world(self);
    g_clear_pointer(&self->lighting, drw_lighting_free);
    g_clear_pointer(&self->font, font_free);

    handles_free(&self->handles);
    g_ptr_array_unref(self->batch_lists);
    g_ptr_array_unref(self->shaders);
    g_ptr_array_unref(self->memory);
    g_free(self->framebuffers);
    g_free(self->instance);
    g_free(self);
}

void engine_set_scene(engine *self, const prepared_scene *prepared)
{
    g_ptr_array_set_size(self->batch_lists, 0);
    self->prepared = prepared;
    self->settings = prepared ? prepared->settings : NULL;
    self->serials.has_new_scene = true;
    self->features = 0;
    for (size_t i = 0; prepared && prepared->materials && i < prepared->scene->material_count; i++)
        self->features |= prepared->materials->materials[i].features;
}

void engine_note_edit(engine *self)
{
    self->serials.is_edited = true;
}

static bool make_framebuffer(gesso_frame *frame, const gesso_framebuffer_desc *desc, drw_target *target)
{
    drw_device *device = frame->engine->device;
    double scale = desc->scale > 0 ? desc->scale : 1;
    double width = desc->width ? desc->width : ceil(frame->info.width * scale);
    double height = desc->height ? desc->height : ceil(frame->info.height * scale);
    if (MAX(width, height) > device->max_texture_side || desc->layers > (uint32_t)device->max_layers)
        return FAIL(&frame->error, GESSO_ERROR_LIMIT,
                    "framebuffer '%s' is past the device's limit of %d pixels a side and %d layers", desc->name,
                    device->max_texture_side, device->max_layers);
    for (size_t i = 0; desc->attachments[i]; i++) {
        drw_texture texture = {desc->attachments[i], (int)width, (int)height, (int)desc->layers, .cube = desc->cube};
        texture.levels = desc->mipmaps && i == 0 ? drw_all_levels(texture.width, texture.height) : 0;
        drw_texture *made = device->backend->texture_new(device, &texture, NULL);
        if (texture.format == GESSO_DEPTH)
            target->depth = made;
        else
            target->colors[i] = made;
    }
    return device->backend->check(device, &frame->error);
}

drw_target *frame_framebuffer(gesso_frame *frame, uint32_t index)
{
    engine *self = frame->engine;
    if (index >= self->plugin->framebuffer_count) {
        (void)MISUSE(frame, "there is no framebuffer %u: %zu are declared", index, self->plugin->framebuffer_count);
        return NULL;
    }
    engine_framebuffer *framebuffer = &self->framebuffers[index];
    drw_target *target = &framebuffer->target;
    if (!drw_target_texture(target) && !make_framebuffer(frame, &self->plugin->engine.framebuffers[index], target))
        return NULL;
    if (!framebuffer->ready)
        drw_clear(self->device, *target);
    framebuffer->ready = true;
    return target;
}

handle *frame_handle(gesso_frame *frame, uint64_t id, handle_kind kind)
{
    static const char *const names[] = {[HANDLE_TEXTURE] = "texture",
                                        [HANDLE_BUFFER] = "buffer",
                                        [HANDLE_BATCH_LIST] = "batch list",
                                        [HANDLE_BATCH] = "batch"};
    handle *found = handles_find(&frame->engine->handles, id, kind);
    if (!found)
        (void)MISUSE(frame, id ? "the %s's handle is stale, or not this instance's" : "the %s's handle is zero",
                     names[kind]);
    return found;
}

drw_texture *engine_pass(const engine *self, size_t index)
{
    const gesso_pass_desc *pass = &self->plugin->engine.passes[index];
    return self->framebuffers[pass->framebuffer].target.colors[pass->attachment];
}

bool engine_has_read_lights(const engine *self)
{
    return self->has_read_lights;
}
