/* Tells when files have changed. It asks for their times, because a network's file system announces nothing. */
#ifndef VIEWPORT_WATCH_H
#define VIEWPORT_WATCH_H

#include <glib.h>
#include <stdbool.h>

typedef struct watch watch;

watch *watch_new(void);
void watch_free(watch *self);

/* A file need not exist. One that it has already keeps its state; a new one counts as changed if it was since
 * `read_at`, which is as g_get_real_time has it. */
void watch_add(watch *self, const char *path, gint64 read_at);
void watch_clear(watch *self);

/* Whether one has changed, and whoever writes them may be done: none did since the call before, or it has gone on for
 * several calls. */
bool watch_poll(watch *self);

#endif
