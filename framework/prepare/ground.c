#include "framework/prepare/ground.h"

#include "framework/prepare/framing.h"
#include "scene/builder.h"

#define GROUND_NAME "ground"

/* The square's half width and its depth below the lowest point, in radii of the objects. The gap keeps a flat object
 * clear of it. */
#define SQUARE_SIZE 4.0
#define GAP 1e-4

/* A ring's outer width over its inner one. The last ring ends 2048 radii away. */
#define GROWTH 8.0F

enum { SQUARE, RING, PRIMITIVES };

/* The square's corners, which are also the ring's inner ones, and the ring's outer ones. */
static const float corners[8][3] = {
    {-1, 0, -1},           {-1, 0, 1},           {1, 0, 1},           {1, 0, -1},
    {-GROWTH, 0, -GROWTH}, {-GROWTH, 0, GROWTH}, {GROWTH, 0, GROWTH}, {GROWTH, 0, -GROWTH}};
static const uint32_t square_triangles[][3] = {{0, 1, 2}, {0, 2, 3}};
static const uint32_t ring_triangles[][3] = {{4, 5, 1}, {4, 1, 0}, {5, 6, 2}, {5, 2, 1},
                                             {6, 7, 3}, {6, 3, 2}, {7, 4, 0}, {7, 0, 3}};

static int add_material(scene *result, const profile_settings *settings)
{
    const profile_keys *keys = &settings->keys;
    scene_material material = scene_material_new(GROUND_NAME);
    double *color = material.inputs[MATERIAL_BASE_COLOR].factor;
    for (int c = 0; c < 3; c++)
        color[c] = keys->ground.color.numbers[c];
    color_matrix to_rec709 = color_inverse(color_working_from_rec709(&settings->spaces.materials));
    color_apply(&to_rec709, color);
    material.inputs[MATERIAL_METALLIC].factor[0] = 0;
    material.inputs[MATERIAL_ROUGHNESS].factor[0] = setting_number_or(&keys->ground.roughness, 1);
    material.inputs[MATERIAL_SPECULAR].factor[0] = keys->ground.roughness.node ? 1 : 0;
    return scene_add_material(result, &material);
}

static bool add_mesh(scene *result, int material, GError **error)
{
    static const struct {
        const void *triangles;
        size_t count;
    } shapes[PRIMITIVES] = {[SQUARE] = {square_triangles, G_N_ELEMENTS(square_triangles)},
                            [RING] = {ring_triangles, G_N_ELEMENTS(ring_triangles)}};
    scene_stream positions = scene_stream_of_floats((const float *)corners, G_N_ELEMENTS(corners), 3);
    scene_mesh mesh = {GROUND_NAME, SCENE_NEW(result, scene_primitive, PRIMITIVES), PRIMITIVES};
    for (size_t i = 0; i < PRIMITIVES; i++) {
        scene_primitive *primitive = &mesh.primitives[i];
        uint32_t *indices = scene_keep(result, g_memdup2(shapes[i].triangles, shapes[i].count * sizeof(uint32_t[3])));
        if (!scene_set_elements(result, primitive, 3, indices, shapes[i].count, &positions, error))
            return false;
        primitive->material = material;
        primitive->stamp = UINT64_MAX - i; /* Every ground has the same stamps, so its meshes outlast an edit. */
    }
    scene_add_mesh(result, &mesh);
    return true;
}

scene *ground_add_to(scene *source, const profile_settings *settings, GError **error)
{
    bool is_wanted = settings->keys.ground.show.number && settings->engine_understands & GESSO_CATCHERS;
    if (!is_wanted || source->has_ground)
        return scene_ref(source);
    g_autoptr(scene) result = scene_new_copy(source);
    result->has_ground = true;
    scene_node node = SCENE_EMPTY_NODE;
    node.name = GROUND_NAME;
    node.mesh = (int)result->mesh_count;
    if (add_mesh(result, add_material(result, settings), error) && scene_add_node(result, &node, error) >= 0 &&
        scene_finish(result, error))
        return g_steal_pointer(&result);
    g_prefix_error(error, "%s: ", source->path);
    return NULL;
}

void prepared_place_ground(prepared_scene *self)
{
    const scene *source = self->scene;
    if (!source->has_ground || self->lifelong_placements->len == 0)
        return;
    const box *bounds = framing_whole_bounds(self);
    double radius = vec3_length(box_extent(bounds));
    radius = radius > 0 ? radius : 1;
    vec3 center = box_center(bounds);
    center.y = bounds->min.y - GAP * radius;

    int node = (int)source->node_count - 1;
    const scene_primitive *primitives = source->meshes[source->nodes[node].mesh].primitives;
    g_array_unref(self->placements);
    self->placements = g_array_copy(self->object_placements);
    for (int piece = 0; piece < GROUND_PIECES; piece++) {
        int inner_rings = MAX(piece - 1, 0);
        double scale = SQUARE_SIZE * radius * pow(GROWTH, inner_rings);
        self->ground_pieces[piece] = (affine){{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}, center};
        scene_placement placement = {node, &primitives[piece == 0 ? SQUARE : RING], &self->ground_pieces[piece]};
        g_array_append_val(self->placements, placement);
    }
}
