#include "tests/support/shell.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

const char *write_bytes(const char *path, const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    REQUIRE(file_write(path, bytes, NULL), "cannot write %s", path);
    return path;
}

const char *write_text(const char *path, const char *contents)
{
    return write_bytes(path, contents, strlen(contents));
}

char *read_file(const char *path, size_t *size)
{
    char *contents;
    REQUIRE(g_file_get_contents(path, &contents, size, NULL), "cannot read %s", path);
    return keep(contents);
}

bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

outcome shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = keep(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    char **environment = g_environ_setenv(g_get_environ(), "PATH", text("%s:%s", BUILD_FOLDER, g_getenv("PATH")), true);
    outcome result;
    REQUIRE(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", line, NULL},
                         keep_with(environment, (GDestroyNotify)g_strfreev), G_SPAWN_DEFAULT, NULL, NULL,
                         &result.output, &result.errors, &result.status, NULL),
            "cannot run %s", line);
    return (outcome){WIFEXITED(result.status) ? WEXITSTATUS(result.status) : -1, keep(result.output),
                     keep(result.errors)};
}

char *shell_output(outcome result, const char *file, int line)
{
    if (!test_check(result.status == 0, file, line, "exit status %d: %s%s", result.status, result.errors,
                    result.output))
        test_end();
    return result.output;
}

void shell_check_failure(outcome result, int status, const char *part, const char *file, int line)
{
    test_check(result.status == status, file, line, "exit status %d, not %d: %s", result.status, status, result.errors);
    test_has(result.errors, part, file, line);
}

void need_program(const char *name)
{
    if (!keep(g_find_program_in_path(name)))
        skip(text("%s is not installed", name));
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *parse_json(const char *json)
{
    json_error_t failure;
    json_t *value = json_loads(json, JSON_DECODE_ANY, &failure);
    REQUIRE(value, "%s in %.500s", failure.text, json);
    return keep_with(value, release_json);
}

json_t *json_at(json_t *root, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", 0);
    for (char **part = parts; *part; part++)
        root = json_is_array(root) ? json_array_get(root, strtoul(*part, NULL, 10)) : json_object_get(root, *part);
    return root;
}

json_t *read_json_lines(const char *path)
{
    return parse_json(text("[%s]", g_strdelimit(g_strchomp(read_file(path, NULL)), "\n", ',')));
}
