/* Converting images. */
#include "framework/api/job.h"
#include "framework/api/profile.h"
#include "framework/render/frames.h"
#include "imbuf/resample.h"

#include <math.h>

static bool resize(const profile_settings *settings, layered_image *image, GError **error)
{
    const profile_keys *keys = &settings->keys;
    const double *size = keys->convert.size.numbers, old[] = {rect_width(image->frame), rect_height(image->frame)};
    double scale = keys->convert.scale.node ? keys->convert.scale.number : MAX(size[0] / old[0], size[1] / old[1]);
    if (scale == 0)
        return true;
    int64_t width = llround(size[0] > 0 ? size[0] : MAX(old[0] * scale, 1)),
            height = llround(size[1] > 0 ? size[1] : MAX(old[1] * scale, 1));
    return layered_resize(image, &settings->spaces.working, width, height, (imbuf_filter)keys->convert.filter.number,
                          error);
}

static layered_image *read_frame(void *user, const char *input, int32_t frame, bool first G_GNUC_UNUSED, GError **error)
{
    const job *self = user;
    const profile_settings *settings = self->settings;
    g_autofree char *path = self->given.frames ? frames_path(input, input, frame) : g_strdup(input);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    const char *layer = settings->keys.convert.layer.text;
    image_read_options options = {layer, !layer && job_abilities(self) & IMAGE_LAYERS, warnings};
    g_autoptr(layered_image) image = spaces_read_image(&settings->spaces, path, &options, error);
    if (!image || !context_warn_all(self->context, warnings, error))
        return NULL;

    /* A tag that can't be used is this file's fault, and not that of the output which would find it. */
    g_auto(color_chain) trial = {0};
    if (color_add_decoding(&trial, &image->color->space, &settings->spaces.working, error) &&
        resize(settings, image, error))
        return g_steal_pointer(&image);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

bool gesso_convert(const gesso_profile *profile, const gesso_job *given)
{
    GError **error = context_error(profile->context);
    g_autoptr(profile_settings) settings = settings_new(profile->merged, error);
    g_auto(job) self = {0};
    if (!settings || !job_init(&self, profile->context, settings, given, error))
        return false;
    for (unsigned i = 0; i < self.destinations->len; i++)
        ((destination *)self.destinations->pdata[i])->options.whole_frame = true;
    return job_run(&self, read_frame, &self, error);
}
