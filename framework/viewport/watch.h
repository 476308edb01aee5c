/*
 * Detects changes to files by polling stat(). inotify would miss changes that other hosts make on a network file
 * system.
 */
#ifndef VIEWPORT_WATCH_H
#define VIEWPORT_WATCH_H

#include <glib.h>
#include <stdbool.h>

typedef struct watch watch;

watch *watch_new(void);
void watch_free(watch *self);

/*
 * Starts watching a path, which need not exist. A path that is already watched keeps its state. A new one counts as
 * changed if it was written after `read_at`, a time from g_get_real_time.
 */
void watch_add(watch *self, const char *path, gint64 read_at);
void watch_clear(watch *self);

/*
 * Whether a file has changed and its writer seems to be done. That is so when nothing has changed since the last poll,
 * or when changes have gone on for several polls.
 */
bool watch_poll(watch *self);

#endif
