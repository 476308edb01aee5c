#include "scene/flatten.h"

#include "base/file.h"
#include "scene/builder.h"
#include "scene/playback.h"
#include "scene/unique_names.h"

#include <string.h>

/* Where a source's items start in the result's arrays. */
typedef struct {
    const scene *source;
    int image, texture, material, mesh, camera, light;
} offsets;

typedef struct {
    const assembly *assembly;
    scene *result;
    GHashTable *included; /* The offsets of each source. */
    GArray *part_roots, *channels;
} flattening;

static int shifted(int index, int offset)
{
    return index < 0 ? -1 : index + offset;
}

/* Variants of one name in different sources are one variant. */
static int merge_variant(scene *result, const char *name)
{
    for (size_t i = 0; i < result->variant_count; i++)
        if (strcmp(result->variants[i], name) == 0)
            return (int)i;
    return scene_add_variant(result, name);
}

static int copy_mesh(scene *result, const offsets *first, const scene_mesh *original)
{
    scene_mesh mesh = *original;
    mesh.primitives = scene_keep(result, g_memdup2(mesh.primitives, mesh.primitive_count * sizeof *mesh.primitives));
    for (scene_primitive *each = mesh.primitives; each < mesh.primitives + mesh.primitive_count; each++) {
        bool has_default = each->material == first->source->default_material;
        each->material = has_default ? result->default_material : each->material + first->material;
        struct scene_variant_material *variants = SCENE_NEW(result, struct scene_variant_material, each->variant_count);
        for (size_t i = 0; i < each->variant_count; i++) {
            variants[i].variant = merge_variant(result, first->source->variants[each->variants[i].variant]);
            variants[i].material = each->variants[i].material + first->material;
        }
        each->variants = variants;
    }
    return scene_add_mesh(result, &mesh);
}

/* All sources share one default material. A source's own is its last, so leaving it out moves no other. */
static void copy_materials(scene *result, const offsets *first)
{
    const scene *source = first->source;
    for (size_t i = 0; i < source->image_count; i++)
        scene_add_image(result, &source->images[i]);
    for (size_t i = 0; i < source->texture_count; i++) {
        scene_texture texture = source->textures[i];
        texture.image = shifted(texture.image, first->image);
        scene_add_texture(result, &texture);
    }
    for (int i = 0; i < source->default_material; i++) {
        scene_material material = source->materials[i];
        for (int kind = 0; kind < MATERIAL_INPUTS; kind++)
            material.inputs[kind].texture = shifted(material.inputs[kind].texture, first->texture);
        scene_add_material(result, &material);
    }
    if (result->default_material < 0)
        scene_add_default_material(result);
    for (size_t i = 0; i < source->variant_count; i++)
        merge_variant(result, source->variants[i]);
}

static void copy_reports(scene *result, const scene *source)
{
    file_add_paths(result->named.read, source->named.read);
    file_add_paths(result->named.unread, source->named.unread);
    for (unsigned i = 0; i < source->warnings->len; i++)
        g_ptr_array_add(result->warnings, g_strdup(source->warnings->pdata[i]));
    for (unsigned i = 0; i < source->extensions->len; i++)
        if (!g_ptr_array_find_with_equal_func(result->extensions, source->extensions->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(result->extensions, g_strdup(source->extensions->pdata[i]));
}

/* Copies what all placements of a source share, the first time that it is placed. */
static const offsets *include(flattening *self, scene *source)
{
    offsets *first = g_hash_table_lookup(self->included, source);
    if (first)
        return first;
    scene *result = self->result;
    first = g_new(offsets, 1);
    *first = (offsets){source,
                       (int)result->image_count,
                       (int)result->texture_count,
                       (int)result->material_count,
                       (int)result->mesh_count,
                       (int)result->camera_count,
                       (int)result->light_count};
    g_hash_table_insert(self->included, source, first);
    g_ptr_array_add(result->sources, scene_ref(source));
    copy_reports(result, source);
    copy_materials(result, first);
    for (size_t i = 0; i < source->mesh_count; i++)
        copy_mesh(result, first, &source->meshes[i]);
    for (size_t i = 0; i < source->camera_count; i++)
        scene_add_camera(result, &source->cameras[i]);
    for (size_t i = 0; i < source->light_count; i++) {
        scene_light light = source->lights[i];
        light.image = shifted(light.image, first->image);
        scene_add_light(result, &light);
    }
    result->is_streamed |= source->is_streamed;
    return first;
}

/* `node` has its final name, parent and skin. Its other indices are still its source's. */
static bool add_node(flattening *self, const offsets *first, scene_node node, GError **error)
{
    node.mesh = shifted(node.mesh, first->mesh);
    node.camera = shifted(node.camera, first->camera);
    node.light = shifted(node.light, first->light);
    return scene_add_node(self->result, &node, error) >= 0;
}

static bool add_main(flattening *self, GError **error)
{
    scene *source = self->assembly->main;
    const offsets *first = include(self, source);
    self->result->sampled_end = source->sampled_end;
    self->result->streamed_bounds = source->streamed_bounds;
    self->result->frame_rate = source->frame_rate;
    self->result->default_set = source->default_set;
    for (size_t i = 0; i < source->skin_count; i++)
        scene_add_skin(self->result, &source->skins[i]);
    for (size_t i = 0; i < source->animation_count; i++)
        scene_add_animation(self->result, &source->animations[i]);
    for (size_t i = 0; i < source->node_count; i++)
        if (!add_node(self, first, source->nodes[i], error))
            return false;
    return true;
}

static void add_skins(scene *result, const scene *source, int first_node)
{
    for (size_t i = 0; i < source->skin_count; i++) {
        scene_skin skin = source->skins[i];
        skin.joints = SCENE_NEW(result, int, skin.joint_count);
        for (size_t joint = 0; joint < skin.joint_count; joint++)
            skin.joints[joint] = source->skins[i].joints[joint] + first_node;
        scene_add_skin(result, &skin);
    }
}

/* Adds the channels that play in a part, and returns the clock of its nodes. */
static const scene_clock *add_animation(flattening *self, const scene_part *part, const bool *members, int first_node,
                                        double fps)
{
    g_autoptr(playback) playing = playback_new(part->source, part->clips, part->loop);
    for (unsigned i = 0; i < playing->channels->len; i++) {
        scene_channel channel = g_array_index(playing->channels, scene_channel, i);
        if (channel.path == SCENE_WEIGHTS && !members[channel.node]) /* That node loses its mesh, with the weights. */
            continue;
        channel.node += first_node;
        g_array_append_val(self->channels, channel);
    }
    scene_clock *clock = SCENE_NEW(self->result, scene_clock, 1);
    *clock = (scene_clock){part->offset / fps, playing->clock.period};
    double *end = &self->result->parts_animation.end;
    *end = MAX(*end, playing->end > 0 ? MAX(clock->delay, 0) + playing->end : 0);
    return clock;
}

/* A source whose first node has no name is a single object, and that node becomes the part's own. */
static bool add_part(flattening *self, const scene_part *part, double fps, GError **error)
{
    scene *result = self->result;
    const scene *source = part->source;
    const offsets *first = include(self, part->source);
    bool has_root = source->node_count > 0 && !*source->nodes[0].name;
    int root = (int)result->node_count;
    int first_node = has_root ? root : root + 1;
    int first_skin = (int)result->skin_count;
    g_autofree bool *members = scene_set_members(source, source->default_set);
    const scene_clock *clock = add_animation(self, part, members, first_node, fps);
    add_skins(result, source, first_node);
    g_array_append_val(self->part_roots, root);
    if (!box_is_empty(&source->streamed_bounds))
        box_add_box(&result->streamed_bounds, &part->transform, &source->streamed_bounds);

    scene_node own = has_root ? source->nodes[0] : SCENE_EMPTY_NODE;
    own.name = scene_keep(result, g_strdup(part->name));
    own.track = scene_keep(result, scene_track_constant(&part->transform));
    own.clock = clock;
    bool fine = add_node(self, first, own, error);

    for (size_t i = has_root; fine && i < source->node_count; i++) {
        scene_node node = source->nodes[i];
        node.name = scene_keep(result, g_strconcat(part->name, "/", node.name, NULL));
        node.parent = node.parent < 0 ? root : node.parent + first_node;
        node.skin = shifted(node.skin, first_skin);
        node.clock = clock;
        node.asset = NULL; /* The part is the asset. */
        if (!members[i])   /* It shows nothing, but it may be a joint. */
            node.mesh = node.camera = node.light = -1;
        fine = add_node(self, first, node, error);
    }
    return fine;
}

/* Replaces the meshes of the objects whose vertices have been set. Unique names need all the nodes to be there. */
static void apply_shapes(const flattening *self)
{
    scene *result = self->result;
    if (g_hash_table_size(self->assembly->shapes) == 0)
        return;
    g_auto(GStrv) names = unique_node_names(result);
    for (size_t i = 0; i < result->node_count; i++) {
        scene *shape = g_hash_table_lookup(self->assembly->shapes, names[i]);
        if (!shape || result->nodes[i].mesh < 0)
            continue;
        const offsets *first = g_hash_table_lookup(self->included, shape->sources->pdata[0]);
        g_ptr_array_add(result->sources, scene_ref(shape));
        result->nodes[i].mesh = copy_mesh(result, first, &shape->meshes[0]);
    }
}

/* The parts are in each of the main scene's sets. */
static void add_sets(const flattening *self)
{
    const scene *source = self->assembly->main;
    for (size_t i = 0; i < source->set_count; i++) {
        GArray *roots = g_array_copy(self->part_roots);
        g_array_prepend_vals(roots, source->sets[i].roots, (unsigned)source->sets[i].root_count);
        scene_set set = {source->sets[i].name, .root_count = roots->len};
        set.roots = scene_keep(self->result, g_array_free(roots, false));
        scene_add_set(self->result, &set);
    }
}

scene *assembly_flatten(const assembly *source, double fps, GError **error)
{
    if (g_tree_nnodes(source->parts) == 0 && g_hash_table_size(source->shapes) == 0)
        return scene_ref(source->main);
    g_autoptr(scene) result = scene_new(source->main->path);
    g_autoptr(GHashTable) included = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) part_roots = g_array_new(false, false, sizeof(int));
    g_autoptr(GArray) channels = g_array_new(false, false, sizeof(scene_channel));
    flattening self = {source, result, included, part_roots, channels};

    bool fine = add_main(&self, error);
    for (GTreeNode *at = g_tree_node_first(source->parts); fine && at; at = g_tree_node_next(at))
        fine = add_part(&self, g_tree_node_value(at), fps, error);
    if (fine)
        apply_shapes(&self);
    add_sets(&self);
    result->parts_animation.channels =
        scene_keep(result, g_array_steal(channels, &result->parts_animation.channel_count));
    if (fine && scene_finish(result, error))
        return g_steal_pointer(&result);
    g_prefix_error(error, "%s: ", result->path);
    return NULL;
}
