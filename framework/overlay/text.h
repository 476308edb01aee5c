/*
 * Text in an overlay buffer. FreeType renders each glyph once for a size, and lines are set from left to right, without
 * shaping or kerning. One thread at a time may use a font.
 */
#ifndef OVERLAY_TEXT_H
#define OVERLAY_TEXT_H

#include "framework/overlay/buffer.h"

typedef struct font font;

/* If `path` is NULL, this opens the font that the build was configured with. */
font *font_new(const char *path, GError **error);
void font_free(font *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(font, font_free)

/* Where text stands: `across` and `down`, from 0 to 1, say which point of its box lies at `x` and `y`. */
typedef struct {
    double size; /* Before the buffer's scale. */
    int x, y;
    double across, down;
} text_place;

/* `text` is UTF-8, and may have several lines. text_box only measures it. */
rect text_box(font *self, const overlay_buffer *target, const char *text, text_place place);
void text_mark(font *self, const overlay_buffer *target, const char *text, text_place place);

#define PANEL_COLOR 0x101114F9U

/* Paints text on a dark panel, and returns the panel. `across` and `down`, from 0 to 1, place it in the frame. */
rect text_panel(font *self, const overlay_buffer *target, const char *text, double across, double down, uint32_t color);

#endif
