#include "drw/lighting.h"

#include "drw/shadows.h"

#include <string.h>

enum {
    MOST_LIGHTS = 1024,
    MOST_VIEWS = 256,
    LARGEST_TILE = 2048,
    LARGEST_ATLAS = 4096,
    CASCADES = 2,
    CASCADE_RATIO = 4
};

#define WIDEST_SPOT 1.05 /* The half angle that one view can cover well, in radians. */
#define FILTER_ROOM 1.03 /* A view is this much wider than it must be. */

const gesso_variable drw_lighting_inputs[] = {{"gesso_light_table", GESSO_IMAGE, GESSO_NEAREST},
                                              {"gesso_shadow_atlas", GESSO_IMAGE, GESSO_NEAREST}};

/* The table's rows, as lighting.glsl reads them: the header, each light, and each view. */
typedef union {
    struct {
        float ambient[3], count;
    } header;
    struct {
        float position[3], is_sun;
        float direction[3], range;
        float color[3], first_view;
        float cos_outer, cone_scale, radius, view_count;
    } light;
    struct {
        float image_from_render[4][4];
        float corner[2], side, texel; /* A texel's size in metres, at a distance of 1 if there is perspective. */
    } view;
} table_row;

struct drw_lighting {
    drw_device *device;
    drw_texture *table, *atlas;
    drw_shadows *shadows;
    vec3 origin; /* That the shadows were drawn for. */
};

drw_lighting *drw_lighting_new(drw_device *device)
{
    return g_memdup2(&(drw_lighting){device}, sizeof(drw_lighting));
}

static void free_atlas(drw_lighting *self)
{
    g_clear_pointer(&self->shadows, drw_shadows_free);
    drw_texture_free(self->device, g_steal_pointer(&self->atlas));
}

void drw_lighting_free(drw_lighting *self)
{
    free_atlas(self);
    drw_texture_free(self->device, self->table);
    g_free(self);
}

/* The scene's sphere, in render space. */
typedef struct {
    vec3 center;
    double radius;
} sphere;

static void add_view(GArray *views, affine pose, bool perspective, double half_side, double near, double far)
{
    drw_shadow_view view = {{pose, perspective, -half_side, half_side, -half_side, half_side, near, far}};
    g_array_append_val(views, view);
}

static affine look_along(vec3 origin, vec3 forward)
{
    return affine_look(origin, forward, fabs(forward.y) < 0.9 ? (vec3){0, 1, 0} : (vec3){1, 0, 0});
}

/* A cascade moves by steps that are whole texels of any tile, so that its edges do not crawl. */
static void add_sun_views(GArray *views, vec3 direction, sphere scene, const drw_canvas *canvas)
{
    enum { STEPS = 64 };
    affine pose = look_along((vec3){0}, direction);
    for (int level = CASCADES; level >= 0; level--) {
        double radius = exp2(ceil(4 * log2(scene.radius * FILTER_ROOM)) / 4) / pow(CASCADE_RATIO, level);
        vec3 center = level ? vec3_scale(canvas->view.camera.pose.z, -radius / 2) : scene.center;
        if (vec3_length(vec3_sub(center, scene.center)) > scene.radius + radius / 2)
            continue;
        vec3 local = affine_pull_back(&pose, vec3_add(center, canvas->origin));
        double step = radius / STEPS,
               behind = vec3_dot(vec3_add(scene.center, canvas->origin), pose.z) + 2 * scene.radius;
        affine placed = pose;
        placed.origin = vec3_sub(
            affine_direction(&pose, (vec3){round(local.x / step) * step, round(local.y / step) * step, behind}),
            canvas->origin);
        add_view(views, placed, false, radius, 0, 4 * scene.radius);
    }
}

static void add_lamp_views(GArray *views, const gesso_light *light, vec3 position, sphere scene)
{
    double near = MIN(scene.radius * 1e-3, 0.02);
    if (light->kind == GESSO_SPOT && light->outer_angle <= WIDEST_SPOT) {
        add_view(views, look_along(position, vec3_from_floats(light->direction)), true,
                 MAX(tanf(light->outer_angle), 1e-3) * FILTER_ROOM, near, INFINITY);
        return;
    }
    for (int face = 0; face < 6; face++)
        add_view(
            views,
            look_along(position, vec3_scale((vec3){face / 2 == 0, face / 2 == 1, face / 2 == 2}, face % 2 ? -1 : 1)),
            true, FILTER_ROOM, near, INFINITY);
}

static table_row describe_light(const gesso_light *light, vec3 position)
{
    float cos_outer = cosf(light->outer_angle);
    table_row row = {
        .light = {.is_sun = (float)(light->kind == GESSO_DIRECTIONAL),
                  .range = light->range,
                  .cos_outer = light->kind == GESSO_SPOT ? cos_outer : -2.0F,
                  .cone_scale = light->kind == GESSO_SPOT ? 1 / MAX(cosf(light->inner_angle) - cos_outer, 1e-3F) : 1,
                  .radius = light->radius}};
    vec3_to_floats(position, row.light.position);
    memcpy(row.light.direction, light->direction, sizeof light->direction);
    memcpy(row.light.color, light->color, sizeof light->color);
    return row;
}

/* Gives each view its tile and its row, and returns the atlas's side. */
static int lay_out(GArray *views, GArray *rows)
{
    int columns = (int)ceil(sqrt(MAX(views->len, 1))), side = views->len ? LARGEST_TILE : 1;
    while (columns * side > LARGEST_ATLAS)
        side /= 2;
    for (int i = 0; i < (int)views->len; i++) {
        drw_shadow_view *each = &g_array_index(views, drw_shadow_view, i);
        each->tile = rect_move((rect){0, 0, side, side}, i % columns * side, i / columns * side);
        table_row row = {.view = {.corner = {(float)each->tile.x0, (float)each->tile.y0},
                                  .side = (float)side,
                                  .texel = (float)(2 * each->camera.top / side)}};
        drw_view view = drw_view_new(&each->camera, side, side);
        drw_view_image_matrix(&view, row.view.image_from_render);
        g_array_append_val(rows, row);
    }
    return columns * side;
}

static bool draw_shadows(drw_lighting *self, drw_canvas *canvas, const GArray *views, int side, GError **error)
{
    if (self->atlas && self->atlas->width != side)
        free_atlas(self);
    if (!self->atlas)
        self->atlas = drw_texture_new(self->device, GESSO_DEPTH, side, side);
    if (vec3_length(vec3_sub(self->origin, canvas->origin)) > 0)
        g_clear_pointer(&self->shadows, drw_shadows_free);
    if (!self->shadows)
        self->shadows = drw_shadows_new(self->atlas);
    self->origin = canvas->origin;
    drw_shadows_update(self->shadows, canvas, canvas->origin, false, views, error);
    return !*error;
}

bool drw_lighting_update(drw_lighting *self, drw_canvas *canvas, const drw_lighting_desc *desc, GError **error)
{
    size_t count = MIN(desc->count, MOST_LIGHTS);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(table_row));
    g_autoptr(GArray) views = g_array_new(false, false, sizeof(drw_shadow_view));
    table_row header = {.header = {{desc->ambient[0], desc->ambient[1], desc->ambient[2]}, (float)count}};
    g_array_append_val(rows, header);
    sphere scene = {0};
    if (!box_is_empty(&desc->bounds))
        scene = (sphere){vec3_sub(box_center(&desc->bounds), canvas->origin), vec3_length(box_extent(&desc->bounds))};
    for (const gesso_light *light = desc->lights; count > 0; light++, count--) {
        vec3 position = vec3_sub(vec3_from_doubles(light->position), canvas->origin);
        unsigned first = views->len;
        bool casts = light->shadow && scene.radius > 0 && views->len + 6 <= MOST_VIEWS;
        if (casts && light->kind == GESSO_DIRECTIONAL)
            add_sun_views(views, vec3_from_floats(light->direction), scene, canvas);
        else if (casts)
            add_lamp_views(views, light, position, scene);
        table_row row = describe_light(light, position);
        row.light.first_view = 1 + header.header.count + (float)first;
        row.light.view_count = (float)(views->len - first);
        g_array_append_val(rows, row);
    }
    int side = lay_out(views, rows);
    drw_texture_free(self->device, self->table);
    self->table = self->device->backend->texture_new(
        self->device, &(drw_texture){GESSO_RGBA32F, sizeof(table_row) / sizeof(float[4]), (int)rows->len}, rows->data);
    return draw_shadows(self, canvas, views, side, error);
}

void drw_lighting_bind(const drw_lighting *self, drw_input inputs[DRW_LIGHTING_INPUTS])
{
    inputs[0].texture = self->table;
    inputs[1].texture = self->atlas;
}
