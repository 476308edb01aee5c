/* What the window says: the region info, the timeline, what was picked, messages and the keys. */
#include "framework/viewport/state.h"

#include "imbuf/overlay.h"

#include <string.h>

enum { TIMELINE_HEIGHT = 22, ERROR_COLUMNS = 96, ERROR_LINES = 12, SIDE_BY_SIDE = 720 };

#define PLAIN 0xE8EAEEFFU

rect hud_timeline(const viewport *self)
{
    if (!self->facts || self->facts->frames->len < 2 || !(viewport_overlays(self) & OVERLAY_INFO))
        return (rect){0};
    return (rect){0, self->shape.height - (int)(TIMELINE_HEIGHT * viewport_scale(self)), self->shape.width,
                  self->shape.height};
}

static void draw_timeline(const viewport *self, const sheet *target, rect bar)
{
    double step = (double)rect_width(bar) / self->facts->frames->len;
    unsigned index = self->wish.picture.index;
    sheet_mark_rect(target, bar);
    sheet_paint(target, 0x101114F9);
    for (unsigned i = 0; step >= 5 && i < self->facts->frames->len; i++)
        sheet_mark_rect(target, (rect){(int)(i * step), bar.y1 - sheet_pixels(target, 5), (int)(i * step) + 1, bar.y1});
    sheet_paint(target, 0x70747CFF);

    g_autofree char *number = g_strdup_printf("%d", g_array_index(self->facts->frames, int32_t, index));
    text_place place = {12, (int)((index + 0.5) * step), (bar.y0 + bar.y1) / 2,
                        (index + 0.5) / self->facts->frames->len, 0.5};
    rect label = rect_grow(text_box(self->font, target, number, place), sheet_pixels(target, 4), 0);
    sheet_mark_rect(target, (rect){label.x0, bar.y0, label.x1, bar.y1});
    sheet_paint(target, 0x3F74C8FF);
    text_mark(self->font, target, number, place);
    sheet_paint(target, 0xFFFFFFFF);
}

static char *write_info(const viewport *self)
{
    const document_facts *facts = self->facts;
    const still *shown = &self->still;
    profile_keys keys = output_keys(self, facts->settings->keys);
    GString *text = g_string_new(NULL);
    if (facts->is_sequence)
        g_string_append_printf(text, "frame %d\n", shown->frame);
    if (facts->engine)
        g_string_append_printf(text,
                               "%s, %s mode\nframe %d\n%u of %d samples in %.0f ms\n%zu object%s, %zu triangle%s\n",
                               facts->engine, self->editing ? "edit" : "object", shown->frame, shown->samples,
                               (int)keys.render.samples.number, 1000 * shown->seconds, facts->objects,
                               facts->objects == 1 ? "" : "s", facts->triangles, facts->triangles == 1 ? "" : "s");
    else
        g_string_append_printf(text, "%d x %d at %.0f %%\n", shown->picture->color->width,
                               shown->picture->color->height, 100 * navigate_placement(self).zoom[1]);
    g_auto(GStrv) views = display_list_views(&keys, &facts->settings->spaces.working);
    g_string_append_printf(text, "%s, %s", shown->pass, keys.color.view.node ? keys.color.view.text : views[0]);
    if (keys.color.exposure.number != 0)
        g_string_append_printf(text, ", %+.1f stops", keys.color.exposure.number);
    g_string_append(text, keys.color.proof.node ? ", proof\n? for keys" : "\n? for keys");
    return g_string_free(text, false);
}

/* Breaks its lines, and drops the last if they are too many. */
static char *wrap(const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    GString *text = g_string_new(NULL);
    int column = 0, lines = 0;
    for (const char *c = valid; *c && lines < ERROR_LINES; c = g_utf8_next_char(c)) {
        bool breaks = *c == '\n' || column >= ERROR_COLUMNS ||
                      (*c == ' ' && column + (int)strcspn(c + 1, " \n") >= ERROR_COLUMNS);
        if (breaks)
            g_string_append_c(text, '\n'), column = 0, lines++;
        if (!breaks || !g_ascii_isspace(*c))
            g_string_append_unichar(text, g_utf8_get_char(c)), column++;
    }
    return g_string_free(text, false);
}

static void draw_panels(const viewport *self, sheet *target)
{
    rect bar = hud_timeline(self);
    if (!rect_is_empty(bar))
        draw_timeline(self, target, bar), target->frame.y1 = bar.y0;
    g_autofree char *info = self->still.picture && viewport_overlays(self) & OVERLAY_INFO ? write_info(self) : NULL,
                    *error = self->error ? wrap(self->error) : NULL, *help = self->helping ? bindings_help() : NULL;
    const char *note = self->note ? self->note : self->is_opening ? "Loading" : NULL;
    rect taken = info ? text_panel(self->font, target, info, 0, 0, PLAIN) : (rect){0};
    if (self->readout && !self->overlays_hidden) {
        sheet below = *target;
        below.frame.y0 = rect_width(target->frame) < sheet_pixels(target, SIDE_BY_SIDE) ? taken.y1 : 0;
        text_panel(self->font, &below, self->readout, 1, 0, PLAIN);
    }
    if (error)
        target->frame.y1 = text_panel(self->font, target, error, 0.5, 1, 0xFF8478FF).y0;
    if (note)
        text_panel(self->font, target, note, 0.5, 1, PLAIN);
    if (help)
        text_panel(self->font, target, help, 0.5, 0.5, PLAIN);
}

void hud_draw(viewport *self, imbuf *window)
{
    g_autoptr(GError) error = NULL;
    rect all = {0, 0, window->width, window->height};
    if (!self->font)
        self->font = font_new(viewport_settings(self)->keys.overlay.font.text, &error);
    g_autoptr(sheet) target = self->font ? sheet_new(all, all, viewport_scale(self), &error) : NULL;
    if (!target) {
        viewport_complain(self, error);
        return;
    }
    draw_panels(self, target);
    imbuf_overlay(window, target->pixels);
}
