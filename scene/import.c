#include "scene/import.h"

#include "base/process.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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

/* Returns the importer's wait status, or -1. `errors` gets what it has said. */
static int run_on_image(const char *home, int input, int output, char **errors, GError **error)
{
    enum { LONGEST_MESSAGE = 1000 };
    g_autofree char *program = g_build_filename(home, "gesso-import", NULL);
    int status = -1, messages;
    GPid process;
    if (!g_spawn_async_with_pipes_and_fds(NULL, (const char *[]){program, "image", NULL}, NULL,
                                          G_SPAWN_DO_NOT_REAP_CHILD, process_bind_to_parent, NULL, input, output, -1,
                                          NULL, NULL, 0, &process, NULL, NULL, &messages, error))
        return -1;
    *errors = g_malloc0(LONGEST_MESSAGE + 1);
    if (read(messages, *errors, LONGEST_MESSAGE) < 0)
        **errors = 0;
    close(messages);
    waitpid(process, &status, 0);
    return status;
}

static GBytes *convert_image(const char *home, GBytes *encoded, int input, int output, GError **error)
{
    size_t size;
    const void *data = g_bytes_get_data(encoded, &size);
    g_autofree char *errors = NULL;
    if (output < 0 || pwrite(input, data, size, 0) != (ssize_t)size) {
        g_set_error_literal(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "there is not enough memory to decode it");
        return NULL;
    }
    int status = run_on_image(home, input, output, &errors, error);
    if (status != 0 && errors)
        g_set_error_literal(error, GESSO_ERROR, GESSO_ERROR_INVALID,
                            WIFEXITED(status) ? last_line(errors) : "it crashed its decoder, so it is likely damaged");
    g_autoptr(GMappedFile) result = status == 0 ? g_mapped_file_new_from_fd(output, false, error) : NULL;
    return result ? g_mapped_file_get_bytes(result) : NULL;
}

GBytes *import_image(const char *home, GBytes *encoded, GError **error)
{
    int input = memfd_create("encoded", MFD_CLOEXEC), output = memfd_create("decoded", MFD_CLOEXEC);
    GBytes *decoded = convert_image(home, encoded, input, output, error);
    close(input);
    close(output);
    return decoded;
}
