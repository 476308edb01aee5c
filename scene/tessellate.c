#include "scene/tessellate.h"

#include "base/affine.h"

#include <glib.h>

/* A ball is a tube of rings from pole to pole. Flat fans close the ends of both. */
enum { RING_VERTICES = 8, BALL_RINGS = 5, FAN_TRIANGLES = RING_VERTICES - 2 };

uint32_t tessellate_vertex_factor(const strands *shape)
{
    return shape->curve_sizes ? RING_VERTICES : RING_VERTICES * BALL_RINGS;
}

static size_t tube_count(const strands *shape)
{
    return shape->curve_sizes ? shape->curve_count : shape->vertex_count;
}

size_t tessellate_triangle_count(const strands *shape)
{
    size_t rings = (size_t)shape->vertex_count * (shape->curve_sizes ? 1 : BALL_RINGS), tubes = tube_count(shape);
    return 2 * ((rings - tubes) * RING_VERTICES + tubes * FAN_TRIANGLES);
}

static uint32_t *add_triangle(uint32_t *indices, uint32_t a, uint32_t b, uint32_t c)
{
    indices[0] = a;
    indices[1] = b;
    indices[2] = c;
    return indices + 3;
}

void tessellate_indices(const strands *shape, uint32_t *indices)
{
    uint32_t first = 0;
    for (size_t tube = 0; tube < tube_count(shape); tube++) {
        uint32_t rings = shape->curve_sizes ? shape->curve_sizes[tube] : BALL_RINGS;
        uint32_t last = first + (rings - 1) * RING_VERTICES;
        for (uint32_t here = first; here < last; here++) {
            uint32_t beside = here - here % RING_VERTICES + (here + 1) % RING_VERTICES;
            indices = add_triangle(indices, here, beside, beside + RING_VERTICES);
            indices = add_triangle(indices, here, beside + RING_VERTICES, here + RING_VERTICES);
        }
        for (uint32_t i = 1; i <= FAN_TRIANGLES; i++) {
            indices = add_triangle(indices, first, first + i + 1, first + i);
            indices = add_triangle(indices, last, last + i, last + i + 1);
        }
        first = last + RING_VERTICES;
    }
}

/* Vertices around the z axis of `frame`, at a latitude on a sphere about its origin. */
static void write_ring(const affine *frame, double radius, double latitude, float *positions, float *normals)
{
    for (size_t i = 0; i < RING_VERTICES; i++) {
        double angle = 2 * G_PI * (double)i / RING_VERTICES;
        vec3 normal =
            affine_direction(frame, (vec3){cos(angle) * cos(latitude), sin(angle) * cos(latitude), sin(latitude)});
        vec3_to_floats(vec3_step(frame->origin, normal, radius), positions + 3 * i);
        vec3_to_floats(normal, normals + 3 * i);
    }
}

/* A polyhedron inside a sphere looks smaller than the sphere. These factors give back its mean width. */
#define TUBE_ENLARGEMENT (G_PI / RING_VERTICES / sin(G_PI / RING_VERTICES))
#define BALL_ENLARGEMENT 1.034

static void write_ball(vec3 center, double radius, float *positions, float *normals)
{
    affine frame = AFFINE_IDENTITY;
    frame.origin = center;
    for (size_t ring = 0; ring < BALL_RINGS; ring++) {
        double latitude = G_PI * (((double)ring + 0.5) / BALL_RINGS - 0.5);
        write_ring(&frame, radius * BALL_ENLARGEMENT, latitude, positions + 3 * ring * RING_VERTICES,
                   normals + 3 * ring * RING_VERTICES);
    }
}

static void write_tube(const float *centers, const float *widths, size_t count, float *positions, float *normals)
{
    affine frame = AFFINE_IDENTITY;
    for (size_t v = 0; v < count; v++) {
        vec3 here = vec3_from_floats(centers + 3 * v);
        vec3 from_last = v > 0 ? vec3_sub(here, vec3_from_floats(centers + 3 * (v - 1))) : (vec3){0};
        vec3 to_next = v + 1 < count ? vec3_sub(vec3_from_floats(centers + 3 * (v + 1)), here) : (vec3){0};
        vec3 tangent = vec3_add(vec3_unit(from_last), vec3_unit(to_next));
        frame = affine_look(here, vec3_scale(vec3_length(tangent) > 0 ? tangent : frame.z, -1), frame.y);
        write_ring(&frame, widths[v] * TUBE_ENLARGEMENT / 2, 0, positions + 3 * v * RING_VERTICES,
                   normals + 3 * v * RING_VERTICES);
    }
}

void tessellate_vertices(const strands *shape, const float *centers, float *positions, float *normals)
{
    size_t stride = 3 * (size_t)tessellate_vertex_factor(shape), first = 0;
    for (size_t tube = 0; tube < tube_count(shape); tube++) {
        size_t count = shape->curve_sizes ? shape->curve_sizes[tube] : 1;
        if (shape->curve_sizes)
            write_tube(centers + 3 * first, shape->widths + first, count, positions + first * stride,
                       normals + first * stride);
        else
            write_ball(vec3_from_floats(centers + 3 * first), shape->widths[first] / 2.0, positions + first * stride,
                       normals + first * stride);
        first += count;
    }
}
