#include "drw/image.h"

#include "drw/call.h"

GESSO_EMBED(srgb_decode_frag, "drw/shaders/srgb_decode.frag");

static const gesso_shader_desc decode_shader = {
    .name = "srgb_decode",
    .fragment = &srgb_decode_frag,
    .inputs = (const gesso_variable[]){{.name = "source", .type = GESSO_IMAGE, .flags = GESSO_NEAREST},
                                       {.name = "level", .type = GESSO_INT},
                                       {0}},
};

bool drw_image_upload(drw_canvas *canvas, drw_image *image, GError **error)
{
    drw_device *device = canvas->device;
    drw_texture desc = image->desc;
    if (MAX(desc.width, desc.height) > device->max_texture_side)
        return FAIL(error, GESSO_ERROR_LIMIT, "past the device's limit of %d pixels a side", device->max_texture_side);
    desc.srgb &= device->has_srgb;
    image->texture = device->backend->texture_new(device, &desc, image->pixels);
    if (!image->keeps_pixels)
        g_clear_pointer(&image->pixels, g_free);
    if (desc.srgb == image->desc.srgb)
        return true;

    drw_texture *codes = image->texture;
    desc.format = GESSO_RGBA16F;
    image->texture = device->backend->texture_new(device, &desc, NULL);
    bool fine = true;
    for (int32_t level = 0; fine && level < MAX(desc.levels, 1); level++)
        fine = drw_fullscreen(canvas, &(drw_pass){.target = {.colors = {image->texture}, .level = (size_t)level}},
                              drw_host_shader(canvas, &decode_shader), 0,
                              (drw_input[]){{.texture = codes}, {.values = &level}}, error);
    drw_texture_free(device, codes);
    return fine;
}
