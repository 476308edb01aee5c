/* Rendering to files. */
#include "framework/api/renderer.h"
#include "framework/job/job.h"
#include "framework/prepare/sources.h"

#include <string.h>

typedef struct {
    job work;
    gesso_renderer *shown;
    char *profile_hash;
    const char *loaded; /* The path of the scene that the renderer has, or NULL. */
} rendering;

static bool start(void *user, GPtrArray *files, GError **error)
{
    rendering *self = user;
    const job *work = &self->work;
    work->settings->digests_scenes = true;
    self->shown = api_renderer_new(work->context, work->settings, error);
    if (!self->shown)
        return false;
    self->profile_hash = settings_hash(work->settings);
    file_add_paths(files, self->shown->renderer->plugin->files);
    for (const profile_settings *each = work->settings; each->base; each = each->base)
        file_add_paths(files, each->base_plugin->files);
    return !setting_text_count(&work->settings->keys.render.passes) || job_abilities(work) & IMAGE_LAYERS ||
           context_warn(work->context, error, "%s: render.passes are left out, because only an EXR can hold them",
                        work->given.outputs[0]);
}

static void stop(void *user)
{
    rendering *self = user;
    g_clear_pointer(&self->shown, gesso_renderer_free);
    g_clear_pointer(&self->profile_hash, g_free);
    self->loaded = NULL;

    /* A worker's process ends without freeing the context, and a driver writes its cache of shaders when
     * it is closed. */
    if (self->work.given.flags & GESSO_JOB_ISOLATED) {
        render_resources_clear(&self->work.context->resources);
        self->work.context->resources = render_resources_new();
    }
}

static void list_files(void *user, const char *path, int32_t frame G_GNUC_UNUSED, job_files *files)
{
    const rendering *self = user;
    sources_list_files(path, self->work.settings, &files->named);
}

static bool open_scene(void *user, const char *path, const char *next, job_scene *opened, GError **error)
{
    rendering *self = user;
    gesso_renderer *shown = self->shown;
    bool fine = (g_strcmp0(self->loaded, path) == 0 && shown->renderer->prepared) || api_load(shown, path, error);
    self->loaded = fine ? path : NULL;
    if (fine)
        *opened = (job_scene){&shown->renderer->prepared->scene->named, shown->renderer->prepared->contents};
    renderer_prefetch(shown->renderer, next);
    return fine;
}

static layered_image *draw_frame(void *user, const job_picture *picture, GError **error)
{
    const rendering *self = user;
    renderer *host = self->shown->renderer;
    renderer_set_variant(host, picture->variant);
    layered_image *image = api_draw(self->shown, &(frame_request){picture->frame, picture->view}, error);
    if (!image) {
        if (!strstr((*error)->message, picture->input))
            g_prefix_error(error, "%s: ", picture->input);
        return NULL;
    }
    g_autoptr(GString) engines = g_string_new(host->plugin->engine.name);
    for (const profile_settings *each = host->settings; each->base; each = each->base)
        g_string_append_printf(engines, " over %s", each->base_plugin->engine.name);
    layered_set_text(image, "engine", engines->str);
    layered_set_text(image, "device", host->device ? host->device->name : "CPU");
    layered_set_text(image, "profile_hash", self->profile_hash);
    if (picture->variant)
        layered_set_text(image, "variant", picture->variant);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (host->prepared->light_scale > 0)
        layered_set_text(image, "light_scale",
                         g_ascii_formatd(number, sizeof number, "%.6g", host->prepared->light_scale));
    return image;
}

bool gesso_render(const gesso_profile *profile, const gesso_job *given)
{
    GError **error = context_error(profile->context);
    rendering self = {0};
    job_source source = {start, stop, list_files, open_scene, draw_frame, &self};
    bool fine = job_init(&self.work, JOB_RENDER, profile, given, error) && job_run(&self.work, &source, error);
    job_clear(&self.work);
    return fine;
}
