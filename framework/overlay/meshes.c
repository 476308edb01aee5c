/*
 * The overlays that show the elements of meshes: edges, vertices, face dots and normals. Each poses the meshes on the
 * CPU, and marks their elements with a pen, in parallel runs.
 */
#include "framework/overlay/overlays.h"

#include "base/parallel.h"

#include <string.h>

enum { RUN_LENGTH = 4096 }; /* How many elements a thread takes at a time. */

/* Sizes in pixels, before the buffer's scale, and colours as 0xRRGGBBAA in sRGB. */
#define NORMAL_LENGTH 14
#define EDGE_WIDTH 1.2
#define FACE_DOT_SIZE 3
#define VERTEX_SIZE 4
#define NORMAL_COLOR 0x3C9CFFFFU
#define FACE_DOT_COLOR 0x30D8C0FFU
#define WIRE_OPACITY 0.9F

/* A dot is at most this part of the distance from a triangle's middle to a corner, and at least this part
 * of its size. */
#define DOT_PER_TRIANGLE_RADIUS 0.6
#define SMALLEST_DOT 0.2

typedef struct {
    const scene_primitive *primitive;
    const float *positions, *normals; /* The normals may be NULL. */
    affine world;
} posed_mesh;

/* Marks one element. `local_pen` takes points in the mesh's space, and `world_pen` in the world's. */
typedef void element_marker(const pen *local_pen, const pen *world_pen, const posed_mesh *mesh,
                            const uint32_t *corners);

/* Up to RUN_LENGTH elements of one mesh, from its element `first`. */
typedef struct {
    size_t mesh;
    uint32_t first;
} run;

typedef struct {
    pen pen;
    element_marker *mark;
    GArray *meshes, *runs;
} marking;

static void mark_runs(void *data, size_t first, size_t end)
{
    const marking *self = data;
    for (const run *each = &g_array_index(self->runs, run, first); first < end; first++, each++) {
        const posed_mesh *mesh = &g_array_index(self->meshes, posed_mesh, each->mesh);
        const scene_primitive *primitive = mesh->primitive;
        pen local_pen = pen_in(&self->pen, &mesh->world);
        for (size_t i = each->first; i < MIN(each->first + RUN_LENGTH, primitive->element_count); i++)
            self->mark(&local_pen, &self->pen, mesh, primitive->indices + i * (size_t)primitive->corners);
    }
}

/* Skins and morphs a primitive. Any arrays that this needs are added to `allocations`. */
static posed_mesh pose_mesh(const prepared_scene *prepared, const scene_placement *placement, bool with_normals,
                            GPtrArray *allocations)
{
    const scene_primitive *primitive = placement->primitive;
    posed_mesh mesh = {primitive, primitive->positions, NULL, prepared->pose->world[placement->node]};
    with_normals &= primitive->normal.data != NULL;
    if (with_normals || scene_deforms(&prepared->scene->nodes[placement->node], primitive)) {
        size_t count = 3 * (size_t)primitive->vertex_count;
        float *positions = g_new(float, 2 * count);
        float *normals = with_normals ? positions + count : NULL;
        g_ptr_array_add(allocations, positions);
        mesh = (posed_mesh){primitive, positions, normals,
                            scene_deform(prepared->pose, placement->node, primitive, positions, normals, NULL)};
    }
    mesh.world = scene_placement_world(placement, &mesh.world);
    return mesh;
}

/* Calls `mark` for each element of the nodes that are true in `nodes`. `width` multiplies that of the pen. */
static void mark_meshes(const overlay_scene *self, const bool *nodes, double width, bool with_normals,
                        element_marker *mark)
{
    const prepared_scene *prepared = self->given.prepared;
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) meshes = g_array_new(false, false, sizeof(posed_mesh));
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(run));
    for (unsigned i = 0; i < prepared->object_placements->len; i++) {
        const scene_placement *placement = &g_array_index(prepared->placements, scene_placement, i);
        if (!nodes[placement->node] || prepared->instances[i].holdout)
            continue;
        for (uint32_t first = 0; first < placement->primitive->element_count; first += RUN_LENGTH)
            g_array_append_vals(runs, &(run){meshes->len, first}, 1);
        posed_mesh mesh = pose_mesh(prepared, placement, with_normals, allocations);
        g_array_append_val(meshes, mesh);
    }
    marking work = {self->pen, mark, meshes, runs};
    work.pen.width *= width;
    parallel_for(runs->len, 1, mark_runs, &work);
}

static vec3 position_of(const posed_mesh *mesh, uint32_t vertex)
{
    return vec3_from_floats(mesh->positions + 3 * (size_t)vertex);
}

static vec3 middle_of(const posed_mesh *mesh, const uint32_t *corners)
{
    return vec3_scale(
        vec3_add(vec3_add(position_of(mesh, corners[0]), position_of(mesh, corners[1])), position_of(mesh, corners[2])),
        1.0 / 3);
}

static void mark_edges(const pen *local_pen, const pen *world_pen G_GNUC_UNUSED, const posed_mesh *mesh,
                       const uint32_t *corners)
{
    for (int i = 1; i < mesh->primitive->corners; i++)
        for (int other = 0; other < i; other++)
            pen_line(local_pen, position_of(mesh, corners[other]), position_of(mesh, corners[i]));
}

/* Dots shrink with small triangles, which they would hide. */
static pen pen_for_dots(const pen *local_pen, const pen *world_pen, const posed_mesh *mesh, const uint32_t *corners)
{
    pen dot_pen = *local_pen;
    if (mesh->primitive->corners == 3) {
        vec3 first = affine_point(&mesh->world, position_of(mesh, corners[0]));
        double radius = vec3_length(vec3_sub(affine_point(&mesh->world, middle_of(mesh, corners)), first));
        double fitting_width = DOT_PER_TRIANGLE_RADIUS * radius / pen_pixel_size(world_pen, first);
        dot_pen.width = CLAMP(fitting_width, SMALLEST_DOT * local_pen->width, local_pen->width);
    }
    return dot_pen;
}

static void mark_vertices(const pen *local_pen, const pen *world_pen, const posed_mesh *mesh, const uint32_t *corners)
{
    pen dot_pen = pen_for_dots(local_pen, world_pen, mesh, corners);
    for (int i = 0; i < mesh->primitive->corners; i++)
        pen_dot(&dot_pen, position_of(mesh, corners[i]));
}

static void mark_middle(const pen *local_pen, const pen *world_pen, const posed_mesh *mesh, const uint32_t *corners)
{
    pen dot_pen = pen_for_dots(local_pen, world_pen, mesh, corners);
    if (mesh->primitive->corners == 3)
        pen_dot(&dot_pen, middle_of(mesh, corners));
}

static void mark_normal(const pen *world_pen, const posed_mesh *mesh, vec3 at, vec3 normal)
{
    affine turn = affine_for_normals(&mesh->world);
    at = affine_point(&mesh->world, at);
    pen_line(world_pen, at,
             vec3_step(at, vec3_unit(affine_direction(&turn, normal)),
                       NORMAL_LENGTH * world_pen->buffer->scale * pen_pixel_size(world_pen, at)));
}

/* Marks the normals that shading uses: those of the vertices if there are any, and otherwise that of the face. */
static void mark_normals(const pen *local_pen G_GNUC_UNUSED, const pen *world_pen, const posed_mesh *mesh,
                         const uint32_t *corners)
{
    for (int i = 0; mesh->normals && i < mesh->primitive->corners; i++)
        mark_normal(world_pen, mesh, position_of(mesh, corners[i]),
                    vec3_from_floats(mesh->normals + 3 * (size_t)corners[i]));
    if (mesh->normals || mesh->primitive->corners < 3)
        return;
    vec3 first = position_of(mesh, corners[0]);
    mark_normal(
        world_pen, mesh, middle_of(mesh, corners),
        vec3_cross(vec3_sub(position_of(mesh, corners[1]), first), vec3_sub(position_of(mesh, corners[2]), first)));
}

static void paint_as_wire(const overlay_scene *self)
{
    const profile_settings *settings = self->given.prepared->settings;
    color_matrix to_rec709 = color_to_rec709(&settings->spaces.working.primaries);
    double color[3];
    color_apply(&to_rec709, memcpy(color, settings->keys.overlay.wire_color.numbers, sizeof color));
    overlay_paint_linear(self->given.buffer,
                         (float[]){(float)color[0], (float)color[1], (float)color[2], WIRE_OPACITY});
}

void overlay_wire(const overlay_scene *self)
{
    mark_meshes(self, self->wired, 1, false, mark_edges);
    paint_as_wire(self);
}

void overlay_edges(const overlay_scene *self)
{
    mark_meshes(self, self->selected, EDGE_WIDTH, false, mark_edges);
    paint_as_wire(self);
}

void overlay_normals(const overlay_scene *self)
{
    mark_meshes(self, self->selected, 1, true, mark_normals);
    overlay_paint(self->given.buffer, NORMAL_COLOR);
}

void overlay_face_dots(const overlay_scene *self)
{
    mark_meshes(self, self->selected, FACE_DOT_SIZE, false, mark_middle);
    overlay_paint(self->given.buffer, FACE_DOT_COLOR);
}

void overlay_vertices(const overlay_scene *self)
{
    mark_meshes(self, self->selected, VERTEX_SIZE, false, mark_vertices);
    overlay_paint(self->given.buffer, OVERLAY_ACCENT);
}
