#include "base/threads.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

/* The largest NR_CPUS of Linux. The kernel refuses a mask that is smaller than its own. */
enum { KERNEL_MAX_CPUS = 8192 };

static atomic_uint current_count;

unsigned threads_affinity_count(void)
{
    cpu_set_t masks[KERNEL_MAX_CPUS / CPU_SETSIZE];
    return sched_getaffinity(0, sizeof masks, masks) == 0 ? (unsigned)CPU_COUNT_S(sizeof masks, masks) : 1;
}

/* The number that is word `index` of a file, or 0 if the file or the number is missing. */
static double read_number(const char *folder, const char *name, unsigned index)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    return index < g_strv_length(words) ? g_ascii_strtod(words[index], NULL) : 0;
}

/* With no limit, version 1 has a quota of -1, and version 2 the word "max". */
static double quota_of_group(const char *folder, bool is_version_2)
{
    double quota = read_number(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota <= 0)
        return INFINITY;
    return quota / (is_version_2 ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0));
}

/* A container often mounts its own group as the root. The deeper folders are then missing, and set no limit. */
static double quota_along_path(const char *root, const char *group, bool is_version_2)
{
    g_auto(GStrv) names = g_strsplit(group, "/", 0);
    g_autoptr(GString) folder = g_string_new(root);
    double tightest = quota_of_group(root, is_version_2);
    for (char **name = names; *name; name++) {
        if (!**name)
            continue;
        g_string_append_printf(folder, "/%s", *name);
        tightest = fmin(tightest, quota_of_group(folder->str, is_version_2));
    }
    return tightest;
}

/* Each line of the membership is ID:CONTROLLERS:PATH, as cgroups(7) says. Version 2 lists no controllers. */
double threads_cgroup_quota(const char *membership, const char *mount)
{
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(membership, &text, NULL, NULL) ? text : "", "\n", 0);
    double tightest = INFINITY;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) != 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", 0);
        g_autofree char *root = g_build_filename(mount, fields[1], NULL);
        bool is_version_2 = !*controllers;
        if (is_version_2 || g_strv_contains((const char *const *)controllers, "cpu"))
            tightest = fmin(tightest, quota_along_path(root, fields[2], is_version_2));
    }
    return tightest;
}

static unsigned usable_cpus(void)
{
    static gsize by_quota;
    if (g_once_init_enter(&by_quota)) {
        double quota = ceil(threads_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
        g_once_init_leave(&by_quota, (gsize)CLAMP(quota, 1, THREADS_MAX));
    }
    return MIN((unsigned)by_quota, threads_affinity_count());
}

void threads_set_count(unsigned count)
{
    current_count = count ? count : usable_cpus();
}

unsigned threads_count(void)
{
    if (!current_count)
        threads_set_count(0);
    return current_count;
}
