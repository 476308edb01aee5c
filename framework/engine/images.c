/* The textures behind image parameters and the world, made when they are first drawn with. */
#include "framework/engine/instance.h"

#include "imbuf/image_file.h"

/* A file, one of the parameter's choices or, if it has neither, white. */
static imbuf *read_image(const gesso_param *param, const setting *value, GError **error)
{
    if (value->number < 0)
        return image_file_read(value->text, error);
    bool painted = param->choices && param->choices[0];
    uint32_t size = painted ? param->paint_size : 1;
    imbuf *image = imbuf_new(size, size, 4, IMBUF_FLOAT, error);
    for (size_t i = 0; image && i < 4 * (size_t)size * size; i++)
        ((float *)image->pixels)[i] = 1;
    if (image && painted)
        param->paint((uint32_t)value->number, size, image->pixels);
    return image;
}

drw_texture *engine_image(engine *self, const gesso_param *param, const setting *value, GError **error)
{
    bool is_color = !param || param->role == GESSO_ROLE_COLOR;
    g_autofree char *key = value->number < 0 ? g_strdup_printf("%d %s", is_color, value->text)
                                             : g_strdup_printf("%s %d", param->name, (int)value->number);
    drw_texture *texture = g_hash_table_lookup(self->images, key);
    if (texture)
        return texture;

    g_autoptr(imbuf) stored = read_image(param, value, error);
    if (stored && MAX(stored->width, stored->height) > self->device->max_texture_side) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "%s: past the device's limit of %d pixels a side",
                    value->text, self->device->max_texture_side);
        return NULL;
    }
    g_autoptr(imbuf) image = stored ? imbuf_to_half(stored, is_color, error) : NULL;
    if (!image)
        return NULL;
    texture = self->device->backend->texture_new(
        self->device, &(drw_texture){GESSO_RGBA16F, image->width, image->height, 0, false}, image->pixels);
    g_hash_table_insert(self->images, g_steal_pointer(&key), texture);
    return texture;
}
