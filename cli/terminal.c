/*
 * Everything that the program prints for people: messages, warnings, the progress bar and traces. Names come from
 * untrusted files, so control characters are replaced. With --progress openjd it also prints Open Job Description's
 * status lines.
 */
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

static bool bar_is_shown, for_openjd;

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

static void print_lines(void *user G_GNUC_UNUSED, const char *lines)
{
    print_safely(stdout, "", lines, "");
    fflush(stdout);
}

/*
 * Further lines are indented, so that no name in a message can pass for another message, or for a scheduler's command.
 */
static void print_message(FILE *stream, const char *prefix, const char *message)
{
    g_autoptr(GString) text = g_string_new(message);
    g_string_replace(text, "\n", "\n  ", 0);
    print_safely(stream, prefix, text->str, "\n");
    fflush(stream);
}

void terminal_warning(void *user G_GNUC_UNUSED, const char *message)
{
    print_message(stderr, "gesso: warning: ", message);
}

static void print_note(void *user G_GNUC_UNUSED, const char *message)
{
    print_message(stderr, "gesso: note: ", message);
}

int terminal_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_message(stderr, "gesso: ", text);
    if (for_openjd)
        print_message(stdout, "openjd_fail: ", text);
    return EXIT_FAILURE;
}

int terminal_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *hint = g_strdup_printf("\nTry '%s --help'.\n", g_get_prgname());
    va_end(arguments);
    print_safely(stderr, "gesso: ", text, hint);
    return EXIT_USAGE;
}

int terminal_status(const gesso_context *context)
{
    return gesso_last_status(context) == GESSO_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

int terminal_failure(const gesso_context *context)
{
    terminal_error("%s", gesso_last_error(context));
    return terminal_status(context);
}

void terminal_use_openjd(void)
{
    for_openjd = true;
}

static void draw_bar(size_t done, size_t total)
{
    static gint64 start;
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

static void show_progress(void *user G_GNUC_UNUSED, size_t done, size_t total)
{
    if (for_openjd) {
        printf("openjd_progress: %.1f\nopenjd_status: %zu of %zu\n", 100.0 * (double)done / (double)total, done, total);
        fflush(stdout);
    } else if (isatty(STDERR_FILENO)) {
        draw_bar(done, total);
    }
}

static void print_trace(void *user G_GNUC_UNUSED, const char *json)
{
    json_auto_t *trace = json_loads(json, 0, NULL);
    const json_t *passes = json_object_get(trace, "passes");
    g_autoptr(GString) table = g_string_new(NULL);
    g_string_printf(table, "%9s %6s  frame %d\n", "ms", "draws",
                    (int)json_integer_value(json_object_get(trace, "frame")));
    double seconds = 0;
    json_int_t calls = 0;
    for (size_t i = 0; i < json_array_size(passes); i++) {
        const json_t *pass = json_array_get(passes, i);
        const json_t *time = json_object_get(pass, "seconds");
        const json_t *count = json_object_get(pass, "draw_calls");
        g_string_append_printf(table, "%9.2f %6lld  %s\n", 1000 * json_number_value(time), json_integer_value(count),
                               json_string_value(json_object_get(pass, "name")));
        seconds += json_number_value(time);
        calls += json_integer_value(count);
    }
    g_string_append_printf(table, "%9.2f %6lld  in all\n", 1000 * seconds, calls);
    print_safely(stderr, "", table->str, "\n");
}

gesso_context *terminal_context(bool strict, bool trace)
{
    return gesso_context_new(&(gesso_context_desc){.abi_version = GESSO_ABI_VERSION,
                                                   .strict = strict,
                                                   .warning = terminal_warning,
                                                   .progress = show_progress,
                                                   .print = print_lines,
                                                   .trace = trace ? print_trace : NULL,
                                                   .note = print_note});
}
