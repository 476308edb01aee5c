#include "framework/material/program.h"

#include "base/lanes.h"
#include "framework/material/procedural.h"
#include "framework/material/texels.h"

#include <string.h>

enum {
    MAX_OPERANDS = 5,        /* A ramp and a bump have the most. */
    ALL_LANES = -1,          /* As an operand's lane. */
    MAX_STACK_VALUES = 4096, /* A batch that needs more quads than this is run one point at a time. */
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
    int index; /* Of an earlier step, or of a quad in the graph_point. */
    int lane;  /* The one lane to repeat in all four, or ALL_LANES. */
} operand;

/* The evaluation of one node at one of the POINT_PLACES. */
typedef struct {
    operand operands[MAX_OPERANDS];
    const graph_node *node;
    bool is_filtered; /* It reads an image's mipmaps. */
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
    self->program->reads |= 1U << value;
    self->program->reads_nearby |= place != POINT_HERE ? 1U << value : 0;
    return (operand){.source = FROM_POINT, .index = place * POINT_VALUES + value, .lane = ALL_LANES};
}

static operand of_link(const compiler *self, const graph_link *link, int place);

static step make_step(const compiler *self, const graph_node *node, int place)
{
    step made = {.node = node};
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        made.operands[i] =
            i < node->input_count ? of_link(self, &node->inputs[i], place) : (operand){.lane = ALL_LANES};
    if (node->kind == NODE_GEOMETRY)
        made.operands[0] = of_point(self, GEOMETRY_RANDOM, POINT_HERE);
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

/* What the steps can read while they run for one point. */
typedef struct {
    const graph_point *point;
    const quad *values; /* The result of step n is values[n * stride]. */
    size_t stride;
} machine;

static inline quad fetch(machine self, const operand *from)
{
    const quad *value = from->source == FROM_STEP    ? &self.values[(size_t)from->index * self.stride]
                        : from->source == FROM_POINT ? (const quad *)(const void *)self.point + from->index
                                                     : &from->constant;
    return from->lane == ALL_LANES ? *value : quad_of((*value)[from->lane]);
}

/* Mirrors gesso_normal_map in nodes.glsl. */
static quad normal_map(const quad *here, quad color, float strength)
{
    const float nudge = 1e-6F; /* A texel that encodes the zero vector gives the surface's own normal. */
    quad tilt = (color * 2 - 1) * (quad){strength, strength, 1};
    return quad_unit(here[GEOMETRY_TANGENT] * tilt[0] + here[POINT_BITANGENT] * tilt[1] +
                     here[GEOMETRY_NORMAL] * (tilt[2] + nudge));
}

/* Mirrors gesso_bump in nodes.glsl: Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU", 2010. */
static quad bump(machine self, const operand *operands)
{
    const graph_point *point = self.point;
    quad here = point->at[POINT_HERE][GEOMETRY_POSITION];
    quad across = point->at[POINT_ACROSS][GEOMETRY_POSITION] - here;
    quad down = point->at[POINT_DOWN][GEOMETRY_POSITION] - here;
    quad normal = fetch(self, &operands[BUMP_NORMAL]);
    quad height = fetch(self, &operands[BUMP_HEIGHT]);
    quad rise_across = fetch(self, &operands[BUMP_HEIGHT_ACROSS]) - height;
    quad rise_down = fetch(self, &operands[BUMP_HEIGHT_DOWN]) - height;

    /* The height's gradient along the surface is slope / area. */
    quad dual_across = quad_cross(down, normal);
    quad slope = rise_across * dual_across + rise_down * quad_cross(normal, across);
    float area = quad_dot(across, dual_across);
    return quad_unit(area != 0 ? normal - slope * fetch(self, &operands[BUMP_DISTANCE]) / area : normal);
}

/* The general path, through the double-precision functions of nodes.c and procedural.c. */
__attribute__((noinline)) static quad compute_in_doubles(machine self, const step *each)
{
    double in[MAX_OPERANDS][3], out[4] = {0};
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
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

/* Runs one step for one point. The nodes that imported materials consist of have fast paths in single precision. */
static quad compute(machine self, const step *each)
{
    const graph_node *node = each->node;
    const operand *in = each->operands;
    if (node->kind == NODE_IMAGE)
        return fetch(self, in); /* The texture coordinate, which run() then replaces with the texel. */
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
        product[3] = sqrtf(quad_dot(product, product)); /* The output `length`. */
    return product;
}

/* Replaces each of `coordinates` with an image step's result. `first` is the first point's machine. */
static inline void filter_image(machine first, const step *each, quad *coordinates, size_t count)
{
    quad(*footprints)[2] = g_alloca(count * sizeof *footprints);
    const operand *places = each->operands + IMAGE_PLACES;
    for (size_t i = 0; i < count; i++) {
        machine own = {first.point + i, first.values + i, first.stride};
        footprints[i][0] = fetch(own, &places[POINT_ACROSS]) - fetch(own, &places[POINT_HERE]);
        footprints[i][1] = fetch(own, &places[POINT_DOWN]) - fetch(own, &places[POINT_HERE]);
    }
    texels_filter(each->node->image.texels, each->node->image.flags, coordinates, (const quad(*)[2])footprints, count);
}

VECTORIZED static void run(const graph_program *self, const graph_point *points, void *const *outputs, size_t count)
{
    quad *values = g_newa(quad, self->steps->len * count + 1);
    for (size_t n = 0; n < self->steps->len; n++) {
        const step *each = &g_array_index(self->steps, step, n);
        for (size_t i = 0; i < count; i++)
            values[n * count + i] = compute((machine){points + i, values + i, count}, each);
        if (each->is_filtered)
            filter_image((machine){points, values, count}, each, values + n * count, count);
        else if (each->node->kind == NODE_IMAGE)
            texels_read(each->node->image.texels, each->node->image.flags, values + n * count, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (self->gives_extras)
            *(graph_extras *)outputs[i] = self->constants.extras;
        else
            *(gesso_material *)outputs[i] = self->constants.material;
    }
    for (size_t n = 0; n < self->results->len; n++) {
        const result each = g_array_index(self->results, result, n);
        for (size_t i = 0; i < count; i++) {
            quad value = fetch((machine){points + i, values + i, count}, &each.value);
            char *field = (char *)outputs[i] + each.first * sizeof(float);
            if (each.is_triple)
                memcpy(field, &value, sizeof(float[3]));
            else
                memcpy(field, &value, sizeof(float));
        }
    }
}

void graph_program_run(const graph_program *self, const graph_point *points, void *const *outputs, size_t count)
{
    size_t batch = self->steps->len * count > MAX_STACK_VALUES ? 1 : count;
    for (size_t done = 0; done < count; done += batch)
        run(self, points + done, outputs + done, batch);
}
