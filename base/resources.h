/*
 * Keeps what is slow to make, such as a decoded image, under a key that says what it is made from. A resource stays for
 * as long as anybody holds it. Of those that nobody holds, the most recently used stay within a budget of bytes.
 * Any thread may call these functions.
 */
#ifndef BASE_RESOURCES_H
#define BASE_RESOURCES_H

#include "base/digest.h"

typedef struct resource_cache resource_cache;

typedef struct {
    void *value;
    size_t size; /* In bytes. */
    GDestroyNotify destroy;
} resource;

resource_cache *resource_cache_new(void);
void resource_cache_free(resource_cache *self); /* Nothing may be held any more. */

/* These two return a resource that the caller then holds. The first returns NULL if the key has none. */
resource *resource_find(resource_cache *self, digest key);
resource *resource_add(resource_cache *self, digest key, resource made); /* It replaces any with the same key. */

/* Holds it once more, and returns it. `held` may be NULL. */
resource *resource_hold(resource *held);

/* Releases one that is not worth keeping: it is destroyed at once, unless somebody else holds it. */
void resource_discard(resource *held);

/* It destroys nothing. `held` may be NULL. */
void resource_release(resource *held);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(resource, resource_release)

/* An array of held resources, which releases them when it is freed. */
GPtrArray *resource_list_new(void);

/* Destroys resources that nobody holds, on the calling thread, until the rest of those fit the budget. */
void resource_cache_trim(resource_cache *self, size_t budget);

#endif
