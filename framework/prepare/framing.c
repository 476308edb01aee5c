#include "framework/prepare/framing.h"

enum { ANIMATION_STEPS = 48 };

/* A streamed object is left out, because the scene has it for only one time. */
static GArray *list_placements(const prepared_scene *self, bool only_moving)
{
    if (!only_moving && !self->scene->is_streamed)
        return g_array_ref(self->lifelong_placements);
    GArray *listed = g_array_new(false, false, sizeof(scene_placement));
    for (unsigned i = 0; i < self->lifelong_placements->len; i++) {
        const scene_placement *placement = &g_array_index(self->lifelong_placements, scene_placement, i);
        if ((!only_moving || self->animated[placement->node]) && !self->scene->nodes[placement->node].is_streamed)
            g_array_append_vals(listed, placement, 1);
    }
    return listed;
}

/* The whole animation is the scene's own, so a camera stands still while a program places objects. */
static void visit_poses(const prepared_scene *self, bool whole_animation, hull_visitor visit, void *user)
{
    if (!whole_animation) {
        scene_visit_hull(self->pose, self->object_placements, visit, user);
        return;
    }
    g_autoptr(scene_pose) pose = scene_pose_new(self->scene, self->playback);
    g_autoptr(GArray) all = list_placements(self, false), moving = list_placements(self, true);
    double begin = self->scene->sampled_begin;
    scene_pose_set(pose, begin);
    scene_visit_hull(pose, all, visit, user);
    if (!box_is_empty(&self->scene->streamed_bounds))
        scene_visit_box(&self->scene->streamed_bounds, &AFFINE_IDENTITY, visit, user);
    for (int step = 1; moving->len && step <= ANIMATION_STEPS; step++) {
        scene_pose_set(pose, begin + (self->playback->end - begin) * step / ANIMATION_STEPS);
        scene_visit_hull(pose, moving, visit, user);
    }
}

box framing_bounds(const prepared_scene *self, bool whole_animation)
{
    box bounds = BOX_EMPTY;
    visit_poses(self, whole_animation, scene_add_to_box, &bounds);
    return box_is_empty(&bounds) ? (box){{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}} : bounds;
}

const box *framing_whole_bounds(const prepared_scene *self)
{
    if (box_is_empty(self->whole_bounds))
        *self->whole_bounds = framing_bounds(self, true);
    return self->whole_bounds;
}

/* How far the points reach along the outward normals of the view's four sides, and towards the camera. */
enum { RIGHT, LEFT, TOP, BOTTOM, FRONT, SIDES };

typedef struct {
    const framing_request *request;
    vec3 normals[SIDES];
    double level[SIDES]; /* The length of each normal's horizontal part. */
    double reach[SIDES];
} support;

static void add_support(void *user, const affine *world, const float *points, size_t count)
{
    support *self = user;
    for (size_t i = 0; i < count; i++) {
        vec3 p = vec3_sub(affine_point(world, vec3_from_floats(points + 3 * i)), self->request->pose.origin);
        double radius = self->request->turning ? sqrt(p.x * p.x + p.z * p.z) : 0;
        for (int side = 0; side < SIDES; side++) {
            double reach = self->request->turning ? radius * self->level[side] + p.y * self->normals[side].y
                                                  : vec3_dot(p, self->normals[side]);
            self->reach[side] = MAX(self->reach[side], reach);
        }
    }
}

vec3 framing_fit(const prepared_scene *self, const framing_request *request, double half_size[2])
{
    const affine *pose = &request->pose;
    const double *slopes = request->slopes;
    support hull = {.request = request,
                    .normals = {vec3_step(pose->x, pose->z, slopes[0]),
                                vec3_step(vec3_scale(pose->x, -1), pose->z, slopes[0]),
                                vec3_step(pose->y, pose->z, slopes[1]),
                                vec3_step(vec3_scale(pose->y, -1), pose->z, slopes[1]), pose->z}};
    for (int side = 0; side < SIDES; side++) {
        hull.level[side] = hypot(hull.normals[side].x, hull.normals[side].z);
        hull.reach[side] = -INFINITY;
    }
    visit_poses(self, request->whole_animation, add_support, &hull);
    for (int side = 0; side < SIDES; side++) /* There may be nothing to frame. */
        hull.reach[side] = isfinite(hull.reach[side]) ? hull.reach[side] : 0;

    /* Each pair of opposite sides touches the hull from one distance, and the farther of the two is needed. */
    double size = vec3_length(box_extent(&request->bounds));
    size = size > 0 ? size : 1;
    double distance = hull.reach[FRONT] + size * (slopes[1] > 0 ? 0.1 : 1), shift[2];
    for (size_t axis = 0; axis < 2; axis++) {
        half_size[axis] = MAX((hull.reach[2 * axis] + hull.reach[2 * axis + 1]) / 2, size * 1e-3);
        shift[axis] = (hull.reach[2 * axis] - hull.reach[2 * axis + 1]) / 2;
        if (slopes[axis] > 0)
            distance = MAX(distance, half_size[axis] / slopes[axis]);
    }
    return affine_point(pose, (vec3){shift[0], shift[1], distance});
}
