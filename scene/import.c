#include "scene/import.h"

#include "base/process.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* Libraries may have said other things before. */
static const char *last_line(char *text)
{
    const char *start = strrchr(g_strchomp(text), '\n');
    return start ? start + 1 : text;
}

GBytes *import_run(const char *path, const scene_options *options, bool names_only, GError **error)
{
    char unit[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *output = NULL, *errors = NULL, *program = g_build_filename(options->home, "gesso-import", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, path, names_only ? "list" : "convert", options->up ? options->up : "auto",
                            g_ascii_dtostr(unit, sizeof unit, options->unit), NULL);
    if (options->roots)
        g_strv_builder_addv(words, (const char **)options->roots);
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    int status;
    if (!g_spawn_sync(NULL, arguments, NULL, 0, process_bind_to_parent, NULL, &output, &errors, &status, error))
        return NULL;
    if (status == 0 && g_str_has_prefix(output, "glTF")) {
        uint32_t size;
        memcpy(&size, output + 8, sizeof size);
        return g_bytes_new_take(g_steal_pointer(&output), size);
    }
    const char *reason = !WIFSIGNALED(status) ? last_line(errors)
                         : WTERMSIG(status) == SIGXCPU
                             ? "the importer took too long for a file of this size, so it is likely damaged"
                             : NULL;
    if (reason)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "%s: %.6000s", path, reason);
    else
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID,
                    "%s: it crashed the importer (%s), so it is likely damaged", path, g_strsignal(WTERMSIG(status)));
    return NULL;
}
