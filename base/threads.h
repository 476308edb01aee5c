/*
 * How many threads Gesso keeps busy. There is one count for the whole process, and every pool is sized by it.
 * Unless `render.threads` sets it, it is the number of CPUs that the affinity mask and the cgroup's quota allow.
 */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <glib.h>

G_BEGIN_DECLS

enum { THREADS_MAX = 1024 };

/* Any thread may call these two. A count of 0 goes back to the number of usable CPUs. */
unsigned threads_count(void);
void threads_set_count(unsigned count);

/* The CPUs that this process may be scheduled on, whatever its quota. */
unsigned threads_affinity_count(void);

/*
 * The tightest CPU quota of a cgroup and its ancestors, in CPUs, or infinity if there is none. `membership` is a file
 * like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. Both versions of cgroups are read.
 */
double threads_cgroup_quota(const char *membership, const char *mount);

G_END_DECLS

#endif
