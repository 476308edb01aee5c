#include "framework/builder/builder.h"

builder_item *builder_item_new(void)
{
    builder_item *item = g_new0(builder_item, 1);
    item->storage = scene_new("");
    item->index = -1;
    return item;
}

void builder_item_free(builder_item *item)
{
    scene_unref(item->storage);
    g_free(item);
}

scene_builder *builder_new(const char *path)
{
    scene_builder *self = g_new(scene_builder, 1);
    *self = (scene_builder){.scene = scene_new(path),
                            .meshes =
                                g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                            .plain_material = -1};
    for (item_kind kind = 0; kind < ITEM_KINDS; kind++)
        self->items[kind] = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)builder_item_free);
    return self;
}

void builder_free(scene_builder *self)
{
    scene_unref(self->scene);
    for (item_kind kind = 0; kind < ITEM_KINDS; kind++)
        g_hash_table_unref(self->items[kind]);
    g_hash_table_unref(self->meshes);
    g_free(self);
}

/* A parent is always an earlier object, so there is no cycle for scene_finish to find. */
void builder_finish(scene_builder *self)
{
    if (!self->is_finished)
        scene_finish(self->scene, NULL);
    self->is_finished = true;
}

static gboolean release_item(void *handle G_GNUC_UNUSED, void *data, void *user G_GNUC_UNUSED)
{
    builder_item *item = data;
    bool is_unused = item->index < 0;
    item->index = -1;
    return is_unused;
}

void builder_restart(scene_builder *self)
{
    g_autoptr(scene) old = self->scene;
    self->scene = scene_new(old->path);
    for (item_kind kind = 0; kind < ITEM_KINDS; kind++)
        g_hash_table_foreach_remove(self->items[kind], release_item, NULL);
    g_hash_table_remove_all(self->meshes);
    self->plain_material = -1;
    self->is_finished = false;
}

uint32_t builder_keep_item(scene_builder *self, item_kind kind, builder_item *item)
{
    uint32_t handle = ++self->last_handles[kind];
    g_hash_table_insert(self->items[kind], GUINT_TO_POINTER(handle), item);
    return handle;
}

builder_item *builder_find_item(const scene_builder *self, item_kind kind, uint32_t handle)
{
    return g_hash_table_lookup(self->items[kind], GUINT_TO_POINTER(handle));
}

bool builder_check_handle(const scene_builder *self, item_kind kind, uint32_t handle, GError **error)
{
    static const char *const names[] = {"image", "material", "geometry"};
    return handle == 0 || builder_find_item(self, kind, handle) ||
           FAIL(error, GESSO_ERROR_USAGE, "there is no %s %u", names[kind], handle);
}

void builder_share_storage(scene_builder *self, const builder_item *item)
{
    g_ptr_array_add(self->scene->sources, scene_ref(item->storage));
    self->scene->size += item->storage->size;
}

bool builder_read_transform(const double *rows, const char *name, affine *transform, GError **error)
{
    const double *m = rows;
    for (int i = 0; m && i < 12; i++)
        if (!isfinite(m[i]))
            return FAIL(error, GESSO_ERROR_USAGE, "the transform of '%s' is not finite", name);
    *transform = m ? (affine){{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}}
                   : AFFINE_IDENTITY;
    return true;
}

bool builder_check_times(const double *times, uint32_t count, GError **error)
{
    for (uint32_t i = 0; i < count; i++)
        if (!times || !isfinite(times[i]) || (i > 0 && times[i] <= times[i - 1]))
            return FAIL(error, GESSO_ERROR_USAGE, "times must be finite, and rise");
    return true;
}
