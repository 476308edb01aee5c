/* Nodes and what they carry besides meshes: cameras, lights, skins and instances. */
#include "scene/gltf/gltf.h"

void gltf_read_camera(gltf *reader, json_t *json)
{
    static const char *const kinds[] = {"orthographic", "perspective", NULL};
    scene_camera *camera = &(scene_camera){0};
    int kind = gltf_choice(reader, gltf_require(reader, json, "type"), "type", kinds);
    json_t *lens = gltf_object(reader, gltf_require(reader, json, kinds[kind]), kinds[kind]);
    camera->name = gltf_name(reader, json, "camera");
    camera->perspective = kind == 1;
    camera->near = gltf_number(reader, gltf_require(reader, lens, "znear"), "znear", 0);
    camera->far =
        gltf_number(reader, camera->perspective ? lens : gltf_require(reader, lens, "zfar"), "zfar", INFINITY);
    if (camera->perspective) {
        double fov = gltf_number(reader, gltf_require(reader, lens, "yfov"), "yfov", 0);
        camera->half_height = tan(fov / 2);
        if (fov <= 0 || fov >= G_PI || camera->near <= 0)
            gltf_invalid(reader, "yfov must be between 0 and pi, and znear above 0");
    } else {
        camera->half_height = fabs(gltf_number(reader, gltf_require(reader, lens, "ymag"), "ymag", 0));
        if (camera->half_height == 0)
            gltf_invalid(reader, "ymag must not be 0");
    }
    if (camera->far <= camera->near)
        gltf_invalid(reader, "zfar must be beyond znear");
    scene_add_camera(reader->scene, camera);
}

void gltf_read_light(gltf *reader, json_t *json)
{
    static const char *const kinds[] = {"directional", "point", "spot", NULL};
    json_t *spot = gltf_object(reader, json, "spot");
    scene_light light = {
        .name = gltf_name(reader, json, "light"),
        .kind = gltf_choice(reader, gltf_require(reader, json, "type"), "type", kinds),
        .color = {1, 1, 1},
        .intensity = gltf_number(reader, json, "intensity", 1),
        .range = gltf_number(reader, json, "range", INFINITY),
        .inner_angle = gltf_number(reader, spot, "innerConeAngle", 0),
        .outer_angle = gltf_number(reader, spot, "outerConeAngle", G_PI / 4),
    };
    gltf_numbers(reader, json, "color", light.color, 3);
    scene_add_light(reader->scene, &light);
}

static affine affine_from_columns(const double m[16])
{
    return (affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

/* Leaves `values` as they are if there is no stream. */
static void get_doubles(const scene_stream *stream, size_t index, double *values)
{
    float floats[16];
    if (!stream->data)
        return;
    scene_stream_get(stream, index, floats);
    for (size_t i = 0; i < stream->width; i++)
        values[i] = floats[i];
}

void gltf_read_skin(gltf *reader, json_t *json)
{
    scene *self = reader->scene;
    scene_skin *skin = &(scene_skin){0};
    json_t *joints = gltf_array(reader, json, "joints");
    scene_stream matrices = gltf_finite_stream(reader, json, "inverseBindMatrices", 16);
    skin->name = gltf_name(reader, json, "skin");
    skin->joint_count = json_array_size(joints);
    skin->joints = SCENE_NEW(self, int, skin->joint_count);
    skin->inverse_binds = SCENE_NEW(self, affine, skin->joint_count);
    if (skin->joint_count == 0)
        gltf_invalid(reader, "it has no joints");
    if (matrices.data && matrices.count < skin->joint_count)
        gltf_invalid(reader, "it has %u inverseBindMatrices for %zu joints", matrices.count, skin->joint_count);
    for (size_t i = 0; i < skin->joint_count && gltf_ok(reader); i++) {
        double columns[16] = {[0] = 1, [5] = 1, [10] = 1};
        get_doubles(&matrices, i, columns);
        skin->joints[i] = gltf_as_index(reader, json_array_get(joints, i), "a joint", gltf_count(reader, "nodes"));
        skin->inverse_binds[i] = affine_from_columns(columns);
    }
    scene_add_skin(self, skin);
}

static void read_copies(gltf *reader, json_t *attributes, scene_node *node)
{
    scene_stream streams[] = {gltf_finite_stream(reader, attributes, "TRANSLATION", 3),
                              gltf_finite_stream(reader, attributes, "ROTATION", 4),
                              gltf_finite_stream(reader, attributes, "SCALE", 3)};
    size_t count = MAX(streams[0].count, MAX(streams[1].count, streams[2].count));
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        if (streams[i].data && streams[i].count != count)
            gltf_invalid(reader, "the attributes of its instances differ in length");
    node->copy_count = count;
    if (count == 0 || count >= SCENE_MAX_COPIES) /* The builder refuses so many. */
        return;
    affine *copies = gltf_allocate(reader, count, sizeof(affine));
    for (size_t i = 0; copies && i < count; i++) {
        scene_trs trs = SCENE_REST_TRS;
        get_doubles(&streams[0], i, trs.translation);
        get_doubles(&streams[1], i, trs.rotation);
        get_doubles(&streams[2], i, trs.scale);
        copies[i] = affine_from_trs(trs.translation, trs.rotation, trs.scale);
    }
    node->copies = copies;
}

static void read_mesh_use(gltf *reader, json_t *json, scene_node *node)
{
    scene *self = reader->scene;
    const scene_mesh *mesh = &self->meshes[node->mesh];
    node->weights = mesh->weights;
    if (mesh->weight_count && json_object_get(json, "weights")) {
        double *weights = SCENE_NEW(self, double, mesh->weight_count);
        gltf_numbers(reader, json, "weights", weights, mesh->weight_count);
        node->weights = weights;
    }
    for (size_t i = 0; node->skin >= 0 && i < mesh->primitive_count; i++)
        if (mesh->primitives[i].joints_needed > self->skins[node->skin].joint_count)
            gltf_invalid(reader, "its mesh uses joint %u, but its skin has only %zu",
                         mesh->primitives[i].joints_needed - 1, self->skins[node->skin].joint_count);
    read_copies(reader, gltf_object(reader, gltf_extension(reader, json, "EXT_mesh_gpu_instancing"), "attributes"),
                node);
}

void gltf_read_node(gltf *reader, json_t *json)
{
    scene *self = reader->scene;
    scene_node *node = &SCENE_EMPTY_NODE;
    node->name = gltf_name(reader, json, "node");
    node->mesh = gltf_index(reader, json, "mesh", self->mesh_count);
    node->skin = gltf_index(reader, json, "skin", self->skin_count);
    node->camera = gltf_index(reader, json, "camera", self->camera_count);
    node->light = gltf_index(reader, gltf_extension(reader, json, "KHR_lights_punctual"), "light", self->light_count);
    node->is_invisible = json_is_false(json_object_get(gltf_extension(reader, json, "KHR_node_visibility"), "visible"));
    gltf_numbers(reader, json, "translation", node->trs.translation, 3);
    gltf_numbers(reader, json, "rotation", node->trs.rotation, 4);
    gltf_numbers(reader, json, "scale", node->trs.scale, 3);

    /* Some exporters write an identity matrix beside the transform that they mean. */
    static const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    double columns[16] = {0};
    bool has_matrix = gltf_numbers(reader, json, "matrix", columns, 16), differs = false;
    for (int i = 0; i < 16; i++)
        differs |= columns[i] != identity[i];
    if (has_matrix && differs) {
        affine matrix = affine_from_columns(columns);
        node->track = scene_keep(self, scene_track_constant(&matrix));
    }
    if (node->mesh >= 0)
        read_mesh_use(reader, json, node);

    json_t *children = gltf_array(reader, json, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        int child = gltf_as_index(reader, json_array_get(children, i), "a child", gltf_count(reader, "nodes"));
        if (child >= 0 && reader->parents[child] >= 0)
            gltf_invalid(reader, "its child %d already has a parent", child);
        else if (child >= 0)
            reader->parents[child] = (int)reader->index;
    }
    GError *failure = NULL;
    scene_add_node(self, node, &failure);
    gltf_take_error(reader, failure);
}

void gltf_read_set(gltf *reader, json_t *json)
{
    scene_set *set = &(scene_set){0};
    json_t *roots = gltf_array(reader, json, "nodes");
    set->name = gltf_name(reader, json, "scene");
    set->roots = SCENE_NEW(reader->scene, int, set->root_count = json_array_size(roots));
    for (size_t i = 0; i < set->root_count; i++)
        set->roots[i] = gltf_as_index(reader, json_array_get(roots, i), "a node", reader->scene->node_count);
    scene_add_set(reader->scene, set);
}
