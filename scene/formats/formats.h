/*
 * The readers of OBJ, PLY and STL. No packaged library reads these right, and they are simple. Each fills a soup, from
 * a file's bytes that a zero follows. Its errors and warnings don't name the file.
 */
#ifndef FORMATS_FORMATS_H
#define FORMATS_FORMATS_H

#include "scene/formats/soup.h"

typedef bool format_reader(soup *into, GBytes *file, GError **error);
format_reader obj_read, ply_read, stl_read;

/* mtl.c. Adds a material library's materials to the soup. `name` is as the OBJ has it. */
bool mtl_read(soup *into, const char *name, GError **error);

#endif
