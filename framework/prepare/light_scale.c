#include "framework/prepare/light_scale.h"

/*
 * A level is the radiance of a Lambert surface in its base colour. On a grey of 0.5, Blender's sun of strength 1 comes
 * to 109 in lux, and its 10 W lamp to 22 at 2 m. A scene that is meant to be bright seldom passes 4.
 */
#define BURNT_LEVEL 12.0
#define BRIGHT_LEVEL 2.0
#define GOOD_LEVEL 0.5

/* So much of the view, or with no camera of all surfaces, must pass a level. */
#define SHARE 0.25

/* Even a black surface has highlights. */
#define LEAST_ALBEDO 0.1

/* A triangle is split until its edges are shorter than this part of the scene, and of the distance to the camera. */
#define FINENESS 0.125

#define FRAME_ASPECT (16.0 / 9)

/* The last three bound the work: triangles that hide and shadow, lights that get shadows, and lights times points. */
enum {
    TRIANGLE_BUDGET = 1024,
    SPLIT_BUDGET = 4096,
    MOST_SPLITS = 24,
    OCCLUDERS = 48,
    SHADOWED_LIGHTS = 8,
    LIGHT_BUDGET = 1 << 20
};

typedef struct {
    vec3 corners[3];
    double area;
    double weight; /* It stands for so many times its own area. */
    double albedo;
    bool blocks_light;
} triangle;

typedef struct {
    vec3 point, normal;
    double albedo;
    double area, area_in_view; /* The second is a solid angle, unless the camera is orthographic. */
    double level;
} surface_sample;

typedef struct {
    const light_scale_request *request;
    const scene_camera *camera; /* Or NULL. */
    affine camera_pose;
    double scene_size;
    GArray *triangles; /* The largest first, once they are all there. */
    GArray *samples;
    size_t splits;
} estimate;

/* Picking triangles. ----------------------------------------------------------------------------------------------- */

static double albedo_of(const scene_material *material)
{
    const double *color = material->inputs[material_color_input(material)].factor;
    return CLAMP(MAX(color[0], MAX(color[1], color[2])), LEAST_ALBEDO, 1);
}

static bool blocks_light(const scene_material *material)
{
    return material->alpha == MATERIAL_OPAQUE && material->inputs[MATERIAL_TRANSMISSION].factor[0] == 0;
}

static vec3 doubled_area(const vec3 corners[3])
{
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

static void pick_from_placement(estimate *self, const scene_placement *placement, size_t budget, double weight)
{
    const scene_pose *pose = self->request->pose;
    const scene_primitive *primitive = placement->primitive;
    const scene_material *material = &pose->scene->materials[primitive->material];
    bool deforms = scene_deforms(&pose->scene->nodes[placement->node], primitive);
    g_autofree float *posed = deforms ? g_new(float, 3 * (size_t)primitive->vertex_count) : NULL;
    affine node =
        deforms ? scene_deform(pose, placement->node, primitive, posed, NULL, NULL) : pose->world[placement->node];
    affine world = scene_placement_world(placement, &node);
    const float *positions = deforms ? posed : primitive->positions;

    size_t count = MIN(primitive->element_count, budget);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *indices = primitive->indices + 3 * (i * primitive->element_count / count);
        triangle picked = {.weight = weight * primitive->element_count / (double)count,
                           .albedo = albedo_of(material),
                           .blocks_light = blocks_light(material)};
        for (int corner = 0; corner < 3; corner++)
            picked.corners[corner] = affine_point(&world, vec3_from_floats(positions + 3 * (size_t)indices[corner]));
        picked.area = vec3_length(doubled_area(picked.corners)) / 2;
        if (picked.area > 0 && isfinite(picked.area))
            g_array_append_val(self->triangles, picked);
    }
}

static int largest_first(const void *a, const void *b)
{
    double first = ((const triangle *)a)->area, second = ((const triangle *)b)->area;
    return (first < second) - (first > second);
}

/* Placements of one primitive lie side by side. Each such run is picked from, so that one floor counts among many
 * trees. */
static void pick_triangles(estimate *self)
{
    enum { OF_A_BOX = 12 };
    const GArray *placements = self->request->placements;
    const scene_placement *all = (const scene_placement *)(void *)placements->data;
    size_t runs = 0;
    for (size_t i = 0; i < placements->len; i++)
        runs += i == 0 || all[i].primitive != all[i - 1].primitive;
    for (size_t start = 0, end = 0; start < placements->len; start = end) {
        while (end < placements->len && all[end].primitive == all[start].primitive)
            end++;
        size_t budget = MAX(TRIANGLE_BUDGET / runs, runs > TRIANGLE_BUDGET ? 2 : OF_A_BOX),
               copies = MIN(end - start, budget / 2);
        for (size_t i = 0; all[start].primitive->corners == 3 && i < copies; i++)
            pick_from_placement(self, &all[start + i * (end - start) / copies], budget / copies,
                                (double)(end - start) / (double)copies);
    }
    g_array_sort(self->triangles, largest_first);
}

/* Points on them, and what the camera sees of those. --------------------------------------------------------------- */

/* Whether one of the largest triangles lies between a point and `point + path`, by Möller and Trumbore's test. */
static bool is_blocked(const estimate *self, vec3 point, vec3 path)
{
    const double own_surface = 1e-4;
    for (unsigned i = 0; i < MIN(self->triangles->len, OCCLUDERS); i++) {
        const triangle *each = &g_array_index(self->triangles, triangle, i);
        vec3 first = vec3_sub(each->corners[1], each->corners[0]),
             second = vec3_sub(each->corners[2], each->corners[0]);
        vec3 offset = vec3_sub(point, each->corners[0]);
        vec3 p = vec3_cross(path, second), q = vec3_cross(offset, first);
        double inverse = 1 / vec3_dot(first, p);
        double u = vec3_dot(offset, p) * inverse, v = vec3_dot(path, q) * inverse, t = vec3_dot(second, q) * inverse;
        if (each->blocks_light && u >= 0 && v >= 0 && u + v <= 1 && t > own_surface && t < 1)
            return true;
    }
    return false;
}

/* How large a unit of area looks to the camera. It also turns the normal towards that. */
static double view_weight(const estimate *self, surface_sample *sample)
{
    vec3 from_camera = vec3_sub(sample->point, self->camera_pose.origin);
    vec3 seen = affine_pull_back(&self->camera_pose, from_camera);
    double half_height = self->camera->half_height * (self->camera->perspective ? -seen.z : 1);
    vec3 to_camera = self->camera->perspective ? vec3_scale(from_camera, -1) : vec3_scale(self->camera_pose.z, -seen.z);
    if (seen.z >= 0 || fabs(seen.y) > half_height || fabs(seen.x) > half_height * FRAME_ASPECT ||
        is_blocked(self, sample->point, to_camera))
        return 0;
    double cosine = vec3_dot(vec3_unit(to_camera), sample->normal);
    if (cosine < 0)
        sample->normal = vec3_scale(sample->normal, -1);
    return fabs(cosine) / (self->camera->perspective ? vec3_dot(to_camera, to_camera) : 1);
}

/* A large triangle is halved across its longest edge. */
static void add_samples(estimate *self, triangle part, int depth)
{
    const vec3 *corners = part.corners;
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
        surface_sample sample = {center, vec3_unit(doubled_area(corners)), part.albedo, part.weight * part.area};
        sample.area_in_view = self->camera ? sample.area * view_weight(self, &sample) : 0;
        g_array_append_val(self->samples, sample);
        return;
    }
    self->splits++;
    vec3 middle = vec3_scale(vec3_add(corners[longest], corners[(longest + 1) % 3]), 0.5);
    for (int side = 0; side < 2; side++) {
        triangle half = part;
        half.corners[(longest + side) % 3] = middle;
        half.area /= 2;
        add_samples(self, half, depth + 1);
    }
}

/* If the camera sees anything, only that counts, and by its size in the view. It returns whether that is so. */
static bool keep_samples_in_view(GArray *samples)
{
    unsigned kept = 0;
    surface_sample *all = (surface_sample *)(void *)samples->data;
    for (unsigned i = 0; i < samples->len; i++) {
        if (all[i].area_in_view == 0)
            continue;
        all[kept] = all[i];
        all[kept++].area = all[i].area_in_view;
    }
    if (kept)
        g_array_set_size(samples, kept);
    return kept > 0;
}

/* Their light. ----------------------------------------------------------------------------------------------------- */

/* A surface that the camera doesn't see may be lit from either side. */
static double irradiance(const estimate *self, const gesso_light *light, const surface_sample *sample, bool is_in_view)
{
    vec3 axis = vec3_from_floats(light->direction), to_light = vec3_scale(axis, -self->scene_size);
    double result = MAX(light->color[0], MAX(light->color[1], light->color[2]));
    if (light->kind != GESSO_DIRECTIONAL) {
        to_light = vec3_sub(vec3_from_doubles(light->position), sample->point);
        double distance = vec3_length(to_light);
        if (distance == 0 || (light->range > 0 && distance > light->range) ||
            (light->kind == GESSO_SPOT && -vec3_dot(to_light, axis) < distance * cosf(light->outer_angle)))
            return 0;
        result /= distance * distance;
    }
    double cosine = vec3_dot(vec3_unit(to_light), sample->normal);
    result *= is_in_view ? MAX(cosine, 0) : fabs(cosine);
    bool has_shadow =
        light->shadow && (light->kind == GESSO_DIRECTIONAL || self->request->lights->len <= SHADOWED_LIGHTS);
    return result > BRIGHT_LEVEL && has_shadow && is_blocked(self, sample->point, to_light) ? 0 : result;
}

/* Past the budget, each point takes every so many of the lights. */
static void light_samples(const estimate *self, bool is_in_view)
{
    const GArray *lights = self->request->lights;
    size_t stride = MIN(1 + (size_t)self->samples->len * lights->len / LIGHT_BUDGET, lights->len);
    for (size_t i = 0; i < self->samples->len; i++) {
        surface_sample *sample = &g_array_index(self->samples, surface_sample, i);
        for (size_t light = i % stride; light < lights->len; light += stride)
            sample->level += irradiance(self, &g_array_index(lights, gesso_light, light), sample, is_in_view);
        sample->level *= (double)stride * sample->albedo / G_PI;
    }
}

static int brightest_first(const void *a, const void *b)
{
    double first = ((const surface_sample *)a)->level, second = ((const surface_sample *)b)->level;
    return (first < second) - (first > second);
}

/* The level that the brightest share of the area reaches. */
static double prevailing_level(GArray *samples)
{
    g_array_sort(samples, brightest_first);
    double area_left = 0;
    for (unsigned i = 0; i < samples->len; i++)
        area_left += SHARE * g_array_index(samples, surface_sample, i).area;
    for (unsigned i = 0; i < samples->len; i++) {
        area_left -= g_array_index(samples, surface_sample, i).area;
        if (area_left < 0)
            return g_array_index(samples, surface_sample, i).level;
    }
    return 0;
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

double light_scale_choose(const light_scale_request *request)
{
    if (request->lights->len == 0)
        return 1;
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(surface_sample));
    g_autoptr(GArray) triangles = g_array_new(false, false, sizeof(triangle));
    estimate self = {request, .scene_size = size_of_scene(request), .triangles = triangles, .samples = samples};
    if (request->camera >= 0) {
        const scene *source = request->pose->scene;
        const affine *world = &request->pose->world[request->camera];
        self.camera = &source->cameras[source->nodes[request->camera].camera];
        self.camera_pose = affine_look(world->origin, vec3_scale(world->z, -1), world->y);
    }
    pick_triangles(&self);
    for (unsigned i = 0; i < triangles->len; i++)
        add_samples(&self, g_array_index(triangles, triangle, i), 0);
    light_samples(&self, keep_samples_in_view(samples));

    double level = prevailing_level(samples) * exp2(MIN(request->exposure, 0));
    if (level <= BURNT_LEVEL)
        return 1;
    return level / LUMENS_PER_WATT <= BRIGHT_LEVEL ? 1 / LUMENS_PER_WATT : GOOD_LEVEL / level;
}
