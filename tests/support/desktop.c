#include "tests/support/desktop.h"

#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE = 6000, PAUSE = 10000 }; /* So many pauses, of so many microseconds. */

static Display *display;
static const char *display_name;
static Window window;
static GPid server, viewer;

static void end_process(void *pid)
{
    if (*(GPid *)pid && kill(*(GPid *)pid, pid == &server ? SIGTERM : SIGKILL) == 0)
        waitpid(*(GPid *)pid, NULL, 0);
    *(GPid *)pid = 0;
}

static void close_display(void *connection)
{
    XCloseDisplay(connection);
}

void desktop_start(void)
{
    need_program("Xvfb");
    need_program("xdotool");
    int from_server;
    char number[16] = {0};
    REQUIRE(g_spawn_async_with_pipes(
                NULL, (char *[]){"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24", NULL},
                NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &server,
                NULL, &from_server, NULL, NULL),
            "cannot start Xvfb");
    keep_with(&server, end_process);
    for (size_t i = 0; i < sizeof number - 1 && !strchr(number, '\n') && read(from_server, number + i, 1) == 1;)
        i++;
    close(from_server);
    display_name = text(":%s", g_strchomp(number));
    REQUIRE(display = keep_with(XOpenDisplay(display_name), close_display), "Xvfb gave no display");
}

static Atom atom(const char *name)
{
    return XInternAtom(display, name, False);
}

void desktop_set(const char *name, const char *type, const void *bytes, size_t size)
{
    XChangeProperty(display, DefaultRootWindow(display), atom(name), atom(type), 8, PropModeReplace, bytes, (int)size);
    XSync(display, False);
}

static void pause_once(int *pauses, const char *awaited)
{
    REQUIRE(++*pauses < PATIENCE, "waited in vain for %s: %s", awaited, read_file("view.err", NULL));
    g_usleep(PAUSE);
}

/* Empty until it has one. */
static const char *title(void)
{
    Window root, parent, *children = NULL;
    unsigned count = 0;
    const char *found = "";
    XQueryTree(display, DefaultRootWindow(display), &root, &parent, &children, &count);
    for (unsigned i = 0; i < count; i++) {
        char *name = NULL;
        if (XFetchName(display, children[i], &name) && g_str_has_prefix(name, "Gesso: "))
            window = children[i], found = text("%s", name);
        XFree(name);
    }
    XFree(children);
    return found;
}

void viewer_await_title(const char *ending)
{
    for (int pauses = 0; !g_str_has_suffix(title(), ending);)
        pause_once(&pauses, ending);
}

static void await_rest(void)
{
    for (int pauses = 0, quiet = 0; quiet < 30; pause_once(&pauses, "rest"))
        quiet = *title() && !g_str_has_suffix(title(), ")") ? quiet + 1 : 0;
}

static int ignore_error(Display *connection G_GNUC_UNUSED, XErrorEvent *error G_GNUC_UNUSED)
{
    return 0;
}

void viewer_open(const char *arguments)
{
    int length = (int)strcspn(arguments, "&");
    char *line =
        text("DISPLAY=%s exec %s view %.*s >view.out 2>view.err", display_name, build_path("gesso"), length, arguments);
    write_text("view.err", "");
    XSetErrorHandler(ignore_error); /* Windows come and go while they are listed. */
    REQUIRE(g_spawn_async(NULL, (char *[]){"/bin/sh", "-c", line, NULL}, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                          &viewer, NULL),
            "cannot run %s", line);
    keep_with(&viewer, end_process);
    for (int pauses = 0; !*title();)
        pause_once(&pauses, "the window");
    viewer_send("mousemove 5 5");
    if (!arguments[length])
        await_rest();
}

void viewer_send(const char *commands)
{
    RUN("DISPLAY=%s xdotool %s", display_name, commands);
}

void viewer_do(const char *commands)
{
    viewer_send(commands);
    await_rest();
}

static void send_message(const char *type, Window source, long second, long third)
{
    XEvent event = {.xclient = {ClientMessage, .window = window, .message_type = atom(type), .format = 32,
                                .data.l = {(long)source, second, third}}};
    XSendEvent(display, window, False, NoEventMask, &event);
}

/* The source's side of the XDND protocol, version 5. */
void viewer_drop(const char *path)
{
    const char *uri =
        text("%s\r\n", (char *)keep(g_filename_to_uri(keep(g_canonicalize_filename(path, NULL)), NULL, NULL)));
    Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    send_message("XdndEnter", source, 5L << 24, (long)atom("text/uri-list"));
    send_message("XdndDrop", source, 0, CurrentTime);
    XEvent event;
    for (int pauses = 0; !XCheckTypedEvent(display, SelectionRequest, &event);)
        pause_once(&pauses, "the drop");
    XSelectionRequestEvent asked = event.xselectionrequest;
    XChangeProperty(display, asked.requestor, asked.property, asked.target, 8, PropModeReplace,
                    (const unsigned char *)uri, (int)strlen(uri));
    event.xselection = (XSelectionEvent){SelectionNotify, .requestor = asked.requestor, .selection = asked.selection,
                                         .target = asked.target, .property = asked.property};
    XSendEvent(display, asked.requestor, False, NoEventMask, &event);
    await_rest();
}

char *viewer_await_text(const char *file, const char *part)
{
    for (int pauses = 0; !strstr(read_file(file, NULL), part);)
        pause_once(&pauses, part);
    return read_file(file, NULL);
}

void viewer_await_pixel(int x, int y, const double rgb[3])
{
    for (int pauses = 0;; pause_once(&pauses, "a pixel's colour")) {
        const float *seen = pixel(viewer_capture(), x, y);
        if (fabs(seen[0] - rgb[0]) + fabs(seen[1] - rgb[1]) + fabs(seen[2] - rgb[2]) < 2.0 / 255)
            return;
        g_usleep(4 * (gulong)PAUSE), pauses += 4;
    }
}

image viewer_capture(void)
{
    XWindowAttributes shape;
    XGetWindowAttributes(display, window, &shape);
    XImage *seen = XGetImage(display, window, 0, 0, (unsigned)shape.width, (unsigned)shape.height, AllPlanes, ZPixmap);
    REQUIRE(seen, "cannot read the window");
    image result = {0, 0, shape.width, shape.height,
                    keep(g_malloc_n((size_t)shape.width * (size_t)shape.height, sizeof(float[4])))};
    for (int i = 0; i < shape.width * shape.height; i++)
        for (int c = 0; c < 4; c++)
            result.pixels[i][c] =
                c < 3 ? (float)(XGetPixel(seen, i % shape.width, i / shape.width) >> (16 - 8 * c) & 255) / 255 : 1;
    XDestroyImage(seen);
    return result;
}

double viewer_seconds(void)
{
    clockid_t clock;
    struct timespec used = {0};
    REQUIRE(clock_getcpuclockid(viewer, &clock) == 0 && clock_gettime(clock, &used) == 0, "the viewer has no clock");
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

void viewer_quit(void)
{
    int status = -1;
    shell("DISPLAY=%s xdotool key q", display_name);
    for (int pauses = 0; waitpid(viewer, &status, WNOHANG) == 0;)
        pause_once(&pauses, "the end");
    viewer = 0;
    CHECK_THAT(status == 0, "%s", read_file("view.err", NULL));
}
