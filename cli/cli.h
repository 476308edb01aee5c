/*
 * What the files of the `gesso` program share. main.c parses the command line into an `invocation`, and calls one of
 * the commands below. The program uses nothing of the library but its public header.
 */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <gesso/gesso.h>
#include <glib.h>
#include <jansson.h>

enum { EXIT_USAGE = 2 };

/* The command line, parsed. */
typedef struct {
    gesso_context *context;
    char **arguments; /* What follows the command, up to NULL. */
    unsigned argument_count;
    char **profiles;
    char *engine, *frames, *layer, *report, *contact_sheet, *progress, *job;
    char **settings, **roots, **outputs, **pixels, **sbatch;
    int chunk;
    double timeout;
    gboolean json, jsonl, strict, list, preview, skip_existing, in_place, in_process, trace, cpp, rust, python;
} invocation;

/* Each returns the exit status. */
int command_render(const invocation *call);
int command_view(const invocation *call);
int command_convert(const invocation *call);
int command_comp(const invocation *call);
int command_matte(const invocation *call);
int command_farm(const invocation *call);
int command_plugin(const invocation *call);
int command_profile(const invocation *call);
int command_engines(const invocation *call);
int command_devices(const invocation *call);
int command_info(const invocation *call);

/* The profiles of -p, each over those before it, or NULL. */
gesso_profile *stack_profiles(gesso_context *context, char *const *names);

/* Loads those, and applies -e, -s and --root. Returns an exit status. */
int build_profile(const invocation *call, gesso_profile **profile);
bool set_keys(const invocation *call, gesso_profile *profile); /* Applies only -s and --root. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_profile, gesso_profile_free)

/* terminal.c. These print to standard error. Those that return an int return the exit status for the failure. */
void terminal_warning(void *user, const char *message);
int terminal_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
int terminal_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);
int terminal_failure(const gesso_context *context);
int terminal_status(
    const gesso_context *context); /* The exit status for the context's last error. It prints nothing. */

/* A context that prints its warnings and progress, and its traces if they are wanted. */
gesso_context *terminal_context(bool strict, bool trace);

/* From now on, progress and failures go to standard output in the lines of Open Job Description. */
void terminal_use_openjd(void);

/* Prints to standard output with control characters made harmless, since names come from files. */
void terminal_print(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* report.c. Parses and frees a JSON report from the library. NULL gives NULL. */
json_t *report_parse(char *text);
json_t *report_string(const char *text); /* NULL gives NULL. Invalid UTF-8 is replaced. */
const char *report_text(const json_t *object, const char *key);

/* Prints a report as JSON or through `print`, and frees it. For NULL it prints the context's error. */
int report_print(const invocation *call, json_t *report, void (*print)(json_t *report));

/* A parameter's or a key's type with its choices or range, for people. The caller frees it. */
char *report_type(const json_t *spec);
char *report_join(const json_t *list, const char *separator);

#endif
