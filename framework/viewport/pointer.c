/*
 * The mouse in the viewport. A drag orbits, pans or scrubs the timeline, the wheel zooms, and a click picks the object
 * under the pointer from the picture's Cryptomatte layers.
 */
#include "framework/viewport/state.h"

#include "framework/render/passes.h"
#include "framework/viewport/passes.h"
#include "imbuf/cryptomatte.h"

#define CLICK_SLACK 4  /* Pixels that the pointer may move in a click. */
#define ZOOM_STEP 0.25 /* Doublings of the zoom for each click of the wheel. */

/* Makes a new set for the selection, because the worker's thread may be reading the old one. */
static void select_object(viewport *self, uint32_t id, bool adds)
{
    GHashTable *before = self->request.overlay.selection;
    GHashTable *after = g_hash_table_new(NULL, NULL);
    GHashTableIter ids;
    void *other;
    for (g_hash_table_iter_init(&ids, before); adds && g_hash_table_iter_next(&ids, &other, NULL);)
        g_hash_table_add(after, other);
    if (id && !g_hash_table_remove(after, GUINT_TO_POINTER(id)))
        g_hash_table_add(after, GUINT_TO_POINTER(id));
    g_hash_table_unref(before);
    self->request.overlay.selection = after;
    viewport_redraw_overlays(self);
}

static uint32_t material_at(const layered_image *picture, size_t pixel)
{
    g_autoptr(GPtrArray) layers = cryptomatte_layers(picture, matte_layer_names[PASS_CRYPTO_MATERIAL], NULL);
    uint32_t id = 0;
    return layers && cryptomatte_at(layers->pdata[0], 0, pixel, &id) > 0 ? id : 0;
}

void pointer_finish_pick(viewport *self)
{
    const layered_image *picture = self->snapshot.picture;
    if (!self->pick.pending || !picture ||
        (self->info->engine && !layered_find(picture, pass_names[PASS_CRYPTO_ASSET])))
        return;
    placement place = navigate_placement(self);
    double x = floor((self->pick.at[0] + 0.5 - place.x) / place.zoom[0]);
    double y = floor((self->pick.at[1] + 0.5 - place.y) / place.zoom[1]);
    uint32_t id = 0;
    self->pick.pending = false;
    g_clear_pointer(&self->readout, g_free);
    if (x >= 0 && y >= 0 && x < picture->color->width && y < picture->color->height) {
        self->readout = pass_describe_pixel(picture, self->snapshot.pass, &self->info->settings->spaces.working, (int)x,
                                            (int)y, &id);
        self->desc->print(self->desc->user, self->readout);
        self->panel.picked_material = material_at(picture, (size_t)(y * picture->color->width + x));
    }
    select_object(self, id, self->pick.adds);
}

static void scrub(viewport *self)
{
    rect bar = hud_timeline(self);
    self->playing = false;
    if (!rect_is_empty(bar))
        navigate_to_frame(self, (int64_t)CLAMP((self->pointer[0] - bar.x0) / rect_width(bar) * self->info->frames->len,
                                               0, self->info->frames->len - 1));
}

static void press(viewport *self, const drw_event *event)
{
    rect bar = hud_timeline(self);
    self->pressed_at[0] = self->pointer[0];
    self->pressed_at[1] = self->pointer[1];
    self->pressed_with_shift = event->shift;
    self->dragging = !event->first_button                                ? PANNING
                     : !rect_is_empty(bar) && self->pointer[1] >= bar.y0 ? SCRUBBING
                                                                         : UNDECIDED;
    if (self->dragging == SCRUBBING)
        scrub(self);
}

static void move(viewport *self, const drw_event *event)
{
    const double *from = self->dragging == UNDECIDED ? self->pressed_at : self->pointer;
    double across = event->x - from[0];
    double down = event->y - from[1];
    self->pointer[0] = event->x;
    self->pointer[1] = event->y;
    if (self->dragging == UNDECIDED && hypot(across, down) > CLICK_SLACK * self->shape.scale)
        self->dragging = self->pressed_with_shift ? PANNING : TURNING;
    if (self->dragging == TURNING)
        navigate_turn(self, across, down);
    else if (self->dragging == PANNING)
        navigate_pan(self, across, down);
    else if (self->dragging == SCRUBBING)
        scrub(self);
}

void pointer_handle(viewport *self, const drw_event *event)
{
    if (event->kind == DRW_PRESSED) {
        press(self, event);
    } else if (event->kind == DRW_MOVED) {
        move(self, event);
    } else if (event->kind == DRW_SCROLLED) {
        navigate_zoom(self, exp2(ZOOM_STEP * event->clicks));
    } else {
        if (self->dragging == UNDECIDED)
            self->pick =
                (click){!self->has_failed, self->pressed_with_shift, {self->pressed_at[0], self->pressed_at[1]}};
        self->dragging = NOT_DRAGGING;
    }
}
