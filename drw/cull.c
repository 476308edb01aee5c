#include "drw/cull.h"

/* Up to this many elements a mesh is kept or dropped whole, and so can be instanced. A GPU eats larger ones. */
enum { WHOLE_IN_SOFTWARE = 4 * DRW_CLUSTER_SIZE, WHOLE_IN_HARDWARE = 256 * DRW_CLUSTER_SIZE };

/* The view in an instance's own space, where its bounds are boxes and its cones are true. */
typedef struct {
    drw_plane x, y, z, w;
    rect window;
    int margin;
} local_view;

/* How far the plane's value strays over a box of this extent. */
static double variation(drw_plane plane, vec3 extent)
{
    return vec3_dot(vec3_abs(plane.normal), extent);
}

static bool is_behind(drw_plane plane, vec3 center, vec3 extent)
{
    return !(drw_plane_at(plane, center) + variation(plane, extent) >= 0);
}

/* Narrows from..to to the pixels of a box along one axis, or is false if there are none. */
static bool project_axis(const local_view *view, drw_plane axis, vec3 center, vec3 extent, int *from, int *to)
{
    if (is_behind(drw_plane_mix(axis, 1, view->w, view->margin - *from), center, extent) ||
        is_behind(drw_plane_mix(axis, -1, view->w, view->margin + *to), center, extent))
        return false;
    double w = drw_plane_at(view->w, center), nearest = w - variation(view->w, extent);
    if (!(nearest > 0)) /* It reaches behind the eye, and may be anywhere on the screen. */
        return true;
    double middle = drw_plane_at(axis, center) / w;
    double radius = variation(drw_plane_mix(axis, 1, view->w, -middle), extent) / nearest + view->margin;
    double least = *from, most = *to;
    *from = (int)fmin(fmax(middle - radius, least), most);
    *to = (int)fmax(fmin(middle + radius + 1, most), least);
    return *from < *to;
}

static bool project(const local_view *view, vec3 center, vec3 extent, rect *pixels)
{
    *pixels = view->window;
    return !is_behind(view->z, center, extent) && !is_behind(drw_plane_mix(view->w, 1, view->z, -1), center, extent) &&
           project_axis(view, view->x, center, extent, &pixels->x0, &pixels->x1) &&
           project_axis(view, view->y, center, extent, &pixels->y0, &pixels->y1);
}

/* `eye` is a point if `weight` is 1, and the direction to an orthographic camera if it is 0. */
static bool faces_away(const drw_cluster *cluster, vec3 eye, double weight)
{
    vec3 ray = vec3_sub(vec3_scale(vec3_from_floats(cluster->center), weight), eye);
    double radius = weight * vec3_length(vec3_from_floats(cluster->extent));
    return vec3_dot(ray, vec3_from_floats(cluster->axis)) > cluster->spread * vec3_length(ray) + radius;
}

static void cull_clusters(const drw_geometry *geometry, uint32_t index, const drw_camera *camera,
                          const local_view *local, bool one_sided, GArray *spans)
{
    const drw_mesh *mesh = geometry->instances[index].mesh;
    affine placed = drw_placement_of(geometry, index);
    affine adjugate = affine_for_normals(&placed);
    double determinant = fabs(affine_determinant(&placed));
    vec3 eye = camera->perspective ? vec3_sub(camera->pose.origin, placed.origin) : camera->pose.z;
    one_sided &= determinant > 0;
    if (one_sided)
        eye = vec3_scale(affine_pull_back(&adjugate, eye), 1 / determinant);

    for (uint32_t i = 0; i < mesh->cluster_count; i++) {
        const drw_cluster *cluster = &mesh->clusters[i];
        uint32_t first = i * DRW_CLUSTER_SIZE;
        drw_span span = {
            .instance = index, .first = first, .count = MIN(DRW_CLUSTER_SIZE, mesh->element_count - first)};
        if (!(one_sided && faces_away(cluster, eye, camera->perspective)) &&
            project(local, vec3_from_floats(cluster->center), vec3_from_floats(cluster->extent), &span.pixels))
            g_array_append_val(spans, span);
    }
}

static bool is_left_out(const drw_geometry *geometry, uint32_t index, const drw_cull_rules *rules)
{
    const drw_instance *instance = &geometry->instances[index];
    return (rules->viewer == DRW_CAMERA_VIEW &&
            (instance->hidden_from_camera && !(rules->keep_claimed && instance->is_claimed))) ||
           (rules->viewer == DRW_LIGHT_VIEW && instance->casts_no_shadow) ||
           (geometry->materials && drw_material_of(geometry, index)->features & rules->ignored);
}

void drw_cull(const drw_geometry *geometry, const drw_view *view, const drw_cull_rules *rules, GArray *spans)
{
    uint32_t whole = geometry->device->software ? WHOLE_IN_SOFTWARE : WHOLE_IN_HARDWARE;
    rect window = {0, 0, view->width, view->height};
    g_array_set_size(spans, 0);
    for (uint32_t n = 0; n < (rules->instances ? rules->instance_count : geometry->instance_count); n++) {
        uint32_t i = rules->instances ? rules->instances[n] : n;
        const drw_instance *instance = &geometry->instances[i];
        if (is_left_out(geometry, i, rules))
            continue;
        affine placed = drw_placement_of(geometry, i);
        local_view local = {drw_plane_pull_back(view->x, &placed),
                            drw_plane_pull_back(view->y, &placed),
                            drw_plane_pull_back(view->z, &placed),
                            drw_plane_pull_back(view->w, &placed),
                            window,
                            rules->margin + (instance->mesh->corners < 3 ? rules->line_margin : 0)};
        drw_span span = {i, 0, instance->mesh->element_count, window};
        if (!rules->keep_all && !project(&local, (vec3){0, 0, 0}, instance->mesh->extent, &span.pixels))
            continue;
        if (rules->keep_all || span.count <= whole)
            g_array_append_val(spans, span);
        else
            cull_clusters(geometry, i, &view->camera, &local, !instance->two_sided && !rules->keep_backfaces, spans);
    }
}
