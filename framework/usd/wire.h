/*
 * What gesso-usd tells the library over their socket: a list of records, most of which are the descriptions of
 * <gesso/builder.h>. Both ends are from one build, so a struct goes as it lies in memory, followed by whatever its
 * pointers lead to. One function does both the writing and the reading of each, so that the two can't disagree.
 *
 * The reader sends a stage's first state by itself. For each further one, the library sends a time code as a double.
 */
#ifndef USD_WIRE_H
#define USD_WIRE_H

#include <gesso/builder.h>
#include <glib.h>
#include <stdio.h>

G_BEGIN_DECLS

enum { WIRE_DESCRIPTOR = 3 }; /* The reader's end of the socket. */

typedef enum {
    WIRE_IMAGE,
    WIRE_MATERIAL,
    WIRE_GEOMETRY,
    WIRE_OBJECT,
    WIRE_WARNING,
    WIRE_FILE_READ,
    WIRE_FILE_UNREAD,
    WIRE_FAILURE,
    WIRE_END, /* Of a state. */
} wire_kind;

typedef struct {
    double first_code, last_code, codes_per_second;
    bool is_streamed;    /* The reader waits to be asked for other times. */
    double bounds[2][3]; /* Then these are around the stage at all times. */
} wire_summary;

typedef struct {
    wire_kind kind;
    union {
        gesso_image_desc image;
        gesso_material_desc material;
        gesso_geometry_desc geometry;
        gesso_object_desc object;
        const char *text;
        wire_summary summary;
    };
} wire_record;

/* Both are false if the other end has gone. `memory` gets what the record points to, for g_free. */
bool wire_write(FILE *file, const wire_record *record);
bool wire_read(FILE *file, wire_record *record, GPtrArray *memory);

G_END_DECLS

#endif
