/* Reading, showing and saving a picture in memory. */
#include "framework/api/renderer.h"

#include "base/parallel.h"
#include "framework/render/destination.h"
#include "framework/render/passes.h"
#include "framework/viewport/screen.h"
#include "imbuf/cryptomatte.h"

#include <string.h>

void gesso_picture_free(gesso_picture *picture)
{
    if (!picture)
        return;
    layered_free(picture->image);
    settings_free(picture->settings);
    g_ptr_array_unref(picture->scene_files);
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

char *gesso_picture_metadata_json(const gesso_picture *picture)
{
    json_t *all = json_object();
    for (unsigned i = 0; i < picture->image->attributes->len; i++) {
        const image_attribute *each = picture->image->attributes->pdata[i];
        json_t *value = each->text ? json_text(each->text) : json_array();
        for (int n = 0; !each->text && n < each->count; n++)
            json_array_append_new(value, json_real(isfinite(each->numbers[n]) ? each->numbers[n] : 0));
        json_object_set_new(all, each->name, value);
    }
    return json_finish(all);
}

static bool check_replaces_no_input(const gesso_picture *picture, const char *path, GError **error)
{
    g_autoptr(GPtrArray) read = g_ptr_array_new_with_free_func(g_free);
    settings_list_files(picture->settings, read);
    file_add_paths(read, picture->scene_files);
    return file_check_is_none_of(path, read, error);
}

static bool save(const gesso_picture *picture, const char *path, GError **error)
{
    if (!image_file_abilities(path, &(unsigned){0}, error) || !check_replaces_no_input(picture, path, error))
        return false;
    g_autoptr(destination) target = destination_new(picture->settings, path, error);
    g_autoptr(layered_image) adapted = target ? destination_adapt(target, picture->image, error) : NULL;
    if (!adapted)
        return false;
    g_autoptr(layered_image) notes = layered_copy_description(adapted);
    destination_add_metadata(&picture->settings->keys, notes);
    layered_image written = *adapted;
    written.attributes = notes->attributes;
    return image_file_write(path, &written, &target->options, error);
}

char *gesso_picture_save(const gesso_picture *picture, const char *path)
{
    g_autoptr(GError) error = NULL;
    return save(picture, path, &error) ? NULL : g_strdup(error->message);
}

bool api_display(const gesso_picture *picture, const char *pass, uint8_t *pixels, GError **error)
{
    const profile_settings *settings = picture->settings;
    if (!gesso_picture_read(picture, pass, NULL))
        return FAIL(error, GESSO_ERROR_USAGE, "there is no pass '%s' to display", pass);
    color_display display = {0};
    g_autoptr(imbuf) codes =
        display_for_monitor(&settings->keys, &settings->spaces.working, NULL, &display, error)
            ? screen_encode(&(snapshot){picture->image, (char *)pass}, NULL, &display, settings, error)
            : NULL;
    color_display_clear(&display);
    if (codes)
        memcpy(pixels, codes->pixels, 4 * (size_t)codes->width * (size_t)codes->height);
    return codes != NULL;
}

char *gesso_picture_display(const gesso_picture *picture, const char *pass, uint8_t *pixels)
{
    g_autoptr(GError) error = NULL;
    return api_display(picture, pass, pixels, &error) ? NULL : g_strdup(error->message);
}
