/* `gesso info`, which prints the library's JSON report of a scene as a line for each key. */
#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_NAMES = 20 };

static void print_list(const char *key, const json_t *list)
{
    size_t count = json_array_size(list);
    if (count)
        terminal_print("%-12s%zu: ", key, count);
    for (size_t i = 0; i < MIN(count, MAX_NAMES); i++) {
        const json_t *item = json_array_get(list, i);
        const json_t *seconds = json_object_get(item, "seconds");
        terminal_print("%s%s", i ? ", " : "", report_text(item, "name"));
        if (seconds)
            terminal_print(" (%.3g s)", json_number_value(seconds));
        if (report_text(item, "type"))
            terminal_print(" (%s)", report_text(item, "type"));
    }
    if (count)
        terminal_print("%s\n", count > MAX_NAMES ? ", ... (--json lists all)" : "");
}

static void print_scene(json_t *scene)
{
    const char *key;
    json_t *value;
    double low[3], high[3];
    json_object_foreach (scene, key, value) {
        if (json_is_string(value))
            terminal_print("%s\n", json_string_value(value));
        else if (json_integer_value(value))
            terminal_print("%-12s%" JSON_INTEGER_FORMAT "\n", key, json_integer_value(value));
        else if (json_is_real(value))
            terminal_print("%-12s%.3g\n", key, json_real_value(value));
        else if (json_is_object(json_array_get(value, 0)))
            print_list(key, value);
        else if (json_unpack(value, "{s[FFF] s[FFF]}", "min", low, low + 1, low + 2, "max", high, high + 1, high + 2) ==
                 0)
            terminal_print("%-12s%.4g x %.4g x %.4g m, from (%.7g, %.7g, %.7g)\n", key, high[0] - low[0],
                           high[1] - low[1], high[2] - low[2], low[0], low[1], low[2]);
    }
}

static void print_line(json_t *line)
{
    json_dumpf(line, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(line);
}

static void print_failure(const char *path, const char *reason)
{
    print_line(json_pack("{so so}", "path", report_string(path), "error", report_string(reason)));
    terminal_error("%s", reason);
}

/* A process for each scene, so that one which crashes it or takes all memory costs only its line. */
static bool print_line_apart(const invocation *call, const gesso_profile *profile, const char *path)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        json_t *report = report_parse(gesso_scene_json(profile, path));
        if (report)
            print_line(report);
        else
            print_failure(path, gesso_last_error(call->context));
        _exit(fflush(stdout) == 0 && report ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    bool has_ended = child > 0 && waitpid(child, &status, 0) == child;
    if (has_ended && WIFEXITED(status))
        return WEXITSTATUS(status) == EXIT_SUCCESS;
    g_autofree char *reason =
        g_strdup_printf("%s: %s", path, has_ended ? g_strsignal(WTERMSIG(status)) : g_strerror(errno));
    print_failure(path, reason);
    return false;
}

static int print_lines(const invocation *call, const gesso_profile *profile)
{
    bool are_fine = true;
    for (char **input = call->arguments; *input; input++) {
        if (!g_file_test(*input, G_FILE_TEST_IS_DIR)) {
            are_fine &= print_line_apart(call, profile, *input);
            continue;
        }
        json_auto_t *paths = report_parse(gesso_folder_json(call->context, *input));
        if (!paths)
            print_failure(*input, gesso_last_error(call->context));
        are_fine &= paths != NULL;
        for (size_t i = 0; i < json_array_size(paths); i++)
            are_fine &= print_line_apart(call, profile, json_string_value(json_array_get(paths, i)));
    }
    return are_fine ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_info(const invocation *call)
{
    if (!call->jsonl && (call->argument_count > 1 || g_file_test(call->arguments[0], G_FILE_TEST_IS_DIR)))
        return terminal_usage("a folder, or several scenes, need --jsonl");
    g_autoptr(gesso_profile) profile = NULL;
    int status = build_profile(call, &profile);
    if (status != EXIT_SUCCESS)
        return status;
    return call->jsonl ? print_lines(call, profile)
                       : report_print(call, report_parse(gesso_scene_json(profile, call->arguments[0])), print_scene);
}
