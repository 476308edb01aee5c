/*
 * The messages that a worker sends over a socket to its parent, the process that started it. The worker says which file
 * it is about to commit, and then how that went. It waits for an answer to the second message, so the parent's report
 * is never more than one file behind.
 */
#ifndef JOB_CHANNEL_H
#define JOB_CHANNEL_H

#include "framework/job/state.h"

/* In the worker: from now on, sends finished tasks, the context's warnings and GLib's fatal errors to this socket. */
void channel_connect(job_state *state, int socket);

/* The worker's last message. The error is that of the job as a whole, or NULL. */
void channel_finish(const GError *error);

/* What the parent knows of how a worker ended. The struct owns its pointers. */
typedef struct {
    bool has_finished;
    GError *error;
    char *fatal_message; /* From GLib, such as that memory ran out. */
    GBytes *committing;  /* The task whose file it was about to commit, or NULL. */
} worker_ending;

/* In the parent: takes one message, acts on it and answers. Returns false once the worker has gone. */
bool channel_serve(job_state *state, int socket, worker_ending *ending);

/* After the worker's end: takes the messages that are left, and reports a file that it committed
 * but didn't announce. */
void channel_drain(job_state *state, int socket, worker_ending *ending);

#endif
