/* Finds a device through EGL's device platform, which needs no window system, and makes contexts on it. */
#include "drw/gl/gl.h"

#include <dlfcn.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

/* What differs between OpenGL and OpenGL ES. */
typedef struct {
    const char *name, *library, *package; /* The package is Debian's, for the message when there is no driver. */
    EGLenum api;
    EGLint attributes[7];
    const char *robustness; /* The extension of EGL through which a context learns of a reset. */
    EGLint reset_attribute; /* That extension's attribute. */
} dialect;

/* Indexed by gl_device.es. */
static const dialect dialects[] = {
    {"OpenGL 4.3",
     "libOpenGL.so.0",
     "libopengl0",
     EGL_OPENGL_API,
     {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE},
     "EGL_KHR_create_context",
     EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_KHR},
    {"OpenGL ES 3.2",
     "libGLESv2.so.2",
     "libgles2",
     EGL_OPENGL_ES_API,
     {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE},
     "EGL_EXT_create_context_robustness",
     EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT},
};

/*
 * EGL marks as software only the device that has no DRM node. A node of virtio or vgem looks like hardware even when
 * llvmpipe draws for it, so the renderer's name is checked too.
 */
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

/*
 * Contexts that share objects must agree on whether they learn of resets. The first two attributes ask for that, and
 * are skipped unless `reports_resets` is set.
 */
static EGLContext create_context(const gl_device *gl, EGLContext shared)
{
    const dialect *chosen = &dialects[gl->es];
    EGLint attributes[2 + G_N_ELEMENTS(chosen->attributes)] = {chosen->reset_attribute, EGL_LOSE_CONTEXT_ON_RESET};
    memcpy(attributes + 2, chosen->attributes, sizeof chosen->attributes);
    return eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, shared, gl->reports_resets ? attributes : attributes + 2);
}

/* Without a current context every call does nothing, and reports no error. */
void gl_enter(drw_device *device)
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

bool gl_enter_linker_context(gl_device *gl)
{
    eglBindAPI(dialects[gl->es].api);
    if (!gl->linker_context)
        gl->linker_context = create_context(gl, gl->context);
    return gl->linker_context && eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->linker_context);
}

void gl_leave(drw_device *device)
{
    eglMakeCurrent(((gl_device *)device)->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

/* Hardware devices are counted in a first pass, and software ones in a second. */
bool gl_context_open(gl_device *gl, int index, GError **error)
{
    const dialect *api = &dialects[gl->es];
    int usable = 0;
    EGLDeviceEXT devices[MAX_DEVICES];
    int count = list_devices(api->library, devices);
    for (int software = 0; software < 2; software++) {
        for (int i = 0; i < count; i++) {
            if ((!software && is_software(devices[i])) || !make_context(gl, devices[i]))
                continue;
            if (gl->base.software == software && usable++ == index)
                return true;
            gl_leave(&gl->base);
            eglDestroyContext(gl->display, gl->context);
        }
    }
    if (usable > 0)
        return FAIL(error, GESSO_ERROR_USAGE, "there is no device %d: the last one is %d", index, usable - 1);
    return FAIL(error, GESSO_ERROR_DEVICE,
                "found no driver for %s through EGL: install the Debian packages libegl1, %s and libgl1-mesa-dri, "
                "which need no GPU",
                api->name, api->package);
}

void gl_context_close(gl_device *gl)
{
    gl_leave(&gl->base);
    if (gl->linker_context)
        eglDestroyContext(gl->display, gl->linker_context);
    eglDestroyContext(gl->display, gl->context);
}
