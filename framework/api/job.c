#include "framework/api/job.h"

#include "framework/batch/contact_sheet.h"
#include "framework/plugin/abi.h"
#include "framework/render/frames.h"

bool job_init(job *self, gesso_context *context, const profile_settings *settings, const gesso_job *given,
              bool of_scenes, GError **error)
{
    *self = (job){context, settings, .destinations = g_ptr_array_new_with_free_func((GDestroyNotify)destination_free)};
    abi_read(ABI_JOB, context->desc.abi_version, given, 0, &self->given);
    if (!self->given.inputs || !self->given.inputs[0] || !self->given.outputs || !self->given.outputs[0])
        return FAIL(error, GESSO_ERROR_USAGE, "a job needs an input and an output");
    if (!plan_init(&self->plan, &(plan_desc){self->given.inputs, self->given.frames, &settings->keys, of_scenes},
                   error))
        return false;
    for (const char *const *output = self->given.outputs; *output; output++) {
        destination *target = destination_new(settings, *output, error);
        if (!target)
            return false;
        g_ptr_array_add(self->destinations, target);
        if (!(target->abilities & IMAGE_MOVIE) && !plan_check_frames(&self->plan, *output, error))
            return false;
    }
    return plan_check_names(&self->plan, self->given.outputs, error) &&
           (!self->given.contact_sheet ||
            contact_sheet_check(
                &(contact_sheet_desc){settings, &self->plan, job_still(self), NULL, self->given.contact_sheet},
                self->given.outputs, error));
}

void job_clear(job *self)
{
    plan_clear(&self->plan);
    g_clear_pointer(&self->destinations, g_ptr_array_unref);
}

const destination *job_still(const job *self)
{
    for (unsigned i = 0; i < self->destinations->len; i++)
        if (!(((const destination *)self->destinations->pdata[i])->abilities & IMAGE_MOVIE))
            return self->destinations->pdata[i];
    return NULL;
}

unsigned job_abilities(const job *self)
{
    unsigned abilities = 0;
    for (unsigned i = 0; i < self->destinations->len; i++)
        abilities |= ((const destination *)self->destinations->pdata[i])->abilities;
    return abilities;
}

layered_image *job_read(const job *self, const char *path, image_read_options options, GError **error)
{
    g_autoptr(GPtrArray) warnings = options.warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(layered_image) image = spaces_read_image(&self->settings->spaces, path, &options, error);
    return image && context_warn_all(self->context, warnings, error) ? g_steal_pointer(&image) : NULL;
}

char *job_input_path(const job *self, const char *input, int32_t frame)
{
    return self->given.frames ? frames_path(input, input, frame) : g_strdup(input);
}
