/* What each key does. */
#include "framework/viewport/state.h"

#include <string.h>

/* The name `step` places after `name`, around the end. An unknown name counts as the first. */
static char *step_through(const char *const *names, const char *name, int step)
{
    int count = (int)g_strv_length((char **)names), at = count - 1;
    while (at > 0 && g_strcmp0(names[at], name) != 0)
        at--;
    return g_strdup(count ? names[(at + step + count) % count] : name);
}

static void frame(viewport *self, int selection)
{
    navigate_frame(self, selection && !box_is_empty(&self->selected) ? &self->selected : &self->still.bounds);
}

/* 3 is from the opposite side. */
static void look_along(viewport *self, int axis)
{
    orbit *camera = navigate_steer(self);
    if (!camera && axis == 2)
        navigate_zoom(self, 1 / navigate_placement(self).zoom[1]);
    if (!camera)
        return;
    orbit_look_from(camera, axis < 3 ? (vec3){axis == 0, axis == 1, axis == 2} : vec3_scale(camera->pose.z, -1));
    navigate_commit(self);
}

static void toggle_perspective(viewport *self, int unused G_GNUC_UNUSED)
{
    if (!navigate_steer(self))
        return;
    self->orbit.perspective = !self->orbit.perspective;
    viewport_note(self, self->orbit.perspective ? "Perspective" : "Orthographic");
    navigate_commit(self);
}

static void next_camera(viewport *self, int unused G_GNUC_UNUSED)
{
    unsigned *chosen = &self->wish.picture.scene_camera;
    if (!self->facts->engine)
        return;
    if (!self->steered)
        *chosen = *chosen < self->facts->cameras ? *chosen + 1 : 0;
    self->steered = false;
    if (*chosen)
        viewport_note(self, "The scene's camera %u of %zu", *chosen, self->facts->cameras);
    else
        viewport_note(self, "The profile's camera");
    navigate_commit(self);
}

static void toggle_playing(viewport *self, int unused G_GNUC_UNUSED)
{
    self->playing = !self->playing && self->facts->frames->len > 1;
    self->play_origin = viewport_now() - self->wish.picture.index / self->facts->settings->keys.render.fps.number;
}

static void step_frames(viewport *self, int step)
{
    self->playing = false;
    navigate_to_frame(self, (int64_t)self->wish.picture.index + step);
}

static void jump_to_frame(viewport *self, int index)
{
    self->playing = false;
    navigate_to_frame(self, index);
}

static void switch_engine(viewport *self, int step)
{
    if (!self->facts->engine)
        return;
    char *next = step_through(self->desc->engines, self->last_engine ? self->last_engine : self->facts->engine, step);
    g_free(self->wish.engine);
    g_free(self->last_engine);
    self->wish.engine = next;
    self->last_engine = g_strdup(next);
    viewport_note(self, "Engine: %s", next);
    viewport_reopen(self);
}

static void switch_pass(viewport *self, int step)
{
    g_autofree char *before = self->wish.picture.pass;
    self->wish.picture.pass = step_through((const char *const *)self->facts->passes, before, step);
    viewport_note(self, "Pass: %s", self->wish.picture.pass);
    viewport_redraw(self);
}

static void switch_view(viewport *self, int step)
{
    const profile_settings *settings = self->facts->settings;
    g_auto(GStrv) views = display_list_views(&settings->keys, &settings->spaces.working);
    g_autofree char *before = self->view;
    self->view = step_through((const char *const *)views, before ? before : settings->keys.color.view.text, step);
    viewport_note(self, "View: %s", self->view);
    output_regrade(self);
}

/* In half stops. Zero goes back to the profile's. */
static void expose(viewport *self, int step)
{
    self->stops = step ? CLAMP(self->stops + step / 2.0, -32, 32) : 0;
    viewport_note(self, "Exposure: %+.1f", self->facts->settings->keys.color.exposure.number + self->stops);
    output_regrade(self);
}

static void toggle_proof(viewport *self, int unused G_GNUC_UNUSED)
{
    bool has_proof = self->facts->settings->keys.color.proof.node;
    self->unproofed = has_proof && !self->unproofed;
    viewport_note(self, !has_proof        ? "Set color.proof to the ICC profile of a device first"
                        : self->unproofed ? "Soft proof off"
                                          : "Soft proof on");
    output_regrade(self);
}

/* With no bits, all of them. One that belongs to a mode switches to it. */
static void toggle_overlays(viewport *self, int bits)
{
    bool shown = viewport_overlays(self) & (uint32_t)bits;
    self->overlays_hidden = !bits && !self->overlays_hidden;
    self->overlays = shown ? self->overlays & ~(uint32_t)bits : self->overlays | (uint32_t)bits;
    self->editing ^= bits && !shown && !(viewport_overlays(self) & (uint32_t)bits);
    viewport_reoverlay(self);
}

static void toggle_mode(viewport *self, int unused G_GNUC_UNUSED)
{
    self->editing = !self->editing;
    viewport_note(self, !self->editing                                    ? "Object mode"
                        : g_hash_table_size(self->wish.overlay.selection) ? "Edit mode"
                                                                          : "Edit mode: click an object");
    viewport_reoverlay(self);
}

static void save(viewport *self, int unused G_GNUC_UNUSED)
{
    self->saving = !self->has_failed;
    self->playing = false;
    viewport_note(self, self->saving ? "Saving when the picture is done" : "There is no picture to save");
}

static void print_camera(viewport *self, int unused G_GNUC_UNUSED)
{
    if (!self->facts->engine)
        return;
    orbit camera = self->steered ? self->orbit : orbit_from(&self->still.camera, &self->still.bounds);
    g_autofree char *keys =
        self->steered ? g_strdup(self->wish.picture.camera) : orbit_yaml(&camera, &self->still.bounds);
    g_autofree char *yaml =
        g_strdup_printf("%srender:\n  size: [%d, %d]\n", keys, self->shape.width, self->shape.height);
    self->desc->print(self->desc->user, yaml);
    viewport_note(self, "The camera is printed as profile YAML");
}

static void reload(viewport *self, int unused G_GNUC_UNUSED)
{
    viewport_reopen(self);
}

/* With 0 it only puts away what is on the screen. */
static void toggle_help(viewport *self, int toggles)
{
    self->helping = toggles && !self->helping;
    if (!toggles) {
        g_clear_pointer(&self->readout, g_free);
        g_clear_pointer(&self->error, g_free);
    }
    self->is_shown = false;
}

static void quit(viewport *self, int unused G_GNUC_UNUSED)
{
    viewport_close(self);
}

/* A line of the help may stand for those that follow it without one. */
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
    {'a', frame, 0, "a  f", "Frame all; the selection"},
    {'f', frame, 1},
    {'1', look_along, 2, "1  3  7", "Front; right; top"},
    {'3', look_along, 0},
    {'7', look_along, 1},
    {'9', look_along, 3, "9", "From the opposite side"},
    {'5', toggle_perspective, 0, "5", "Orthographic or perspective"},
    {'0', next_camera, 0, "0", "The profile's and scene's cameras"},
    {' ', toggle_playing, 0, "space", "Play or pause"},
    {DRW_KEY_LEFT, step_frames, -1, "left right", "Step a frame"},
    {DRW_KEY_RIGHT, step_frames, 1},
    {DRW_KEY_HOME, jump_to_frame, 0, "home end", "First and last frame"},
    {DRW_KEY_END, jump_to_frame, -1},
    {'s', save, 0, "s", "Save the picture"},
    {'c', print_camera, 0, "c", "Print the camera as YAML"},
    {'r', reload, 0, "r", "Read the files again"},
    {'e', switch_engine, 1, "e  E", "Next and previous engine"},
    {'E', switch_engine, -1},
    {'p', switch_pass, 1, "p  P", "Next and previous pass"},
    {'P', switch_pass, -1},
    {'v', switch_view, 1, "v  V", "Next and previous view"},
    {'V', switch_view, -1},
    {'+', expose, 1, "+  -  x", "Exposure up; down; back"},
    {'=', expose, 1},
    {'-', expose, -1},
    {'x', expose, 0},
    {'k', toggle_proof, 0, "k", "Soft proof"},
    {DRW_KEY_TAB, toggle_mode, 0, "tab", "Object or edit mode"},
    {'o', toggle_overlays, 0, "o", "All overlays"},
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
        if (bindings[i].key == key && (self->facts || bindings[i].act == quit))
            bindings[i].act(self, bindings[i].argument);
}

/* In two columns. */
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
