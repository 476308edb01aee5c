#include "framework/stage/light_scale.h"

/*
 * Levels are multiples of white, on a white Lambert surface. Blender's sun of strength 1 comes to 217 in lux, and its
 * 10 W lamp to 43 at 2 m. A scene that is meant to be bright seldom passes 4.
 */
#define BURNT_LEVEL 16.0
#define BRIGHT_LEVEL 4.0

/* How much must pass a level: of all surfaces, or of those that the scene's camera faces. */
#define SHARE_OF_AREA 0.25
#define SHARE_OF_VIEW 0.5

/* A triangle is split until its edges are shorter than this part of the scene, and of the distance to the camera. */
#define FINENESS 0.25

#define FRAME_ASPECT (16.0 / 9)

enum { TRIANGLE_BUDGET = 1024, SPLIT_BUDGET = 8192, MOST_SPLITS = 24 };

typedef struct {
    double level;
    double area, area_in_view; /* The second is a solid angle, unless the camera is orthographic. */
} surface_sample;

typedef struct {
    const light_scale_request *request;
    const scene_camera *camera; /* Or NULL. */
    affine camera_pose;
    double scene_size;
    GArray *samples;
    size_t splits;
} estimate;

static double irradiance(const gesso_light *light, vec3 point, vec3 normal)
{
    double intensity = MAX(light->color[0], MAX(light->color[1], light->color[2]));
    vec3 axis = vec3_from_floats(light->direction);
    if (light->kind == GESSO_DIRECTIONAL)
        return intensity * fabs(vec3_dot(axis, normal));
    vec3 from_light = vec3_sub(point, vec3_from_doubles(light->position));
    double distance = vec3_length(from_light);
    if (distance == 0 || (light->range > 0 && distance > light->range) ||
        (light->kind == GESSO_SPOT && vec3_dot(from_light, axis) < distance * cosf(light->outer_angle)))
        return 0;
    return intensity * fabs(vec3_dot(from_light, normal)) / (distance * distance * distance);
}

/* How large a unit of area at this point looks to the camera. */
static double view_weight(const estimate *self, vec3 point, vec3 normal)
{
    if (!self->camera)
        return 0;
    vec3 from_camera = vec3_sub(point, self->camera_pose.origin);
    vec3 seen = affine_pull_back(&self->camera_pose, from_camera);
    double half_height = self->camera->half_height * (self->camera->perspective ? -seen.z : 1);
    if (seen.z >= 0 || fabs(seen.y) > half_height || fabs(seen.x) > half_height * FRAME_ASPECT)
        return 0;
    return self->camera->perspective ? fabs(vec3_dot(from_camera, normal)) / pow(vec3_length(from_camera), 3)
                                     : fabs(vec3_dot(self->camera_pose.z, normal));
}

static void add_sample(estimate *self, vec3 point, vec3 normal, double area)
{
    const GArray *lights = self->request->lights;
    surface_sample sample = {.area = area, .area_in_view = area * view_weight(self, point, normal)};
    for (unsigned i = 0; i < lights->len; i++)
        sample.level += irradiance(&g_array_index(lights, gesso_light, i), point, normal) / G_PI;
    g_array_append_val(self->samples, sample);
}

/* The triangle stands for `weight` times its own area. A large one is halved across its longest edge. */
static void sample_triangle(estimate *self, const vec3 corners[3], double weight, int depth)
{
    vec3 perpendicular = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    double area = vec3_length(perpendicular) / 2;
    if (!(area > 0 && isfinite(area)))
        return;
    double edges[3];
    int longest = 0;
    for (int i = 0; i < 3; i++) {
        edges[i] = vec3_length(vec3_sub(corners[(i + 1) % 3], corners[i]));
        longest = edges[i] > edges[longest] ? i : longest;
    }
    vec3 center = vec3_scale(vec3_add(corners[0], vec3_add(corners[1], corners[2])), 1.0 / 3);
    double distance = self->camera ? vec3_length(vec3_sub(center, self->camera_pose.origin)) : INFINITY;
    if (edges[longest] <= FINENESS * MIN(self->scene_size, distance) || depth == MOST_SPLITS ||
        self->splits == SPLIT_BUDGET) {
        add_sample(self, center, vec3_unit(perpendicular), weight * area);
        return;
    }
    self->splits++;
    vec3 start = corners[longest], end = corners[(longest + 1) % 3], opposite = corners[(longest + 2) % 3];
    vec3 middle = vec3_scale(vec3_add(start, end), 0.5);
    sample_triangle(self, (const vec3[]){start, middle, opposite}, weight, depth + 1);
    sample_triangle(self, (const vec3[]){middle, end, opposite}, weight, depth + 1);
}

static void sample_placement(estimate *self, const scene_placement *placement, size_t budget, double weight)
{
    const scene_pose *pose = self->request->pose;
    const scene_primitive *primitive = placement->primitive;
    bool deforms = scene_deforms(&pose->scene->nodes[placement->node], primitive);
    g_autofree float *posed = deforms ? g_new(float, 3 * (size_t)primitive->vertex_count) : NULL;
    affine node =
        deforms ? scene_deform(pose, placement->node, primitive, posed, NULL, NULL) : pose->world[placement->node];
    affine world = scene_placement_world(placement, &node);
    const float *positions = deforms ? posed : primitive->positions;

    size_t count = MIN(primitive->element_count, budget);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *indices = primitive->indices + 3 * (i * primitive->element_count / count);
        vec3 corners[3];
        for (int corner = 0; corner < 3; corner++)
            corners[corner] = affine_point(&world, vec3_from_floats(positions + 3 * (size_t)indices[corner]));
        sample_triangle(self, corners, weight * primitive->element_count / (double)count, 0);
    }
}

static double size_of_scene(const light_scale_request *request)
{
    box bounds = BOX_EMPTY;
    for (unsigned i = 0; i < request->placements->len; i++) {
        const scene_placement *placement = &g_array_index(request->placements, scene_placement, i);
        affine world = scene_placement_world(placement, &request->pose->world[placement->node]);
        box_add_box(&bounds, &world, &placement->primitive->bounds);
    }
    return 2 * vec3_length(box_extent(&bounds));
}

/* Placements of one primitive lie side by side. Each such run is sampled, so that one floor counts among many trees. */
static void sample_scene(estimate *self)
{
    const GArray *placements = self->request->placements;
    const scene_placement *all = (const scene_placement *)(void *)placements->data;
    size_t runs = 0;
    for (size_t i = 0; i < placements->len; i++)
        runs += i == 0 || all[i].primitive != all[i - 1].primitive;
    for (size_t start = 0, end = 0; start < placements->len; start = end) {
        while (end < placements->len && all[end].primitive == all[start].primitive)
            end++;
        size_t budget = MAX(TRIANGLE_BUDGET / runs, 2), copies = MIN(end - start, budget / 2);
        for (size_t i = 0; all[start].primitive->corners == 3 && i < copies; i++)
            sample_placement(self, &all[start + i * (end - start) / copies], budget / copies,
                             (double)(end - start) / (double)copies);
    }
}

static int brightest_first(const void *a, const void *b)
{
    double first = ((const surface_sample *)a)->level, second = ((const surface_sample *)b)->level;
    return (first < second) - (first > second);
}

/* The highest level that either share reaches. */
static double prevailing_level(GArray *samples)
{
    g_array_sort(samples, brightest_first);
    double area = 0, area_in_view = 0;
    for (unsigned i = 0; i < samples->len; i++) {
        area += g_array_index(samples, surface_sample, i).area;
        area_in_view += g_array_index(samples, surface_sample, i).area_in_view;
    }
    double area_left = SHARE_OF_AREA * area, view_left = SHARE_OF_VIEW * area_in_view;
    for (unsigned i = 0; i < samples->len; i++) {
        const surface_sample *sample = &g_array_index(samples, surface_sample, i);
        area_left -= sample->area;
        view_left -= sample->area_in_view;
        if (area_left < 0 || view_left < 0)
            return sample->level;
    }
    return 0;
}

double light_scale_choose(const light_scale_request *request)
{
    if (request->lights->len == 0)
        return 1;
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(surface_sample));
    estimate self = {request, .scene_size = size_of_scene(request), .samples = samples};
    if (request->camera >= 0) {
        const scene *source = request->pose->scene;
        const affine *world = &request->pose->world[request->camera];
        self.camera = &source->cameras[source->nodes[request->camera].camera];
        self.camera_pose = affine_look(world->origin, vec3_scale(world->z, -1), world->y);
    }
    sample_scene(&self);

    double level = prevailing_level(samples) * exp2(MIN(request->exposure, 0));
    if (level <= BURNT_LEVEL)
        return 1;
    return level / LUMENS_PER_WATT <= BRIGHT_LEVEL ? 1 / LUMENS_PER_WATT : 1 / level;
}
