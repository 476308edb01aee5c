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

gesso_profile *stack_profiles(gesso_context *context, char *const *names)
{
    gesso_profile *profile = gesso_profile_new(context, NULL);
    for (; profile && names && *names; names++)
        if (!gesso_profile_extend(profile, *names))
            g_clear_pointer(&profile, gesso_profile_free);
    return profile;
}

static bool read_profile(const invocation *call, char *const *names, gesso_profile **profile)
{
    *profile = stack_profiles(call->context, names);
    return *profile && (!call->engine || gesso_profile_set(*profile, "engine", call->engine)) &&
           set_keys(call, *profile);
}

int build_profile(const invocation *call, gesso_profile **profile)
{
    return read_profile(call, call->profiles, profile) ? EXIT_SUCCESS : terminal_failure(call->context);
}

static int run_job(const invocation *call, job_function *run)
{
    if (!call->outputs && !call->in_place && run != gesso_viewport)
        return terminal_usage("expected -o OUTPUT");
    g_autoptr(gesso_profile) profile = NULL;
    int status = build_profile(call, &profile);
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

static void print_errors(json_t *errors)
{
    for (size_t i = 0; i < json_array_size(errors); i++)
        terminal_error("%s", report_text(json_array_get(errors, i), "message"));
}

/* A file that is no YAML has only that error. */
static int check_profile(const invocation *call, char *const *names)
{
    g_autoptr(gesso_profile) profile = NULL;
    bool is_read = read_profile(call, names, &profile);
    if (!is_read && !call->json)
        return terminal_failure(call->context);
    json_t *errors = is_read ? report_parse(gesso_profile_errors_json(profile))
                             : json_pack("[{sn sn sn so}]", "key", "file", "line", "message",
                                         report_string(gesso_last_error(call->context)));
    bool has_any = json_array_size(errors) > 0;
    report_print(call, errors, print_errors);
    return has_any ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Frees the text. NULL is a failure. */
static int print_text(const invocation *call, char *text)
{
    if (!text)
        return terminal_failure(call->context);
    fputs(text, stdout);
    gesso_free(text);
    return EXIT_SUCCESS;
}

static void print_json(json_t *report)
{
    json_dumpf(report, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    putchar('\n');
}

int command_profile(const invocation *call)
{
    const char *action = call->arguments[0];
    char *const *names = call->arguments + 1;
    if (strcmp(action, "keys") == 0 && !*names)
        return report_print(call, report_parse(gesso_profile_keys_json(call->context)), print_keys);
    if (strcmp(action, "schema") == 0 && !*names)
        return report_print(call, report_parse(gesso_profile_schema_json(call->context)), print_json);
    if (strcmp(action, "check") == 0 && *names)
        return check_profile(call, names);
    if (strcmp(action, "show") != 0 || !*names || call->json)
        return terminal_usage(
            "expected: gesso profile show PROFILE..., check PROFILE... [--json], keys [--json] or schema");
    g_autoptr(gesso_profile) profile = NULL;
    return print_text(call, read_profile(call, names, &profile) ? gesso_profile_yaml(profile) : NULL);
}
