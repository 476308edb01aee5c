/* A plugin whose descriptor is wherever its manifest says, so that tests can declare engines of their own. */
#include <gesso/engine.h>
#include <stdio.h>

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    void *descriptor = NULL;
    (void)host;
    return manifest->options[0] && sscanf(manifest->options[1], "%p", &descriptor) == 1 ? descriptor : NULL;
}
