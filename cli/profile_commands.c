/*
 * `gesso render`, `view`, `convert`, `comp` and `profile`. Each builds a profile from the command line. The first four
 * then hand a job to the library.
 */
#include "cli/job_report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool set_keys(const invocation *call, gesso_profile *profile)
{
    for (char **root = call->roots; root && *root; root++)
        gesso_profile_add_root(profile, *root);
    bool ok = true;
    for (char **setting = call->settings; ok && setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        ok = gesso_profile_set(profile, parts[0], parts[1]);
    }
    return ok;
}

int build_profile(const invocation *call, const char *name, gesso_profile **profile)
{
    *profile = gesso_profile_new(call->context, name);
    bool ok =
        *profile && (!call->engine || gesso_profile_set(*profile, "engine", call->engine)) && set_keys(call, *profile);
    return ok ? EXIT_SUCCESS : terminal_failure(call->context);
}

static int run_job(const invocation *call, job_function *run)
{
    if (!call->outputs && !call->in_place && run != gesso_viewport)
        return terminal_usage("expected -o OUTPUT");
    g_autoptr(gesso_profile) profile = NULL;
    int status = build_profile(call, call->profiles ? *call->profiles : NULL, &profile);
    gesso_job job = {(const char *const *)call->arguments, call->frames, (const char *const *)call->outputs,
                     call->contact_sheet, .timeout = call->timeout};
    job.flags = (call->in_process ? 0 : GESSO_JOB_ISOLATED) | (call->skip_existing ? GESSO_JOB_SKIP_CURRENT : 0) |
                (call->in_place ? GESSO_JOB_IN_PLACE : 0);
    job_report_desc report = {call->context, call->report};
    return status == EXIT_SUCCESS ? run_with_report(&report, run, profile, job) : status;
}

int command_render(const invocation *call)
{
    return run_job(call, gesso_render);
}

int command_view(const invocation *call)
{
    return run_job(call, gesso_viewport);
}

int command_convert(const invocation *call)
{
    return run_job(call, gesso_convert);
}

int command_comp(const invocation *call)
{
    return run_job(call, gesso_comp);
}

static void print_key_table(const json_t *specs, bool with_scopes)
{
    printf("| Key | Type | %s | Meaning |\n|---|---|---|---|\n", with_scopes ? "Valid for a" : "Default");
    for (size_t i = 0; i < json_array_size(specs); i++) {
        const json_t *spec = json_array_get(specs, i);
        const char *initial = report_text(spec, "default");
        g_autofree char *type = report_type(spec);
        g_autofree char *third = with_scopes ? report_join(json_object_get(spec, "scopes"), ", ")
                                 : initial   ? g_strdup_printf("`%s`", initial)
                                             : g_strdup("");
        bool per_output = !with_scopes && json_array_size(json_object_get(spec, "scopes")) > 1;
        printf("| `%s`%s | %s | %s | %s |\n", report_text(spec, "name"), per_output ? " \\*" : "", type, third,
               report_text(spec, "help"));
    }
}

/* This is docs/profile-keys.md. */
static void print_keys(json_t *report)
{
    puts("# Profile keys\n\n`gesso profile keys` prints this page. [Profiles](profiles.md) says how keys are written "
         "and merged.\n");
    print_key_table(json_object_get(report, "keys"), false);
    puts("\n## Keys of a rule\n");
    print_key_table(json_object_get(report, "rule_keys"), true);
}

int command_profile(const invocation *call)
{
    const char *action = call->arguments[0];
    const char *name = call->arguments[1];
    if (strcmp(action, "keys") == 0 && !name)
        return report_print(call, report_parse(gesso_profile_keys_json(call->context)), print_keys);
    bool show = strcmp(action, "show") == 0;
    if ((!show && strcmp(action, "check") != 0) || !name || call->json)
        return terminal_usage("expected: gesso profile show|check PROFILE, or gesso profile keys [--json]");

    g_autoptr(gesso_profile) profile = NULL;
    int status = build_profile(call, name, &profile);
    if (status != EXIT_SUCCESS)
        return status;
    if (!show)
        return gesso_profile_check(profile) ? EXIT_SUCCESS : terminal_failure(call->context);
    char *yaml = gesso_profile_yaml(profile);
    if (!yaml)
        return terminal_failure(call->context);
    fputs(yaml, stdout);
    gesso_free(yaml);
    return EXIT_SUCCESS;
}
