/* What the files of this folder share while a job runs. */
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
    OUTPUT_TOLD_IMAGE = 1 << 2, /* The caller has had its outcome. */
    OUTPUT_TOLD_MOVIE = 1 << 3,
    OUTPUT_COUNTED_FRAME = 1 << 4, /* The progress includes this frame of the movie. */
};

/* How far a worker has come with an input, for the process that watches it. */
typedef struct {
    _Atomic int64_t started; /* In microseconds of monotonic time. It is 0 unless the timeout runs. */
    atomic_bool is_busy;     /* A crash may be this input's fault. */
    bool is_surveyed;
    bool runs_alone; /* It is suspected of a crash, so no other input is worked on meanwhile. */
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

    /* Workers share these two. */
    _Atomic uint8_t *flags; /* By picture, then destination. */
    input_progress *inputs; /* One more, after the plan's, stands for starting and stopping the source. */

    GHashTable *condemned; /* By index, the GError of each input that must not be touched. */
    digest common_hash;    /* Of the settings, and of the files that every picture needs. */

    /* Of outcomes.c. */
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

static inline const GError *condemnation_of(const job_state *self, unsigned input)
{
    return g_hash_table_lookup(self->condemned, GUINT_TO_POINTER(input));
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

/* run.c. Starts the source, surveys the inputs and makes the pictures. It fails only if the job as a whole does. */
bool run_steps(job_state *self, GError **error);

/* survey.c */

/* Checks the files that every picture needs against the outputs, and sets the common hash. */
bool survey_common_files(job_state *self, const GPtrArray *of_source, GError **error);

/* Does that for the inputs' files wherever it can't wait until they are open, and finds the outputs that are current.
 */
bool survey_inputs(job_state *self, GError **error);

/* Fails if an output would replace one of these files, which this picture is made from. */
bool survey_check_files(const job_state *self, size_t picture, const scene_files *named, GError **error);

/* What goes into an output as IMAGE_SOURCE_HASH. `contents` is the digest of the picture's own files. */
digest survey_source_hash(const job_state *self, size_t picture, digest contents);

/* pictures.c */
bool pictures_run(job_state *self, GError **error);

/* Whether any picture of this input has to be made. */
bool pictures_needed(const job_state *self, unsigned input);

/* outcomes.c. All of it runs on the caller's thread. */
extern const job_listener outcomes_listener;
void outcomes_tell(job_state *self, gesso_outcome outcome, const GPtrArray *warnings, const GError *error);

/* Whether every file was written or skipped. */
bool outcomes_conclude(const job_state *self, GError **error);

#endif
