/*
 * `gesso plugin check`: runs each step of trial.c in a child process, and prints how it ended. The child sends its
 * findings through a pipe. If it crashes or hangs, a signal handler sends a backtrace, which addr2line resolves.
 */
#include "cli/kit/kit.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT = 30, EXIT_SKIPPED = 77, MAX_FRAMES = 64 };

/* For the child's signal handler. */
static struct {
    int pipe;
    unsigned timeout;
    const char *library;
    char work[256];
} child;

static void announce(const char *work)
{
    g_strlcpy(child.work, work, sizeof child.work);
    alarm(child.timeout);
}

/* This is more than a handler may safely do. If it gets stuck, the alarm ends the process. */
static void report_signal(int number)
{
    signal(SIGALRM, SIG_DFL);
    alarm(2);
    if (number == SIGALRM)
        dprintf(child.pipe, "it hung for %u s while %s\n", child.timeout, child.work);
    else
        dprintf(child.pipe, "it crashed while %s: %s\n", child.work, strsignal(number));
    void *frames[MAX_FRAMES];
    Dl_info place;
    /* Frame 2 is the instruction that faulted. Later ones are return addresses, which point just past their calls. */
    for (int i = 0, count = backtrace(frames, MAX_FRAMES); i < count; i++)
        if (dladdr(frames[i], &place) && strcmp(place.dli_fname, child.library) == 0)
            dprintf(child.pipe, "0x%tx\n", (char *)frames[i] - (char *)place.dli_fbase - (i > 2));
    _exit(EXIT_FAILURE);
}

G_GNUC_NORETURN static void run_child(trial *self, const trial_step *step)
{
    static char stack[1 << 18];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    backtrace((void *[1]){0}, 1); /* Its first call loads a library. */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (const int *number = (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM, 0}; *number; number++)
        sigaction(
            *number,
            &(struct sigaction){.sa_handler = report_signal, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND | SA_NODEFER)},
            NULL);
    trial_run(self, step);
    if (self->findings->len) {
        dprintf(child.pipe, "%s", self->findings->str);
        _exit(EXIT_FAILURE);
    }
    /* Something is always written, so that an engine's own exit(0) does not pass for success. */
    dprintf(child.pipe, "%s\n", self->skipped ? self->skipped : "");
    _exit(self->skipped ? EXIT_SKIPPED : EXIT_SUCCESS);
}

static void print_line(const char *line)
{
    const char *words[] = {"addr2line",   "--functions", "--inlines", "--pretty-print", "--basenames", "-e",
                           child.library, line,          NULL};
    g_autofree char *places = NULL;
    if (g_str_has_prefix(line, "0x") &&
        g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &places, NULL, NULL, NULL))
        terminal_print("      in %s\n", g_strdelimit(g_strchomp(places), "\n", ' '));
    else if (*line)
        terminal_print("    %s\n", line);
}

static bool run_step(trial *self, const trial_step *step)
{
    int ends[2], status = 0;
    fflush(stdout);
    pid_t process = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (process < 0) {
        terminal_error("can't start a process: %s", g_strerror(errno));
        return false;
    }
    child.pipe = ends[1];
    if (process == 0)
        run_child(self, step);
    close(ends[1]);
    g_autoptr(GString) output = g_string_new(NULL);
    char buffer[4096];
    for (ssize_t size; (size = read(ends[0], buffer, sizeof buffer)) > 0;)
        g_string_append_len(output, buffer, size);
    close(ends[0]);
    waitpid(process, &status, 0);

    int code = WIFEXITED(status) && output->len ? WEXITSTATUS(status) : EXIT_FAILURE;
    if (!output->len && WIFEXITED(status))
        g_string_printf(output, "it ended the process, with status %d", WEXITSTATUS(status));
    else if (!output->len)
        g_string_printf(output, "it was killed: %s", strsignal(WTERMSIG(status)));
    terminal_print("  %-15s%s\n", step->name,
                   code == EXIT_SUCCESS   ? "ok"
                   : code == EXIT_SKIPPED ? "skipped"
                                          : "FAILED");
    g_auto(GStrv) lines = g_strsplit(output->str, "\n", -1);
    for (char **line = lines; *line; line++)
        print_line(*line);
    return code == EXIT_SUCCESS || code == EXIT_SKIPPED;
}

static bool check_engine(trial *self, const json_t *manifest)
{
    self->engine = report_text(manifest, "name");
    child.library = report_text(manifest, "library") ? report_text(manifest, "library") : "";
    terminal_print("%s (%s)\n", self->engine, report_text(manifest, "manifest"));
    if (report_text(manifest, "refused")) {
        terminal_print("  refused: %s\n", report_text(manifest, "refused"));
        return false;
    }
    bool ok = true;
    for (const trial_step *step = trial_steps; step->name; step++) {
        bool passed = run_step(self, step);
        ok &= passed;
        if (!passed && step->is_vital)
            break;
    }
    return ok;
}

/* The manifests in a folder, or one manifest, or that of an installed engine. It sets the path that finds them. */
static json_t *find_manifests(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (is_folder || is_file)
        g_setenv("GESSO_PLUGIN_PATH", is_folder ? whole : parent, true);
    gesso_context *context = terminal_context(false, false);
    json_auto_t *all = report_parse(gesso_manifests_json(context));
    gesso_context_free(context);
    json_t *found = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *each = json_array_get(all, i);
        g_autofree char *folder = g_path_get_dirname(report_text(each, "manifest"));
        if (is_folder ? g_str_equal(folder, whole)
            : is_file ? g_str_equal(report_text(each, "manifest"), whole) ||
                            g_strcmp0(report_text(each, "library"), whole) == 0
                      : g_str_equal(report_text(each, "name"), path) && !json_array_size(found))
            json_array_append(found, each);
    }
    return found;
}

static int check(const invocation *call, const char *path, const char *scene)
{
    child.timeout = call->timeout > 0 ? (unsigned)ceil(call->timeout) : DEFAULT_TIMEOUT;
    json_auto_t *manifests = find_manifests(path);
    if (!json_array_size(manifests))
        return terminal_error("%s is no engine's name, manifest or folder", path);

    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("gesso-XXXXXX", &error);
    if (!folder)
        return terminal_error("%s", error->message);
    g_autofree char *sample = g_build_filename(folder, "sample.gltf", NULL);
    g_autofree char *empty = g_build_filename(folder, "empty.gltf", NULL);
    bool ok = g_file_set_contents(sample, kit_sample(), -1, &error) &&
              g_file_set_contents(empty, "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{}]}", -1, &error);
    trial self = {.call = call, .scene = scene ? scene : sample, .empty_scene = empty, .announce = announce};
    for (size_t i = 0; !error && i < json_array_size(manifests); i++)
        ok &= check_engine(&self, json_array_get(manifests, i));
    g_remove(sample);
    g_remove(empty);
    g_rmdir(folder);
    if (error)
        return terminal_error("%s", error->message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_plugin(const invocation *call)
{
    char **words = call->arguments;
    if (strcmp(words[0], "new") == 0 && !words[2])
        return kit_new(words[1], call);
    if (strcmp(words[0], "check") == 0)
        return check(call, words[1], words[2]);
    return terminal_usage("expected: gesso plugin new FOLDER, or gesso plugin check PATH [SCENE]");
}
