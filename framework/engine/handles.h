/* The numbers by which an engine refers to the host's objects. A stale or foreign one finds nothing. */
#ifndef ENGINE_HANDLES_H
#define ENGINE_HANDLES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { HANDLE_FREE, HANDLE_TEXTURE, HANDLE_BUFFER, HANDLE_BATCH_LIST, HANDLE_BATCH } handle_kind;

typedef struct {
    handle_kind kind;
    void *object;
    uint32_t index;  /* Of a batch in its list. */
    bool transient;  /* The object is the host's, and the handle ends with the draw callback. */
    uint32_t serial; /* Set by handles_add. */
} handle;

typedef struct {
    GArray *slots, *free_slots;
} handles;

handles handles_new(void);
void handles_free(handles *self);

/* Never zero. */
uint64_t handles_add(handles *self, handle added);

/* NULL unless it is alive and of this kind. The result holds until the next handles_add. */
handle *handles_find(const handles *self, uint64_t id, handle_kind kind);

void handles_remove(handles *self, handle *found);
void handles_remove_transient(handles *self);

#endif
