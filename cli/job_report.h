/*
 * Runs a job and reports on its files. Failures are printed as they happen, and each file gets a line of JSON in the
 * file that --report names.
 */
#ifndef CLI_JOB_REPORT_H
#define CLI_JOB_REPORT_H

#include "cli/cli.h"

typedef struct {
    gesso_context *context;
    const char *report; /* The path of the report, or NULL. */
    bool is_part;       /* For a farm's task: the report is appended to, and has no lines for skipped files. */
    bool (*skip)(void *user, const char *output);
    void *user;
} job_report_desc;

typedef bool job_function(const gesso_profile *profile, const gesso_job *job);

/* Returns the exit status. */
int run_with_report(const job_report_desc *desc, job_function *run, const gesso_profile *profile, gesso_job job);

#endif
