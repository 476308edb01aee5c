#include "framework/engine/handles.h"

#include <stdatomic.h>

handles handles_new(void)
{
    return (handles){g_array_new(false, false, sizeof(handle)), g_array_new(false, false, sizeof(uint32_t))};
}

void handles_free(handles *self)
{
    g_array_unref(self->slots);
    g_array_unref(self->free_slots);
}

uint64_t handles_add(handles *self, handle added)
{
    static atomic_uint serial; /* Shared, so that one instance's handle means nothing to another. */
    added.serial = atomic_fetch_add(&serial, 2) | 1;
    uint32_t slot = self->slots->len;
    if (self->free_slots->len) {
        slot = g_array_index(self->free_slots, uint32_t, self->free_slots->len - 1);
        g_array_set_size(self->free_slots, self->free_slots->len - 1);
        g_array_index(self->slots, handle, slot) = added;
    } else {
        g_array_append_val(self->slots, added);
    }
    return (uint64_t)added.serial << 32 | slot;
}

handle *handles_find(const handles *self, uint64_t id, handle_kind kind)
{
    handle *found = (uint32_t)id < self->slots->len ? &g_array_index(self->slots, handle, (uint32_t)id) : NULL;
    return found && found->kind == kind && found->serial == id >> 32 ? found : NULL;
}

void handles_remove(handles *self, handle *found)
{
    uint32_t slot = (uint32_t)(found - &g_array_index(self->slots, handle, 0));
    *found = (handle){0};
    g_array_append_val(self->free_slots, slot);
}

void handles_remove_transient(handles *self)
{
    for (unsigned i = 0; i < self->slots->len; i++)
        if (g_array_index(self->slots, handle, i).transient)
            handles_remove(self, &g_array_index(self->slots, handle, i));
}
