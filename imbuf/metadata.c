#include "imbuf/metadata.h"

#include "imbuf/codecs.h"

#include <string.h>

void tag_with_icc(imbuf *image, const void *profile, size_t size)
{
    image->space.kind = COLOR_ICC;
    image->space.icc = g_bytes_new(profile, size);
}

typedef struct {
    const uint8_t *data;
    size_t size;
} exif;

/* An integer of `length` bytes in the block's byte order, or zero past its end. */
static size_t exif_number(exif block, size_t at, size_t length)
{
    size_t number = 0;
    for (size_t i = 0; i < length && at + length <= block.size; i++)
        number = number << 8 | block.data[at + (block.data[0] == 'M' ? i : length - 1 - i)];
    return number;
}

int exif_orientation(const uint8_t *data, size_t size)
{
    enum { ORIENTATION_TAG = 0x112, ENTRY_SIZE = 12 };
    size_t prefix = size >= 6 && memcmp(data, "Exif", 4) == 0 ? 6 : 0;
    exif block = {data + prefix, size - prefix};
    size_t directory = exif_number(block, 4, 4);
    size_t count = exif_number(block, directory, 2);
    for (size_t entry = directory + 2; count > 0; count--, entry += ENTRY_SIZE)
        if (exif_number(block, entry, 2) == ORIENTATION_TAG)
            return (int)exif_number(block, entry + 8, 2);
    return 1;
}

const char **plain_metadata(const layered_image *image)
{
    const char **entries = g_new0(const char *, 2 * (size_t)image->attributes->len + 1);
    const char **next = entries;
    for (unsigned i = 0; i < image->attributes->len; i++) {
        const image_attribute *each = image->attributes->pdata[i];
        if (each->text && g_utf8_validate(each->text, -1, NULL) && image_file_check_metadata_key(each->name, NULL)) {
            *next++ = each->name;
            *next++ = each->text;
        }
    }
    return entries;
}

char *xmp_packet(const layered_image *image)
{
    g_autofree const char **entries = plain_metadata(image);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (const char **entry = entries; *entry; entry += 2)
        g_string_append_printf(lines, "%s%s: %s", lines->len ? "\n" : "", entry[0], entry[1]);
    for (char *c = lines->str; *c; c++) /* XML has no way to write these. */
        if ((unsigned char)*c < ' ' && *c != '\n' && *c != '\t')
            *c = ' ';
    return g_markup_printf_escaped(
        "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">"
        "<rdf:Description rdf:about=\"\" xmlns:dc=\"http://purl.org/dc/elements/1.1/\"><dc:description><rdf:Alt>"
        "<rdf:li xml:lang=\"x-default\">%s</rdf:li></rdf:Alt></dc:description></rdf:Description></rdf:RDF></x:xmpmeta>",
        lines->str);
}

bool image_file_check_metadata_key(const char *key, GError **error)
{
    /* PNG's rule for keywords, less the Latin-1 letters, which other formats would read as UTF-8. */
    if (!g_regex_match_simple("^(?=.{1,79}$)[!-~]+( [!-~]+)*$", key, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
        return FAIL(error, GESSO_ERROR_INVALID, "a metadata key has 1 to 79 printable ASCII characters");
    if (exr_reserves_attribute(key) || g_str_has_prefix(key, "cryptomatte/"))
        return FAIL(error, GESSO_ERROR_INVALID, "an EXR keeps this name for an attribute of its own");
    return true;
}
