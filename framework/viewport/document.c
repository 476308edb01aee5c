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

document document_start(const document_kind *kind, profile_settings *settings, const char *path)
{
    document_info info = {settings, g_strdup(path), .selection = g_hash_table_new(NULL, NULL)};
    return (document){.kind = kind,
                      .info = g_atomic_rc_box_dup(sizeof info, &info),
                      .warnings = g_ptr_array_new_with_free_func(g_free)};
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
