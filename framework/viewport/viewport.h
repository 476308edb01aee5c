/*
 * `gesso view`: a window onto a scene or an image. event_loop.c implements this header, and state.h says how the files
 * of the folder work together.
 */
#ifndef VIEWPORT_VIEWPORT_H
#define VIEWPORT_VIEWPORT_H

#include "framework/viewport/worker.h"

typedef struct {
    const char *home; /* The folder of the modules. */
    const char *path;
    const char *const *outputs; /* Where pictures are saved. If NULL, names are made up. */
    const char *const *engines;
    const profile_settings *settings; /* Used until a document is open. */

    /* Called on the worker's thread. `edits` is YAML, or NULL. The files in the document's info are watched for
     * changes. */
    document *(*open)(void *user, const char *path, const char *edits, GError **error);
    bool (*configure)(void *user, document *shown, const char *edits, GError **error);

    /* These two are called on the thread of viewport_run. */
    void (*warn)(void *user, const char *message);
    void (*print)(void *user, const char *text);
    void *user;
} viewport_desc;

/* Returns when the window is closed. It fails if there is no display, or the first picture can't be drawn. */
bool viewport_run(const viewport_desc *desc, GError **error);

#endif
