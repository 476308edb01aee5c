/*
 * Keeps account of a job's files, and reports each file's outcome and the job's progress through the caller's
 * callbacks. This always runs in the caller's process, also when a worker makes the files.
 */
#include "framework/job/state.h"

static void advance(job_state *self, size_t steps)
{
    const gesso_context_desc *callbacks = &self->job->context->desc;
    self->steps_done += steps;
    if (callbacks->progress && self->step_count)
        callbacks->progress(callbacks->user, self->steps_done, self->step_count);
}

static bool begin(job_state *self, GError **error)
{
    const gesso_job *given = &self->job->given;
    if (self->has_begun)
        return true;
    self->has_begun = true;
    if (given->begin && !given->begin(given->user))
        return FAIL(error, GESSO_ERROR_FILE, "the job was called off before it began");
    if (given->flags & GESSO_JOB_DRY_RUN)
        return true;
    for (size_t i = 0; i < plan_count(self->plan) * self->job->destinations->len; i++)
        self->step_count += !!(self->flags[i] & OUTPUT_WANTS_IMAGE) + !!(self->flags[i] & OUTPUT_WANTS_MOVIE);
    advance(self, 0);
    return true;
}

void outcomes_report(job_state *self, gesso_outcome outcome, const GPtrArray *warnings, const GError *error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (unsigned i = 0; warnings && i < warnings->len; i++)
        g_strv_builder_add(builder, warnings->pdata[i]);
    g_auto(GStrv) messages = g_strv_builder_end(builder);
    outcome.warnings = (const char *const *)messages;
    outcome.error = error ? error->message : NULL;
    if (error && !self->first_error)
        self->first_error = g_error_copy(error);
    if (self->job->given.outcome)
        self->job->given.outcome(self->job->given.user, &outcome);
}

static void report_file(job_state *self, const write_task *task, const int32_t *frame)
{
    if (task->error) {
        self->input_failed[task->item.input] = true;
        g_hash_table_add(self->failed_paths, g_strdup(task->path));
    }
    outcomes_report(self,
                    (gesso_outcome){.input = self->plan->inputs->pdata[task->item.input],
                                    .view = plan_view_of(self->plan, task->item)->name,
                                    .output = task->path,
                                    .frame = frame,
                                    .skipped = task->is_skipped,
                                    .seconds = task->seconds},
                    task->warnings, task->error);
}

/* The flags keep a worker that starts again from repeating what the last one finished. */
static void task_done(void *user, const write_task *task)
{
    job_state *self = user;
    size_t picture = plan_index(self->plan, task->item);
    _Atomic uint8_t *flags = flags_of(self, picture, task->target_index);
    int32_t frame = plan_frame_of(self->plan, task->item);
    switch (task->kind) {
    case WRITE_IMAGE:
        *flags = (*flags & ~OUTPUT_WANTS_IMAGE) | OUTPUT_REPORTED_IMAGE;
        report_file(self, task, &frame);
        if (!task->is_skipped)
            advance(self, 1);
        break;
    case WRITE_FRAME:
        if (!(atomic_fetch_or(flags, OUTPUT_COUNTED_FRAME) & OUTPUT_COUNTED_FRAME))
            advance(self, 1);
        break;
    case WRITE_END:
        for (size_t each = picture - task->item.frame; each <= picture; each++) {
            flags = flags_of(self, each, task->target_index);
            *flags = (*flags & ~OUTPUT_WANTS_MOVIE) | OUTPUT_REPORTED_MOVIE;
        }
        report_file(self, task, NULL);
        break;
    }
    if (task->ends_input)
        progress_end(&self->inputs[task->item.input]);
}

const job_listener outcomes_listener = {begin, task_done};

bool outcomes_conclude(const job_state *self, GError **error)
{
    unsigned failures = 0;
    unsigned inputs = self->plan->inputs->len;
    for (unsigned i = 0; i < inputs; i++)
        failures += self->input_failed[i];
    if (inputs > 1 && failures)
        g_set_error(error, self->first_error->domain, self->first_error->code, "%u of %u inputs failed; the first: %s",
                    failures, inputs, self->first_error->message);
    else if (self->first_error)
        g_propagate_error(error, g_error_copy(self->first_error));
    return !self->first_error;
}
