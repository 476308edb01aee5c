/* An array that grows. Threads that shade can't fail the frame themselves, so a lack of memory is noted in it. */
#ifndef EEVEE_ARRAY_H
#define EEVEE_ARRAY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* It starts as zeros. */
typedef struct {
    void *items;
    uint32_t count, capacity;
    bool lacks_memory;
} array;

/* Makes room for so many more items. False if there is none. */
static inline bool array_reserve(array *self, uint32_t more, size_t item_size)
{
    if (more <= self->capacity - self->count)
        return true;
    size_t capacity = 2 * ((size_t)self->count + more);
    void *grown = capacity <= UINT32_MAX ? realloc(self->items, capacity * item_size) : NULL;
    if (!grown) {
        self->lacks_memory = true;
        return false;
    }
    self->items = grown;
    self->capacity = (uint32_t)capacity;
    return true;
}

/* Frees the items. False if memory has ever been lacking. */
static inline bool array_clear(array *self)
{
    bool had_memory = !self->lacks_memory;
    free(self->items);
    *self = (array){0};
    return had_memory;
}

#endif
