/* Threads and a cache on disk: `host->table(host, GESSO_TOOLS, GESSO_TOOLS_VERSION)`. Any thread may call these. */
#ifndef GESSO_TOOLS_H
#define GESSO_TOOLS_H

#include <gesso/engine.h>

#define GESSO_TOOLS "gesso.tools"
#define GESSO_TOOLS_VERSION 2

typedef struct gesso_tools {
    /* Calls `work` on the host's threads, for runs of `grain` indices that together make 0 to `count`, and waits. */
    void (*parallel_for)(size_t count, size_t grain, void (*work)(void *user, size_t first, size_t end), void *user);

    /*
     * Fills `output` with what `derive` makes of `input`: from the user's cache if it is there, and else by calling it.
     * `recipe` names that function and its version. If `derive` fails it returns false, and so does this.
     * The cache is small, and keeps no output of more than 16 MiB.
     */
    bool (*cached)(const char *recipe, const void *input, size_t input_size, void *output, size_t output_size,
                   bool (*derive)(void *user), void *user);

    /* From version 2. How many threads the host keeps busy: give this to a library that has a pool of its own. */
    uint32_t (*thread_count)(void);
} gesso_tools;

#endif
