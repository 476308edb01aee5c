/* Every task is given the whole job, and skips what is not its own. So names and pixels are those of a local render. */
#include "cli/farm/farm.h"
#include "cli/ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It borrows the texts. */
static const char **texts_of(const json_t *list)
{
    const char **texts = g_new0(const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        texts[i] = json_string_value(json_array_get(list, i));
    return texts;
}

/* What it comes upon is struck from the list. */
static bool skip_others(void *missing, const char *output)
{
    return json_object_del(missing, output) != 0;
}

static int render_missing(const farm *self, gesso_context *context, unsigned task, json_t *missing)
{
    g_autofree char *profile_path = g_build_filename(self->folder, "profile.yaml", NULL),
                    *report = farm_report_path(self, task);
    g_autofree const char **inputs = texts_of(json_object_get(self->job, "inputs")),
                          **outputs = texts_of(json_object_get(self->job, "outputs"));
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
    int status = ledger_run(&(ledger_desc){context, report, true, skip_others, missing}, gesso_render, profile, job);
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
