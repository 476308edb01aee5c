/*
 * The importer's entry point. A damaged file can make Assimp loop for ever or ask for all memory, so while Assimp
 * reads, the process limits itself in proportion to the file's size. The limits are relaxed afterwards, because that
 * size says nothing about the textures.
 */
#include "scene/importer/importer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { ARG_FILE = 1, ARG_MODE, ARG_UP, ARG_UNIT, ARG_ROOTS };

/* Each limit is a fixed part, and a part for each megabyte of the file. */
enum { READ_SECONDS = 10, TOTAL_SECONDS = 600, SECONDS_PER_MEGABYTE = 5 };
enum { READ_MEGABYTES = 128, MEGABYTES_PER_MEGABYTE = 400 };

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

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "image") == 0) {
        set_limit(RLIMIT_CORE, 0);
        set_limit(RLIMIT_CPU, TOTAL_SECONDS / 10.0);
        image_convert(stdin, stdout);
        _Exit(EXIT_SUCCESS);
    }
    struct stat file;
    if (argc < ARG_ROOTS || stat(argv[ARG_FILE], &file) != 0)
        refuse("expected: gesso-import FILE convert|list auto|y|z UNIT [ROOT]...; libgesso runs it");
    importer self = {
        .path = argv[ARG_FILE], .names_only = strcmp(argv[ARG_MODE], "list") == 0, .files = scene_files_new()};
    self.lookup = lookup_new(self.path, (const char *const *)argv + ARG_ROOTS, &self.files);
    double megabytes = (double)file.st_size / 1e6;
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_CPU, READ_SECONDS + SECONDS_PER_MEGABYTE * megabytes);
    limit_memory((READ_MEGABYTES + MEGABYTES_PER_MEGABYTE * megabytes) * 1e6);
    glb_start(&self);
    source_read(&self);
    set_limit(RLIMIT_CPU, TOTAL_SECONDS + SECONDS_PER_MEGABYTE * megabytes);
    limit_memory(G_MAXDOUBLE);

    if (!self.names_only) {
        materials_add(&self);
        nodes_add(&self, source_root_transform(&self, argv[ARG_UP], g_ascii_strtod(argv[ARG_UNIT], NULL)));
        animations_add(&self);
    }
    glb_write(&self);
    _Exit(EXIT_SUCCESS);
}
