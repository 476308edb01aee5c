/* `gesso view`: a window onto a scene or an image. */
#ifndef VIEWPORT_VIEWPORT_H
#define VIEWPORT_VIEWPORT_H

#include "framework/viewport/worker.h"

typedef struct {
    const char *module; /* The path of the one that has windows. */
    const char *path;
    const char *const *outputs; /* Where pictures are saved. NULL makes up names. */
    const char *const *engines;
    const profile_settings *settings; /* Until a document is open. */

    /* On another thread. The facts' files are watched. */
    document *(*open)(void *user, const char *path, const char *engine, GError **error);

    /* On the calling one. */
    void (*warn)(void *user, const char *message);
    void (*print)(void *user, const char *text);
    void *user;
} viewport_desc;

/* Returns when the window is closed. It fails if there is no display, or the first picture can't be drawn. */
bool viewport_run(const viewport_desc *desc, GError **error);

#endif
