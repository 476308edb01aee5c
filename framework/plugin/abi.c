#include "framework/plugin/abi.h"

#include <gesso/builder.h>
#include <gesso/drw.h>
#include <gesso/film.h>
#include <gesso/gesso.h>
#include <gesso/scene.h>
#include <string.h>

/* A later field may lie in an old struct's padding, so only the bytes up to the end of its last field are copied. */
typedef struct {
    size_t stride, used;
} layout;

#define END_OF(type, field) (offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)))

/* The layout that a struct had when this field was its last. No later field is aligned more strictly. */
#define UP_TO(type, last)                                                                                              \
    {                                                                                                                  \
        (END_OF(type, last) + _Alignof(type) - 1) / _Alignof(type) * _Alignof(type), END_OF(type, last)                \
    }

/* A row for each version, which lists the structs that are new in it or have grown. */
static const layout layouts[GESSO_ABI_VERSION + 1][ABI_STRUCTS] = {
    [1] = {[ABI_ENGINE] = UP_TO(gesso_engine, release),
           [ABI_PARAM] = UP_TO(gesso_param, paint),
           [ABI_VARIABLE] = UP_TO(gesso_variable, format),
           [ABI_SHADER] = UP_TO(gesso_shader_desc, uses_material),
           [ABI_FRAMEBUFFER] = UP_TO(gesso_framebuffer_desc, mipmaps),
           [ABI_PASS] = UP_TO(gesso_pass_desc, channels),
           [ABI_INPUT] = UP_TO(gesso_input, buffer),
           [ABI_VIEW] = UP_TO(gesso_view, tile),
           [ABI_TEXTURE] = UP_TO(gesso_texture_desc, from_floats),
           [ABI_SHADOWS] = UP_TO(gesso_shadows_desc, flags),
           [ABI_WORLD] = UP_TO(gesso_world, rotation),
           [ABI_LIGHT] = UP_TO(gesso_light, animated),
           [ABI_INSTANCE] = UP_TO(gesso_instance, deforms),
           [ABI_MESH] = UP_TO(gesso_mesh, triangles),
           [ABI_HIT] = UP_TO(gesso_hit, time),
           [ABI_STEP] = UP_TO(gesso_step, vertices),
           [ABI_POINT] = UP_TO(gesso_point, front),
           [ABI_MATERIAL] = UP_TO(gesso_material, alpha),
           [ABI_RAY] = UP_TO(gesso_ray, spread),
           [ABI_RAY_CHOICE] = UP_TO(gesso_ray_choice, shutter),
           [ABI_SAMPLES] = UP_TO(gesso_samples, passes),
           [ABI_CONTEXT] = UP_TO(gesso_context_desc, user),
           [ABI_JOB] = UP_TO(gesso_job, user),
           [ABI_MATTE] = UP_TO(gesso_matte_desc, pixel_count)},
    [2] = {[ABI_ENGINE] = UP_TO(gesso_engine, preroll_param),
           [ABI_SHADER] = UP_TO(gesso_shader_desc, uses_lights),
           [ABI_FRAMEBUFFER] = UP_TO(gesso_framebuffer_desc, lasts),
           [ABI_VERTICES] = UP_TO(gesso_vertices_desc, instance),
           [ABI_COVERAGE] = UP_TO(gesso_coverage, depth),
           [ABI_VALUES] = UP_TO(gesso_values, stride),
           [ABI_PARAM] = UP_TO(gesso_param, reach),
           [ABI_LIGHT] = UP_TO(gesso_light, link),
           [ABI_INSTANCE] = UP_TO(gesso_instance, is_claimed),
           [ABI_MESH] = UP_TO(gesso_mesh, center),
           [ABI_CONTEXT] = UP_TO(gesso_context_desc, note),
           [ABI_JOB] = UP_TO(gesso_job, begin),
           [ABI_PART] = UP_TO(gesso_part_desc, loop),
           [ABI_BUILT_IMAGE] = UP_TO(gesso_image_desc, name),
           [ABI_BUILT_INPUT] = UP_TO(gesso_surface_input, bias),
           [ABI_BUILT_MATERIAL] = UP_TO(gesso_material_desc, shares_matte),
           [ABI_BUILT_ATTRIBUTE] = UP_TO(gesso_attribute, values),
           [ABI_BUILT_GEOMETRY] = UP_TO(gesso_geometry_desc, end),
           [ABI_BUILT_LIGHT] = UP_TO(gesso_light_desc, casts_no_shadow),
           [ABI_BUILT_CAMERA] = UP_TO(gesso_camera_desc, focus_distance),
           [ABI_BUILT_DOME] = UP_TO(gesso_dome_desc, image),
           [ABI_BUILT_OBJECT] = UP_TO(gesso_object_desc, asset)},
};

static const layout *layout_of(abi_struct kind, uint32_t version)
{
    while (version > 1 && !layouts[version][kind].stride)
        version--;
    return &layouts[version][kind];
}

size_t abi_size(abi_struct kind, uint32_t version)
{
    return layout_of(kind, version)->stride;
}

void abi_read(abi_struct kind, uint32_t version, const void *array, size_t index, void *out)
{
    memset(out, 0, abi_size(kind, GESSO_ABI_VERSION));
    memcpy(out, (const char *)array + index * abi_size(kind, version), layout_of(kind, version)->used);
}

void abi_write(abi_struct kind, uint32_t version, const void *value, void *out)
{
    memcpy(out, value, layout_of(kind, version)->used);
}

void *abi_read_array(abi_struct kind, uint32_t version, const void *array, size_t *count, GPtrArray *memory)
{
    size_t size = abi_size(kind, GESSO_ABI_VERSION);
    *count = 0;
    while (array && *(const char *const *)(const void *)((const char *)array + *count * abi_size(kind, version)))
        ++*count;
    char *copy = g_malloc0_n(*count + 1, size);
    for (size_t i = 0; i < *count; i++)
        abi_read(kind, version, array, i, copy + i * size);
    g_ptr_array_add(memory, copy);
    return copy;
}
