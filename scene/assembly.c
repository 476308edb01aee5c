#include "scene/assembly.h"

#include "scene/builder.h"
#include "scene/normals.h"
#include "scene/pose.h"
#include "scene/unique_names.h"

#include <string.h>

static int compare_names(const void *a, const void *b, void *user G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void free_part(void *data)
{
    scene_part *part = data;
    g_free(part->name);
    scene_unref(part->source);
    resource_release(part->file);
    g_array_unref(part->clips);
    g_free(part);
}

assembly *assembly_new(scene *main)
{
    assembly *self = g_new(assembly, 1);
    *self = (assembly){scene_ref(main), g_tree_new_full(compare_names, NULL, NULL, free_part),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       .shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)scene_unref)};
    return self;
}

GHashTable *assembly_copy_places(const assembly *self)
{
    GHashTable *copy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter each;
    void *name, *track;
    for (g_hash_table_iter_init(&each, self->places); g_hash_table_iter_next(&each, &name, &track);)
        g_hash_table_insert(copy, g_strdup(name), scene_track_copy(track));
    return copy;
}

assembly *assembly_copy(const assembly *self)
{
    assembly *copy = assembly_new(self->main);
    for (GTreeNode *at = g_tree_node_first(self->parts); at; at = g_tree_node_next(at))
        assembly_add(copy, g_tree_node_value(at), NULL);
    g_hash_table_unref(copy->places);
    copy->places = assembly_copy_places(self);
    GHashTableIter each;
    void *name, *value;
    for (g_hash_table_iter_init(&each, self->shapes); g_hash_table_iter_next(&each, &name, &value);)
        g_hash_table_insert(copy->shapes, g_strdup(name), scene_ref(value));
    return copy;
}

void assembly_free(assembly *self)
{
    g_clear_pointer(&self->nodes, g_hash_table_unref);
    g_hash_table_unref(self->shapes);
    g_hash_table_unref(self->places);
    g_tree_unref(self->parts);
    scene_unref(self->main);
    g_free(self);
}

void assembly_set_main(assembly *self, scene *main)
{
    g_clear_pointer(&self->nodes, g_hash_table_unref);
    g_autoptr(scene) old = self->main;
    self->main = scene_ref(main);
}

static bool take_state(scene **source, const GArray *clips, bool loops, double time, GError **error)
{
    scene_timeline *timeline = (*source)->timeline;
    if (!timeline)
        return true;
    g_autoptr(playback) playing = playback_new(*source, clips, loops);
    scene *state = timeline->at(timeline, clips, scene_clock_time(&playing->clock, time), error);
    if (!state)
        return false;
    scene_unref(*source);
    *source = state;
    return true;
}

assembly *assembly_at(const assembly *self, const GArray *clips, bool loops, double time, double fps, GError **error)
{
    g_autoptr(assembly) copy = assembly_copy(self);
    if (!take_state(&copy->main, clips, loops, time, error))
        return NULL;
    for (GTreeNode *at = g_tree_node_first(copy->parts); at; at = g_tree_node_next(at)) {
        scene_part *part = g_tree_node_value(at);
        if (!take_state(&part->source, part->clips, part->loop, time - part->offset / fps, error))
            return NULL;
    }
    assembly_reapply_edits(copy);
    return g_steal_pointer(&copy);
}

static bool check_part_name(const assembly *self, const char *name, GError **error)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return FAIL(error, GESSO_ERROR_USAGE, "what is added needs a name, in UTF-8");
    if (g_tree_lookup(self->parts, name))
        return FAIL(error, GESSO_ERROR_USAGE, "'%s' has been added already: remove it, or choose another name", name);
    return true;
}

bool assembly_add(assembly *self, const scene_part *part, GError **error)
{
    if (!check_part_name(self, part->name, error))
        return false;
    scene_part *copy = g_memdup2(part, sizeof *part);
    copy->name = g_strdup(part->name);
    scene_ref(copy->source);
    resource_hold(copy->file);
    g_array_ref(copy->clips);
    g_tree_insert(self->parts, copy->name, copy);
    return true;
}

void assembly_remove_profile_parts(assembly *self)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (GTreeNode *at = g_tree_node_first(self->parts); at; at = g_tree_node_next(at))
        if (((const scene_part *)g_tree_node_value(at))->is_from_profile)
            g_ptr_array_add(names, g_strdup(g_tree_node_key(at)));
    for (unsigned i = 0; i < names->len; i++)
        g_tree_remove(self->parts, names->pdata[i]);
}

/* Appends the nodes of this name in one scene, until there are `most` objects. */
static void add_nodes_called(const scene *source, const char *name, int first_node, size_t most, GArray *objects)
{
    for (int node = first_node; node < (int)source->node_count && objects->len < most; node++) {
        assembly_object object = {source, node};
        if (strcmp(source->nodes[node].name, name) == 0)
            g_array_append_val(objects, object);
    }
}

/* Up to `most` objects that were given this name, in the order in which flatten.c puts their nodes. */
static GArray *find_namesakes(assembly *self, const char *name, size_t most)
{
    GArray *objects = g_array_new(false, false, sizeof(assembly_object));
    if (!self->nodes)
        self->nodes = scene_index_nodes(self->main);
    int first_node = GPOINTER_TO_INT(g_hash_table_lookup(self->nodes, name)) - 1;
    if (first_node >= 0)
        add_nodes_called(self->main, name, first_node, most, objects);
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *part_name = g_strndup(name, (size_t)(slash - name));
        const scene_part *part = g_tree_lookup(self->parts, part_name);
        if (part && slash[1])
            add_nodes_called(part->source, slash + 1, 0, most, objects);
    }
    const scene_part *part = g_tree_lookup(self->parts, name);
    if (part && objects->len < most) {
        assembly_object own = {part->source, scene_find_node(part->source, "")};
        g_array_append_val(objects, own);
    }
    return objects;
}

static assembly_object find_first(assembly *self, const char *name)
{
    g_autoptr(GArray) objects = find_namesakes(self, name, 1);
    return objects->len ? g_array_index(objects, assembly_object, 0) : (assembly_object){0};
}

/* Numbers the namesakes as unique_names.c does in the flat scene, without the cost of flattening it. */
static assembly_object find_numbered(assembly *self, const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot)
        return (assembly_object){0};
    g_autofree char *given = g_strndup(name, (size_t)(dot - name));
    g_autoptr(GArray) namesakes = find_namesakes(self, given, SIZE_MAX);
    for (unsigned index = 1, number = 1; index < namesakes->len; number++) {
        g_autofree char *numbered = numbered_name(given, number);
        if (strcmp(numbered, name) == 0)
            return g_array_index(namesakes, assembly_object, index);
        bool is_free = !find_first(self, numbered).source;
        if (is_free)
            index++;
    }
    return (assembly_object){0};
}

assembly_object assembly_find(assembly *self, const char *name)
{
    assembly_object first = find_first(self, name);
    return first.source ? first : find_numbered(self, name);
}

static bool check_name_is_free(assembly *self, const char *name, const char *part, GError **error)
{
    return !assembly_find(self, name).source ||
           FAIL(error, GESSO_ERROR_USAGE, "the scene has an object '%s' already: add '%s' under another name", name,
                part);
}

bool assembly_check_names(assembly *self, const scene_part *part, GError **error)
{
    if (!check_part_name(self, part->name, error) || !check_name_is_free(self, part->name, part->name, error))
        return false;
    for (size_t i = 0; i < part->source->node_count; i++) {
        g_autofree char *name = g_strconcat(part->name, "/", part->source->nodes[i].name, NULL);
        if (!check_name_is_free(self, name, part->name, error))
            return false;
    }
    return true;
}

/* Whether removing a part may change which object has this name. The part's namesakes are numbered anew. */
static bool depends_on_part(const char *object, const char *part)
{
    size_t length = strlen(part);
    if (strncmp(object, part, length) != 0)
        return false;
    return object[length] == '\0' || object[length] == '/' || object[length] == '.';
}

/* The mesh of an object, or NULL. */
static const scene_mesh *mesh_of(assembly_object object)
{
    int index = object.source && object.node >= 0 ? object.source->nodes[object.node].mesh : -1;
    return index < 0 ? NULL : &object.source->meshes[index];
}

/* A shape's mesh is a copy of the object's, so the two point to the same name. */
static bool is_shape_of(const scene *shape, assembly_object object)
{
    const scene_mesh *mesh = mesh_of(object);
    return mesh && object.source == shape->sources->pdata[0] && mesh->name == shape->meshes[0].name;
}

/* A NULL `part` stands for all objects, here and in the next function. */
static void drop_orphaned_places(assembly *self, const char *part)
{
    GHashTableIter each;
    void *name;
    for (g_hash_table_iter_init(&each, self->places); g_hash_table_iter_next(&each, &name, NULL);)
        if ((!part || depends_on_part(name, part)) && !assembly_find(self, name).source)
            g_hash_table_iter_remove(&each);
}

/* Takes out the shapes that were made from another mesh than their objects have now, and returns them by name. */
static GHashTable *take_orphaned_shapes(assembly *self, const char *part)
{
    GHashTable *orphans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)scene_unref);
    GHashTableIter each;
    void *name, *value;
    for (g_hash_table_iter_init(&each, self->shapes); g_hash_table_iter_next(&each, &name, &value);) {
        const scene *shape = value;
        if ((!part || depends_on_part(name, part)) && !is_shape_of(shape, assembly_find(self, name))) {
            g_hash_table_iter_steal(&each);
            g_hash_table_insert(orphans, name, value);
        }
    }
    return orphans;
}

bool assembly_remove(assembly *self, const char *name)
{
    if (!g_tree_remove(self->parts, name))
        return false;
    drop_orphaned_places(self, name);
    g_hash_table_unref(take_orphaned_shapes(self, name));
    return true;
}

void assembly_reapply_edits(assembly *self)
{
    drop_orphaned_places(self, NULL);
    g_autoptr(GHashTable) orphans = take_orphaned_shapes(self, NULL);
    GHashTableIter each;
    void *name, *shape;
    for (g_hash_table_iter_init(&each, orphans); g_hash_table_iter_next(&each, &name, &shape);) {
        size_t size;
        const float *positions = g_bytes_get_data(((const scene *)shape)->files->pdata[0], &size);
        if (assembly_find(self, name).source)
            assembly_set_vertices(self, name, positions, size / sizeof(float[3]), NULL);
    }
}

void assembly_place(assembly *self, const char *name, const double *frame, const affine *transform)
{
    if (!transform) {
        g_hash_table_remove(self->places, name);
        return;
    }

    /* A place for all frames is one sample before all time, which the first place for one frame replaces. */
    const scene_track *old = frame ? g_hash_table_lookup(self->places, name) : NULL;
    if (old && isinf(old->samples[0].time))
        old = NULL;
    g_hash_table_insert(self->places, g_strdup(name), scene_track_with(old, frame ? *frame : -INFINITY, transform));
}

/* Its normals follow the new positions, and its tangents are left to be derived. */
static bool reshape(scene *shape, scene_primitive *primitive, const float *positions, GError **error)
{
    scene_stream stream = scene_stream_of_floats(positions, primitive->source_vertex_count, 3);
    if (!scene_set_positions(shape, primitive, &stream, error))
        return false;
    primitive->sample_count = 0;
    primitive->tangent = (scene_stream){0};
    if (primitive->normal.data && primitive->corners == 3)
        scene_set_smooth_normals(shape, primitive);
    return true;
}

bool assembly_set_vertices(assembly *self, const char *name, const float *positions, size_t count, GError **error)
{
    assembly_object object = assembly_find(self, name);
    const scene_mesh *original = mesh_of(object);
    if (!original)
        return FAIL(error, GESSO_ERROR_USAGE, "'%s' has no mesh of its own", name);
    scene_mesh mesh = *original;
    size_t expected = 0;
    for (size_t i = 0; i < mesh.primitive_count; i++)
        expected += mesh.primitives[i].source_vertex_count;
    if (count != expected)
        return FAIL(error, GESSO_ERROR_USAGE, "'%s' has %zu vertices, not %zu", name, expected, count);

    if (count > 0 && !positions)
        return FAIL(error, GESSO_ERROR_USAGE, "'%s' is given no positions", name);

    g_autoptr(scene) shape = scene_new(name);
    g_ptr_array_add(shape->files, g_bytes_new(positions, count * sizeof(float[3])));
    g_ptr_array_add(shape->sources, scene_ref((scene *)object.source));
    mesh.primitives = scene_keep(shape, g_memdup2(mesh.primitives, mesh.primitive_count * sizeof *mesh.primitives));
    for (size_t i = 0; i < mesh.primitive_count; i++) {
        if (!reshape(shape, &mesh.primitives[i], positions, error)) {
            g_prefix_error(error, "'%s': ", name);
            return false;
        }
        positions += 3 * (size_t)mesh.primitives[i].source_vertex_count;
    }
    scene_add_mesh(shape, &mesh);
    g_hash_table_insert(self->shapes, g_strdup(name), g_steal_pointer(&shape));
    return true;
}
