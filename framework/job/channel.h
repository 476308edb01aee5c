/*
 * The messages from a worker to the process that started it. Each is a call: the worker waits for the answer, so a
 * report is never more than one file behind.
 */
#ifndef JOB_CHANNEL_H
#define JOB_CHANNEL_H

#include "framework/job/state.h"

/* In the worker: sends the state's news, the context's warnings and GLib's fatal errors to this socket from now on. */
void channel_connect(job_state *state, int socket);

/* The worker's last message. The error is that of the job as a whole, or NULL. */
void channel_finish(const GError *error);

/* What the other process has heard of a worker's end. It owns the pointers. */
typedef struct {
    bool has_finished;
    GError *error;
    char *last_words; /* Such as that memory ran out. */
} worker_ending;

/* In that process: takes one message, acts on it and answers. It is false once the worker has gone. */
bool channel_serve(job_state *state, int socket, worker_ending *ending);

#endif
