#include "framework/stage/materials.h"

#include "base/parallel.h"
#include "framework/material/from_scene.h"
#include "framework/material/from_yaml.h"
#include "framework/material/texture.h"

static void free_image(void *data)
{
    stage_image *image = data;
    g_free(image->image.pixels);
    g_clear_error(&image->error);
    g_free(image);
}

static drw_image *find_image(stage_materials *self, GHashTable *known, const graph_image *source)
{
    g_autofree char *key =
        g_strdup_printf("%d %p %s", source->is_color, (const void *)source->embedded, source->path ? source->path : "");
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
        texture_load(&image->source, job->spaces, &image->image, &image->error);
    }
}

static bool decode_all(const GPtrArray *images, const profile_spaces *spaces, GError **error)
{
    parallel_for(images->len, 1, decode_some, &(decoding_job){images, spaces});
    for (unsigned i = 0; i < images->len && !*error; i++)
        *error = g_steal_pointer(&((stage_image *)images->pdata[i])->error);
    return !*error;
}

stage_materials *stage_materials_new(const scene *source, const profile_settings *settings, const looks *rules,
                                     const unsigned *uses, uint32_t engine_flags, GError **error)
{
    const color_working *space = &settings->spaces.materials;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(stage_materials) self = g_new(stage_materials, 1);
    *self = (stage_materials){g_new0(drw_material, source->material_count), g_new0(unsigned, source->material_count),
                              g_ptr_array_new_with_free_func(free_image), g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < source->material_count; i++) {
        if (!uses[i])
            continue;
        tree *nodes = looks_graph(rules, (int)i);
        g_autoptr(material_graph) graph =
            nodes ? graph_from_yaml(nodes, space, error)
                  : graph_from_scene(source, &source->materials[i], uses[i] & MATERIAL_HAS_VERTEX_COLORS,
                                     color_working_from_rec709(space));
        compiled_graph compiled;
        if (!graph || !graph_compile(graph, engine_flags, &compiled, self->memory, error)) {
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
    if (decode_all(self->images, &settings->spaces, error))
        return g_steal_pointer(&self);
    g_prefix_error(error, "%s: ", source->path);
    return NULL;
}

void stage_materials_free(stage_materials *self)
{
    g_free(self->materials);
    g_free(self->reads);
    g_ptr_array_unref(self->images);
    g_ptr_array_unref(self->memory);
    g_free(self);
}
