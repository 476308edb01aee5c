#include "framework/overlay/text.h"

#include <ft2build.h>
#include <string.h>
#include FT_FREETYPE_H

enum { PANEL_TEXT = 13, PANEL_PADDING = 7, PANEL_MARGIN = 8, MAX_TEXT_BYTES = 1 << 14 };

#define PANEL_FILL 0.95    /* Text that is too large shrinks to this share of the frame, */
#define MIN_TEXT_SCALE 0.6 /* but no further than to this share of its size. */

struct font {
    FT_Library library;
    FT_Face face;
    int size;
    GHashTable *glyphs; /* By their characters, at that size. */
};

typedef struct {
    int left, top, width, rows, advance;
    uint8_t coverage[];
} glyph;

font *font_new(const char *path, GError **error)
{
    g_autoptr(font) self = g_new0(font, 1);
    self->glyphs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!FT_Init_FreeType(&self->library) && !FT_New_Face(self->library, path ? path : GESSO_FONT, 0, &self->face) &&
        FT_IS_SCALABLE(self->face))
        return g_steal_pointer(&self);
    if (path)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "overlay.font: %s is not a font of outlines", path);
    else
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE,
                    "there is no font at %s: install fonts-dejavu-core, or set overlay.font", GESSO_FONT);
    return NULL;
}

void font_free(font *self)
{
    FT_Done_FreeType(self->library);
    g_hash_table_unref(self->glyphs);
    g_free(self);
}

static void set_size(font *self, int size)
{
    if (size != self->size) {
        self->size = size;
        FT_Set_Pixel_Sizes(self->face, 0, (FT_UInt)size);
        g_hash_table_remove_all(self->glyphs);
    }
}

/* A glyph that fails to load is blank. FreeType gives advances in 64ths of a pixel. */
static const glyph *find_glyph(font *self, gunichar character)
{
    glyph *found = g_hash_table_lookup(self->glyphs, GUINT_TO_POINTER(character));
    if (found)
        return found;
    FT_GlyphSlot slot = self->face->glyph;
    bool loaded = !FT_Load_Char(self->face, character, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT);
    size_t width = loaded ? slot->bitmap.width : 0;
    size_t rows = loaded ? slot->bitmap.rows : 0;
    found = g_malloc(sizeof *found + width * rows);
    *found = (glyph){slot->bitmap_left, slot->bitmap_top, (int)width, (int)rows,
                     loaded ? (int)((slot->advance.x + 32) >> 6) : 0};
    for (size_t y = 0; y < rows; y++)
        memcpy(found->coverage + y * width, slot->bitmap.buffer + (ptrdiff_t)y * slot->bitmap.pitch, width);
    g_hash_table_insert(self->glyphs, GUINT_TO_POINTER(character), found);
    return found;
}

/* FreeType's coverage is meant for blending in sRGB. The curve keeps pale text as thin when blended in linear light. */
static void mark_glyph(const overlay_buffer *target, const glyph *shape, int x, int baseline)
{
    for (int i = 0; i < shape->width * shape->rows; i++) {
        double coverage = shape->coverage[i] / 255.0;
        overlay_mark(target, x + shape->left + i % shape->width, baseline - shape->top + i / shape->width,
                     coverage * (0.4 + 0.6 * coverage));
    }
}

/* Sets text from its top left corner, and returns its box. If `target` is NULL, the text is only measured. */
static rect lay_out_lines(font *self, const overlay_buffer *target, const char *text, int left, int top)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, MAX_TEXT_BYTES));
    int height = (self->size * 11 + 4) / 8; /* Lines are 11/8 of the size apart. */
    int x = left;
    rect area = {left, top, left, top + height};
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        if (*c == '\n') {
            x = left;
            area.y1 += c[1] ? height : 0;
            continue;
        }
        const glyph *shape = find_glyph(self, g_ascii_iscntrl(*c) ? ' ' : g_utf8_get_char(c));
        if (target)
            mark_glyph(target, shape, x, area.y1 - height + self->size);
        x += shape->advance;
        area.x1 = MAX(area.x1, x);
    }
    return area;
}

rect text_box(font *self, const overlay_buffer *target, const char *text, text_place place)
{
    set_size(self, MAX(overlay_scaled_length(target, place.size), 1));
    rect area = lay_out_lines(self, NULL, text, place.x, place.y);
    return rect_move(area, -(int)(rect_width(area) * place.across), -(int)(rect_height(area) * place.down));
}

void text_mark(font *self, const overlay_buffer *target, const char *text, text_place place)
{
    rect area = text_box(self, target, text, place);
    lay_out_lines(self, target, text, area.x0, area.y0);
}

rect text_panel(font *self, const overlay_buffer *target, const char *text, double across, double down, uint32_t color)
{
    int padding = overlay_scaled_length(target, PANEL_PADDING);
    int inset = padding + overlay_scaled_length(target, PANEL_MARGIN);
    rect room = rect_grow(target->frame, -inset, -inset);
    text_place place = {PANEL_TEXT, room.x0 + (int)(rect_width(room) * across),
                        room.y0 + (int)(rect_height(room) * down), across, down};
    rect area = text_box(self, target, text, place);
    double fit =
        MIN((double)rect_width(room) / MAX(rect_width(area), 1), (double)rect_height(room) / rect_height(area));
    place.size *= fit < 1 ? MAX(PANEL_FILL * fit, MIN_TEXT_SCALE) : 1;
    area = rect_grow(text_box(self, target, text, place), padding, padding * 2 / 3);
    overlay_mark_rect(target, area);
    overlay_paint(target, PANEL_COLOR);
    text_mark(self, target, text, place);
    overlay_paint(target, color);
    return area;
}
