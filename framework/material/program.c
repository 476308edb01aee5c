#include "framework/material/program.h"

#include "base/lanes.h"
#include "framework/material/procedural.h"
#include "framework/material/texels.h"

#include <string.h>

enum {
    MAX_OPERANDS = 5,        /* A ramp and a bump have the most. */
    ALL_LANES = -1,          /* As an operand's lane. */
    MAX_STACK_VALUES = 4096, /* A batch that needs more quads than this is run a vector at a time. */
};

/* The operands of a bump: the node's three inputs, and its height again at the two neighbouring points. */
enum { BUMP_HEIGHT, BUMP_DISTANCE, BUMP_NORMAL, BUMP_HEIGHT_ACROSS, BUMP_HEIGHT_DOWN };

/* The operands of an image that is filtered: its coordinate, and that again at each of the POINT_PLACES. */
enum { IMAGE_COORDINATE, IMAGE_PLACES };

typedef enum { FROM_CONSTANT, FROM_POINT, FROM_STEP } operand_source;

/* Where a step finds one of its inputs. */
typedef struct {
    quad constant;
    operand_source source;
    int index; /* Of an earlier step, or of a quad in graph_points. */
    int lane;  /* The one lane to repeat in all four, or ALL_LANES. */
} operand;

/* The evaluation of one node at one of the POINT_PLACES. */
typedef struct {
    operand operands[MAX_OPERANDS];
    const graph_node *node;
    bool is_filtered; /* It reads an image's mipmaps. */

    bool has_rotation; /* It is a uv_transform by a constant angle, */
    quad rotation[3];  /* and these are that rotation's columns. */
} step;

/* A surface input that varies, and its place in the program's output. */
typedef struct {
    operand value;
    size_t first; /* The offset, in floats. */
    bool is_triple;
} result;

typedef struct {
    const material_graph *graph;
    graph_program *program;
    bool filters;               /* An opacity is not filtered, since thin parts of a cut-out would vanish. */
    int (*steps)[POINT_PLACES]; /* For each node and place, its step's index plus 1, or 0 if it has no step yet. */
} compiler;

/* Returns the operand for one of the point's values, and notes that the caller must supply that value. */
static operand of_point(const compiler *self, int value, int place)
{
    bool is_coordinate =
        value == GEOMETRY_POSITION || value == GEOMETRY_LOCAL || value == GEOMETRY_UV || value == GEOMETRY_SECOND_UV;
    place = is_coordinate ? place : POINT_HERE;
    self->program->reads |= 1U << value;
    self->program->reads_nearby |= place != POINT_HERE ? 1U << value : 0;
    return (operand){.source = FROM_POINT, .index = place * POINT_VALUES + value, .lane = ALL_LANES};
}

static operand of_link(const compiler *self, const graph_link *link, int place);

static void find_rotation(step *self)
{
    enum { ROTATION = 2 };
    const graph_link *degrees = &self->node->inputs[ROTATION];
    float cosine = (float)cos(degrees->value[0] * G_PI / 180);
    float sine = (float)sin(degrees->value[0] * G_PI / 180);
    self->has_rotation = degrees->node == GRAPH_CONSTANT;
    self->rotation[0] = (quad){cosine, -sine};
    self->rotation[1] = (quad){sine, cosine};
    self->rotation[2] = (quad){0, 0, 1};
}

static step make_step(const compiler *self, const graph_node *node, int place)
{
    step made = {.node = node};
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        made.operands[i] =
            i < node->input_count ? of_link(self, &node->inputs[i], place) : (operand){.lane = ALL_LANES};
    if (node->kind == NODE_GEOMETRY)
        made.operands[0] = of_point(self, GEOMETRY_RANDOM, POINT_HERE);
    if (node->kind == NODE_UV_TRANSFORM)
        find_rotation(&made);
    if (node->kind == NODE_FRESNEL)
        of_point(self, GEOMETRY_TO_EYE, POINT_HERE);
    if (node->kind == NODE_NORMAL_MAP)
        self->program->reads |= 1U << GEOMETRY_TANGENT | 1U << POINT_BITANGENT | 1U << GEOMETRY_NORMAL;
    made.is_filtered = node->kind == NODE_IMAGE && self->filters && node->image.texels->desc.levels > 1;
    for (int nearby = 0; made.is_filtered && nearby < POINT_PLACES; nearby++)
        made.operands[IMAGE_PLACES + nearby] = of_link(self, &node->inputs[IMAGE_COORDINATE], nearby);
    if (node->kind == NODE_BUMP) {
        of_point(self, GEOMETRY_POSITION, POINT_ACROSS);
        made.operands[BUMP_HEIGHT] = of_link(self, &node->inputs[BUMP_HEIGHT], POINT_HERE);
        made.operands[BUMP_HEIGHT_ACROSS] = of_link(self, &node->inputs[BUMP_HEIGHT], POINT_ACROSS);
        made.operands[BUMP_HEIGHT_DOWN] = of_link(self, &node->inputs[BUMP_HEIGHT], POINT_DOWN);
    }
    return made;
}

/* Returns the operand for a node's four numbers. The first call adds the node's step, after those of its inputs. */
static operand of_node(const compiler *self, int index, int place)
{
    const graph_node *node = &g_array_index(self->graph->nodes, graph_node, index);
    if (node->kind == NODE_GLSL) {
        self->program->glsl_node = node->code.node;
        return (operand){.constant = {0.5F, 0.5F, 0.5F, 1}}; /* Opaque mid-grey. */
    }
    if (node->kind == NODE_VERTEX_COLOR)
        return of_point(self, POINT_VERTEX_COLOR, POINT_HERE);
    if (node->kind == NODE_GEOMETRY && node->mode != GEOMETRY_RANDOM)
        return of_point(self, node->mode, place);
    if (!self->steps[index][place]) {
        step made = make_step(self, node, place);
        g_array_append_val(self->program->steps, made);
        self->steps[index][place] = (int)self->program->steps->len;
    }
    return (operand){.source = FROM_STEP, .index = self->steps[index][place] - 1};
}

static operand of_link(const compiler *self, const graph_link *link, int place)
{
    if (link->node == GRAPH_CONSTANT)
        return (operand){quad_from_vec3(vec3_from_doubles(link->value)), .lane = ALL_LANES};
    operand value = of_node(self, link->node, place);
    value.lane = link->type == SOCKET_FLOAT ? link->first : ALL_LANES;
    return value;
}

/* Whether this part of the material depends on a surface input. Any other input keeps its default. */
static bool is_wanted(const material_graph *graph, gesso_material_part part, surface_input input)
{
    if (input == SURFACE_ALPHA)
        return graph->opacity != DRW_OPAQUE;
    if (part != GESSO_WHOLE_MATERIAL)
        return part == GESSO_EMISSION && input == SURFACE_EMISSION;
    if (input >= SURFACE_FIRST_EXTRA)
        return graph_extras_use(graph, input);
    return graph_uses(graph, input) || graph_extras_use(graph, input) || input == SURFACE_BASE_COLOR;
}

static graph_program *new_program(const material_graph *graph, gesso_material_part part, bool gives_extras)
{
    g_autofree void *steps = g_malloc0_n(graph->nodes->len, sizeof(int[POINT_PLACES]));
    graph_program *program = g_new(graph_program, 1);
    *program = (graph_program){.gives_extras = gives_extras,
                               .steps = g_array_new(false, false, sizeof(step)),
                               .results = g_array_new(false, false, sizeof(result))};
    compiler self = {graph, program, part != GESSO_OPACITY, steps};

    /* Either output is its surface inputs in order, as floats with no padding. */
    float constants[sizeof program->constants / sizeof(float)] = {0};
    size_t first = 0;
    surface_input end = gives_extras ? SURFACE_INPUTS : SURFACE_FIRST_EXTRA;
    for (surface_input input = gives_extras ? SURFACE_FIRST_EXTRA : 0; input < end; input++) {
        graph_link link =
            is_wanted(graph, part, input) ? graph->surface[input] : graph_float(surface_inputs[input].initial);
        result made = {.value = of_link(&self, &link, POINT_HERE),
                       .first = first,
                       .is_triple = surface_inputs[input].type != SOCKET_FLOAT};
        for (int i = 0; i < (made.is_triple ? 3 : 1); i++)
            constants[first++] = (float)link.value[i];
        if (link.node != GRAPH_CONSTANT)
            g_array_append_val(program->results, made);
    }
    g_assert(first * sizeof(float) == (gives_extras ? sizeof(graph_extras) : sizeof(gesso_material)));
    memcpy(&program->constants, constants, sizeof constants);
    texels_prepare();
    return program;
}

graph_program *graph_program_new(const material_graph *graph, gesso_material_part part)
{
    return new_program(graph, part, false);
}

graph_program *graph_program_new_for_extras(const material_graph *graph)
{
    return new_program(graph, GESSO_WHOLE_MATERIAL, true);
}

void graph_program_free(graph_program *self)
{
    g_array_unref(self->steps);
    g_array_unref(self->results);
    g_free(self);
}

/* What the steps can read while they run for some of the points. */
typedef struct {
    const graph_points *points;
    size_t first, count;
    quad *values; /* The results of each step in turn, with room for `stride` of them. */
    size_t stride;
} machine;

/* An operand's value at each of those points. */
typedef struct {
    const quad *values;
    size_t stride; /* 0 for a constant. */
    int lane;
} column;

static inline const quad *point_values(const machine *self, int place, int value)
{
    return &self->points->at[place][value][self->first];
}

static inline column column_of(const machine *self, const operand *from)
{
    if (from->source == FROM_CONSTANT)
        return (column){&from->constant, 0, from->lane};
    if (from->source == FROM_STEP)
        return (column){self->values + (size_t)from->index * self->stride, 1, from->lane};
    return (column){point_values(self, from->index / POINT_VALUES, from->index % POINT_VALUES), 1, from->lane};
}

static inline quad fetch(column from, size_t point)
{
    const quad *value = &from.values[point * from.stride];
    return from.lane == ALL_LANES ? *value : quad_of((*value)[from.lane]);
}

/* Mirrors gesso_normal_map in nodes.glsl. */
static inline quad normal_map(const machine *self, const column *in, size_t point)
{
    const float nudge = 1e-6F; /* A texel that encodes the zero vector gives the surface's own normal. */
    quad tilt = fetch(in[0], point) * 2 - 1;
    quad along_surface = point_values(self, POINT_HERE, GEOMETRY_TANGENT)[point] * tilt[0] +
                         point_values(self, POINT_HERE, POINT_BITANGENT)[point] * tilt[1];
    return quad_unit(along_surface * fetch(in[1], point)[0] +
                     point_values(self, POINT_HERE, GEOMETRY_NORMAL)[point] * (tilt[2] + nudge));
}

/* Mirrors gesso_bump in nodes.glsl: Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU", 2010. */
static quad bump(const machine *self, const column *in, size_t point)
{
    quad here = point_values(self, POINT_HERE, GEOMETRY_POSITION)[point];
    quad across = point_values(self, POINT_ACROSS, GEOMETRY_POSITION)[point] - here;
    quad down = point_values(self, POINT_DOWN, GEOMETRY_POSITION)[point] - here;
    quad normal = fetch(in[BUMP_NORMAL], point);
    quad height = fetch(in[BUMP_HEIGHT], point);
    quad rise_across = fetch(in[BUMP_HEIGHT_ACROSS], point) - height;
    quad rise_down = fetch(in[BUMP_HEIGHT_DOWN], point) - height;

    /* The height's gradient along the surface is slope / area. */
    quad dual_across = quad_cross(down, normal);
    quad slope = rise_across * dual_across + rise_down * quad_cross(normal, across);
    float area = quad_dot(across, dual_across);
    return quad_unit(area != 0 ? normal - slope * fetch(in[BUMP_DISTANCE], point) / area : normal);
}

/* The general path, through the double-precision functions of nodes.c and procedural.c. */
__attribute__((noinline)) static quad compute_in_doubles(const machine *self, const graph_node *node,
                                                         const column *columns, size_t point)
{
    double in[MAX_OPERANDS][3], out[4] = {0};
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        quad value = fetch(columns[i], point);
        vec3_to_doubles((vec3){value[0], value[1], value[2]}, in[i]);
    }
    if (node->kind == NODE_GEOMETRY) {
        double object = ((int_quad)fetch(columns[0], point))[0];
        procedural_random((const double[]){object, object, object}, out);
    } else {
        quad eye = node->kind == NODE_FRESNEL ? point_values(self, POINT_HERE, GEOMETRY_TO_EYE)[point] : quad_of(0);
        procedural_compute(node, (const double(*)[3])in, (vec3){eye[0], eye[1], eye[2]}, out);
    }
    return (quad){(float)out[0], (float)out[1], (float)out[2], (float)out[3]};
}

/* Mirrors uv_transform in procedural.c, for a rotation that is the same at all points. */
static inline void transform_uvs(const machine *self, const step *each, const column *in, quad *results)
{
    enum { UV, OFFSET, SCALE = 3 };
    for (size_t i = 0; i < self->count; i++) {
        quad scaled = fetch(in[UV], i) * fetch(in[SCALE], i);
        results[i] = fetch(in[OFFSET], i) + quad_mix(each->rotation, scaled);
    }
}

static inline void read_image(const machine *self, const step *each, const column *in, quad *results)
{
    quad footprints[2][GRAPH_MOST_POINTS];
    const column *places = in + IMAGE_PLACES;
    for (size_t i = 0; i < self->count; i++)
        results[i] = fetch(in[IMAGE_COORDINATE], i);
    for (size_t i = 0; i < self->count && each->is_filtered; i++) {
        footprints[0][i] = fetch(places[POINT_ACROSS], i) - fetch(places[POINT_HERE], i);
        footprints[1][i] = fetch(places[POINT_DOWN], i) - fetch(places[POINT_HERE], i);
    }
    for (size_t i = self->count; i < self->stride; i++) {
        results[i] = quad_of(0);
        footprints[0][i] = quad_of(0);
        footprints[1][i] = quad_of(0);
    }
    texels_read(each->node->image.texels, each->node->image.flags, results,
                each->is_filtered ? (const quad *[]){footprints[0], footprints[1]} : NULL, self->count);
}

static inline quad with_length(quad vector)
{
    vector[3] = sqrtf(quad_dot(vector, vector));
    return vector;
}

#define FOR_EACH_POINT(expression)                                                                                     \
    for (size_t i = 0; i < self->count; i++)                                                                           \
    results[i] = (expression)

/* The nodes that imported materials consist of have fast paths in single precision. */
static inline void run_step(const machine *self, const step *each, quad *results)
{
    const graph_node *node = each->node;
    column in[MAX_OPERANDS];
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        in[i] = column_of(self, &each->operands[i]);
    if (node->kind == NODE_IMAGE)
        read_image(self, each, in, results);
    else if (each->has_rotation)
        transform_uvs(self, each, in, results);
    else if (node->kind == NODE_NORMAL_MAP)
        FOR_EACH_POINT(normal_map(self, in, i));
    else if (node->kind == NODE_BUMP)
        FOR_EACH_POINT(bump(self, in, i));
    else if (node->kind == NODE_MATH && node->mode == MATH_MULTIPLY_ADD)
        FOR_EACH_POINT(fetch(in[0], i) * fetch(in[1], i) + fetch(in[2], i));
    else if (node->kind == NODE_MATH && node->mode == MATH_AT_LEAST)
        FOR_EACH_POINT(quad_select(fetch(in[0], i) >= fetch(in[1], i), quad_of(1), quad_of(0)));
    else if (node->kind == NODE_MATH && node->mode == MATH_MULTIPLY)
        FOR_EACH_POINT(fetch(in[0], i) * fetch(in[1], i));
    else if (node->kind == NODE_VECTOR_MATH && node->mode == MATH_MULTIPLY)
        FOR_EACH_POINT(with_length(fetch(in[0], i) * fetch(in[1], i)));
    else
        FOR_EACH_POINT(compute_in_doubles(self, node, in, i));
}

VECTORIZED_WITH_FMA static void run(const graph_program *self, const graph_points *points, size_t first, size_t count,
                                    void *const *outputs)
{
    size_t stride = (count + LANES - 1) / LANES * LANES;
    machine state = {points, first, count, g_newa(quad, self->steps->len * stride + 1), stride};
    for (size_t n = 0; n < self->steps->len; n++)
        run_step(&state, &g_array_index(self->steps, step, n), state.values + n * stride);
    for (size_t i = 0; i < count; i++) {
        if (self->gives_extras)
            *(graph_extras *)outputs[i] = self->constants.extras;
        else
            *(gesso_material *)outputs[i] = self->constants.material;
    }
    for (size_t n = 0; n < self->results->len; n++) {
        const result *each = &g_array_index(self->results, result, n);
        column values = column_of(&state, &each->value);
        size_t offset = each->first * sizeof(float);
        bool is_triple = each->is_triple;
        for (size_t i = 0; i < count; i++) {
            quad value = fetch(values, i);
            if (is_triple)
                memcpy((char *)outputs[i] + offset, &value, sizeof(float[3]));
            else
                memcpy((char *)outputs[i] + offset, &value, sizeof(float));
        }
    }
}

void graph_program_run(const graph_program *self, const graph_points *points, size_t first, size_t count,
                       void *const *outputs)
{
    G_STATIC_ASSERT((int)GRAPH_MOST_POINTS <= (int)TEXELS_MOST_PLACES);
    size_t batch = self->steps->len * count > MAX_STACK_VALUES ? LANES : count;
    for (size_t done = 0; done < count; done += batch)
        run(self, points, first + done, MIN(batch, count - done), outputs + done);
}
