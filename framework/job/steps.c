/*
 * The steps of a job that run its source's code, and so may crash: starting the source, surveying the inputs, making
 * the pictures, and stopping the source. They run either in the caller's process or in a worker.
 */
#include "framework/job/state.h"

#include "base/process.h"

bool run_steps(job_state *self, GError **error)
{
    const job_source *source = self->source;
    input_progress *of_source = &self->inputs[self->plan->inputs->len];
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    progress_start(of_source);
    bool ok = process_check_threads(error) && (!source->start || source->start(source->user, files, error));
    progress_end(of_source);

    ok = ok && survey_common_files(self, files, error) && survey_inputs(self, error) && pictures_run(self, error);

    progress_start(of_source);
    if (source->stop)
        source->stop(source->user);
    return ok;
}
