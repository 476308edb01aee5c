#include "framework/plugin/abi.h"

#include <gesso/drw.h>
#include <gesso/film.h>
#include <gesso/gesso.h>
#include <gesso/scene.h>
#include <string.h>

/* A later field may lie in an old struct's padding, so only the bytes up to the end of its last field are copied. */
typedef struct {
    size_t stride, used;
} layout;

#define LAYOUT(type, last)                                                                                             \
    {                                                                                                                  \
        sizeof(type), offsetof(type, last) + sizeof(__typeof__(((type *)0)->last))                                     \
    }

/* A row for each version. When a struct grows, the old row keeps its last field and gets its old size as a number. */
static const layout layouts[GESSO_ABI_VERSION + 1][ABI_STRUCTS] = {
    [1] = {[ABI_ENGINE] = LAYOUT(gesso_engine, release),
           [ABI_PARAM] = LAYOUT(gesso_param, paint),
           [ABI_VARIABLE] = LAYOUT(gesso_variable, format),
           [ABI_SHADER] = LAYOUT(gesso_shader_desc, uses_material),
           [ABI_FRAMEBUFFER] = LAYOUT(gesso_framebuffer_desc, mipmaps),
           [ABI_PASS] = LAYOUT(gesso_pass_desc, channels),
           [ABI_INPUT] = LAYOUT(gesso_input, buffer),
           [ABI_VIEW] = LAYOUT(gesso_view, tile),
           [ABI_TEXTURE] = LAYOUT(gesso_texture_desc, from_floats),
           [ABI_SHADOWS] = LAYOUT(gesso_shadows_desc, flags),
           [ABI_WORLD] = LAYOUT(gesso_world, rotation),
           [ABI_LIGHT] = LAYOUT(gesso_light, animated),
           [ABI_INSTANCE] = LAYOUT(gesso_instance, deforms),
           [ABI_MESH] = LAYOUT(gesso_mesh, triangles),
           [ABI_HIT] = LAYOUT(gesso_hit, time),
           [ABI_STEP] = LAYOUT(gesso_step, vertices),
           [ABI_POINT] = LAYOUT(gesso_point, front),
           [ABI_MATERIAL] = LAYOUT(gesso_material, alpha),
           [ABI_RAY] = LAYOUT(gesso_ray, spread),
           [ABI_RAY_CHOICE] = LAYOUT(gesso_ray_choice, shutter),
           [ABI_SAMPLES] = LAYOUT(gesso_samples, passes),
           [ABI_CONTEXT] = LAYOUT(gesso_context_desc, user),
           [ABI_JOB] = LAYOUT(gesso_job, user),
           [ABI_MATTE] = LAYOUT(gesso_matte_desc, pixel_count)},
};

size_t abi_size(abi_struct kind, uint32_t version)
{
    return layouts[version][kind].stride;
}

void abi_read(abi_struct kind, uint32_t version, const void *array, size_t index, void *out)
{
    memset(out, 0, layouts[GESSO_ABI_VERSION][kind].stride);
    memcpy(out, (const char *)array + index * layouts[version][kind].stride, layouts[version][kind].used);
}

void abi_write(abi_struct kind, uint32_t version, const void *value, void *out)
{
    memcpy(out, value, layouts[version][kind].used);
}

void *abi_read_array(abi_struct kind, uint32_t version, const void *array, size_t *count, GPtrArray *memory)
{
    size_t size = layouts[GESSO_ABI_VERSION][kind].stride;
    *count = 0;
    while (array && *(const char *const *)(const void *)((const char *)array + *count * layouts[version][kind].stride))
        ++*count;
    char *copy = g_malloc0_n(*count + 1, size);
    for (size_t i = 0; i < *count; i++)
        abi_read(kind, version, array, i, copy + i * size);
    g_ptr_array_add(memory, copy);
    return copy;
}
