/* The library reports in JSON. This is what the commands that print those reports share. */
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>

json_t *report_parse(char *text)
{
    json_t *report = text ? json_loads(text, 0, NULL) : NULL;
    gesso_free(text);
    return report;
}

json_t *report_string(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return json_string(valid);
}

const char *report_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int report_print(const invocation *call, json_t *report, void (*print)(json_t *report))
{
    if (!report)
        return terminal_failure(call->context);
    if (call->json) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        print(report);
    }
    json_decref(report);
    return EXIT_SUCCESS;
}

char *report_join(const json_t *list, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_string_append_printf(text, "%s%s", i ? separator : "", json_string_value(json_array_get(list, i)));
    return g_string_free(text, false);
}

char *report_type(const json_t *spec)
{
    const json_t *range = json_object_get(spec, "range");
    const char *type = report_text(spec, "type");
    json_int_t count = json_integer_value(json_object_get(spec, "count"));
    g_autofree char *choices = report_join(json_object_get(spec, "choices"), ", ");
    GString *text = g_string_new(NULL);
    if (count > 1)
        g_string_append_printf(text, "%d %ss", (int)count, type);
    else
        g_string_append(text, type);
    if (*choices)
        g_string_append_printf(text, "%s %s", g_str_equal(type, "file") ? ", or one of" : " of", choices);
    if (json_is_array(range))
        g_string_append_printf(text, ", %g to %g", json_number_value(json_array_get(range, 0)),
                               json_number_value(json_array_get(range, 1)));
    return g_string_free(text, false);
}
