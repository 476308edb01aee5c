#include "imbuf/layered.h"

#include <math.h>
#include <string.h>

static void layer_free(void *data)
{
    image_layer *layer = data;
    g_free(layer->name);
    g_strfreev(layer->channels);
    imbuf_free(layer->pixels);
    g_free(layer);
}

static void attribute_free(void *data)
{
    image_attribute *attribute = data;
    g_free(attribute->name);
    g_free(attribute->text);
    g_free(attribute);
}

exr_origin *exr_origin_new(GBytes *file)
{
    return g_atomic_rc_box_dup(sizeof(exr_origin), &(exr_origin){g_bytes_ref(file)});
}

static void clear_origin(void *data)
{
    exr_origin *origin = data;
    g_bytes_unref(origin->file);
    for (int c = 0; c < 4; c++)
        g_free(origin->channels[c]);
}

layered_image *layered_new(void)
{
    layered_image *image = g_atomic_rc_box_new0(layered_image);
    image->layers = g_ptr_array_new_with_free_func(layer_free);
    image->attributes = g_ptr_array_new_with_free_func(attribute_free);
    return image;
}

static void clear_image(void *data)
{
    layered_image *image = data;
    imbuf_free(image->color);
    g_ptr_array_unref(image->layers);
    g_ptr_array_unref(image->attributes);
    if (image->origin)
        g_atomic_rc_box_release_full(image->origin, clear_origin);
}

static void *copy_attribute(const void *original, void *unused G_GNUC_UNUSED)
{
    image_attribute *copy = g_memdup2(original, sizeof *copy);
    copy->name = g_strdup(copy->name);
    copy->text = g_strdup(copy->text);
    return copy;
}

layered_image *layered_copy_description(const layered_image *image)
{
    layered_image *copy = g_atomic_rc_box_dup(sizeof *image, (layered_image *)image);
    copy->color = NULL;
    copy->layers = g_ptr_array_new_with_free_func(layer_free);
    copy->attributes = g_ptr_array_copy(image->attributes, copy_attribute, NULL);
    copy->origin = image->origin ? g_atomic_rc_box_acquire(image->origin) : NULL;
    return copy;
}

layered_image *layered_share(layered_image *image)
{
    return g_atomic_rc_box_acquire(image);
}

void layered_free(layered_image *image)
{
    g_atomic_rc_box_release_full(image, clear_image);
}

bool layered_set_color(layered_image *image, imbuf *pixels)
{
    imbuf_free(image->color);
    image->color = pixels;
    if (pixels) {
        image->frame = (rect){0, 0, pixels->width, pixels->height};
        image->region = image->frame;
    }
    return pixels != NULL;
}

bool layered_add(layered_image *image, const char *name, const char *const *channels, imbuf *pixels)
{
    if (pixels)
        g_ptr_array_add(image->layers, g_memdup2(&(image_layer){g_strdup(name), g_strdupv((char **)channels), pixels},
                                                 sizeof(image_layer)));
    return pixels != NULL;
}

/* Layers and attributes both start with their name. */
static void *find_named(const GPtrArray *items, const char *name)
{
    for (unsigned i = 0; i < items->len; i++)
        if (strcmp(*(char **)items->pdata[i], name) == 0)
            return items->pdata[i];
    return NULL;
}

const image_layer *layered_find(const layered_image *image, const char *name)
{
    return find_named(image->layers, name);
}

image_channel layered_channel(const layered_image *image, const char *name)
{
    for (unsigned i = 0; i < image->layers->len; i++) {
        const image_layer *layer = image->layers->pdata[i];
        for (size_t c = 0; layer->channels[c]; c++)
            if (strcmp(layer->channels[c], name) == 0)
                return (image_channel){layer->pixels, c, layer->is_approximate};
    }
    return (image_channel){0};
}

void layered_remove_attribute(layered_image *image, const char *name)
{
    g_ptr_array_remove(image->attributes, find_named(image->attributes, name));
}

static image_attribute *new_attribute(layered_image *image, const char *name)
{
    layered_remove_attribute(image, name);
    image_attribute *attribute = g_new0(image_attribute, 1);
    attribute->name = g_strdup(name);
    g_ptr_array_add(image->attributes, attribute);
    return attribute;
}

void layered_set_text(layered_image *image, const char *name, const char *text)
{
    new_attribute(image, name)->text = g_strdup(text);
}

void layered_set_numbers(layered_image *image, const char *name, const double *numbers, int count)
{
    image_attribute *attribute = new_attribute(image, name);
    attribute->count = count;
    memcpy(attribute->numbers, numbers, (size_t)count * sizeof *numbers);
}

const char *layered_text(const layered_image *image, const char *name)
{
    const image_attribute *attribute = find_named(image->attributes, name);
    return attribute ? attribute->text : NULL;
}

rect layered_scale_window(rect window, rect frame, rect resized)
{
    double width = rect_width(resized);
    double height = rect_height(resized);
    const double edges[] = {floor((window.x0 - frame.x0) * width / rect_width(frame)),
                            floor((window.y0 - frame.y0) * height / rect_height(frame)),
                            ceil((window.x1 - frame.x0) * width / rect_width(frame)),
                            ceil((window.y1 - frame.y0) * height / rect_height(frame))};
    int within[4];
    for (int i = 0; i < 4; i++)
        within[i] = (int)CLAMP(edges[i], INT_MIN / 2 + 1, INT_MAX / 2);
    return rect_move((rect){within[0], within[1], within[2], within[3]}, resized.x0, resized.y0);
}

static bool crop_in_place(imbuf **pixels, rect region, GError **error)
{
    imbuf *cropped = imbuf_crop(*pixels, region, error);
    if (!cropped)
        return false;
    imbuf_free(*pixels);
    *pixels = cropped;
    return true;
}

bool layered_crop(layered_image *image, rect region, GError **error)
{
    rect inside = rect_move(region, -image->region.x0, -image->region.y0);
    if (rect_equal(region, image->region))
        return true;
    image->region = region;
    for (unsigned i = 0; i < image->layers->len; i++)
        if (!crop_in_place(&((image_layer *)image->layers->pdata[i])->pixels, inside, error))
            return false;
    return !image->color || crop_in_place(&image->color, inside, error);
}
