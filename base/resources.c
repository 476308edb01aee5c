#include "base/resources.h"

typedef struct {
    resource public;
    resource_cache *cache;
    digest key;
    size_t holders;
    GList link; /* In the cache's `unused`, while it has no holders. */
} entry;

struct resource_cache {
    GMutex lock;
    GHashTable *entries; /* By the text of their keys. */
    GQueue unused;       /* The least recently used comes first. */
    size_t unused_size;
};

resource_cache *resource_cache_new(void)
{
    resource_cache *self = g_new0(resource_cache, 1);
    g_mutex_init(&self->lock);
    self->entries = g_hash_table_new(g_str_hash, g_str_equal);
    return self;
}

void resource_cache_free(resource_cache *self)
{
    resource_cache_trim(self, 0);
    g_hash_table_unref(self->entries);
    g_mutex_clear(&self->lock);
    g_free(self);
}

static void remove_from_unused(resource_cache *self, entry *each)
{
    g_queue_unlink(&self->unused, &each->link);
    self->unused_size -= each->public.size;
}

resource *resource_find(resource_cache *self, digest key)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    entry *found = g_hash_table_lookup(self->entries, key.text);
    if (!found)
        return NULL;
    if (found->holders == 0)
        remove_from_unused(self, found);
    found->holders++;
    return &found->public;
}

resource *resource_add(resource_cache *self, digest key, resource made)
{
    entry *added = g_new(entry, 1);
    *added = (entry){made, self, key, .holders = 1, .link.data = added};
    added->public.size += sizeof *added;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_hash_table_replace(self->entries, added->key.text, added);
    return &added->public;
}

resource *resource_hold(resource *held)
{
    entry *own = (entry *)held;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = own ? g_mutex_locker_new(&own->cache->lock) : NULL;
    if (own)
        own->holders++;
    return held;
}

/* A newer entry may have taken its key. */
static void forget(resource_cache *self, entry *each)
{
    if (g_hash_table_lookup(self->entries, each->key.text) == each)
        g_hash_table_remove(self->entries, each->key.text);
}

static void destroy_entry(entry *each)
{
    each->public.destroy(each->public.value);
    g_free(each);
}

void resource_discard(resource *held)
{
    entry *own = (entry *)held;
    g_mutex_lock(&own->cache->lock);
    own->holders--;
    bool is_last = own->holders == 0;
    if (is_last)
        forget(own->cache, own);
    g_mutex_unlock(&own->cache->lock);
    if (is_last)
        destroy_entry(own);
}

void resource_release(resource *held)
{
    entry *released = (entry *)held;
    if (!released)
        return;
    resource_cache *self = released->cache;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    released->holders--;
    if (released->holders == 0) {
        g_queue_push_tail_link(&self->unused, &released->link);
        self->unused_size += held->size;
    }
}

GPtrArray *resource_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)resource_release);
}

static entry *take_oldest(resource_cache *self, size_t budget)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->unused_size <= budget)
        return NULL;
    entry *oldest = g_queue_peek_head(&self->unused);
    remove_from_unused(self, oldest);
    forget(self, oldest);
    return oldest;
}

void resource_cache_trim(resource_cache *self, size_t budget)
{
    for (entry *oldest = take_oldest(self, budget); oldest; oldest = take_oldest(self, budget))
        destroy_entry(oldest);
}
