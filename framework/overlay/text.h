/* Text on a sheet, through FreeType. One thread at a time may use a font. */
#ifndef OVERLAY_TEXT_H
#define OVERLAY_TEXT_H

#include "framework/overlay/sheet.h"

typedef struct font font;

/* NULL is the font that the build was configured with. */
font *font_new(const char *path, GError **error);
void font_free(font *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(font, font_free)

/* Where text stands: `across` and `down`, from 0 to 1, say which point of its box lies at `x` and `y`. */
typedef struct {
    double size; /* Before the sheet's scale. */
    int x, y;
    double across, down;
} text_place;

/* For UTF-8 of several lines. The first marks nothing. */
rect text_box(font *self, const sheet *target, const char *text, text_place place);
void text_mark(font *self, const sheet *target, const char *text, text_place place);

/* Paints it on a dark panel, in the place of the frame that `across` and `down` name, and returns the panel. */
rect text_panel(font *self, const sheet *target, const char *text, double across, double down, uint32_t color);

#endif
