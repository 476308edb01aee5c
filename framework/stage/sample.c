#include "framework/stage/sample.h"

#include "framework/material/evaluate.h"

#include <half.h>

static void add_attributes(graph_point *point, const drw_mesh *mesh, uint32_t vertex, double weight)
{
    const drw_attributes *own = drw_mesh_attributes(mesh, vertex);
    for (int set = 0; own && set < mesh->attribute_texels; set++)
        for (int i = 0; i < 2; i++)
            point->geometry[GEOMETRY_UV + set][i] += weight * own[set].uv[i];
    for (int c = 0; c < 4; c++)
        point->vertex_color[c] += weight * (own ? imath_half_to_float(own->color[c]) : 1);
}

/* It is shaded flat. */
static graph_point find_point(const drw_instance *instance, const gesso_hit *hit)
{
    const drw_mesh *mesh = instance->mesh;
    const double weights[] = {1 - hit->weights[0] - hit->weights[1], hit->weights[0], hit->weights[1]};
    graph_point point = {.object = instance->object};
    vec3 corners[3], local = mesh->center, to_eye = vec3_scale(vec3_from_floats(hit->direction), -1);
    for (size_t i = 0; i < 3; i++) {
        uint32_t vertex = mesh->indices[3 * (size_t)hit->triangle + i];
        corners[i] = vec3_from_floats(mesh->vertices[vertex].position);
        local = vec3_step(local, corners[i], weights[i]);
        add_attributes(&point, mesh, vertex, weights[i]);
    }
    affine turn = affine_for_normals(&instance->world);
    vec3 normal = vec3_unit(
        affine_direction(&turn, vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]))));
    bool back = vec3_dot(normal, to_eye) < 0;
    vec3_to_doubles(affine_point(&instance->world, local), point.geometry[GEOMETRY_POSITION]);
    vec3_to_doubles(local, point.geometry[GEOMETRY_LOCAL]);
    vec3_to_doubles(vec3_scale(normal, back ? -1 : 1), point.geometry[GEOMETRY_NORMAL]);
    vec3_to_doubles(vec3_scale(normal, back ? -1 : 1), point.geometry[GEOMETRY_FACE_NORMAL]);
    vec3_to_doubles(to_eye, point.geometry[GEOMETRY_TO_EYE]);
    point.geometry[GEOMETRY_BACKFACING][0] = back;
    return point;
}

static float within(double value, double most)
{
    return (float)(value > 0 ? MIN(value, most) : 0);
}

gesso_sample stage_sample(const stage *self, const gesso_hit *hit)
{
    static const surface_input wanted[] = {SURFACE_BASE_COLOR, SURFACE_EMISSION, SURFACE_METALLIC, SURFACE_ALPHA,
                                           SURFACE_TRANSMISSION};
    const drw_instance *instance = &self->instances[hit->instance];
    const material_graph *graph = self->materials->graphs->pdata[instance->material];
    bool opaque = self->materials->materials[instance->material].opacity == DRW_OPAQUE;
    graph_point point = find_point(instance, hit);
    double values[G_N_ELEMENTS(wanted)][3];
    graph_evaluate(graph, &point, wanted, G_N_ELEMENTS(wanted), values);

    gesso_sample sample = {.front = point.geometry[GEOMETRY_BACKFACING][0] == 0,
                           .metallic = within(values[2][0], 1),
                           .transmission = within(values[4][0], 1),
                           .opacity = opaque ? 1 : within(values[3][0], 1)};
    for (int c = 0; c < 3; c++) {
        sample.face_normal[c] = (float)point.geometry[GEOMETRY_FACE_NORMAL][c];
        sample.base_color[c] = within(values[0][c], 1);
        sample.emission[c] = graph->gives_no_light ? 0 : within(values[1][c], 65504);
    }
    return sample;
}
