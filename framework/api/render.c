/* Rendering to memory and to files. */
#include "framework/api/profile.h"
#include "framework/plugin/abi.h"
#include "framework/render/frames.h"
#include "framework/render/renderer.h"
#include "framework/render/writer.h"

#include <string.h>

struct gesso_renderer {
    gesso_context *context;
    renderer *renderer;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_renderer, gesso_renderer_free)

gesso_renderer *gesso_renderer_new(const gesso_profile *profile)
{
    const plugin *source;
    profile_settings *settings = profile_resolve(profile, &source, context_error(profile->context));
    if (!settings)
        return NULL;
    gesso_renderer *self = g_new(gesso_renderer, 1);
    *self = (gesso_renderer){profile->context, renderer_new(settings, source)};
    return self;
}

void gesso_renderer_free(gesso_renderer *self)
{
    if (self)
        renderer_free(self->renderer);
    g_free(self);
}

bool gesso_renderer_load(gesso_renderer *self, const char *path)
{
    GError **error = context_error(self->context);
    return renderer_load(self->renderer, path, error) &&
           context_warn_all(self->context, self->renderer->stage->warnings, error);
}

gesso_picture *gesso_renderer_draw(gesso_renderer *self, int32_t frame)
{
    return renderer_draw(self->renderer, frame, context_error(self->context));
}

/* No file may be written twice. */
static bool check_names(const gesso_job *job, const GArray *frames, GError **error)
{
    g_autofree char *one = frames_output_path(job->output, "", 1), *two = frames_output_path(job->output, "", 2);
    if (frames->len > 1 && strcmp(one, two) == 0)
        return FAIL(error, GESSO_ERROR_USAGE, "%s: with several frames, the output needs #### for the frame",
                    job->output);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *scene_path = job->scenes; *scene_path; scene_path++) {
        char *path = frames_output_path(job->output, *scene_path, 1);
        const char *other = g_hash_table_lookup(paths, path);
        g_hash_table_insert(paths, path, (void *)*scene_path);
        if (other)
            return FAIL(error, GESSO_ERROR_USAGE,
                        "%s and %s would go to the same file: the output needs {scene}, and they different names",
                        other, *scene_path);
    }
    return true;
}

typedef struct {
    const gesso_context_desc *callbacks;
    size_t done, total;
} progress;

static void report(const progress *state)
{
    if (state->callbacks->progress)
        state->callbacks->progress(state->callbacks->user, state->done, state->total);
}

static void count_file(void *user)
{
    ((progress *)user)->done++;
    report(user);
}

static bool render_scene(gesso_renderer *self, const char *path, const GArray *frames, const char *output,
                         writer *files)
{
    bool fine = gesso_renderer_load(self, path);
    for (unsigned i = 0; fine && i < frames->len; i++) {
        int32_t frame = g_array_index(frames, int32_t, i);
        gesso_picture *picture = gesso_renderer_draw(self, frame);
        fine = picture && writer_add(files, picture, frames_output_path(output, path, frame), &self->context->error);
    }
    return fine;
}

bool gesso_render(const gesso_profile *profile, const gesso_job *given)
{
    gesso_context *context = profile->context;
    GError **error = context_error(context);
    gesso_job job;
    bool has_layers;
    abi_read(ABI_JOB, context->desc.abi_version, given, 0, &job);
    if (!job.scenes || !job.scenes[0] || !job.output)
        return FAIL(error, GESSO_ERROR_USAGE, "a job needs a scene and an output");
    g_autoptr(GArray) frames = frames_parse(job.frames ? job.frames : "0", error);
    if (!frames || !image_file_check_writable(job.output, &has_layers, error) || !check_names(&job, frames, error))
        return false;

    g_autoptr(gesso_renderer) self = gesso_renderer_new(profile);
    if (!self)
        return false;
    const profile_keys *keys = &self->renderer->settings->keys;
    if (!job.frames)
        g_array_index(frames, int32_t, 0) = (int32_t)keys->render.first_frame.number;
    if (keys->render.passes.number && !has_layers &&
        !context_warn(context, error, "%s: render.passes are left out, because only an EXR can hold them", job.output))
        return false;

    progress state = {&context->desc, 0, (size_t)frames->len * g_strv_length((char **)job.scenes)};
    report(&state);
    writer *files = writer_new(count_file, &state);
    for (const char *const *path = job.scenes; *path && render_scene(self, *path, frames, job.output, files);)
        path++;
    return writer_finish(files, error);
}
