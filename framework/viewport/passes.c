#include "framework/viewport/passes.h"

#include "colormgmt/srgb.h"
#include "framework/render/passes.h"
#include "imbuf/access.h"
#include "imbuf/cryptomatte.h"

#include <string.h>

#define BACKGROUND_DEPTH 1e9F      /* Depths from here on are the background's. */
#define DEPTH_CONTRAST 0.85F       /* How much darker the farthest surface is than the nearest. */
#define FIBONACCI_HASH 2654435769U /* 2^32 over the golden ratio, for Knuth's multiplicative hashing. */

/* Up to four channels that belong together. */
typedef struct {
    image_channel channels[4];
    const char *names[4];
    size_t count;
} channel_group;

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static char *group_name(const char *channel)
{
    return last_part(channel) == channel ? g_strdup(channel)
                                         : g_strndup(channel, (size_t)(last_part(channel) - 1 - channel));
}

GStrv pass_list(const layered_image *image)
{
    g_autoptr(GPtrArray) mattes = cryptomatte_layers(image, NULL, NULL);
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, true);
    g_ptr_array_add(names, g_strdup("color"));
    for (unsigned i = 0; mattes && i < mattes->len; i++)
        g_ptr_array_add(names, g_strdup(((const cryptomatte_layer *)mattes->pdata[i])->name));
    for (unsigned i = 0, first_plain = names->len; i < image->layers->len; i++) {
        g_autofree char *name = group_name(((const image_layer *)image->layers->pdata[i])->name);
        bool known = strcmp(name, names->pdata[names->len - 1]) == 0; /* A file has its channels sorted. */
        for (unsigned n = 1; n < first_plain; n++)
            known |= g_str_has_prefix(name, names->pdata[n]);
        if (!known)
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return (GStrv)g_ptr_array_free(names, false);
}

/* A channel's position in the conventional order, by the first letter after its last dot. Red is 0. */
static size_t channel_order(const char *channel)
{
    return strcspn("RGBAUVXYZW", (char[]){g_ascii_toupper(*last_part(channel)), 0});
}

/* Inserts a layer's channel into the group, in the conventional order. */
static void add_channel(channel_group *group, const image_layer *layer, size_t index)
{
    size_t at = group->count++;
    for (; at > 0 && channel_order(group->names[at - 1]) > channel_order(layer->channels[index]); at--) {
        group->channels[at] = group->channels[at - 1];
        group->names[at] = group->names[at - 1];
    }
    group->channels[at] = (image_channel){layer->pixels, index};
    group->names[at] = layer->channels[index];
}

/* A render has a layer for each pass, and a file one for each channel. */
static channel_group find_group(const layered_image *picture, const char *pass)
{
    channel_group group = {0};
    for (unsigned i = 0; i < picture->layers->len; i++) {
        const image_layer *layer = picture->layers->pdata[i];
        g_autofree char *name = group_name(layer->name);
        for (size_t c = 0; strcmp(name, pass) == 0 && layer->channels[c] && group.count < 4; c++)
            add_channel(&group, layer, c);
    }
    return group;
}

static GPtrArray *find_mattes(const layered_image *picture, const char *pass)
{
    GPtrArray *found = cryptomatte_layers(picture, pass, NULL);
    for (int layer = 0; !found && layer < DRW_MATTE_LAYERS; layer++)
        found =
            strcmp(pass, pass_names[layer]) == 0 ? cryptomatte_layers(picture, matte_layer_names[layer], NULL) : NULL;
    return found;
}

/* Channels that the group lacks read as 0, and a missing alpha as 1. */
static void read_row(const channel_group *group, int y, float (*pixels)[4])
{
    size_t width = (size_t)group->channels[0].pixels->width;
    g_autofree float *row = g_new(float, 4 * width);
    for (size_t c = 0; c < 4; c++) {
        const image_channel *channel = &group->channels[c];
        if (c < group->count && (c == 0 || channel->pixels != channel[-1].pixels))
            imbuf_read_row(channel->pixels, y, row);
        for (size_t x = 0; x < width; x++)
            pixels[x][c] =
                c < group->count ? row[x * (size_t)channel->pixels->channels + channel->index] : (float)(c == 3);
    }
}

/* The least and greatest value in the first three channels, not counting the background. */
static void find_range(const imbuf *values, size_t channels, float range[2])
{
    range[0] = INFINITY;
    range[1] = -INFINITY;
    for (size_t i = 0; i < 4 * (size_t)values->width * (size_t)values->height; i++) {
        float value = ((const float *)values->pixels)[i];
        if (i % 4 < MIN(channels, 3) && fabsf(value) < BACKGROUND_DEPTH) {
            range[0] = MIN(range[0], value);
            range[1] = MAX(range[1], value);
        }
    }
}

/* Indices get false colours, depth runs from white to dark grey, vectors are centred on grey, and UVs wrap. */
static void map_data(const channel_group *group, const float range[2], float value[4])
{
    char letter = g_ascii_toupper(*last_part(group->names[0]));
    float span = MAX(range[1] - range[0], 1e-20F);
    float longest = MAX(MAX(-range[0], range[1]), 1e-20F);
    if (group->channels[0].pixels->type == IMBUF_UINT) {
        uint32_t index = (uint32_t)MIN(value[0], 4e9F);
        cryptomatte_color(index * FIBONACCI_HASH >> 8, value);
        for (int c = 0; c < 3; c++)
            value[c] = index ? sqrtf(value[c]) : 0;
    } else if (group->count == 1) {
        float grey = 0;
        if (letter != 'Z')
            grey = value[0] / MAX(longest, 1);
        else if (value[0] < BACKGROUND_DEPTH)
            grey = 1 - DEPTH_CONTRAST * (value[0] - range[0]) / span;
        for (int c = 0; c < 3; c++)
            value[c] = grey;
    } else if (letter != 'U') {
        for (int c = 0; c < 3; c++)
            value[c] = 0.5F + 0.5F * value[c] / longest;
    } else {
        for (int c = 0; c < 2; c++)
            value[c] = value[c] == 1 ? 1 : value[c] - floorf(value[c]);
    }
    value[3] = 1;
}

static imbuf *to_bytes(const imbuf *values, GError **error)
{
    imbuf *bytes = imbuf_new(values->width, values->height, 4, IMBUF_BYTE, error);
    for (size_t i = 0; bytes && i < 4 * (size_t)values->width * (size_t)values->height; i++) {
        float value = ((const float *)values->pixels)[i];
        ((uint8_t *)bytes->pixels)[i] = (uint8_t)(255 * (value > 0 ? MIN(value, 1) : 0) + 0.5F);
    }
    return bytes;
}

static imbuf *false_colors(const cryptomatte_layer *layer, GError **error)
{
    g_autoptr(imbuf) colors = cryptomatte_extract(layer, NULL, error);
    size_t count = colors ? (size_t)colors->width * (size_t)colors->height : 0;
    if (!colors)
        return NULL;
    color_unpremultiply(colors->pixels, count);
    srgb_encode_pixels(colors->pixels, count);
    return to_bytes(colors, error);
}

imbuf *pass_visualise(const layered_image *picture, const char *pass, GError **error)
{
    g_autoptr(GPtrArray) mattes = find_mattes(picture, pass);
    if (mattes)
        return false_colors(mattes->pdata[0], error);
    channel_group group = find_group(picture, pass);
    if (!group.count) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_INVALID, "there is no pass '%s'", pass);
        return NULL;
    }
    g_autoptr(imbuf) values =
        imbuf_new(rect_width(picture->region), rect_height(picture->region), 4, IMBUF_FLOAT, error);
    for (int y = 0; values && y < values->height; y++)
        read_row(&group, y, imbuf_row(values, y));
    if (!values || (group.count >= 3 && channel_order(group.names[0]) == 0))
        return g_steal_pointer(&values);
    float range[2];
    find_range(values, group.count, range);
    for (size_t i = 0; i < (size_t)values->width * (size_t)values->height; i++)
        map_data(&group, range, (float *)values->pixels + 4 * i);
    return to_bytes(values, error);
}

static void append_numbers(GString *text, const char *label, const float *values, size_t count)
{
    g_string_append_printf(text, "%-14s", label);
    for (size_t i = 0; i < count; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, " %s", g_ascii_formatd(number, sizeof number, "%.5g", values[i]));
    }
    g_string_append_c(text, '\n');
}

/* Appends the id and name of what covers most of the pixel. Returns the id, or 0 if nothing covers it. */
static uint32_t append_matte(GString *text, const cryptomatte_layer *layer, size_t pixel)
{
    uint32_t id;
    if (!(cryptomatte_at(layer, 0, pixel, &id) > 0) || !id)
        return 0;
    const char *name, *found = "";
    json_t *value;
    json_object_foreach (layer->manifest, name, value)
        found = cryptomatte_listed_id(value) == id || cryptomatte_id(name) == id ? name : found;
    g_string_append_printf(text, "%-14s %08x %s\n", last_part(layer->name), id, found);
    return id;
}

char *pass_describe_pixel(const layered_image *picture, const char *pass, const color_working *working, int x, int y,
                          uint32_t *object)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%-14s %d %d\n", "pixel", x, y);
    g_autoptr(GPtrArray) mattes = cryptomatte_layers(picture, NULL, NULL);
    g_autoptr(GPtrArray) shown = find_mattes(picture, pass);
    *object = 0;
    for (unsigned i = 0; mattes && i < mattes->len; i++) {
        uint32_t id = append_matte(text, mattes->pdata[i], (size_t)y * (size_t)picture->color->width + (size_t)x);
        *object = i == 0 ? id : *object;
    }
    g_autofree void *memory = g_malloc_n((size_t)picture->color->width, sizeof(float[4]));
    float(*row)[4] = memory;
    g_autoptr(imbuf_access) access = imbuf_access_new(picture->color, working, NULL);
    if (access) {
        imbuf_access_row(access, y, row);
        append_numbers(text, "linear RGBA", row[x], 4);
    }
    const char *data = pass;
    if (shown || strcmp(pass, "color") == 0)
        data = layered_find(picture, "Z") ? "Z" : "depth";
    channel_group group = find_group(picture, data);
    if (group.count) {
        read_row(&group, y, row);
        append_numbers(text, data, row[x], group.count);
    }
    return g_string_free(text, false);
}
