/* Goes through a job's pictures, and keeps account of its files. */
#include "framework/api/job.h"

#include "framework/batch/contact_sheet.h"
#include "framework/batch/writer.h"

#include <string.h>

/* What is asked of a picture for one destination. The second is marked on all frames of the movie. */
enum { WANTS_IMAGE = 1, WANTS_MOVIE = 2 };

typedef struct {
    const job *job;
    const plan *plan;
    const job_source *source;
    writer *files;
    uint8_t *wants;   /* By picture, then destination. */
    bool *failed;     /* By input, then view. */
    GHashTable *lost; /* The paths that failed. */
    size_t done, total;
    GError *first_error;

    /* Of the present input and view. */
    bool is_open;
    GError *input_error, *view_error;
    GPtrArray *input_warnings, *view_warnings;
} running;

static bool is_movie(const destination *target)
{
    return target->abilities & IMAGE_MOVIE;
}

/* The file that has this one picture, or NULL. */
static char *image_path(const running *self, const destination *target, plan_item item)
{
    if (!is_movie(target))
        return plan_path(self->plan, target->pattern, item);
    if (!self->job->given.staging)
        return NULL;
    g_autofree char *movie = plan_path(self->plan, target->pattern, (plan_item){item.input, item.view}),
                    *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, movie, -1);
    return g_strdup_printf("%s/%.16s/%d.png", self->job->given.staging, hash, plan_frame_of(self->plan, item));
}

static bool is_wanted(const running *self, const char *path)
{
    const gesso_job *given = &self->job->given;
    return path && !(given->skip && given->skip(given->user, path));
}

static void choose_files(running *self)
{
    size_t count = self->job->destinations->len;
    for (size_t i = 0; i < plan_count(self->plan) * count; i++) {
        const destination *target = self->job->destinations->pdata[i % count];
        plan_item item = plan_at(self->plan, i / count);
        g_autofree char *image = image_path(self, target, item),
                        *movie = is_movie(target) && !item.frame ? plan_path(self->plan, target->pattern, item) : NULL;
        bool in_movie = item.frame ? self->wants[i - count] & WANTS_MOVIE : is_wanted(self, movie),
             alone = is_wanted(self, image);
        self->wants[i] = (alone ? WANTS_IMAGE : 0) | (in_movie ? WANTS_MOVIE : 0);
        self->total += alone + in_movie;
    }
}

static bool needs_making(const running *self, size_t picture)
{
    size_t count = self->job->destinations->len;
    for (size_t i = picture * count; i < (picture + 1) * count; i++)
        if (self->wants[i] & (self->job->given.staging ? WANTS_IMAGE : WANTS_IMAGE | WANTS_MOVIE))
            return true;
    return false;
}

static void advance(running *self, size_t steps)
{
    const gesso_context_desc *callbacks = &self->job->context->desc;
    self->done += steps;
    if (callbacks->progress && self->total)
        callbacks->progress(callbacks->user, self->done, self->total);
}

static void tell(running *self, gesso_outcome outcome, const GPtrArray *warnings, const GError *error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (unsigned i = 0; warnings && i < warnings->len; i++)
        g_strv_builder_add(builder, warnings->pdata[i]);
    g_auto(GStrv) sentences = g_strv_builder_end(builder);
    outcome.warnings = (const char *const *)sentences;
    outcome.error = error ? error->message : NULL;
    if (error && !self->first_error)
        self->first_error = g_error_copy(error);
    if (self->job->given.outcome)
        self->job->given.outcome(self->job->given.user, &outcome);
}

/* One that stands for a whole movie has the index after the last frame. */
static void count_task(void *user, const write_task *task)
{
    running *self = user;
    bool is_whole = task->item.frame == self->plan->frames->len, skipped = task->kind == WRITE_NOTHING && !task->error;
    int32_t frame = is_whole ? 0 : plan_frame_of(self->plan, task->item);
    self->failed[task->item.input * self->plan->views->len + task->item.view] |= task->error != NULL;
    if (task->error && task->path)
        g_hash_table_add(self->lost, g_strdup(task->path));
    if (task->kind != WRITE_FRAME)
        tell(self,
             (gesso_outcome){self->plan->inputs->pdata[task->item.input], plan_view_of(self->plan, task->item)->name,
                             task->path, is_whole ? NULL : &frame, .skipped = skipped, .seconds = task->seconds},
             task->warnings, task->error);
    if (!is_whole && !skipped)
        advance(self, 1);
}

static void add_metadata(layered_image *image, const tree *given)
{
    layered_set_text(image, "Software", "Gesso " PACKAGE_VERSION);
    for (size_t i = 0; i < tree_count(given); i++)
        if (tree_item(given, i)->kind == TREE_TEXT)
            layered_set_text(image, tree_item(given, i)->key, tree_item(given, i)->text);
}

static GPtrArray *copy_texts(GPtrArray *texts)
{
    return g_ptr_array_copy(texts, (GCopyFunc)(void (*)(void))g_strdup, NULL);
}

static void open_input(running *self, size_t picture)
{
    unsigned input = plan_at(self->plan, picture).input;
    size_t next = (size_t)(input + 1) * self->plan->views->len * self->plan->frames->len;
    while (next < plan_count(self->plan) && !needs_making(self, next))
        next++;
    self->is_open = true;
    self->job->context->heard = self->input_warnings;
    if (self->source->open)
        self->source->open(self->source->user, self->plan->inputs->pdata[input],
                           next < plan_count(self->plan) ? self->plan->inputs->pdata[plan_at(self->plan, next).input]
                                                         : NULL,
                           &self->input_error);
}

/* Gives the task its image or its error, with the warnings and the time. */
static void make_picture(running *self, size_t picture, write_task *task)
{
    gint64 start = g_get_monotonic_time();
    if (!self->is_open)
        open_input(self, picture);
    self->job->context->heard = task->warnings = copy_texts(self->input_warnings);
    if (!self->input_error && !self->view_error)
        task->image = self->source->make(self->source->user, self->plan->inputs->pdata[task->item.input],
                                         &plan_view_of(self->plan, task->item)->keys,
                                         plan_frame_of(self->plan, task->item), &self->view_error);
    self->job->context->heard = NULL;
    for (unsigned i = self->input_warnings->len; i < task->warnings->len; i++)
        g_ptr_array_add(self->view_warnings, g_strdup(task->warnings->pdata[i]));
    if (task->image)
        add_metadata(task->image, self->job->settings->keys.output.metadata.node);
    task->error = self->input_error ? self->input_error : self->view_error;
    task->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* Adds a task of this kind with a share of all that `made` has. */
static void add_task(const running *self, write_kind kind, const write_task *made, write_task task)
{
    task.kind = made->error && kind == WRITE_IMAGE ? WRITE_NOTHING : kind;
    task.image = made->image && !task.staged ? layered_share(made->image) : NULL;
    task.warnings = made->warnings ? g_ptr_array_ref(made->warnings) : NULL;
    task.error = made->error ? g_error_copy(made->error) : NULL;
    task.seconds = made->seconds;
    writer_add(self->files, &task);
}

static void end_movie(const running *self, const destination *target, plan_item item, bool wanted)
{
    g_autoptr(GPtrArray) warnings = copy_texts(self->input_warnings);
    g_ptr_array_extend_and_steal(warnings, copy_texts(self->view_warnings));
    write_task made = {.warnings = warnings, .error = self->input_error ? self->input_error : self->view_error};
    add_task(self, wanted ? WRITE_END : WRITE_NOTHING, wanted ? &made : &(write_task){0},
             (write_task){.item = {item.input, item.view, self->plan->frames->len},
                          target,
                          plan_path(self->plan, target->pattern, (plan_item){item.input, item.view})});
}

/* A frame that is staged by this run too goes to the movie directly. */
static void run_picture(running *self, size_t picture)
{
    plan_item item = plan_at(self->plan, picture);
    write_task made = {.item = item};
    if (needs_making(self, picture))
        make_picture(self, picture, &made);
    for (unsigned i = 0; i < self->job->destinations->len; i++) {
        const destination *target = self->job->destinations->pdata[i];
        uint8_t wants = self->wants[picture * self->job->destinations->len + i];
        g_autofree char *path = image_path(self, target, item);
        if (path)
            add_task(self, wants & WANTS_IMAGE ? WRITE_IMAGE : WRITE_NOTHING,
                     wants & WANTS_IMAGE ? &made : &(write_task){0},
                     (write_task){.item = item, target, g_strdup(path)});
        if (wants & WANTS_MOVIE)
            add_task(self, WRITE_FRAME, &made,
                     (write_task){.item = item,
                                  target,
                                  plan_path(self->plan, target->pattern, (plan_item){item.input, item.view}),
                                  wants & WANTS_IMAGE ? NULL : g_strdup(path)});
        if (is_movie(target) && item.frame == self->plan->frames->len - 1)
            end_movie(self, target, item, wants & WANTS_MOVIE);
    }
    g_clear_pointer(&made.image, layered_free);
    g_clear_pointer(&made.warnings, g_ptr_array_unref);
}

static void run_pictures(running *self)
{
    self->files = writer_new(&self->job->settings->keys.render.fps, count_task, self);
    for (size_t i = 0; i < plan_count(self->plan); i++) {
        run_picture(self, i);
        plan_item next = plan_at(self->plan, i + 1);
        if (next.frame)
            continue;
        g_clear_error(&self->view_error);
        g_ptr_array_set_size(self->view_warnings, 0);
        if (next.view)
            continue;
        g_clear_error(&self->input_error);
        g_ptr_array_set_size(self->input_warnings, 0);
        self->is_open = false;
    }
    writer_finish(self->files);
}

static void make_contact_sheet(running *self, bool wanted)
{
    const char *path = self->job->given.contact_sheet;
    gint64 start = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    if (wanted)
        contact_sheet_write(
            &(contact_sheet_desc){self->job->settings, self->plan, job_still(self->job), self->lost, path}, &error);
    tell(self,
         (gesso_outcome){
             .output = path, .skipped = !wanted, .seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC},
         NULL, error);
}

static bool conclude(const running *self, GError **error)
{
    unsigned failures = 0, inputs = self->plan->inputs->len, views = self->plan->views->len;
    for (unsigned i = 0; i < inputs; i++)
        failures += memchr(self->failed + (size_t)i * views, true, views) != NULL;
    if (inputs > 1 && failures)
        g_set_error(error, self->first_error->domain, self->first_error->code, "%u of %u inputs failed; the first: %s",
                    failures, inputs, self->first_error->message);
    else if (self->first_error)
        g_propagate_error(error, g_error_copy(self->first_error));
    return !self->first_error;
}

bool job_run(const job *work, const job_source *source, GError **error)
{
    const plan *all = &work->plan;
    g_autofree uint8_t *wants = g_new(uint8_t, plan_count(all) * work->destinations->len);
    g_autofree bool *failed = g_new0(bool, (size_t)all->inputs->len * all->views->len);
    g_autoptr(GPtrArray) of_input = g_ptr_array_new_with_free_func(g_free),
                         of_view = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) lost = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    running self = {work, all, source, .wants = wants, failed, lost, .input_warnings = of_input, of_view};
    choose_files(&self);
    bool with_sheet = is_wanted(&self, work->given.contact_sheet);
    advance(&self, 0);
    run_pictures(&self);
    if (work->given.contact_sheet)
        make_contact_sheet(&self, with_sheet);
    bool fine = conclude(&self, error);
    g_clear_error(&self.first_error);
    return fine;
}
