/*
 * Works around Assimp 5.2's parsers before they see a file. Valid input that they would misread is rewritten, and
 * truncated input that they would accept in part is refused.
 */
#include "scene/importer/importer.h"

#include "base/file.h"

#include <string.h>

/* A binary STL has a header, a 32-bit count, and then that many triangles. */
enum { STL_HEADER_SIZE = 80, STL_PREAMBLE_SIZE = 84, STL_TRIANGLE_SIZE = 50 };

/* Most of Assimp's parsers stumble over a byte order mark, or over the UTF-16 that it announces. */
GBytes *mend_byte_order_mark(GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0)
        return g_bytes_new_from_bytes(bytes, 3, size - 3);
    bool is_wide = size >= 2 && (memcmp(data, "\xFF\xFE", 2) == 0 || memcmp(data, "\xFE\xFF", 2) == 0);
    char *narrow = is_wide ? g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : NULL;
    return narrow ? g_bytes_new_take(narrow, size) : bytes;
}

/*
 * Versions differ in how many line ends they skip after a binary file's header, and so shift all its numbers. If the
 * data starts with such a byte, an element of one harmless byte is put before it.
 */
static GBytes *mend_ply(GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    const char *end = memmem(data, size, "end_header\n", strlen("end_header\n"));
    const char *format = end ? memmem(data, (size_t)(end - data), "format binary", strlen("format binary")) : NULL;
    const char *element = format ? memmem(format, (size_t)(end - format), "\nelement", strlen("\nelement")) : NULL;
    const char *first = end ? end + strlen("end_header\n") : NULL;
    if (!element || (*first != '\n' && *first != '\r'))
        return bytes;
    GString *mended = g_string_new_len(data, (gssize)size);
    g_string_insert_c(mended, first - data, 'x');
    g_string_insert(mended, element - data, "\nelement edge 1\nproperty uchar flags");
    return g_string_free_to_bytes(mended);
}

/* Assimp fails on white space before an element's first number, so that is removed. */
static GBytes *mend_collada(GBytes *bytes)
{
    size_t size, kept = 0;
    char *text = g_bytes_unref_to_data(bytes, &size);
    for (size_t i = 0; i < size; i++) {
        size_t next = i + 1;
        text[kept++] = text[i];
        while (text[i] == '>' && next < size && g_ascii_isspace(text[next]))
            next++;
        if (next < size && strchr("+-.0123456789", text[next]))
            i = next - 1;
    }
    return g_bytes_new_take(text, kept);
}

/* Assimp compares each object's name with all before it, but looks groups up in a map. So objects become groups. */
static GBytes *mend_obj(GBytes *bytes)
{
    size_t size;
    char *text = g_bytes_unref_to_data(bytes, &size);
    for (char *at = text; (at = memmem(at, size - (size_t)(at - text), "\no ", 3));)
        *++at = 'g';
    return g_bytes_new_take(text, size);
}

/* The header of a binary STL may begin like a text one, so the two are told apart by their size and their end. */
static GBytes *check_stl(GBytes *bytes)
{
    size_t size, tail;
    const char *data = g_bytes_get_data(bytes, &size);
    uint32_t count = 0;
    if (size >= STL_PREAMBLE_SIZE)
        memcpy(&count, data + STL_HEADER_SIZE, sizeof count);
    tail = MIN(size, 1024);
    if (size != STL_PREAMBLE_SIZE + STL_TRIANGLE_SIZE * (size_t)count &&
        !memmem(data + size - tail, tail, "endsolid", strlen("endsolid")))
        refuse("it is cut short, or no STL: it has neither the size that a binary header states, nor an endsolid");
    return bytes;
}

GBytes *mend_file(const char *path, GBytes *bytes)
{
    static const struct {
        const char *pattern;
        GBytes *(*mend)(GBytes *bytes);
    } formats[] = {{"*.ply", mend_ply}, {"*.dae", mend_collada}, {"*.obj", mend_obj}, {"*.stl", check_stl}};
    bytes = mend_byte_order_mark(bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (file_name_matches(formats[i].pattern, path))
            return formats[i].mend(bytes);
    return bytes;
}
