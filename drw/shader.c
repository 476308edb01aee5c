#include "drw/shader.h"

#include "drw/geometry.h"
#include "drw/glsl.h"
#include "drw/program_cache.h"

#include <string.h>

GESSO_EMBED(view_glsl, "drw/shaders/view.glsl");
GESSO_EMBED(color_glsl, "drw/shaders/color.glsl");
GESSO_EMBED(mesh_glsl, "drw/shaders/mesh.glsl");
GESSO_EMBED(surface_glsl, "drw/shaders/surface.glsl");
GESSO_EMBED(material_glsl, "drw/shaders/material.glsl");
GESSO_EMBED(vertex_input_glsl, "drw/shaders/vertex_input.glsl");
GESSO_EMBED(fragments_glsl, "drw/shaders/fragments.glsl");
GESSO_EMBED(lighting_glsl, "drw/shaders/lighting.glsl");
GESSO_EMBED(procedural_glsl, "drw/shaders/procedural.glsl");
GESSO_EMBED(procedural_hit_frag, "drw/shaders/procedural_hit.frag");
GESSO_EMBED(quad_vert, "drw/shaders/quad.vert");
GESSO_EMBED(raster_vert, "drw/shaders/raster.vert");
GESSO_EMBED(raster_frag, "drw/shaders/raster.frag");
GESSO_EMBED(resolve_frag, "drw/shaders/resolve.frag");

struct drw_shader {
    drw_device *device;
    const gesso_shader_desc *desc;
    GHashTable *programs; /* Borrowed from the device, by their definitions. One that is only expected is NULL. */
    uint8_t *block;       /* The values of its numeric inputs, laid out by std140. */
    size_t block_size;
    unsigned program_generation; /* The device's, when `programs` was filled. */
};

/* The parts of a stage's text, in their order. */
enum {
    MESH = 1 << 0,
    VERTEX_INPUT = 1 << 1,
    SURFACE = 1 << 2,
    COVERAGE = 1 << 3,
    FRAGMENTS = 1 << 4,
    VARYINGS = 1 << 5,
    OUTPUTS = 1 << 6,
    SURFACE_OUTPUTS = 1 << 7,
    OWN = 1 << 8, /* The shader's inputs and its source for this stage. */
    PROCEDURAL = 1 << 9,
    DROPPED_OUTPUTS = 1 << 10,
};

#define SHADING (MESH | SURFACE | SURFACE_OUTPUTS | OWN)
#define RASTER(parts)                                                                                                  \
    {                                                                                                                  \
        {MESH | VERTEX_INPUT, &raster_vert}, [DRW_FRAGMENT] = {(parts) | COVERAGE, &raster_frag }                      \
    }

/* A stage exists if it has a `main` of the host's, or if its parts include OWN and the shader has a source for it. */
typedef struct {
    unsigned parts;
    const gesso_source *main;
} stage_recipe;

static const struct {
    const char *defines;
    stage_recipe stages[DRW_STAGES];
} recipes[] = {
    [DRW_RUN_FULLSCREEN] = {"", {{0, &quad_vert}, [DRW_FRAGMENT] = {OUTPUTS | OWN, NULL}}},
    [DRW_RUN_ON_FRAGMENTS] = {"", {{0, &quad_vert}, [DRW_FRAGMENT] = {FRAGMENTS | OWN, NULL}}},
    [DRW_RUN_ON_SURFACES] = {"", {{0, &quad_vert}, [DRW_FRAGMENT] = {MESH | SURFACE | FRAGMENTS | OWN, NULL}}},
    [DRW_RUN_MESH] =
        {"", {{MESH | VERTEX_INPUT | VARYINGS | OWN, NULL}, {VARYINGS | OWN, NULL}, {VARYINGS | OUTPUTS | OWN, NULL}}},
    [DRW_RUN_COMPUTE] = {"", {[DRW_COMPUTE] = {OWN, NULL}}},
    [DRW_RUN_PROCEDURAL] =
        {"", {{PROCEDURAL | VARYINGS | OWN, NULL}, {VARYINGS | OWN, NULL}, {VARYINGS | OUTPUTS | OWN, NULL}}},
    [DRW_RUN_PROCEDURAL_HITS] = {"",
                                 {{PROCEDURAL | VARYINGS | OWN, NULL},
                                  {VARYINGS | OWN, NULL},
                                  {VARYINGS | DROPPED_OUTPUTS | OWN, &procedural_hit_frag}}},
    [DRW_RUN_RESOLVED] = {"", {{0, &quad_vert}, [DRW_FRAGMENT] = {SHADING | FRAGMENTS, &resolve_frag}}},
    [DRW_RUN_RESOLVED_BATCH] = {"#define GESSO_ONE_OF_MANY_BATCHES\n",
                                {{0, &quad_vert}, [DRW_FRAGMENT] = {SHADING | FRAGMENTS, &resolve_frag}}},
    [DRW_RUN_RASTERISED] = {"#define GESSO_SHADE\n", RASTER(SHADING)},
    [DRW_RUN_HITS] = {"", RASTER(MESH | SURFACE)},
    [DRW_RUN_SOLID_HITS] = {"#define GESSO_SOLID\n", RASTER(MESH | SURFACE)},
    [DRW_RUN_GLASS_HITS] = {"", RASTER(MESH | SURFACE)},
    [DRW_RUN_PEEL] = {"#define GESSO_PEEL\n", RASTER(MESH | SURFACE)},
};

static bool is_uniform(const gesso_variable *input)
{
    return drw_type_of(input->type)->components && !(input->flags & GESSO_CONSTANT);
}

drw_shader *drw_shader_new(drw_device *device, const gesso_shader_desc *desc)
{
    size_t size = 0, stride;
    for (const gesso_variable *input = desc->inputs; input && input->name; input++)
        if (is_uniform(input))
            glsl_place_uniform(input, &size, &stride);
    size = (size + GLSL_VEC4_SIZE - 1) / GLSL_VEC4_SIZE * GLSL_VEC4_SIZE;
    drw_shader *shader = g_new(drw_shader, 1);
    *shader =
        (drw_shader){device, desc, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_malloc0(size), size};
    return shader;
}

void drw_shader_free(drw_shader *shader)
{
    g_hash_table_unref(shader->programs);
    g_free(shader->block);
    g_free(shader);
}

/* The part of the material's code that a program's fragment stage has, or NULL. */
static const struct drw_code *material_code(const gesso_shader_desc *desc, drw_variant variant, drw_code_part part)
{
    unsigned parts = recipes[variant.run].stages[DRW_FRAGMENT].parts;
    bool wanted = part == DRW_SURFACE_CODE ? parts & SURFACE && desc->uses_material
                                           : parts & COVERAGE && part == drw_opacity_code(variant.run);
    return wanted && variant.material && variant.material->code[part].key ? &variant.material->code[part] : NULL;
}

/*
 * The macros and constants at the top of each stage. They are all that sets one program of a shader apart from its
 * others, so they are also its key. Comments carry what no macro does: the run, and a digest of the material's code.
 */
static char *write_definitions(const gesso_shader_desc *desc, drw_variant variant, const drw_shape *shape,
                               const drw_input *inputs)
{
    const stage_recipe *stages = recipes[variant.run].stages;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "// %d\n%s%s", variant.run, recipes[variant.run].defines,
                           variant.of_lines ? "#define GESSO_LINES\n" : "");
    if ((stages[DRW_VERTEX].parts | stages[DRW_FRAGMENT].parts) & MESH) {
        if (shape->position)
            g_string_append(text, "#define GESSO_HAS_POSITION\n");
        if (shape->coverage)
            g_string_append(text, "#define GESSO_HAS_COVERAGE\n");
        if (shape->has_transparency && stages[DRW_FRAGMENT].parts & FRAGMENTS)
            g_string_append(text, "#define GESSO_HAS_TRANSPARENCY\n");
        if (shape->has_extras)
            g_string_append(text, "#define GESSO_HAS_EXTRAS\n");
        if (shape->has_lines)
            g_string_append(text, "#define GESSO_HAS_LINES\n");
        if (shape->constants)
            g_string_append(text, shape->constants);
    }
    for (drw_code_part part = 0; part < DRW_CODE_PARTS; part++)
        if (material_code(desc, variant, part))
            g_string_append_printf(text, "#define GESSO_HAS_%s // %s\n",
                                   part == DRW_SURFACE_CODE ? "MATERIAL" : "OPACITY", variant.material->code[part].key);
    for (size_t i = 0; desc->inputs && desc->inputs[i].name; i++)
        if (desc->inputs[i].flags & GESSO_CONSTANT)
            glsl_declare_constant(text, desc->inputs[i].name, desc->inputs[i].type, inputs[i].values);
    return g_string_free(text, false);
}

static bool uses_material_code(const gesso_shader_desc *desc, drw_variant variant)
{
    return material_code(desc, variant, DRW_SURFACE_CODE) ||
           material_code(desc, variant, drw_opacity_code(variant.run));
}

static void include_material(GString *text, const drw_shader *shader, drw_variant variant, GPtrArray *files)
{
    const struct drw_code *surface = material_code(shader->desc, variant, DRW_SURFACE_CODE);
    const struct drw_code *opacity = material_code(shader->desc, variant, drw_opacity_code(variant.run));
    if (!surface && !opacity)
        return;
    g_string_append_printf(text, "#define GESSO_SOFTWARE %d\n", shader->device->software);
    glsl_include(text, &material_glsl, files);
    for (const gesso_source *source = variant.material->common; source->file; source++)
        glsl_include(text, source, files);
    glsl_include(text, surface ? &surface->source : NULL, files);
    glsl_include(text, opacity ? &opacity->source : NULL, files);
}

/* Whether a fragment stage would exceed the device's samplers, so that the host's tables must be bound as images. */
static bool tables_are_images(const drw_shader *shader, drw_variant variant)
{
    int samplers = DRW_HOST_SLOTS;
    for (const gesso_variable *input = shader->desc->inputs; input && input->name; input++) {
        if (input->type == GESSO_STORAGE)
            return false;
        samplers += drw_type_is_sampler(input->type);
    }
    bool has_material = uses_material_code(shader->desc, variant);
    for (int i = 0; has_material && i < DRW_MAX_MATERIAL_IMAGES; i++)
        samplers += variant.material->images[i].image != NULL;
    return recipes[variant.run].stages[DRW_FRAGMENT].parts & SURFACE_OUTPUTS && shader->device->has_spare_images &&
           samplers > shader->device->max_samplers;
}

#define TAKES(primitive) "(layout\\s*\\([^)]*)\\b" primitive "\\b([^)]*\\)\\s*in\\b)"

static int find_corners(const gesso_source *geometry)
{
    if (geometry && g_regex_match_simple(TAKES("points"), geometry->text, G_REGEX_RAW, 0))
        return 1;
    return geometry && g_regex_match_simple(TAKES("lines"), geometry->text, G_REGEX_RAW, 0) ? 2 : 3;
}

int drw_shader_corners(const drw_shader *shader)
{
    return find_corners(shader->desc->geometry);
}

/* A mesh stores a point as a line of no length, so a geometry stage that takes points gets those. */
static void include_own(GString *text, const drw_shader *shader, drw_stage stage, const gesso_source *own,
                        GPtrArray *files)
{
    const gesso_shader_desc *desc = shader->desc;
    glsl_declare_inputs(text, desc->inputs, stage);
    glsl_include(text, desc->uses_lights ? &lighting_glsl : NULL, files);
    for (size_t i = 0; desc->common && desc->common[i]; i++)
        glsl_include(text, desc->common[i], files);
    if (stage != DRW_GEOMETRY || desc->kind != GESSO_SHADER_MESH) {
        glsl_include(text, own, files);
        return;
    }
    g_autoptr(GRegex) points = g_regex_new(TAKES("points"), G_REGEX_RAW, 0, NULL);
    g_autofree char *for_lines = g_regex_replace(points, own->text, -1, 0, "\\1lines\\2", 0, NULL);
    glsl_include(text, &(gesso_source){own->file, for_lines}, files);
}

/* The whole text of one stage, or NULL if the program lacks it. */
static char *write_stage(const drw_shader *shader, drw_variant variant, drw_stage stage, const drw_shape *shape,
                         const char *definitions, GPtrArray *files)
{
    const gesso_shader_desc *desc = shader->desc;
    const gesso_source *own[] = {desc->vertex, desc->geometry, desc->fragment, desc->compute};
    const stage_recipe *recipe = &recipes[variant.run].stages[stage];
    if (!recipe->main && !(recipe->parts & OWN && own[stage]))
        return NULL;

    GString *text = g_string_new(shader->device->glsl_prelude);
    g_string_append(text, definitions);
    if (stage == DRW_FRAGMENT && tables_are_images(shader, variant))
        g_string_append(text, "#define GESSO_TABLES_ARE_IMAGES\n");
    const struct {
        unsigned part;
        const gesso_source *source;
    } libraries[] = {{MESH, &mesh_glsl},
                     {MESH, shape->position},
                     {VERTEX_INPUT, &vertex_input_glsl},
                     {SURFACE, &surface_glsl},
                     {COVERAGE, shape->coverage},
                     {FRAGMENTS, &fragments_glsl},
                     {PROCEDURAL, &procedural_glsl}};
    glsl_include(text, &view_glsl, files);
    if (recipe->parts & (OWN | COVERAGE) || shape->position) {
        glsl_declare_space(text, shape->space);
        glsl_include(text, &color_glsl, files);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (recipe->parts & libraries[i].part)
            glsl_include(text, libraries[i].source, files);

    if (stage == DRW_FRAGMENT)
        include_material(text, shader, variant, files);
    if (stage == DRW_COMPUTE)
        g_string_append_printf(text, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n",
                               MAX(desc->workgroup[0], 1), MAX(desc->workgroup[1], 1), MAX(desc->workgroup[2], 1));
    if (recipe->parts & VARYINGS)
        glsl_declare_varyings(text, desc->varyings, stage);
    if (recipe->parts & OUTPUTS)
        glsl_declare_outputs(text, desc->outputs);
    if (recipe->parts & SURFACE_OUTPUTS)
        glsl_declare_surface_outputs(text, desc->outputs);
    if (recipe->parts & DROPPED_OUTPUTS)
        glsl_declare_dropped_outputs(text, desc->outputs);
    if (recipe->parts & OWN)
        include_own(text, shader, stage, own[stage], files);
    glsl_include(text, recipe->main, files);
    g_string_append(text, "#undef main\nvoid main() { gesso_load_view(); gesso_main(); ");
    g_string_append(text, recipe->parts & DROPPED_OUTPUTS ? "gesso_store_hit(); }\n" : "}\n");
    return g_string_free(text, false);
}

/* One text for each stage. */
static GPtrArray *write_stages(const drw_shader *shader, drw_variant variant, const drw_shape *shape,
                               const char *definitions, GPtrArray *files)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func(g_free);
    for (drw_stage stage = 0; stage < DRW_STAGES; stage++)
        g_ptr_array_add(sources, write_stage(shader, variant, stage, shape, definitions, files));
    return sources;
}

static drw_program *build_program(const drw_shader *shader, drw_variant variant, const drw_shape *shape,
                                  const char *definitions, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autofree char *log = NULL;
    g_autoptr(GPtrArray) sources = write_stages(shader, variant, shape, definitions, files);
    drw_program *program = drw_program_get(shader->device, (const char *const *)sources->pdata, &log);
    if (!program) {
        g_autofree char *explained = glsl_explain(log, files);
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_ENGINE, "shader '%s' does not compile: %s", shader->desc->name,
                    explained);
        if (shader->device->max_samplers < DRW_MAX_SAMPLERS)
            g_prefix_error(error, "on %s, where a shader may read only %d textures, ", shader->device->name,
                           shader->device->max_samplers);
    }
    return program;
}

static void forget_freed_programs(drw_shader *shader)
{
    if (shader->program_generation != shader->device->program_generation)
        g_hash_table_remove_all(shader->programs);
    shader->program_generation = shader->device->program_generation;
}

bool drw_shader_expect(drw_shader *shader, drw_variant variant, const drw_shape *shape, const drw_input *inputs,
                       bool start)
{
    g_autofree char *definitions = write_definitions(shader->desc, variant, shape, inputs);
    forget_freed_programs(shader);
    if (g_hash_table_contains(shader->programs, definitions))
        return false;
    if (start && shader->device->backend->program_expect) {
        g_autoptr(GPtrArray) files = g_ptr_array_new();
        g_autoptr(GPtrArray) sources = write_stages(shader, variant, shape, definitions, files);
        drw_program_expect(shader->device, (const char *const *)sources->pdata);
    }
    g_hash_table_insert(shader->programs, g_steal_pointer(&definitions), NULL);
    return true;
}

/* Counts slots in the same order as glsl_declare_inputs. */
static void bind_inputs(drw_shader *shader, const drw_input *inputs, drw_bindings *bindings)
{
    size_t samplers = DRW_HOST_SLOTS, buffers = 0, images = 0, end = 0, stride;
    for (const gesso_variable *input = shader->desc->inputs; input && input->name; input++, inputs++) {
        if (is_uniform(input)) {
            size_t start = glsl_place_uniform(input, &end, &stride);
            size_t size = 4 * (size_t)drw_type_of(input->type)->components;
            for (size_t i = 0; i < MAX(input->count, 1); i++)
                memcpy(shader->block + start + i * stride, (const char *)inputs->values + i * size, size);
        } else if (drw_type_is_sampler(input->type)) {
            bindings->samplers[samplers++] = (drw_sampler){.texture = inputs->texture, .flags = input->flags};
        } else if (input->type == GESSO_STORAGE) {
            bindings->storage[images++] = inputs->texture;
        } else if (input->type == GESSO_BUFFER) {
            bindings->buffers[buffers++] = inputs->buffer;
        }
    }
    bindings->blocks[DRW_INPUT_BLOCK].data = shader->block;
    bindings->blocks[DRW_INPUT_BLOCK].size = shader->block_size;
}

bool drw_shader_bind(drw_shader *shader, drw_variant variant, const drw_shape *shape, const drw_input *inputs,
                     drw_bindings *bindings, GError **error)
{
    g_autofree char *definitions = write_definitions(shader->desc, variant, shape, inputs);
    forget_freed_programs(shader);
    bindings->program = g_hash_table_lookup(shader->programs, definitions);
    if (!bindings->program) {
        bindings->program = build_program(shader, variant, shape, definitions, error);
        if (!bindings->program)
            return false;
        g_hash_table_insert(shader->programs, g_steal_pointer(&definitions), bindings->program);
    }
    if (uses_material_code(shader->desc, variant))
        drw_material_bind(variant.material, bindings);
    bind_inputs(shader, inputs, bindings);
    bindings->tables_are_images = tables_are_images(shader, variant);
    return true;
}
