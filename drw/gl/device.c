/*
 * Opens and closes an OpenGL or OpenGL ES device, asks the driver what it can do, and lists the back ends' functions.
 */
#include "drw/gl/gl.h"

extern const drw_backend gl_backend, gles_backend;

static const char glsl_version[] = "#version 430 core\n";
static const char glsl_es_version[] =
    "#version 320 es\n"
    "precision highp float; precision highp int; precision highp sampler2D; precision highp sampler3D;"
    "precision highp sampler2DArray; precision highp samplerCube; precision highp usampler2D;"
    "precision highp usamplerBuffer; precision highp image2D;\n";

static GLint get_limit(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

/* OpenGL 4.3 has every ability but storage buffers in vertex shaders, which are optional in both APIs. */
static uint32_t find_abilities(bool es)
{
    uint32_t abilities = es ? 0 : GESSO_NEEDS_DEPTH_FILTERING | GESSO_NEEDS_DOUBLES;
    if (get_limit(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS) > 0)
        abilities |= GESSO_NEEDS_VERTEX_BUFFERS;
    if (!es || epoxy_has_gl_extension("GL_OES_texture_float_linear"))
        abilities |= GESSO_NEEDS_FLOAT_FILTERING;
    if (!es || epoxy_has_gl_extension("GL_EXT_float_blend"))
        abilities |= GESSO_NEEDS_FLOAT_BLENDING;
    return abilities;
}

/* A driver may store an sRGB format as plain bytes. */
static bool stores_srgb(gl_device *gl)
{
    GLint encoding = GL_LINEAR;
    drw_texture *trial = gl_texture_new(&gl->base, &(drw_texture){GESSO_RGBA8, 1, 1, .srgb = true}, NULL);
    gl_bind_target(gl, &(drw_target){.colors = {trial}});
    glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                          GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &encoding);
    bool complete = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    gl_texture_free(&gl->base, trial);
    return complete && encoding == GL_SRGB;
}

static void describe_limits(drw_device *device)
{
    enum { TABLES = DRW_VIEW_SLOT + 1 };
    device->max_texture_side = get_limit(GL_MAX_TEXTURE_SIZE);
    device->max_layers = get_limit(GL_MAX_ARRAY_TEXTURE_LAYERS);
    device->max_texels = (size_t)get_limit(GL_MAX_TEXTURE_BUFFER_SIZE);
    device->max_samplers = get_limit(GL_MAX_TEXTURE_IMAGE_UNITS);
    device->has_spare_images = get_limit(GL_MAX_IMAGE_UNITS) >= TABLES &&
                               get_limit(GL_MAX_FRAGMENT_IMAGE_UNIFORMS) >= TABLES &&
                               get_limit(GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES) >= TABLES + DRW_MAX_COLORS;
}

static void describe(gl_device *gl)
{
    drw_device *device = &gl->base;
    device->name = g_strdup((const char *)glGetString(GL_RENDERER));
    device->driver = g_strconcat(gl->es ? "" : "OpenGL ", glGetString(GL_VERSION), NULL);
    describe_limits(device);
    device->has_srgb = stores_srgb(gl);
    gl->reports_resets &= gl->es || epoxy_gl_version() >= 45 || epoxy_has_gl_extension("GL_KHR_robustness");

    /* Without clip control, depth passes through OpenGL's -1 to 1, and loses the precision that reversing gave it. */
    bool has_control = gl->es ? epoxy_has_gl_extension("GL_EXT_clip_control")
                              : epoxy_gl_version() >= 45 || epoxy_has_gl_extension("GL_ARB_clip_control");
    if (has_control)
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    device->glsl_prelude = g_strconcat(gl->es ? glsl_es_version : glsl_version,
                                       "#define gesso_vertex_index uint(gl_VertexID)\n#define gesso_device_clip(p) ",
                                       has_control ? "(p)\n" : "vec4((p).xy, 2.0 * (p).z - (p).w, (p).w)\n", NULL);
}

/*
 * Spares llvmpipe a second compilation of each program. Mesa sets no sampler state for a slot that holds a buffer, and
 * llvmpipe compiles again if the state left in that slot differs, as it would between the first frame and the second.
 * So one empty draw leaves the usual sampler in all those slots.
 */
static void settle_samplers(gl_device *gl)
{
    enum { SLOTS = 12 }; /* After the host's tables. */
    drw_device *device = &gl->base;
    g_autofree char *log = NULL;
    g_autofree char *vertex = g_strconcat(device->glsl_prelude, "void main() { gl_Position = vec4(0.0); }", NULL);
    g_autofree char *fragment = g_strdup_printf("%slayout(binding = %d) uniform sampler2D slots[%d];\n"
                                                "void main() { gl_FragDepth = float(textureSize(slots[%d], 0).x); }",
                                                device->glsl_prelude, DRW_VIEW_SLOT + 1, SLOTS, SLOTS - 1);
    drw_draw draw = {.bindings.program =
                         gl_program_new(device, (const char *[DRW_STAGES]){vertex, [DRW_FRAGMENT] = fragment}, &log),
                     .target.depth = drw_texture_new(device, GESSO_DEPTH, 1, 1),
                     .commands = &(drw_command){.count = 3, .placement_count = 1},
                     .command_count = 1};
    drw_texture *image = drw_texture_new(device, GESSO_R8, 1, 1);
    for (int i = 1; i <= SLOTS; i++)
        draw.bindings.samplers[DRW_VIEW_SLOT + i] = (drw_sampler){image, .flags = GESSO_NEAREST};
    if (draw.bindings.program) {
        gl_draw(device, &draw);
        gl_program_free(device, draw.bindings.program);
    }
    drw_texture_free(device, image);
    drw_target_free(device, &draw.target);
}

static drw_device *open_device(bool es, int index, GError **error)
{
    gl_device *gl = g_new0(gl_device, 1);
    gl->base.backend = es ? &gles_backend : &gl_backend;
    gl->es = es;
    if (!gl_context_open(gl, index, error)) {
        g_free(gl);
        return NULL;
    }
    gl->base.abilities = find_abilities(es);
    gl_state_init(gl);
    describe(gl);
    if (gl->base.software)
        settle_samplers(gl);
    return &gl->base;
}

static drw_device *gl_open(int index, GError **error)
{
    return open_device(false, index, error);
}

static drw_device *gles_open(int index, GError **error)
{
    return open_device(true, index, error);
}

static void gl_close(drw_device *device)
{
    gl_device *gl = (gl_device *)device;
    gl_stop_linker(gl);
    gl_state_clear(gl);
    gl_context_close(gl);
    gl->is_closed = true;
    drw_device_clear(device);
    g_free(gl);
}

static void gl_finish(drw_device *device G_GNUC_UNUSED)
{
    glFinish();
}

static bool gl_check(drw_device *device, GError **error)
{
    GLenum code = glGetError();
    bool was_reset = ((gl_device *)device)->reports_resets && glGetGraphicsResetStatus() != GL_NO_ERROR;
    if (device->is_lost || was_reset || code == GL_CONTEXT_LOST)
        return drw_fail_as_lost(device, error);
    if (code == GL_OUT_OF_MEMORY)
        return FAIL(error, GESSO_ERROR_LIMIT, "%s ran out of memory", device->name);
    if (code != GL_NO_ERROR)
        return FAIL(error, GESSO_ERROR_DEVICE, "%s reported OpenGL error 0x%04x", device->name, code);
    return true;
}

#define SHARED_FUNCTIONS                                                                                               \
    .close = gl_close, .enter = gl_enter, .leave = gl_leave, .finish = gl_finish, .check = gl_check,                   \
    .texture_new = gl_texture_new, .texture_free = gl_texture_free, .texture_write = gl_texture_write,                 \
    .texture_read = gl_texture_read, .texture_reduce = gl_texture_reduce, .buffer_new = gl_buffer_new,                 \
    .buffer_write = gl_buffer_write, .buffer_free = gl_buffer_free, .program_expect = gl_program_expect,               \
    .program_new = gl_program_new, .program_free = gl_program_free, .clear = gl_clear, .draw = gl_draw,                \
    .dispatch = gl_dispatch

const drw_backend gl_backend = {.name = "gl", .open = gl_open, SHARED_FUNCTIONS};
const drw_backend gles_backend = {.name = "gles", .open = gles_open, SHARED_FUNCTIONS};
