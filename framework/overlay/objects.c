/*
 * The overlays that stand for whole objects: bounding boxes, origins, and line drawings of cameras, lights and bones.
 */
#include "framework/overlay/overlays.h"

/* Sizes are in pixels, so that they suit a scene of any size. */
enum { CAMERA_SIZE = 56, LAMP_SIZE = 9, BEAM_SIZE = 70, RING_STEPS = 32 };

/* How one kind of symbol is drawn. */
typedef struct {
    double width;
    uint32_t color;        /* 0xRRGGBBAA in sRGB. */
    uint32_t hidden_alpha; /* Replaces the colour's alpha behind a surface. */
} line_style;

static const line_style camera_style = {1.3, 0xF2F2F2FF, 0x20};
static const line_style light_style = {1.3, 0xFFE27AFF, 0x28};
static const line_style bone_style = {1.1, 0x7FE0FFFF, 0xB0};
static const line_style origin_rim_style = {8, 0x000000FF, 0xC0};
static const line_style origin_style = {5.5, OVERLAY_ACCENT, 0xC0};

#define BOUNDS_COLOR 0xD8DCE4C0U
#define JOINT_SIZE 4.5 /* In widths of a bone's lines. */

typedef void marker(const overlay_scene *self, const pen *tool);

/*
 * Draws symbols twice: faintly with no depth test, and then in full with one. The camera's clipping planes fit only the
 * meshes, so they are widened.
 */
static void draw_x_ray(const overlay_scene *self, marker *mark, line_style style)
{
    pen tool = self->pen;
    tool.width *= style.width;
    tool.near = self->given.view.camera.perspective ? tool.near / 64 : -INFINITY;
    tool.far = INFINITY;
    tool.depths = NULL;
    mark(self, &tool);
    overlay_paint(tool.buffer, (style.color & ~0xFFU) | style.hidden_alpha);
    tool.depths = self->pen.depths;
    mark(self, &tool);
    overlay_paint(tool.buffer, style.color);
}

/* The length in the world that covers so many pixels at a point. */
static double world_length(const pen *tool, vec3 at, double pixels)
{
    return pixels * tool->buffer->scale * pen_pixel_size(tool, at);
}

static void mark_box(const pen *tool, const affine *world, const box *bounds)
{
    pen local = pen_in(tool, world);
    for (unsigned corner = 0; corner < 8 && !box_is_empty(bounds); corner++)
        for (unsigned bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                pen_line(&local, box_corner(bounds, corner), box_corner(bounds, corner | bit));
}

/* Boxes are aligned with each object's own axes. Each instance of an instanced node gets its own box. */
void overlay_bounds(const overlay_scene *self)
{
    const prepared_scene *prepared = self->given.prepared;
    struct {
        const affine *world;
        box bounds;
    } *nodes = g_malloc0_n(prepared->scene->node_count, sizeof *nodes);
    for (unsigned i = 0; i < prepared->object_placements->len; i++) {
        const drw_instance *instance = &prepared->instances[i];
        const drw_mesh *mesh = instance->mesh;
        box local = {vec3_sub(mesh->center, mesh->extent), vec3_add(mesh->center, mesh->extent)};
        if (prepared->scene->nodes[instance->object].copies)
            mark_box(&self->pen, &instance->world, &local);
        else if (nodes[instance->object].world)
            box_add_box(&nodes[instance->object].bounds, &AFFINE_IDENTITY, &local);
        else {
            nodes[instance->object].world = &instance->world;
            nodes[instance->object].bounds = local;
        }
    }
    for (size_t i = 0; i < prepared->scene->node_count; i++)
        if (nodes[i].world)
            mark_box(&self->pen, nodes[i].world, &nodes[i].bounds);
    g_free(nodes);
    overlay_paint(self->given.buffer, BOUNDS_COLOR);
}

/* A pyramid with the frame's shape, and a triangle that points up. */
static void mark_camera(const pen *tool, const affine *pose, const scene_camera *lens)
{
    double size = world_length(tool, pose->origin, CAMERA_SIZE);
    double aspect = (double)rect_width(tool->buffer->frame) / rect_height(tool->buffer->frame);
    double depth = lens->perspective ? size / hypot(1, lens->half_height * aspect) : size;
    double top = lens->perspective ? lens->half_height * depth : size / 3;
    double right = top * aspect;
    pen local = pen_in(tool, pose);
    const vec3 corners[] = {{-right, top, -depth}, {right, top, -depth}, {right, -top, -depth}, {-right, -top, -depth}};
    const vec3 arrow[] = {{-top / 2, 1.15 * top, -depth}, {top / 2, 1.15 * top, -depth}, {0, 1.7 * top, -depth}};
    for (int i = 0; i < 4; i++) {
        pen_line(&local, corners[i], corners[(i + 1) % 4]);
        pen_line(&local, corners[i], lens->perspective ? (vec3){0, 0, 0} : (vec3){corners[i].x, corners[i].y, 0});
        pen_line(&local, arrow[i % 3], arrow[(i + 1) % 3]);
    }
}

static void mark_cameras(const overlay_scene *self, const pen *tool)
{
    const prepared_scene *prepared = self->given.prepared;
    for (int i = 0; i < (int)prepared->scene->node_count; i++) {
        const affine *node = &prepared->pose->world[i];
        affine pose = affine_look(node->origin, vec3_scale(node->z, -1), node->y);
        if (prepared->shown[i] && prepared->scene->nodes[i].camera >= 0 && i != prepared->camera)
            mark_camera(tool, &pose, &prepared->scene->cameras[prepared->scene->nodes[i].camera]);
    }
}

void overlay_cameras(const overlay_scene *self)
{
    draw_x_ray(self, mark_cameras, camera_style);
}

static vec3 point_on_circle(const affine *axes, vec3 center, double radius, double turns)
{
    return vec3_step(vec3_step(center, axes->x, radius * cos(2 * G_PI * turns)), axes->y,
                     radius * sin(2 * G_PI * turns));
}

static void mark_ring(const pen *tool, const affine *axes, vec3 center, double radius)
{
    for (int i = 0; i < RING_STEPS; i++)
        pen_line(tool, point_on_circle(axes, center, radius, (double)i / RING_STEPS),
                 point_on_circle(axes, center, radius, (i + 1.0) / RING_STEPS));
}

/* Every light is a ring that faces the camera. A sun also has rays and a beam, and a spot light has its cone. */
static void mark_light(const pen *tool, const affine *camera, const gesso_light *light)
{
    vec3 at = vec3_from_doubles(light->position);
    vec3 direction = vec3_from_floats(light->direction);
    double radius = world_length(tool, at, LAMP_SIZE);
    double beam = world_length(tool, at, BEAM_SIZE);
    mark_ring(tool, camera, at, radius);
    mark_ring(tool, camera, at, radius / 4);
    for (int i = 0; light->kind == GESSO_DIRECTIONAL && i < 8; i++)
        pen_line(tool, point_on_circle(camera, at, 1.4 * radius, i / 8.0),
                 point_on_circle(camera, at, 2 * radius, i / 8.0));
    if (light->kind == GESSO_DIRECTIONAL)
        pen_line(tool, at, vec3_step(at, direction, 1.5 * beam));
    if (light->kind != GESSO_SPOT)
        return;
    affine axes = affine_look(at, direction, (vec3){0, 1, 0});
    vec3 end = vec3_step(at, direction, beam * cosf(light->outer_angle));
    mark_ring(tool, &axes, end, beam * sinf(light->outer_angle));
    for (int i = 0; i < 4; i++)
        pen_line(tool, at, point_on_circle(&axes, end, beam * sinf(light->outer_angle), i / 4.0));
}

/* A rectangle or a disk is outlined at its true size, with a line on the side that shines. */
static void mark_area(const pen *tool, const prepared_light *each)
{
    const gesso_light *light = &each->light;
    vec3 at = vec3_from_doubles(light->position);
    vec3 direction = vec3_from_floats(light->direction);
    pen_line(tool, at, vec3_step(at, direction, world_length(tool, at, BEAM_SIZE)));
    if (each->shape == GESSO_DISK) {
        affine axes = affine_look(at, direction, (vec3){0, 1, 0});
        mark_ring(tool, &axes, at, light->radius);
        return;
    }
    affine axes = {vec3_from_floats(light->half_sides[0]), vec3_from_floats(light->half_sides[1]), direction, at};
    const vec3 corners[] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    for (int i = 0; i < 4; i++)
        pen_line(tool, affine_point(&axes, corners[i]), affine_point(&axes, corners[(i + 1) % 4]));
}

static void mark_lights(const overlay_scene *self, const pen *tool)
{
    const GArray *lights = self->given.prepared->lights;
    for (unsigned i = 0; i < lights->len; i++) {
        const prepared_light *each = &g_array_index(lights, prepared_light, i);
        if (each->node == LIGHT_OF_STUDIO)
            continue;
        mark_light(tool, &self->given.view.camera.pose, &each->light);
        if (each->shape == GESSO_RECT || each->shape == GESSO_DISK)
            mark_area(tool, each);
    }
}

void overlay_lights(const overlay_scene *self)
{
    draw_x_ray(self, mark_lights, light_style);
}

/* An octahedron that is thick near its head. */
static void mark_bone(const pen *tool, const affine *head, vec3 tail)
{
    vec3 along = vec3_sub(tail, head->origin);
    vec3 waist = vec3_step(head->origin, along, 0.15);
    affine axes = affine_look(head->origin, along, head->z);
    for (int i = 0; i < 4; i++) {
        vec3 corner = point_on_circle(&axes, waist, 0.1 * vec3_length(along), i / 4.0);
        pen_line(tool, head->origin, corner);
        pen_line(tool, corner, tail);
        pen_line(tool, corner, point_on_circle(&axes, waist, 0.1 * vec3_length(along), (i + 1) / 4.0));
    }
}

static void mark_bones(const overlay_scene *self, const pen *tool)
{
    const prepared_scene *prepared = self->given.prepared;
    const scene *source = prepared->scene;
    g_autofree bool *is_joint = g_new0(bool, source->node_count);
    for (const scene_skin *skin = source->skins; skin < source->skins + source->skin_count; skin++)
        for (size_t i = 0; i < skin->joint_count; i++)
            is_joint[skin->joints[i]] = prepared->shown[skin->joints[i]];
    pen dot = *tool;
    dot.width *= JOINT_SIZE;
    for (size_t i = 0; i < source->node_count; i++) {
        int parent = source->nodes[i].parent;
        if (is_joint[i])
            pen_dot(&dot, prepared->pose->world[i].origin);
        if (is_joint[i] && parent >= 0 && is_joint[parent])
            mark_bone(tool, &prepared->pose->world[parent], prepared->pose->world[i].origin);
    }
}

void overlay_bones(const overlay_scene *self)
{
    draw_x_ray(self, mark_bones, bone_style);
}

static void mark_origins(const overlay_scene *self, const pen *tool)
{
    const prepared_scene *prepared = self->given.prepared;
    for (size_t i = 0; i < prepared->scene->node_count; i++)
        if (self->selected[i] && prepared->shown[i] && prepared->scene->nodes[i].mesh >= 0)
            pen_dot(tool, prepared->pose->world[i].origin);
}

void overlay_origins(const overlay_scene *self)
{
    draw_x_ray(self, mark_origins, origin_rim_style);
    draw_x_ray(self, mark_origins, origin_style);
}
