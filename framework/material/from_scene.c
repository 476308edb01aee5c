#include "framework/material/from_scene.h"

/* The outputs of an image node. */
enum { WHOLE, RED, GREEN, BLUE, ALPHA };

typedef struct {
    material_graph *graph;
    const scene *source;
    const scene_material *material;
    color_matrix from_rec709;
    material_uv_slots slots;
} builder;

enum { NEAREST = 9728, LINEAR }; /* glTF's filters that take no mipmap. */
enum { NO_SET = MATERIAL_LAST_UV_SET + 1 };

/* The lowest set after `previous` that one of its images uses. */
static int next_uv_set(const scene_material *material, int previous)
{
    int next = NO_SET;
    for (const material_input *input = material->inputs; input < material->inputs + MATERIAL_INPUTS; input++)
        if (input->texture >= 0 && input->uv_set > previous)
            next = MIN(next, input->uv_set);
    return next;
}

/* Set 0 keeps the first slot if it can, because the `uv` pass and engines' own shaders read that. */
material_uv_slots material_find_uv_slots(const scene_material *material)
{
    int first = next_uv_set(material, -1), second = next_uv_set(material, first);
    if (second != NO_SET)
        return (material_uv_slots){{first, second}, next_uv_set(material, second) != NO_SET};
    return (material_uv_slots){{0, first == NO_SET ? 1 : MAX(first, 1)}};
}

static uint32_t sampler_flags(const scene_texture *texture)
{
    const int wraps[] = {texture->wrap_s, texture->wrap_t};
    uint32_t flags = texture->mag_filter == NEAREST ? DRW_CRISP : 0;
    for (int axis = 0; axis < 2; axis++) {
        if (wraps[axis] == SCENE_MIRROR)
            flags |= axis ? DRW_MIRROR_Y : DRW_MIRROR_X;
        else if (wraps[axis] != SCENE_CLAMP && wraps[axis] != SCENE_BLACK_BORDER)
            flags |= axis ? DRW_REPEAT_Y : DRW_REPEAT_X;
    }
    return flags;
}

static graph_link coordinates(const builder *self, const material_input *input)
{
    graph_link uv =
        graph_geometry(self->graph, input->uv_set == self->slots.sets[0] ? GEOMETRY_UV : GEOMETRY_SECOND_UV);
    const double *offset = input->uv_offset, *scale = input->uv_scale;
    if (offset[0] == 0 && offset[1] == 0 && scale[0] == 1 && scale[1] == 1 && input->uv_rotation == 0)
        return uv;
    graph_node moved = {.kind = NODE_UV_TRANSFORM,
                        .input_count = 4,
                        .inputs = {uv, graph_triple(SOCKET_VECTOR, (double[]){offset[0], offset[1], 0}),
                                   graph_float(input->uv_rotation * 180 / G_PI),
                                   graph_triple(SOCKET_VECTOR, (double[]){scale[0], scale[1], 1})}};
    return graph_add(self->graph, &moved, 0);
}

/* Magenta and grey, for a colour that is missing. */
static graph_link placeholder(const builder *self, const material_input *input)
{
    graph_node node = {.kind = NODE_CHECKER,
                       .input_count = 4,
                       .inputs = {coordinates(self, input), graph_float(8),
                                  graph_triple(SOCKET_COLOR, (double[]){0.8, 0.05, 0.8}),
                                  graph_triple(SOCKET_COLOR, (double[]){0.4, 0.4, 0.4})}};
    return graph_add(self->graph, &node, WHOLE);
}

static graph_link black_outside(material_graph *graph, graph_link texel, graph_link uv, int axis)
{
    const double rounding = 1e-3;
    graph_link along = {uv.node, SOCKET_FLOAT, uv.first + axis};
    graph_link is_inside =
        graph_math(graph, MATH_MULTIPLY, graph_math(graph, MATH_AT_LEAST, along, graph_float(-rounding)),
                   graph_math(graph, MATH_AT_LEAST, graph_float(1 + rounding), along));
    return graph_math(graph, MATH_MULTIPLY, texel, is_inside);
}

static graph_link constant_like(graph_link other, const float values[3])
{
    return other.type == SOCKET_FLOAT ? graph_float(values[0])
                                      : graph_triple(other.type, (double[]){values[0], values[1], values[2]});
}

/* `is_color` and `output` are glTF's for the input, which may ask for others. */
static graph_link read_texel(const builder *self, const material_input *input, bool is_color, int output)
{
    const scene_texture *texture = &self->source->textures[input->texture];
    if (input->encoding != GESSO_USUAL_ENCODING)
        is_color = input->encoding == GESSO_SRGB_ENCODING;
    if (input->channel == GESSO_COLOR_CHANNELS)
        output = output == WHOLE ? WHOLE : RED;
    else if (input->channel != GESSO_USUAL_CHANNEL)
        output = RED + (int)(input->channel - GESSO_RED_CHANNEL);
    graph_link uv = coordinates(self, input);
    graph_node node = {.kind = NODE_IMAGE,
                       .input_count = 1,
                       .inputs = {uv},
                       .image = {.embedded = &self->source->images[texture->image],
                                 .is_color = is_color,
                                 .flags = sampler_flags(texture)}};
    node.image.treatment =
        input->treatment |
        (texture->min_filter == NEAREST || texture->min_filter == LINEAR ? IMAGE_WITHOUT_MIPMAPS : 0);
    graph_link texel = graph_add(self->graph, &node, output);
    if (texture->wrap_s == SCENE_BLACK_BORDER)
        texel = black_outside(self->graph, texel, uv, 0);
    if (texture->wrap_t == SCENE_BLACK_BORDER)
        texel = black_outside(self->graph, texel, uv, 1);
    if (!input->is_remapped)
        return texel;
    texel = graph_math(self->graph, MATH_MULTIPLY, texel, constant_like(texel, input->gain));
    return graph_math(self->graph, MATH_ADD, texel, constant_like(texel, input->bias));
}

/* False if the input has no image, or does without one whose file is missing. */
static bool sample(const builder *self, material_input_kind kind, bool is_color, int output, graph_link *result)
{
    const material_input *input = &self->material->inputs[kind];
    const scene_texture *texture = input->texture < 0 ? NULL : &self->source->textures[input->texture];
    const scene_image *image = texture && texture->image >= 0 ? &self->source->images[texture->image] : NULL;
    bool is_there = image && (image->path || image->base64 || image->data);
    if (image && !is_there && output == WHOLE && kind == material_color_input(self->material)) {
        *result = placeholder(self, input);
        return true;
    }
    if (image && !is_there && kind == MATERIAL_EMISSION) { /* Its factor alone would outshine all else. */
        *result = graph_triple(SOCKET_COLOR, (double[]){0, 0, 0});
        return true;
    }
    if (is_there)
        *result = read_texel(self, input, is_color, output);
    return is_there;
}

static graph_link times_image(const builder *self, graph_link factor, material_input_kind kind, bool is_color,
                              int output)
{
    graph_link texel;
    bool black = factor.value[0] == 0 && factor.value[1] == 0 && factor.value[2] == 0;
    return !black && sample(self, kind, is_color, output, &texel)
               ? graph_math(self->graph, MATH_MULTIPLY, texel, factor)
               : factor;
}

static graph_link number(const builder *self, material_input_kind kind, int channel)
{
    return times_image(self, graph_float(self->material->inputs[kind].factor[0]), kind, false, channel);
}

static graph_link color(const builder *self, material_input_kind kind, double strength)
{
    double factor[3] = {0};
    for (int i = 0; i < 9; i++)
        factor[i / 3] += self->from_rec709.rows[i / 3][i % 3] * self->material->inputs[kind].factor[i % 3] * strength;
    return times_image(self, graph_triple(SOCKET_COLOR, factor), kind, true, WHOLE);
}

static graph_link normal(const builder *self, material_input_kind kind)
{
    graph_node map = {
        .kind = NODE_NORMAL_MAP, .input_count = 2, .inputs[1] = graph_float(self->material->inputs[kind].factor[0])};
    return sample(self, kind, false, WHOLE, &map.inputs[0]) ? graph_add(self->graph, &map, 0)
                                                            : graph_geometry(self->graph, GEOMETRY_NORMAL);
}

static graph_link occlusion(const builder *self)
{
    double strength = self->material->inputs[MATERIAL_OCCLUSION].factor[0];
    graph_node faded = {.kind = NODE_MATH,
                        .mode = MATH_MULTIPLY_ADD,
                        .input_count = 3,
                        .inputs = {[1] = graph_float(strength), graph_float(1 - strength)}};
    return sample(self, MATERIAL_OCCLUSION, false, RED, &faded.inputs[0]) ? graph_add(self->graph, &faded, 0)
                                                                          : graph_float(1);
}

/* The image's red and green are a direction along the surface, which is encoded like a normal map's. */
static graph_link anisotropy_direction(const builder *self)
{
    graph_node flat = {.kind = NODE_COMBINE, .input_count = 3, .inputs[2] = graph_float(0.5)};
    if (!sample(self, MATERIAL_ANISOTROPY, false, RED, &flat.inputs[0]) ||
        !sample(self, MATERIAL_ANISOTROPY, false, GREEN, &flat.inputs[1]))
        return graph_geometry(self->graph, GEOMETRY_TANGENT);
    graph_node map = {
        .kind = NODE_NORMAL_MAP, .input_count = 2, .inputs = {graph_add(self->graph, &flat, 0), graph_float(1)}};
    return graph_add(self->graph, &map, 0);
}

/* The image's green runs from the thinnest film to the thickest. With no image, the film is the thickest. */
static graph_link film_thickness(const builder *self)
{
    double thinnest = self->material->inputs[MATERIAL_IRIDESCENCE_THINNEST].factor[0];
    double thickest = self->material->inputs[MATERIAL_IRIDESCENCE_THICKEST].factor[0];
    graph_node between = {.kind = NODE_MATH,
                          .mode = MATH_MULTIPLY_ADD,
                          .input_count = 3,
                          .inputs = {[1] = graph_float(thickest - thinnest), graph_float(thinnest)}};
    if (!sample(self, MATERIAL_IRIDESCENCE_THICKEST, false, GREEN, &between.inputs[0]))
        return graph_float(thickest);
    return graph_add(self->graph, &between, 0);
}

static void set_base(const builder *self, bool with_vertex_colors)
{
    const scene_material *material = self->material;
    material_graph *graph = self->graph;
    material_input_kind kind = material_color_input(material);
    graph_link base = color(self, kind, 1), alpha = graph_float(material->inputs[kind].factor[3]);
    if (material->inputs[kind].channel == GESSO_USUAL_CHANNEL)
        alpha = times_image(self, alpha, kind, true, ALPHA);

    /* An alpha channel is the same under any encoding, so this one is decoded as the colour's image probably is. */
    gesso_channel channel = material->inputs[MATERIAL_OPACITY].channel;
    alpha = times_image(self, alpha, MATERIAL_OPACITY, channel == GESSO_USUAL_CHANNEL || channel == GESSO_ALPHA_CHANNEL,
                        ALPHA);
    if (with_vertex_colors) {
        const graph_node painted = {.kind = NODE_VERTEX_COLOR};
        base = graph_math(graph, MATH_MULTIPLY, base, graph_add(graph, &painted, WHOLE));
        alpha = graph_math(graph, MATH_MULTIPLY, alpha, graph_add(graph, &painted, ALPHA));
    }
    graph->surface[SURFACE_BASE_COLOR] = base;
    if (material->unlit)
        graph->surface[SURFACE_EMISSION] = base;
    graph->unlit = graph->gives_no_light = material->unlit;
    if (material->alpha != MATERIAL_OPAQUE)
        graph_set_alpha(graph, alpha, material->alpha == MATERIAL_MASK ? MAX(material->alpha_cutoff, 0) : -1);
}

/* As KHR_materials_specular describes it: an index of 0 makes the specular colour the reflectance itself. */
static void set_legacy_reflection(const builder *self)
{
    graph_link *surface = self->graph->surface;
    graph_link gloss = times_image(self, graph_float(self->material->inputs[MATERIAL_LEGACY_GLOSSINESS].factor[0]),
                                   MATERIAL_LEGACY_GLOSSINESS, true, ALPHA);
    surface[SURFACE_METALLIC] = surface[SURFACE_IOR] = graph_float(0);
    surface[SURFACE_ROUGHNESS] = graph_math(self->graph, MATH_SUBTRACT, graph_float(1), gloss);
    surface[SURFACE_SPECULAR_COLOR] = color(self, MATERIAL_LEGACY_SPECULAR, 1);
}

static void set_lit_inputs(const builder *self)
{
    static const struct {
        surface_input to;
        material_input_kind from;
        int channel; /* WHOLE for a colour. */
    } plain[] = {
        {SURFACE_METALLIC, MATERIAL_METALLIC, BLUE},
        {SURFACE_ROUGHNESS, MATERIAL_ROUGHNESS, GREEN},
        {SURFACE_IOR, MATERIAL_IOR, RED},
        {SURFACE_SPECULAR, MATERIAL_SPECULAR, ALPHA},
        {SURFACE_SPECULAR_COLOR, MATERIAL_SPECULAR_COLOR, WHOLE},
        {SURFACE_CLEARCOAT, MATERIAL_CLEARCOAT, RED},
        {SURFACE_CLEARCOAT_ROUGHNESS, MATERIAL_CLEARCOAT_ROUGHNESS, GREEN},
        {SURFACE_SHEEN_COLOR, MATERIAL_SHEEN_COLOR, WHOLE},
        {SURFACE_SHEEN_ROUGHNESS, MATERIAL_SHEEN_ROUGHNESS, ALPHA},
        {SURFACE_TRANSMISSION, MATERIAL_TRANSMISSION, RED},
        {SURFACE_THICKNESS, MATERIAL_THICKNESS, GREEN},
        {SURFACE_ATTENUATION_COLOR, MATERIAL_ATTENUATION_COLOR, WHOLE},
        {SURFACE_ATTENUATION_DISTANCE, MATERIAL_ATTENUATION_DISTANCE, RED},
        {SURFACE_ANISOTROPY, MATERIAL_ANISOTROPY, BLUE},
        {SURFACE_IRIDESCENCE, MATERIAL_IRIDESCENCE, RED},
        {SURFACE_IRIDESCENCE_IOR, MATERIAL_IRIDESCENCE_IOR, RED},
        {SURFACE_DISPERSION, MATERIAL_DISPERSION, RED},
        {SURFACE_DIFFUSE_TRANSMISSION, MATERIAL_DIFFUSE_TRANSMISSION, ALPHA},
        {SURFACE_DIFFUSE_TRANSMISSION_COLOR, MATERIAL_DIFFUSE_TRANSMISSION_COLOR, WHOLE},
    };
    graph_link *surface = self->graph->surface;
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        surface[plain[i].to] =
            plain[i].channel == WHOLE ? color(self, plain[i].from, 1) : number(self, plain[i].from, plain[i].channel);
    surface[SURFACE_NORMAL] = normal(self, MATERIAL_NORMAL);
    surface[SURFACE_CLEARCOAT_NORMAL] = normal(self, MATERIAL_CLEARCOAT_NORMAL);
    surface[SURFACE_OCCLUSION] = occlusion(self);
    surface[SURFACE_EMISSION] =
        color(self, MATERIAL_EMISSION, self->material->inputs[MATERIAL_EMISSION_STRENGTH].factor[0]);
    surface[SURFACE_ANISOTROPY_DIRECTION] = anisotropy_direction(self);
    surface[SURFACE_ANISOTROPY_ROTATION] =
        graph_float(self->material->inputs[MATERIAL_ANISOTROPY_ROTATION].factor[0] * 180 / G_PI);
    surface[SURFACE_IRIDESCENCE_THICKNESS] = film_thickness(self);
    if (self->material->specular_glossiness)
        set_legacy_reflection(self);
}

material_graph *graph_from_scene(const scene *source, const scene_material *material, bool with_vertex_colors,
                                 color_matrix from_rec709)
{
    builder self = {graph_new(), source, material, from_rec709, material_find_uv_slots(material)};
    set_base(&self, with_vertex_colors);
    if (!material->unlit)
        set_lit_inputs(&self);
    return self.graph;
}
