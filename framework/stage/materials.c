#include "framework/stage/materials.h"

#include "base/parallel.h"
#include "framework/material/from_scene.h"
#include "framework/material/from_yaml.h"
#include "framework/material/plain_opacity.h"
#include "framework/material/texture.h"

static void free_image(void *data)
{
    stage_image *image = data;
    g_free(image->image.pixels);
    g_free(image->image.alphas);
    imbuf_free(image->thumbnail);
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

static drw_image *find_image(stage_materials *self, GHashTable *known, const graph_image *source)
{
    g_autofree char *key = image_key(source);
    stage_image *image = g_hash_table_lookup(known, key);
    if (!image) {
        image = g_memdup2(&(stage_image){.source = *source}, sizeof *image);
        g_hash_table_insert(known, g_steal_pointer(&key), image);
        g_ptr_array_add(self->images, image);
    }
    return &image->image;
}

typedef struct {
    const GPtrArray *images;
    const profile_spaces *spaces;
} decoding_job;

static void decode_some(void *data, size_t first, size_t end)
{
    const decoding_job *job = data;
    for (size_t i = first; i < end; i++) {
        stage_image *image = job->images->pdata[i];
        if (texture_load(&image->source, job->spaces, &image->image, &image->error))
            image->thumbnail = texture_thumbnail(&image->image, &image->error);
    }
}

static bool decode_all(const GPtrArray *images, const profile_spaces *spaces, GError **error)
{
    parallel_for(images->len, 1, decode_some, &(decoding_job){images, spaces});
    for (unsigned i = 0; i < images->len && !*error; i++)
        *error = g_steal_pointer(&((stage_image *)images->pdata[i])->error);
    return !*error;
}

/* An image that no shader reads is not decoded, and counts as white. */
static void lend_thumbnails(const material_graph *graph, GHashTable *known)
{
    static const float ones[] = {1, 1, 1, 1};
    static const imbuf white = {1, 1, 4, IMBUF_FLOAT, (void *)ones};
    for (unsigned i = 0; graph && i < graph->nodes->len; i++) {
        graph_node *node = &g_array_index(graph->nodes, graph_node, i);
        g_autofree char *key = node->kind == NODE_IMAGE ? image_key(&node->image) : NULL;
        const stage_image *image = key ? g_hash_table_lookup(known, key) : NULL;
        node->image.thumbnail = image ? image->thumbnail : &white;
    }
}

static void find_plain_opacity(stage_materials *self, GHashTable *known, size_t index)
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

stage_materials *stage_materials_new(const scene *source, const profile_settings *settings, const looks *rules,
                                     const unsigned *uses, GError **error)
{
    const color_working *space = &settings->spaces.materials;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(stage_materials) self = g_new(stage_materials, 1);
    *self = (stage_materials){g_new0(drw_material, source->material_count), g_new0(unsigned, source->material_count),
                              g_ptr_array_new_with_free_func(free_graph), g_ptr_array_new_with_free_func(free_image),
                              g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(self->graphs, (int)source->material_count);
    for (size_t i = 0; i < source->material_count; i++) {
        if (!uses[i])
            continue;
        tree *nodes = looks_graph(rules, (int)i);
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
    if (!decode_all(self->images, &settings->spaces, error)) {
        g_prefix_error(error, "%s: ", source->path);
        return NULL;
    }
    for (size_t i = 0; i < source->material_count; i++) {
        lend_thumbnails(self->graphs->pdata[i], known);
        if (self->materials[i].opacity != DRW_OPAQUE)
            find_plain_opacity(self, known, i);
    }
    return g_steal_pointer(&self);
}

void stage_materials_free(stage_materials *self)
{
    g_free(self->materials);
    g_free(self->reads);
    g_ptr_array_unref(self->graphs);
    g_ptr_array_unref(self->images);
    g_ptr_array_unref(self->memory);
    g_free(self);
}
