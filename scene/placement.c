#include "scene/placement.h"

/* Past this many vertices in further copies of primitives, boxes stand in for those that are shared. */
enum { HULL_BUDGET = 1 << 20 };

static int by_mesh(const void *a, const void *b, void *nodes)
{
    return ((const scene_node *)nodes)[*(const int *)a].mesh - ((const scene_node *)nodes)[*(const int *)b].mesh;
}

static void place_mesh(const scene *self, const int *nodes, size_t count, GArray *placements)
{
    const scene_mesh *mesh = &self->meshes[self->nodes[nodes[0]].mesh];
    for (const scene_primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
         primitive++) {
        for (size_t i = 0; primitive->element_count && i < count; i++) {
            const scene_node *node = &self->nodes[nodes[i]];
            for (size_t copy = 0; copy < MAX(node->copy_count, 1); copy++) {
                scene_placement placement = {nodes[i], primitive, node->copies ? &node->copies[copy] : NULL};
                g_array_append_val(placements, placement);
            }
        }
    }
}

GArray *scene_placements(const scene *self, const bool *shown, GError **error)
{
    g_autofree int *nodes = g_new(int, self->node_count);
    size_t count = 0, total = 0;
    for (size_t i = 0; i < self->node_count; i++) {
        const scene_node *node = &self->nodes[i];
        if (shown[i] && node->mesh >= 0 && self->meshes[node->mesh].primitive_count) {
            nodes[count++] = (int)i;
            total += self->meshes[node->mesh].primitive_count * MAX(node->copy_count, 1);
        }
    }
    if (total > SCENE_MAX_PLACEMENTS) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "%s: it places %zu primitives, and the limit is %d",
                    self->path, total, SCENE_MAX_PLACEMENTS);
        return NULL;
    }
    g_qsort_with_data(nodes, (int)count, sizeof *nodes, by_mesh, self->nodes);
    GArray *placements = g_array_sized_new(false, false, sizeof(scene_placement), (unsigned)total);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && by_mesh(&nodes[start], &nodes[end], self->nodes) == 0)
            end++;
        place_mesh(self, nodes + start, end - start, placements);
    }
    return placements;
}

bool scene_placement_exists(const scene_placement *placement, const scene_pose *pose, double time)
{
    const double tolerance = 1e-6; /* For a span that is meant to begin on a frame. */
    const scene_primitive *primitive = placement->primitive;
    if (!primitive->is_transient)
        return true;
    double own_time = scene_node_time(&pose->scene->nodes[placement->node], pose->playback, time) + tolerance;
    return own_time >= primitive->begin && own_time < primitive->end;
}

affine scene_placement_world(const scene_placement *placement, const affine *node_world)
{
    return placement->copy ? affine_compose(node_world, placement->copy) : *node_world;
}

/* Exporters hide a mesh by scaling it to nothing, or nearly. */
static bool is_collapsed(const affine *world)
{
    return vec3_length(world->x) + vec3_length(world->y) + vec3_length(world->z) < 1e-20;
}

void scene_visit_box(const box *bounds, const affine *world, hull_visitor visit, void *user)
{
    float corners[8][3];
    for (unsigned corner = 0; corner < 8; corner++)
        vec3_to_floats(box_corner(bounds, corner), corners[corner]);
    visit(user, world, (const float *)corners, 8);
}

void scene_visit_hull(const scene_pose *pose, const GArray *placements, hull_visitor visit, void *user)
{
    const scene_placement *all = (const scene_placement *)(void *)placements->data;
    size_t repeated = 0;
    for (size_t i = 1; i < placements->len; i++)
        repeated += all[i].primitive == all[i - 1].primitive ? all[i].primitive->vertex_count : 0;

    for (size_t i = 0; i < placements->len; i++) {
        const scene_primitive *primitive = all[i].primitive;
        bool deforms = scene_deforms(&pose->scene->nodes[all[i].node], primitive);
        g_autofree float *posed = deforms ? g_new(float, 3 * (size_t)primitive->vertex_count) : NULL;
        affine node =
            deforms ? scene_deform(pose, all[i].node, primitive, posed, NULL, NULL) : pose->world[all[i].node];
        affine world = scene_placement_world(&all[i], &node);
        if (is_collapsed(&world))
            continue;
        bool shared = (i > 0 && all[i - 1].primitive == primitive) ||
                      (i + 1 < placements->len && all[i + 1].primitive == primitive);
        if (deforms || !shared || repeated <= HULL_BUDGET)
            visit(user, &world, deforms ? posed : primitive->positions, primitive->vertex_count);
        else
            scene_visit_box(&primitive->bounds, &world, visit, user);
    }
}

void scene_add_to_box(void *bounds, const affine *world, const float *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        box_add(bounds, affine_point(world, vec3_from_floats(points + 3 * i)));
}
