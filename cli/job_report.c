#include "cli/job_report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const job_report_desc *desc;
    FILE *report;
    int report_errno;
    GHashTable *printed; /* All frames of a bad scene have the same error. */
} reporter;

static json_t *line_of(const gesso_outcome *outcome)
{
    json_t *warnings = json_array();
    for (const char *const *warning = outcome->warnings; *warning; warning++)
        json_array_append_new(warnings, report_string(*warning));
    return json_pack("{so ss so? so? so? so? so sf}", "output", report_string(outcome->output), "status",
                     outcome->error     ? "failed"
                     : outcome->skipped ? "skipped"
                                        : "written",
                     "input", report_string(outcome->input), "view", report_string(outcome->view), "frame",
                     outcome->frame ? json_integer(*outcome->frame) : NULL, "error", report_string(outcome->error),
                     "warnings", warnings, "seconds", outcome->seconds);
}

static bool open_report(reporter *self)
{
    g_autofree char *folder = g_path_get_dirname(self->desc->report);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return false;
    self->report = fopen(self->desc->report, self->desc->is_part ? "ae" : "we");
    g_autofree char *old = NULL;
    if (self->report && ftell(self->report) > 0 && g_file_get_contents(self->desc->report, &old, NULL, NULL) &&
        !g_str_has_suffix(old, "\n"))
        fputc('\n', self->report); /* A task was killed in the middle of a line. */
    return self->report != NULL;
}

/* An old report is replaced just before any other file changes, so a job that is refused leaves it alone. */
static bool begin(void *user)
{
    reporter *self = user;
    if (self->desc->report && !self->desc->is_part && !open_report(self))
        self->report_errno = errno;
    return self->report_errno == 0;
}

/* A part's report is opened for its first line, because its date tells when the task last wrote a file. */
static bool add_line(reporter *self, const gesso_outcome *outcome)
{
    if (!self->report && !open_report(self))
        return false;
    json_auto_t *line = line_of(outcome);
    return json_dumpf(line, self->report, JSON_REAL_PRECISION(4)) == 0 && fputc('\n', self->report) != EOF &&
           fflush(self->report) == 0;
}

static void record_outcome(void *user, const gesso_outcome *outcome)
{
    reporter *self = user;
    if (outcome->error && g_hash_table_add(self->printed, g_strdup(outcome->error)))
        terminal_error("%s", outcome->error);
    if (self->desc->report && !self->report_errno && !(outcome->skipped && self->desc->is_part) &&
        !add_line(self, outcome))
        self->report_errno = errno;
}

static bool skip(void *user, const char *output)
{
    const job_report_desc *desc = ((const reporter *)user)->desc;
    return desc->skip && desc->skip(desc->user, output);
}

/* Whether the path holds nothing but an old report. `--report *.glb` would otherwise replace the first scene. */
static bool may_replace(const char *path)
{
    static const char start[] = "{\"output\":";
    char found[sizeof start] = {0};
    FILE *old =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_prefix(path, "/dev/") ? fopen(path, "re") : NULL;
    bool is_report = !old || !fgets(found, sizeof found, old) || g_str_equal(found, start);
    if (old)
        fclose(old);
    return is_report;
}

int run_with_report(const job_report_desc *desc, job_function *run, const gesso_profile *profile, gesso_job job)
{
    if (desc->report && !desc->is_part && !may_replace(desc->report))
        return terminal_usage("--report %s: this file is no report, and would be lost", desc->report);
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reporter self = {desc, .printed = printed};
    job.skip = skip;
    job.begin = begin;
    job.outcome = record_outcome;
    job.user = &self;
    job.report = desc->report;
    int status = EXIT_SUCCESS;
    if (!run(profile, &job)) {
        bool was_called_off = self.report_errno && !self.report;
        bool is_printed = was_called_off || g_hash_table_contains(printed, gesso_last_error(desc->context));
        status = is_printed ? terminal_status(desc->context) : terminal_failure(desc->context);
    }
    if (status == EXIT_FAILURE && desc->report && !desc->is_part && !self.report &&
        g_file_test(desc->report, G_FILE_TEST_IS_REGULAR))
        open_report(&self); /* An old report would be taken for that of the run which has just failed. */
    if (self.report && fclose(self.report) != 0)
        self.report_errno = errno;
    return self.report_errno ? terminal_error("%s: cannot write it: %s", desc->report, g_strerror(self.report_errno))
                             : status;
}
