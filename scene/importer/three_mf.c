/* Finds a 3MF's unit, which Assimp ignores. It is an attribute at the start of the model, which is an entry of a ZIP
 * file. */
#include "scene/importer/importer.h"

#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

/* The fields of an entry's local header, from PKWARE's APPNOTE. */
enum { METHOD = 8, NAME_LENGTH = 26, EXTRA_LENGTH = 28, NAME = 30, STORED = 0, HEAD = 4096 };

static size_t field(const uint8_t *header, size_t place)
{
    return header[place] | (size_t)header[place + 1] << 8;
}

static void read_head(const uint8_t *header, const uint8_t *data, const uint8_t *end, char head[HEAD + 1])
{
    z_stream stream = {
        .next_in = data, .avail_in = (uInt)MIN(end - data, HEAD), .next_out = (Bytef *)head, .avail_out = HEAD};
    if (field(header, METHOD) == STORED)
        memcpy(head, data, stream.avail_in);
    else if (inflateInit2(&stream, -MAX_WBITS) == Z_OK)
        inflate(&stream, Z_SYNC_FLUSH);
}

double three_mf_unit(const importer *self)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"micron", 1e-6}, {"centimeter", 0.01}, {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    static const char suffix[] = ".model";
    size_t size;
    const uint8_t *at = g_bytes_get_data(self->file, &size), *end = at + size;
    char head[HEAD + 1] = {0};
    for (; !*head && (at = memmem(at, (size_t)(end - at), "PK\3\4", 4)) && end - at > NAME; at++) {
        size_t length = field(at, NAME_LENGTH), skipped = NAME + length + field(at, EXTRA_LENGTH);
        if (skipped < (size_t)(end - at) && length > strlen(suffix) &&
            memcmp(at + NAME + length - strlen(suffix), suffix, strlen(suffix)) == 0)
            read_head(at, at + skipped, end, head);
    }
    const char *attribute = strstr(head, "unit=");
    for (size_t i = 0; attribute && attribute[strlen("unit=")] && i < G_N_ELEMENTS(units); i++)
        if (g_str_has_prefix(attribute + strlen("unit=\""), units[i].name))
            return units[i].metres;
    return 0.001;
}
