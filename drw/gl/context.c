/* Finds a device through EGL and makes an OpenGL context on it, with no display. */
#include "drw/gl/gl.h"

#include <dlfcn.h>

enum { MAX_DEVICES = 64 };

#define INSTALL_ADVICE "install the Debian packages libegl1, libopengl0 and libgl1-mesa-dri, which need no GPU"
#define PRELUDE "#version 430 core\n#define gesso_vertex_index uint(gl_VertexID)\n"

static bool is_software(EGLDeviceEXT device)
{
    return epoxy_extension_in_string(eglQueryDeviceStringEXT(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

/* Hardware first. libepoxy aborts where a library or a function is missing, so this looks before it calls. */
static int list_devices(EGLDeviceEXT sorted[MAX_DEVICES])
{
    if (!epoxy_has_egl() || !dlopen("libOpenGL.so.0", RTLD_LAZY) ||
        !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        return 0;
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    eglQueryDevicesEXT(MAX_DEVICES, devices, &count);
    int done = 0;
    for (int software = 0; software < 2; software++)
        for (int i = 0; i < count; i++)
            if (is_software(devices[i]) == software)
                sorted[done++] = devices[i];
    return done;
}

/* A display is shared by all contexts of the process, the embedding program's too, so it is never terminated. */
static bool make_context(gl_device *gl, EGLDeviceEXT device)
{
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,           4,        EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE,
    };
    gl->display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(gl->display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    gl->context = eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    gl->base.software = is_software(device);
    return gl->context != EGL_NO_CONTEXT;
}

static void gl_enter(drw_device *device)
{
    gl_device *gl = (gl_device *)device;
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context);
}

static void gl_leave(drw_device *device)
{
    eglMakeCurrent(((gl_device *)device)->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

static void describe(drw_device *device)
{
    GLint texels;
    device->name = g_strdup((const char *)glGetString(GL_RENDERER));
    device->driver = g_strconcat("OpenGL ", glGetString(GL_VERSION), NULL);
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &device->max_texture_side);
    glGetIntegerv(GL_MAX_ARRAY_TEXTURE_LAYERS, &device->max_layers);
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &texels);
    device->max_texels = (size_t)texels;

    /* Without clip control, depth passes through OpenGL's -1 to 1, and loses the precision that reversing gave it. */
    if (epoxy_gl_version() >= 45 || epoxy_has_gl_extension("GL_ARB_clip_control")) {
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
        device->glsl_prelude = PRELUDE "#define gesso_device_clip(p) (p)\n";
    } else {
        device->glsl_prelude = PRELUDE "#define gesso_device_clip(p) vec4((p).xy, 2.0 * (p).z - (p).w, (p).w)\n";
    }
}

extern const drw_backend gl_backend;

static drw_device *gl_open(int index, GError **error)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    int count = list_devices(devices), usable = 0;
    gl_device *gl = g_new0(gl_device, 1);
    gl->base.backend = &gl_backend;
    for (int i = 0; i < count; i++) {
        if (!make_context(gl, devices[i]))
            continue;
        if (usable++ == index) {
            gl_enter(&gl->base);
            describe(&gl->base);
            gl_state_init(gl);
            return &gl->base;
        }
        eglDestroyContext(gl->display, gl->context);
    }
    g_free(gl);
    if (usable > 0)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "there is no device %d: the last one is %d", index,
                    usable - 1);
    else
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_DEVICE,
                    "found no driver for OpenGL 4.3 through EGL: " INSTALL_ADVICE);
    return NULL;
}

static void gl_close(drw_device *device)
{
    gl_device *gl = (gl_device *)device;
    gl_state_clear(gl);
    gl_leave(device);
    eglDestroyContext(gl->display, gl->context);
    g_free(device->name);
    g_free(device->driver);
    g_free(gl);
}

static bool gl_check(drw_device *device, GError **error)
{
    GLenum code = glGetError();
    if (code == GL_OUT_OF_MEMORY)
        return FAIL(error, GESSO_ERROR_LIMIT, "%s ran out of memory", device->name);
    if (code != GL_NO_ERROR)
        return FAIL(error, GESSO_ERROR_DEVICE, "%s reported OpenGL error 0x%04x", device->name, code);
    return true;
}

const drw_backend gl_backend = {
    .name = "gl",
    .open = gl_open,
    .close = gl_close,
    .enter = gl_enter,
    .leave = gl_leave,
    .check = gl_check,
    .texture_new = gl_texture_new,
    .texture_free = gl_texture_free,
    .texture_write = gl_texture_write,
    .texture_read = gl_texture_read,
    .buffer_new = gl_buffer_new,
    .buffer_write = gl_buffer_write,
    .buffer_free = gl_buffer_free,
    .program_new = gl_program_new,
    .program_free = gl_program_free,
    .clear = gl_clear,
    .draw = gl_draw,
    .dispatch = gl_dispatch,
};
