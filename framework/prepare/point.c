/*
 * It rebuilds each point as drw/shaders/surface.glsl does, and tests/material_agreement.c holds the two together.
 * The hits are sorted by material. Their geometry is found a vector of lanes at a time, and then each material's
 * program runs once.
 */
#include "framework/prepare/point.h"

#include "framework/prepare/triangles.h"

#include <half.h>

#define READS(value) (1U << (value))

/* The hits of one call, in the order in which they are treated. */
typedef struct {
    const prepared_scene *prepared;
    bool follows_motion;
    size_t count;
    const gesso_hit *hits[PREPARED_MOST_POINTS];
    gesso_point *points[PREPARED_MOST_POINTS];

    /* What each hit's program reads, as graph_program has it. */
    uint32_t reads[PREPARED_MOST_POINTS], reads_nearby[PREPARED_MOST_POINTS];
} hit_list;

/* What changes while the shutter is open. The corners and their normals are as the mesh stores them. */
typedef struct {
    floats3 corners[3], normals[3];
    floats3 axes[3], center;
    floats axis_scale;
} pose_lanes;

/* One hit in each lane. Lanes past the end of the list repeat its last. */
typedef struct {
    const hit_list *list;
    size_t first, count; /* In that list. */
    const void *hits[LANES];
    uint32_t reads, reads_nearby; /* Of any lane. */

    triangle_lanes triangles;
    pose_lanes pose;
    vec3 origins[LANES];
    floats size, handedness;

    floats3 weights, direction;
    floats width;
    floats3 edges[2], face_normal, normal; /* In the world. */
    floats side;                           /* -1 if the ray meets the back. */
} hit_lanes;

WIDE void load_pose(pose_lanes *pose, const placed_lanes *placed)
{
    for (int i = 0; i < 3; i++) {
        floats4 vertex = gather4(placed->vertices[i], 0);
        pose->corners[i] = vertex.xyz;
        pose->normals[i] = unpack_directions((ints)vertex.w);
    }
    placed_axes(placed, pose->axes);
    floats4 center_and_scale = gather4(placed->instances, offsetof(placed_instance, center));
    pose->center = center_and_scale.xyz;
    pose->axis_scale = center_and_scale.w;
}

/* Blends the two steps of motion around each hit's moment. */
WIDE void load_moving_pose(hit_lanes *self)
{
    const prepared_scene *prepared = self->list->prepared;
    placed_lanes earlier, later;
    floats along = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        const gesso_hit *hit = self->hits[lane];
        float place = (hit->shutter > 0 ? MIN(hit->shutter, 1) : 0) * (float)(prepared->step_count - 1);
        int step = MIN((int)place, prepared->step_count - 2);
        bool moves = prepared->instances[hit->instance].animated;
        const placed_instance *from = &(moves ? &prepared->steps[step] : &prepared->now)->instances[hit->instance];
        const placed_instance *to = moves ? &prepared->steps[step + 1].instances[hit->instance] : from;
        triangles_place(&self->triangles, lane, from, &earlier);
        triangles_place(&self->triangles, lane, to, &later);
        along[lane] = place - (float)step;
        self->origins[lane] = vec3_step(from->origin, vec3_sub(to->origin, from->origin), along[lane]);
        self->size[lane] = from->size;
        self->handedness[lane] = from->handedness;
    }
    pose_lanes next;
    load_pose(&self->pose, &earlier);
    load_pose(&next, &later);
    floats *numbers = (floats *)&self->pose;
    for (size_t i = 0; i < sizeof next / sizeof *numbers; i++)
        numbers[i] += (((const floats *)&next)[i] - numbers[i]) * along;
}

WIDE void load_hits(hit_lanes *self)
{
    const hit_list *list = self->list;
    const prepared_scene *prepared = list->prepared;
    placed_lanes placed;
    bool any_moves = false;
    self->reads = 0;
    self->reads_nearby = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t index = self->first + MIN(lane, self->count - 1);
        const gesso_hit *hit = list->hits[index];
        const placed_instance *now = &prepared->now.instances[hit->instance];
        self->hits[lane] = hit;
        self->reads |= list->reads[index];
        self->reads_nearby |= list->reads_nearby[index];
        triangles_choose(&self->triangles, lane, prepared->instances[hit->instance].mesh, hit->triangle);
        triangles_place(&self->triangles, lane, now, &placed);
        self->origins[lane] = now->origin;
        self->size[lane] = now->size;
        self->handedness[lane] = now->handedness;
        any_moves |= prepared->instances[hit->instance].animated;
    }
    floats3 given = gather4(self->hits, offsetof(gesso_hit, weights)).xyz;
    floats4 ray = gather4(self->hits, offsetof(gesso_hit, direction));
    self->weights = (floats3){1 - given.x - given.y, given.x, given.y};
    self->direction = ray.xyz;
    self->width = ray.w;
    if (any_moves && list->follows_motion)
        load_moving_pose(self);
    else
        load_pose(&self->pose, &placed);
}

/* Returns the triangle's area. */
WIDE floats find_face(hit_lanes *self)
{
    const pose_lanes *pose = &self->pose;
    floats scale = 1 / (self->size + 1e-30F); /* So that squares neither overflow nor vanish. */
    for (int i = 0; i < 2; i++)
        self->edges[i] = mix3(pose->axes, sub3(pose->corners[i + 1], pose->corners[0]));
    floats3 face = scale3(cross3(scale3(self->edges[0], scale), scale3(self->edges[1], scale)), self->handedness);
    floats twice_area = floats_sqrt(dot3(face, face) + 1e-37F);
    face = select3(self->triangles.is_line, scale3(self->direction, -twice_area), face);
    self->side = with_sign(floats_of(1), 0 - dot3(face, self->direction));
    self->face_normal = scale3(face, self->side / twice_area);
    return 0.5F * twice_area * self->size * self->size;
}

/* Hanika, "Hacking the Shadow Terminator", 2021. */
WIDE floats3 find_lift(const hit_lanes *self, floats3 stored)
{
    const pose_lanes *pose = &self->pose;
    floats heights[3];
    for (int i = 0; i < 3; i++)
        heights[i] = at_least(dot3(sub3(pose->corners[i], stored), pose->normals[i]) * self->side, 0);
    floats3 lift = mix3(pose->normals, mul3((floats3){heights[0], heights[1], heights[2]}, self->weights));
    return scale3(mix3(pose->axes, lift), self->side);
}

WIDE void find_points(hit_lanes *self)
{
    floats area = find_face(self);
    floats3 stored = mix3(self->pose.corners, self->weights);
    floats3 lift = find_lift(self, stored);
    quad offsets[LANES], first_fields[LANES], second_fields[LANES];
    store3(offsets, mix3(self->pose.axes, stored));
    store4(first_fields, (floats4){self->face_normal, lift.x});
    store4(second_fields, (floats4){{lift.y, lift.z, area}, self->size});
    G_STATIC_ASSERT(offsetof(gesso_point, front) == offsetof(gesso_point, face_normal) + 2 * sizeof(quad));
    for (size_t lane = 0; lane < self->count; lane++) {
        gesso_point *point = self->list->points[self->first + lane];
        char *fields = (char *)point + offsetof(gesso_point, face_normal);
        quad offset = offsets[lane];
        vec3_to_doubles(vec3_add(self->origins[lane], (vec3){offset[0], offset[1], offset[2]}), point->position);
        memcpy(fields, &first_fields[lane], sizeof(quad));
        memcpy(fields + sizeof(quad), &second_fields[lane], sizeof(quad));
        point->front = self->side[lane] > 0;
    }
}

/* One of the two drw_attributes of each corner. A mesh that lacks it has zeros for a uv, and no tangents. */
typedef struct {
    floats3 uvs[3];
    ints tangents[3][2];
} attribute_lanes;

WIDE void load_attributes(const hit_lanes *self, int texel, attribute_lanes *found)
{
    static const drw_attributes missing = {.tangents = {DRW_NO_NORMAL, DRW_NO_NORMAL}};
    const void *items[3][LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const drw_mesh *mesh = self->triangles.meshes[lane];
        for (int i = 0; i < 3; i++)
            items[i][lane] = texel < mesh->attribute_texels
                                 ? drw_mesh_attributes(mesh, self->triangles.indices[i][lane]) + texel
                                 : &missing;
    }
    for (int i = 0; i < 3; i++) {
        floats4 words = gather4(items[i], 0);
        found->uvs[i] = (floats3){words.xyz.x, words.xyz.y};
        found->tangents[i][0] = (ints)words.xyz.z;
        found->tangents[i][1] = (ints)words.w;
    }
}

static quad find_vertex_color(const hit_lanes *self, size_t lane)
{
    quad colors[3];
    for (int i = 0; i < 3; i++) {
        const drw_attributes *own = drw_mesh_attributes(self->triangles.meshes[lane], self->triangles.indices[i][lane]);
        for (int channel = 0; channel < 4; channel++)
            colors[i][channel] = own ? imath_half_to_float(own->color[channel]) : 1;
    }
    return quad_mix(colors, (quad){self->weights.x[lane], self->weights.y[lane], self->weights.z[lane]});
}

WIDE void store_value(const hit_lanes *self, graph_points *values, int place, int index, floats3 value)
{
    store3(&values->at[place][index][self->first], value);
}

/* A corner has one tangent for triangles whose texture is mirrored, and one for the others. */
WIDE void find_tangents(const hit_lanes *self, const attribute_lanes attributes[2], graph_points *values)
{
    const floats3 *uvs = attributes[0].uvs;
    floats3 to_second = sub3(uvs[0], uvs[2]); /* From the provoking corner. */
    floats3 to_third = sub3(uvs[1], uvs[2]);
    ints is_mirrored = to_second.x * to_third.y > to_second.y * to_third.x;
    floats turn = floats_select(is_mirrored, floats_of(-1), floats_of(1));
    floats3 derived = sub3(scale3(self->edges[1], uvs[1].y - uvs[0].y), scale3(self->edges[0], uvs[2].y - uvs[0].y));

    floats3 given[3];
    ints last = {0};
    for (int i = 0; i < 3; i++) {
        last = LANES_SELECT(is_mirrored, attributes[1].tangents[i][1], attributes[1].tangents[i][0]);
        given[i] = unpack_directions(last);
    }
    ints is_given = last != (int32_t)DRW_NO_NORMAL;
    floats3 along = select3(is_given, mix3(self->pose.axes, mix3(given, self->weights)), scale3(derived, turn));
    turn = floats_select(is_given, 1 - 2 * floats_from(last & 1), turn);

    floats3 tangent = scale3(unit3(along), self->side);
    store_value(self, values, POINT_HERE, GEOMETRY_TANGENT, tangent);
    store_value(self, values, POINT_HERE, POINT_BITANGENT,
                scale3(cross3(self->normal, tangent), turn * self->handedness * self->side));
}

WIDE floats3 world_position(const hit_lanes *self, floats3 weights)
{
    quad origins[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        origins[lane] = quad_from_vec3(self->origins[lane]);
    return add3(load4(origins).xyz, mix3(self->pose.axes, mix3(self->pose.corners, weights)));
}

/* The values that differ between the point and its neighbours. */
WIDE void find_coordinates(const hit_lanes *self, const attribute_lanes attributes[2], floats3 weights, int place,
                           graph_points *values)
{
    uint32_t reads = place == POINT_HERE ? self->reads : self->reads_nearby;
    if (reads & READS(GEOMETRY_POSITION))
        store_value(self, values, place, GEOMETRY_POSITION, world_position(self, weights));
    if (reads & READS(GEOMETRY_LOCAL))
        store_value(self, values, place, GEOMETRY_LOCAL, add3(mix3(self->pose.corners, weights), self->pose.center));
    for (int set = 0; set < 2; set++)
        if (reads & READS(GEOMETRY_UV + set))
            store_value(self, values, place, GEOMETRY_UV + set, mix3(attributes[set].uvs, weights));
}

/* The axes of the ray's footprint on the triangle. */
WIDE void find_footprint(const hit_lanes *self, floats3 steps[2])
{
    const float min_cosine = 1.0F / 32;
    floats3 across = cross3(self->face_normal, self->direction);
    steps[0] = scale3(unit3(select3(dot3(across, across) > 1e-6F, across, self->edges[0])), self->width);
    steps[1] = scale3(cross3(self->face_normal, steps[0]),
                      1 / at_least(-dot3(self->face_normal, self->direction), min_cosine));
}

/* For finite differences: steps of the ray's width, at right angles, but none so short that floats lose it. */
WIDE void find_even_steps(const hit_lanes *self, floats3 steps[2])
{
    const float relative_step = 2e-5F;
    floats length =
        floats_max(self->width, relative_step * (length3(world_position(self, self->weights)) + self->size));
    floats3 along = unit3(self->edges[0]);
    steps[0] = scale3(along, length);
    steps[1] = scale3(unit3(step3(self->edges[1], along, -dot3(along, self->edges[1]))), length);
}

/* A program that reads only texture coordinates nearby filters images with them. Any other takes differences. */
WIDE void find_nearby(const hit_lanes *self, const attribute_lanes attributes[2], graph_points *values)
{
    const uint32_t uv_sets = READS(GEOMETRY_UV) | READS(GEOMETRY_SECOND_UV);
    floats3 steps[2];
    find_footprint(self, steps);
    if (self->reads_nearby & ~uv_sets) {
        ints takes_differences = {0};
        for (size_t lane = 0; lane < self->count; lane++)
            takes_differences[lane] = self->list->reads_nearby[self->first + lane] & ~uv_sets ? -1 : 0;
        floats3 even_steps[2];
        find_even_steps(self, even_steps);
        for (int i = 0; i < 2; i++)
            steps[i] = select3(takes_differences, even_steps[i], steps[i]);
    }

    /* The gradients of the second and third barycentric weights. A line has none. */
    floats twice_area = dot3(cross3(self->edges[0], self->edges[1]), self->face_normal);
    floats inverse = floats_where(floats_abs(twice_area) > 1e-37F, 1 / twice_area);
    floats3 second = scale3(cross3(self->edges[1], self->face_normal), inverse);
    floats3 third = scale3(cross3(self->face_normal, self->edges[0]), inverse);
    for (int i = 0; i < 2; i++) {
        floats3 change = {.y = dot3(second, steps[i]), .z = dot3(third, steps[i])};
        change.x = -change.y - change.z;
        find_coordinates(self, attributes, add3(self->weights, change), POINT_ACROSS + i, values);
    }
}

/* The values that few programs read. */
static void find_rare_values(const hit_lanes *self, graph_points *values)
{
    quad(*here)[GRAPH_MOST_POINTS] = values->at[POINT_HERE];
    for (size_t lane = 0; lane < self->count; lane++) {
        const gesso_hit *hit = self->hits[lane];
        size_t i = self->first + lane;
        here[GEOMETRY_FACE_NORMAL][i] =
            (quad){self->face_normal.x[lane], self->face_normal.y[lane], self->face_normal.z[lane]};
        here[GEOMETRY_TO_EYE][i] = -(quad){hit->direction[0], hit->direction[1], hit->direction[2]};
        here[GEOMETRY_BACKFACING][i] = quad_of((float)(self->side[lane] < 0));
        here[GEOMETRY_RANDOM][i] = (quad)(int_quad){(int32_t)self->list->prepared->instances[hit->instance].object};
        here[GEOMETRY_TIME][i] = quad_of(hit->time);
        if (self->reads & READS(POINT_VERTEX_COLOR))
            here[POINT_VERTEX_COLOR][i] = find_vertex_color(self, lane);
    }
}

/* A normal goes to the world through the cofactors of the axes. */
WIDE floats3 normal_in_world(const hit_lanes *self, floats3 stored)
{
    floats3 x = scale3(self->pose.axes[0], self->pose.axis_scale);
    floats3 y = scale3(self->pose.axes[1], self->pose.axis_scale);
    floats3 z = scale3(self->pose.axes[2], self->pose.axis_scale);
    floats3 cofactors[3] = {cross3(y, z), cross3(z, x), cross3(x, y)};
    return scale3(unit3(mix3(cofactors, stored)), self->handedness * self->side);
}

WIDE void find_values(hit_lanes *self, graph_points *values)
{
    const uint32_t rare = READS(GEOMETRY_FACE_NORMAL) | READS(GEOMETRY_TO_EYE) | READS(GEOMETRY_BACKFACING) |
                          READS(GEOMETRY_RANDOM) | READS(GEOMETRY_TIME) | READS(POINT_VERTEX_COLOR);
    floats3 given = mix3(self->pose.normals, self->weights);
    self->normal = select3(dot3(given, given) > 1e-12F, normal_in_world(self, given), self->face_normal);
    store_value(self, values, POINT_HERE, GEOMETRY_NORMAL, self->normal);
    if (self->reads == READS(GEOMETRY_NORMAL))
        return;

    attribute_lanes attributes[2];
    load_attributes(self, 0, &attributes[0]);
    if (self->reads & (READS(GEOMETRY_SECOND_UV) | READS(GEOMETRY_TANGENT)))
        load_attributes(self, 1, &attributes[1]);
    else
        attributes[1] = attributes[0];
    find_coordinates(self, attributes, self->weights, POINT_HERE, values);
    if (self->reads & READS(GEOMETRY_TANGENT))
        find_tangents(self, attributes, values);
    if (self->reads_nearby)
        find_nearby(self, attributes, values);
    if (self->reads & rare)
        find_rare_values(self, values);
}

/* `values` may be NULL. */
__attribute__((noinline)) VECTORIZED_WITH_FMA static void find_geometry(const hit_list *list, graph_points *values)
{
    hit_lanes lanes;
    lanes.list = list;
    for (lanes.first = 0; lanes.first < list->count; lanes.first += LANES) {
        lanes.count = MIN(list->count - lanes.first, LANES);
        load_hits(&lanes);
        find_points(&lanes);
        if (values)
            find_values(&lanes, values);
    }
}

static void start_list(hit_list *list, const prepared_scene *prepared, bool follows_motion)
{
    list->prepared = prepared;
    list->follows_motion = follows_motion && prepared->step_count > 1;
    list->count = 0;
}

static inline void list_hit(hit_list *list, const gesso_hit *hit, gesso_point *point, uint32_t reads, uint32_t nearby)
{
    const drw_mesh *mesh = list->prepared->instances[hit->instance].mesh;
    if (mesh->indices)
        __builtin_prefetch(mesh->indices + 3 * (size_t)hit->triangle);
    list->hits[list->count] = hit;
    list->points[list->count] = point;
    list->reads[list->count] = reads;
    list->reads_nearby[list->count++] = nearby;
}

/* Hits that follow each other in a list, and share a program. */
typedef struct {
    const graph_program *program;
    size_t first, count;
} hit_run;

/* Returns a bit for each of the hits that has this material. */
static inline uint32_t hits_of_material(const uint32_t materials[PREPARED_MOST_POINTS], uint32_t wanted)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < PREPARED_MOST_POINTS; i += LANES)
        bits |= LANES_BITS(*(const uints *)&materials[i] == wanted) << i;
    return bits;
}

VECTORIZED_WITH_FMA void prepared_points(const prepared_scene *self, const gesso_hit *hits, size_t count,
                                         gesso_material_part part, gesso_point *points, gesso_material *materials)
{
    hit_list list;
    start_list(&list, self, true);
    if (!materials) {
        for (size_t i = 0; i < count; i++)
            list_hit(&list, &hits[i], &points[i], 0, 0);
        find_geometry(&list, NULL);
        return;
    }

    uint32_t indices[PREPARED_MOST_POINTS] = {0};
    for (size_t i = 0; i < count; i++)
        indices[i] = self->instances[hits[i].instance].material;
    hit_run runs[PREPARED_MOST_POINTS];
    hit_run *end = runs;
    void *outputs[PREPARED_MOST_POINTS];
    for (uint32_t left = (uint32_t)((1ULL << count) - 1); left; end++) {
        uint32_t material = indices[__builtin_ctz(left)];
        uint32_t alike = hits_of_material(indices, material) & left;
        *end = (hit_run){self->materials->programs[material][part], list.count, (size_t)__builtin_popcount(alike)};
        for (left ^= alike; alike; alike &= alike - 1) {
            int i = __builtin_ctz(alike);
            outputs[list.count] = &materials[i];
            list_hit(&list, &hits[i], &points[i], end->program->reads, end->program->reads_nearby);
        }
    }
    graph_points values;
    find_geometry(&list, &values);
    for (const hit_run *run = runs; run < end; run++)
        graph_program_run(run->program, &values, run->first, run->count, outputs + run->first);
    for (size_t i = 0; i < count; i++)
        if (prepared_is_opaque(self, &self->instances[hits[i].instance]))
            materials[i].alpha = 1;
}

/* Turns a direction about one point's normal, from the tangent towards the bitangent. */
static void turn_along_surface(const graph_points *values, size_t index, float degrees, float direction[3])
{
    quad normal = values->at[POINT_HERE][GEOMETRY_NORMAL][index];
    quad across = quad_cross(normal, values->at[POINT_HERE][GEOMETRY_TANGENT][index]);
    float handedness = copysignf(1, quad_dot(across, values->at[POINT_HERE][POINT_BITANGENT][index]));
    float angle = degrees * (float)(G_PI / 180) * handedness;
    quad given = {direction[0], direction[1], direction[2]};
    quad turned = given * cosf(angle) + quad_cross(normal, given) * sinf(angle);
    memcpy(direction, &turned, sizeof(float[3]));
}

static const graph_program *extras_program(const prepared_scene *self, const gesso_hit *hit)
{
    return self->materials->extras_programs[self->instances[hit->instance].material];
}

void prepared_extras(const prepared_scene *self, const gesso_hit *hits, size_t count, gesso_material_extras *extras)
{
    hit_list list;
    gesso_point unwanted;
    start_list(&list, self, true);
    for (size_t i = 0; i < count; i++) {
        const graph_program *program = extras_program(self, &hits[i]);
        extras[i] = (gesso_material_extras){0};
        if (program)
            list_hit(&list, &hits[i], &unwanted, program->reads | READS(GEOMETRY_TANGENT), program->reads_nearby);
    }
    graph_points values;
    find_geometry(&list, &values);
    for (size_t i = 0; i < list.count; i++) {
        graph_extras result;
        graph_program_run(extras_program(self, list.hits[i]), &values, i, 1, (void *[]){&result});
        if (result.anisotropy_rotation != 0)
            turn_along_surface(&values, i, result.anisotropy_rotation, result.extras.anisotropy_direction);
        extras[list.hits[i] - hits] = result.extras;
    }
}

void prepared_point_values(const prepared_scene *self, const gesso_hit *hits, size_t count, uint32_t reads,
                           gesso_point *points, graph_points *values)
{
    hit_list list;
    start_list(&list, self, false);
    for (size_t i = 0; i < count; i++)
        list_hit(&list, &hits[i], &points[i], reads, 0);
    find_geometry(&list, values);
}
