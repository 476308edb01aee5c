/* Reads structs that were compiled against any version of the public headers. */
#ifndef PLUGIN_ABI_H
#define PLUGIN_ABI_H

#include <gesso/base.h>
#include <glib.h>
#include <stdint.h>

typedef enum {
    ABI_ENGINE,
    ABI_PARAM,
    ABI_VARIABLE,
    ABI_SHADER,
    ABI_FRAMEBUFFER,
    ABI_PASS,
    ABI_INPUT,
    ABI_VIEW,
    ABI_TEXTURE,
    ABI_SHADOWS,
    ABI_WORLD,
    ABI_LIGHT,
    ABI_INSTANCE,
    ABI_MESH,
    ABI_HIT,
    ABI_STEP,
    ABI_POINT,
    ABI_MATERIAL,
    ABI_RAY,
    ABI_RAY_CHOICE,
    ABI_SAMPLES,
    ABI_CONTEXT,
    ABI_JOB,
    ABI_MATTE,
    ABI_VERTICES,
    ABI_COVERAGE,
    ABI_VALUES,
    ABI_PART,
    ABI_BUILT_IMAGE,
    ABI_BUILT_INPUT,
    ABI_BUILT_MATERIAL,
    ABI_BUILT_ATTRIBUTE,
    ABI_BUILT_GEOMETRY,
    ABI_BUILT_LIGHT,
    ABI_BUILT_CAMERA,
    ABI_BUILT_DOME,
    ABI_BUILT_OBJECT,
    ABI_STRUCTS,
} abi_struct;

/* From one element of an array to the next. */
size_t abi_size(abi_struct kind, uint32_t version);

/* Copies element `index` of an array into today's struct, with zeros for the fields that `version` lacks. */
void abi_read(abi_struct kind, uint32_t version, const void *array, size_t index, void *out);

/* The other way: as much of today's struct as `version` has. */
void abi_write(abi_struct kind, uint32_t version, const void *value, void *out);

/* The structs that cross the boundary for each ray, from ABI_HIT to ABI_SAMPLES, have not grown since this version. */
enum { ABI_RAY_STRUCTS_VERSION = 1 };

/* Whether an engine's structs of that kind are today's, so that they need no copying. */
static inline bool abi_has_current_ray_structs(uint32_t version)
{
    return version >= ABI_RAY_STRUCTS_VERSION;
}

/* abi_read for one such struct, without a call if it is today's. */
#define ABI_READ(kind, version, given, out)                                                                            \
    (abi_has_current_ray_structs(version) ? (void)(*(out) = *(given)) : abi_read(kind, version, given, 0, out))

/* Reads a whole array, whose elements start with a name, up to and with the one that has none. `memory` gets
 * the copy to free. NULL gives an empty array. */
void *abi_read_array(abi_struct kind, uint32_t version, const void *array, size_t *count, GPtrArray *memory);

#endif
