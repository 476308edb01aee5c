#include "framework/prepare/materials.h"

#include "base/parallel.h"
#include "framework/material/from_scene.h"
#include "framework/material/from_yaml.h"
#include "framework/material/plain_opacity.h"
#include "framework/material/texture.h"

static void free_image(void *data)
{
    prepared_image *image = data;
    g_free(image->image.pixels);
    g_free(image->image.alphas);
    g_free(image->thumbnail.pixels);
    g_clear_error(&image->error);
    g_free(image);
}

static void free_graph(void *graph)
{
    g_clear_pointer(&graph, graph_free);
}

static char *image_key(const graph_image *source)
{
    return g_strdup_printf("%d %p %s", source->is_color, (const void *)source->embedded,
                           source->path ? source->path : "");
}

static drw_image *find_image(prepared_materials *self, GHashTable *known, const graph_image *source)
{
    g_autofree char *key = image_key(source);
    prepared_image *image = g_hash_table_lookup(known, key);
    if (!image) {
        image = g_memdup2(&(prepared_image){.source = *source}, sizeof *image);
        g_hash_table_insert(known, g_steal_pointer(&key), image);
        g_ptr_array_add(self->images, image);
    }
    return &image->image;
}

typedef struct {
    const GPtrArray *images;
    const profile_settings *settings;
} decoding_job;

static void decode_some(void *data, size_t first, size_t end)
{
    const decoding_job *job = data;
    for (size_t i = first; i < end; i++) {
        prepared_image *image = job->images->pdata[i];
        bool on_device = job->settings->realtime;
        if (texture_load(&image->source, &job->settings->spaces, on_device, &image->image, &image->error) && on_device)
            image->thumbnail = texture_thumbnail(&image->image);
    }
}

static bool decode_all(const GPtrArray *images, const profile_settings *settings, GError **error)
{
    parallel_for(images->len, 1, decode_some, &(decoding_job){images, settings});
    for (unsigned i = 0; i < images->len && !*error; i++)
        *error = g_steal_pointer(&((prepared_image *)images->pdata[i])->error);
    return !*error;
}

/* An image that no shader reads is not decoded, and counts as white. */
static void lend_texels(const material_graph *graph, GHashTable *known)
{
    static const drw_image white = {{GESSO_RGBA8, 1, 1}, "\xFF\xFF\xFF\xFF"};
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        graph_node *node = &g_array_index(graph->nodes, graph_node, i);
        g_autofree char *key = node->kind == NODE_IMAGE ? image_key(&node->image) : NULL;
        const prepared_image *image = key ? g_hash_table_lookup(known, key) : NULL;
        node->image.texels = !image ? &white : image->thumbnail.pixels ? &image->thumbnail : &image->image;
    }
}

/* Returns the name of a GLSL node that they need, if there is one. */
static const char *make_programs(prepared_materials *self, GHashTable *known, size_t index)
{
    lend_texels(self->graphs->pdata[index], known);
    for (int part = 0; part < MATERIAL_PARTS; part++)
        self->programs[index][part] = graph_program_new(self->graphs->pdata[index], part);
    return self->programs[index][GESSO_WHOLE_MATERIAL]->glsl_node;
}

static void find_plain_opacity(prepared_materials *self, GHashTable *known, size_t index)
{
    const graph_image *source;
    drw_plain_opacity plain = graph_plain_opacity(self->graphs->pdata[index], &source);
    drw_image *image = plain.known && source ? find_image(self, known, source) : NULL;
    if (image && !image->alphas)
        image->alphas = texture_alphas(image);
    plain.image = image;
    plain.known &= !image || image->alphas;
    self->materials[index].plain = plain;
}

prepared_materials *prepared_materials_new(const scene *source, const profile_settings *settings,
                                           const scene_overrides *rules, const unsigned *uses, GError **error)
{
    const color_working *space = &settings->spaces.materials;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(prepared_materials) self = g_new(prepared_materials, 1);
    *self = (prepared_materials){
        g_new0(drw_material, source->material_count), g_new0(unsigned, source->material_count),
        g_ptr_array_new_with_free_func(free_graph),   g_malloc0_n(source->material_count, sizeof *self->programs),
        g_ptr_array_new_with_free_func(free_image),   g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(self->graphs, (int)source->material_count);
    for (size_t i = 0; i < source->material_count; i++) {
        if (!uses[i])
            continue;
        tree *nodes = overrides_graph(rules, (int)i);
        const material_graph *graph = self->graphs->pdata[i] =
            nodes ? graph_from_yaml(nodes, space, error)
                  : graph_from_scene(source, &source->materials[i], uses[i] & MATERIAL_HAS_VERTEX_COLORS,
                                     color_working_from_rec709(space));
        compiled_graph compiled;
        if (!graph || !graph_compile(graph, settings->engine_flags, &compiled, self->memory, error)) {
            g_prefix_error(error, "%s: material '%s': ", source->path, source->materials[i].name);
            return NULL;
        }
        self->materials[i] = compiled.material;
        self->reads[i] = compiled.reads;
        for (size_t n = 0; n < compiled.image_count; n++) {
            self->materials[i].images[n].image = find_image(self, known, &compiled.images[n]);
            self->materials[i].images[n].flags = compiled.images[n].flags;
        }
    }
    drw_materials_group(self->materials, source->material_count);
    if (!decode_all(self->images, settings, error)) {
        g_prefix_error(error, "%s: ", source->path);
        return NULL;
    }
    for (size_t i = 0; i < source->material_count; i++) {
        const char *glsl =
            uses[i] && settings->engine_flags & GESSO_ENGINE_SCENE ? make_programs(self, known, i) : NULL;
        if (glsl && !settings->realtime && settings->engine_flags & GESSO_ENGINE_MATERIALS) {
            g_set_error(error, GESSO_ERROR, GESSO_ERROR_ENGINE,
                        "%s: material '%s': node '%s' is GLSL, which only a realtime engine can run", source->path,
                        source->materials[i].name, glsl);
            return NULL;
        }
        if (settings->realtime && self->materials[i].opacity != DRW_OPAQUE)
            find_plain_opacity(self, known, i);
    }
    return g_steal_pointer(&self);
}

void prepared_materials_free(prepared_materials *self)
{
    for (unsigned i = 0; i < MATERIAL_PARTS * self->graphs->len; i++)
        g_clear_pointer(&self->programs[i / MATERIAL_PARTS][i % MATERIAL_PARTS], graph_program_free);
    g_free(self->programs);
    g_free(self->materials);
    g_free(self->reads);
    g_ptr_array_unref(self->graphs);
    g_ptr_array_unref(self->images);
    g_ptr_array_unref(self->memory);
    g_free(self);
}
