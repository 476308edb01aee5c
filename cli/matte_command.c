/* `gesso matte`, which lists the Cryptomatte names in an EXR, or extracts mattes by name, wildcard or pixel. */
#include "cli/cli.h"

#include <stdlib.h>

/* If there is one layer, only the names are printed, so that a script can read them. */
static void print_layers(json_t *layers)
{
    bool several = json_array_size(layers) > 1;
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        const json_t *mattes = json_object_get(layer, "mattes");
        if (several)
            terminal_print("%s:\n", report_text(layer, "name"));
        for (size_t n = 0; n < json_array_size(mattes); n++) {
            const json_t *matte = json_array_get(mattes, n);
            terminal_print("%s%s\n", several ? "  " : "",
                           report_text(matte, report_text(matte, "name") ? "name" : "id"));
        }
    }
}

static bool parse_pixel(const char *text, int32_t pixel[2])
{
    g_auto(GStrv) parts = g_strsplit(text, ",", 2);
    for (int i = 0; i < 2; i++) {
        gint64 number;
        if (!parts[i] || !g_ascii_string_to_signed(g_strstrip(parts[i]), 10, INT32_MIN, INT32_MAX, &number, NULL))
            return false;
        pixel[i] = (int32_t)number;
    }
    return true;
}

int command_matte(const invocation *call)
{
    size_t count = call->pixels ? g_strv_length(call->pixels) : 0;
    g_autofree void *pixels = g_malloc_n(count, sizeof(int32_t[2]));
    for (size_t i = 0; i < count; i++)
        if (!parse_pixel(call->pixels[i], (int32_t *)pixels + 2 * i))
            return terminal_usage("--pixel %s: expected X,Y", call->pixels[i]);
    gesso_matte_desc desc = {call->layer, (const char *const *)call->arguments + 1, pixels, count};
    bool picks = count || *desc.patterns;
    bool is_listing = call->list && !call->outputs && !call->preview && !call->frames;
    bool is_extracting = !call->list && call->outputs && !call->json && picks != call->preview;
    if (!is_listing && !is_extracting)
        return terminal_usage("expected --list, or -o OUTPUT with either --preview or names, wildcards and --pixel");
    if (call->list)
        return report_print(call, report_parse(gesso_mattes_json(call->context, call->arguments[0], &desc)),
                            print_layers);

    g_autoptr(gesso_profile) profile = NULL;
    int status = build_profile(call, &profile);
    gesso_job job = {(const char *[]){call->arguments[0], NULL}, call->frames, (const char *const *)call->outputs};
    if (status != EXIT_SUCCESS)
        return status;
    return gesso_matte(profile, &job, &desc) ? EXIT_SUCCESS : terminal_failure(call->context);
}
