/* Steps through the words and numbers of a text file, whose lines may end in LF, CRLF or CR. */
#ifndef FORMATS_TEXT_H
#define FORMATS_TEXT_H

#include "base/error.h"

#include <string.h>

typedef struct {
    const char *start, *at, *end; /* A zero byte is at `end`. */
} text_cursor;

/* The file without its byte order mark, and as UTF-8 if that announces UTF-16. A zero follows the result. */
GBytes *text_decode(GBytes *file);
text_cursor text_start(GBytes *text);

static inline bool text_is_line_end(char c)
{
    return c == '\n' || c == '\r' || c == 0;
}

/* A backslash at the end of a line joins the next to it. */
static inline void text_skip_blanks(text_cursor *self)
{
    for (;; self->at++) {
        char c = *self->at;
        if (c == '\\' && (self->at[1] == '\n' || self->at[1] == '\r'))
            self->at += self->at[1] == '\r' && self->at[2] == '\n' ? 2 : 1;
        else if (c != ' ' && c != '\t' && c != '\f' && c != '\v')
            return;
    }
}

/* Steps over line ends too. False at the end of the text. */
static inline bool text_skip_space(text_cursor *self)
{
    while (self->at < self->end && (unsigned char)*self->at <= ' ')
        self->at++;
    return self->at < self->end;
}

static inline void text_skip_line(text_cursor *self)
{
    while (!text_is_line_end(*self->at))
        self->at++;
}

/* Whether the line has no more, but for a comment. */
static inline bool text_line_is_over(text_cursor *self)
{
    text_skip_blanks(self);
    return text_is_line_end(*self->at) || *self->at == '#';
}

typedef struct {
    const char *start;
    size_t length;
} text_word;

/* The next word on the line, which is empty at its end. */
text_word text_next_word(text_cursor *self);

/* In any case of letters. */
static inline bool word_is(text_word word, const char *text)
{
    return word.length == strlen(text) && g_ascii_strncasecmp(word.start, text, word.length) == 0;
}

/* Takes the next word on the line if it is a number. That may be NaN or infinite, as any C library prints those. */
bool text_next_number(text_cursor *self, double *number);

/* Up to `most` numbers. Returns how many there were. */
size_t text_next_numbers(text_cursor *self, double *numbers, size_t most);

/* The rest of the line without the space around it. The caller frees it. */
char *text_rest(text_cursor *self);

/* Takes a name, and returns it as UTF-8. One that isn't is taken for Latin-1, as old exporters write it. */
char *text_to_utf8(char *name);

/* Sets an error that starts with the line's number, and is false. */
bool text_fail(const text_cursor *self, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
