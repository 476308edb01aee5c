#include "framework/job/worker.h"

#include "base/parallel.h"
#include "base/process.h"
#include "framework/job/channel.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* In milliseconds: between checks of the timeout, and from asking a worker to end until it is killed. */
enum { CLOCK_INTERVAL = 100, GRACE = 1000 };

enum { NO_INPUT = -1 };

static _Atomic pid_t current_worker;

static void end_on_signal(int number)
{
    file_abandon_drafts();
    raise(number);
}

/* An engine's `release` and its buffered output need an orderly exit. */
G_GNUC_NORETURN static void worker_main(job_state *state, int socket, pid_t parent)
{
    process_bind_to_parent(NULL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = end_on_signal, .sa_flags = (int)(SA_RESETHAND | SA_NODEFER)},
              NULL);
    channel_connect(state, socket);
    g_autoptr(GError) error = NULL;
    run_steps(state, &error);
    g_clear_pointer(&state->job->context->registry, registry_free);
    channel_finish(error);
    exit(EXIT_SUCCESS);
}

/* Ends a worker, by force if need be, and returns its wait status. This is async-signal-safe. */
static int stop_worker(pid_t worker)
{
    int status = 0;
    kill(worker, SIGTERM);
    for (int waited = 0; waited < GRACE; waited++) {
        if (waitpid(worker, &status, WNOHANG) != 0)
            return status;
        poll(NULL, 0, 1);
    }
    kill(worker, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(worker, &status, 0));
    return status;
}

/* Has any worker remove its drafts and end, and then removes this process's own. A signal handler may call this. */
void gesso_abandon_files(void)
{
    pid_t worker = atomic_exchange(&current_worker, 0);
    if (worker > 0)
        stop_worker(worker);
    file_abandon_drafts();
}

/* How one worker ended. */
typedef struct {
    worker_ending ending;
    int status;  /* From waitpid. */
    int overdue; /* The input that ran out of time, or NO_INPUT. */
} worker_result;

static void worker_result_clear(worker_result *self)
{
    g_clear_error(&self->ending.error);
    g_free(self->ending.fatal_message);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(worker_result, worker_result_clear)

static int find_overdue(const job_state *state)
{
    double limit = state->job->given.timeout * G_USEC_PER_SEC;
    gint64 now = g_get_monotonic_time();
    for (unsigned input = 0; input <= state->plan->inputs->len; input++) {
        int64_t started = state->inputs[input].started;
        if (started && (double)(now - started) > limit)
            return (int)input;
    }
    return NO_INPUT;
}

static bool has_ended(pid_t worker)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)worker, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* The socket may outlive the worker, in a process that an engine has forked. */
static void serve(job_state *state, pid_t worker, int socket, worker_result *result)
{
    gint64 next_check = 0;
    for (;;) {
        bool has_message = poll(&(struct pollfd){socket, POLLIN}, 1, CLOCK_INTERVAL) > 0;
        if (has_message ? !channel_serve(state, socket, &result->ending) : has_ended(worker))
            return;
        if (state->job->given.timeout == 0 || g_get_monotonic_time() < next_check)
            continue;
        next_check = g_get_monotonic_time() + CLOCK_INTERVAL * G_TIME_SPAN_MILLISECOND;
        result->overdue = find_overdue(state);
        if (result->overdue != NO_INPUT)
            return;
    }
}

static bool run_worker(job_state *state, worker_result *result, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, GESSO_ERROR_LIMIT, "cannot start a process for the job: %s", g_strerror(errno));
    fflush(NULL); /* Or the worker would print what is buffered again. */
    parallel_end_threads();
    pid_t parent = getpid();
    pid_t worker = fork();
    if (worker == 0) {
        close(ends[0]);
        worker_main(state, ends[1], parent);
    }
    if (worker < 0)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "cannot start a process for the job: %s", g_strerror(errno));
    close(ends[1]);
    if (worker > 0) {
        current_worker = worker;
        serve(state, worker, ends[0], result);
        if (result->overdue != NO_INPUT)
            result->status = stop_worker(worker);
        else
            TEMP_FAILURE_RETRY(waitpid(worker, &result->status, 0));
        current_worker = 0;
        channel_drain(state, ends[0], &result->ending);
    }
    close(ends[0]);
    return worker > 0;
}

/* An error that says how the worker died. The caller frees it. */
static GError *describe_death(const job_state *state, const worker_result *result)
{
    const char *engine_name = state->job->kind == JOB_RENDER ? state->job->settings->keys.engine.text : NULL;
    g_autofree char *who =
        engine_name ? g_strdup_printf("the render with engine '%s'", engine_name) : g_strdup("the work");
    gesso_status status = engine_name ? GESSO_ERROR_ENGINE : GESSO_ERROR_INVALID;
    if (result->overdue != NO_INPUT)
        return g_error_new(GESSO_ERROR, GESSO_ERROR_LIMIT, "%s took longer than the timeout of %g s, and was stopped",
                           who, state->job->given.timeout);
    if (!WIFSIGNALED(result->status))
        return g_error_new(GESSO_ERROR, status, "%s ended its process, with status %d", who,
                           WEXITSTATUS(result->status));

    int number = WTERMSIG(result->status);
    const char *fatal_message = result->ending.fatal_message;
    const char *name = sigabbrev_np(number);
    g_autofree char *signal_name =
        g_strdup_printf("signal %d (SIG%s, %s)", number, name ? name : "RT", g_strsignal(number));
    if (fatal_message && strstr(fatal_message, "allocat"))
        return g_error_new(GESSO_ERROR, GESSO_ERROR_LIMIT, "%s ran out of memory, and ended on %s", who, signal_name);
    if (number == SIGKILL)
        return g_error_new(GESSO_ERROR, GESSO_ERROR_LIMIT,
                           "%s ended on %s, which the kernel sends when memory runs out", who, signal_name);
    return g_error_new(GESSO_ERROR, status, "%s crashed on %s%s%s", who, signal_name, fatal_message ? ": " : "",
                       fatal_message ? fatal_message : "");
}

static void reject_input(job_state *state, unsigned input, const GError *cause)
{
    if (!rejection_of(state, input))
        g_hash_table_insert(state->rejected, GUINT_TO_POINTER(input),
                            g_error_new(cause->domain, cause->code, "%s: %s", (char *)state->plan->inputs->pdata[input],
                                        cause->message));
}

/* Returns the inputs that the worker was busy with, and resets their progress. */
static GArray *take_suspects(job_state *state)
{
    GArray *suspects = g_array_new(false, false, sizeof(unsigned));
    for (unsigned input = 0; input <= state->plan->inputs->len; input++) {
        if (state->inputs[input].is_busy && input < state->plan->inputs->len && !rejection_of(state, input))
            g_array_append_val(suspects, input);
        progress_end(&state->inputs[input]);
    }
    return suspects;
}

/*
 * Each call rejects an input or makes one run alone, so the retries come to an end. Returns false if no input is to
 * blame.
 */
static bool blame_inputs(job_state *state, const worker_result *result, const GError *cause)
{
    g_autoptr(GArray) suspects = take_suspects(state);
    if (result->overdue != NO_INPUT) {
        if ((unsigned)result->overdue == state->plan->inputs->len)
            return false;
        reject_input(state, (unsigned)result->overdue, cause);
        return true;
    }
    for (unsigned i = 0; i < suspects->len; i++) {
        unsigned input = g_array_index(suspects, unsigned, i);
        if (suspects->len == 1 || state->inputs[input].runs_alone)
            reject_input(state, input, cause);
        state->inputs[input].runs_alone = true;
    }
    return suspects->len > 0;
}

/* The engine itself is at fault, so every output that is left fails. Telling the caller so runs none of its code. */
static bool fail_the_rest(job_state *state, const GError *cause, GError **error)
{
    for (unsigned input = 0; input < state->plan->inputs->len; input++)
        reject_input(state, input, cause);
    state->wants_contact_sheet &= state->has_begun; /* Otherwise no survey may have shown that it replaces no input. */
    if (!pictures_run(state, error))
        return false;
    if (!state->first_error)
        state->first_error = g_error_copy(cause);
    return true;
}

static void warn_of_unexplained(const job_state *state, const GError *cause)
{
    const gesso_context_desc *callbacks = &state->job->context->desc;
    g_autofree char *message = g_strdup_printf("%s, but no input did that when it was tried alone", cause->message);
    if (callbacks->warning)
        callbacks->warning(callbacks->user, message);
}

bool worker_run_steps(job_state *state, GError **error)
{
    g_autoptr(GError) unexplained = NULL;
    for (;;) {
        g_auto(worker_result) result = {.overdue = NO_INPUT};
        if (!run_worker(state, &result, error))
            return false;
        if (result.ending.error) {
            g_propagate_error(error, g_steal_pointer(&result.ending.error));
            return false;
        }
        if (result.ending.has_finished && result.status == 0)
            break;
        g_autoptr(GError) cause = describe_death(state, &result);
        unsigned rejected_before = g_hash_table_size(state->rejected);
        if (!blame_inputs(state, &result, cause))
            return fail_the_rest(state, cause, error);
        g_clear_error(&unexplained);
        if (g_hash_table_size(state->rejected) == rejected_before)
            unexplained = g_steal_pointer(&cause);
    }
    if (unexplained)
        warn_of_unexplained(state, unexplained);
    return true;
}
