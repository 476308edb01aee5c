/* `gesso info`, which prints the library's JSON report of a scene as a line for each key. */
#include "cli/cli.h"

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
        else if (json_is_array(value))
            print_list(key, value);
        else if (json_unpack(value, "{s[FFF] s[FFF]}", "min", low, low + 1, low + 2, "max", high, high + 1, high + 2) ==
                 0)
            terminal_print("%-12s%.4g x %.4g x %.4g m, from (%.7g, %.7g, %.7g)\n", key, high[0] - low[0],
                           high[1] - low[1], high[2] - low[2], low[0], low[1], low[2]);
    }
}

int command_info(const invocation *call)
{
    g_autoptr(gesso_profile) profile = NULL;
    int status = build_profile(call, call->profiles ? *call->profiles : NULL, &profile);
    return status ? status
                  : report_print(call, report_parse(gesso_scene_json(profile, call->arguments[0])), print_scene);
}
