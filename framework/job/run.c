/*
 * Runs a job from start to end: chooses the files to write, has steps.c make them, here or in a worker, and writes the
 * contact sheet. The state that must survive a worker's crash is put into shared memory.
 */
#include "framework/job/state.h"

#include "base/process.h"
#include "framework/job/contact_sheet.h"
#include "framework/job/worker.h"
#include "imbuf/cryptomatte.h"

#include <errno.h>
#include <sys/mman.h>

/* Adds an output to the job's set, and asks the caller whether to skip it. A NULL path is not wanted. */
static bool choose_file(job_state *self, const char *path, size_t picture, bool *is_wanted, GError **error)
{
    const gesso_job *given = &self->job->given;
    *is_wanted = false;
    if (!path)
        return true;
    if (!output_set_add(self->outputs, path, picture, error))
        return false;
    *is_wanted = !given->skip || !given->skip(given->user, path);
    if (*is_wanted)
        output_set_note_replaced(self->outputs, path, picture);
    return true;
}

static void note_sidecars(job_state *self, const char *image, size_t picture)
{
    for (const char *const *layer = (const char *[]){"CryptoObject", "CryptoMaterial", "CryptoAsset", NULL}; *layer;
         layer++) {
        g_autofree char *path = cryptomatte_sidecar_path(image, *layer);
        output_set_note_replaced(self->outputs, path, picture);
    }
}

static bool choose_files_of(job_state *self, size_t picture, unsigned target, GError **error)
{
    const destination *where = self->job->destinations->pdata[target];
    plan_item item = plan_at(self->plan, picture);
    g_autofree char *image = job_image_path(self->job, where, item);
    g_autofree char *movie = item.frame == 0 ? job_movie_path(self->job, where, item) : NULL;
    bool wants_image, wants_movie;
    if (!choose_file(self, movie, picture, &wants_movie, error) ||
        !choose_file(self, image, picture, &wants_image, error))
        return false;
    if (wants_image && where->options.sidecar_manifests && where->abilities & IMAGE_LAYERS)
        note_sidecars(self, image, picture);
    if (item.frame > 0)
        wants_movie = *flags_of(self, picture - 1, target) & OUTPUT_WANTS_MOVIE;
    *flags_of(self, picture, target) = (wants_image ? OUTPUT_WANTS_IMAGE : 0) | (wants_movie ? OUTPUT_WANTS_MOVIE : 0);
    return true;
}

static bool choose_files(job_state *self, GError **error)
{
    const gesso_job *given = &self->job->given;
    for (size_t picture = 0; picture < plan_count(self->plan); picture++)
        for (unsigned target = 0; target < self->job->destinations->len; target++)
            if (!choose_files_of(self, picture, target, error))
                return false;
    if (given->report) {
        if (!output_set_add(self->outputs, given->report, OUTPUT_OF_WHOLE_JOB, error))
            return false;
        output_set_note_replaced(self->outputs, given->report, OUTPUT_OF_WHOLE_JOB);
    }
    return choose_file(self, given->contact_sheet, OUTPUT_OF_WHOLE_JOB, &self->wants_contact_sheet, error) &&
           (!self->wants_contact_sheet || file_check_writable(given->contact_sheet, error));
}

/* Rejects an input that was found in a folder and links to outside it. The user named the folder, but not that file. */
static void reject_stray_links(job_state *self)
{
    for (unsigned input = 0; input < self->plan->inputs->len; input++) {
        const char *path = self->plan->inputs->pdata[input];
        const char *folder = self->plan->found_in->pdata[input];
        if (!folder || !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        g_autofree char *problem = lookup_check_within(path, folder, (const char *const *)self->job->settings->roots);
        if (problem)
            g_hash_table_insert(
                self->rejected, GUINT_TO_POINTER(input),
                g_error_new(GESSO_ERROR, GESSO_ERROR_FILE, "%s: the file that it links to %s", path, problem));
    }
}

static void make_contact_sheet(job_state *self)
{
    const job *work = self->job;
    contact_sheet_desc desc = {work->settings, self->plan, job_first_image_destination(work), self->failed_paths,
                               work->given.contact_sheet};
    bool is_made = self->wants_contact_sheet && !(work->given.flags & GESSO_JOB_DRY_RUN);
    gint64 start = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    if (is_made && process_check_threads(&error))
        contact_sheet_write(&desc, &error);
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    outcomes_report(self, (gesso_outcome){.output = desc.path, .skipped = !is_made, .seconds = seconds}, NULL, error);
}

static bool run(job_state *self, GError **error)
{
    reject_stray_links(self);
    if (!choose_files(self, error))
        return false;
    bool is_isolated = self->job->given.flags & GESSO_JOB_ISOLATED;
    bool ok = is_isolated ? worker_run_steps(self, error) : run_steps(self, error);
    if (!ok)
        return false;
    if (self->job->given.contact_sheet)
        make_contact_sheet(self);
    return outcomes_conclude(self, error);
}

bool job_run(const job *work, const job_source *source, GError **error)
{
    const plan *all = &work->plan;
    size_t progress_size = (all->inputs->len + 1) * sizeof(input_progress);
    size_t shared_size = progress_size + plan_count(all) * work->destinations->len;
    char *shared = mmap(NULL, shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL(error, GESSO_ERROR_LIMIT, "there is no memory for the job's plan: %s", g_strerror(errno));
    job_state self = {.job = work,
                      .plan = all,
                      .source = source,
                      .listener = &outcomes_listener,
                      .outputs = output_set_new(all),
                      .flags = (void *)(shared + progress_size),
                      .inputs = (void *)shared,
                      .rejected = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_error_free),
                      .input_failed = g_new0(bool, all->inputs->len),
                      .failed_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    bool ok = run(&self, error);
    output_set_free(self.outputs);
    g_hash_table_unref(self.rejected);
    g_free(self.input_failed);
    g_hash_table_unref(self.failed_paths);
    g_clear_error(&self.first_error);
    munmap(shared, shared_size);
    return ok;
}
