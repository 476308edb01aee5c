/* Reading a picture in memory. */
#include "framework/api/renderer.h"

#include "base/parallel.h"
#include "framework/render/passes.h"
#include "imbuf/cryptomatte.h"

#include <string.h>

void gesso_picture_free(gesso_picture *picture)
{
    if (picture)
        layered_free(picture->image);
    g_free(picture);
}

void gesso_picture_region(const gesso_picture *picture, int32_t region[4])
{
    rect area = picture->image->region;
    memcpy(region, (int32_t[]){area.x0, area.y0, rect_width(area), rect_height(area)}, sizeof(int32_t[4]));
}

typedef struct {
    const imbuf *image;
    float *pixels;
    GHashTable *ids;
} reading;

static void read_rows(void *data, size_t first, size_t end)
{
    const reading *self = data;
    for (size_t y = first; y < end; y++)
        imbuf_read_row(self->image, (int)y,
                       self->pixels + y * (size_t)self->image->width * (size_t)self->image->channels);
}

uint32_t gesso_picture_read(const gesso_picture *picture, const char *pass, float *pixels)
{
    const image_layer *layer = layered_find(picture->image, pass);
    const imbuf *image = strcmp(pass, "color") == 0 ? picture->image->color : layer ? layer->pixels : NULL;
    if (image && pixels)
        parallel_for((size_t)image->height, imbuf_grain(image), read_rows, &(reading){image, pixels});
    return image ? (uint32_t)image->channels : 0;
}

/* Ranks are in order, and neighbours mostly have the same id. */
static void sum_rows(void *data, size_t first, size_t end)
{
    const reading *self = data;
    size_t width = (size_t)self->image->width, channels = (size_t)self->image->channels;
    uint32_t id, last = 0;
    bool wanted = false;
    for (size_t i = first * width; i < end * width; i++) {
        const float *pairs = (const float *)self->image->pixels + i * channels;
        self->pixels[i] = 0;
        for (size_t c = 0; c < channels && pairs[c + 1] > 0; c += 2) {
            memcpy(&id, pairs + c, sizeof id);
            wanted = id == last ? wanted : g_hash_table_contains(self->ids, GUINT_TO_POINTER(last = id));
            self->pixels[i] += wanted ? pairs[c + 1] : 0;
        }
    }
}

static int matte_layer_of(const char *pass)
{
    int layer = DRW_MATTE_LAYERS - 1;
    while (layer >= 0 && strcmp(pass, pass_names[layer]) != 0)
        layer--;
    return layer;
}

bool gesso_picture_matte(const gesso_picture *picture, const char *pass, const uint32_t *ids, size_t id_count,
                         float *pixels)
{
    const image_layer *layer = matte_layer_of(pass) < 0 ? NULL : layered_find(picture->image, pass);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < id_count; i++)
        g_hash_table_add(wanted, GUINT_TO_POINTER(ids[i]));
    if (layer)
        parallel_for((size_t)layer->pixels->height, imbuf_grain(layer->pixels), sum_rows,
                     &(reading){layer->pixels, pixels, wanted});
    return layer != NULL;
}

char *gesso_picture_json(const gesso_picture *picture)
{
    json_t *passes = json_array();
    for (unsigned i = 0; i < picture->image->layers->len; i++) {
        const char *name = ((const image_layer *)picture->image->layers->pdata[i])->name;
        int layer = matte_layer_of(name);
        g_autoptr(GPtrArray) found =
            layer < 0 ? NULL : cryptomatte_layers(picture->image, matte_layer_names[layer], NULL);
        json_array_append_new(passes, json_pack("{ss sO*}", "name", name, "manifest",
                                                found ? ((cryptomatte_layer *)found->pdata[0])->manifest : NULL));
    }
    return json_finish(passes);
}
