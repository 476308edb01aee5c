/* The container of a PLY: its header, and the rows of its elements as text or in either byte order. Turk, 1994. */
#ifndef FORMATS_PLY_FILE_H
#define FORMATS_PLY_FILE_H

#include "scene/formats/text.h"

typedef enum {
    PLY_NONE,
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT,
    PLY_DOUBLE
} ply_type;

typedef struct {
    char *name;
    ply_type type;
    ply_type count_type; /* PLY_NONE unless it is a list. */
    size_t first, count; /* Of its numbers in the latest row. */
} ply_property;

typedef struct {
    char *name;
    size_t count;
    GArray *properties;
} ply_element;

typedef struct {
    enum { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } format;
    text_cursor cursor;
    GArray *elements;
    GPtrArray *textures; /* The names in its comments `TextureFile`. */
    GArray *row;         /* Doubles. */
} ply_file;

/* It borrows the bytes. The file needs clearing even if this fails. */
bool ply_open(ply_file *self, GBytes *bytes, GError **error);
void ply_clear(ply_file *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ply_file, ply_clear)

/* The property that has the first of these names, which spaces divide, or NULL. */
ply_property *ply_find(const ply_element *element, const char *names);

/* Reads the next row, which must be one of this element's. */
bool ply_read_row(ply_file *self, const ply_element *element, GError **error);

static inline const double *ply_numbers(const ply_file *self, const ply_property *property)
{
    return &g_array_index(self->row, double, property->first);
}

#endif
