/*
 * Runs one task of a farm job. Every task is given the whole job and skips the outputs that are not its own, so names
 * and pixels are the same as in a local render.
 */
#include "cli/farm/farm.h"
#include "cli/job_report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A NULL-terminated array that borrows the list's strings. */
static const char **texts_of(const json_t *list)
{
    const char **texts = g_new0(const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        texts[i] = json_string_value(json_array_get(list, i));
    return texts;
}

/* Each output that the job asks about is removed from `missing`, so those that remain are no longer in the job. */
static bool skip_others(void *missing, const char *output)
{
    return json_object_del(missing, output) != 0;
}

static int render_missing(const farm *self, gesso_context *context, unsigned task, json_t *missing)
{
    g_autofree char *profile_path = g_build_filename(self->folder, "profile.yaml", NULL);
    g_autofree char *report = farm_report_path(self, task);
    g_autofree const char **inputs = texts_of(json_object_get(self->job, "inputs"));
    g_autofree const char **outputs = texts_of(json_object_get(self->job, "outputs"));
    g_autoptr(gesso_profile) profile = gesso_profile_new(context, profile_path);
    if (!profile)
        return terminal_failure(context);
    gesso_job job = {.inputs = inputs,
                     .frames = report_text(self->job, "frames"),
                     .outputs = outputs,
                     .contact_sheet = report_text(self->job, "contact_sheet"),
                     .staging = report_text(self->job, "staging"),
                     .flags = GESSO_JOB_ISOLATED,
                     .timeout = json_number_value(json_object_get(self->job, "timeout"))};
    int status =
        run_with_report(&(job_report_desc){context, report, true, skip_others, missing}, gesso_render, profile, job);
    if (status == EXIT_SUCCESS && json_object_size(missing))
        return terminal_error("%s: its scene has gone since the job was made",
                              json_object_iter_key(json_object_iter(missing)));
    return status;
}

int farm_run(const farm *self, unsigned task)
{
    const char *directory = report_text(self->job, "directory");
    if (chdir(directory) != 0)
        return terminal_error("%s: the job was made in this folder, and each node needs it: %s", directory,
                              g_strerror(errno));
    if (strcmp(report_text(self->job, "version"), gesso_version()) != 0)
        terminal_warning(NULL, "another release of Gesso made this job, so pictures may differ from node to node");
    json_auto_t *missing = farm_missing(self, task, &(size_t){0});
    gesso_context *context = terminal_context(json_is_true(json_object_get(self->job, "strict")), false);
    int status = missing ? render_missing(self, context, task, missing) : EXIT_FAILURE;
    gesso_context_free(context);
    return status;
}
