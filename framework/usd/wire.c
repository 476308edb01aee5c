#include "framework/usd/wire.h"

#include <string.h>

typedef struct {
    FILE *file;
    GPtrArray *memory; /* NULL while it writes. */
    bool has_failed;
} wire;

static void transfer_bytes(wire *self, void *bytes, size_t size)
{
    if (!self->has_failed)
        self->has_failed =
            (self->memory ? fread(bytes, 1, size, self->file) : fwrite(bytes, 1, size, self->file)) != size;
}

/*
 * A pointer that has been read says only whether it was NULL. Returns the new one, which is NULL after a failure. A
 * zero byte follows what it leads to.
 */
static void *transfer(wire *self, const void *pointer, size_t size)
{
    if (!pointer || self->has_failed)
        return NULL;
    char *block = self->memory ? g_try_malloc(size + 1) : (char *)pointer;
    self->has_failed = !block;
    if (block && self->memory) {
        block[size] = 0;
        g_ptr_array_add(self->memory, block);
    }
    transfer_bytes(self, block, size);
    return self->has_failed ? NULL : block;
}

#define TRANSFER(field, count) ((field) = transfer(self, field, (count) * sizeof *(field)))

static void transfer_text(wire *self, const char **text)
{
    size_t length = *text && !self->memory ? strlen(*text) : 0;
    transfer_bytes(self, &length, sizeof length);
    TRANSFER(*text, length);
}

/* For an array of structs that start with their names, and end with one that has none. Returns the
 * count before that. */
static size_t transfer_named(wire *self, const void **array, size_t size)
{
    size_t count = 0;
    while (*array && !self->memory && *(const char *const *)(const void *)((const char *)*array + count * size))
        count++;
    transfer_bytes(self, &count, sizeof count);
    char *items = transfer(self, *array, (count + 1) * size);
    *array = items;
    for (size_t i = 0; items && i < count; i++)
        transfer_text(self, (const char **)(void *)(items + i * size));
    return items ? count : 0;
}

static void transfer_geometry(wire *self, gesso_geometry_desc *desc)
{
    size_t vertices = desc->vertex_count, numbers = 3 * vertices * MAX(desc->time_count, 1);
    TRANSFER(desc->positions, numbers);
    TRANSFER(desc->normals, numbers);
    TRANSFER(desc->elements, (size_t)desc->element_count * (desc->kind == GESSO_TRIANGLES ? 3 : 1));
    TRANSFER(desc->widths, vertices);
    TRANSFER(desc->times, desc->time_count);
    size_t count = transfer_named(self, (const void **)&desc->attributes, sizeof *desc->attributes);
    gesso_attribute *attributes = (gesso_attribute *)desc->attributes;
    for (size_t i = 0; i < count; i++)
        TRANSFER(attributes[i].values, vertices * attributes[i].width);
}

static void transfer_object(wire *self, gesso_object_desc *desc)
{
    enum { TRANSFORM = 12 };
    transfer_text(self, &desc->name);
    transfer_text(self, &desc->asset);
    TRANSFER(desc->transforms, (size_t)TRANSFORM * MAX(desc->time_count, 1));
    TRANSFER(desc->times, desc->time_count);
    TRANSFER(desc->geometries, desc->geometry_count);
    TRANSFER(desc->materials, desc->geometry_count);
    TRANSFER(desc->instances, (size_t)TRANSFORM * desc->instance_count);
    TRANSFER(desc->light, 1);
    TRANSFER(desc->camera, 1);
    TRANSFER(desc->dome, 1);
}

static bool transfer_record(wire *self, wire_record *record)
{
    transfer_bytes(self, record, sizeof *record);
    if (self->has_failed || (unsigned)record->kind > WIRE_END)
        return false;
    if (record->kind == WIRE_IMAGE) {
        transfer_text(self, &record->image.path);
        transfer_text(self, &record->image.name);
        record->image.data = transfer(self, record->image.data, record->image.size);
    } else if (record->kind == WIRE_MATERIAL) {
        transfer_text(self, &record->material.name);
        transfer_named(self, (const void **)&record->material.inputs, sizeof *record->material.inputs);
    } else if (record->kind == WIRE_GEOMETRY) {
        transfer_geometry(self, &record->geometry);
    } else if (record->kind == WIRE_OBJECT) {
        transfer_object(self, &record->object);
    } else if (record->kind != WIRE_END) {
        transfer_text(self, &record->text);
    }
    return !self->has_failed;
}

bool wire_write(FILE *file, const wire_record *record)
{
    wire_record copy = *record;
    return transfer_record(&(wire){file}, &copy);
}

bool wire_read(FILE *file, wire_record *record, GPtrArray *memory)
{
    return transfer_record(&(wire){file, memory}, record);
}
