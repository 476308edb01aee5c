/*
 * A document that is one image file, or a sequence with #### for the frame in its name. It keeps the last frame that
 * was read. Its only overlay is the outline of the selection, taken from the file's Cryptomatte layers.
 */
#include "framework/viewport/document.h"

#include "framework/overlay/outline.h"
#include "framework/render/frames.h"
#include "framework/viewport/passes.h"
#include "imbuf/cryptomatte.h"

#include <string.h>

#define REFERENCE_HEIGHT 1080.0 /* In a taller image, the outline gets wider in proportion. */

typedef struct {
    document base;
    layered_image *image; /* The frame that was read last. */
    int32_t frame;        /* The number of that frame. */
} image_document;

static bool read_frame(image_document *self, const picture_request *request, GError **error)
{
    int32_t frame = document_frame(self->base.info, request);
    if (self->image && frame == self->frame)
        return true;
    const profile_settings *settings = self->base.info->settings;
    g_autofree char *path = document_frame_path(self->base.info, request);
    g_autoptr(layered_image) image =
        spaces_read_image(&settings->spaces, path,
                          &(image_read_options){settings->keys.convert.layer.text, true, self->base.warnings}, error);
    if (!image || !layered_crop(image, image->frame, error))
        return false;
    g_clear_pointer(&self->image, layered_free);
    self->image = g_steal_pointer(&image);
    self->frame = frame;
    return true;
}

static bool draw(document *base, const picture_request *request, uint32_t overlays G_GNUC_UNUSED, snapshot *result,
                 GError **error)
{
    image_document *self = (image_document *)base;
    if (!read_frame(self, request, error))
        return false;
    g_auto(GStrv) passes = pass_list(self->image);
    *result =
        (snapshot){layered_share(self->image),
                   g_strdup(g_strv_contains((const char *const *)passes, request->pass) ? request->pass : "color"),
                   self->frame, .bounds = BOX_EMPTY};
    return true;
}

static imbuf *overlay(document *base G_GNUC_UNUSED, const snapshot *latest, const overlay_options *request,
                      box *selected G_GNUC_UNUSED, GError **error)
{
    const layered_image *image = latest->picture;
    g_autoptr(GPtrArray) layers = request->overlays & OVERLAY_OUTLINE ? cryptomatte_layers(image, NULL, NULL) : NULL;
    g_autoptr(imbuf) matte = layers ? cryptomatte_extract(layers->pdata[0], request->selection, error) : NULL;
    g_autoptr(overlay_buffer) over =
        matte ? overlay_buffer_new(image->region, image->frame, MAX(request->scale, matte->height / REFERENCE_HEIGHT),
                                   error)
              : NULL;
    if (!over)
        return NULL;
    /* Packs the first of the matte's four channels in place. */
    float *coverage = matte->pixels;
    for (size_t i = 0; i < (size_t)matte->width * (size_t)matte->height; i++)
        coverage[i] = coverage[4 * i];
    outline_paint(over, coverage);
    return g_steal_pointer(&over->pixels);
}

static void free_images(document *base)
{
    g_clear_pointer(&((image_document *)base)->image, layered_free);
}

static const document_kind image_kind = {draw, overlay, free_images};

document *image_document_new(profile_settings *settings, const char *path, const char *frames, GError **error)
{
    image_document *self = g_new(image_document, 1);
    *self = (image_document){document_start(&image_kind, settings, path)};
    g_autoptr(document) base = &self->base;
    document_info *info = base->info;
    info->is_sequence = strchr(path, '#') && !g_file_test(path, G_FILE_TEST_EXISTS);
    info->frames = !info->is_sequence ? frames_parse("1", error)
                   : frames           ? frames_parse(frames, error)
                                      : frames_on_disk(path, error);
    if (!info->frames || !read_frame(self, &(picture_request){0}, error))
        return NULL;
    info->passes = pass_list(self->image);

    /* A sequence's folder is watched, because new frames are renamed into it. */
    g_autofree char *watched = info->is_sequence ? g_path_get_dirname(path) : g_strdup(path);
    info->files = g_strdupv((char *[]){watched, NULL});
    return g_steal_pointer(&base);
}
