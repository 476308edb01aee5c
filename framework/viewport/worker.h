/* The thread that opens documents and draws them, so that the window never waits for either. */
#ifndef VIEWPORT_WORKER_H
#define VIEWPORT_WORKER_H

#include "framework/viewport/document.h"

/* All that the user wants. Raising one of the serial numbers says that its part has changed. */
typedef struct {
    unsigned opening, drawing, overlaying;
    char *path, *engine; /* The engine may be NULL, for the profile's. */
    picture_wish picture;
    overlay_wish overlay;
} wish;

void wish_clear(wish *self);

/* What the worker has for the window. Each part may be missing. */
typedef struct {
    document_facts *facts; /* It has opened another document. */
    still still;
    unsigned opening, drawing; /* The wish that it answers, */
    bool is_complete;          /* and that it is no picture so far. */
    imbuf *overlay;
    box selected;
    GError *error;
    bool failed_to_open; /* So the last document stays. */
    GPtrArray *warnings;
} news;

void news_free(news *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(news, news_free)

typedef struct worker worker;

/* Both are called on the worker's thread. */
typedef struct {
    document *(*open)(void *user, const char *path, const char *engine, GError **error);
    void *user;
    void (*wake)(void); /* There is news. */
} worker_desc;

worker *worker_new(const worker_desc *desc);
void worker_free(worker *self);

/* Copies the wish. A picture that it outdates is given up, unless that is a draft. */
void worker_ask(worker *self, const wish *wanted);

/* The oldest that has not been taken, or NULL. */
news *worker_take(worker *self);

#endif
