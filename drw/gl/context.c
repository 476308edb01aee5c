/* Finds a device through EGL and makes an OpenGL or OpenGL ES context on it, with no display. */
#include "drw/gl/gl.h"

#include <dlfcn.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

extern const drw_backend gl_backend, gles_backend;

typedef struct {
    const drw_backend *backend;
    const char *name, *library, *package, *glsl;
    EGLenum api;
    EGLint attributes[7];
    const char *robustness; /* The extension of EGL through which a context learns of a reset, */
    EGLint reset_attribute; /* and its attribute. */
} dialect;

static const dialect dialects[] = {
    {&gl_backend,
     "OpenGL 4.3",
     "libOpenGL.so.0",
     "libopengl0",
     "#version 430 core\n",
     EGL_OPENGL_API,
     {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE},
     "EGL_KHR_create_context",
     EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_KHR},
    {&gles_backend,
     "OpenGL ES 3.2",
     "libGLESv2.so.2",
     "libgles2",
     "#version 320 es\nprecision highp float; precision highp int; precision highp sampler2D; precision highp "
     "sampler3D;"
     "precision highp sampler2DArray; precision highp samplerCube; precision highp usampler2D;"
     "precision highp usamplerBuffer; precision highp image2D;\n",
     EGL_OPENGL_ES_API,
     {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE},
     "EGL_EXT_create_context_robustness",
     EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT},
};

/* EGL marks only the device that has no node. A node of virtio or vgem looks like hardware, whatever draws for it. */
static bool is_software_renderer(const char *name)
{
    return g_regex_match_simple("llvmpipe|softpipe|swrast|swiftshader|software rasterizer|basic render driver", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_software(EGLDeviceEXT device)
{
    return epoxy_extension_in_string(eglQueryDeviceStringEXT(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

/* libepoxy aborts where a library or a function is missing, so this looks before it calls. */
static int list_devices(const char *library, EGLDeviceEXT devices[MAX_DEVICES])
{
    EGLint count = 0;
    if (epoxy_has_egl() && dlopen(library, RTLD_LAZY) &&
        epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(MAX_DEVICES, devices, &count);
    return count;
}

/* Contexts that share objects must agree on whether they learn of resets. */
static EGLContext create_context(const gl_device *gl, EGLContext shared)
{
    const dialect *chosen = &dialects[gl->es];
    EGLint attributes[2 + G_N_ELEMENTS(chosen->attributes)] = {chosen->reset_attribute, EGL_LOSE_CONTEXT_ON_RESET};
    memcpy(attributes + 2, chosen->attributes, sizeof chosen->attributes);
    return eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, shared, gl->reports_resets ? attributes : attributes + 2);
}

/* Without a current context every call does nothing, and reports no error. */
static void gl_enter(drw_device *device)
{
    gl_device *gl = (gl_device *)device;
    eglBindAPI(dialects[gl->es].api);
    if (!eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context))
        device->is_lost = true;
}

/*
 * Makes a context, and enters it. A display is shared by all contexts of the process, the embedding program's too, so
 * it is never terminated.
 */
static bool make_context(gl_device *gl, EGLDeviceEXT device)
{
    gl->display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(gl->display, NULL, NULL) || !eglBindAPI(dialects[gl->es].api))
        return false;
    gl->reports_resets = epoxy_has_egl_extension(gl->display, dialects[gl->es].robustness);
    gl->context = create_context(gl, EGL_NO_CONTEXT);
    if (!gl->context && gl->reports_resets) { /* A driver refuses if its hardware can't tell. */
        gl->reports_resets = false;
        gl->context = create_context(gl, EGL_NO_CONTEXT);
    }
    if (!gl->context)
        return false;
    if (!eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context)) {
        eglDestroyContext(gl->display, gl->context);
        return false;
    }
    gl->base.software = is_software(device) || is_software_renderer((const char *)glGetString(GL_RENDERER));
    return true;
}

bool gl_enter_second_context(gl_device *gl)
{
    eglBindAPI(dialects[gl->es].api);
    if (!gl->second_context)
        gl->second_context = create_context(gl, gl->context);
    return gl->second_context && eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->second_context);
}

void gl_leave(drw_device *device)
{
    eglMakeCurrent(((gl_device *)device)->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

static GLint get_limit(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

/* OpenGL 4.3 has them all, except that it may have no buffers in vertex shaders. */
static uint32_t find_abilities(bool es)
{
    GLint vertex_buffers = get_limit(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS);
    return (es ? 0 : GESSO_NEEDS_DEPTH_FILTERING | GESSO_NEEDS_DOUBLES) |
           (vertex_buffers > 0 ? GESSO_NEEDS_VERTEX_BUFFERS : 0) |
           (!es || epoxy_has_gl_extension("GL_OES_texture_float_linear") ? GESSO_NEEDS_FLOAT_FILTERING : 0) |
           (!es || epoxy_has_gl_extension("GL_EXT_float_blend") ? GESSO_NEEDS_FLOAT_BLENDING : 0);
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
    device->glsl_prelude = g_strconcat(dialects[gl->es].glsl,
                                       "#define gesso_vertex_index uint(gl_VertexID)\n#define gesso_device_clip(p) ",
                                       has_control ? "(p)\n" : "vec4((p).xy, 2.0 * (p).z - (p).w, (p).w)\n", NULL);
}

/*
 * Mesa sets no sampler for a buffer's slot, and llvmpipe compiles a program again if what was left there differs, as it
 * would between the first frame and the second. So one empty draw leaves the usual sampler in all of them.
 */
static void settle_samplers(gl_device *gl)
{
    enum { SLOTS = 12 };
    drw_device *device = &gl->base;
    g_autofree char *log = NULL,
                    *vertex = g_strconcat(device->glsl_prelude, "void main() { gl_Position = vec4(0.0); }", NULL);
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
        glDeleteProgram(draw.bindings.program->name); /* OpenGL reserves its name for as long as it is in use. */
        gl_program_free(device, draw.bindings.program);
    }
    drw_texture_free(device, image);
    drw_target_free(device, &draw.target);
}

/* Enters a context on the device of this index, where GPUs come first. `usable` counts the devices that it passes. */
static bool choose_device(gl_device *gl, int index, int *usable)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    int count = list_devices(dialects[gl->es].library, devices);
    for (int software = 0; software < 2; software++) {
        for (int i = 0; i < count; i++) {
            if ((!software && is_software(devices[i])) || !make_context(gl, devices[i]))
                continue;
            if (gl->base.software == software && (*usable)++ == index)
                return true;
            gl_leave(&gl->base);
            eglDestroyContext(gl->display, gl->context);
        }
    }
    return false;
}

static drw_device *open_dialect(bool es, int index, GError **error)
{
    int usable = 0;
    gl_device *gl = g_new0(gl_device, 1);
    gl->base.backend = dialects[es].backend;
    gl->es = es;
    if (choose_device(gl, index, &usable)) {
        gl->base.abilities = find_abilities(es);
        gl_state_init(gl);
        describe(gl);
        if (gl->base.software)
            settle_samplers(gl);
        return &gl->base;
    }
    g_free(gl);
    if (usable > 0)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "there is no device %d: the last one is %d", index,
                    usable - 1);
    else
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_DEVICE,
                    "found no driver for %s through EGL: install the Debian packages libegl1, %s and libgl1-mesa-dri, "
                    "which need no GPU",
                    dialects[es].name, dialects[es].package);
    return NULL;
}

static drw_device *gl_open(int index, GError **error)
{
    return open_dialect(false, index, error);
}

static drw_device *gles_open(int index, GError **error)
{
    return open_dialect(true, index, error);
}

static void gl_close(drw_device *device)
{
    gl_device *gl = (gl_device *)device;
    gl_programs_clear(gl);
    gl_state_clear(gl);
    gl_leave(device);
    if (gl->second_context)
        eglDestroyContext(gl->display, gl->second_context);
    eglDestroyContext(gl->display, gl->context);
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
