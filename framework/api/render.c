/* Rendering to memory and to files. */
#include "framework/api/job.h"
#include "framework/api/profile.h"
#include "framework/render/frame.h"

#include <string.h>

struct gesso_picture {
    layered_image *image;
};

struct gesso_renderer {
    gesso_context *context;
    renderer *renderer;
    char *profile_hash;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_renderer, gesso_renderer_free)

gesso_renderer *gesso_renderer_new(const gesso_profile *profile)
{
    const plugin *source;
    profile_settings *settings = profile_resolve(profile, &source, context_error(profile->context));
    if (!settings)
        return NULL;
    gesso_renderer *self = g_new(gesso_renderer, 1);
    *self = (gesso_renderer){profile->context, renderer_new(settings, source), settings_hash(settings)};
    return self;
}

void gesso_renderer_free(gesso_renderer *self)
{
    if (!self)
        return;
    renderer_free(self->renderer);
    g_free(self->profile_hash);
    g_free(self);
}

static bool pass_on_warnings(gesso_renderer *self, GError **error)
{
    GPtrArray *warnings = self->renderer->stage->warnings;
    bool fine = context_warn_all(self->context, warnings, error);
    g_ptr_array_set_size(warnings, 0);
    return fine;
}

bool gesso_renderer_load(gesso_renderer *self, const char *path)
{
    GError **error = context_error(self->context);
    return renderer_load(self->renderer, path, error) && pass_on_warnings(self, error);
}

static layered_image *draw(gesso_renderer *self, const profile_keys *view, int32_t frame, GError **error)
{
    g_autoptr(layered_image) image = frame_draw(self->renderer, &(frame_request){frame, view}, error);
    return image && pass_on_warnings(self, error) ? g_steal_pointer(&image) : NULL;
}

gesso_picture *gesso_renderer_draw(gesso_renderer *self, int32_t frame)
{
    gesso_picture picture = {draw(self, NULL, frame, context_error(self->context))};
    return picture.image ? g_memdup2(&picture, sizeof picture) : NULL;
}

bool gesso_renderer_display(gesso_renderer *self, const char *pass, uint8_t *pixels)
{
    return renderer_display(self->renderer, pass, pixels, context_error(self->context));
}

void gesso_picture_free(gesso_picture *picture)
{
    if (picture)
        layered_free(picture->image);
    g_free(picture);
}

void gesso_picture_region(const gesso_picture *picture, int32_t region[4])
{
    rect area = picture->image->region;
    memcpy(region, (int32_t[]){area.x0, area.y0, rect_width(area), rect_height(area)}, sizeof(int32_t[4]));
}

uint32_t gesso_picture_read(const gesso_picture *picture, const char *pass, float *pixels)
{
    const image_layer *layer = layered_find(picture->image, pass);
    const imbuf *image = strcmp(pass, "color") == 0 ? picture->image->color : layer ? layer->pixels : NULL;
    for (int y = 0; image && pixels && y < image->height; y++)
        imbuf_read_row(image, y, pixels + (size_t)y * (size_t)image->width * (size_t)image->channels);
    return image ? (uint32_t)image->channels : 0;
}

static bool open_scene(void *user, const char *path, const char *next, GError **error)
{
    gesso_renderer *self = user;
    bool fine = renderer_load(self->renderer, path, error) && pass_on_warnings(self, error);
    renderer_prefetch(self->renderer, next);
    return fine;
}

static layered_image *draw_frame(void *user, const char *path, const profile_keys *view, int32_t frame, GError **error)
{
    const renderer *host = ((gesso_renderer *)user)->renderer;
    layered_image *image = draw(user, view, frame, error);
    if (image) {
        layered_set_text(image, "engine", host->plugin->engine.name);
        layered_set_text(image, "device", host->device ? host->device->name : "CPU");
        layered_set_text(image, "profile_hash", ((gesso_renderer *)user)->profile_hash);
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
    return job_run(&work, &(job_source){open_scene, draw_frame, self}, error);
}
