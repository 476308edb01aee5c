/*
 * Queries and changes of a viewport's state. A change that needs drawing raises a serial number in the request, and
 * submits the request to the worker.
 */
#include "framework/viewport/state.h"

#include <dlfcn.h>

#define STATUS_SECONDS 2.5 /* How long a status line stays on the screen. */

const void *viewport_load_module(const viewport_desc *desc, const char *name, const char *symbol)
{
    g_autofree char *path = g_build_filename(desc->home, name, NULL);
    void *module = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    return module ? dlsym(module, symbol) : NULL;
}

double viewport_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

const profile_settings *viewport_settings(const viewport *self)
{
    return self->info ? self->info->settings : self->desc->settings;
}

double viewport_scale(const viewport *self)
{
    const setting *scale = &viewport_settings(self)->keys.overlay.scale;
    return scale->node ? scale->number : self->shape.scale;
}

uint32_t viewport_overlays(const viewport *self)
{
    uint32_t other_mode =
        self->editing ? OVERLAYS_OF_OBJECT_MODE & ~(OVERLAY_GRID | OVERLAY_AXES) : OVERLAYS_OF_EDIT_MODE;
    return self->overlays_hidden ? 0 : self->overlays & ~other_mode;
}

bool viewport_is_final(const viewport *self)
{
    return self->is_current && self->is_complete && (!self->request.picture.draft || !self->info->engine);
}

static void submit_request(viewport *self)
{
    uint32_t unneeded = OVERLAY_INFO | (g_hash_table_size(self->request.overlay.selection) ? 0 : OVERLAY_OUTLINE);
    self->request.overlay.overlays = viewport_overlays(self) & ~unneeded;
    self->request.overlay.scale = viewport_scale(self);
    self->request.picture.size[0] = MAX(self->shape.width, 1);
    self->request.picture.size[1] = MAX(self->shape.height, 1);
    self->request.picture.for_picking = self->pick.pending;
    worker_submit(self->worker, &self->request);
}

void viewport_request_picture(viewport *self, bool draft)
{
    self->request.picture_serial++;
    self->request.picture.draft = draft;
    self->is_current = false;
    submit_request(self);
}

void viewport_redraw(viewport *self)
{
    if (self->saving)
        viewport_set_status(self, "Not saved, because the picture changed first");
    self->saving = false;
    g_clear_pointer(&self->readout, g_free);
    self->changed_at = viewport_now();
    viewport_request_picture(self, true);
}

void viewport_close(viewport *self)
{
    self->saving &= !self->closing;
    self->closing = true;
    viewport_set_status(self, "Closing when the picture is saved");
}

void viewport_redraw_overlays(viewport *self)
{
    self->request.overlay_serial++;
    self->is_presented = false;
    submit_request(self);
}

void viewport_reopen(viewport *self)
{
    self->request.document_serial++;
    self->opened_at = g_get_real_time();
    self->is_opening = true;
    self->is_presented = false;
    viewport_redraw(self);
}

void viewport_set_status(viewport *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(self->status);
    self->status = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    self->status_until = viewport_now() + STATUS_SECONDS;
    self->is_presented = false;
}

void viewport_report_error(viewport *self, const GError *error)
{
    if (g_strcmp0(self->error, error->message) == 0)
        return;
    self->desc->warn(self->desc->user, error->message);
    g_free(self->error);
    self->error = g_strdup(error->message);
    self->is_presented = false;
}

profile_keys viewport_display_keys(const viewport *self, profile_keys keys)
{
    if (self->view)
        keys.color.view = (setting){viewport_settings(self)->root, .text = self->view};
    if (self->view && g_strv_contains(color_view_names, self->view))
        keys.color.ocio.look = (setting){0};
    if (self->proof_disabled)
        keys.color.proof = (setting){0};
    keys.color.exposure.number += self->stops;
    return keys;
}

void viewport_reset_display(viewport *self)
{
    color_display_clear(&self->display);
    self->display = (color_display){0};
    g_clear_pointer(&self->encoded, imbuf_free);
    self->has_display = false;
    self->is_presented = false;
}
