/* What the public functions share: the last error, warnings and the engines. */
#ifndef API_CONTEXT_H
#define API_CONTEXT_H

#include "framework/plugin/registry.h"
#include "framework/render/resources.h"

#include <gesso/gesso.h>

struct gesso_context {
    gesso_context_desc desc;
    char *home;
    plugin_registry *registry;
    render_resources resources;
    GError *error;
    GPtrArray *heard;  /* Gets the warnings too, unless it is NULL. */
    GHashTable *notes; /* The set of the notes that have been given. */
};

/* Forgets the last failure, and gives the place for the next. */
GError **context_error(gesso_context *context);

/* In a strict context these fail instead. */
bool context_warn(gesso_context *context, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool context_warn_all(gesso_context *context, const GPtrArray *warnings, GError **error);

/* Passes a note to the program, unless the same one has been passed before. */
void context_note(gesso_context *context, const char *message);

/* A JSON string, also of a path that is not UTF-8. NULL gives null. */
json_t *json_text(const char *text);

/* Takes the value, and returns it as text for gesso_free. */
char *json_finish(json_t *value);

#endif
