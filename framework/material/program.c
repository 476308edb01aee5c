#include "framework/material/program.h"

#include "base/lanes.h"
#include "framework/material/procedural.h"
#include "framework/material/texels.h"

#include <string.h>

enum { MOST_OPERANDS = 5, WHOLE = -1, MOST_VALUES = 4096 /* On the stack. */ };

typedef enum { FROM_CONSTANT, FROM_POINT, FROM_STEP } operand_source;

typedef struct {
    quad constant;
    operand_source source;
    int index, lane;
} operand;

typedef struct {
    operand operands[MOST_OPERANDS];
    const graph_node *node;
} step;

/* Where a value goes among the floats of a gesso_material. */
typedef struct {
    operand value;
    size_t first;
    bool is_triple;
} result;

typedef struct {
    const material_graph *graph;
    graph_program *program;
    int (*steps)[POINT_PLACES]; /* Of each node, from 1. */
} compiler;

static operand of_point(const compiler *self, int value, int place)
{
    self->program->reads |= 1U << value;
    self->program->reads_nearby |= place != POINT_HERE;
    return (operand){.source = FROM_POINT, .index = place * POINT_VALUES + value, .lane = WHOLE};
}

static operand of_link(const compiler *self, const graph_link *link, int place);

static step make_step(const compiler *self, const graph_node *node, int place)
{
    step made = {.node = node};
    for (size_t i = 0; i < MOST_OPERANDS; i++)
        made.operands[i] = i < node->input_count ? of_link(self, &node->inputs[i], place) : (operand){.lane = WHOLE};
    if (node->kind == NODE_GEOMETRY)
        made.operands[0] = of_point(self, GEOMETRY_RANDOM, POINT_HERE);
    if (node->kind == NODE_FRESNEL)
        of_point(self, GEOMETRY_TO_EYE, POINT_HERE);
    if (node->kind == NODE_NORMAL_MAP)
        self->program->reads |= 1U << GEOMETRY_TANGENT | 1U << POINT_BITANGENT | 1U << GEOMETRY_NORMAL;
    if (node->kind == NODE_BUMP) {
        of_point(self, GEOMETRY_POSITION, POINT_ACROSS);
        made.operands[0] = of_link(self, &node->inputs[0], POINT_HERE);
        made.operands[3] = of_link(self, &node->inputs[0], POINT_ACROSS);
        made.operands[4] = of_link(self, &node->inputs[0], POINT_DOWN);
    }
    return made;
}

static operand of_node(const compiler *self, int index, int place)
{
    const graph_node *node = &g_array_index(self->graph->nodes, graph_node, index);
    if (node->kind == NODE_GLSL) {
        self->program->glsl_node = node->code.node;
        return (operand){{0.5F, 0.5F, 0.5F, 1}};
    }
    if (node->kind == NODE_VERTEX_COLOR)
        return of_point(self, POINT_VERTEX_COLOR, POINT_HERE);
    if (node->kind == NODE_GEOMETRY && node->mode != GEOMETRY_RANDOM)
        return of_point(self, node->mode, place);
    if (!self->steps[index][place]) {
        step made = make_step(self, node, place);
        self->steps[index][place] = (int)g_array_append_val(self->program->steps, made)->len;
    }
    return (operand){.source = FROM_STEP, .index = self->steps[index][place] - 1};
}

static operand of_link(const compiler *self, const graph_link *link, int place)
{
    if (link->node == GRAPH_CONSTANT)
        return (operand){quad_from_vec3(vec3_from_doubles(link->value)), .lane = WHOLE};
    operand value = of_node(self, link->node, place);
    value.lane = link->type == SOCKET_FLOAT ? link->first : WHOLE;
    return value;
}

static bool is_wanted(const material_graph *graph, gesso_material_part part, surface_input input)
{
    if (input == SURFACE_ALPHA)
        return graph->opacity != DRW_OPAQUE;
    if (part != GESSO_WHOLE_MATERIAL)
        return part == GESSO_EMISSION && input == SURFACE_EMISSION;
    return graph_uses(graph, input) || input == SURFACE_BASE_COLOR;
}

graph_program *graph_program_new(const material_graph *graph, gesso_material_part part)
{
    g_autofree void *steps = g_malloc0_n(graph->nodes->len, sizeof(int[POINT_PLACES]));
    graph_program *program = g_new(graph_program, 1);
    *program = (graph_program){.steps = g_array_new(false, false, sizeof(step)),
                               .results = g_array_new(false, false, sizeof(result))};
    float constants[sizeof(gesso_material) / sizeof(float)];
    size_t first = 0;
    for (surface_input input = 0; input < SURFACE_INPUTS; input++) {
        graph_link link =
            is_wanted(graph, part, input) ? graph->surface[input] : graph_float(surface_inputs[input].initial);
        result made = {of_link(&(compiler){graph, program, steps}, &link, POINT_HERE), first,
                       surface_inputs[input].type != SOCKET_FLOAT};
        for (int i = 0; i < (made.is_triple ? 3 : 1); i++)
            constants[first++] = (float)link.value[i];
        if (link.node != GRAPH_CONSTANT)
            g_array_append_val(program->results, made);
    }
    g_assert(first == G_N_ELEMENTS(constants));
    memcpy(&program->constants, constants, sizeof constants);
    texels_prepare();
    return program;
}

void graph_program_free(graph_program *self)
{
    g_array_unref(self->steps);
    g_array_unref(self->results);
    g_free(self);
}

typedef struct {
    const graph_point *point;
    const quad *values; /* Of the steps so far, */
    size_t stride;      /* this far apart. */
} machine;

static inline quad fetch(machine self, const operand *from)
{
    const quad *value = from->source == FROM_STEP    ? &self.values[(size_t)from->index * self.stride]
                        : from->source == FROM_POINT ? (const quad *)(const void *)self.point + from->index
                                                     : &from->constant;
    return from->lane == WHOLE ? *value : quad_of((*value)[from->lane]);
}

static quad normal_map(const quad *here, quad color, float strength)
{
    quad tilt = (color * 2 - 1) * (quad){strength, strength, 1};
    return quad_unit(here[GEOMETRY_TANGENT] * tilt[0] + here[POINT_BITANGENT] * tilt[1] +
                     here[GEOMETRY_NORMAL] * (tilt[2] + 1e-6F));
}

/* As gesso_bump. */
static quad bump(machine self, const operand *operands)
{
    const graph_point *point = self.point;
    quad here = point->at[POINT_HERE][GEOMETRY_POSITION], across = point->at[POINT_ACROSS][GEOMETRY_POSITION] - here,
         down = point->at[POINT_DOWN][GEOMETRY_POSITION] - here, normal = fetch(self, &operands[2]),
         first = quad_cross(down, normal), height = fetch(self, &operands[0]);
    quad slope = (fetch(self, &operands[3]) - height) * first +
                 (fetch(self, &operands[4]) - height) * quad_cross(normal, across);
    float area = quad_dot(across, first);
    return quad_unit(area != 0 ? normal - slope * fetch(self, &operands[1]) / area : normal);
}

__attribute__((noinline)) static quad compute_in_doubles(machine self, const step *each)
{
    double in[MOST_OPERANDS][3], out[4] = {0};
    for (size_t i = 0; i < MOST_OPERANDS; i++) {
        quad value = fetch(self, &each->operands[i]);
        vec3_to_doubles((vec3){value[0], value[1], value[2]}, in[i]);
    }
    if (each->node->kind == NODE_GEOMETRY) {
        double object = ((int_quad)fetch(self, each->operands))[0];
        procedural_random((const double[]){object, object, object}, out);
    } else {
        quad eye = each->node->kind == NODE_FRESNEL ? self.point->at[POINT_HERE][GEOMETRY_TO_EYE] : quad_of(0);
        procedural_compute(each->node, (const double(*)[3])in, (vec3){eye[0], eye[1], eye[2]}, out);
    }
    return (quad){(float)out[0], (float)out[1], (float)out[2], (float)out[3]};
}

/* What glTF's materials are made of stays in floats. */
static quad compute(machine self, const step *each)
{
    const graph_node *node = each->node;
    const operand *in = each->operands;
    if (node->kind == NODE_IMAGE)
        return fetch(self, in); /* The place, for texels_read. */
    if (node->kind == NODE_NORMAL_MAP)
        return normal_map(self.point->at[POINT_HERE], fetch(self, in), fetch(self, in + 1)[0]);
    if (node->kind == NODE_BUMP)
        return bump(self, in);
    if (node->kind == NODE_MATH && node->mode == MATH_MULTIPLY_ADD)
        return fetch(self, in) * fetch(self, in + 1) + fetch(self, in + 2);
    if ((node->kind != NODE_MATH && node->kind != NODE_VECTOR_MATH) || node->mode != MATH_MULTIPLY)
        return compute_in_doubles(self, each);
    quad product = fetch(self, in) * fetch(self, in + 1);
    if (node->kind == NODE_VECTOR_MATH)
        product[3] = sqrtf(quad_dot(product, product));
    return product;
}

VECTORIZED static void run(const graph_program *self, const graph_point *points, gesso_material *const *materials,
                           size_t count)
{
    quad *values = g_newa(quad, self->steps->len * count + 1);
    for (size_t n = 0; n < self->steps->len; n++) {
        const step *each = &g_array_index(self->steps, step, n);
        for (size_t i = 0; i < count; i++)
            values[n * count + i] = compute((machine){points + i, values + i, count}, each);
        if (each->node->kind == NODE_IMAGE)
            texels_read(each->node->image.texels, each->node->image.flags, values + n * count, count);
    }
    for (size_t i = 0; i < count; i++)
        *materials[i] = self->constants;
    for (size_t n = 0; n < self->results->len; n++) {
        const result each = g_array_index(self->results, result, n);
        for (size_t i = 0; i < count; i++) {
            quad value = fetch((machine){points + i, values + i, count}, &each.value);
            char *field = (char *)materials[i] + each.first * sizeof(float);
            if (each.is_triple)
                memcpy(field, &value, sizeof(float[3]));
            else
                memcpy(field, &value, sizeof(float));
        }
    }
}

void graph_program_run(const graph_program *self, const graph_point *points, gesso_material *const *materials,
                       size_t count)
{
    size_t most = self->steps->len * count > MOST_VALUES ? 1 : count;
    for (size_t done = 0; done < count; done += most)
        run(self, points + done, materials + done, most);
}
