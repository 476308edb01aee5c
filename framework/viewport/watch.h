/* Tells when files have changed. It asks for their times, because a network's file system announces nothing. */
#ifndef VIEWPORT_WATCH_H
#define VIEWPORT_WATCH_H

#include <glib.h>
#include <stdbool.h>

typedef struct watch watch;

watch *watch_new(void);
void watch_free(watch *self);

/* A file need not exist. One that it has already keeps its state. */
void watch_add(watch *self, const char *path);
void watch_clear(watch *self);

/* Whether one has changed, and none did since the call before, so that whoever writes them may be done. */
bool watch_poll(watch *self);

#endif
