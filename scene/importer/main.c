#include "scene/importer/importer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void set_limit(int resource, double most)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = most < (double)limit.rlim_max ? (rlim_t)most : limit.rlim_max;
    setrlimit(resource, &limit);
}

/* AddressSanitizer needs all the address space. */
static void limit_memory(G_GNUC_UNUSED double bytes)
{
#ifndef __SANITIZE_ADDRESS__
    set_limit(RLIMIT_DATA, bytes);
#endif
}

/* A damaged file can make Assimp loop for ever, or ask for all memory. Its size says nothing of its textures. */
int main(int argc, char **argv)
{
    struct stat file;
    if (argc < 5 || stat(argv[1], &file) != 0)
        refuse("expected: gesso-import FILE convert|list auto|y|z UNIT [ROOT]...; libgesso runs it");
    importer self = {argv[1], strcmp(argv[2], "list") == 0, scene_files_new()};
    self.lookup = lookup_new(self.path, (const char *const *)argv + 5, &self.files);
    double megabytes = (double)file.st_size / 1e6;
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_CPU, 10 + 5 * megabytes);
    limit_memory((128 + 400 * megabytes) * 1e6);
    glb_start(&self);
    source_read(&self);
    set_limit(RLIMIT_CPU, 600 + 5 * megabytes);
    limit_memory(G_MAXDOUBLE);

    if (!self.names_only) {
        materials_add(&self);
        nodes_add(&self, source_root_transform(&self, argv[3], g_ascii_strtod(argv[4], NULL)));
        animations_add(&self);
    }
    glb_write(&self);
    _Exit(EXIT_SUCCESS);
}
