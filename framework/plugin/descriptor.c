#include "framework/plugin/descriptor.h"

#include "drw/geometry.h"
#include "drw/glsl.h"
#include "drw/lighting.h"
#include "drw/shader.h"
#include "framework/plugin/abi.h"
#include "framework/profile/keys.h"
#include "framework/profile/tree.h"
#include "imbuf/overlay.h"

#include <string.h>

enum {
    MAX_PAINT_SIZE = 4096,           /* The side of an image that an engine paints for a parameter's choice. */
    MAX_VARYINGS = 15,               /* The vectors that every OpenGL ES 3.2 device can interpolate. */
    MAX_WORKGROUP_INVOCATIONS = 128, /* The size that every OpenGL ES 3.2 and Vulkan device allows, */
    MAX_WORKGROUP_DEPTH = 64,        /* and the same along z. */
    MAX_FRAMEBUFFER_SCALE = 16,      /* Times the frame's size. */
    MAX_INSTANCE_SIZE = 1 << 30,     /* In bytes. */
};

enum { MAX_REACH_PIXELS = 4096, MAX_PREROLL = 256 };

/* The mask of all engine flags: the highest one, and every bit below it. */
#define ENGINE_FLAGS (2U * GESSO_ENGINE_CLEAR_BASE - 1)
#define BAD(error, ...) FAIL(error, GESSO_ERROR_ENGINE, __VA_ARGS__)

/* Prefixes an error with the array element that it is about. Returns false. */
static bool within(GError **error, const char *array, size_t index, const char *name)
{
    g_prefix_error(error, "%s[%zu] '%s': ", array, index, name);
    return false;
}

/* Checks that a name is a valid GLSL identifier and is not in `taken`, and then adds it to `taken`. */
static bool check_name(const char *name, GHashTable *taken, GError **error)
{
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    if (!g_ascii_isalpha(*name) || name[length] || g_str_has_prefix(name, "gl_") || g_str_has_prefix(name, "gesso"))
        return BAD(error,
                   "a name is a letter, then letters, digits and underscores, and starts with neither gl_ nor gesso");
    return g_hash_table_add(taken, (void *)name) || BAD(error, "the name is used twice");
}

/* Checks one piece of GLSL, which is NULL if the engine gives none. */
static bool check_source(const gesso_source *source, const char *field, bool needed, bool allowed, GError **error)
{
    if (!source)
        return !needed || BAD(error, "%s is missing", field);
    if (!allowed)
        return BAD(error, "this kind of shader has no %s", field);
    if (!source->file || !source->text)
        return BAD(error, "%s needs both a file and a text", field);
    if (g_str_has_prefix(source->text, "#version"))
        return BAD(error, "%s: leave out #version, which the host writes", source->file);
    return true;
}

/* Checks a parameter, and makes the spec by which profiles set it. */
static bool read_param(const gesso_param *param, setting_spec *spec, GError **error)
{
    static const setting_kind kinds[] = {
        [GESSO_INT] = SETTING_INTEGER,   [GESSO_BOOL] = SETTING_BOOL,  [GESSO_COLOR] = SETTING_COLOR,
        [GESSO_CHOICE] = SETTING_CHOICE, [GESSO_IMAGE] = SETTING_FILE, [GESSO_TEXT] = SETTING_TEXT,
        [GESSO_FILE] = SETTING_FILE,     [GESSO_RAMP] = SETTING_RAMP};
    if (param->type < GESSO_FLOAT || (param->type > GESSO_IMAGE && param->type < GESSO_TEXT) ||
        param->type > GESSO_RAMP)
        return BAD(error, "type %d is not one that a parameter can have", param->type);
    bool has_choices = param->choices && param->choices[0];
    *spec = (setting_spec){.name = param->name,
                           .kind = kinds[param->type],
                           .initial = param->initial,
                           .help = param->help,
                           .count = param->type <= GESSO_VEC4 ? drw_type_of(param->type)->components : 0,
                           .min = param->min,
                           .max = param->max,
                           .choices = has_choices ? param->choices : NULL,
                           .scopes = param->scopes};
    if (!(param->min <= param->max) || !isfinite(param->max - param->min))
        return BAD(error, "min and max must be finite and in order");
    if (!param->initial && param->min != param->max && (param->min > 0 || param->max < 0))
        return BAD(error, "initial is missing, and zero is out of its range");
    if (param->scopes & ~(uint32_t)GESSO_SCOPE_ANY)
        return BAD(error, "scopes has unknown bits");
    if (param->role != GESSO_ROLE_COLOR && param->role != GESSO_ROLE_DATA)
        return BAD(error, "role %d is unknown", param->role);
    if (!param->help || !g_utf8_validate(param->help, -1, NULL))
        return BAD(error, "help is missing, or not UTF-8");
    if (param->type == GESSO_CHOICE && !has_choices)
        return BAD(error, "choices is missing");
    if (param->type == GESSO_IMAGE && has_choices &&
        (!param->paint || param->paint_size < 1 || param->paint_size > MAX_PAINT_SIZE))
        return BAD(error, "an image with choices needs paint, and a paint_size from 1 to %d", MAX_PAINT_SIZE);
    if (param->type >= GESSO_TEXT && has_choices)
        return BAD(error, "a parameter of this type has no choices");
    if (param->type == GESSO_FILE && param->initial)
        return BAD(error, "a file has no default");
    if (!param->initial)
        return true;

    /* The default is YAML text, and must be a valid value itself. */
    setting value;
    g_autoptr(tree) initial = tree_read_text(param->initial, "initial", error);
    return initial && setting_read(spec, param->name, initial, &value, error);
}

/* A bool or a choice may add engine flags for each of its values. This collects them in possible_flags. */
static bool read_param_flags(plugin *self, const gesso_param *param, GError **error)
{
    if (param->flags && param->type != GESSO_BOOL && param->type != GESSO_CHOICE)
        return BAD(error, "only a bool or a choice has flags");
    for (size_t i = 0; param->flags && (param->type == GESSO_BOOL ? i < 2 : param->choices[i] != NULL); i++)
        self->possible_flags |= param->flags[i];
    return !(self->possible_flags & ~ENGINE_FLAGS) || BAD(error, "flags has unknown bits");
}

static bool read_params(plugin *self, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    gesso_param *params =
        abi_read_array(ABI_PARAM, self->engine.abi_version, self->engine.params, &self->param_count, self->memory);
    self->engine.params = params;
    self->specs = g_new0(setting_spec, self->param_count + 1);
    g_ptr_array_add(self->memory, self->specs);
    self->possible_flags = self->engine.flags;
    for (size_t i = 0; i < self->param_count; i++) {
        if (params[i].initial && *params[i].initial == '#') { /* Quote a hex colour, or YAML reads a comment. */
            char *quoted = g_strdup_printf("'%s'", params[i].initial);
            g_ptr_array_add(self->memory, quoted);
            params[i].initial = quoted;
        }
        if (!check_name(params[i].name, names, error) || !read_param(&params[i], &self->specs[i], error) ||
            !read_param_flags(self, &params[i], error))
            return within(error, "params", i, params[i].name);
        self->specs[i].offset = i * sizeof(setting);
    }
    int preroll = self->engine.preroll_param ? plugin_find_param(self, self->engine.preroll_param) : -1;
    if (self->engine.preroll_param && (preroll < 0 || params[preroll].type != GESSO_INT || params[preroll].min < 0 ||
                                       params[preroll].max <= params[preroll].min || params[preroll].max > MAX_PREROLL))
        return BAD(error, "preroll_param must name an integer parameter with limits from 0 to %d", MAX_PREROLL);
    for (const char *const *name = self->engine.shape_params; name && *name; name++) {
        int index = plugin_find_param(self, *name);
        if (index < 0 || params[index].scopes || params[index].type >= GESSO_IMAGE)
            return BAD(error, "shape_params: '%s' is not a numeric parameter of the whole scene", *name);
    }
    return true;
}

/* GESSO_FLAT is the highest flag of a variable. */
static bool check_flags(const gesso_variable *variable, GError **error)
{
    return variable->flags < 2 * GESSO_FLAT || BAD(error, "flags has unknown bits");
}

static bool check_input(const plugin *self, const gesso_variable *input, gesso_shader_kind kind, GError **error)
{
    const drw_type *type = drw_type_of(input->type);
    if (!type)
        return BAD(error, "type %d is unknown", input->type);
    if ((input->count || input->flags & GESSO_CONSTANT) && !type->components)
        return BAD(error, "only numbers can be arrays or constants");
    if (input->count && input->flags & GESSO_CONSTANT)
        return BAD(error, "an array can't be a constant");
    if (input->type == GESSO_STORAGE && (kind != GESSO_SHADER_COMPUTE || !drw_storage_format(input->format)))
        return BAD(error, "a storage image needs a compute shader, and one of the formats that it may have");
    if (plugin_find_param(self, input->name) >= 0 && plugin_param_for_input(self, input) < 0)
        return BAD(error, "its type differs from that of the parameter of this name");
    return true;
}

static bool check_varying(const plugin *self G_GNUC_UNUSED, const gesso_variable *varying, gesso_shader_kind kind,
                          GError **error)
{
    if (kind != GESSO_SHADER_MESH && kind != GESSO_SHADER_PROCEDURAL)
        return BAD(error, "only a mesh shader or a procedural one has varyings");
    return (varying->type >= GESSO_FLOAT && varying->type <= GESSO_INT) ||
           BAD(error, "it must be a float, a vector or an int");
}

static bool check_output(const plugin *self G_GNUC_UNUSED, const gesso_variable *output, gesso_shader_kind kind,
                         GError **error)
{
    gesso_type last = kind == GESSO_SHADER_SURFACE ? GESSO_VEC4 : GESSO_INT;
    return (output->type >= GESSO_FLOAT && output->type <= last) ||
           BAD(error, "it must be a float, a vector or, except in a surface shader, an int");
}

/* Checks that a shader's inputs together fit the limits of every back end. */
static bool check_input_totals(const gesso_shader_desc *shader, GError **error)
{
    const gesso_variable *inputs = shader->inputs;
    size_t most_samplers = shader->kind == GESSO_SHADER_SURFACE
                               ? DRW_MAX_SAMPLERS - DRW_HOST_SLOTS - DRW_MAX_MATERIAL_IMAGES
                               : DRW_MAX_OWN_SAMPLERS;
    size_t bytes = 0, stride, samplers = 0, buffers = 0, images = 0;
    for (const gesso_variable *input = inputs; input && input->name; input++) {
        if (drw_type_of(input->type)->components)
            glsl_place_uniform(input, &bytes, &stride);
        samplers += drw_type_is_sampler(input->type);
        buffers += input->type == GESSO_BUFFER;
        images += input->type == GESSO_STORAGE;
    }
    if (bytes > DRW_MAX_UNIFORM_BYTES || samplers > most_samplers || buffers > DRW_MAX_BUFFERS ||
        images > DRW_MAX_STORAGE)
        return BAD(error,
                   "inputs are past the limit of %d bytes of numbers, %zu images, %d buffers or %d storage images",
                   DRW_MAX_UNIFORM_BYTES, most_samplers, DRW_MAX_BUFFERS, DRW_MAX_STORAGE);
    return true;
}

static bool check_stages(const gesso_shader_desc *shader, GError **error)
{
    bool mesh = shader->kind == GESSO_SHADER_MESH || shader->kind == GESSO_SHADER_PROCEDURAL;
    bool compute = shader->kind == GESSO_SHADER_COMPUTE;
    if (!shader->name)
        return BAD(error, "name is missing");
    if (shader->kind < GESSO_SHADER_SURFACE || shader->kind > GESSO_SHADER_PROCEDURAL)
        return BAD(error, "kind %d is unknown", shader->kind);
    const uint32_t *workgroup = shader->workgroup;
    double invocations = (double)MAX(workgroup[0], 1) * MAX(workgroup[1], 1) * MAX(workgroup[2], 1);
    if (invocations > MAX_WORKGROUP_INVOCATIONS || workgroup[2] > MAX_WORKGROUP_DEPTH)
        return BAD(error, "a workgroup has at most %d invocations, and %d along z", MAX_WORKGROUP_INVOCATIONS,
                   MAX_WORKGROUP_DEPTH);
    for (size_t i = 0; shader->common && shader->common[i]; i++)
        if (!check_source(shader->common[i], "common", false, true, error))
            return false;
    return check_source(shader->vertex, "vertex", mesh, mesh, error) &&
           check_source(shader->geometry, "geometry", false, mesh, error) &&
           check_source(shader->fragment, "fragment", !compute, !compute, error) &&
           check_source(shader->compute, "compute", compute, compute, error);
}

/* Passes each of a shader's sources through plugin_source, so that a live plugin gets its files' current text. */
static void follow_sources(const plugin *self, gesso_shader_desc *shader, GPtrArray *memory)
{
    const gesso_source **stages[] = {&shader->vertex, &shader->geometry, &shader->fragment, &shader->compute};
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
        *stages[i] = plugin_source(self, *stages[i]);
    GPtrArray *common = g_ptr_array_new_null_terminated(1, NULL, true);
    for (size_t i = 0; shader->common && shader->common[i]; i++)
        g_ptr_array_add(common, (void *)plugin_source(self, shader->common[i]));
    shader->common = (const gesso_source *const *)g_ptr_array_free(common, false);
    g_ptr_array_add(memory, (void *)shader->common);
}

/* The host's lights are two more inputs, after the shader's own. */
static bool add_lighting(const plugin *self, gesso_shader_desc *shader, GPtrArray *memory, GError **error)
{
    if (!(self->possible_flags & GESSO_ENGINE_LIGHTS))
        return BAD(error, "uses_lights needs GESSO_ENGINE_LIGHTS among the engine's flags");
    size_t count = 0;
    while (shader->inputs && shader->inputs[count].name)
        count++;
    if (count + DRW_LIGHTING_INPUTS > DRW_MAX_INPUTS)
        return BAD(error, "with uses_lights it has more than %d inputs", DRW_MAX_INPUTS);
    gesso_variable *inputs = g_new0(gesso_variable, count + DRW_LIGHTING_INPUTS + 1);
    g_ptr_array_add(memory, inputs);
    for (size_t i = 0; i < count + DRW_LIGHTING_INPUTS; i++)
        inputs[i] = i < count ? shader->inputs[i] : drw_lighting_inputs[i - count];
    shader->inputs = inputs;
    return true;
}

bool plugin_read_shader(const plugin *self, const gesso_shader_desc *given, gesso_shader_desc *copy, GPtrArray *memory,
                        GError **error)
{
    *copy = *given;
    const struct {
        const char *field;
        const gesso_variable **array;
        size_t limit;
        bool (*check)(const plugin *self, const gesso_variable *variable, gesso_shader_kind kind, GError **error);
    } lists[] = {{"inputs", &copy->inputs, DRW_MAX_INPUTS, check_input},
                 {"varyings", &copy->varyings, MAX_VARYINGS, check_varying},
                 {"outputs", &copy->outputs, DRW_MAX_COLORS, check_output}};
    if (!check_stages(copy, error))
        return false;
    follow_sources(self, copy, memory);
    if (copy->uses_material && (copy->kind != GESSO_SHADER_SURFACE ||
                                !(self->possible_flags & (GESSO_ENGINE_MATERIALS | GESSO_ENGINE_BASE_COLOR))))
        return BAD(error, "uses_material needs a surface shader, and GESSO_ENGINE_MATERIALS among the engine's flags");
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        if (!*lists[list].array)
            continue;
        size_t count;
        const gesso_variable *variables =
            abi_read_array(ABI_VARIABLE, self->engine.abi_version, *lists[list].array, &count, memory);
        *lists[list].array = variables;
        if (count > lists[list].limit)
            return BAD(error, "it has more than %zu %s", lists[list].limit, lists[list].field);
        g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < count; i++)
            if (!check_name(variables[i].name, names, error) || !check_flags(&variables[i], error) ||
                !lists[list].check(self, &variables[i], copy->kind, error))
                return within(error, lists[list].field, i, variables[i].name);
    }
    return (!copy->uses_lights || add_lighting(self, copy, memory, error)) && check_input_totals(copy, error);
}

static bool check_framebuffer(const gesso_framebuffer_desc *desc, GError **error)
{
    size_t colors = 0;
    while (colors < DRW_MAX_COLORS && drw_format_size(desc->attachments[colors]) &&
           desc->attachments[colors] != GESSO_DEPTH)
        colors++;
    size_t count = colors + (desc->attachments[colors] == GESSO_DEPTH);
    for (size_t i = count; i < GESSO_MAX_ATTACHMENTS; i++)
        if (desc->attachments[i] || count == 0)
            return BAD(error, "attachments must be up to %d colour formats, then GESSO_DEPTH if wanted, and not none",
                       DRW_MAX_COLORS);
    bool has_half_a_size = !desc->width != !desc->height;
    bool has_size_and_scale = desc->width && desc->scale != 0;
    if (has_half_a_size || has_size_and_scale || !(desc->scale >= 0 && desc->scale <= MAX_FRAMEBUFFER_SCALE))
        return BAD(error, "it needs both width and height, or else a scale of at most %d", MAX_FRAMEBUFFER_SCALE);
    if (desc->cube && (desc->layers || !desc->width || desc->width != desc->height))
        return BAD(error, "a cube has equal width and height, and no layers");
    if (desc->mipmaps && desc->attachments[0] != GESSO_RGBA16F && desc->attachments[0] != GESSO_RGBA8)
        return BAD(error, "mipmaps need a first attachment of GESSO_RGBA16F or GESSO_RGBA8");
    return true;
}

static bool check_pass(const plugin *self, const gesso_pass_desc *pass, GError **error)
{
    const gesso_framebuffer_desc *from =
        pass->framebuffer < self->framebuffer_count ? &self->engine.framebuffers[pass->framebuffer] : NULL;
    gesso_format format = from && pass->attachment < DRW_MAX_COLORS ? from->attachments[pass->attachment] : 0;
    if (self->engine.view_draw) /* Such an engine has no framebuffers, and its passes have up to four floats. */
        format = GESSO_RGBA32F;
    else if (!from)
        return BAD(error, "there is no framebuffer %u", pass->framebuffer);
    else if (format < GESSO_RGBA16F || format > GESSO_R32F || from->width || from->layers ||
             (from->scale != 0 && from->scale != 1))
        return BAD(error, "it needs an attachment of floats, in a plain framebuffer of the frame's size");
    size_t channel_bytes = drw_format_is_single(format) ? 4 : 2;
    size_t room = drw_format_size(format) / channel_bytes;
    const char *different_letters = "^(?!.*(.).*\\1)[A-Za-z]+$";
    if (!pass->channels ||
        !g_regex_match_simple(different_letters, pass->channels, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
        strlen(pass->channels) > room)
        return BAD(error, "channels must be from 1 to %zu different letters", room);
    return (!g_strv_contains(pass_names, pass->name) && strcmp(pass->name, "color") != 0 &&
            strcmp(pass->name, OVERLAY_LAYER) != 0) ||
           BAD(error, "the host has a pass of this name");
}

static bool read_passes(plugin *self, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const gesso_pass_desc *passes =
        abi_read_array(ABI_PASS, self->engine.abi_version, self->engine.passes, &self->pass_count, self->memory);
    self->engine.passes = passes;
    for (size_t i = 0; i < self->pass_count; i++)
        if (!check_name(passes[i].name, names, error) || !check_pass(self, &passes[i], error))
            return within(error, "passes", i, passes[i].name);
    return self->pass_count <= MAX_ENGINE_PASSES || BAD(error, "it has more than %d passes", MAX_ENGINE_PASSES);
}

static bool check_extras(const gesso_engine *engine, GError **error)
{
    if (engine->attributes && g_strv_length((char **)engine->attributes) > GESSO_MAX_ATTRIBUTES)
        return BAD(error, "it has more than %d attributes", GESSO_MAX_ATTRIBUTES);
    if (engine->preroll > MAX_PREROLL)
        return BAD(error, "preroll is at most %d", MAX_PREROLL);
    if (engine->view_draw && (engine->base || engine->preroll || engine->preroll_param || engine->claims))
        return BAD(error, "view_draw can't go with base, claims or preroll");
    if (!engine->base && (engine->base_passes || engine->flags & GESSO_ENGINE_CLEAR_BASE))
        return BAD(error, "base_passes and GESSO_ENGINE_CLEAR_BASE need a base");
    return true;
}

bool plugin_read_descriptor(plugin *self, const gesso_engine *descriptor, GError **error)
{
    gesso_engine *engine = &self->engine;
    if (descriptor->abi_version == 0)
        return BAD(error, "abi_version is 0; set it to GESSO_ABI_VERSION");
    abi_read(ABI_ENGINE, descriptor->abi_version, descriptor, 0, engine);
    if (!engine->name || !(engine->view_realtime || engine->view_draw))
        return BAD(error, "%s is missing", engine->name ? "view_realtime or view_draw" : "name");
    if (engine->view_draw && (engine->view_realtime || engine->render_realtime || engine->shaders ||
                              engine->framebuffers || engine->position || engine->coverage))
        return BAD(error, "view_draw can't go with realtime callbacks, shaders, framebuffers or GLSL");
    if (engine->understands >= 2 * GESSO_LINES_AND_POINTS)
        return BAD(error, "understands has unknown bits");
    if (engine->flags & ~ENGINE_FLAGS)
        return BAD(error, "flags has unknown bits");
    if (engine->needs >> g_strv_length((char **)drw_ability_names))
        return BAD(error, "needs has unknown bits");
    if (!(engine->reach >= 0 && engine->reach <= 1) || engine->reach_pixels > MAX_REACH_PIXELS ||
        engine->instance_size > MAX_INSTANCE_SIZE)
        return BAD(error, "reach must be from 0 to 1, reach_pixels at most 4096, and instance_size at most 1 GiB");
    if (!check_extras(engine, error) || !check_source(engine->position, "position", false, true, error) ||
        !check_source(engine->coverage, "coverage", false, true, error) || !read_params(self, error))
        return false;
    engine->position = plugin_source(self, engine->position);
    engine->coverage = plugin_source(self, engine->coverage);

    gesso_shader_desc *shaders =
        abi_read_array(ABI_SHADER, engine->abi_version, engine->shaders, &self->shader_count, self->memory);
    engine->shaders = shaders;
    for (size_t i = 0; i < self->shader_count; i++)
        if (!plugin_read_shader(self, &shaders[i], &shaders[i], self->memory, error))
            return within(error, "shaders", i, shaders[i].name);

    engine->framebuffers = abi_read_array(ABI_FRAMEBUFFER, engine->abi_version, engine->framebuffers,
                                          &self->framebuffer_count, self->memory);
    for (size_t i = 0; i < self->framebuffer_count; i++)
        if (!check_framebuffer(&engine->framebuffers[i], error))
            return within(error, "framebuffers", i, engine->framebuffers[i].name);
    return read_passes(self, error);
}
