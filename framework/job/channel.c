/* A message is a header, and then a text or a serialised GVariant. An answer is one byte, which is 1 for yes. */
#include "framework/job/channel.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum {
    MESSAGE_BEGIN,
    MESSAGE_COMMITTING,
    MESSAGE_SKIPPED,
    MESSAGE_TASK,
    MESSAGE_WARNING,
    MESSAGE_NOTE,
    MESSAGE_TRACE,
    MESSAGE_FATAL,
    MESSAGE_FINISH
} message_kind;

typedef struct {
    size_t size;
    message_kind kind;
} message_header;

/* Texts are bytes, because a path need not be UTF-8. An error is its status, which is 0 for none, and its message. */
#define ERROR_TYPE "(iay)"
#define TASK_TYPE "(i(uuu)uaytbbdaay" ERROR_TYPE ")"
#define TASK_FORMAT(text) "(i(uuu)u" text "tbbd^aay@" ERROR_TYPE ")"

/* Skipped files get no answer: a farm's task skips nearly all of its job's files, and would spend its time waiting. */
static bool is_answered(message_kind kind)
{
    return kind != MESSAGE_COMMITTING && kind != MESSAGE_SKIPPED;
}

static bool send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size - done, 0));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

/* The worker's side. ----------------------------------------------------------------------------------------------- */

static int worker_socket;
static GMutex call_lock;

/* Sends a message, and waits for the answer if its kind has one. Any thread may call it. */
static bool call(message_kind kind, const void *data, size_t size)
{
    message_header header;
    memset(&header, 0, sizeof header);
    header.size = size;
    header.kind = kind;
    bool answer = false;
    g_mutex_lock(&call_lock);
    if (send_all(worker_socket, &header, sizeof header) && send_all(worker_socket, data, size) && is_answered(kind))
        receive_all(worker_socket, &answer, sizeof answer);
    g_mutex_unlock(&call_lock);
    return answer;
}

static void call_with_value(message_kind kind, GVariant *floating)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(floating);
    call(kind, g_variant_get_data(value), g_variant_get_size(value));
}

static GVariant *pack_error(const GError *error)
{
    int status = GESSO_OK;
    if (error)
        status = error->domain == GESSO_ERROR ? error->code : GESSO_ERROR_FILE;
    return g_variant_new("(i^ay)", status, error ? error->message : "");
}

static bool send_begin(job_state *state, GError **error)
{
    state->has_begun = true;
    if (!call(MESSAGE_BEGIN, NULL, 0))
        return FAIL(error, GESSO_ERROR_FILE, "the job was called off before it began");
    return true;
}

static GVariant *pack_task(const write_task *task)
{
    unsigned count = task->warnings ? task->warnings->len : 0;
    g_autofree const char **warnings = g_new0(const char *, count + 1);
    for (unsigned i = 0; i < count; i++)
        warnings[i] = task->warnings->pdata[i];
    return g_variant_new(TASK_FORMAT("^ay"), task->kind, task->item.input, task->item.view, task->item.frame,
                         task->target_index, task->path, task->inode, task->is_skipped, task->ends_input, task->seconds,
                         warnings, pack_error(task->error));
}

static void send_committing(void *user G_GNUC_UNUSED, const write_task *task)
{
    call_with_value(MESSAGE_COMMITTING, pack_task(task));
}

static void send_task(void *user G_GNUC_UNUSED, const write_task *task)
{
    call_with_value(task->is_skipped && !task->ends_input ? MESSAGE_SKIPPED : MESSAGE_TASK, pack_task(task));
}

static void send_warning(void *user G_GNUC_UNUSED, const char *message)
{
    call(MESSAGE_WARNING, message, strlen(message));
}

static void send_note(void *user G_GNUC_UNUSED, const char *message)
{
    call(MESSAGE_NOTE, message, strlen(message));
}

static void send_trace(void *user G_GNUC_UNUSED, const char *json)
{
    call(MESSAGE_TRACE, json, strlen(json));
}

/* GLib aborts when this returns. Memory may have run out, so nothing is allocated here. */
static void send_fatal_message(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                               const char *message, void *user G_GNUC_UNUSED)
{
    call(MESSAGE_FATAL, message, strlen(message));
}

void channel_connect(job_state *state, int socket)
{
    static const job_listener remote = {send_begin, send_task, send_committing, .takes_any_thread = true};
    gesso_context_desc *callbacks = &state->job->context->desc;
    worker_socket = socket;
    state->listener = &remote;
    callbacks->warning = callbacks->warning ? send_warning : NULL;
    callbacks->note = callbacks->note ? send_note : NULL;
    callbacks->trace = callbacks->trace ? send_trace : NULL;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, send_fatal_message, NULL);
}

void channel_finish(const GError *error)
{
    call_with_value(MESSAGE_FINISH, pack_error(error));
}

/* The parent's side. ----------------------------------------------------------------------------------------------- */

static GVariant *unpack(const char *type, const char *data, size_t size)
{
    return g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE(type), data, size, false, NULL, NULL));
}

static GError *unpack_error(GVariant *value)
{
    int status;
    const char *message;
    g_variant_get(value, "(i^&ay)", &status, &message);
    return status == GESSO_OK ? NULL : g_error_new_literal(GESSO_ERROR, status, message);
}

static bool is_committed(const write_task *task)
{
    struct stat file;
    return stat(task->path, &file) == 0 && file.st_ino == task->inode;
}

static void receive_task(job_state *state, const char *data, size_t size, bool only_if_committed)
{
    g_autoptr(GVariant) value = unpack(TASK_TYPE, data, size);
    g_autoptr(GVariant) packed_error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new();
    g_auto(GStrv) messages = NULL;
    write_task task = {.warnings = warnings};
    gboolean is_skipped, ends_input;
    g_variant_get(value, TASK_FORMAT("^&ay"), &task.kind, &task.item.input, &task.item.view, &task.item.frame,
                  &task.target_index, &task.path, &task.inode, &is_skipped, &ends_input, &task.seconds, &messages,
                  &packed_error);
    for (char **sentence = messages; *sentence; sentence++)
        g_ptr_array_add(warnings, *sentence);
    g_autoptr(GError) error = unpack_error(packed_error);
    task.error = error;
    task.is_skipped = is_skipped;
    task.ends_input = ends_input;
    if (!only_if_committed || is_committed(&task))
        outcomes_listener.task_done(state, &task);
}

/* Handles one message, and returns the answer. A zero byte follows `data`. */
static bool act_on(job_state *state, message_header header, const char *data, worker_ending *ending)
{
    const gesso_context_desc *callbacks = &state->job->context->desc;
    switch (header.kind) {
    case MESSAGE_BEGIN:
        return outcomes_listener.begin(state, NULL);
    case MESSAGE_COMMITTING:
        ending->committing = g_bytes_new(data, header.size);
        break;
    case MESSAGE_SKIPPED:
    case MESSAGE_TASK:
        g_clear_pointer(&ending->committing, g_bytes_unref);
        receive_task(state, data, header.size, false);
        break;
    case MESSAGE_WARNING:
        callbacks->warning(callbacks->user, data);
        break;
    case MESSAGE_NOTE:
        context_note(state->job->context, data);
        break;
    case MESSAGE_TRACE:
        callbacks->trace(callbacks->user, data);
        break;
    case MESSAGE_FATAL:
        g_free(ending->fatal_message);
        ending->fatal_message = g_strdup(data);
        break;
    case MESSAGE_FINISH: {
        g_autoptr(GVariant) value = unpack(ERROR_TYPE, data, header.size);
        ending->error = unpack_error(value);
        ending->has_finished = true;
        break;
    }
    }
    return true;
}

bool channel_serve(job_state *state, int socket, worker_ending *ending)
{
    message_header header;
    if (!receive_all(socket, &header, sizeof header))
        return false;
    g_autofree char *data = g_try_malloc0(header.size + 1);
    if (!data || !receive_all(socket, data, header.size))
        return false;
    bool answer = act_on(state, header, data, ending);
    if (is_answered(header.kind))
        send_all(socket, &answer, sizeof answer);
    return true;
}

void channel_drain(job_state *state, int socket, worker_ending *ending)
{
    shutdown(socket, SHUT_RD);
    while (channel_serve(state, socket, ending))
        continue;
    g_autoptr(GBytes) task = g_steal_pointer(&ending->committing);
    if (task)
        receive_task(state, g_bytes_get_data(task, NULL), g_bytes_get_size(task), true);
}
