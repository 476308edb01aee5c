#include "framework/render/destination.h"

#include "framework/profile/display.h"
#include "framework/profile/tree.h"
#include "imbuf/movie.h"
#include "imbuf/overlay.h"
#include "imbuf/resample.h"

#include <string.h>

static void read_adaptation(destination *self, const profile_keys *keys, bool is_movie)
{
    static const color_primaries *const spaces[] = {&color_aces_ap0, &color_aces_ap1, &color_rec709, &color_rec2020};
    memcpy(self->size, keys->output.size.numbers, sizeof self->size);
    self->only_frame = is_movie ? -1 : (int)setting_number_or(&keys->output.frame, -1);
    self->has_overlays = keys->output.overlays.number != 0;
    self->options.sound = keys->output.sound.text;
    if (keys->output.exr_space.node)
        self->options.exr_primaries = spaces[(int)keys->output.exr_space.number];
}

destination *destination_new(const profile_settings *settings, const char *pattern, GError **error)
{
    return destination_from_keys(settings, settings_for_output(settings, pattern), pattern, error);
}

destination *destination_from_keys(const profile_settings *settings, profile_keys keys, const char *pattern,
                                   GError **error)
{
    const color_working *working = &settings->spaces.working;
    g_autoptr(destination) self = g_new0(destination, 1);
    self->pattern = pattern;
    self->options = (image_write_options){
        .working = working,
        .display = &self->display,
        .bits = keys.output.depth.number ? 16 : 8,
        .dither = keys.output.dither.number != 0,
        .quality = (int)keys.output.quality.number,
        .sidecar_manifests = keys.cryptomatte.manifest.number != 0,
        .exr_type = keys.output.exr_type.node ? (exr_sample_type)keys.output.exr_type.number : EXR_TYPE_UNSET,
        .exr_compression =
            keys.output.exr_compression.node ? (int)keys.output.exr_compression.number : EXR_COMPRESSION_UNSET};
    self->abilities = movie_abilities(pattern);
    bool is_movie = self->abilities;
    read_adaptation(self, &keys, is_movie);
    if (is_movie) {
        self->options.bits = 16;
        self->options.dither = false;
        self->options.opaque = !(self->abilities & IMAGE_ALPHA);
    }
    bool fine = (is_movie || image_file_abilities(pattern, &self->abilities, error)) &&
                (self->abilities & IMAGE_LIGHT ||
                 display_from_keys(&keys, working, keys.color.manage.file_output.number != 0, &self->display, error)) &&
                (!is_movie || movie_check(pattern, &self->display, error));
    self->options.has_backdrop = keys.output.backdrop.node && !(self->abilities & IMAGE_LIGHT);
    if (fine && self->options.has_backdrop)
        fine = display_find_backdrop(&keys, working, self->options.backdrop, error);
    return fine ? g_steal_pointer(&self) : NULL;
}

void destination_free(destination *self)
{
    color_display_clear(&self->display);
    g_free(self);
}

static imbuf *copy_pixels(const imbuf *pixels, GError **error)
{
    return imbuf_crop(pixels, (rect){0, 0, pixels->width, pixels->height}, error);
}

/* Its lines and text are averaged like a picture, where other layers are picked. */
static bool add_overlay(const destination *self, const layered_image *from, layered_image *to, GError **error)
{
    const image_layer *overlay = layered_find(from, OVERLAY_LAYER);
    if (!overlay || !self->has_overlays)
        return true;
    g_autoptr(layered_image) alone = layered_copy_description(from);
    alone->color = copy_pixels(overlay->pixels, error);
    if (!alone->color || !layered_scale(alone, self->options.working, self->size, 0, IMBUF_TRIANGLE, error))
        return false;
    g_autoptr(imbuf_access) access = imbuf_access_new(alone->color, NULL, error);
    return access && layered_add(to, OVERLAY_LAYER, overlay_channels, imbuf_access_all(access, 4, IMBUF_HALF, error));
}

layered_image *destination_adapt(const destination *self, layered_image *image, GError **error)
{
    bool drops_overlay = !self->has_overlays && layered_find(image, OVERLAY_LAYER);
    if (!image->color || (self->size[0] == 0 && self->size[1] == 0 && !drops_overlay))
        return layered_share(image);
    g_autoptr(layered_image) copy = layered_copy_description(image);
    copy->color = copy_pixels(image->color, error);
    bool fine = copy->color != NULL;
    for (unsigned i = 0; fine && self->abilities & IMAGE_LAYERS && i < image->layers->len; i++) {
        const image_layer *layer = image->layers->pdata[i];
        if (strcmp(layer->name, OVERLAY_LAYER) != 0)
            fine =
                layered_add(copy, layer->name, (const char *const *)layer->channels, copy_pixels(layer->pixels, error));
    }
    fine = fine && layered_scale(copy, self->options.working, self->size, 0, IMBUF_CUBIC, error) &&
           add_overlay(self, image, copy, error);
    return fine ? g_steal_pointer(&copy) : NULL;
}

/* An EXR that is only converted keeps the name of the program that made it. */
void destination_add_metadata(const profile_keys *keys, layered_image *image)
{
    const tree *given = keys->output.metadata.node;
    if (!image->origin || !layered_text(image, "Software"))
        layered_set_text(image, "Software", "Gesso " PACKAGE_VERSION);
    for (size_t i = 0; i < tree_count(given); i++)
        if (tree_item(given, i)->kind == TREE_TEXT)
            layered_set_text(image, tree_item(given, i)->key, tree_item(given, i)->text);
}
