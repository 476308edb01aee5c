/*
 * Looks at the files that a job reads before it writes any. An output must replace none of them. With
 * GESSO_JOB_SKIP_CURRENT, an output that carries the hash of those files and of the settings is not made again.
 */
#include "framework/job/state.h"

#include "base/parallel.h"
#include "imbuf/movie.h"

static bool replaces_own_image(const job_state *self, size_t reader, size_t replacer)
{
    return self->job->given.flags & GESSO_JOB_IN_PLACE && reader == replacer && reader != OUTPUT_OF_WHOLE_JOB;
}

static bool check_paths(const job_state *self, size_t picture, const GPtrArray *paths, bool starts_with_input,
                        GError **error)
{
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        size_t replacer;
        if (!output_set_find(self->outputs, path, &replacer) || replaces_own_image(self, picture, replacer))
            continue;
        if (picture == OUTPUT_OF_WHOLE_JOB)
            return FAIL(error, GESSO_ERROR_USAGE, "%s: an output would replace this file, which the profile uses",
                        path);
        const char *input = self->plan->inputs->pdata[plan_at(self->plan, picture).input];
        if (i > 0 || !starts_with_input)
            return FAIL(error, GESSO_ERROR_USAGE, "%s: an output would replace this file, which %s names", path, input);
        return FAIL(error, GESSO_ERROR_USAGE, "%s: an output would replace this input%s", path,
                    self->job->kind == JOB_CONVERT && replacer == picture ? "; --in-place allows that" : "");
    }
    return true;
}

bool survey_check_files(const job_state *self, size_t picture, const scene_files *named, GError **error)
{
    return check_paths(self, picture, named->read, true, error) &&
           check_paths(self, picture, named->unread, false, error);
}

/* A profile's own files count by the values that they merge to, so a new comment in one changes nothing. */
bool survey_common_files(job_state *self, const GPtrArray *of_source, GError **error)
{
    const job *work = self->job;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    settings_list_files(work->settings, paths);
    file_sort_paths(paths);
    file_add_paths(paths, of_source);
    g_autofree char *settings = settings_hash(work->settings);
    self->common_hash = digest_printf("%s %d %s %s %s", PACKAGE_VERSION, work->kind, settings, digest_files(paths).text,
                                      self->source->options ? self->source->options : "");
    file_add_paths(paths, work->profile->files);
    return check_paths(self, OUTPUT_OF_WHOLE_JOB, paths, false, error);
}

digest survey_source_hash(const job_state *self, size_t picture, digest contents)
{
    plan_item item = plan_at(self->plan, picture);
    const char *variant = self->plan->variants->pdata[item.input];
    return digest_printf("%s %s %d %s/%s", self->common_hash.text, contents.text, plan_frame_of(self->plan, item),
                         plan_view_of(self->plan, item)->name, variant ? variant : "");
}

static job_files list_files(const job_state *self, size_t picture)
{
    plan_item item = plan_at(self->plan, picture);
    job_files files = job_files_new();
    self->source->list_files(self->source->user, self->plan->inputs->pdata[item.input], plan_frame_of(self->plan, item),
                             &files);
    return files;
}

/* One input, while it is surveyed. */
typedef struct {
    const job_state *state;
    size_t first_picture;
    digest *hashes; /* By picture. One is empty if the picture must be made, whatever its outputs say. */
} input_survey;

static bool are_current(const GPtrArray *paths, digest hash)
{
    for (unsigned i = 0; i < paths->len; i++)
        if (!image_file_is_current(paths->pdata[i], hash.text))
            return false;
    return true;
}

static void skip_current_images(void *data, size_t first, size_t end)
{
    const input_survey *self = data;
    const job *work = self->state->job;
    for (size_t i = first; i < end; i++) {
        size_t picture = self->first_picture + i;
        for (unsigned target = 0; *self->hashes[i].text && target < work->destinations->len; target++) {
            _Atomic uint8_t *flags = flags_of(self->state, picture, target);
            g_autofree char *path =
                job_image_path(work, work->destinations->pdata[target], plan_at(&work->plan, picture));
            if (*flags & OUTPUT_WANTS_IMAGE && image_file_is_current(path, self->hashes[i].text))
                *flags &= ~OUTPUT_WANTS_IMAGE;
        }
    }
}

static void skip_current_movies(const input_survey *self, size_t first)
{
    const job *work = self->state->job;
    size_t count = work->plan.frames->len;
    size_t picture = self->first_picture + first;
    plan_item item = plan_at(&work->plan, picture);
    digest hash = {0};
    for (size_t i = first; i < first + count; i++)
        hash = movie_fold_hash(hash, self->hashes[i].text);
    for (unsigned target = 0; target < work->destinations->len; target++) {
        g_autofree char *path = job_movie_path(work, work->destinations->pdata[target], item);
        if (!(*flags_of(self->state, picture, target) & OUTPUT_WANTS_MOVIE) ||
            !movie_is_current(path, hash.text, count))
            continue;
        for (size_t i = 0; i < count; i++)
            *flags_of(self->state, picture + i, target) &= ~OUTPUT_WANTS_MOVIE;
    }
}

/* A scene's files are the same for all its pictures. */
static bool survey_input(const job_state *state, unsigned input, GError **error)
{
    size_t count = pictures_per_input(state);
    size_t run = state->job->kind == JOB_RENDER ? count : 1;
    bool skips = state->job->given.flags & GESSO_JOB_SKIP_CURRENT;
    g_autofree digest *hashes = skips ? g_new0(digest, count) : NULL;
    input_survey self = {state, input * count, hashes};
    for (size_t first = 0; first < count; first += run) {
        g_auto(job_files) files = list_files(state, self.first_picture + first);
        if (!survey_check_files(state, self.first_picture + first, &files.named, error))
            return false;
        digest contents = skips ? digest_files(files.named.read) : (digest){0};
        for (size_t i = first; skips && i < first + run; i++) {
            digest hash = survey_source_hash(state, self.first_picture + i, contents);
            hashes[i] = are_current(files.written, hash) ? hash : (digest){0};
        }
    }
    if (skips)
        parallel_for(count, 1, skip_current_images, &self);
    for (size_t first = 0; skips && first < count; first += state->plan->frames->len)
        skip_current_movies(&self, first);
    return true;
}

typedef struct {
    const job_state *state;
    bool takes_suspects; /* And no other inputs. */
    GError **refusals;   /* By input. */
} job_survey;

/* An input whose outputs the caller skips, as a farm's task does with most, is not read. */
static void survey_some(void *data, size_t first, size_t end)
{
    const job_survey *self = data;
    for (unsigned input = (unsigned)first; input < end; input++) {
        input_progress *progress = &self->state->inputs[input];
        if (progress->is_surveyed || progress->runs_alone != self->takes_suspects || rejection_of(self->state, input) ||
            !input_is_needed(self->state, input))
            continue;
        progress->is_busy = true; /* No timeout runs, because a survey that is cut short would guard no file. */
        progress->is_surveyed = survey_input(self->state, input, &self->refusals[input]);
        progress_end(progress);
    }
}

static bool add_outputs_of_source(job_state *self, GError **error)
{
    for (size_t picture = 0; picture < plan_count(self->plan); picture++) {
        if (rejection_of(self, plan_at(self->plan, picture).input))
            continue;
        g_auto(job_files) files = list_files(self, picture);
        for (unsigned i = 0; i < files.written->len; i++) {
            if (!output_set_add(self->outputs, files.written->pdata[i], picture, error))
                return false;
            output_set_note_replaced(self->outputs, files.written->pdata[i], picture);
        }
    }
    return true;
}

/*
 * Listing a scene's files means parsing it. That is avoided if the job replaces no file, or if its only scene will be
 * open before anything is written. A contact sheet is written even if that scene doesn't open.
 */
static bool needs_survey(const job_state *self)
{
    const job *work = self->job;
    if (work->kind != JOB_RENDER || work->given.flags & GESSO_JOB_DRY_RUN)
        return true;
    return output_set_replaces_files(self->outputs) &&
           (self->plan->inputs->len > 1 || work->given.contact_sheet || work->given.flags & GESSO_JOB_SKIP_CURRENT);
}

bool survey_inputs(job_state *self, GError **error)
{
    unsigned count = self->plan->inputs->len;
    if (self->job->kind == JOB_COMP && !add_outputs_of_source(self, error))
        return false;
    if (!needs_survey(self))
        return true;
    g_autofree GError **refusals = g_new0(GError *, count);
    survey_some(&(job_survey){self, true, refusals}, 0, count);
    parallel_for(count, 1, survey_some, &(job_survey){self, false, refusals});
    bool is_refused = false;
    for (unsigned i = 0; i < count; i++) {
        if (!refusals[i])
            continue;
        g_propagate_error(is_refused ? NULL : error, refusals[i]);
        is_refused = true;
    }
    return !is_refused;
}
