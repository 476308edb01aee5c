#include "drw/glsl.h"

#include "drw/geometry.h"

#include <float.h>
#include <math.h>

/* Drivers agree on line numbers but not on #line's source number, so each file gets a range of lines. */
enum { LINES_PER_FILE = 100000 };

const drw_type *drw_type_of(gesso_type type)
{
    static const drw_type types[] = {
        [GESSO_FLOAT] = {"float", 1, false},
        [GESSO_VEC2] = {"vec2", 2, false},
        [GESSO_VEC3] = {"vec3", 3, false},
        [GESSO_VEC4] = {"vec4", 4, false},
        [GESSO_INT] = {"int", 1, true},
        [GESSO_BOOL] = {"bool", 1, true},
        [GESSO_COLOR] = {"vec3", 3, false},
        [GESSO_CHOICE] = {"int", 1, true},
        [GESSO_IMAGE] = {"sampler2D", 0, false},
        [GESSO_MAT4] = {"mat4", 16, false},
        [GESSO_IMAGE_ARRAY] = {"sampler2DArray", 0, false},
        [GESSO_IMAGE_CUBE] = {"samplerCube", 0, false},
        [GESSO_IMAGE_VOLUME] = {"sampler3D", 0, false},
        [GESSO_IMAGE_UINT] = {"usampler2D", 0, true},
        [GESSO_STORAGE] = {"image2D", 0, false},
        [GESSO_BUFFER] = {"buffer", 0, false},
        [GESSO_RAMP] = {"sampler2D", 0, false},
    };
    return (size_t)type < G_N_ELEMENTS(types) && types[type].glsl ? &types[type] : NULL;
}

bool drw_type_is_sampler(gesso_type type)
{
    return drw_type_of(type)->components == 0 && type != GESSO_STORAGE && type != GESSO_BUFFER;
}

const char *drw_storage_format(gesso_format format)
{
    static const char *const names[] = {
        [GESSO_RGBA16F] = "rgba16f", [GESSO_RGBA32F] = "rgba32f", [GESSO_R32F] = "r32f", [GESSO_RGBA8] = "rgba8"};
    return (size_t)format < G_N_ELEMENTS(names) ? names[format] : NULL;
}

size_t glsl_place_uniform(const gesso_variable *variable, size_t *end, size_t *stride)
{
    size_t size = 4 * (size_t)drw_type_of(variable->type)->components;
    size_t alignment = variable->count || size > sizeof(float[2]) ? GLSL_VEC4_SIZE : MAX(size, 4);
    size_t start = (*end + alignment - 1) / alignment * alignment;
    *stride = variable->count ? MAX(size, GLSL_VEC4_SIZE) : size;
    *end = start + *stride * MAX(variable->count, 1);
    return start;
}

static void declare_uniforms(GString *text, const gesso_variable *inputs)
{
    bool any = false;
    for (const gesso_variable *input = inputs; input && input->name; input++) {
        const drw_type *type = drw_type_of(input->type);
        if (!type->components || input->flags & GESSO_CONSTANT)
            continue;
        if (!any)
            g_string_append(text, "layout(std140, binding = 1) uniform gesso_inputs {\n");
        any = true;
        g_string_append_printf(text, input->count ? "    %s %s[%u];\n" : "    %s %s;\n", type->glsl, input->name,
                               input->count);
    }
    if (any)
        g_string_append(text, "};\n");
}

void glsl_declare_inputs(GString *text, const gesso_variable *inputs, drw_stage stage)
{
    int samplers = DRW_HOST_SLOTS, buffers = 0, images = 0;
    declare_uniforms(text, inputs);
    for (const gesso_variable *input = inputs; input && input->name; input++) {
        if (drw_type_is_sampler(input->type))
            g_string_append_printf(text, "layout(binding = %d) uniform %s %s;\n", samplers++,
                                   drw_type_of(input->type)->glsl, input->name);
        else if (input->type == GESSO_STORAGE)
            g_string_append_printf(text, "layout(%s, binding = %d) writeonly uniform image2D %s;\n",
                                   drw_storage_format(input->format), images++, input->name);
        else if (input->type == GESSO_BUFFER)
            g_string_append_printf(text, "layout(std430, binding = %d) %sbuffer gesso_buffer_%s { vec4 %s[]; };\n",
                                   buffers++, stage == DRW_COMPUTE ? "" : "readonly ", input->name, input->name);
    }
}

void glsl_declare_constant(GString *text, const char *name, gesso_type type, const void *values)
{
    const drw_type *info = drw_type_of(type);
    g_string_append_printf(text, "const %s %s = %s(", info->glsl, name, info->glsl);
    for (int i = 0; i < info->components; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        float value = ((const float *)values)[i];
        if (info->integer)
            g_snprintf(number, sizeof number, "int(%uu)", ((const uint32_t *)values)[i]);
        else /* Nine digits give back any float, and GLSL has no literal for those that are not finite. */
            g_ascii_formatd(number, sizeof number, "%.8e", isnan(value) ? 0 : CLAMP(value, -FLT_MAX, FLT_MAX));
        g_string_append_printf(text, "%s%s", i ? ", " : "", number);
    }
    g_string_append(text, ");\n");
}

static void declare_matrix(GString *text, const char *name, color_matrix matrix)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "const mat3 %s = mat3(", name);
    for (int i = 0; i < 9; i++)
        g_string_append_printf(text, "%s%s", g_ascii_formatd(number, sizeof number, "%.9e", matrix.rows[i % 3][i / 3]),
                               i < 8 ? ", " : ");\n");
}

void glsl_declare_space(GString *text, const color_working *space)
{
    g_string_append_printf(text, "#define GESSO_LINEAR %d\n", space->linear);
    declare_matrix(text, "GESSO_FROM_REC709", color_working_from_rec709(space));
    declare_matrix(text, "GESSO_TO_REC709", color_inverse(color_working_from_rec709(space)));
}

static void declare_block(GString *text, const gesso_variable *varyings, const char *direction, const char *name)
{
    g_string_append_printf(text, "%s gesso_varyings {\n", direction);
    for (const gesso_variable *varying = varyings; varying->name; varying++) {
        const drw_type *type = drw_type_of(varying->type);
        g_string_append_printf(text, "    %s%s %s;\n", type->integer || varying->flags & GESSO_FLAT ? "flat " : "",
                               type->glsl, varying->name);
    }
    g_string_append_printf(text, "} %s;\n", name);
}

void glsl_declare_varyings(GString *text, const gesso_variable *varyings, drw_stage stage)
{
    if (!varyings || !varyings->name)
        return;
    if (stage != DRW_VERTEX)
        declare_block(text, varyings, "in", stage == DRW_GEOMETRY ? "incoming[]" : "incoming");
    if (stage != DRW_FRAGMENT)
        declare_block(text, varyings, "out", "outgoing");
}

static const gesso_variable *outputs_or_color(const gesso_variable *outputs)
{
    static const gesso_variable color[] = {{.name = "color", .type = GESSO_VEC4}, {0}};
    return outputs ? outputs : color;
}

void glsl_declare_outputs(GString *text, const gesso_variable *outputs)
{
    outputs = outputs_or_color(outputs);
    for (int i = 0; outputs[i].name; i++)
        g_string_append_printf(text, "layout(location = %d) out %s %s;\n", i,
                               outputs[i].type == GESSO_INT ? "uint" : drw_type_of(outputs[i].type)->glsl,
                               outputs[i].name);
}

void glsl_declare_dropped_outputs(GString *text, const gesso_variable *outputs)
{
    for (outputs = outputs_or_color(outputs); outputs->name; outputs++)
        g_string_append_printf(text, "%s %s;\n", outputs->type == GESSO_INT ? "uint" : drw_type_of(outputs->type)->glsl,
                               outputs->name);
}

void glsl_declare_surface_outputs(GString *text, const gesso_variable *outputs)
{
    g_autoptr(GString) reset = g_string_new(NULL), add = g_string_new(NULL), write = g_string_new(NULL);
    outputs = outputs_or_color(outputs);
    for (int i = 0; outputs[i].name; i++) {
        const char *type = drw_type_of(outputs[i].type)->glsl;
        const char *name = outputs[i].name;
        g_string_append_printf(text, "%s %s, gesso_sum%d = %s(0.0);\nlayout(location = %d) out %s gesso_output%d;\n",
                               type, name, i, type, i, type, i);
        g_string_append_printf(reset, "%s = %s(0.0); ", name, type);
        g_string_append_printf(add, "gesso_sum%d += %s * gesso_weight; ", i, name);
        g_string_append_printf(write, "gesso_output%d = gesso_sum%d; ", i, i);
    }
    g_string_append_printf(text,
                           "void surface(gesso_surface s);\n"
                           "void gesso_shade(gesso_surface gesso_s, float gesso_weight) { %ssurface(gesso_s); %s}\n"
                           "void gesso_write_outputs() { %s}\n",
                           reset->str, add->str, write->str);
}

void glsl_include(GString *text, const gesso_source *source, GPtrArray *files)
{
    if (!source)
        return;
    g_ptr_array_add(files, (void *)source->file);
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *start = source->text;
    if (g_str_has_prefix(start, byte_order_mark))
        start += sizeof byte_order_mark - 1;
    g_string_append_printf(text, "#line %u\n%s\n#line 1\n", files->len * LINES_PER_FILE + 1, start);
}

static gboolean name_location(const GMatchInfo *match, GString *result, void *data)
{
    const GPtrArray *files = data;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    uint64_t line = g_ascii_strtoull(digits, NULL, 10);
    uint64_t file = line / LINES_PER_FILE;
    if (file >= 1 && file <= files->len)
        g_string_append_printf(result, "%s:%u:", (const char *)files->pdata[file - 1],
                               (unsigned)(line % LINES_PER_FILE));
    else
        g_string_append(result, "its declarations:");
    return false;
}

char *glsl_explain(const char *log, const GPtrArray *files)
{
    /* Mesa writes "0:12(5):", NVIDIA "0(12) :", and the drivers that descend from 3Dlabs's "ERROR: 0:12:". */
    g_autoptr(GRegex) location =
        g_regex_new("^(?:[A-Z]+: )?\\d+[:(](\\d+)(?:\\(\\d+\\)|\\) ?)?:", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_strchomp(g_regex_replace_eval(location, log, -1, 0, 0, name_location, (void *)files, NULL));
}
