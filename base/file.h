/* Whole files in and out. Errors name the path. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

/* The bytes of a regular file of at most `limit` bytes. A zero that is not counted follows them. */
GBytes *file_read(const char *path, uint64_t limit, GError **error);

/* Makes the missing folders. The file appears whole, or any old one stays as it was. */
bool file_write(const char *path, GBytes *bytes, GError **error);

/* The paths of a folder's .yaml and .yml files, sorted. A folder that can't be read has none. */
GPtrArray *list_yaml_files(const char *folder);

/* Whether a pattern of * and ? matches a path or its last part, in any case of ASCII letters. */
bool file_name_matches(const char *pattern, const char *path);

/* A path's last part without its extension. The caller frees it. */
char *file_stem(const char *path);

#endif
