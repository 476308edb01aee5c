#include "drw/material.h"

static char *describe(const drw_material *material, drw_code_part part)
{
    GString *text = g_string_new(material->code[part].key);
    for (int i = 0; i < DRW_MAX_MATERIAL_IMAGES && material->images[i].image; i++)
        g_string_append_printf(text, " %p %u", (void *)material->images[i].image, material->images[i].flags);
    return g_string_free(text, false);
}

void drw_materials_group(drw_material *materials, size_t count)
{
    for (drw_code_part part = 0; part < DRW_CODE_PARTS; part++) {
        g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (drw_material *each = materials; each < materials + count; each++) {
            g_autofree char *description = each->code[part].key ? describe(each, part) : NULL;
            if (description && !g_hash_table_contains(groups, description))
                g_hash_table_insert(groups, g_strdup(description), GUINT_TO_POINTER(g_hash_table_size(groups) + 1));
            each->code[part].group = description ? GPOINTER_TO_UINT(g_hash_table_lookup(groups, description)) : 0;
        }
    }
}

void drw_material_bind(const drw_material *material, drw_bindings *bindings)
{
    for (int i = 0; i < DRW_MAX_MATERIAL_IMAGES && material->images[i].image; i++)
        bindings->samplers[DRW_MAX_SAMPLERS - 1 - i] =
            (drw_sampler){.texture = material->images[i].image->texture, .flags = material->images[i].flags};
}
