/* Where one frame's time and draw calls went, and what its engine left behind or used without declaring it. */
#ifndef ENGINE_TRACE_H
#define ENGINE_TRACE_H

#include "drw/backend.h"

#include <jansson.h>

typedef struct {
    drw_device *device;                    /* Or NULL. */
    json_t *passes, *handles, *undeclared; /* Objects, by name. */
    gint64 marked_at;
    size_t draw_calls; /* The device's, then. */
} trace;

trace trace_start(drw_device *device);

/* Waits for the device, and counts all since the last mark towards the pass of this name. These two take NULL. */
void trace_mark(trace *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void trace_undeclared(trace *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ends it, and gives the report that docs/command-line.md describes. */
json_t *trace_finish(trace *self, int32_t frame);

#endif
