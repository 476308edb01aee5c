#include "framework/prepare/materials.h"

#include "framework/material/edits.h"
#include "framework/material/from_scene.h"
#include "framework/material/plain_opacity.h"

typedef struct {
    prepared_materials *result;
    const scene *source;
    const profile_settings *settings;
    const scene_overrides *rules;
    compiled_graph *compiled;      /* For each material. */
    prepared_image **alpha_images; /* Likewise: the one that its plain opacity reads, or NULL. */
} compilation;

static void free_graph(void *graph)
{
    g_clear_pointer(&graph, graph_free);
}

static material_graph *make_graph(const compilation *self, int index, bool with_vertex_colors)
{
    const char *name = overrides_graph(self->rules, index);
    if (!name)
        return graph_from_scene(self->source, overrides_material(self->rules, index), with_vertex_colors,
                                color_working_from_rec709(&self->settings->spaces.materials));
    material_graph *graph = graph_copy(g_hash_table_lookup(self->settings->graphs, name));
    surface_keys edits = overrides_surface(self->rules, index);
    material_edit_graph(graph, &edits);
    return graph;
}

static bool reads_extras(const profile_settings *settings)
{
    return settings->engine_understands & GESSO_MATERIAL_EXTRAS && settings->engine_flags & GESSO_ENGINE_MATERIALS;
}

/* Writes a material's GLSL, and adds the images that it reads to those that will be decoded. */
/* An engine that shades fragments in C leaves only opacity and GLSL nodes to the device. */
static bool may_run_on_device(const profile_settings *settings, const material_graph *graph, drw_opacity opacity)
{
    bool has_glsl = false;
    for (unsigned i = 0; i < graph->nodes->len; i++)
        has_glsl |= g_array_index(graph->nodes, graph_node, i).kind == NODE_GLSL;
    return settings->realtime &&
           (has_glsl || opacity != DRW_OPAQUE || !(settings->engine_flags & GESSO_ENGINE_FRAGMENTS));
}

static bool compile(const compilation *self, int index, bool with_vertex_colors, GError **error)
{
    prepared_materials *result = self->result;
    compiled_graph *compiled = &self->compiled[index];
    material_graph *graph = make_graph(self, index, with_vertex_colors);
    result->graphs->pdata[index] = graph;
    graph_compile(graph, self->settings->engine_flags, compiled, result->memory);
    if (reads_extras(self->settings))
        graph_compile_extras(graph, compiled, result->memory);
    if (compiled->image_count > DRW_MAX_MATERIAL_IMAGES &&
        may_run_on_device(self->settings, graph, compiled->material.opacity))
        return FAIL(error, GESSO_ERROR_LIMIT, "it reads more than %d images", DRW_MAX_MATERIAL_IMAGES);
    result->materials[index] = compiled->material;
    result->reads[index] = compiled->reads;
    for (size_t i = 0; i < compiled->image_count; i++)
        image_set_add(&result->images, &compiled->images[i]);
    for (size_t i = 0; i < compiled->extra_image_count; i++)
        image_set_add(&result->images, &compiled->extra_images[i]);

    if (compiled->material.opacity != DRW_OPAQUE) {
        const graph_image *alpha;
        result->materials[index].plain = graph_plain_opacity(graph, &alpha);
        if (result->materials[index].plain.known && alpha) {
            self->alpha_images[index] = image_set_add(&result->images, alpha);
            self->alpha_images[index]->needs_alphas = true;
        }
    }
    return true;
}

static void link_images(const compilation *self, int index)
{
    drw_material *material = &self->result->materials[index];
    const compiled_graph *compiled = &self->compiled[index];
    for (size_t i = 0; self->settings->realtime && i < MIN(compiled->image_count, DRW_MAX_MATERIAL_IMAGES); i++) {
        material->images[i].image = &image_set_find(&self->result->images, &compiled->images[i])->decoded->image;
        material->images[i].flags = compiled->images[i].flags;
    }
    if (self->alpha_images[index]) {
        material->plain.image = &self->alpha_images[index]->decoded->image;
        material->plain.known = material->plain.image->alphas != NULL;
    }
}

/* An image that no shader reads is not decoded, and counts as white. */
static void lend_texels(const material_graph *graph, const image_set *images)
{
    static const drw_image white = {{GESSO_RGBA8, 1, 1}, "\xFF\xFF\xFF\xFF"};
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        graph_node *node = &g_array_index(graph->nodes, graph_node, i);
        const prepared_image *image = node->kind == NODE_IMAGE ? image_set_find(images, &node->image) : NULL;
        node->image.texels = image ? &image->decoded->image : &white;
    }
}

static bool make_programs(const compilation *self, int index, GError **error)
{
    const material_graph *graph = self->result->graphs->pdata[index];
    graph_program **programs = self->result->programs[index];
    lend_texels(graph, &self->result->images);
    for (int part = 0; part < MATERIAL_PARTS; part++)
        programs[part] = graph_program_new(graph, part);
    const char *glsl = programs[GESSO_WHOLE_MATERIAL]->glsl_node;
    if (reads_extras(self->settings) && graph_extra_features(graph)) {
        self->result->extras_programs[index] = graph_program_new_for_extras(graph);
        glsl = glsl ? glsl : self->result->extras_programs[index]->glsl_node;
    }
    if (glsl && !self->settings->realtime && self->settings->engine_flags & GESSO_ENGINE_MATERIALS)
        return FAIL(error, GESSO_ERROR_ENGINE, "node '%s' is GLSL, which only a realtime engine can run", glsl);
    return true;
}

static bool fail_in(const compilation *self, int index, GError **error)
{
    g_prefix_error(error, "material '%s': ", self->source->materials[index].name);
    return false;
}

static bool build(const compilation *self, const unsigned *uses, const prepare_caches *caches, GError **error)
{
    int count = (int)self->source->material_count;
    for (int i = 0; i < count; i++)
        if (uses[i] && !compile(self, i, uses[i] & MATERIAL_HAS_VERTEX_COLORS, error))
            return fail_in(self, i, error);
    if (!image_set_decode(&self->result->images, self->settings, caches, error))
        return false;
    for (int i = 0; i < count; i++) {
        link_images(self, i);
        if (uses[i] && self->settings->engine_flags & GESSO_ENGINE_SCENE && !make_programs(self, i, error))
            return fail_in(self, i, error);
    }
    drw_materials_group(self->result->materials, (size_t)count);
    return true;
}

prepared_materials *prepared_materials_new(const scene *source, const profile_settings *settings,
                                           const scene_overrides *rules, const unsigned *uses,
                                           const prepare_caches *caches, GError **error)
{
    size_t count = source->material_count;
    g_autoptr(prepared_materials) self = g_new(prepared_materials, 1);
    *self = (prepared_materials){.materials = g_new0(drw_material, count),
                                 .reads = g_new0(unsigned, count),
                                 .graphs = g_ptr_array_new_with_free_func(free_graph),
                                 .programs = g_malloc0_n(count, sizeof *self->programs),
                                 .extras_programs = g_new0(graph_program *, count),
                                 .images = image_set_new(),
                                 .memory = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(self->graphs, (int)count);
    g_autofree compiled_graph *compiled = g_new0(compiled_graph, count);
    g_autofree prepared_image **alpha_images = g_new0(prepared_image *, count);
    if (build(&(compilation){self, source, settings, rules, compiled, alpha_images}, uses, caches, error))
        return g_steal_pointer(&self);
    g_prefix_error(error, "%s: ", source->path);
    return NULL;
}

void prepared_materials_free(prepared_materials *self)
{
    for (unsigned i = 0; i < self->graphs->len; i++)
        for (int part = 0; part < MATERIAL_PARTS; part++)
            g_clear_pointer(&self->programs[i][part], graph_program_free);
    for (unsigned i = 0; i < self->graphs->len; i++)
        g_clear_pointer(&self->extras_programs[i], graph_program_free);
    g_free(self->programs);
    g_free(self->extras_programs);
    g_free(self->materials);
    g_free(self->reads);
    g_ptr_array_unref(self->graphs);
    image_set_clear(&self->images);
    g_ptr_array_unref(self->memory);
    g_free(self);
}
