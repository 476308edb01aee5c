#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include <signal.h>
#include <sys/prctl.h>

/* For GLib's spawning: the child is killed when the thread that started it ends, however that happens. */
static inline void process_bind_to_parent(void *unused __attribute__((unused)))
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

#endif
