/*
 * Submits a farm job to Slurm as job arrays, and asks about it, by running sbatch, squeue and scontrol. All arrays of a
 * job have one name. That finds them in the queue, and lets --dependency=singleton hold back the finish.
 */
#include "cli/farm/farm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Paths reach the script as arguments, so the shell never parses them. */
static const char script[] = "#!/bin/sh\nexec \"$1\" farm run \"$2\" \"$SLURM_ARRAY_TASK_ID\"\n";

/* slurm.conf(5): the indices of an array lie below MaxArraySize. */
enum { DEFAULT_MAX_ARRAY_SIZE = 1001 };

/* Such variables would make a query answer for other jobs than ours, or for another cluster. */
static GStrv environment_for_queries(void)
{
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCONTROL_") ||
            g_str_equal(*name, "SLURM_CLUSTERS"))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

/* Runs a command and returns its standard output. Its standard error goes to the user. */
static char *call_slurm(char **command, char **environment, GError **error)
{
    g_autofree char *output = NULL;
    int status;
    if (g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, error) &&
        g_spawn_check_wait_status(status, error))
        return g_steal_pointer(&output);
    g_prefix_error(error, "Slurm's %s: ", command[0]);
    return NULL;
}

/* `clusters` is a list with commas, or "" for the local one. */
static char *query(const char *const *words, const char *clusters, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, words[0]);
    if (*clusters)
        g_strv_builder_add_many(builder, "--clusters", clusters, NULL);
    g_strv_builder_addv(builder, (const char **)words + 1);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = environment_for_queries();
    return call_slurm(command, environment, error);
}

/* Where sbatch sends a job that has these options, in the same form. As in sbatch(1), an option beats a variable. */
static const char *clusters_of(char *const *options)
{
    const char *clusters = g_getenv("SBATCH_CLUSTERS") ? g_getenv("SBATCH_CLUSTERS") : g_getenv("SLURM_CLUSTERS");
    for (char *const *option = options; option && *option; option++) {
        if (g_strv_contains((const char *const[]){"-M", "--cluster", "--clusters", NULL}, *option) && option[1])
            clusters = *++option;
        else if (g_str_has_prefix(*option, "--clusters=") || g_str_has_prefix(*option, "--cluster="))
            clusters = strchr(*option, '=') + 1;
        else if (g_str_has_prefix(*option, "-M"))
            clusters = *option + strlen("-M");
    }
    return clusters ? clusters : "";
}

static unsigned find_limit(const char *config, const char *pattern, unsigned otherwise)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *number = g_regex_match(regex, config, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    return number ? (unsigned)strtoul(number, NULL, 10) : otherwise;
}

/* scontrol takes one cluster at a time. A site may keep it from users, and then Slurm's default is assumed. */
unsigned slurm_max_tasks(char *const *options)
{
    const char *clusters = clusters_of(options);
    g_auto(GStrv) names = *clusters ? g_strsplit(clusters, ",", 0) : g_strdupv((char *[]){"", NULL});
    unsigned most = G_MAXUINT;
    for (char **name = names; *name; name++) {
        g_autofree char *answer = query((const char *const[]){"scontrol", "show", "config", NULL}, *name, NULL);
        const char *config = answer ? answer : "";
        unsigned by_index = find_limit(config, "^MaxArraySize *= *([0-9]+)", DEFAULT_MAX_ARRAY_SIZE);
        unsigned by_count = find_limit(config, "max_array_tasks=([0-9]+)", G_MAXUINT);
        most = MIN(most, MIN(by_index, by_count));
    }
    return most;
}

/* By default squeue leaves out a task that is suspended or held after a requeue, though it will run again. */
static queue_state state_of(const char *name)
{
    static const char *const ended[] = {"BOOT_FAIL",     "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                                        "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",   "TIMEOUT",  NULL};
    static const char *const waiting[] = {"PENDING",       "REQUEUED",     "REQUEUE_FED", "REQUEUE_HOLD",
                                          "RESV_DEL_HOLD", "SPECIAL_EXIT", NULL};
    if (g_strv_contains(ended, name))
        return QUEUE_ABSENT;
    return g_strv_contains(waiting, name) ? QUEUE_WAITING : QUEUE_RUNNING;
}

/* With --clusters, squeue adds a line for each cluster, which starts with no number. */
static bool read_queue(const farm *self, const char *clusters, queue_state *states)
{
    g_autofree char *name = g_strconcat("--name=", report_text(self->job, "slurm_name"), NULL);
    const char *const words[] = {"squeue",       "--noheader",     "--all", "--array",
                                 "--states=all", "--format=%K %T", name,    NULL};
    g_autoptr(GError) error = NULL;
    g_autofree char *output = query(words, clusters, &error);
    if (!output) {
        terminal_error("%s", error->message);
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(output, "\n", 0);
    for (char **line = lines; *line; line++) {
        char *state;
        unsigned long task = strtoul(*line, &state, 10);
        if (state == *line || task >= self->tasks + self->has_finish)
            continue;
        queue_state found = state_of(g_strstrip(state));
        states[task] = MAX(states[task], found);
    }
    return true;
}

/* The job's own options for sbatch, followed by `more_options`. The array borrows the texts. */
static char **all_options(const farm *self, char *const *more_options)
{
    const json_t *own = json_object_get(self->job, "sbatch");
    GPtrArray *options = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(own); i++)
        g_ptr_array_add(options, (char *)json_string_value(json_array_get(own, i)));
    for (; more_options && *more_options; more_options++)
        g_ptr_array_add(options, *more_options);
    g_ptr_array_add(options, NULL);
    return (char **)g_ptr_array_free(options, false);
}

/* `clusters` in job.json has a key for each place that the job was sent to. Without it, the options tell. */
static json_t *clusters_used(const farm *self)
{
    json_t *recorded = json_object_get(self->job, "clusters");
    g_autofree char **options = all_options(self, NULL);
    return json_is_object(recorded) ? json_incref(recorded) : json_pack("{sb}", clusters_of(options), true);
}

bool slurm_queue(const farm *self, queue_state *states)
{
    json_auto_t *used = clusters_used(self);
    for (void *at = json_object_iter(used); at; at = json_object_iter_next(used, at))
        if (!read_queue(self, json_object_iter_key(at), states))
            return false;
    return true;
}

/* This comes before sbatch, which may fail after Slurm has taken the job. */
static bool record_clusters(farm *self, const char *clusters)
{
    json_t *used = clusters_used(self);
    json_object_set_new(used, clusters, json_true());
    json_object_set_new(self->job, "clusters", used);
    return farm_write_json(self, "job.json", json_incref(self->job));
}

/* The wanted tasks in the syntax of --array, such as "0-3,7". */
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

/* Returns what sbatch prints: the job's id and, if a cluster was chosen, a semicolon and that. */
static char *submit_array(const farm *self, const char *tasks, bool is_finish, char **options, const char *cluster)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(self->folder, "task.sh", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) logs = g_string_new(self->folder);
    g_string_replace(logs, "%", "%%", 0);
    g_strv_builder_add_many(words, "sbatch", "--parsable", "--output", g_string_append(logs, "/logs/%a.log")->str,
                            "--open-mode=append", NULL);
    g_strv_builder_addv(words, (const char **)options);
    if (cluster)
        g_strv_builder_add_many(words, "--clusters", cluster, NULL);
    if (is_finish)
        g_strv_builder_add(words, "--dependency=singleton");
    g_strv_builder_add_many(words, "--job-name", report_text(self->job, "slurm_name"), "--array", tasks, "--chdir",
                            self->folder, path, program, self->folder, NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autoptr(GError) error = NULL;
    char *id = call_slurm(command, NULL, &error);
    if (id)
        terminal_print("Slurm job %s: %s %s\n", g_strchomp(id), is_finish ? "the finish, task" : "tasks", tasks);
    else
        terminal_error("%s", error->message);
    return id;
}

/* A dependency holds within one cluster, so the finish follows the tasks to whichever sbatch has picked. */
static bool submit_arrays(farm *self, const char *drawing, const char *finish, char *const *more_options)
{
    g_autofree char **options = all_options(self, more_options);
    g_autofree char *id = NULL;
    if (!record_clusters(self, clusters_of(options)))
        return false;
    if (*drawing) {
        id = submit_array(self, drawing, false, options, NULL);
        if (!id)
            return false;
    }
    if (!*finish)
        return true;
    const char *semicolon = id && *clusters_of(options) ? strchr(id, ';') : NULL;
    g_autofree char *finish_id = submit_array(self, finish, true, options, semicolon ? semicolon + 1 : NULL);
    return finish_id != NULL;
}

bool slurm_submit(farm *self, const bool *wanted, char *const *more_options)
{
    g_autofree char *drawing = ranges_of(wanted, 0, self->tasks);
    g_autofree char *finish = ranges_of(wanted, self->tasks, self->tasks + self->has_finish);
    g_autofree char *logs = g_build_filename(self->folder, "logs", NULL);
    if (!*drawing && !*finish)
        return true;
    if (g_mkdir_with_parents(logs, 0777) != 0) {
        terminal_error("%s: cannot make this folder: %s", logs, g_strerror(errno));
        return false;
    }
    return farm_write(self, "task.sh", script) && submit_arrays(self, drawing, finish, more_options);
}
