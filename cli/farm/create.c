/*
 * Splits a job into tasks, and writes its folder. A dry run of the render lists the outputs, which are grouped by
 * picture and dealt out in chunks.
 */
#include "cli/farm/farm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Slurm's arrays end at index 1000, unless a site says otherwise. */
enum { DEFAULT_CHUNK = 10, DEFAULT_MAX_TASKS = 1000 };

/* The outputs, as a dry run tells of them. */
typedef struct {
    json_t *pictures, *finish; /* Lists of the outputs that are made together. */
    char *picture;             /* Identifies the picture of the latest output. */
    char *invalid_path;        /* The first path that is not UTF-8, or NULL. */
} output_lists;

static void add_output(void *user, const gesso_outcome *outcome)
{
    output_lists *self = user;
    json_t *groups = outcome->frame ? self->pictures : self->finish;
    char *picture = outcome->frame ? g_strdup_printf("%d/%s/%s", *outcome->frame, outcome->view, outcome->input) : NULL;
    if (!picture || g_strcmp0(picture, self->picture) != 0)
        json_array_append_new(groups, json_array());
    if (picture) {
        g_free(self->picture);
        self->picture = picture;
    }
    json_t *list = json_array_get(groups, json_array_size(groups) - 1);
    if (json_array_append_new(list, json_string(outcome->output)) != 0 && !self->invalid_path)
        self->invalid_path = g_strdup(outcome->output);
}

static bool write_task(const farm *self, unsigned task, json_t *outputs)
{
    g_autofree char *name = g_strdup_printf("tasks/%u.json", task);
    return farm_write_json(self, name, outputs);
}

static size_t divide_up(size_t count, size_t parts)
{
    return (count + parts - 1) / parts;
}

/* The pictures of each task, or 0 if the job can't fit into Slurm's arrays. */
static size_t choose_chunk(const farm *self, const invocation *call, const output_lists *all)
{
    size_t count = json_array_size(all->pictures);
    size_t finish = json_array_size(all->finish) > 0;
    size_t chunk = call->chunk ? (size_t)call->chunk : MAX(DEFAULT_CHUNK, divide_up(count, DEFAULT_MAX_TASKS));
    if (!report_text(self->job, "slurm_name"))
        return chunk;
    size_t most = slurm_max_tasks(call->sbatch);
    if (most <= finish) {
        terminal_error("this Slurm's MaxArraySize allows no job arrays: use `gesso farm export`");
        return 0;
    }
    size_t least = divide_up(count, most - finish);
    if (call->chunk && least > chunk) {
        g_autofree char *message =
            g_strdup_printf("an array of this Slurm holds %zu tasks, so --chunk is raised to %zu", most, least);
        terminal_warning(NULL, message);
    }
    return MAX(chunk, least);
}

static bool write_tasks(farm *self, const output_lists *all, size_t chunk)
{
    size_t count = json_array_size(all->pictures);
    for (size_t first = 0; first < count; first += chunk) {
        json_t *outputs = json_array();
        for (size_t i = first; i < MIN(first + chunk, count); i++)
            json_array_append(outputs, json_array_get(all->pictures, i));
        if (!write_task(self, self->tasks++, outputs))
            return false;
    }
    self->has_finish = json_array_size(all->finish);
    json_object_set_new(self->job, "tasks", json_integer(self->tasks));
    json_object_set_new(self->job, "finish", json_boolean(self->has_finish));
    return !self->has_finish || write_task(self, self->tasks, json_incref(all->finish));
}

/* A JSON array of the texts, or NULL if one of them is not UTF-8. */
static json_t *list_of(char *const *texts)
{
    json_auto_t *list = json_array();
    for (; texts && *texts; texts++)
        if (json_array_append_new(list, json_string(*texts)) != 0)
            return NULL;
    return json_incref(list);
}

static json_t *describe(const farm *self, const invocation *call, bool for_slurm)
{
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *staging = g_build_filename(self->folder, "frames", NULL);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strdup_printf("gesso-%.13s", unique);
    return json_pack("{si ss ss so ss* so ss* ss sb sf ss* so}", "format", FARM_FORMAT, "version", gesso_version(),
                     "directory", directory, "inputs", list_of(call->arguments + 1), "frames", call->frames, "outputs",
                     list_of(call->outputs), "contact_sheet", call->contact_sheet, "staging", staging, "strict",
                     call->strict, "timeout", call->timeout, "slurm_name", for_slurm ? name : NULL, "sbatch",
                     list_of(call->sbatch));
}

/* job.json comes last, so a folder that has it is whole. */
static int write_folder(farm *self, const invocation *call, gesso_profile *profile)
{
    json_auto_t *pictures = json_array();
    json_auto_t *finish = json_array();
    output_lists all = {pictures, finish};
    bool ok = gesso_render(profile, &(gesso_job){.inputs = (const char *const *)call->arguments + 1,
                                                 .frames = call->frames,
                                                 .outputs = (const char *const *)call->outputs,
                                                 .contact_sheet = call->contact_sheet,
                                                 .staging = report_text(self->job, "staging"),
                                                 .outcome = add_output,
                                                 .user = &all,
                                                 .flags = GESSO_JOB_DRY_RUN | GESSO_JOB_ISOLATED});
    g_free(all.picture);
    g_autofree char *invalid_path = all.invalid_path;
    if (invalid_path)
        return terminal_error("%s: on a farm, paths must be UTF-8", invalid_path);
    char *yaml = ok ? gesso_profile_yaml(profile) : NULL;
    if (!yaml)
        return terminal_failure(call->context);
    size_t chunk = choose_chunk(self, call, &all);
    ok = chunk && farm_write(self, "profile.yaml", yaml) && write_tasks(self, &all, chunk) &&
         farm_write_json(self, "job.json", json_incref(self->job));
    gesso_free(yaml);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int farm_create(farm *self, const invocation *call, bool for_slurm)
{
    if (!call->outputs || !call->job || call->chunk < 0)
        return terminal_usage("expected -o OUTPUT, --job FOLDER, and a --chunk above 0 if any");
    for (char **input = call->arguments + 1; *input; input++)
        if (access(*input, R_OK) != 0)
            return terminal_error("%s: %s", *input, g_strerror(errno));
    self->folder = g_canonicalize_filename(call->job, NULL);
    if (for_slurm && strchr(self->folder, '\\'))
        return terminal_error("%s: Slurm can't write logs to a path that has a backslash", self->folder);
    g_autoptr(GDir) old = g_dir_open(self->folder, 0, NULL);
    if (old && g_dir_read_name(old))
        return terminal_error("%s is not empty: name a new folder, or go on with its job by `gesso farm resume`",
                              call->job);
    self->job = describe(self, call, for_slurm);
    if (!self->job)
        return terminal_error("on a farm, paths and options must be UTF-8");
    g_autoptr(gesso_profile) profile = NULL;
    int status = build_profile(call, &profile);
    return status == EXIT_SUCCESS ? write_folder(self, call, profile) : status;
}
