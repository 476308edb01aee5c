#include "framework/usd/stage.h"

#include "base/file.h"
#include "base/threads.h"
#include "framework/builder/builder.h"
#include "framework/usd/wire.h"
#include "scene/load.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A running gesso-usd. */
typedef struct {
    scene_timeline timeline;
    GMutex lock;
    char *path;
    GPid process;
    FILE *socket; /* NULL once the process has ended. */
    double first_frame, fps;

    scene_builder *builder;
    scene_files named;
    GPtrArray *warnings; /* Of all states so far. */
    wire_summary summary;

    scene *latest; /* The last state that the timeline gave, and its time. */
    double latest_time;
} reader;

/* How many frames before and after its own a frame's picture can depend on. */
static int motion_margin(const profile_settings *settings)
{
    const setting *passes = &settings->keys.render.passes;
    bool has_motion_pass = false;
    for (size_t i = 0; i < setting_text_count(passes); i++)
        has_motion_pass |= g_str_equal(setting_text_at(passes, i).text, pass_names[PASS_MOTION]);
    return MAX((int)ceil(settings->keys.render.shutter.number / 2), has_motion_pass);
}

digest usd_options_digest(const profile_settings *settings)
{
    digest keys = settings_digest(settings, (const char *[]){"scene.usd", "render.first_frame", "render.fps", NULL});
    return digest_printf("%s %d", keys.text, motion_margin(settings));
}

static void add_number(GStrvBuilder *words, const char *option, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_strv_builder_add_many(words, option, g_ascii_dtostr(text, sizeof text, number), NULL);
}

/* usd/reader/options.h says what they mean. */
static GStrv list_arguments(const char *program, const char *task, const char *path, const profile_settings *settings)
{
    const profile_keys *keys = &settings->keys;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, "task", task, "stage", path, "up",
                            keys->scene.up.node ? keys->scene.up.text : "", NULL);
    add_number(words, "unit", keys->scene.unit.number);
    add_number(words, "first-frame", keys->render.first_frame.number);
    add_number(words, "fps", keys->render.fps.number);
    add_number(words, "margin", motion_margin(settings));
    add_number(words, "threads", threads_count());
    add_number(words, "purposes", keys->scene.usd.purposes.number);
    add_number(words, "subdivision", setting_number_or(&keys->scene.usd.subdivision, -1));
    for (char **root = settings->roots; *root; root++)
        g_strv_builder_add_many(words, "root", *root, NULL);
    for (char **word = settings->usd_variants; *word; word++)
        g_strv_builder_add_many(words, "variant", *word, NULL);
    for (size_t i = 0; i < setting_text_count(&keys->scene.usd.mask); i++)
        g_strv_builder_add_many(words, "mask", setting_text_at(&keys->scene.usd.mask, i).text, NULL);
    return g_strv_builder_end(words);
}

/* Returns how it has ended. The program ends at once when its socket closes. */
static int end_process(reader *self)
{
    int status = 0;
    if (!self->socket)
        return status;
    shutdown(fileno(self->socket), SHUT_RDWR); /* A forked process may have a copy of the descriptor. */
    (void)fclose(g_steal_pointer(&self->socket));
    while (waitpid(self->process, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static void reader_free(reader *self)
{
    end_process(self);
    builder_free(self->builder);
    scene_files_clear(&self->named);
    g_ptr_array_unref(self->warnings);
    g_clear_pointer(&self->latest, scene_unref);
    g_mutex_clear(&self->lock);
    g_free(self->path);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reader, reader_free)

static bool start_process(reader *self, const char *task, const profile_settings *settings, GError **error)
{
    g_autofree char *program = g_build_filename(settings->home, "gesso-usd", NULL);
    if (!g_file_test(program, G_FILE_TEST_EXISTS))
        return FAIL(error, GESSO_ERROR_INVALID,
                    "%s: this Gesso was built without OpenUSD. Run scripts/build with micromamba or conda on the path, "
                    "or ./configure --with-usd=PREFIX",
                    self->path);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, GESSO_ERROR_LIMIT, "%s: there is no socket for its reader: %s", self->path,
                    g_strerror(errno));
    g_auto(GStrv) arguments = list_arguments(program, task, self->path, settings);
    bool has_started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)arguments, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, -1, -1, -1,
        &ends[1], &(int){WIRE_DESCRIPTOR}, 1, &self->process, NULL, NULL, NULL, error);
    close(ends[1]);
    if (has_started)
        self->socket = fdopen(ends[0], "r");
    else
        close(ends[0]);
    return has_started;
}

static reader *reader_new(const char *path, const profile_settings *settings)
{
    reader *self = g_new(reader, 1);
    *self = (reader){.path = g_strdup(path),
                     .first_frame = settings->keys.render.first_frame.number,
                     .fps = settings->keys.render.fps.number,
                     .builder = builder_new(path),
                     .named = scene_files_new(),
                     .warnings = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&self->lock);
    g_ptr_array_add(self->named.read, g_strdup(path));
    return self;
}

static bool take_record(reader *self, const wire_record *record, GError **error)
{
    switch (record->kind) {
    case WIRE_IMAGE:
        return builder_add_image(self->builder, &record->image, error);
    case WIRE_MATERIAL:
        return builder_add_material(self->builder, &record->material, error);
    case WIRE_GEOMETRY:
        return builder_add_geometry(self->builder, &record->geometry, error);
    case WIRE_OBJECT:
        return builder_add_object(self->builder, &record->object, error);
    case WIRE_WARNING:
        g_ptr_array_add(self->warnings, g_strconcat(self->path, ": ", record->text, NULL));
        return true;
    case WIRE_FILE_READ:
    case WIRE_FILE_UNREAD:
        g_ptr_array_add(record->kind == WIRE_FILE_READ ? self->named.read : self->named.unread, g_strdup(record->text));
        return true;
    case WIRE_FAILURE:
        return FAIL(error, GESSO_ERROR_INVALID, "%.6000s", record->text);
    default:
        self->summary = record->summary;
        return true;
    }
}

static bool fail_as_ended(reader *self, GError **error)
{
    enum { LACKS_LIBRARY = 127 };
    int status = end_process(self);
    if (WIFSIGNALED(status))
        return FAIL(error, GESSO_ERROR_INVALID,
                    "it crashed the reader of USD (%s), so it is likely damaged or too large",
                    g_strsignal(WTERMSIG(status)));
    return FAIL(error, GESSO_ERROR_INVALID, "%s",
                WEXITSTATUS(status) == LACKS_LIBRARY
                    ? "gesso-usd can't start, because the OpenUSD that it was built with is gone"
                    : "the reader of USD has ended");
}

/* Takes the records of one state. After a failure the reader has ended. */
static bool receive(reader *self, GError **error)
{
    bool fine = true;
    for (wire_record record = {0}; fine && record.kind != WIRE_END;) {
        g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
        fine = self->socket && wire_read(self->socket, &record, memory) ? take_record(self, &record, error)
                                                                        : fail_as_ended(self, error);
    }
    if (!fine) {
        end_process(self);
        g_prefix_error(error, "%s: ", self->path);
    }
    return fine;
}

static scene *take_scene(reader *self)
{
    const wire_summary *summary = &self->summary;
    builder_finish(self->builder);
    scene *state = scene_ref(self->builder->scene);
    builder_restart(self->builder);
    file_add_paths(state->named.read, self->named.read);
    file_add_paths(state->named.unread, self->named.unread);
    file_add_paths(state->warnings, self->warnings);
    state->frame_rate = summary->codes_per_second;
    if (summary->last_code > summary->first_code) {
        state->sampled_begin = (summary->first_code - self->first_frame) / self->fps;
        state->sampled_end = MAX((summary->last_code - self->first_frame) / self->fps, 0);
    }
    state->is_streamed = summary->is_streamed;
    for (size_t i = 0; i < state->node_count; i++)
        state->nodes[i].is_streamed = summary->is_streamed;
    if (summary->is_streamed)
        state->streamed_bounds = (box){vec3_from_doubles(summary->bounds[0]), vec3_from_doubles(summary->bounds[1])};
    return state;
}

static scene *state_at(scene_timeline *timeline, const GArray *clips G_GNUC_UNUSED, double time, GError **error)
{
    enum { STEPS_PER_FRAME = 1 << 16 }; /* Rounding to these makes a whole frame exact. */
    reader *self = (reader *)timeline;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->latest && self->latest_time == time)
        return scene_ref(self->latest);
    double code = round((self->first_frame + time * self->fps) * STEPS_PER_FRAME) / STEPS_PER_FRAME;
    if (self->socket) /* If this fails, so will the receiving. */
        send(fileno(self->socket), &code, sizeof code, MSG_NOSIGNAL);
    if (!receive(self, error))
        return NULL;
    g_clear_pointer(&self->latest, scene_unref);
    self->latest = take_scene(self);
    self->latest_time = time;
    return scene_ref(self->latest);
}

static void free_timeline(scene_timeline *timeline)
{
    reader_free((reader *)timeline);
}

static bool run_task(reader *self, const char *task, const profile_settings *settings, GError **error)
{
    return scene_check_file(self->path, error) && start_process(self, task, settings, error) && receive(self, error);
}

scene *usd_load(const char *path, const profile_settings *settings, GError **error)
{
    g_autoptr(reader) self = reader_new(path, settings);
    if (!run_task(self, "read", settings, error))
        return NULL;
    scene *first = take_scene(self);
    if (first->is_streamed) {
        self->timeline = (scene_timeline){state_at, free_timeline};
        first->timeline = (scene_timeline *)g_steal_pointer(&self);
    }
    return first;
}

void usd_list_files(const char *path, const profile_settings *settings, scene_files *named)
{
    g_autoptr(reader) self = reader_new(path, settings);
    run_task(self, "list", settings, NULL);
    file_add_paths(named->read, self->named.read);
    file_add_paths(named->unread, self->named.unread);
}

char *usd_frames(const char *path, const profile_settings *settings)
{
    g_autoptr(reader) self = reader_new(path, settings);
    if (!run_task(self, "range", settings, NULL))
        return NULL;
    double first = ceil(self->summary.first_code), last = floor(self->summary.last_code);
    return last > first ? g_strdup_printf("%.0f-%.0f", first, last) : NULL;
}
