/*
 * Goes through a job's inputs, has the source make the pictures that are wanted, and hands them to the writer. Every
 * output gets a write task, even one that is skipped or has failed, so that outcomes are reported in order.
 */
#include "framework/job/state.h"

#include "framework/overlay/burn_in.h"

/* One input, while its pictures are made. */
typedef struct {
    job_state *state;
    writer *files;
    unsigned input;
    job_scene scene;
    double seconds_to_open;
    bool replaces_input; /* An output would replace one of the scene's files. */

    GError *error;            /* Fails all remaining pictures of the input. */
    GError *view_error;       /* Fails the remaining frames of one view. */
    GPtrArray *warnings;      /* From opening the input. */
    GPtrArray *view_warnings; /* From the view's frames, for its movies. */
    write_task *held;         /* The latest task waits here, because the input's last one is to be marked. */
} input_run;

static bool is_dry_run(const job_state *state)
{
    return state->job->given.flags & GESSO_JOB_DRY_RUN;
}

/* Testing a folder means creating a file in it, so consecutive outputs in one folder share a test. */
static bool check_output(const char *path, char **last_folder, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_strcmp0(folder, *last_folder) == 0 && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_free(*last_folder);
    *last_folder = g_steal_pointer(&folder);
    return file_check_writable(path, error);
}

static bool check_outputs(const job_state *state, unsigned input, GError **error)
{
    const job *work = state->job;
    size_t count = pictures_per_input(state);
    for (unsigned target = 0; target < work->destinations->len; target++) {
        g_autofree char *last_folder = NULL;
        for (size_t picture = input * count; picture < (input + 1) * count; picture++) {
            plan_item item = plan_at(state->plan, picture);
            const destination *where = work->destinations->pdata[target];
            uint8_t flags = *flags_of(state, picture, target);
            g_autofree char *image = flags & OUTPUT_WANTS_IMAGE ? job_image_path(work, where, item) : NULL;
            g_autofree char *movie =
                flags & OUTPUT_WANTS_MOVIE && !item.frame ? job_movie_path(work, where, item) : NULL;
            if ((image && !check_output(image, &last_folder, error)) || (movie && !file_check_writable(movie, error)))
                return false;
        }
    }
    return true;
}

/* The input that the source may load while it draws this one, or NULL. */
static const char *choose_prefetch(const input_run *self)
{
    const job_state *state = self->state;
    if (state->job->kind != JOB_RENDER || state->inputs[self->input].runs_alone)
        return NULL;
    for (unsigned next = self->input + 1; next < state->plan->inputs->len; next++) {
        if (rejection_of(state, next) || !input_is_needed(state, next) || !check_outputs(state, next, NULL))
            continue;
        if (g_str_equal(state->plan->inputs->pdata[next], state->plan->inputs->pdata[self->input]))
            return NULL; /* Another variant needs no loading. */
        if (state->inputs[next].runs_alone)
            return NULL;
        state->inputs[next].is_busy = true;
        return state->plan->inputs->pdata[next];
    }
    return NULL;
}

static void open_input(input_run *self)
{
    const job_state *state = self->state;
    const job_source *source = state->source;
    const GError *rejection = rejection_of(state, self->input);
    if (rejection) {
        self->error = g_error_copy(rejection);
        return;
    }
    if (!input_has_flags(state, self->input, OUTPUT_WANTS_IMAGE | OUTPUT_WANTS_MOVIE))
        return;
    gint64 start = g_get_monotonic_time();
    progress_start(&state->inputs[self->input]);
    if (!check_outputs(state, self->input, &self->error) || !source->open || is_dry_run(state) ||
        !input_is_needed(state, self->input))
        return;
    state->job->context->heard = self->warnings;
    source->open(source->user, state->plan->inputs->pdata[self->input], choose_prefetch(self), &self->scene,
                 &self->error);
    state->job->context->heard = NULL;
    self->seconds_to_open = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static GPtrArray *copy_texts(GPtrArray *texts)
{
    return g_ptr_array_copy(texts, (GCopyFunc)(void (*)(void))g_strdup, NULL);
}

/* A renderer draws its own. An image that is not of a sequence keeps the number of its frame. */
static bool burn_in(const job *work, const job_picture *picture, layered_image *image, GError **error)
{
    if ((work->kind != JOB_CONVERT && work->kind != JOB_COMP) || !(work->settings->overlays & OVERLAY_INFO))
        return true;
    const char *own = work->given.frames ? NULL : layered_text(image, "frame");
    g_autofree char *input = job_input_path(work, picture->input, picture->frame);
    burn_in_desc desc = {&work->settings->keys, image, input,
                         own ? (int32_t)g_ascii_strtoll(own, NULL, 10) : picture->frame};
    return burn_in_add(&desc, image, error);
}

static layered_image *make_image(input_run *self, size_t index)
{
    const job_state *state = self->state;
    const job_source *source = state->source;
    plan_item item = plan_at(state->plan, index);
    job_picture picture = {state->plan->inputs->pdata[item.input], state->plan->variants->pdata[item.input],
                           &plan_view_of(state->plan, item)->keys, plan_frame_of(state->plan, item)};
    digest contents = self->scene.contents;
    if (!self->scene.named) {
        g_auto(job_files) files = job_files_new();
        source->list_files(source->user, picture.input, picture.frame, &files);
        contents = digest_files(files.named.read);
    }
    picture.source_hash = survey_source_hash(state, index, contents);
    layered_image *image = source->make(source->user, &picture, &self->view_error);
    if (image) {
        destination_add_metadata(&state->job->settings->keys, image);
        layered_set_text(image, IMAGE_SOURCE_HASH, picture.source_hash.text);
    }
    if (image && !burn_in(state->job, &picture, image, &self->view_error))
        g_clear_pointer(&image, layered_free);
    return image;
}

/* A picture, or the reason why there is none. The error is borrowed. */
typedef struct {
    layered_image *image;
    GPtrArray *warnings;
    const GError *error;
    double seconds;
} made_picture;

static made_picture make_picture(input_run *self, size_t index)
{
    gesso_context *context = self->state->job->context;
    gint64 start = g_get_monotonic_time();
    made_picture made = {.warnings = copy_texts(self->warnings)};
    if (picture_is_needed(self->state, index) && !is_dry_run(self->state)) {
        context->heard = made.warnings;
        made.image = self->error || self->view_error ? NULL : make_image(self, index);
        context->heard = NULL;
        made.seconds = self->seconds_to_open + (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        self->seconds_to_open = 0;
    }
    for (unsigned i = self->warnings->len; i < made.warnings->len; i++)
        g_ptr_array_add(self->view_warnings, g_strdup(made.warnings->pdata[i]));
    made.error = self->error ? self->error : self->view_error;
    return made;
}

static void release_held_task(input_run *self)
{
    if (self->held)
        writer_add(self->files, g_steal_pointer(&self->held));
}

/* Queues a task, with references to what `made` holds unless the task's file is not wanted. */
static void add_task(input_run *self, write_task task, bool is_wanted, const made_picture *made)
{
    task.target = self->state->job->destinations->pdata[task.target_index];
    task.frame = plan_frame_of(self->state->plan, task.item);
    task.is_skipped = !is_wanted || (is_dry_run(self->state) && !made->error);
    if (!task.is_skipped) {
        task.image = made->image && !task.staged ? layered_share(made->image) : NULL;
        task.warnings = g_ptr_array_ref(made->warnings);
        task.error = made->error ? g_error_copy(made->error) : NULL;
        task.seconds = made->seconds;
    }
    release_held_task(self);
    self->held = g_memdup2(&task, sizeof task);
}

/* A frame that this run stages too goes to the movie directly. */
static void add_tasks(input_run *self, size_t index, unsigned target, const made_picture *made)
{
    const job *work = self->state->job;
    plan_item item = plan_at(&work->plan, index);
    uint8_t flags = *flags_of(self->state, index, target);
    g_autofree char *image = job_image_path(work, work->destinations->pdata[target], item);
    g_autofree char *movie = job_movie_path(work, work->destinations->pdata[target], item);
    if (image && !(flags & OUTPUT_REPORTED_IMAGE))
        add_task(self, (write_task){WRITE_IMAGE, item, target, .path = g_strdup(image)}, flags & OUTPUT_WANTS_IMAGE,
                 made);
    if (flags & OUTPUT_WANTS_MOVIE && !is_dry_run(self->state)) {
        char *staged = flags & OUTPUT_WANTS_IMAGE ? NULL : g_strdup(image);
        add_task(self, (write_task){WRITE_FRAME, item, target, .path = g_strdup(movie), .staged = staged}, true, made);
    }
    if (movie && !(flags & OUTPUT_REPORTED_MOVIE) && item.frame == work->plan.frames->len - 1) {
        g_autoptr(GPtrArray) warnings = copy_texts(self->warnings);
        g_ptr_array_extend_and_steal(warnings, copy_texts(self->view_warnings));
        add_task(self, (write_task){WRITE_END, item, target, .path = g_strdup(movie)}, flags & OUTPUT_WANTS_MOVIE,
                 &(made_picture){.warnings = warnings, .error = made->error});
    }
}

static void make_pictures(input_run *self)
{
    const job_state *state = self->state;
    size_t count = pictures_per_input(state);
    for (size_t index = self->input * count; index < (self->input + 1) * count; index++) {
        if (plan_at(state->plan, index).frame == 0) {
            g_clear_error(&self->view_error);
            g_ptr_array_set_size(self->view_warnings, 0);
        }
        if (picture_is_needed(state, index))
            release_held_task(self);
        made_picture made = make_picture(self, index);
        for (unsigned target = 0; target < state->job->destinations->len; target++)
            add_tasks(self, index, target, &made);
        g_clear_pointer(&made.image, layered_free);
        g_ptr_array_unref(made.warnings);
    }
    if (self->held)
        self->held->ends_input = true;
    else
        progress_end(&state->inputs[self->input]);
    release_held_task(self);
}

/* A scene that was not surveyed is checked once it is open. */
static void check_open_scene(input_run *self)
{
    const job_state *state = self->state;
    if (self->scene.named && !state->inputs[self->input].is_surveyed)
        self->replaces_input =
            !survey_check_files(state, self->input * pictures_per_input(state), self->scene.named, &self->error);
}

/* The job begins only once its first input is open, so that this input's files can still get the whole job refused. */
static bool begin_job(input_run *self, GError **error)
{
    if (!self->replaces_input)
        return self->state->listener->begin(self->state, error);
    g_propagate_error(error, g_steal_pointer(&self->error));
    return false;
}

static bool run_input(job_state *state, writer *files, unsigned input, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) view_warnings = g_ptr_array_new_with_free_func(g_free);
    input_run self = {state, files, input, .warnings = warnings, .view_warnings = view_warnings};
    open_input(&self);
    check_open_scene(&self);
    bool goes_on = state->has_begun || begin_job(&self, error);
    if (goes_on)
        make_pictures(&self);
    g_clear_error(&self.error);
    g_clear_error(&self.view_error);
    return goes_on;
}

bool pictures_run(job_state *self, GError **error)
{
    const job_listener *listener = self->listener;
    writer *files = writer_new(&(writer_desc){&self->job->settings->keys.render.fps, listener->task_done,
                                              listener->will_commit, self, listener->takes_any_thread});
    bool ok = true;
    for (unsigned input = 0; ok && input < self->plan->inputs->len; input++) {
        bool runs_alone = self->inputs[input].runs_alone;
        if (runs_alone)
            writer_wait(files);
        ok = run_input(self, files, input, error);
        if (runs_alone)
            writer_wait(files);
    }
    writer_free(files);
    return ok;
}
