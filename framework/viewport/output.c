/* Shows the snapshot in the window, through the display transform for the monitor, and saves it to files. */
#include "framework/viewport/state.h"

#include "base/file.h"
#include "framework/render/destination.h"
#include "framework/render/frames.h"
#include "framework/render/passes.h"
#include "framework/viewport/passes.h"
#include "imbuf/overlay.h"

#include <string.h>

/*
 * The ICC profile that the desktop has for the monitor. NULL if the settings name one, or use an OpenColorIO display.
 */
static GBytes *desktop_profile(const viewport *self, const profile_keys *keys)
{
    size_t size = 0;
    void *bytes = keys->viewport.monitor_profile.node || keys->color.ocio.config.node
                      ? NULL
                      : self->windows->monitor_profile(self->shape.monitor, &size);
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

/* If the profile's display transform fails, the error is reported and plain sRGB is used. */
static void make_display(viewport *self)
{
    const profile_settings *settings = self->info->settings;
    profile_keys keys = viewport_display_keys(self, settings->keys);
    keys.color.output_profile = keys.viewport.monitor_profile;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = desktop_profile(self, &keys);
    g_autoptr(icc_profile) monitor = bytes ? icc_open(bytes, "the desktop's monitor profile", &error) : NULL;
    if (error || !display_for_monitor(&keys, &settings->spaces.working, monitor, &self->display, &error)) {
        viewport_report_error(self, error);
        viewport_reset_display(self);
        color_display_finish(&self->display, &(color_display_desc){0}, &settings->spaces.working, NULL);
    }
    self->has_display = true;
}

/* The title ends with the viewport's state, so that a script can wait for a finished picture. */
static void set_title(const viewport *self)
{
    g_autofree char *name = g_filename_display_basename(self->info ? self->info->path : self->request.path);
    const char *with = self->info ? self->info->engine : NULL;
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
    if (self->snapshot.picture && !self->has_display)
        make_display(self);
    if (self->snapshot.picture && !self->encoded)
        self->encoded = screen_encode(&self->snapshot, self->overlay, &self->display, self->info->settings, &error);
    if (error)
        viewport_report_error(self, error);
    g_autoptr(imbuf) pixels = imbuf_new(self->shape.width, self->shape.height, 3, IMBUF_BYTE, NULL);
    if (pixels) {
        screen_place(self->encoded, navigate_placement(self), pixels);
        hud_draw(self, pixels);
    }
    self->is_presented = true;
    g_autoptr(imbuf) whole =
        pixels ? imbuf_crop(pixels, (rect){0, 0, pixels->width + self->panel.width, pixels->height}, NULL) : NULL;
    if (whole) {
        panel_draw(self, whole);
        self->windows->show(self->window, whole->pixels, whole->width, whole->height);
    }
    set_title(self);
}

/* The pass that is shown, with the overlays of the scene. */
static layered_image *picture_to_save(const viewport *self, GError **error)
{
    const layered_image *shown = self->snapshot.picture;
    rect all = {0, 0, shown->color->width, shown->color->height};
    bool is_color = strcmp(self->snapshot.pass, "color") == 0;
    g_autoptr(layered_image) picture = layered_new();
    if (!layered_set_color(picture, is_color ? imbuf_crop(shown->color, all, error)
                                             : pass_visualise(shown, self->snapshot.pass, error)) ||
        (self->overlay &&
         !layered_add(picture, OVERLAY_LAYER, overlay_channels, imbuf_crop(self->overlay, all, error))))
        return NULL;
    picture->has_alpha = shown->has_alpha;
    picture->pixel_aspect = shown->pixel_aspect;
    layered_set_text(picture, "Software", "Gesso " PACKAGE_VERSION);
    return g_steal_pointer(&picture);
}

char *output_unused_name(const viewport *self, const char *extension)
{
    g_autofree char *source = document_frame_path(self->info, &self->request.picture);
    g_autofree char *stem = g_strdelimit(file_stem(source), "#", '_');
    for (unsigned number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%s-%03u%s", stem, number, extension);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&name);
    }
}

/* Fails if `path` is a file that the document is made from, which includes every frame of a sequence. */
static bool check_replaces_no_input(const viewport *self, const char *path, GError **error)
{
    const document_info *info = self->info;
    g_autoptr(GPtrArray) read = g_ptr_array_new_with_free_func(g_free);
    settings_list_files(info->settings, read);
    for (char **file = info->files; *file; file++)
        g_ptr_array_add(read, g_strdup(*file));
    for (unsigned i = 0; info->is_sequence && i < info->frames->len; i++)
        g_ptr_array_add(read, frames_path(info->path, info->path, g_array_index(info->frames, int32_t, i)));
    return file_check_is_none_of(path, read, error);
}

static bool save_as(viewport *self, const layered_image *picture, const char *pattern, GError **error)
{
    const profile_settings *settings = self->info->settings;
    profile_keys keys = viewport_display_keys(self, settings_for_output(settings, pattern));
    if (picture->color->type == IMBUF_BYTE &&
        strcmp(self->snapshot.pass, "color") != 0) /* Data takes no view transform. */
        keys = display_ungraded(&keys);
    g_autoptr(destination) target = destination_from_keys(settings, keys, pattern, error);
    g_autofree char *path = frames_path(pattern, self->info->path, self->snapshot.frame);
    g_autofree char *line = g_strconcat("saved ", path, "\n", NULL);
    if (!target || !check_replaces_no_input(self, path, error) ||
        !image_file_write(path, picture, &target->options, error))
        return false;
    self->desc->print(self->desc->user, line);
    viewport_set_status(self, "Saved %s", path);
    return true;
}

void output_save(viewport *self)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(layered_image) picture = picture_to_save(self, &error);
    g_autofree char *name = output_unused_name(self, ".png");
    const char *const *outputs = self->desc->outputs ? self->desc->outputs : (const char *[]){name, NULL};
    while (picture && *outputs && save_as(self, picture, *outputs, &error))
        outputs++;
    if (error)
        viewport_report_error(self, error);
    self->saving = false;
}
