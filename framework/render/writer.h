/* Encodes and writes images on other threads, while the next ones are made. */
#ifndef RENDER_WRITER_H
#define RENDER_WRITER_H

#include "framework/render/destination.h"

typedef struct writer writer;

/* It borrows the destinations. `written` is called after each file, on the thread that calls the functions here. */
writer *writer_new(const GPtrArray *destinations, void (*written)(void *user), void *user);

/* Takes the image, for all destinations. It waits while too many are pending, and reports an earlier one's failure. */
bool writer_add(writer *self, layered_image *image, const char *input, int32_t frame, GError **error);

/* Waits for the rest, and frees the writer. It keeps an error that is already set. */
bool writer_finish(writer *self, GError **error);

#endif
