/* Converting images. */
#include "framework/api/job.h"
#include "framework/api/profile.h"

#include "imbuf/resample.h"

static layered_image *read_frame(void *user, const char *input, const profile_keys *view G_GNUC_UNUSED, int32_t frame,
                                 GError **error)
{
    const job *self = user;
    const profile_settings *settings = self->settings;
    g_autofree char *path = job_input_path(self, input, frame);
    const char *layer = settings->keys.convert.layer.text;
    g_autoptr(layered_image) image =
        job_read(self, path, (image_read_options){layer, !layer && job_abilities(self) & IMAGE_LAYERS}, error);
    if (!image)
        return NULL;

    /* A tag that can't be used is this file's fault, and not that of the output which would find it. */
    g_auto(color_chain) trial = {0};
    if (color_add_decoding(&trial, &image->color->space, &settings->spaces.working, error) &&
        layered_scale(image, &settings->spaces.working, settings->keys.convert.size.numbers,
                      settings->keys.convert.scale.number, (imbuf_filter)settings->keys.convert.filter.number, error))
        return g_steal_pointer(&image);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

bool gesso_convert(const gesso_profile *profile, const gesso_job *given)
{
    GError **error = context_error(profile->context);
    g_autoptr(profile_settings) settings = settings_new(profile->merged, error);
    g_auto(job) self = {0};
    if (!settings || !job_init(&self, profile->context, settings, given, false, error))
        return false;
    for (unsigned i = 0; i < self.destinations->len; i++)
        ((destination *)self.destinations->pdata[i])->options.whole_frame = true;
    return job_run(&self, &(job_source){NULL, read_frame, &self}, error);
}
