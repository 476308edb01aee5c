/*
 * A window that shows pixels. It is a module of its own, so that the library needs no window system where nobody opens
 * one. All but `wake` are for the program's main thread, and there is one window at a time.
 */
#ifndef DRW_WINDOW_H
#define DRW_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct drw_window drw_window;

/* A key is the Unicode character that it types, or one of these. 0x110000 is the first number past Unicode. */
enum {
    DRW_KEY_BACKSPACE = '\b',
    DRW_KEY_TAB = '\t',
    DRW_KEY_ENTER = '\r',
    DRW_KEY_ESCAPE = 27,
    DRW_KEY_LEFT = 0x110000,
    DRW_KEY_RIGHT,
    DRW_KEY_HOME,
    DRW_KEY_END
};

typedef struct {
    enum { DRW_TYPED, DRW_PRESSED, DRW_RELEASED, DRW_MOVED, DRW_SCROLLED, DRW_DROPPED, DRW_CHANGED, DRW_CLOSED } kind;
    uint32_t key;
    bool first_button, shift;
    double x, y;      /* The pointer's place, in pixels from the top left. */
    double clicks;    /* How far the wheel turned, away from the user. */
    const char *path; /* The file that was dropped. */
} drw_event;

typedef struct {
    int width, height; /* In pixels. */
    double scale;      /* The desktop's scale factor. */
    int monitor;
} drw_window_shape;

typedef struct {
    /* The size is before the desktop's scale. On failure `reason` gets a sentence that lasts until the next call. */
    drw_window *(*open)(int width, int height, void (*handle)(void *user, const drw_event *event), void *user,
                        const char **reason);
    void (*hide)(drw_window *window);
    void (*close)(drw_window *window);

    /* Passes pending events to the handler. It first waits for one, or for `wake`, for at most `seconds`. */
    void (*wait)(double seconds);
    void (*wake)(void);

    drw_window_shape (*shape)(drw_window *window);
    void (*set_title)(drw_window *window, const char *title);

    /* RGB bytes, top row first. */
    void (*show)(drw_window *window, const uint8_t *pixels, int width, int height);

    /* The ICC profile that the desktop has for a monitor, which the caller frees, or NULL. */
    void *(*monitor_profile)(int monitor, size_t *size);
} drw_windows;

#define DRW_WINDOWS_MODULE "window.so"
#define DRW_WINDOWS_SYMBOL "gesso_windows"

#endif
