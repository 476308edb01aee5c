#include "framework/viewport/document.h"

#include "framework/render/frames.h"

static void clear_info(void *data)
{
    document_info *info = data;
    settings_free(info->settings);
    g_free(info->path);
    g_clear_pointer(&info->frames, g_array_unref);
    g_strfreev(info->passes);
    g_strfreev(info->files);
    g_hash_table_unref(info->selection);
    g_free(info->edits);
    g_clear_pointer(&info->scene, scene_unref);
    g_clear_pointer(&info->lights, g_array_unref);
    g_clear_pointer(&info->params, g_array_unref);
}

void document_info_free(document_info *info)
{
    g_atomic_rc_box_release_full(info, clear_info);
}

void snapshot_clear(snapshot *self)
{
    g_clear_pointer(&self->picture, layered_free);
    g_clear_pointer(&self->pass, g_free);
}

snapshot snapshot_copy(const snapshot *self)
{
    snapshot copy = *self;
    copy.picture = layered_share(self->picture);
    copy.pass = g_strdup(self->pass);
    return copy;
}

document_info *document_info_new(profile_settings *settings, const char *path)
{
    document_info info = {settings, g_strdup(path), .selection = g_hash_table_new(NULL, NULL)};
    return g_atomic_rc_box_dup(sizeof info, &info);
}

document document_start(const document_kind *kind, profile_settings *settings, const char *path)
{
    return (document){kind, document_info_new(settings, path), g_ptr_array_new_with_free_func(g_free)};
}

void document_free(document *self)
{
    self->kind->free(self);
    document_info_free(self->info);
    g_ptr_array_unref(self->warnings);
    g_free(self);
}

int32_t document_frame(const document_info *info, const picture_request *request)
{
    return g_array_index(info->frames, int32_t, MIN(request->index, info->frames->len - 1));
}

char *document_frame_path(const document_info *info, const picture_request *request)
{
    return info->is_sequence ? frames_path(info->path, info->path, document_frame(info, request))
                             : g_strdup(info->path);
}

char *picture_request_camera(const picture_request *request, const document_info *info)
{
    if (request->camera || !request->scene_camera || request->scene_camera > info->cameras)
        return g_strdup(request->camera ? request->camera : "");
    return g_strdup_printf(
        "camera: {name: %u, automatic: false, position: null, fov: null, orthographic: null, "
        "height: null, turntable: null, turn: null, intrinsics: null, focal_length: null, keys: null}\n",
        request->scene_camera - 1);
}
