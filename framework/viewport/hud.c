/*
 * The head-up display: the text and the timeline that are drawn over the picture. It shows statistics, the picked
 * pixel, the status line, errors and the list of keys. Sizes are in pixels before the viewport's scale.
 */
#include "framework/viewport/state.h"

#include "imbuf/overlay.h"

#include <string.h>

enum { TIMELINE_HEIGHT = 22, TICK_HEIGHT = 5, MIN_TICK_SPACING = 5, PLAYHEAD_TEXT_SIZE = 12, PLAYHEAD_PADDING = 4 };
enum { ERROR_COLUMNS = 96, ERROR_LINES = 12 };
/* In a window narrower than this, the readout goes below the statistics. */
enum { SIDE_BY_SIDE_WIDTH = 720 };

/* Colours, as 0xRRGGBBAA in sRGB. */
#define TEXT_COLOR 0xE8EAEEFFU
#define ERROR_COLOR 0xFF8478FFU
#define TICK_COLOR 0x70747CFFU
#define PLAYHEAD_COLOR 0x3F74C8FFU
#define PLAYHEAD_TEXT_COLOR 0xFFFFFFFFU

rect hud_timeline(const viewport *self)
{
    if (!self->info || self->info->frames->len < 2 || !(viewport_overlays(self) & OVERLAY_INFO))
        return (rect){0};
    return (rect){0, self->shape.height - (int)(TIMELINE_HEIGHT * viewport_scale(self)), self->shape.width,
                  self->shape.height};
}

static void draw_timeline(const viewport *self, const overlay_buffer *target, rect bar)
{
    double step = (double)rect_width(bar) / self->info->frames->len;
    unsigned index = self->request.picture.index;
    overlay_mark_rect(target, bar);
    overlay_paint(target, PANEL_COLOR);
    for (unsigned i = 0; step >= MIN_TICK_SPACING && i < self->info->frames->len; i++)
        overlay_mark_rect(target, (rect){(int)(i * step), bar.y1 - overlay_scaled_length(target, TICK_HEIGHT),
                                         (int)(i * step) + 1, bar.y1});
    overlay_paint(target, TICK_COLOR);

    g_autofree char *number = g_strdup_printf("%d", g_array_index(self->info->frames, int32_t, index));
    text_place place = {PLAYHEAD_TEXT_SIZE, (int)((index + 0.5) * step), (bar.y0 + bar.y1) / 2,
                        (index + 0.5) / self->info->frames->len, 0.5};
    rect label =
        rect_grow(text_box(self->font, target, number, place), overlay_scaled_length(target, PLAYHEAD_PADDING), 0);
    overlay_mark_rect(target, (rect){label.x0, bar.y0, label.x1, bar.y1});
    overlay_paint(target, PLAYHEAD_COLOR);
    text_mark(self->font, target, number, place);
    overlay_paint(target, PLAYHEAD_TEXT_COLOR);
}

static char *format_statistics(const viewport *self)
{
    const document_info *info = self->info;
    const snapshot *shown = &self->snapshot;
    profile_keys keys = viewport_display_keys(self, info->settings->keys);
    GString *text = g_string_new(NULL);
    if (info->is_sequence)
        g_string_append_printf(text, "frame %d\n", shown->frame);
    if (info->engine)
        g_string_append_printf(text,
                               "%s, %s mode\nframe %d\n%u of %d samples in %.0f ms\n%zu object%s, %zu triangle%s\n",
                               info->engine, self->editing ? "edit" : "object", shown->frame, shown->samples,
                               (int)keys.render.samples.number, 1000 * shown->seconds, info->objects,
                               info->objects == 1 ? "" : "s", info->triangles, info->triangles == 1 ? "" : "s");
    else
        g_string_append_printf(text, "%d x %d at %.0f %%\n", shown->picture->color->width,
                               shown->picture->color->height, 100 * navigate_placement(self).zoom[1]);
    g_auto(GStrv) views = display_list_views(&keys, &info->settings->spaces.working);
    g_string_append_printf(text, "%s, %s", shown->pass, keys.color.view.node ? keys.color.view.text : views[0]);
    if (keys.color.exposure.number != 0)
        g_string_append_printf(text, ", %+.1f stops", keys.color.exposure.number);
    g_string_append(text, keys.color.proof.node ? ", proof\n? for keys" : "\n? for keys");
    return g_string_free(text, false);
}

/* Wraps a message at ERROR_COLUMNS, and cuts it off after ERROR_LINES. The caller frees the result. */
static char *wrap(const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    GString *text = g_string_new(NULL);
    int column = 0, lines = 0;
    for (const char *c = valid; *c && lines < ERROR_LINES; c = g_utf8_next_char(c)) {
        bool breaks = *c == '\n' || column >= ERROR_COLUMNS ||
                      (*c == ' ' && column + (int)strcspn(c + 1, " \n") >= ERROR_COLUMNS);
        if (breaks) {
            g_string_append_c(text, '\n');
            column = 0;
            lines++;
        }
        if (!breaks || !g_ascii_isspace(*c)) {
            g_string_append_unichar(text, g_utf8_get_char(c));
            column++;
        }
    }
    return g_string_free(text, false);
}

static void draw_panels(const viewport *self, overlay_buffer *target)
{
    rect bar = hud_timeline(self);
    if (!rect_is_empty(bar)) {
        draw_timeline(self, target, bar);
        target->frame.y1 = bar.y0;
    }
    g_autofree char *statistics =
        self->snapshot.picture && viewport_overlays(self) & OVERLAY_INFO ? format_statistics(self) : NULL;
    g_autofree char *error = self->error ? wrap(self->error) : NULL;
    g_autofree char *help = self->shows_help ? bindings_help() : NULL;
    const char *status = self->status ? self->status : self->is_opening ? "Loading" : NULL;
    rect taken = statistics ? text_panel(self->font, target, statistics, 0, 0, TEXT_COLOR) : (rect){0};
    if (self->readout && !self->overlays_hidden) {
        overlay_buffer below = *target;
        below.frame.y0 = rect_width(target->frame) < overlay_scaled_length(target, SIDE_BY_SIDE_WIDTH) ? taken.y1 : 0;
        text_panel(self->font, &below, self->readout, 1, 0, TEXT_COLOR);
    }
    if (error)
        target->frame.y1 = text_panel(self->font, target, error, 0.5, 1, ERROR_COLOR).y0;
    if (status)
        text_panel(self->font, target, status, 0.5, 1, TEXT_COLOR);
    if (help)
        text_panel(self->font, target, help, 0.5, 0.5, TEXT_COLOR);
}

void hud_draw(viewport *self, imbuf *window)
{
    g_autoptr(GError) error = NULL;
    rect all = {0, 0, window->width, window->height};
    if (!self->font)
        self->font = font_new(viewport_settings(self)->keys.overlay.font.text, &error);
    g_autoptr(overlay_buffer) target = self->font ? overlay_buffer_new(all, all, viewport_scale(self), &error) : NULL;
    if (!target) {
        viewport_report_error(self, error);
        return;
    }
    draw_panels(self, target);
    imbuf_overlay(window, target->pixels);
}
