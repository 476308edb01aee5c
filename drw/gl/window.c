/*
 * The module behind drw/window.h, through GLFW. The window's context only copies pixels to the screen, and shares
 * nothing with a device.
 */
#include "drw/window.h"

#define GLFW_INCLUDE_GLCOREARB
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Looks up an OpenGL function for the window's context. libepoxy's pointers belong to the device's thread. */
#define GL(name, type) ((PFNGL##type##PROC)glfwGetProcAddress("gl" #name))

struct drw_window {
    GLFWwindow *handle;
    void (*handler)(void *user, const drw_event *event);
    void *user;
};

/* The window's monitor is the one that holds its centre. */
static drw_window_shape shape(drw_window *window)
{
    drw_window_shape found = {0};
    float scale;
    int x, y, count;
    glfwGetFramebufferSize(window->handle, &found.width, &found.height);
    glfwGetWindowContentScale(window->handle, &scale, NULL);
    glfwGetWindowPos(window->handle, &x, &y);
    found.scale = scale;
    GLFWmonitor **monitors = glfwGetMonitors(&count);
    for (int i = 0; i < count; i++) {
        int left, top, width, height;
        glfwGetMonitorWorkarea(monitors[i], &left, &top, &width, &height);
        if ((unsigned)(x + found.width / 2 - left) < (unsigned)width &&
            (unsigned)(y + found.height / 2 - top) < (unsigned)height)
            found.monitor = i;
    }
    return found;
}

static void send(GLFWwindow *handle, drw_event event)
{
    const drw_window *window = glfwGetWindowUserPointer(handle);
    window->handler(window->user, &event);
}

/* Under X11 the pointer's coordinates are pixels at any scale. */
static void send_at_pointer(GLFWwindow *handle, drw_event event)
{
    glfwGetCursorPos(handle, &event.x, &event.y);
    send(handle, event);
}

static void on_character(GLFWwindow *handle, unsigned character)
{
    send(handle, (drw_event){DRW_TYPED, .key = character});
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers)
{
    static const uint32_t keys[GLFW_KEY_LAST + 1] = {[GLFW_KEY_TAB] = DRW_KEY_TAB,
                                                     [GLFW_KEY_ESCAPE] = DRW_KEY_ESCAPE,
                                                     [GLFW_KEY_LEFT] = DRW_KEY_LEFT,
                                                     [GLFW_KEY_RIGHT] = DRW_KEY_RIGHT,
                                                     [GLFW_KEY_HOME] = DRW_KEY_HOME,
                                                     [GLFW_KEY_END] = DRW_KEY_END,
                                                     [GLFW_KEY_BACKSPACE] = DRW_KEY_BACKSPACE,
                                                     [GLFW_KEY_ENTER] = DRW_KEY_ENTER,
                                                     [GLFW_KEY_KP_ENTER] = DRW_KEY_ENTER};
    (void)scancode;
    if (action != GLFW_RELEASE && key >= 0 && keys[key] && !(modifiers & GLFW_MOD_ALT))
        send(handle, (drw_event){DRW_TYPED, .key = keys[key]});
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers)
{
    send(handle, (drw_event){action == GLFW_PRESS ? DRW_PRESSED : DRW_RELEASED,
                             .first_button = button == GLFW_MOUSE_BUTTON_LEFT, .shift = modifiers & GLFW_MOD_SHIFT});
}

static void on_move(GLFWwindow *handle, double x, double y)
{
    send(handle, (drw_event){DRW_MOVED, .x = x, .y = y});
}

static void on_enter(GLFWwindow *handle, int entered)
{
    if (entered)
        send_at_pointer(handle, (drw_event){DRW_MOVED});
}

static void on_scroll(GLFWwindow *handle, double across, double along)
{
    (void)across;
    send(handle, (drw_event){DRW_SCROLLED, .clicks = along});
}

static void on_drop(GLFWwindow *handle, int count, const char **paths)
{
    if (count > 0)
        send(handle, (drw_event){DRW_DROPPED, .path = paths[0]});
}

static void on_refresh(GLFWwindow *handle)
{
    send(handle, (drw_event){DRW_CHANGED});
}

static void on_geometry(GLFWwindow *handle, int first, int second)
{
    (void)first;
    (void)second;
    on_refresh(handle);
}

static void on_close(GLFWwindow *handle)
{
    send(handle, (drw_event){DRW_CLOSED});
}

static void listen(GLFWwindow *handle)
{
    glfwSetCharCallback(handle, on_character);
    glfwSetKeyCallback(handle, on_key);
    glfwSetMouseButtonCallback(handle, on_button);
    glfwSetCursorPosCallback(handle, on_move);
    glfwSetCursorEnterCallback(handle, on_enter);
    glfwSetScrollCallback(handle, on_scroll);
    glfwSetDropCallback(handle, on_drop);
    glfwSetWindowRefreshCallback(handle, on_refresh);
    glfwSetFramebufferSizeCallback(handle, on_geometry);
    glfwSetWindowPosCallback(handle, on_geometry);
    glfwSetWindowCloseCallback(handle, on_close);
}

static void prepare_context(GLFWwindow *handle)
{
    GLuint texture, framebuffer;
    glfwMakeContextCurrent(handle);
    GL(GenTextures, GENTEXTURES)(1, &texture);
    GL(BindTexture, BINDTEXTURE)(GL_TEXTURE_2D, texture);
    GL(GenFramebuffers, GENFRAMEBUFFERS)(1, &framebuffer);
    GL(BindFramebuffer, BINDFRAMEBUFFER)(GL_READ_FRAMEBUFFER, framebuffer);
    GL(FramebufferTexture2D, FRAMEBUFFERTEXTURE2D)
    (GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    GL(PixelStorei, PIXELSTOREI)(GL_UNPACK_ALIGNMENT, 1);
    GL(Disable, DISABLE)(GL_DITHER);
}

static drw_window *open_window(int width, int height, void (*handle)(void *user, const drw_event *event), void *user,
                               const char **reason)
{
    static drw_window window;
    static char failure[256];
    window = (drw_window){NULL, handle, user};
    if (glfwInit()) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
        glfwWindowHint(GLFW_ALPHA_BITS, 0);
        glfwWindowHint(GLFW_DEPTH_BITS, 0);
        glfwWindowHint(GLFW_STENCIL_BITS, 0);
        glfwWindowHintString(GLFW_X11_CLASS_NAME, "Gesso");
        glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "gesso");
        window.handle = glfwCreateWindow(width, height, "Gesso", NULL, NULL);
    }
    if (!window.handle) {
        glfwGetError(reason);
        snprintf(failure, sizeof failure, "%s", *reason ? *reason : "GLFW gives no reason");
        *reason = failure;
        glfwTerminate();
        return NULL;
    }
    glfwSetWindowUserPointer(window.handle, &window);
    listen(window.handle);
    prepare_context(window.handle);
    return &window;
}

static void hide(drw_window *window)
{
    glfwHideWindow(window->handle);
}

static void close_window(drw_window *window)
{
    glfwDestroyWindow(window->handle);
    glfwTerminate();
}

static void set_title(drw_window *window, const char *title)
{
    glfwSetWindowTitle(window->handle, title);
}

static void show(drw_window *window, const uint8_t *pixels, int width, int height)
{
    GL(TexImage2D, TEXIMAGE2D)(GL_TEXTURE_2D, 0, GL_RGB8, width, height, 0, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    GL(BlitFramebuffer, BLITFRAMEBUFFER)(0, 0, width, height, 0, height, width, 0, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glfwSwapBuffers(window->handle);
}

/*
 * Reads the root window's property, as the specification "ICC Profiles in X" says. It counts monitors as GLFW does,
 * from the primary one.
 */
static void *monitor_profile(int monitor, size_t *size)
{
    Display *display = glfwGetX11Display();
    char name[32] = "_ICC_PROFILE";
    if (monitor > 0)
        snprintf(name, sizeof name, "_ICC_PROFILE_%d", monitor);
    Atom type;
    int bits = 0;
    unsigned long count = 0, left;
    unsigned char *bytes = NULL;
    XGetWindowProperty(display, DefaultRootWindow(display), XInternAtom(display, name, False), 0, INT_MAX / 4, False,
                       AnyPropertyType, &type, &bits, &count, &left, &bytes);
    void *copy = bits == 8 && count ? malloc(count) : NULL;
    if (copy) {
        memcpy(copy, bytes, count);
        *size = count;
    }
    XFree(bytes);
    return copy;
}

__attribute__((visibility("default")))
const drw_windows gesso_windows = {open_window, hide,      close_window, glfwWaitEventsTimeout, glfwPostEmptyEvent,
                                   shape,       set_title, show,         monitor_profile};
