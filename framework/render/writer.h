/* Encodes and writes pictures on other threads, while the next ones are drawn. */
#ifndef RENDER_WRITER_H
#define RENDER_WRITER_H

#include "framework/render/picture.h"

typedef struct writer writer;

/* `written` is called after each file, on the thread that calls the functions here. */
writer *writer_new(void (*written)(void *user), void *user);

/* Takes both. It waits while too many are pending, and reports an earlier picture's failure. */
bool writer_add(writer *self, gesso_picture *picture, char *path, GError **error);

/* Waits for the rest, and frees the writer. It keeps an error that is already set. */
bool writer_finish(writer *self, GError **error);

#endif
