/* Results that are slow to derive, kept in the user's cache folder. It holds a bounded number, and may lose any. */
#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* As `cached` in <gesso/tools.h>. A folder that can't be written only costs the time. */
bool cache_derive(const char *recipe, const void *input, size_t input_size, void *output, size_t output_size,
                  bool (*derive)(void *user), void *user);

#endif
