/* Converting images. */
#include "framework/job/job.h"

#include "framework/profile/tree.h"
#include "imbuf/resample.h"

/* A tag that can't be used is the input's fault, and not that of the output which would find it. */
static bool check_tag(const job *self, const layered_image *image, GError **error)
{
    bool stays_exr = image->origin != NULL;
    for (unsigned i = 0; i < self->destinations->len; i++)
        stays_exr &= (((const destination *)self->destinations->pdata[i])->abilities & IMAGE_LAYERS) != 0;
    g_auto(color_chain) trial = {0};
    return stays_exr || color_add_decoding(&trial, &image->color->space, &self->settings->spaces.working, error);
}

/* The only copy of an image must not lose its range or its depth to a default. */
static bool keep_depth(const job *self, layered_image *image, const char *path, GError **error)
{
    unsigned abilities = 0;
    if (!(self->given.flags & GESSO_JOB_IN_PLACE) || !image_file_abilities(path, &abilities, NULL))
        return true;
    image->needs_16_bits = image->color->type == IMBUF_SHORT && tree_is_default(self->settings->keys.output.depth.node);
    return imbuf_has_codes(image->color) || abilities & IMAGE_LIGHT ||
           FAIL(error, GESSO_ERROR_INVALID,
                "its floats would be clipped, so it can't be converted in place: write an EXR");
}

static layered_image *read_frame(void *user, const job_picture *picture, GError **error)
{
    const job *self = user;
    const profile_keys *keys = &self->settings->keys;
    g_autofree char *path = job_input_path(self, picture->input, picture->frame);
    image_read_options options = {keys->convert.layer.text, .with_origin = job_abilities(self) & IMAGE_LAYERS};
    g_autoptr(layered_image) image = job_read(self, path, options, error);
    if (!image)
        return NULL;
    if (check_tag(self, image, error) && keep_depth(self, image, path, error) &&
        layered_scale(image, &self->settings->spaces.working, keys->convert.size.numbers, keys->convert.scale.number,
                      (imbuf_filter)keys->convert.filter.number, error))
        return g_steal_pointer(&image);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

bool gesso_convert(const gesso_profile *profile, const gesso_job *given)
{
    GError **error = context_error(profile->context);
    g_auto(job) self = {0};
    return job_init(&self, JOB_CONVERT, profile, given, error) &&
           job_run(&self, &(job_source){.list_files = job_list_input_image, .make = read_frame, .user = &self}, error);
}
