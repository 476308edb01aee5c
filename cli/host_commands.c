/* `gesso engines` and `gesso devices`, which print the library's JSON reports of what is installed. */
#include "cli/cli.h"

#include <stdlib.h>

static void print_engine(json_t *engine)
{
    const char *description = report_text(engine, "description");
    const char *refused = report_text(engine, "refused");
    terminal_print("%s%s%s\n  %s\n", report_text(engine, "name"), description ? ": " : "",
                   description ? description : "", report_text(engine, "manifest"));
    if (report_text(engine, "base"))
        terminal_print("  an effect, by default over %s\n", report_text(engine, "base"));
    if (refused)
        terminal_print("  refused: %s\n", refused);
    const json_t *params = json_object_get(engine, "parameters");
    for (size_t i = 0; i < json_array_size(params); i++) {
        const json_t *param = json_array_get(params, i);
        const char *initial = report_text(param, "default");
        g_autofree char *type = report_type(param);
        g_autofree char *scopes = report_join(json_object_get(param, "scopes"), ", ");
        terminal_print("\n  %s%s%s\n      %s\n      %s; for the %s\n", report_text(param, "name"), initial ? ": " : "",
                       initial ? initial : "", report_text(param, "help"), type, scopes);
    }
}

static void print_engines(json_t *engines)
{
    for (size_t i = 0; i < json_array_size(engines); i++) {
        terminal_print("%s", i ? "\n" : "");
        print_engine(json_array_get(engines, i));
    }
}

/* Loading an engine runs its code, so each is loaded in a process of its own, where a crash harms no other. */
static void add_parameters(json_t *engine)
{
    const char *line[] = {"/proc/self/exe", "engines", "--json", "--", report_text(engine, "name"), NULL};
    g_autofree char *output = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    json_object_set_new(engine, "parameters", json_array());
    if (report_text(engine, "refused"))
        return;
    if (g_spawn_sync(NULL, (char **)line, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, NULL, &status, &error))
        g_spawn_check_wait_status(status, &error);

    /* The report is the last thing printed, and the only one to start a line with a brace. */
    const char *start = output ? g_strrstr(output, "\n{\n") : NULL;
    json_auto_t *report = output ? json_loads(start ? start : output, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    if (report)
        json_object_update(engine, report);
    else
        json_object_set_new(engine, "refused",
                            json_sprintf("it failed while loading: %s", error ? error->message : "no report"));
}

int command_engines(const invocation *call)
{
    if (call->argument_count) {
        json_t *engine = report_parse(gesso_engine_json(call->context, call->arguments[0]));
        bool refused = report_text(engine, "refused") != NULL;
        int status = report_print(call, engine, print_engine);
        return refused ? EXIT_FAILURE : status;
    }
    json_t *engines = report_parse(gesso_manifests_json(call->context));
    for (size_t i = 0; i < json_array_size(engines); i++)
        add_parameters(json_array_get(engines, i));
    return report_print(call, engines, print_engines);
}

static void print_devices(json_t *devices)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        terminal_print("%s %d: %s, %s%s\n", report_text(device, "backend"),
                       (int)json_integer_value(json_object_get(device, "index")), report_text(device, "name"),
                       report_text(device, "driver"),
                       json_is_true(json_object_get(device, "software")) ? ", in software" : "");
    }
}

int command_devices(const invocation *call)
{
    return report_print(call, report_parse(gesso_devices_json(call->context)), print_devices);
}
