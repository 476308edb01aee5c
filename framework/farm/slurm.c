/* All of a job's arrays have one name. That finds them in the queue, and makes the finish wait for them. */
#include "framework/farm/farm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Paths reach it as arguments, so no shell reads them. */
static const char script[] = "#!/bin/sh\nexec \"$1\" farm run \"$2\" \"$SLURM_ARRAY_TASK_ID\"\n";

/* Its standard output. What it says on standard error goes to the user. */
static char *call_slurm(char **command)
{
    g_autofree char *output = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return g_steal_pointer(&output);
    terminal_error("Slurm's %s: %s", command[0], error->message);
    return NULL;
}

bool slurm_queue(const farm *self, queue_state *states)
{
    g_autofree char *name = g_strconcat("--name=", report_text(self->job, "slurm_name"), NULL);
    g_autofree char *output =
        call_slurm((char *[]){"squeue", "--noheader", "--all", "--array", "--format=%K %T", name, NULL});
    g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", 0);
    for (char **line = lines; *line; line++) {
        char *state;
        unsigned long task = strtoul(*line, &state, 10);
        if (state > *line && task < self->tasks + self->has_finish)
            states[task] = MAX(states[task], strcmp(state, " PENDING") == 0 ? QUEUE_WAITING : QUEUE_RUNNING);
    }
    return output != NULL;
}

/* Such as "0-3,7". */
static char *ranges_of(const bool *wanted, unsigned first, unsigned end)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = first; i < end; i++) {
        if (wanted[i] && (i == first || !wanted[i - 1]))
            g_string_append_printf(text, "%s%u", text->len ? "," : "", i);
        else if (wanted[i] && (i + 1 == end || !wanted[i + 1]))
            g_string_append_printf(text, "-%u", i);
    }
    return g_string_free(text, false);
}

static bool submit_array(const farm *self, const char *tasks, bool is_finish, char *const *more_options)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL),
                    *path = g_build_filename(self->folder, "task.sh", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const json_t *options = json_object_get(self->job, "sbatch");
    g_autoptr(GString) logs = g_string_new(self->folder);
    g_string_replace(logs, "%", "%%", 0);
    g_strv_builder_add_many(words, "sbatch", "--parsable", "--output", g_string_append(logs, "/logs/%a.log")->str,
                            "--open-mode=append", NULL);
    for (size_t i = 0; i < json_array_size(options); i++)
        g_strv_builder_add(words, json_string_value(json_array_get(options, i)));
    if (more_options)
        g_strv_builder_addv(words, (const char **)more_options);
    if (is_finish)
        g_strv_builder_add(words, "--dependency=singleton");
    g_strv_builder_add_many(words, "--job-name", report_text(self->job, "slurm_name"), "--array", tasks, "--chdir",
                            self->folder, path, program, self->folder, NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autofree char *id = call_slurm(command);
    if (id)
        terminal_print("Slurm job %s: %s %s\n", g_strchomp(id), is_finish ? "the finish, task" : "tasks", tasks);
    return id != NULL;
}

bool slurm_submit(const farm *self, const bool *wanted, char *const *more_options)
{
    g_autofree char *drawing = ranges_of(wanted, 0, self->tasks),
                    *finish = ranges_of(wanted, self->tasks, self->tasks + self->has_finish),
                    *logs = g_build_filename(self->folder, "logs", NULL);
    if (g_mkdir_with_parents(logs, 0777) != 0)
        return !terminal_error("%s: cannot make this folder: %s", logs, g_strerror(errno));
    return farm_write(self, "task.sh", script) && (!*drawing || submit_array(self, drawing, false, more_options)) &&
           (!*finish || submit_array(self, finish, true, more_options));
}
