/*
 * The state of a running job, and the functions that the files of this folder share. job.h says how they work together.
 */
#ifndef JOB_STATE_H
#define JOB_STATE_H

#include "framework/job/job.h"
#include "framework/job/outputs.h"
#include "framework/job/writer.h"

#include <stdatomic.h>

/* Flags for one picture and one destination. Those of a movie are on all its frames. */
enum {
    OUTPUT_WANTS_IMAGE = 1 << 0,
    OUTPUT_WANTS_MOVIE = 1 << 1,
    OUTPUT_REPORTED_IMAGE = 1 << 2, /* The outcome has been reported to the caller. */
    OUTPUT_REPORTED_MOVIE = 1 << 3,
    OUTPUT_COUNTED_FRAME = 1 << 4, /* The progress includes this frame of the movie. */
};

/* How far a worker has come with an input, for the process that watches it. */
typedef struct {
    _Atomic int64_t started; /* In microseconds of monotonic time. It is 0 unless the timeout runs. */
    atomic_bool is_busy;     /* A crash may be this input's fault. */
    bool is_surveyed;
    bool runs_alone; /* The input is suspected of a crash, so no other is worked on at the same time. */
} input_progress;

typedef struct job_state job_state;

/* What the steps tell the caller. A worker's messages go through its socket, and others straight to outcomes.c. */
typedef struct {
    bool (*begin)(job_state *self, GError **error);
    writer_callback *task_done;   /* Its `user` is the state. */
    writer_callback *will_commit; /* Or NULL. */
    bool takes_any_thread;
} job_listener;

struct job_state {
    const job *job;
    const plan *plan; /* The job's. */
    const job_source *source;
    const job_listener *listener;
    output_set *outputs;
    bool wants_contact_sheet;

    /* These two are in shared memory, so they outlive a worker that dies. */
    _Atomic uint8_t *flags; /* By picture, then destination. */
    input_progress *inputs; /* One more, after the plan's, stands for starting and stopping the source. */

    GHashTable *rejected; /* The GError of each input that must not be opened, by the input's index. */
    digest common_hash;   /* Of the settings, and of the files that every picture needs. */

    /* outcomes.c keeps these. */
    bool has_begun;
    size_t steps_done, step_count;
    bool *input_failed;
    GHashTable *failed_paths;
    GError *first_error;
};

static inline size_t pictures_per_input(const job_state *self)
{
    return (size_t)self->plan->views->len * self->plan->frames->len;
}

static inline _Atomic uint8_t *flags_of(const job_state *self, size_t picture, unsigned target)
{
    return &self->flags[picture * self->job->destinations->len + target];
}

static inline const GError *rejection_of(const job_state *self, unsigned input)
{
    return g_hash_table_lookup(self->rejected, GUINT_TO_POINTER(input));
}

static inline void progress_start(input_progress *progress)
{
    progress->is_busy = true;
    progress->started = g_get_monotonic_time();
}

static inline void progress_end(input_progress *progress)
{
    progress->started = 0;
    progress->is_busy = false;
}

/* flags.c */

/* Whether any output of this input has any of these flags. */
bool input_has_flags(const job_state *state, unsigned input, unsigned any_of);
/* Whether the source has to make this picture, or any picture of this input. */
bool picture_is_needed(const job_state *state, size_t picture);
bool input_is_needed(const job_state *self, unsigned input);

/* steps.c. Starts the source, surveys the inputs and makes the pictures. It fails only if the job as a whole does. */
bool run_steps(job_state *self, GError **error);

/* survey.c */

/* Checks the files that every picture needs against the outputs, and sets the common hash. */
bool survey_common_files(job_state *self, const GPtrArray *of_source, GError **error);

/* Checks each input's files against the outputs, unless that can wait until it is open. Finds the current outputs. */
bool survey_inputs(job_state *self, GError **error);

/* Fails if an output would replace one of these files, which this picture is made from. */
bool survey_check_files(const job_state *self, size_t picture, const scene_files *named, GError **error);

/* What goes into an output as IMAGE_SOURCE_HASH. `contents` is the digest of the picture's own files. */
digest survey_source_hash(const job_state *self, size_t picture, digest contents);

/* pictures.c */
bool pictures_run(job_state *self, GError **error);

/* outcomes.c. All of it runs on the caller's thread. */
extern const job_listener outcomes_listener;
void outcomes_report(job_state *self, gesso_outcome outcome, const GPtrArray *warnings, const GError *error);

/* Whether every file was written or skipped. */
bool outcomes_conclude(const job_state *self, GError **error);

#endif
