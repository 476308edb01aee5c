/* Files in the test's folder, and commands that run there. */
#ifndef TESTS_SHELL_H
#define TESTS_SHELL_H

#include "tests/support/test.h"

#include <jansson.h>

/* The first two make missing folders, and return the path. */
const char *write_text(const char *path, const char *contents);
const char *write_bytes(const char *path, const void *data, size_t size);
char *read_file(const char *path, size_t *size);
bool exists(const char *path);

typedef struct {
    int status;
    char *output, *errors;
} outcome;

/* Runs a line of sh, in which `gesso` is the one that was built. */
outcome shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The output of a line that must succeed. */
#define RUN(...) shell_output(shell(__VA_ARGS__), __FILE__, __LINE__)
char *shell_output(outcome result, const char *file, int line);

/* Claims that a line exits with `status` and says `part`. */
#define CHECK_FAILS(status, part, ...) shell_check_failure(shell(__VA_ARGS__), status, part, __FILE__, __LINE__)
void shell_check_failure(outcome result, int status, const char *part, const char *file, int line);

/* Skips the test if this program, which is another's, is not installed. */
void need_program(const char *name);

json_t *parse_json(const char *json);
json_t *read_json_lines(const char *path); /* As a list. */

/* The value at a path such as "nodes/0/name", or NULL. */
json_t *json_at(json_t *root, const char *path);

#endif
