/*
 * The viewport's keyboard shortcuts: one function for each action, and a table that binds keys to them and gives the
 * help text.
 */
#include "framework/viewport/state.h"

#include <string.h>

/* Arguments of actions. */
enum { AXIS_X, AXIS_Y, AXIS_Z, OPPOSITE_SIDE };
enum { ALL_OVERLAYS = 0 };

#define EXPOSURE_STEP 0.5 /* In stops. */
#define MAX_STOPS 32

/* A copy of the name that is `step` places after `name`, wrapping around. An unknown name counts as the first. */
static char *step_through(const char *const *names, const char *name, int step)
{
    int count = (int)g_strv_length((char **)names);
    int at = count - 1;
    while (at > 0 && g_strcmp0(names[at], name) != 0)
        at--;
    return g_strdup(count ? names[(at + step + count) % count] : name);
}

static void frame_bounds(viewport *self, int selection)
{
    navigate_frame(self, selection && !box_is_empty(&self->selected) ? &self->selected : &self->snapshot.bounds);
}

/* An image has no camera, so its front view is the zoom at which pixels are one to one. */
static void look_along(viewport *self, int axis)
{
    orbit *camera = navigate_take_camera(self);
    if (!camera && axis == AXIS_Z)
        navigate_zoom(self, 1 / navigate_placement(self).zoom[1]);
    if (!camera)
        return;
    if (axis == OPPOSITE_SIDE)
        orbit_look_from(camera, vec3_scale(camera->pose.z, -1));
    else
        orbit_look_from(camera, (vec3){axis == AXIS_X, axis == AXIS_Y, axis == AXIS_Z});
    navigate_commit(self);
}

static void toggle_perspective(viewport *self, int unused G_GNUC_UNUSED)
{
    if (!navigate_take_camera(self))
        return;
    self->orbit.perspective = !self->orbit.perspective;
    viewport_set_status(self, self->orbit.perspective ? "Perspective" : "Orthographic");
    navigate_commit(self);
}

static void next_camera(viewport *self, int unused G_GNUC_UNUSED)
{
    unsigned *chosen = &self->request.picture.scene_camera;
    if (!self->info->engine)
        return;
    if (!self->uses_orbit)
        *chosen = *chosen < self->info->cameras ? *chosen + 1 : 0;
    self->uses_orbit = false;
    if (*chosen)
        viewport_set_status(self, "The scene's camera %u of %zu", *chosen, self->info->cameras);
    else
        viewport_set_status(self, "The profile's camera");
    navigate_commit(self);
}

static void toggle_playing(viewport *self, int unused G_GNUC_UNUSED)
{
    self->playing = !self->playing && self->info->frames->len > 1;
    self->play_origin = viewport_now() - self->request.picture.index / self->info->settings->keys.render.fps.number;
}

static void step_frames(viewport *self, int step)
{
    self->playing = false;
    navigate_to_frame(self, (int64_t)self->request.picture.index + step);
}

static void jump_to_frame(viewport *self, int index)
{
    self->playing = false;
    navigate_to_frame(self, index);
}

static void switch_engine(viewport *self, int step)
{
    if (!self->info->engine)
        return;
    char *next = step_through(self->desc->engines, self->last_engine ? self->last_engine : self->info->engine, step);
    g_free(self->last_engine);
    self->last_engine = next;
    viewport_set_status(self, "Engine: %s", next);
    edits_set_text(self, (const char *[]){"engine", NULL}, next);
}

static void switch_pass(viewport *self, int step)
{
    g_autofree char *before = self->request.picture.pass;
    self->request.picture.pass = step_through((const char *const *)self->info->passes, before, step);
    viewport_set_status(self, "Pass: %s", self->request.picture.pass);
    viewport_redraw(self);
}

static void switch_view(viewport *self, int step)
{
    const profile_settings *settings = self->info->settings;
    g_auto(GStrv) views = display_list_views(&settings->keys, &settings->spaces.working);
    g_autofree char *before = self->view;
    self->view = step_through((const char *const *)views, before ? before : settings->keys.color.view.text, step);
    viewport_set_status(self, "View: %s", self->view);
    viewport_reset_display(self);
}

/* A step of zero goes back to the profile's exposure. */
static void change_exposure(viewport *self, int step)
{
    self->stops = step ? CLAMP(self->stops + step * EXPOSURE_STEP, -MAX_STOPS, MAX_STOPS) : 0;
    viewport_set_status(self, "Exposure: %+.1f", self->info->settings->keys.color.exposure.number + self->stops);
    viewport_reset_display(self);
}

static void toggle_proof(viewport *self, int unused G_GNUC_UNUSED)
{
    bool has_proof = self->info->settings->keys.color.proof.node;
    self->proof_disabled = has_proof && !self->proof_disabled;
    viewport_set_status(self, !has_proof             ? "Set color.proof to the ICC profile of a device first"
                              : self->proof_disabled ? "Soft proof off"
                                                     : "Soft proof on");
    viewport_reset_display(self);
}

/* Switching on an overlay that belongs to the other mode also switches to that mode. */
static void toggle_overlays(viewport *self, int argument)
{
    uint32_t bits = (uint32_t)argument;
    bool was_shown = viewport_overlays(self) & bits;
    self->overlays_hidden = bits == ALL_OVERLAYS && !self->overlays_hidden;
    if (was_shown)
        self->overlays &= ~bits;
    else
        self->overlays |= bits;
    if (bits != ALL_OVERLAYS && !was_shown && !(viewport_overlays(self) & bits))
        self->editing = !self->editing;
    viewport_redraw_overlays(self);
}

static void toggle_mode(viewport *self, int unused G_GNUC_UNUSED)
{
    self->editing = !self->editing;
    viewport_set_status(self, !self->editing                                       ? "Object mode"
                              : g_hash_table_size(self->request.overlay.selection) ? "Edit mode"
                                                                                   : "Edit mode: click an object");
    viewport_redraw_overlays(self);
}

static void save(viewport *self, int unused G_GNUC_UNUSED)
{
    self->saving = !self->has_failed;
    self->playing = false;
    viewport_set_status(self, self->saving ? "Saving when the picture is done" : "There is no picture to save");
}

static void print_camera(viewport *self, int unused G_GNUC_UNUSED)
{
    if (!self->info->engine)
        return;
    orbit camera = self->uses_orbit ? self->orbit : orbit_from(&self->snapshot.camera, &self->snapshot.bounds);
    g_autofree char *keys =
        self->uses_orbit ? g_strdup(self->request.picture.camera) : orbit_yaml(&camera, &self->snapshot.bounds);
    g_autofree char *yaml =
        g_strdup_printf("%srender:\n  size: [%d, %d]\n", keys, self->shape.width, self->shape.height);
    self->desc->print(self->desc->user, yaml);
    viewport_set_status(self, "The camera is printed as profile YAML");
}

static void toggle_panel(viewport *self, int unused G_GNUC_UNUSED)
{
    panel_toggle(self);
}

static void save_profile(viewport *self, int unused G_GNUC_UNUSED)
{
    edits_save_profile(self);
}

static void reload(viewport *self, int unused G_GNUC_UNUSED)
{
    viewport_reopen(self);
}

/* If `toggles` is 0, this hides the help, the readout and the error. */
static void toggle_help(viewport *self, int toggles)
{
    self->shows_help = toggles && !self->shows_help;
    if (!toggles) {
        g_clear_pointer(&self->readout, g_free);
        g_clear_pointer(&self->error, g_free);
    }
    self->is_presented = false;
}

static void quit(viewport *self, int unused G_GNUC_UNUSED)
{
    viewport_close(self);
}

/* An entry without a label is covered by the help of the entry before it. Those without a key describe the mouse. */
static const struct {
    uint32_t key;
    void (*act)(viewport *self, int argument);
    int argument;
    const char *label, *help;
} bindings[] = {
    {0, NULL, 0, "drag", "Orbit"},
    {0, NULL, 0, "shift drag", "Pan; so do the other buttons"},
    {0, NULL, 0, "wheel", "Zoom"},
    {0, NULL, 0, "click", "Select and inspect; shift adds"},
    {'a', frame_bounds, 0, "a  f", "Frame all; the selection"},
    {'f', frame_bounds, 1},
    {'1', look_along, AXIS_Z, "1  3  7", "Front; right; top"},
    {'3', look_along, AXIS_X},
    {'7', look_along, AXIS_Y},
    {'9', look_along, OPPOSITE_SIDE, "9", "From the opposite side"},
    {'5', toggle_perspective, 0, "5", "Orthographic or perspective"},
    {'0', next_camera, 0, "0", "The profile's and scene's cameras"},
    {' ', toggle_playing, 0, "space", "Play or pause"},
    {DRW_KEY_LEFT, step_frames, -1, "left right", "Step a frame"},
    {DRW_KEY_RIGHT, step_frames, 1},
    {DRW_KEY_HOME, jump_to_frame, 0, "home end", "First and last frame"},
    {DRW_KEY_END, jump_to_frame, -1},
    {'t', toggle_panel, 0, "t", "The panel of controls"},
    {'s', save, 0, "s  S", "Save the picture; a profile"},
    {'S', save_profile},
    {'c', print_camera, 0, "c", "Print the camera as YAML"},
    {'r', reload, 0, "r", "Read the files again"},
    {'e', switch_engine, 1, "e  E", "Next and previous engine"},
    {'E', switch_engine, -1},
    {'p', switch_pass, 1, "p  P", "Next and previous pass"},
    {'P', switch_pass, -1},
    {'v', switch_view, 1, "v  V", "Next and previous view"},
    {'V', switch_view, -1},
    {'+', change_exposure, 1, "+  -  x", "Exposure up; down; back"},
    {'=', change_exposure, 1},
    {'-', change_exposure, -1},
    {'x', change_exposure, 0},
    {'k', toggle_proof, 0, "k", "Soft proof"},
    {DRW_KEY_TAB, toggle_mode, 0, "tab", "Object or edit mode"},
    {'o', toggle_overlays, ALL_OVERLAYS, "o", "All overlays"},
    {'w', toggle_overlays, OVERLAY_WIRE, "w  b", "Wire; bounds"},
    {'b', toggle_overlays, OVERLAY_BOUNDS},
    {'g', toggle_overlays, OVERLAY_GRID | OVERLAY_AXES, "g  i", "Grid and axes; info"},
    {'i', toggle_overlays, OVERLAY_INFO},
    {'l', toggle_overlays, OVERLAY_LIGHTS | OVERLAY_CAMERAS, "l  j", "Lights and cameras; bones"},
    {'j', toggle_overlays, OVERLAY_BONES},
    {'n', toggle_overlays, OVERLAY_NORMALS, "n  d", "Normals; face dots"},
    {'d', toggle_overlays, OVERLAY_FACE_DOTS},
    {DRW_KEY_ESCAPE, toggle_help, 0, "escape", "Put text away"},
    {'?', toggle_help, 1, "?", "These keys"},
    {'q', quit, 0, "q", "Quit"},
};

void bindings_press(viewport *self, uint32_t key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        if (bindings[i].key == key && (self->info || bindings[i].act == quit))
            bindings[i].act(self, bindings[i].argument);
}

char *bindings_help(void)
{
    size_t listed[G_N_ELEMENTS(bindings)], count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        if (bindings[i].label)
            listed[count++] = i;
    GString *text = g_string_new(NULL);
    for (size_t row = 0, rows = (count + 1) / 2; row < rows; row++) {
        g_string_append_printf(text, "%-11s %-36s", bindings[listed[row]].label, bindings[listed[row]].help);
        if (row + rows < count)
            g_string_append_printf(text, "%-8s %s", bindings[listed[row + rows]].label,
                                   bindings[listed[row + rows]].help);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}
