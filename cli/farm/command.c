/*
 * `gesso farm` and its actions: submit, export, status, resume and run. A task's state comes from Slurm's queue and,
 * once it has left the queue, from its report and its files.
 */
#include "cli/farm/farm.h"

#include <stdlib.h>
#include <string.h>

static int submit(const invocation *call, farm *self)
{
    int status = farm_create(self, call, true);
    if (status != EXIT_SUCCESS)
        return status;
    if (!farm_lock(self))
        return EXIT_FAILURE;
    g_autofree bool *all = memset(g_new(bool, self->tasks + 1), true, self->tasks + 1);
    if (!slurm_submit(self, all, NULL))
        return terminal_error("the job is kept: `gesso farm resume %s` submits it again", call->job);
    return EXIT_SUCCESS;
}

static int export(const invocation *call, farm *self)
{
    int status = farm_create(self, call, false);
    if (status != EXIT_SUCCESS)
        return status;
    return openjd_export(self) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static json_t *task_status(const farm *self, unsigned task, queue_state queued)
{
    size_t count;
    json_auto_t *missing = farm_missing(self, task, &count);
    json_auto_t *failed = json_object();
    for (void *at = json_object_iter(missing); at; at = json_object_iter_next(missing, at))
        if (json_is_string(json_object_iter_value(at)))
            json_object_set(failed, json_object_iter_key(at), json_object_iter_value(at));
    const char *state = queued == QUEUE_RUNNING      ? "running"
                        : queued == QUEUE_WAITING    ? "waiting"
                        : !json_object_size(missing) ? "done"
                        : json_object_size(failed)   ? "failed"
                                                     : "unfinished";
    return missing ? json_pack("{si ss sI sI sO}", "task", task, "state", state, "outputs", (json_int_t)count,
                               "written", (json_int_t)(count - json_object_size(missing)), "failed", failed)
                   : NULL;
}

static bool has_state(const json_t *task, const char *state)
{
    return strcmp(report_text(task, "state"), state) == 0;
}

/* The queue is asked first, so a task that ends meanwhile is not taken for one that was cut off. */
static json_t *job_status(const farm *self)
{
    static const char *const by_precedence[] = {"running", "waiting", "failed", "unfinished", "done"};
    g_autofree queue_state *queue = g_new0(queue_state, self->tasks + 1);
    json_auto_t *tasks = json_array();
    if (report_text(self->job, "slurm_name") && !slurm_queue(self, queue))
        return NULL;
    size_t state = G_N_ELEMENTS(by_precedence) - 1;
    for (unsigned i = 0; i < self->tasks + self->has_finish; i++) {
        if (json_array_append_new(tasks, task_status(self, i, queue[i])) != 0)
            return NULL;
        for (size_t n = 0; n < state; n++)
            state = has_state(json_array_get(tasks, i), by_precedence[n]) ? n : state;
    }
    return json_pack("{ss ss? sO}", "state", by_precedence[state], "slurm_name", report_text(self->job, "slurm_name"),
                     "tasks", tasks);
}

/* Consecutive tasks in the same state share a line. */
static void print_status(json_t *report)
{
    const json_t *tasks = json_object_get(report, "tasks");
    g_autoptr(GHashTable) errors = g_hash_table_new(g_str_hash, g_str_equal);
    json_int_t written = 0, outputs = 0;
    for (size_t i = 0, first = 0; i < json_array_size(tasks); i++) {
        json_t *task = json_array_get(tasks, i);
        json_t *failed = json_object_get(task, "failed");
        written += json_integer_value(json_object_get(task, "written"));
        outputs += json_integer_value(json_object_get(task, "outputs"));
        if (i + 1 < json_array_size(tasks) && !json_object_size(failed) &&
            has_state(json_array_get(tasks, i + 1), report_text(task, "state")) &&
            !json_object_size(json_object_get(json_array_get(tasks, i + 1), "failed")))
            continue;
        g_autofree char *which =
            first < i ? g_strdup_printf("tasks %zu-%zu", first, i) : g_strdup_printf("task %zu", i);
        terminal_print("%-16s%s\n", which, report_text(task, "state"));
        for (void *at = json_object_iter(failed); at; at = json_object_iter_next(failed, at))
            if (g_hash_table_add(errors, (void *)json_string_value(json_object_iter_value(at))))
                terminal_print("  %s\n", json_string_value(json_object_iter_value(at)));
        first = i + 1;
    }
    terminal_print("%s: %" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT " files are written\n",
                   report_text(report, "state"), written, outputs);
}

static int status(const invocation *call, farm *self)
{
    json_t *report = farm_open(self, call->arguments[1]) ? job_status(self) : NULL;
    return report ? report_print(call, report, print_status) : EXIT_FAILURE;
}

/* The job is read again under the lock, because whoever held that may have added a cluster. */
static int resume(const invocation *call, farm *self)
{
    g_auto(farm) locked = {0};
    bool is_open = farm_open(&locked, call->arguments[1]) && farm_lock(&locked) && farm_open(self, call->arguments[1]);
    json_auto_t *report = is_open ? job_status(self) : NULL;
    if (!report)
        return EXIT_FAILURE;
    if (!report_text(self->job, "slurm_name"))
        return terminal_error("%s was exported: run its template again, which makes only what is missing",
                              call->arguments[1]);
    g_autofree bool *wanted = g_new0(bool, self->tasks + 1);
    for (unsigned i = 0; i < self->tasks + self->has_finish; i++) {
        const json_t *task = json_array_get(json_object_get(report, "tasks"), i);
        if (has_state(task, "failed") || has_state(task, "unfinished")) {
            wanted[i] = true;
            wanted[self->tasks] = true; /* The finish runs again after any other task. */
        }
    }
    if (!wanted[self->tasks])
        terminal_print("There is nothing to resume: the job is %s.\n", report_text(report, "state"));
    return slurm_submit(self, wanted, call->sbatch) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const invocation *call, farm *self)
{
    guint64 task;
    if (!farm_open(self, call->arguments[1]))
        return EXIT_FAILURE;
    unsigned last = self->tasks + self->has_finish - 1;
    if (!g_ascii_string_to_unsigned(call->arguments[2], 10, 0, last, &task, NULL))
        return terminal_usage("there is no task '%s': this job has 0 to %u", call->arguments[2], last);
    return farm_run(self, (unsigned)task);
}

int command_farm(const invocation *call)
{
    static const struct {
        const char *name;
        unsigned arguments; /* 0 for those that make a job. */
        int (*run)(const invocation *call, farm *self);
    } actions[] = {
        {"submit", 0, submit}, {"export", 0, export}, {"status", 2, status}, {"resume", 2, resume}, {"run", 3, run}};
    bool has_job_options = call->outputs || call->profiles || call->engine || call->settings || call->frames ||
                           call->contact_sheet || call->job || call->chunk || call->strict || call->roots ||
                           call->timeout > 0;
    g_auto(farm) self = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (strcmp(call->arguments[0], actions[i].name) == 0 &&
            (!actions[i].arguments || (actions[i].arguments == call->argument_count && !has_job_options)))
            return actions[i].run(call, &self);
    return terminal_usage("expected submit or export with a job's options, or without them status FOLDER, resume "
                          "FOLDER or run FOLDER TASK");
}
