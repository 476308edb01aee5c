/* Child processes, and what a fork does to libraries that have threads. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/error.h"

G_BEGIN_DECLS

/* For GLib's spawning: the child is killed when the thread that started it ends, however that happens. */
void process_bind_to_parent(void *unused);

/*
 * The graphics drivers, Embree and OpenEXR keep threads, which a forked child lacks: its first call would wait for
 * ever. So a process claims them before it starts any, and a process that was forked from that one has lost them.
 */
void process_claim_threads(void);
bool process_lost_threads(void);

/* Fails if this process has lost the threads. */
bool process_check_threads(GError **error);

G_END_DECLS

#endif
