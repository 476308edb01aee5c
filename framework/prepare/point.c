/* It rebuilds each point as drw/shaders/surface.glsl does, and tests/material_agreement.c holds the two together. */
#include "framework/prepare/point.h"

#include "base/lanes.h"

#include <half.h>
#include <string.h>

/* Its corners and normals are as the mesh stores them. */
typedef struct {
    const gesso_hit *hit;
    const drw_instance *instance;
    const placed_instance *placed;
    const uint32_t *indices;
    uint32_t line[3]; /* The indices of a line, as a triangle whose last two corners are its end. */
    quad corners[3], normals[3];
    quad edges[2], face_normal; /* In the world. */
    float side;                 /* -1 if the ray meets its back. */
} triangle;

/* Three of them at once. */
static inline void unpack_normals(uint32_t a, uint32_t b, uint32_t c, quad normals[3])
{
    int_quad bits = {(int32_t)a, (int32_t)b, (int32_t)c}, low = ((bits & 0xFFFF) ^ 0x8000) - 0x8000;
    quad x = __builtin_convertvector(low, quad), y = __builtin_convertvector(bits >> 16, quad),
         z = 32767 - quad_abs(x) - quad_abs(y), fold = quad_select(z < 0, z, quad_of(0));
    x += quad_select(x < 0, -fold, fold);
    y += quad_select(y < 0, -fold, fold);
    quad lengths = x * x + y * y + z * z;
    for (int i = 0; i < 4; i++)
        lengths[i] = sqrtf(lengths[i]);
    quad scale = quad_select(bits == (int32_t)DRW_NO_NORMAL, quad_of(0), 1 / lengths);
    x *= scale;
    y *= scale;
    z *= scale;
    for (int i = 0; i < 3; i++)
        normals[i] = (quad){x[i], y[i], z[i]};
}

static inline void load_corners(triangle *self, const drw_vertex *vertices)
{
    for (int i = 0; i < 3; i++) {
        memcpy(&self->corners[i], &vertices[self->indices[i]], sizeof(quad));
        self->corners[i] = quad_select((int_quad){-1, -1, -1}, self->corners[i], quad_of(0));
    }
    unpack_normals(vertices[self->indices[0]].normal, vertices[self->indices[1]].normal,
                   vertices[self->indices[2]].normal, self->normals);
}

static void blend(quad *values, const quad *others, size_t count, float along)
{
    for (size_t i = 0; i < count; i++)
        values[i] += (others[i] - values[i]) * along;
}

__attribute__((noinline)) static void load_moving(triangle *self, const prepared_scene *prepared,
                                                  placed_instance *between)
{
    const gesso_hit *hit = self->hit;
    float place = (hit->shutter > 0 ? MIN(hit->shutter, 1) : 0) * (float)(prepared->step_count - 1);
    int step = MIN((int)place, prepared->step_count - 2);
    float along = place - (float)step;
    const placed_instance *next = &prepared->steps[step + 1].instances[hit->instance];
    *between = prepared->steps[step].instances[hit->instance];
    triangle later = {.indices = self->indices};
    load_corners(self, between->vertices);
    load_corners(&later, next->vertices);
    blend(self->corners, later.corners, 3, along);
    blend(self->normals, later.normals, 3, along);
    blend(between->axes, next->axes, 3, along);
    blend(between->normal_axes, next->normal_axes, 3, along);
    blend(&between->center, &next->center, 1, along);
    between->origin = vec3_step(between->origin, vec3_sub(next->origin, between->origin), along);
    self->placed = between;
}

static inline quad weights_of(const gesso_hit *hit)
{
    return (quad){1 - hit->weights[0] - hit->weights[1], hit->weights[0], hit->weights[1]};
}

static inline quad direction_of(const gesso_hit *hit)
{
    return (quad){hit->direction[0], hit->direction[1], hit->direction[2]};
}

/* Hanika, "Hacking the Shadow Terminator", 2021. */
static inline quad find_lift(const triangle *self, quad stored, quad weights)
{
    quad lift = {0};
    for (int i = 0; i < 3; i++) {
        float height = quad_dot(self->corners[i] - stored, self->normals[i]) * self->side;
        lift += self->normals[i] * ((height > 0 ? height : 0) * weights[i]);
    }
    return quad_mix(self->placed->axes, lift) * self->side;
}

static inline void find_face(triangle *self, gesso_point *point)
{
    const placed_instance *placed = self->placed;
    float scale = 1 / (placed->size + 1e-30F); /* So that squares neither overflow nor vanish. */
    for (int i = 0; i < 2; i++)
        self->edges[i] = quad_mix(placed->axes, self->corners[i + 1] - self->corners[0]);
    quad face = quad_cross(self->edges[0] * scale, self->edges[1] * scale) * placed->handedness;
    float twice_area = sqrtf(quad_dot(face, face) + 1e-37F);
    if (self->indices == self->line)
        face = direction_of(self->hit) * -twice_area;
    self->side = copysignf(1, 0 - quad_dot(face, direction_of(self->hit)));
    self->face_normal = face * (self->side / twice_area);
    memcpy(point->face_normal, &self->face_normal, sizeof point->face_normal);
    point->area = 0.5F * twice_area * placed->size * placed->size;
    point->size = placed->size;
    point->front = self->side > 0;
}

static inline void find_position(const triangle *self, gesso_point *point)
{
    quad weights = weights_of(self->hit), stored = quad_mix(self->corners, weights),
         offset = quad_mix(self->placed->axes, stored), lift = find_lift(self, stored, weights);
    vec3_to_doubles(vec3_add(self->placed->origin, (vec3){offset[0], offset[1], offset[2]}), point->position);
    memcpy(point->lift, &lift, sizeof point->lift);
}

static inline const drw_attributes *attributes_of(const triangle *self, int corner)
{
    return drw_mesh_attributes(self->instance->mesh, self->indices[corner]);
}

static inline void load_uvs(const triangle *self, int set, quad uvs[3])
{
    for (int i = 0; i < 3; i++)
        uvs[i] = set < self->instance->mesh->attribute_texels
                     ? (quad){attributes_of(self, i)[set].uv[0], attributes_of(self, i)[set].uv[1]}
                     : quad_of(0);
}

static quad find_vertex_color(const triangle *self, quad weights)
{
    quad colors[3];
    for (int i = 0; i < 12; i++)
        colors[i / 4][i % 4] =
            attributes_of(self, i / 4) ? imath_half_to_float(attributes_of(self, i / 4)->color[i % 4]) : 1;
    return quad_mix(colors, weights);
}

static inline void find_tangents(const triangle *self, quad weights, quad *values)
{
    quad uvs[3], given[3], along;
    load_uvs(self, 0, uvs);
    quad to_second = uvs[0] - uvs[2], to_third = uvs[1] - uvs[2]; /* From the provoking corner. */
    bool mirrored = to_second[0] * to_third[1] > to_second[1] * to_third[0];
    float turn = mirrored ? -1 : 1;
    uint32_t last =
        self->instance->mesh->attribute_texels == 2 ? attributes_of(self, 2)[1].tangents[mirrored] : DRW_NO_NORMAL;
    if (last != DRW_NO_NORMAL) {
        unpack_normals(attributes_of(self, 0)[1].tangents[mirrored], attributes_of(self, 1)[1].tangents[mirrored], last,
                       given);
        along = quad_mix(self->placed->axes, quad_mix(given, weights));
        turn = last & 1 ? -1 : 1;
    } else {
        along = (self->edges[1] * (uvs[1] - uvs[0])[1] - self->edges[0] * (uvs[2] - uvs[0])[1]) * turn;
    }
    values[GEOMETRY_TANGENT] = quad_unit(along) * self->side;
    values[POINT_BITANGENT] =
        quad_cross(values[GEOMETRY_NORMAL], values[GEOMETRY_TANGENT]) * (turn * self->placed->handedness * self->side);
}

/* Those that differ between the point and its neighbours. */
static inline void find_coordinates(const triangle *self, quad weights, uint32_t reads, quad *values)
{
    quad stored = quad_mix(self->corners, weights), uvs[3];
    if (reads & 1U << GEOMETRY_POSITION)
        values[GEOMETRY_POSITION] = quad_from_vec3(self->placed->origin) + quad_mix(self->placed->axes, stored);
    values[GEOMETRY_LOCAL] = stored + self->placed->center;
    for (int set = 0; set < 2; set++) {
        if (reads & 1U << (GEOMETRY_UV + set)) {
            load_uvs(self, set, uvs);
            values[GEOMETRY_UV + set] = quad_mix(uvs, weights);
        }
    }
}

/* Two steps of the ray's width along the triangle, at right angles, but none so short that floats lose it. */
__attribute__((noinline)) static void find_nearby(const triangle *self, uint32_t reads, graph_point *point)
{
    const gesso_hit *hit = self->hit;
    quad here =
        quad_from_vec3(self->placed->origin) + quad_mix(self->placed->axes, quad_mix(self->corners, weights_of(hit)));
    float length = MAX(hit->width, 2e-5F * (sqrtf(quad_dot(here, here)) + self->placed->size)),
          first = sqrtf(quad_dot(self->edges[0], self->edges[0])) + 1e-30F,
          lean = quad_dot(self->edges[0] / first, self->edges[1]) / first;
    quad upright = self->edges[1] - self->edges[0] * lean;
    const quad steps[POINT_PLACES] = {[POINT_ACROSS] = (quad){-1, 1, 0} * (length / first),
                                      [POINT_DOWN] = (quad){lean - 1, -lean, 1} *
                                                     (length / (sqrtf(quad_dot(upright, upright)) + 1e-30F))};
    for (int place = POINT_ACROSS; place < POINT_PLACES; place++) {
        memcpy(point->at[place], point->at[POINT_HERE], sizeof point->at[place]);
        find_coordinates(self, weights_of(hit) + steps[place], reads, point->at[place]);
    }
}

/* The same for a program that needs only texture coordinates there. Its steps are the axes of the ray's footprint. */
static inline void find_footprint(const triangle *self, uint32_t reads, graph_point *point)
{
    const float min_cosine = 1.0F / 32;
    quad normal = self->face_normal;
    quad across = quad_cross(normal, direction_of(self->hit));
    across = quad_unit(quad_dot(across, across) > 1e-6F ? across : self->edges[0]) * self->hit->width;
    quad down = quad_cross(normal, across) / MAX(-quad_dot(normal, direction_of(self->hit)), min_cosine);

    /* The gradients of the second and third barycentric weights. */
    float inverse_area = 1 / quad_dot(quad_cross(self->edges[0], self->edges[1]), normal);
    quad second = quad_cross(self->edges[1], normal) * inverse_area;
    quad third = quad_cross(normal, self->edges[0]) * inverse_area;
    for (int set = 0; set < 2; set++) {
        if (!(reads & 1U << (GEOMETRY_UV + set)))
            continue;
        quad uvs[3];
        load_uvs(self, set, uvs);
        quad here = point->at[POINT_HERE][GEOMETRY_UV + set];
        uvs[1] -= uvs[0];
        uvs[2] -= uvs[0];
        point->at[POINT_ACROSS][GEOMETRY_UV + set] =
            here + uvs[1] * quad_dot(second, across) + uvs[2] * quad_dot(third, across);
        point->at[POINT_DOWN][GEOMETRY_UV + set] =
            here + uvs[1] * quad_dot(second, down) + uvs[2] * quad_dot(third, down);
    }
}

static inline void find_normals(const triangle *self, quad *values)
{
    quad given = quad_mix(self->normals, weights_of(self->hit));
    values[GEOMETRY_FACE_NORMAL] = self->face_normal;
    values[GEOMETRY_NORMAL] = quad_dot(given, given) > 1e-12F
                                  ? quad_unit(quad_mix(self->placed->normal_axes, given)) * self->side
                                  : self->face_normal;
}

/* All but the normals and tangents. */
static inline void find_values(const triangle *self, uint32_t reads, quad *values)
{
    quad weights = weights_of(self->hit);
    values[GEOMETRY_TO_EYE] = -direction_of(self->hit);
    values[GEOMETRY_BACKFACING] = quad_of((float)(self->side < 0));
    values[GEOMETRY_RANDOM] = (quad)(int_quad){(int32_t)self->instance->object};
    values[GEOMETRY_TIME] = quad_of(self->hit->time);
    find_coordinates(self, weights, reads, values);
    if (reads & 1U << POINT_VERTEX_COLOR)
        values[POINT_VERTEX_COLOR] = find_vertex_color(self, weights);
}

static inline void start_triangle(triangle *self, const prepared_scene *prepared, const gesso_hit *hit)
{
    self->hit = hit;
    self->instance = &prepared->instances[hit->instance];
    self->placed = &prepared->now.instances[hit->instance];
    if (self->instance->mesh->indices) {
        self->indices = self->instance->mesh->indices + 3 * (size_t)hit->triangle;
    } else {
        self->line[0] = 2 * hit->triangle;
        self->line[1] = self->line[0] + 1;
        self->line[2] = self->line[0] + 1;
        self->indices = self->line;
    }
    __builtin_prefetch(self->indices);
}

static inline void fetch_corners(const triangle *self)
{
    for (int i = 0; i < 3; i++) {
        __builtin_prefetch(&self->placed->vertices[self->indices[i]]);
        __builtin_prefetch(attributes_of(self, i));
    }
}

/* For triangles that share a program. */
static inline void find_inputs(const graph_program *program, uint32_t reads, const triangle *const *triangles,
                               graph_point *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        find_normals(triangles[i], values[i].at[POINT_HERE]);
    for (size_t i = 0; i < count && reads != 1U << GEOMETRY_NORMAL; i++)
        find_values(triangles[i], reads, values[i].at[POINT_HERE]);
    for (size_t i = 0; i < count && reads & 1U << GEOMETRY_TANGENT; i++)
        find_tangents(triangles[i], weights_of(triangles[i]->hit), values[i].at[POINT_HERE]);
    bool only_uvs_nearby = !(program->reads_nearby & ~(1U << GEOMETRY_UV | 1U << GEOMETRY_SECOND_UV));
    for (size_t i = 0; i < count && program->reads_nearby; i++) {
        if (only_uvs_nearby)
            find_footprint(triangles[i], program->reads_nearby, &values[i]);
        else
            find_nearby(triangles[i], reads, &values[i]);
    }
}

static inline void find_each_material(const prepared_scene *self, const triangle *found, size_t count,
                                      gesso_material_part part, gesso_material *materials)
{
    for (uint64_t left = (1ULL << count) - 1; left;) {
        uint32_t material = found[__builtin_ctzll(left)].instance->material;
        const triangle *alike[PREPARED_MOST_POINTS];
        void *results[PREPARED_MOST_POINTS];
        size_t taken = 0;
        for (uint64_t unseen = left; unseen; unseen &= unseen - 1) {
            int i = __builtin_ctzll(unseen);
            uint64_t is_alike = found[i].instance->material == material;
            alike[taken] = &found[i];
            results[taken] = &materials[i];
            taken += is_alike;
            left ^= is_alike << i;
        }
        const graph_program *program = self->materials->programs[material][part];
        graph_point values[PREPARED_MOST_POINTS];
        find_inputs(program, program->reads, alike, values, taken);
        graph_program_run(program, values, results, taken);
    }
    for (size_t i = 0; i < count; i++)
        if (prepared_is_opaque(self, found[i].instance))
            materials[i].alpha = 1;
}

/* Each step waits long for memory or for a square root, so all the hits take it together. */
VECTORIZED void prepared_points(const prepared_scene *self, const gesso_hit *hits, size_t count,
                                gesso_material_part part, gesso_point *points, gesso_material *materials)
{
    triangle found[PREPARED_MOST_POINTS];
    placed_instance between[PREPARED_MOST_POINTS];
    for (size_t i = 0; i < count; i++)
        start_triangle(&found[i], self, &hits[i]);
    for (size_t i = 0; i < count; i++)
        fetch_corners(&found[i]);
    for (size_t i = 0; i < count; i++) {
        if (self->step_count > 1 && found[i].instance->animated)
            load_moving(&found[i], self, &between[i]);
        else
            load_corners(&found[i], found[i].placed->vertices);
    }
    for (size_t i = 0; i < count; i++)
        find_face(&found[i], &points[i]);
    for (size_t i = 0; i < count; i++)
        find_position(&found[i], &points[i]);
    if (materials)
        find_each_material(self, found, count, part, materials);
}

/* Turns a direction about the normal, from the tangent towards the bitangent. */
static void turn_along_surface(const quad *values, float degrees, float direction[3])
{
    quad normal = values[GEOMETRY_NORMAL];
    float handedness = copysignf(1, quad_dot(quad_cross(normal, values[GEOMETRY_TANGENT]), values[POINT_BITANGENT]));
    float angle = degrees * (float)(G_PI / 180) * handedness;
    quad given = {direction[0], direction[1], direction[2]};
    quad turned = given * cosf(angle) + quad_cross(normal, given) * sinf(angle);
    memcpy(direction, &turned, sizeof(float[3]));
}

gesso_material_extras prepared_extras(const prepared_scene *self, const gesso_hit *hit)
{
    const graph_program *program = self->materials->extras_programs[self->instances[hit->instance].material];
    if (!program)
        return (gesso_material_extras){0};
    triangle found;
    placed_instance between;
    gesso_point point;
    start_triangle(&found, self, hit);
    if (self->step_count > 1 && found.instance->animated)
        load_moving(&found, self, &between);
    else
        load_corners(&found, found.placed->vertices);
    find_face(&found, &point);

    graph_point values;
    graph_extras result;
    find_inputs(program, program->reads | 1U << GEOMETRY_TANGENT, (const triangle *[]){&found}, &values, 1);
    graph_program_run(program, &values, (void *[]){&result}, 1);
    if (result.anisotropy_rotation != 0)
        turn_along_surface(values.at[POINT_HERE], result.anisotropy_rotation, result.extras.anisotropy_direction);
    return result.extras;
}

void prepared_point_values(const prepared_scene *self, const gesso_hit *hit, uint32_t reads, gesso_point *point,
                           graph_point *values)
{
    triangle found;
    start_triangle(&found, self, hit);
    load_corners(&found, found.placed->vertices);
    find_face(&found, point);
    find_position(&found, point);
    find_normals(&found, values->at[POINT_HERE]);
    find_values(&found, reads, values->at[POINT_HERE]);
}
