/* Rendering to files. */
#include "framework/api/job.h"
#include "framework/api/profile.h"
#include "framework/api/renderer.h"

#include <string.h>

typedef struct {
    gesso_renderer *shown;
    const char *profile_hash;
} rendering;

static bool open_scene(void *user, const char *path, const char *next, GError **error)
{
    gesso_renderer *self = ((const rendering *)user)->shown;
    bool fine = api_load(self, path, error);
    renderer_prefetch(self->renderer, next);
    return fine;
}

static layered_image *draw_frame(void *user, const char *path, const profile_keys *view, int32_t frame, GError **error)
{
    const rendering *self = user;
    const renderer *host = self->shown->renderer;
    layered_image *image = api_draw(self->shown, view, frame, error);
    if (image) {
        layered_set_text(image, "engine", host->plugin->engine.name);
        layered_set_text(image, "device", host->device ? host->device->name : "CPU");
        layered_set_text(image, "profile_hash", self->profile_hash);
    } else if (!strstr((*error)->message, path)) {
        g_prefix_error(error, "%s: ", path);
    }
    return image;
}

bool gesso_render(const gesso_profile *profile, const gesso_job *given)
{
    GError **error = context_error(profile->context);
    g_autoptr(gesso_renderer) self = gesso_renderer_new(profile);
    g_auto(job) work = {0};
    if (!self || !job_init(&work, profile->context, self->renderer->settings, given, true, error))
        return false;
    if (tree_count(work.settings->keys.render.passes.node) && !(job_abilities(&work) & IMAGE_LAYERS) &&
        !context_warn(profile->context, error, "%s: render.passes are left out, because only an EXR can hold them",
                      work.given.outputs[0]))
        return false;
    g_autofree char *hash = settings_hash(work.settings);
    return job_run(&work, &(job_source){open_scene, draw_frame, &(rendering){self, hash}}, error);
}
