/* Arrays of vectors, left in the types and the memory of the file that they came from until they are needed. */
#ifndef SCENE_STREAM_H
#define SCENE_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The numbers are glTF's. */
typedef enum {
    SCENE_INT8 = 5120,
    SCENE_UINT8,
    SCENE_INT16,
    SCENE_UINT16,
    SCENE_UINT32 = 5125,
    SCENE_FLOAT,
} scene_component;

typedef struct {
    const uint8_t *data; /* NULL if there is no such stream. */
    size_t stride;
    uint32_t count;
    uint32_t width; /* Components in a vector. */
    scene_component component;
    bool normalized;
} scene_stream;

/* A stream over tightly packed floats, which it borrows. */
static inline scene_stream scene_stream_of_floats(const float *values, uint32_t count, uint32_t width)
{
    return (scene_stream){(const uint8_t *)values, width * sizeof(float), count, width, SCENE_FLOAT};
}

/* 0 if this is no component type. */
size_t scene_component_size(scene_component component);

/* Writes `width` floats. */
void scene_stream_get(const scene_stream *stream, size_t index, float *values);

/* Of a stream of unsigned integers. */
uint32_t scene_stream_index(const scene_stream *stream, size_t index);

/* The vectors at `indices`, padded with ones to `width`, or NULL if there is no stream. The caller frees them. */
float *scene_stream_gather(const scene_stream *stream, const uint32_t *indices, size_t count, size_t width);

#endif
