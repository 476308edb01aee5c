/* Takes the still to the monitor, and to files. */
#include "framework/viewport/state.h"

#include "base/file.h"
#include "framework/render/destination.h"
#include "framework/render/frames.h"
#include "framework/render/passes.h"
#include "framework/viewport/passes.h"
#include "imbuf/overlay.h"

#include <string.h>

profile_keys output_keys(const viewport *self, profile_keys keys)
{
    if (self->view)
        keys.color.view = (setting){viewport_settings(self)->root, .text = self->view};
    if (self->view && g_strv_contains(color_view_names, self->view))
        keys.color.ocio.look = (setting){0};
    if (self->unproofed)
        keys.color.proof = (setting){0};
    keys.color.exposure.number += self->stops;
    return keys;
}

void output_regrade(viewport *self)
{
    color_display_clear(&self->display);
    self->display = (color_display){0};
    g_clear_pointer(&self->codes, imbuf_free);
    self->has_display = self->is_shown = false;
}

/* A display of OpenColorIO's describes the monitor already. */
static GBytes *desktop_profile(const viewport *self, const profile_keys *keys)
{
    size_t size = 0;
    void *bytes = keys->viewport.monitor_profile.node || keys->color.ocio.config.node
                      ? NULL
                      : self->windows->monitor_profile(self->shape.monitor, &size);
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

/* If the profile's transform fails, it says so and shows plain sRGB. */
static void make_display(viewport *self)
{
    const profile_settings *settings = self->facts->settings;
    profile_keys keys = output_keys(self, settings->keys);
    keys.color.output_profile = keys.viewport.monitor_profile;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = desktop_profile(self, &keys);
    g_autoptr(icc_profile) monitor = bytes ? icc_open(bytes, "the desktop's monitor profile", &error) : NULL;
    if (error || !display_for_monitor(&keys, &settings->spaces.working, monitor, &self->display, &error)) {
        viewport_complain(self, error);
        output_regrade(self);
        color_display_finish(&self->display, &(color_display_desc){0}, &settings->spaces.working, NULL);
    }
    self->has_display = true;
}

/* It ends with the state, for those who wait for a picture. */
static void set_title(const viewport *self)
{
    g_autofree char *name = g_filename_display_basename(self->facts ? self->facts->path : self->wish.path);
    const char *with = self->facts ? self->facts->engine : NULL;
    g_autofree char *title = g_strdup_printf("Gesso: %s%s%s%s", name, with ? ", " : "", with ? with : "",
                                             self->is_opening          ? " (loading)"
                                             : self->has_failed        ? " (failed)"
                                             : viewport_is_final(self) ? ""
                                                                       : " (drawing)");
    self->windows->set_title(self->window, title);
}

void output_show(viewport *self)
{
    g_autoptr(GError) error = NULL;
    if (self->still.picture && !self->has_display)
        make_display(self);
    if (self->still.picture && !self->codes)
        self->codes = screen_develop(&self->still, self->overlay, &self->display, self->facts->settings, &error);
    if (error)
        viewport_complain(self, error);
    g_autoptr(imbuf) pixels = imbuf_new(self->shape.width, self->shape.height, 3, IMBUF_BYTE, NULL);
    if (pixels) {
        screen_place(self->codes, navigate_placement(self), pixels);
        hud_draw(self, pixels);
        self->windows->show(self->window, pixels->pixels, pixels->width, pixels->height);
    }
    set_title(self);
    self->is_shown = true;
}

/* The pass that is shown, with the overlays of the scene. */
static layered_image *picture_to_save(const viewport *self, GError **error)
{
    const layered_image *shown = self->still.picture;
    rect all = {0, 0, shown->color->width, shown->color->height};
    bool is_color = strcmp(self->still.pass, "color") == 0;
    g_autoptr(layered_image) picture = layered_new();
    if (!layered_set_color(picture, is_color ? imbuf_crop(shown->color, all, error)
                                             : pass_visualise(shown, self->still.pass, error)) ||
        (self->overlay &&
         !layered_add(picture, OVERLAY_LAYER, overlay_channels, imbuf_crop(self->overlay, all, error))))
        return NULL;
    picture->has_alpha = shown->has_alpha;
    picture->pixel_aspect = shown->pixel_aspect;
    layered_set_text(picture, "Software", "Gesso " PACKAGE_VERSION);
    return g_steal_pointer(&picture);
}

/* In the current folder, and of no file that is there. */
static char *free_name(const viewport *self)
{
    g_autofree char *source = document_frame_path(self->facts, &self->wish.picture),
                    *stem = g_strdelimit(file_stem(source), "#", '_');
    for (unsigned number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%s-%03u.png", stem, number);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&name);
    }
}

static bool check_spares(const char *path, const char *read, GError **error)
{
    return !file_is_same(path, read) ||
           FAIL(error, GESSO_ERROR_USAGE, "%s: the picture would replace %s, which it is made from", path, read);
}

/* The other frames of a sequence of images count too. */
static bool check_spares_inputs(const viewport *self, const char *path, GError **error)
{
    const document_facts *facts = self->facts;
    g_autoptr(GPtrArray) read = g_ptr_array_new_with_free_func(g_free);
    settings_list_files(facts->settings, read);
    for (char **file = facts->files; *file; file++)
        g_ptr_array_add(read, g_strdup(*file));
    for (unsigned i = 0; facts->is_sequence && i < facts->frames->len; i++)
        g_ptr_array_add(read, frames_path(facts->path, facts->path, g_array_index(facts->frames, int32_t, i)));
    for (unsigned i = 0; i < read->len; i++)
        if (!check_spares(path, read->pdata[i], error))
            return false;
    return true;
}

static bool save_as(viewport *self, const layered_image *picture, const char *pattern, GError **error)
{
    const profile_settings *settings = self->facts->settings;
    profile_keys keys = output_keys(self, settings_for_output(settings, pattern));
    if (picture->color->type == IMBUF_BYTE && strcmp(self->still.pass, "color") != 0) /* No grade suits data. */
        keys = display_ungraded(&keys);
    g_autoptr(destination) target = destination_from_keys(settings, keys, pattern, error);
    g_autofree char *path = frames_path(pattern, self->facts->path, self->still.frame),
                    *line = g_strconcat("saved ", path, "\n", NULL);
    if (!target || !check_spares_inputs(self, path, error) || !image_file_write(path, picture, &target->options, error))
        return false;
    self->desc->print(self->desc->user, line);
    viewport_note(self, "Saved %s", path);
    return true;
}

void output_save(viewport *self)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(layered_image) picture = picture_to_save(self, &error);
    g_autofree char *name = free_name(self);
    const char *const *outputs = self->desc->outputs ? self->desc->outputs : (const char *[]){name, NULL};
    while (picture && *outputs && save_as(self, picture, *outputs, &error))
        outputs++;
    if (error)
        viewport_complain(self, error);
    self->saving = false;
}
