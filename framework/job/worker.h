/*
 * Runs a job's steps in a forked process, so that an input which crashes it, hangs it or takes all memory fails alone.
 *
 * One worker does the whole job unless it dies, so a job that doesn't fail pays only for one fork. A worker has several
 * inputs in hand: it loads the next and encodes the last while it draws. If it dies with more than one, the next worker
 * takes those one at a time, and the one that kills it again is the culprit.
 */
#ifndef JOB_WORKER_H
#define JOB_WORKER_H

#include "base/error.h"

struct job_state;

/* Like run_steps. The callbacks are still called in this process. */
bool worker_run_steps(struct job_state *state, GError **error);

#endif
