#include "framework/plugin/abi.h"

#include <gesso/drw.h>
#include <gesso/film.h>
#include <gesso/gesso.h>
#include <gesso/scene.h>
#include <string.h>

/* A row for each version. When a struct grows, the old row gets the sizes that it had as numbers of their own. */
static const size_t sizes[GESSO_ABI_VERSION + 1][ABI_STRUCTS] = {
    [1] = {[ABI_ENGINE] = sizeof(gesso_engine),
           [ABI_PARAM] = sizeof(gesso_param),
           [ABI_VARIABLE] = sizeof(gesso_variable),
           [ABI_SHADER] = sizeof(gesso_shader_desc),
           [ABI_FRAMEBUFFER] = sizeof(gesso_framebuffer_desc),
           [ABI_PASS] = sizeof(gesso_pass_desc),
           [ABI_INPUT] = sizeof(gesso_input),
           [ABI_VIEW] = sizeof(gesso_view),
           [ABI_TEXTURE] = sizeof(gesso_texture_desc),
           [ABI_SHADOWS] = sizeof(gesso_shadows_desc),
           [ABI_WORLD] = sizeof(gesso_world),
           [ABI_LIGHT] = sizeof(gesso_light),
           [ABI_INSTANCE] = sizeof(gesso_instance),
           [ABI_MESH] = sizeof(gesso_mesh),
           [ABI_HIT] = sizeof(gesso_hit),
           [ABI_STEP] = sizeof(gesso_step),
           [ABI_POINT] = sizeof(gesso_point),
           [ABI_MATERIAL] = sizeof(gesso_material),
           [ABI_RAY] = sizeof(gesso_ray),
           [ABI_RAY_CHOICE] = sizeof(gesso_ray_choice),
           [ABI_SAMPLES] = sizeof(gesso_samples),
           [ABI_CONTEXT] = sizeof(gesso_context_desc),
           [ABI_JOB] = sizeof(gesso_job),
           [ABI_MATTE] = sizeof(gesso_matte_desc)},
};

void abi_read(abi_struct kind, uint32_t version, const void *array, size_t index, void *out)
{
    memset(out, 0, sizes[GESSO_ABI_VERSION][kind]);
    memcpy(out, (const char *)array + index * sizes[version][kind], sizes[version][kind]);
}

void abi_write(abi_struct kind, uint32_t version, const void *value, void *out)
{
    memcpy(out, value, sizes[version][kind]);
}

void *abi_read_array(abi_struct kind, uint32_t version, const void *array, size_t *count, GPtrArray *memory)
{
    size_t size = sizes[GESSO_ABI_VERSION][kind];
    *count = 0;
    while (array && *(const char *const *)(const void *)((const char *)array + *count * sizes[version][kind]))
        ++*count;
    char *copy = g_malloc0_n(*count + 1, size);
    for (size_t i = 0; i < *count; i++)
        abi_read(kind, version, array, i, copy + i * size);
    g_ptr_array_add(memory, copy);
    return copy;
}
