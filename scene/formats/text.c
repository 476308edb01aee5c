#include "scene/formats/text.h"

#include <math.h>

GBytes *text_decode(GBytes *file)
{
    size_t size;
    const char *data = g_bytes_get_data(file, &size);
    if (size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0)
        return g_bytes_new_from_bytes(file, 3, size - 3);
    bool is_wide = size >= 2 && (memcmp(data, "\xFF\xFE", 2) == 0 || memcmp(data, "\xFE\xFF", 2) == 0);
    char *narrow = is_wide ? g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : NULL;
    return narrow ? g_bytes_new_take(narrow, size) : g_bytes_ref(file);
}

text_cursor text_start(GBytes *text)
{
    size_t size;
    const char *data = g_bytes_get_data(text, &size);
    data = size ? data : "";
    return (text_cursor){data, data, data + size};
}

static bool ends_word(char c)
{
    return (unsigned char)c <= ' ';
}

text_word text_next_word(text_cursor *self)
{
    text_skip_blanks(self);
    text_word word = {self->at};
    while (!ends_word(*self->at))
        self->at++;
    word.length = (size_t)(self->at - word.start);
    return word;
}

/*
 * Digits with a point and no exponent, which nearly all numbers are. With up to 15 digits both the integer and the
 * power of ten are exact, so their quotient is rounded correctly: Clinger, "How to Read Floating Point Numbers
 * Accurately".
 */
static bool read_plain_number(text_cursor *self, double *number)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = self->at + (*self->at == '-');
    uint64_t whole = 0;
    size_t digits = 0, decimals = 0;
    for (; g_ascii_isdigit(*at); digits++)
        whole = 10 * whole + (uint64_t)(*at++ - '0');
    for (at += *at == '.'; g_ascii_isdigit(*at); decimals++)
        whole = 10 * whole + (uint64_t)(*at++ - '0');
    if (!ends_word(*at) || digits + decimals == 0 || digits + decimals >= G_N_ELEMENTS(powers))
        return false;
    *number = (*self->at == '-' ? -1 : 1) * (double)whole / powers[decimals];
    self->at = at;
    return true;
}

bool text_next_number(text_cursor *self, double *number)
{
    text_skip_blanks(self);
    if (read_plain_number(self, number))
        return true;
    char *end = (char *)self->at;
    double value = ends_word(*self->at) ? 0 : g_ascii_strtod(self->at, &end);
    if (end == self->at)
        return false;
    if (end[-1] == '.' && *end == '#' && g_ascii_isupper(end[1])) { /* As in 1.#QNAN and -1.#INF. */
        value = NAN;
        end += strcspn(end, " \t\r\n");
    }
    if (!ends_word(*end) && *end != '#' && *end != '\\')
        return false;
    *number = value;
    self->at = end;
    return true;
}

size_t text_next_numbers(text_cursor *self, double *numbers, size_t most)
{
    size_t count = 0;
    while (count < most && text_next_number(self, &numbers[count]))
        count++;
    return count;
}

char *text_rest(text_cursor *self)
{
    text_skip_blanks(self);
    const char *start = self->at;
    text_skip_line(self);
    return g_strchomp(g_strndup(start, (size_t)(self->at - start)));
}

char *text_to_utf8(char *name)
{
    if (g_utf8_validate(name, -1, NULL))
        return name;
    g_autofree char *latin = name;
    return g_convert(latin, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
}

bool text_fail(const text_cursor *self, GError **error, const char *format, ...)
{
    size_t line = 1;
    for (const char *at = self->start; at < self->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = text_to_utf8(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return FAIL(error, GESSO_ERROR_INVALID, "line %zu: %s", line, reason);
}
