/*
 * A disk cache for results that are slow to derive, in the user's cache folder. It is direct-mapped: a hash of the
 * recipe and the input picks one of a fixed number of files. Each file has a checksum, and may be lost at any time.
 */
#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* As `cached` in <gesso/tools.h>. A folder that can't be written only costs the time. */
bool cache_derive(const char *recipe, const void *input, size_t input_size, void *output, size_t output_size,
                  bool (*derive)(void *user), void *user);

#endif
