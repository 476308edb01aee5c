/* Meshes: every mode as a list, plain or compressed by KHR_draco_mesh_compression. */
#include "scene/gltf/gltf.h"

#include "scene/gltf/draco.h"

#include <string.h>

enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };

/* Where a primitive's attributes come from. */
typedef struct {
    gltf *reader;
    json_t *attributes, *draco_ids;
    draco_mesh *draco;
    uint32_t vertex_count;
} source;

static scene_stream read_draco_attribute(const source *from, const char *name, uint32_t least, uint32_t most)
{
    gltf *reader = from->reader;
    scene_stream stream = draco_attribute(from->draco, (uint32_t)gltf_size(reader, from->draco_ids, name, 0));
    scene_keep(reader->scene, (void *)stream.data);
    if (stream.width < least || stream.width > most)
        gltf_invalid(reader, "its Draco data has no %s of %u components", name, most);
    int accessor = gltf_index(reader, from->attributes, name, gltf_count(reader, "accessors"));
    stream.normalized = accessor >= 0 && gltf_accessor_layout(reader, accessor).normalized;
    return gltf_ok(reader) ? stream : (scene_stream){0};
}

static scene_stream check_count(const source *from, const char *name, scene_stream stream)
{
    if (stream.data && stream.count < from->vertex_count)
        gltf_invalid(from->reader, "%s has %u items for %u vertices", name, stream.count, from->vertex_count);
    return stream;
}

static scene_stream read_attribute(const source *from, const char *name, uint32_t least, uint32_t most)
{
    return check_count(from, name,
                       json_object_get(from->draco_ids, name)
                           ? read_draco_attribute(from, name, least, most)
                           : gltf_stream(from->reader, from->attributes, name, least, most));
}

static size_t count_elements(size_t mode, size_t indices)
{
    switch (mode) {
    case POINTS:
        return indices;
    case LINES:
        return indices / 2;
    case LINE_LOOP:
        return indices < 2 ? 0 : indices;
    case LINE_STRIP:
        return MAX(indices, 1) - 1;
    case TRIANGLES:
        return indices / 3;
    default:
        return MAX(indices, 2) - 2;
    }
}

/* Which of the primitive's indices is the list's `n`th. */
static size_t list_to_mode(size_t mode, size_t n, size_t indices)
{
    switch (mode) {
    case LINE_LOOP:
    case LINE_STRIP:
        return (n + 1) / 2 % indices;
    case TRIANGLE_STRIP:
        return n / 3 + (n / 3 % 2 ? (3 - n % 3) % 3 : n % 3);
    case TRIANGLE_FAN:
        return n % 3 == 2 ? 0 : n / 3 + n % 3 + 1;
    default:
        return n;
    }
}

static void read_elements(const source *from, json_t *json, const scene_stream *positions, scene_primitive *primitive)
{
    gltf *reader = from->reader;
    scene_stream indices = from->draco ? draco_indices(from->draco) : gltf_stream(reader, json, "indices", 1, 1);
    g_autofree void *decoded = from->draco ? (void *)indices.data : NULL;
    size_t mode = from->draco ? TRIANGLES : gltf_size(reader, json, "mode", TRIANGLES);
    size_t given = indices.data ? indices.count : from->vertex_count, elements = count_elements(mode, given);
    if (mode > TRIANGLE_FAN)
        gltf_invalid(reader, "%zu is no primitive mode", mode);
    if (indices.component == SCENE_FLOAT)
        gltf_invalid(reader, "indices must be integers");
    GError *failure = NULL;
    int corners = mode == POINTS ? 1 : mode < TRIANGLES ? 2 : 3;
    size_t count = elements * (size_t)corners;
    if (scene_reserve_elements(reader->scene, elements, &failure)) {
        uint32_t *list = gltf_allocate(reader, count, sizeof *list);
        for (size_t n = 0; n < count && gltf_ok(reader); n++) {
            size_t at = list_to_mode(mode, n, given);
            list[n] = indices.data ? scene_stream_index(&indices, at) : (uint32_t)at;
        }
        if (gltf_ok(reader))
            scene_set_elements(reader->scene, primitive, corners, list, elements, positions, &failure);
    }
    gltf_take_error(reader, failure);
}

/* Sets of texture coordinates, and an application's own attributes, whose names start with an underscore. */
static void read_named_attributes(const source *from, scene_primitive *primitive)
{
    scene *self = from->reader->scene;
    scene_attribute *attributes = SCENE_NEW(self, scene_attribute, json_object_size(from->attributes));
    primitive->attributes = attributes;
    for (void *at = json_object_iter(from->attributes); at; at = json_object_iter_next(from->attributes, at)) {
        const char *name = json_object_iter_key(at);
        bool is_uv = g_str_has_prefix(name, "TEXCOORD_");
        if (!gltf_ok(from->reader) || (!is_uv && name[0] != '_'))
            continue;
        scene_stream values = is_uv ? read_attribute(from, name, 2, 2) : read_attribute(from, name, 1, 16);

        attributes[primitive->attribute_count++] = (scene_attribute){scene_keep(self, g_strdup(name)), values};
    }
}

static void read_joints(const source *from, scene_primitive *primitive, int set)
{
    g_autofree char *joints_name = g_strdup_printf("JOINTS_%d", set),
                    *weights_name = g_strdup_printf("WEIGHTS_%d", set);
    scene_stream joints = read_attribute(from, joints_name, 4, 4), weights = read_attribute(from, weights_name, 4, 4);
    if (!joints.data || !weights.data)
        return;
    primitive->joints[set] = joints;
    primitive->weights[set] = weights;
    for (size_t v = 0; v < primitive->vertex_count && gltf_ok(from->reader); v++) {
        float joint[4], weight[4];
        scene_stream_get(&joints, primitive->vertices[v], joint);
        scene_stream_get(&weights, primitive->vertices[v], weight);
        for (int i = 0; i < 4; i++) {
            if (weight[i] != 0 && !(isfinite(weight[i]) && joint[i] >= 0 && joint[i] < 1 << 24))
                gltf_invalid(from->reader, "vertex %u has an impossible joint or weight", primitive->vertices[v]);
            else if (weight[i] != 0)
                primitive->joints_needed = MAX(primitive->joints_needed, (uint32_t)joint[i] + 1);
        }
    }
}

static void read_targets(const source *from, json_t *targets, scene_primitive *primitive)
{
    gltf *reader = from->reader;
    scene_target *all = SCENE_NEW(reader->scene, scene_target, json_array_size(targets));
    primitive->targets = all;
    primitive->target_count = json_array_size(targets);
    for (size_t i = 0; i < primitive->target_count; i++) {
        json_t *json = json_array_get(targets, i);
        scene_target *target = &all[i];
        target->position = check_count(from, "a morph target", gltf_finite_stream(reader, json, "POSITION", 3));
        target->normal = check_count(from, "a morph target", gltf_stream(reader, json, "NORMAL", 3, 3));
        target->tangent = check_count(from, "a morph target", gltf_stream(reader, json, "TANGENT", 3, 4));
    }
}

static void read_materials(gltf *reader, json_t *json, scene_primitive *primitive)
{
    size_t materials = gltf_count(reader, "materials");
    int material = gltf_index(reader, json, "material", materials);
    primitive->material = material < 0 ? reader->scene->default_material : material;

    json_t *mappings = gltf_array(reader, gltf_extension(reader, json, "KHR_materials_variants"), "mappings");
    GArray *pairs = g_array_new(false, false, sizeof *primitive->variants);
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        json_t *mapping = gltf_require(reader, json_array_get(mappings, i), "material");
        json_t *variants = gltf_array(reader, mapping, "variants");
        for (size_t v = 0; v < json_array_size(variants); v++) {
            struct scene_variant_material pair = {
                gltf_as_index(reader, json_array_get(variants, v), "a variant", reader->scene->variant_count),
                gltf_index(reader, mapping, "material", materials)};
            g_array_append_val(pairs, pair);
        }
    }
    primitive->variant_count = pairs->len;
    primitive->variants = scene_keep(reader->scene, g_array_free(pairs, false));
}

static void read_geometry(source *from, json_t *json, scene_primitive *primitive)
{
    scene_stream positions = read_attribute(from, "POSITION", 3, 3);
    if (!positions.data) /* The specification has such a primitive skipped. */
        return;
    from->vertex_count = positions.count;
    read_elements(from, json, &positions, primitive);
    primitive->normal = read_attribute(from, "NORMAL", 3, 3);
    primitive->tangent = read_attribute(from, "TANGENT", 4, 4);
    read_named_attributes(from, primitive);
    primitive->color = read_attribute(from, "COLOR_0", 3, 4);
    for (int set = 0; set < SCENE_MAX_JOINT_SETS; set++)
        read_joints(from, primitive, set);
    read_targets(from, gltf_array(from->reader, json, "targets"), primitive);
}

static void read_primitive(gltf *reader, json_t *json, scene_primitive *primitive)
{
    source from = {.reader = reader,
                   .attributes = gltf_object(reader, gltf_require(reader, json, "attributes"), "attributes")};
    json_t *compressed = gltf_extension(reader, json, "KHR_draco_mesh_compression");
    gltf_bytes bytes = compressed ? gltf_view(reader, compressed) : (gltf_bytes){0};
    if (bytes.data) {
        g_autofree char *reason = NULL;
        from.draco_ids = gltf_object(reader, compressed, "attributes");
        from.draco = draco_decode(bytes.data, bytes.size, &reason);
        if (!from.draco)
            gltf_invalid(reader, "its Draco data is broken: %s", reason);
    }
    primitive->bounds = BOX_EMPTY;
    read_materials(reader, json, primitive);
    if (gltf_ok(reader))
        read_geometry(&from, json, primitive);
    draco_free(from.draco);
}

void gltf_read_mesh(gltf *reader, json_t *json)
{
    json_t *primitives = gltf_array(reader, json, "primitives");
    scene_mesh mesh = {.name = gltf_name(reader, json, "mesh"), .primitive_count = json_array_size(primitives)};
    mesh.primitives = SCENE_NEW(reader->scene, scene_primitive, mesh.primitive_count);
    for (size_t i = 0; i < mesh.primitive_count && gltf_ok(reader); i++) {
        read_primitive(reader, json_array_get(primitives, i), &mesh.primitives[i]);
        mesh.weight_count = MAX(mesh.weight_count, mesh.primitives[i].target_count);
    }
    mesh.weights = SCENE_NEW(reader->scene, double, mesh.weight_count);
    if (mesh.weight_count)
        gltf_numbers(reader, json, "weights", mesh.weights, mesh.weight_count);
    scene_add_mesh(reader->scene, &mesh);
}
