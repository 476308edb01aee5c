#include "framework/render/denoising.h"

#include <string.h>

#define ALBEDO_PASS "albedo"

static bool has_albedo(const plugin *source)
{
    for (size_t i = 0; i < source->pass_count; i++)
        if (strcmp(source->engine.passes[i].name, ALBEDO_PASS) == 0)
            return true;
    return false;
}

bool denoising_begin(frame_denoising *self, const renderer *host, const profile_keys *keys, const pass_set *wanted,
                     GError **error)
{
    *self = (frame_denoising){.wanted = wanted, .passes = g_ptr_array_new()};
    for (unsigned i = 0; wanted && i < wanted->len; i++)
        pass_set_add(self->passes, wanted->pdata[i]);
    if (!keys->render.denoise.number || host->settings->realtime)
        return true;
    g_autoptr(GError) failure = NULL;
    self->module = denoiser_load(host->settings->home, &failure);
    if (!self->module)
        return setting_fail(&keys->render.denoise, error, "render.denoise: %s", failure->message);
    if (has_albedo(host->plugin)) {
        pass_set_add(self->passes, ALBEDO_PASS);
        pass_set_add(self->passes, pass_names[PASS_NORMAL]);
    }
    return true;
}

bool denoising_finish(const frame_denoising *self, layered_image *picture, const atomic_bool *cancelled, GError **error)
{
    if (!self->module)
        return true;
    bool is_cancelled = cancelled && *cancelled;
    if (!is_cancelled && !imbuf_denoise(picture->color, &(denoise_options){self->module, picture, cancelled}, error))
        return false;
    for (unsigned i = 0; i < self->passes->len; i++) {
        const char *name = self->passes->pdata[i];
        if (!pass_set_has(self->wanted, name))
            g_ptr_array_remove(picture->layers, (void *)layered_find(picture, name));
    }
    return true;
}

void denoising_clear(frame_denoising *self)
{
    g_clear_pointer(&self->passes, g_ptr_array_unref);
}
