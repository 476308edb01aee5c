#include "framework/prepare/names.h"

#include "imbuf/cryptomatte.h"
#include "scene/unique_names.h"

matte_names *matte_names_new(const scene *source, const scene_overrides *rules)
{
    matte_names *self = g_new(matte_names, 1);
    *self = (matte_names){unique_node_names(source), unique_material_names(source),
                          g_new(const char *, source->node_count)};
    for (size_t i = 0; i < source->node_count; i++) {
        int node = source->order[i], parent = source->nodes[node].parent;
        const char *collection = overrides_collection(rules, node);
        const char *given = collection ? collection : source->nodes[node].asset;
        self->assets[node] = given ? given : parent < 0 ? self->objects[node] : self->assets[parent];
    }
    return self;
}

void matte_names_free(matte_names *self)
{
    g_strfreev(self->objects);
    g_free(self->assets);
    g_strfreev(self->materials);
    g_free(self);
}

const char *matte_name(const matte_names *self, int layer, const drw_instance *instance)
{
    if (layer == PASS_CRYPTO_MATERIAL)
        return self->materials[instance->material];
    return layer == PASS_CRYPTO_OBJECT ? self->objects[instance->object] : self->assets[instance->object];
}

char *matte_names_assign(const matte_names *self, int layer, drw_instance *instances, size_t count, GPtrArray *warnings)
{
    json_auto_t *manifest = json_object();
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (drw_instance *instance = instances; instance < instances + count; instance++) {
        const char *name = matte_name(self, layer, instance);
        uint32_t id = instance->matte_ids[layer] = cryptomatte_id(name);
        if (instance->holdout || !instance->is_pictured || json_object_get(manifest, name))
            continue;
        const char *other = g_hash_table_lookup(owners, GUINT_TO_POINTER(id));
        if (other)
            g_ptr_array_add(
                warnings, g_strdup_printf("%s: '%s' and '%s' have the same id, %08x, and so share a matte; rename one",
                                          pass_names[layer], other, name, id));
        g_hash_table_insert(owners, GUINT_TO_POINTER(id), (void *)name);
        json_object_set_new(manifest, name, json_sprintf("%08x", id));
    }
    return json_dumps(manifest, JSON_COMPACT | JSON_SORT_KEYS);
}
