#include "imbuf/cryptomatte.h"

#include <fnmatch.h>
#include <math.h>
#include <murmurhash.h>
#include <string.h>

static uint32_t hash(const void *bytes, size_t size)
{
    uint32_t result;
    lmmh_x86_32(bytes, (unsigned)size, 0, &result);
    return result;
}

/* The specification flips the exponent's lowest bit where the float would be denormal, infinite or NaN. */
uint32_t cryptomatte_id(const char *name)
{
    uint32_t bits = hash(name, strlen(name));
    uint32_t exponent = bits >> 23 & 255;
    return exponent == 0 || exponent == 255 ? bits ^ 1U << 23 : bits;
}

void cryptomatte_color(uint32_t id, float rgb[3])
{
    for (int c = 0; c < 3; c++) {
        float code = 0.2F + 0.8F * (float)(id >> 8 * c & 255) / 255;
        rgb[c] = code * code;
    }
}

static char *attribute_name(const char *layer, const char *field)
{
    return g_strdup_printf("cryptomatte/%07x/%s", hash(layer, strlen(layer)) >> 4, field);
}

void cryptomatte_remove_metadata(layered_image *image, const char *layer)
{
    g_autofree char *prefix = attribute_name(layer, "");
    for (unsigned i = image->attributes->len; i-- > 0;)
        if (g_str_has_prefix(((image_attribute *)image->attributes->pdata[i])->name, prefix))
            g_ptr_array_remove_index(image->attributes, i);
}

bool cryptomatte_add(layered_image *image, const char *pass, const char *layer, const char *manifest, imbuf *pixels)
{
    const char *const fields[][2] = {
        {"name", layer}, {"hash", "MurmurHash3_32"}, {"conversion", "uint32_to_float32"}, {"manifest", manifest}};
    if (!pixels)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *name = attribute_name(layer, fields[i][0]);
        layered_set_text(image, name, fields[i][1]);
    }
    g_auto(GStrv) channels = g_new0(char *, (size_t)pixels->channels + 1);
    for (int c = 0; c < pixels->channels; c++)
        channels[c] = g_strdup_printf("%s%02d.%c", layer, c / 4, "RGBA"[c % 4]);
    return layered_add(image, pass, (const char *const *)channels, pixels);
}

char *cryptomatte_sibling(const image_attribute *attribute, const char *field, const char *sibling)
{
    const char *slash = strrchr(attribute->name, '/');
    if (!attribute->text || !g_str_has_prefix(attribute->name, "cryptomatte/") || strcmp(slash + 1, field) != 0)
        return NULL;
    return g_strdup_printf("%.*s/%s", (int)(slash - attribute->name), attribute->name, sibling);
}

static image_channel find_plane(const layered_image *image, const char *layer, unsigned index)
{
    static const char *const spellings[][3] = {
        {"R", "r", "red"}, {"G", "g", "green"}, {"B", "b", "blue"}, {"A", "a", "alpha"}};
    image_channel found = {0};
    for (int i = 0; i < 3 && !found.pixels; i++) {
        g_autofree char *name = g_strdup_printf("%s%02u.%s", layer, index / 4, spellings[index % 4][i]);
        found = layered_channel(image, name);
    }
    return found;
}

static void free_layer(void *data)
{
    cryptomatte_layer *layer = data;
    json_decref(layer->manifest);
    g_array_unref(layer->planes);
    g_free(layer);
}

static bool read_layer(const layered_image *image, const char *manifest, cryptomatte_layer *layer, GError **error)
{
    for (image_channel plane; (plane = find_plane(image, layer->name, layer->planes->len)).pixels;) {
        if (plane.pixels->type != IMBUF_FLOAT)
            return FAIL(error, GESSO_ERROR_INVALID, "the channels of %s are not 32-bit floats, so its ids are lost",
                        layer->name);
        if (plane.is_approximate)
            return FAIL(error, GESSO_ERROR_INVALID,
                        "lossy compression has destroyed the ids of %s; write it again with ZIP", layer->name);
        g_array_append_val(layer->planes, plane);
    }
    if (layer->planes->len < 2)
        return FAIL(error, GESSO_ERROR_INVALID, "it has the metadata of %s, but not its channels", layer->name);
    json_error_t failure = {0};
    layer->manifest = manifest && *manifest ? json_loads(manifest, 0, &failure) : json_object();
    if (!json_is_object(layer->manifest))
        return FAIL(error, GESSO_ERROR_INVALID, "the manifest of %s is not a JSON object: %s", layer->name,
                    failure.text);
    return true;
}

/* Blender puts its view layer's name first. */
static bool is_named(const char *name, const char *wanted)
{
    const char *dot = strrchr(name, '.');
    return !wanted || g_ascii_strcasecmp(name, wanted) == 0 || (dot && g_ascii_strcasecmp(dot + 1, wanted) == 0);
}

static int objects_first(const void *a, const void *b)
{
    const char *names[] = {(*(cryptomatte_layer *const *)a)->name, (*(cryptomatte_layer *const *)b)->name};
    int places[2];
    for (int i = 0; i < 2; i++)
        places[i] = strcasestr(names[i], "object") ? 0 : strcasestr(names[i], "material") ? 1 : 2;
    return places[0] != places[1] ? places[0] - places[1] : strcmp(names[0], names[1]);
}

GPtrArray *cryptomatte_layers(const layered_image *image, const char *wanted, GError **error)
{
    g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func(free_layer);
    g_autoptr(GString) others = g_string_new(NULL);
    for (unsigned i = 0; i < image->attributes->len; i++) {
        const image_attribute *name = image->attributes->pdata[i];
        g_autofree char *manifest = cryptomatte_sibling(name, "name", "manifest");
        if (manifest)
            g_string_append_printf(others, "%s%s", others->len ? ", " : "", name->text);
        if (!manifest || !is_named(name->text, wanted))
            continue;
        cryptomatte_layer *layer = g_memdup2(
            &(cryptomatte_layer){name->text, NULL, g_array_new(false, false, sizeof(image_channel))}, sizeof *layer);
        g_ptr_array_add(layers, layer);
        if (!read_layer(image, layered_text(image, manifest), layer, error))
            return NULL;
    }
    g_ptr_array_sort(layers, objects_first);
    if (layers->len)
        return g_steal_pointer(&layers);
    if (others->len)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "it has no Cryptomatte layer '%s', only %s", wanted,
                    others->str);
    else
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID,
                    "it has no Cryptomatte layer; render one with render.passes: [crypto_object]");
    return NULL;
}

uint32_t cryptomatte_listed_id(const json_t *value)
{
    return json_is_string(value) ? (uint32_t)g_ascii_strtoull(json_string_value(value), NULL, 16) : 0;
}

float cryptomatte_at(const cryptomatte_layer *layer, size_t rank, size_t pixel, uint32_t *id)
{
    const image_channel *ids = &g_array_index(layer->planes, image_channel, 2 * rank);
    const image_channel *weights = ids + 1;
    float coverage =
        ((const float *)weights->pixels->pixels)[pixel * (size_t)weights->pixels->channels + weights->index];
    *id = ((const uint32_t *)ids->pixels->pixels)[pixel * (size_t)ids->pixels->channels + ids->index];
    return isfinite(coverage) ? coverage : 0;
}

static size_t pixel_count(const cryptomatte_layer *layer)
{
    const imbuf *first = g_array_index(layer->planes, image_channel, 0).pixels;
    return (size_t)first->width * (size_t)first->height;
}

static bool is_in_picture(const cryptomatte_layer *layer, uint32_t wanted)
{
    uint32_t id;
    for (size_t rank = 0; rank < layer->planes->len / 2; rank++)
        for (size_t pixel = 0; pixel < pixel_count(layer); pixel++)
            if (cryptomatte_at(layer, rank, pixel, &id) != 0 && id == wanted)
                return true;
    return false;
}

/* Some renderers list a hash as it was before its exponent was corrected, so both ids are taken. */
static bool match_pattern(const cryptomatte_layer *layer, const char *pattern, GHashTable *ids)
{
    bool exact = json_object_get(layer->manifest, pattern);
    bool found = false;
    const char *name;
    json_t *value;
    json_object_foreach (layer->manifest, name, value) {
        if (exact ? strcmp(pattern, name) != 0 : fnmatch(pattern, name, 0) != 0)
            continue;
        g_hash_table_add(ids, GUINT_TO_POINTER(cryptomatte_listed_id(value)));
        g_hash_table_add(ids, GUINT_TO_POINTER(cryptomatte_id(name)));
        found = true;
    }
    if (found || !is_in_picture(layer, cryptomatte_id(pattern)))
        return found;
    g_hash_table_add(ids, GUINT_TO_POINTER(cryptomatte_id(pattern)));
    return true;
}

const cryptomatte_layer *cryptomatte_match(const GPtrArray *layers, const char *const *patterns, GHashTable *ids,
                                           GError **error)
{
    size_t best = 0;
    const cryptomatte_layer *nearest = layers->pdata[0];
    for (unsigned i = 0; i < layers->len; i++) {
        size_t matched = 0;
        g_hash_table_remove_all(ids);
        while (patterns[matched] && match_pattern(layers->pdata[i], patterns[matched], ids))
            matched++;
        if (!patterns[matched])
            return layers->pdata[i];
        if (matched > best) {
            best = matched;
            nearest = layers->pdata[i];
        }
    }
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "'%s' matches no name in %s", patterns[best],
                best || layers->len == 1 ? nearest->name : "any Cryptomatte layer");
    return NULL;
}

imbuf *cryptomatte_extract(const cryptomatte_layer *layer, GHashTable *ids, GError **error)
{
    const imbuf *first = g_array_index(layer->planes, image_channel, 0).pixels;
    imbuf *result = imbuf_new(first->width, first->height, 4, IMBUF_FLOAT, error);
    for (size_t pixel = 0; result && pixel < pixel_count(layer); pixel++) {
        float *sum = memset((float *)result->pixels + 4 * pixel, 0, sizeof(float[4]));
        for (size_t rank = 0; rank < layer->planes->len / 2; rank++) {
            uint32_t id;
            float coverage = cryptomatte_at(layer, rank, pixel, &id);
            float color[4] = {1, 1, 1, 1};
            if (coverage == 0 || (ids ? !g_hash_table_contains(ids, GUINT_TO_POINTER(id)) : id == 0))
                continue;
            if (!ids)
                cryptomatte_color(id, color);
            for (int c = 0; c < 4; c++)
                sum[c] += coverage * color[c];
        }
    }
    return result;
}
