#include "framework/cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

static bool bar_is_shown;

static void print_safely(FILE *stream, const char *prefix, const char *text, const char *suffix)
{
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = false;
    g_autofree char *safe = g_strdup(text);
    for (char *c = safe; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\n')
            *c = '?';
    fprintf(stream, "%s%s%s", prefix, safe, suffix);
}

void terminal_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_safely(stdout, "", text, "");
}

void terminal_lines(void *user G_GNUC_UNUSED, const char *lines)
{
    print_safely(stdout, "", lines, "");
    fflush(stdout);
}

void terminal_warning(void *user G_GNUC_UNUSED, const char *message)
{
    print_safely(stderr, "gesso: warning: ", message, "\n");
}

int terminal_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments),
                    *hint = g_strdup_printf("\nTry '%s --help'.\n", g_get_prgname());
    va_end(arguments);
    print_safely(stderr, "gesso: ", text, hint);
    return EXIT_USAGE;
}

int terminal_failure(const gesso_context *context)
{
    print_safely(stderr, "gesso: ", gesso_last_error(context), "\n");
    return gesso_last_status(context) == GESSO_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

void terminal_progress(void *user G_GNUC_UNUSED, size_t done, size_t total)
{
    static gint64 start;
    if (!isatty(STDERR_FILENO))
        return;
    if (done == 0)
        start = g_get_monotonic_time();
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    char bar[BAR_WIDTH + 1] = {0};
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < BAR_WIDTH * done / total ? '#' : '.';
    fprintf(stderr, "\r[%s] %zu/%zu", bar, done, total);
    if (done == total)
        fprintf(stderr, " in %.1f s", seconds);
    else if (done > 0)
        fprintf(stderr, ", %.0f s left", seconds * (double)(total - done) / (double)done);
    bar_is_shown = done < total;
    fputs(bar_is_shown ? "\033[K" : "\033[K\n", stderr);
}
