#include "framework/job/job.h"

#include "framework/job/contact_sheet.h"
#include "framework/plugin/abi.h"
#include "framework/render/frames.h"
#include "framework/usd/stage.h"
#include "imbuf/movie.h"
#include "scene/load.h"

#include <string.h>

static bool check_request(const job *self, GError **error)
{
    const gesso_job *given = &self->given;
    bool in_place = given->flags & GESSO_JOB_IN_PLACE;
    if (!given->inputs || !given->inputs[0] || (!in_place && (!given->outputs || !given->outputs[0])))
        return FAIL(error, GESSO_ERROR_USAGE, "a job needs an input and an output");
    if (in_place && self->kind != JOB_CONVERT)
        return FAIL(error, GESSO_ERROR_USAGE, "only a conversion can replace its input");
    if (in_place && given->flags & GESSO_JOB_SKIP_CURRENT)
        return FAIL(error, GESSO_ERROR_USAGE, "an image that is converted in place can't be skipped as up to date");
    if (!(given->timeout >= 0) || (given->timeout > 0 && !(given->flags & GESSO_JOB_ISOLATED)))
        return FAIL(error, GESSO_ERROR_USAGE, "a timeout can't be negative, nor go with --in-process");
    return true;
}

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

/* A pattern such as "*.png" for each extension among the inputs. It fails if one of them can't be written. */
static GStrv patterns_of_extensions(const char *const *inputs, GError **error)
{
    g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *inputs; inputs++) {
        if (!g_hash_table_add(seen, (char *)extension_of(*inputs)))
            continue;
        if (!image_file_abilities(*inputs, &(unsigned){0}, error))
            return NULL;
        g_autofree char *pattern = g_strconcat("*", extension_of(*inputs), NULL);
        g_strv_builder_add(patterns, pattern);
    }
    return g_strv_builder_end(patterns);
}

static bool add_destinations(job *self, GError **error)
{
    const char *const *patterns = self->given.outputs;
    if (!patterns || !*patterns) {
        self->in_place_patterns = patterns_of_extensions(self->given.inputs, error);
        patterns = (const char *const *)self->in_place_patterns;
    }
    for (const char *const *pattern = patterns; pattern && *pattern; pattern++) {
        destination *target = destination_new(self->settings, *pattern, error);
        if (!target)
            return false;
        target->options.whole_frame = self->kind != JOB_RENDER;
        g_ptr_array_add(self->destinations, target);
        if (!self->in_place_patterns && !(target->abilities & IMAGE_MOVIE) && target->only_frame < 0 &&
            !plan_check_frames(&self->plan, *pattern, error))
            return false;
    }
    return patterns != NULL;
}

static bool has_movie(const char *const *outputs)
{
    while (*outputs && !movie_abilities(*outputs))
        outputs++;
    return *outputs != NULL;
}

/* A movie of USD stages has their frames, unless the job names others. `frames` stays NULL if they have none. */
static bool find_stage_frames(const job *self, char **frames, GError **error)
{
    const gesso_job *given = &self->given;
    if (self->kind != JOB_RENDER || given->frames || !has_movie(given->outputs))
        return true;
    const GPtrArray *inputs = self->plan.inputs;
    for (unsigned i = 0; i < inputs->len; i++) {
        g_autofree char *own = scene_is_usd(inputs->pdata[i]) ? usd_frames(inputs->pdata[i], self->settings) : NULL;
        if (own && *frames && strcmp(own, *frames) != 0)
            return FAIL(
                error, GESSO_ERROR_USAGE,
                "%s has the frames %s, and an earlier stage has %s: render them apart, or choose frames with -f",
                (const char *)inputs->pdata[i], own, *frames);
        if (!*frames)
            *frames = g_steal_pointer(&own);
    }
    return true;
}

static bool make_plan(job *self, GError **error)
{
    plan_desc desc = {self->given.inputs, self->given.frames, &self->settings->keys, self->kind == JOB_RENDER};
    g_autofree char *frames = NULL;
    if (!plan_init(&self->plan, &desc, error) || !find_stage_frames(self, &frames, error))
        return false;
    if (!frames)
        return true;
    plan_clear(&self->plan);
    desc.frames = frames;
    return plan_init(&self->plan, &desc, error);
}

bool job_init(job *self, job_kind kind, const gesso_profile *profile, const gesso_job *given, GError **error)
{
    *self = (job){kind, profile->context, profile, profile_check_keys(profile, error),
                  .destinations = g_ptr_array_new_with_free_func((GDestroyNotify)destination_free)};
    abi_read(ABI_JOB, self->context->desc.abi_version, given, 0, &self->given);
    if (!self->settings || !check_request(self, error))
        return false;
    profile_set_threads(self->settings);
    if (!make_plan(self, error) || !add_destinations(self, error))
        return false;
    contact_sheet_desc contact_sheet = {self->settings, &self->plan, job_first_image_destination(self),
                                        .path = self->given.contact_sheet};
    return !contact_sheet.path || contact_sheet_check(&contact_sheet, error);
}

void job_clear(job *self)
{
    plan_clear(&self->plan);
    g_clear_pointer(&self->destinations, g_ptr_array_unref);
    g_clear_pointer(&self->in_place_patterns, g_strfreev);
    g_clear_pointer(&self->settings, settings_free);
}

const destination *job_first_image_destination(const job *self)
{
    for (unsigned i = 0; !self->in_place_patterns && i < self->destinations->len; i++) {
        const destination *target = self->destinations->pdata[i];
        if (!(target->abilities & IMAGE_MOVIE) && target->only_frame < 0)
            return target;
    }
    return NULL;
}

unsigned job_abilities(const job *self)
{
    unsigned abilities = 0;
    for (unsigned i = 0; i < self->destinations->len; i++)
        abilities |= ((const destination *)self->destinations->pdata[i])->abilities;
    return abilities;
}

char *job_movie_path(const job *self, const destination *target, plan_item item)
{
    return target->abilities & IMAGE_MOVIE ? plan_path(&self->plan, target->pattern, (plan_item){item.input, item.view})
                                           : NULL;
}

char *job_image_path(const job *self, const destination *target, plan_item item)
{
    const char *input = self->plan.inputs->pdata[item.input];
    int32_t frame = plan_frame_of(&self->plan, item);
    if (target->only_frame >= 0 &&
        item.frame != (self->plan.frames->len - 1) * (unsigned)target->only_frame / FRAME_LAST)
        return NULL;
    if (self->in_place_patterns)
        return g_str_equal(extension_of(input), extension_of(target->pattern)) ? job_input_path(self, input, frame)
                                                                               : NULL;
    if (!(target->abilities & IMAGE_MOVIE))
        return plan_path(&self->plan, target->pattern, item);
    if (!self->given.staging)
        return NULL;
    g_autofree char *path = job_movie_path(self, target, item);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    return g_strdup_printf("%s/%.16s/%d.png", self->given.staging, hash, frame);
}

char *job_input_path(const job *self, const char *input, int32_t frame)
{
    return self->given.frames ? frames_path(input, input, frame) : g_strdup(input);
}

layered_image *job_read(const job *self, const char *path, image_read_options options, GError **error)
{
    g_autoptr(GPtrArray) warnings = options.warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(layered_image) image = spaces_read_image(&self->settings->spaces, path, &options, error);
    return image && context_warn_all(self->context, warnings, error) ? g_steal_pointer(&image) : NULL;
}

job_files job_files_new(void)
{
    return (job_files){scene_files_new(), g_ptr_array_new_with_free_func(g_free)};
}

void job_files_clear(job_files *self)
{
    scene_files_clear(&self->named);
    g_ptr_array_unref(self->written);
}

void job_list_input_image(void *user, const char *input, int32_t frame, job_files *files)
{
    g_ptr_array_add(files->named.read, job_input_path(user, input, frame));
}
