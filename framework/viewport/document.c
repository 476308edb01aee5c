#include "framework/viewport/document.h"

#include "framework/render/frames.h"

static void clear_facts(void *data)
{
    document_facts *facts = data;
    settings_free(facts->settings);
    g_free(facts->path);
    g_clear_pointer(&facts->frames, g_array_unref);
    g_strfreev(facts->passes);
    g_strfreev(facts->files);
    g_hash_table_unref(facts->selection);
}

void document_facts_free(document_facts *facts)
{
    g_atomic_rc_box_release_full(facts, clear_facts);
}

void still_clear(still *self)
{
    g_clear_pointer(&self->picture, layered_free);
    g_clear_pointer(&self->pass, g_free);
}

still still_copy(const still *self)
{
    still copy = *self;
    copy.picture = layered_share(self->picture);
    copy.pass = g_strdup(self->pass);
    return copy;
}

document document_start(const document_kind *kind, profile_settings *settings, const char *path)
{
    document_facts facts = {settings, g_strdup(path), .selection = g_hash_table_new(NULL, NULL)};
    return (document){kind, g_atomic_rc_box_dup(sizeof facts, &facts), g_ptr_array_new_with_free_func(g_free)};
}

void document_free(document *self)
{
    self->kind->free(self);
    document_facts_free(self->facts);
    g_ptr_array_unref(self->warnings);
    g_free(self);
}

int32_t document_frame(const document_facts *facts, const picture_wish *wish)
{
    return g_array_index(facts->frames, int32_t, MIN(wish->index, facts->frames->len - 1));
}

char *document_frame_path(const document_facts *facts, const picture_wish *wish)
{
    return facts->is_sequence ? frames_path(facts->path, facts->path, document_frame(facts, wish))
                              : g_strdup(facts->path);
}
