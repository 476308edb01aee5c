#include "framework/render/destination.h"

#include "framework/profile/display.h"
#include "imbuf/movie.h"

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
