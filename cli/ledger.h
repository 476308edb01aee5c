/* Runs a job, and keeps account of its files: failures are printed as they come, and each file gets a report line. */
#ifndef CLI_LEDGER_H
#define CLI_LEDGER_H

#include "cli/cli.h"

typedef struct {
    gesso_context *context;
    const char *report; /* Or NULL. */
    bool is_part;       /* Of a larger job. Then the report is added to, and has no lines for what is skipped. */
    bool (*skip)(void *user, const char *output);
    void *user;
} ledger_desc;

typedef bool job_function(const gesso_profile *profile, const gesso_job *job);

/* Returns the exit status. */
int ledger_run(const ledger_desc *desc, job_function *run, const gesso_profile *profile, gesso_job job);

#endif
