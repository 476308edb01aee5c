/*
 * The thread that opens documents and draws them, so that the window never waits for either. The window submits
 * requests, of which only the latest counts, and takes replies from a queue.
 */
#ifndef VIEWPORT_WORKER_H
#define VIEWPORT_WORKER_H

#include "framework/viewport/document.h"

/* Everything that the window wants drawn. Raising one of the serial numbers says that its part has changed. */
typedef struct {
    unsigned document_serial, edits_serial, picture_serial, overlay_serial;
    char *path;
    char *edits; /* YAML that lies over the profile, or NULL. */
    picture_request picture;
    overlay_options overlay;
} worker_request;

void worker_request_clear(worker_request *self);

/* A message from the worker to the window. Each part may be missing. */
typedef struct {
    document_info *info; /* Set if the worker has opened another document. */
    snapshot snapshot;
    unsigned document_serial, edits_serial, picture_serial; /* Of the request that this answers. */
    bool is_complete;                                       /* False for a picture in progress. */
    imbuf *overlay;
    box selected;
    GError *error;
    bool failed_to_open; /* Or to take the edits. The previous document stays as it was. */
    GPtrArray *warnings;
} worker_reply;

void worker_reply_free(worker_reply *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(worker_reply, worker_reply_free)

typedef struct worker worker;

/* All are called on the worker's thread. */
typedef struct {
    document *(*open)(void *user, const char *path, const char *edits, GError **error);
    bool (*configure)(void *user, document *shown, const char *edits, GError **error);
    void *user;
    void (*wake)(void); /* Tells the window that a reply is waiting. */
} worker_desc;

worker *worker_new(const worker_desc *desc);
void worker_free(worker *self);

/* Copies the request. A picture in progress that it makes obsolete is cancelled, unless that is a draft. */
void worker_submit(worker *self, const worker_request *wanted);

/* The oldest reply that has not been taken, or NULL. The caller frees it. */
worker_reply *worker_take(worker *self);

#endif
