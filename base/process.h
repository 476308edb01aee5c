/* Child processes, and what a fork does to libraries that have threads. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/error.h"

/* For GLib's spawning: the child is killed when the thread that started it ends, however that happens. */
void process_bind_to_parent(void *unused);

/*
 * The graphics drivers, Embree and OpenEXR keep threads, which a forked child lacks: its first call would wait for
 * ever. Call this before using any of them. It fails in a process that was forked from one that had called it.
 */
bool process_claim_threads(GError **error);

/* Whether that call would fail. */
bool process_lost_threads(void);

#endif
