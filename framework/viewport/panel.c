/* The panel beside the picture: opening it, its share of the window and of the input, and drawing it. */
#include "framework/viewport/state.h"

#include "base/file.h"

#include <dlfcn.h>

enum { PANEL_WIDTH = 340 };

void panel_toggle(viewport *self)
{
    side_panel *panel = &self->panel;
    if (!panel->widgets) {
        panel->widgets = viewport_load_module(self->desc, DRW_WIDGETS_MODULE, DRW_WIDGETS_SYMBOL);
        if (!panel->widgets || !file_check(GESSO_FONT, UINT32_MAX, NULL)) {
            viewport_set_status(self, "There is no panel: %s", panel->widgets ? GESSO_FONT " is missing" : dlerror());
            panel->widgets = NULL;
            return;
        }
        panel->widgets->open(GESSO_FONT, viewport_scale(self));
    }
    panel->is_open = !panel->is_open;
    self->is_resized = true;
}

void panel_make_room(viewport *self)
{
    self->panel.width =
        self->panel.is_open ? MIN((int)(PANEL_WIDTH * viewport_scale(self)), 2 * self->shape.width / 3) : 0;
    self->shape.width -= self->panel.width;
}

static void run(viewport *self, imbuf *window)
{
    const drw_widgets *widgets = self->panel.widgets;
    widgets->begin(self->panel.width, self->shape.height);
    if (self->info && self->info->engine)
        controls_list(self);
    else
        widgets->note("The controls are for scenes.");
    widgets->end(window ? (uint8_t *)window->pixels + 3 * (size_t)self->shape.width : NULL,
                 window ? 3 * (size_t)window->width : 0);
}

/* The controls run for each event, so that no quick click is lost, and once more for what that has opened. */
bool panel_take(viewport *self, const drw_event *event)
{
    if (self->panel.width == 0)
        return false;
    drw_event local = *event;
    local.x -= self->shape.width;
    bool is_used = self->panel.widgets->take(&local);
    run(self, NULL);
    run(self, NULL);
    self->is_presented &= !is_used && event->kind != DRW_PRESSED;
    return is_used;
}

bool panel_take_file(viewport *self, const char *path)
{
    bool is_hdri = self->panel.is_open && self->info && self->info->engine &&
                   (file_name_matches("*.exr", path) || file_name_matches("*.hdr", path));
    if (!is_hdri)
        return false;
    edits_set_text(self, (const char *[]){"world", "hdri", NULL}, path);
    edits_set(self, (const char *[]){"world", "studio", NULL}, "null");
    return true;
}

void panel_draw(viewport *self, imbuf *window)
{
    if (self->panel.width > 0)
        run(self, window);
}

void panel_clear(side_panel *self)
{
    if (self->widgets)
        self->widgets->close();
    g_strfreev(self->material_names);
    g_strfreev(self->hdris);
}
