#include "drw/srgb_texture.h"

GESSO_EMBED(srgb_decode_frag, "drw/shaders/srgb_decode.frag");

static const gesso_shader_desc decode_shader = {
    .name = "srgb_decode",
    .fragment = &srgb_decode_frag,
    .inputs = (const gesso_variable[]){{.name = "source", .type = GESSO_IMAGE, .flags = GESSO_NEAREST}, {0}},
};

drw_texture *drw_srgb_texture_new(drw_canvas *canvas, int width, int height, const uint8_t *rgba, GError **error)
{
    drw_device *device = canvas->device;
    drw_texture *codes = device->backend->texture_new(
        device, &(drw_texture){GESSO_RGBA8, width, height, .srgb = device->has_srgb}, rgba);
    if (codes->srgb)
        return codes;
    drw_texture *light = drw_texture_new(device, GESSO_RGBA16F, width, height);
    bool decoded = drw_fullscreen(canvas, &(drw_pass){.target.colors = {light}},
                                  drw_host_shader(canvas, &decode_shader), 0, &(drw_input){.texture = codes}, error);
    drw_texture_free(device, codes);
    drw_texture_free(device, decoded ? NULL : light);
    return decoded ? light : NULL;
}
