/* Reads and writes the files of a job's folder, and works out from the tasks' reports which outputs are missing. */
#include "cli/farm/farm.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

static json_t *read_json(const farm *self, const char *name)
{
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    json_error_t error;
    json_t *value = json_load_file(path, 0, &error);
    if (!value)
        terminal_error("%s is no farm job, or is damaged: %s: %s", self->folder, name, error.text);
    return value;
}

bool farm_open(farm *self, const char *folder)
{
    self->folder = g_canonicalize_filename(folder, NULL);
    self->job = read_json(self, "job.json");
    if (!self->job)
        return false;
    int format = 0, tasks = 0, finish = 0;
    const char *text;
    bool whole =
        json_unpack(self->job, "{si si sb ss ss ss s[s] s[s]}", "format", &format, "tasks", &tasks, "finish", &finish,
                    "version", &text, "directory", &text, "staging", &text, "inputs", &text, "outputs", &text) == 0;
    self->tasks = (unsigned)tasks;
    self->has_finish = finish;
    if (format > FARM_FORMAT) {
        terminal_error("%s: a later release of Gesso made this job", self->folder);
        return false;
    }
    if (!whole || tasks <= 0) {
        terminal_error("%s: job.json is damaged", self->folder);
        return false;
    }
    return true;
}

void farm_clear(farm *self)
{
    g_free(self->folder);
    json_decref(self->job);
    if (self->lock)
        fclose(self->lock);
}

/* NFS locks only a file that is open for writing. Lustre may be mounted with no locks at all, which is no fault. */
bool farm_lock(farm *self)
{
    g_autofree char *path = g_build_filename(self->folder, "lock", NULL);
    self->lock = fopen(path, "ae");
    if (self->lock && (flock(fileno(self->lock), LOCK_EX) == 0 || errno == ENOSYS))
        return true;
    terminal_error("%s: cannot lock it: %s", path, g_strerror(errno));
    return false;
}

bool farm_write(const farm *self, const char *path, const char *text)
{
    g_autofree char *whole = g_build_filename(self->folder, path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_autoptr(GError) error = NULL;
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        terminal_error("%s: cannot make this folder: %s", folder, g_strerror(errno));
        return false;
    }
    if (!g_file_set_contents(whole, text, -1, &error)) {
        terminal_error("%s", error->message);
        return false;
    }
    return true;
}

bool farm_write_json(const farm *self, const char *path, json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(2));
    g_autofree char *lines = g_strconcat(text, "\n", NULL);
    json_decref(value);
    return farm_write(self, path, lines);
}

char *farm_report_path(const farm *self, unsigned task)
{
    return g_strdup_printf("%s/reports/%u.jsonl", self->folder, task);
}

/* The last line of the task's report for each output. A line that a kill has cut short is ignored. */
static json_t *latest_lines(const farm *self, unsigned task)
{
    g_autofree char *path = farm_report_path(self, task);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", 0);
    json_t *latest = json_object();
    for (char **line = lines; *line; line++) {
        json_auto_t *entry = json_loads(*line, 0, NULL);
        json_object_set(latest, report_text(entry, "output"), entry);
    }
    return latest;
}

/* A file's time of modification in nanoseconds, or -1 if it is missing or empty. */
static int64_t written_at(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_size > 0 ? file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec : -1;
}

/* What the finish makes must be no older than all that was drawn. */
static int64_t earliest_valid(const farm *self, unsigned task)
{
    int64_t latest = 0;
    for (unsigned i = 0; task == self->tasks && i < self->tasks; i++) {
        g_autofree char *report = farm_report_path(self, i);
        latest = MAX(latest, written_at(report));
    }
    return latest;
}

static bool is_written(const farm *self, const json_t *line, int64_t since)
{
    g_autofree char *path =
        line ? g_canonicalize_filename(report_text(line, "output"), report_text(self->job, "directory")) : NULL;
    return line && !report_text(line, "error") && written_at(path) >= since;
}

json_t *farm_missing(const farm *self, unsigned task, size_t *count)
{
    g_autofree char *name = g_strdup_printf("tasks/%u.json", task);
    json_auto_t *groups = read_json(self, name);
    json_auto_t *latest = latest_lines(self, task);
    json_t *missing = groups ? json_object() : NULL;
    int64_t since = earliest_valid(self, task);
    *count = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        bool whole = true;
        *count += json_array_size(group);
        for (size_t n = 0; n < json_array_size(group); n++)
            whole &= is_written(self, json_object_get(latest, json_string_value(json_array_get(group, n))), since);
        for (size_t n = 0; !whole && n < json_array_size(group); n++) {
            const char *output = json_string_value(json_array_get(group, n));
            json_t *error = json_object_get(json_object_get(latest, output), "error");
            json_object_set(missing, output, error ? error : json_null());
        }
    }
    return missing;
}
