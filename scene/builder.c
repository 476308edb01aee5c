#include "scene/builder.h"

#include <stdatomic.h>
#include <string.h>

scene *scene_new(const char *path)
{
    scene *self = g_atomic_rc_box_new0(scene);
    self->extensions = g_ptr_array_new_with_free_func(g_free);
    self->warnings = g_ptr_array_new_with_free_func(g_free);
    self->memory = g_ptr_array_new_with_free_func(g_free);
    self->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    self->sources = g_ptr_array_new_with_free_func((GDestroyNotify)scene_unref);
    self->named = scene_files_new();
    self->path = scene_keep(self, g_strdup(path));
    self->default_material = -1;
    self->streamed_bounds = BOX_EMPTY;
    return self;
}

void *scene_keep(scene *self, void *memory)
{
    g_ptr_array_add(self->memory, memory);
    return memory;
}

uint64_t scene_new_stamp(void)
{
    static _Atomic uint64_t last;
    return ++last;
}

scene_material scene_material_new(const char *name)
{
    static const double factors[MATERIAL_INPUTS] = {
        [MATERIAL_BASE_COLOR] = 1,
        [MATERIAL_METALLIC] = 1,
        [MATERIAL_ROUGHNESS] = 1,
        [MATERIAL_NORMAL] = 1,
        [MATERIAL_OCCLUSION] = 1,
        [MATERIAL_EMISSION_STRENGTH] = 1,
        [MATERIAL_IOR] = 1.5,
        [MATERIAL_SPECULAR] = 1,
        [MATERIAL_SPECULAR_COLOR] = 1,
        [MATERIAL_CLEARCOAT_NORMAL] = 1,
        [MATERIAL_ATTENUATION_DISTANCE] = INFINITY,
        [MATERIAL_ATTENUATION_COLOR] = 1,
        [MATERIAL_IRIDESCENCE_IOR] = 1.3,
        [MATERIAL_IRIDESCENCE_THINNEST] = 100,
        [MATERIAL_IRIDESCENCE_THICKEST] = 400,
        [MATERIAL_DIFFUSE_TRANSMISSION_COLOR] = 1,
        [MATERIAL_OPACITY] = 1,
        [MATERIAL_LEGACY_DIFFUSE] = 1,
        [MATERIAL_LEGACY_SPECULAR] = 1,
        [MATERIAL_LEGACY_GLOSSINESS] = 1,
    };
    scene_material material = {.name = name, .alpha_cutoff = 0.5};
    for (int kind = 0; kind < MATERIAL_INPUTS; kind++) {
        double factor = factors[kind];
        material.inputs[kind] =
            (material_input){.factor = {factor, factor, factor, factor}, .texture = -1, .uv_scale = {1, 1}};
    }
    return material;
}

/* An array's capacity is the least power of two that holds its items, so it needs no field of its own. */
static void *with_item(scene *self, void *array, size_t *count, const void *item, size_t size)
{
    bool is_full = (*count & (*count - 1)) == 0;
    char *items = is_full ? g_realloc_n(array, MAX(2 * *count, 1), size) : array;
    memcpy(items + *count * size, item, size);
    ++*count;
    self->size += size;
    return items;
}

#define APPEND(self, array, count, item)                                                                               \
    ((self)->array = with_item(self, (self)->array, &(self)->count, item, sizeof *(self)->array),                      \
     (int)(self)->count - 1)

int scene_add_image(scene *self, const scene_image *image)
{
    scene_image stamped = *image;
    stamped.stamp = image->stamp ? image->stamp : scene_new_stamp();
    return APPEND(self, images, image_count, &stamped);
}

int scene_add_texture(scene *self, const scene_texture *texture)
{
    return APPEND(self, textures, texture_count, texture);
}

int scene_add_material(scene *self, const scene_material *material)
{
    return APPEND(self, materials, material_count, material);
}

int scene_add_default_material(scene *self)
{
    scene_material material = scene_material_new("default");
    self->default_material = scene_add_material(self, &material);
    return self->default_material;
}

int scene_add_variant(scene *self, const char *name)
{
    return APPEND(self, variants, variant_count, &name);
}

int scene_add_mesh(scene *self, const scene_mesh *mesh)
{
    return APPEND(self, meshes, mesh_count, mesh);
}

int scene_add_camera(scene *self, const scene_camera *camera)
{
    return APPEND(self, cameras, camera_count, camera);
}

int scene_add_light(scene *self, const scene_light *light)
{
    return APPEND(self, lights, light_count, light);
}

int scene_add_skin(scene *self, const scene_skin *skin)
{
    return APPEND(self, skins, skin_count, skin);
}

int scene_add_animation(scene *self, const scene_animation *animation)
{
    return APPEND(self, animations, animation_count, animation);
}

int scene_add_set(scene *self, const scene_set *set)
{
    return APPEND(self, sets, set_count, set);
}

/* The copy has the capacity that with_item expects. */
static void *copy_array(const void *array, size_t count, size_t size)
{
    return count ? memcpy(g_malloc_n((size_t)1 << g_bit_storage(count), size), array, count * size) : NULL;
}

static void copy_items(scene *self, const scene *source)
{
#define COPY(array, count)                                                                                             \
    self->array = copy_array(source->array, source->count, sizeof *source->array);                                     \
    self->count = source->count
    COPY(nodes, node_count);
    COPY(meshes, mesh_count);
    COPY(materials, material_count);
    COPY(textures, texture_count);
    COPY(images, image_count);
    COPY(skins, skin_count);
    COPY(cameras, camera_count);
    COPY(lights, light_count);
    COPY(animations, animation_count);
    COPY(sets, set_count);
    COPY(variants, variant_count);
#undef COPY
    self->element_count = source->element_count;
    self->weight_count = source->weight_count;
    self->copy_count = source->copy_count;
    self->default_set = source->default_set;
    self->default_material = source->default_material;
    self->sampled_begin = source->sampled_begin;
    self->sampled_end = source->sampled_end;
    self->frame_rate = source->frame_rate;
    self->is_streamed = source->is_streamed;
    self->streamed_bounds = source->streamed_bounds;
    self->parts_animation = source->parts_animation;
}

scene *scene_new_copy(scene *source)
{
    scene *copy = scene_new(source->path);
    g_ptr_array_add(copy->sources, scene_ref(source));
    scene_files_clear(&copy->named);
    copy->named.read = g_ptr_array_ref(source->named.read);
    copy->named.unread = g_ptr_array_ref(source->named.unread);
    for (unsigned i = 0; i < source->warnings->len; i++)
        g_ptr_array_add(copy->warnings, g_strdup(source->warnings->pdata[i]));
    copy_items(copy, source);
    return copy;
}

static bool check_node_limits(const scene *self, size_t weights, size_t copies, GError **error)
{
    if (self->node_count == SCENE_MAX_NODES)
        return FAIL(error, GESSO_ERROR_LIMIT, "there are more than %d objects", SCENE_MAX_NODES);
    if (self->weight_count + weights > SCENE_MAX_WEIGHTS)
        return FAIL(error, GESSO_ERROR_LIMIT, "the nodes have more than %d morph weights", SCENE_MAX_WEIGHTS);
    if (self->copy_count + copies >= SCENE_MAX_COPIES)
        return FAIL(error, GESSO_ERROR_LIMIT, "the nodes have %d instances or more", SCENE_MAX_COPIES);
    return true;
}

int scene_add_node(scene *self, const scene_node *node, GError **error)
{
    size_t weights = node->mesh < 0 ? 0 : self->meshes[node->mesh].weight_count;
    if (!check_node_limits(self, weights, node->copy_count, error))
        return -1;
    scene_node added = *node;
    added.first_weight = self->weight_count;
    self->weight_count += weights;
    self->copy_count += node->copy_count;
    return APPEND(self, nodes, node_count, &added);
}

bool scene_reserve_elements(scene *self, size_t count, GError **error)
{
    if (count > SCENE_MAX_ELEMENTS - self->element_count)
        return FAIL(error, GESSO_ERROR_LIMIT, "the meshes have more than %d triangles, lines and points",
                    SCENE_MAX_ELEMENTS);
    self->element_count += count;
    return true;
}

/*
 * Numbers the vertices in the order of their first use, fills `vertices` with their old numbers, and returns their
 * count. Many small primitives may share one long stream, so those get a hash table in place of an array that long.
 */
static uint32_t renumber(uint32_t *indices, size_t count, uint32_t available, uint32_t *vertices)
{
    g_autofree uint32_t *dense = available / 16 <= count ? g_new0(uint32_t, available) : NULL;
    g_autoptr(GHashTable) sparse = dense ? NULL : g_hash_table_new(NULL, NULL);
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = indices[i];
        uint32_t number = dense ? dense[index] : GPOINTER_TO_UINT(g_hash_table_lookup(sparse, GUINT_TO_POINTER(index)));
        if (!number) {
            vertices[used] = index;
            number = ++used;
            if (dense)
                dense[index] = number;
            else
                g_hash_table_insert(sparse, GUINT_TO_POINTER(index), GUINT_TO_POINTER(number));
        }
        indices[i] = number - 1;
    }
    return used;
}

bool scene_set_elements(scene *self, scene_primitive *primitive, int corners, uint32_t *indices, size_t element_count,
                        const scene_stream *positions, GError **error)
{
    size_t count = element_count * (size_t)corners;
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= positions->count)
            return FAIL(error, GESSO_ERROR_INVALID, "an index is %u, but there are only %u vertices", indices[i],
                        positions->count);
    uint32_t *vertices = SCENE_NEW(self, uint32_t, MIN(count, positions->count));
    primitive->corners = corners;
    primitive->element_count = (uint32_t)element_count;
    primitive->source_vertex_count = positions->count;
    primitive->vertex_count = renumber(indices, count, positions->count, vertices);
    primitive->indices = indices;
    primitive->vertices = vertices;
    self->size += (count + primitive->vertex_count) * sizeof(uint32_t);
    return scene_set_positions(self, primitive, positions, error);
}

bool scene_set_positions(scene *self, scene_primitive *primitive, const scene_stream *positions, GError **error)
{
    primitive->stamp = scene_new_stamp();
    primitive->positions =
        scene_keep(self, scene_stream_gather(positions, primitive->vertices, primitive->vertex_count, 3));
    self->size += primitive->vertex_count * sizeof(float[3]);
    primitive->bounds = BOX_EMPTY;
    for (size_t v = 0; v < primitive->vertex_count; v++) {
        vec3 position = vec3_from_floats(primitive->positions + 3 * v);
        if (!isfinite(position.x + position.y + position.z))
            return FAIL(error, GESSO_ERROR_INVALID, "the position of vertex %u is NaN or infinite",
                        primitive->vertices[v]);
        box_add(&primitive->bounds, position);
    }
    return true;
}

/* Breadth first, so that no depth overflows the stack. What is never reached is in a cycle. */
static bool order_nodes(scene *self, GError **error)
{
    g_autofree int *first_child = g_new(int, self->node_count), *next_sibling = g_new(int, self->node_count);
    for (size_t i = 0; i < self->node_count; i++)
        first_child[i] = -1;
    for (int i = (int)self->node_count - 1; i >= 0; i--) {
        int parent = self->nodes[i].parent;
        if (parent >= 0) {
            next_sibling[i] = first_child[parent];
            first_child[parent] = i;
        }
    }
    size_t count = 0;
    self->order = g_new(int, self->node_count);
    for (int i = 0; i < (int)self->node_count; i++)
        if (self->nodes[i].parent < 0)
            self->order[count++] = i;
    for (size_t visited = 0; visited < count; visited++)
        for (int child = first_child[self->order[visited]]; child >= 0; child = next_sibling[child])
            self->order[count++] = child;
    return count == self->node_count || FAIL(error, GESSO_ERROR_INVALID, "its nodes form a cycle");
}

static void add_set_of_all_roots(scene *self)
{
    scene_set set = {"scene0", SCENE_NEW(self, int, self->node_count)};
    for (size_t i = 0; i < self->node_count; i++)
        if (self->nodes[i].parent < 0)
            set.roots[set.root_count++] = (int)i;
    scene_add_set(self, &set);
}

bool scene_finish(scene *self, GError **error)
{
    if (self->default_material < 0)
        scene_add_default_material(self);
    if (self->set_count == 0)
        add_set_of_all_roots(self);
    for (unsigned i = 0; i < self->files->len; i++)
        self->size += g_bytes_get_size(self->files->pdata[i]);
    return order_nodes(self, error);
}
