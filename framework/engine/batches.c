/* Sorts a prepared scene's instances into batches. */
#include "framework/engine/instance.h"

#include <string.h>

static void append_value(GByteArray *key, const setting *value, gesso_type type)
{
    g_autofree char *text = type >= GESSO_IMAGE ? setting_yaml(value) : g_strdup("");
    g_byte_array_append(key, (const uint8_t *)value->numbers, sizeof value->numbers);
    g_byte_array_append(key, (const uint8_t *)text, (unsigned)strlen(text) + 1);
}

/* What a draw with this look depends on, the costliest to change first: the program, the images, then the numbers. */
static GBytes *batch_key(const engine_shader *shader, int split, gesso_type split_type, const shading_group *each,
                         const prepared_scene *prepared)
{
    GByteArray *key = g_byte_array_new();
    if (shader->desc.uses_material &&
        prepared->settings->engine_flags & (GESSO_ENGINE_MATERIALS | GESSO_ENGINE_BASE_COLOR)) {
        const struct drw_code *code = &prepared->materials->materials[each->material].code[DRW_SURFACE_CODE];
        g_byte_array_append(key, (const uint8_t *)code->key, (unsigned)strlen(code->key));
        g_byte_array_append(key, (const uint8_t *)&code->group, sizeof code->group);
    }
    for (int rank = 0; rank < 3; rank++) {
        for (size_t i = 0; i < shader->input_count; i++) {
            const gesso_variable *input = &shader->desc.inputs[i];
            if (shader->params[i] >= 0 && rank == (input->flags & GESSO_CONSTANT ? 0
                                                   : input->type == GESSO_IMAGE  ? 1
                                                                                 : 2))
                append_value(key, each->params[shader->params[i]], input->type);
        }
    }
    uint32_t material = GUINT32_TO_BE(split == SPLIT_BY_MATERIAL ? (uint32_t)each->material : 0);
    g_byte_array_append(key, (const uint8_t *)&material, sizeof material);
    if (split >= 0)
        append_value(key, each->params[split], split_type);
    return g_byte_array_free_to_bytes(key);
}

typedef struct {
    GBytes *key;
    size_t group;
} keyed_group;

static int by_key(const void *a, const void *b)
{
    return g_bytes_compare(((const keyed_group *)a)->key, ((const keyed_group *)b)->key);
}

static batch_list *make_list(const engine *self, uint32_t shader, int split)
{
    const prepared_scene *prepared = self->prepared;
    size_t count = overrides_group_count(prepared->overrides);
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(keyed_group));
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(sorted,
                            &(keyed_group){batch_key(self->shaders->pdata[shader], split,
                                                     split < 0 ? 0 : self->plugin->engine.params[split].type,
                                                     overrides_group(prepared->overrides, i), prepared),
                                           i},
                            1);
    g_array_sort(sorted, by_key);

    batch_list *list = g_new(batch_list, 1);
    *list = (batch_list){.shader = shader, .split = split};
    g_autofree uint32_t *batch_of_group = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        const keyed_group *each = &g_array_index(sorted, keyed_group, i);
        list->batch_count += i == 0 || by_key(each - 1, each) != 0;
        batch_of_group[each->group] = list->batch_count - 1;
    }
    for (size_t i = 0; i < count; i++)
        g_bytes_unref(g_array_index(sorted, keyed_group, i).key);

    uint32_t *batch_of_instance = g_new(uint32_t, prepared->placements->len);
    for (size_t i = 0; i < prepared->placements->len; i++)
        batch_of_instance[i] = batch_of_group[prepared->instance_groups[i]];
    list->partition = drw_partition_new(self->canvas->geometry, batch_of_instance, list->batch_count);
    return list;
}

batch_list *engine_batch_list(engine *self, uint32_t shader, int split)
{
    for (unsigned i = 0; i < self->batch_lists->len; i++) {
        batch_list *list = self->batch_lists->pdata[i];
        if (list->shader == shader && list->split == split)
            return list;
    }
    batch_list *list = make_list(self, shader, split);
    g_ptr_array_add(self->batch_lists, list);
    return list;
}

void batch_list_free(batch_list *list)
{
    drw_partition_free(list->partition);
    g_free(list);
}

const setting *batch_param(const engine *self, const batch_list *list, uint32_t batch, int param)
{
    if (!list)
        return &self->settings->params[param];
    uint32_t member = drw_partition_member(list->partition, batch);
    return overrides_group(self->prepared->overrides, self->prepared->instance_groups[member])->params[param];
}
