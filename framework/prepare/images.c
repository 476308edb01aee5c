#include "framework/prepare/images.h"

#include "base/parallel.h"
#include "framework/material/texture.h"
#include "framework/prepare/texture_size.h"
#include "scene/builder.h"

#include <inttypes.h>

static void free_prepared_image(void *data)
{
    prepared_image *image = data;
    for (size_t i = 0; i < G_N_ELEMENTS(image->held); i++)
        resource_release(image->held[i]);
    g_clear_error(&image->error);
    g_free(image);
}

image_set image_set_new(void)
{
    return (image_set){g_ptr_array_new_with_free_func(free_prepared_image),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void image_set_clear(image_set *self)
{
    g_hash_table_unref(self->by_source);
    g_ptr_array_unref(self->images);
}

static char *source_key(const graph_image *source)
{
    return g_strdup_printf("%d %u %p %s", source->is_color, source->treatment, (const void *)source->embedded,
                           source->path ? source->path : "");
}

prepared_image *image_set_find(const image_set *self, const graph_image *source)
{
    g_autofree char *key = source_key(source);
    return g_hash_table_lookup(self->by_source, key);
}

prepared_image *image_set_add(image_set *self, const graph_image *source)
{
    prepared_image *image = image_set_find(self, source);
    if (image)
        return image;
    image = g_memdup2(&(prepared_image){.source = *source}, sizeof *image);
    g_hash_table_insert(self->by_source, source_key(source), image);
    g_ptr_array_add(self->images, image);
    return image;
}

static void free_decoded_image(void *data)
{
    decoded_image *self = data;
    if (self->image.texture) {
        drw_shared_device_enter(self->device);
        drw_texture_free(self->device->device, self->image.texture);
        drw_shared_device_leave(self->device);
    }
    g_clear_pointer(&self->device, drw_shared_device_unref);
    g_free(self->image.pixels);
    g_free(self->image.alphas);
    g_free(self);
}

typedef struct {
    const GPtrArray *images;
    const profile_settings *settings;
    const prepare_caches *caches;
} decoding;

static bool keeps_pixels(const decoding *job)
{
    return job->settings->engine_flags & GESSO_ENGINE_SCENE;
}

static int least_side(const decoding *job)
{
    return job->caches->texture_size ? job->caches->texture_size : texture_size_at_first(&job->settings->keys);
}

/* `contents` stands for the encoded bytes. The image's name counts only where `color.inputs` may match it. */
static digest cache_key(const decoding *job, const prepared_image *image, const digest *contents, int size)
{
    const profile_settings *settings = job->settings;
    return digest_printf("image %s %s %" PRIu64 " %d %u %d %d %d %s", contents->text, settings->color_digest.text,
                         job->caches->device ? job->caches->device->number : 0, image->source.is_color,
                         image->source.treatment, image->needs_alphas, keeps_pixels(job), size,
                         settings->spaces.inputs->len ? texture_name(&image->source) : "");
}

enum { WHOLE = 0 }; /* As the size in the key of an image that was not halved. */

static resource *find(const decoding *job, const prepared_image *image, const digest *contents)
{
    resource *whole = resource_find(job->caches->files, cache_key(job, image, contents, WHOLE));
    if (whole && ((const decoded_image *)whole->value)->full_side / 2 < least_side(job))
        return whole;
    resource_release(whole);
    return resource_find(job->caches->files, cache_key(job, image, contents, least_side(job)));
}

static resource *decode(const decoding *job, prepared_image *image, GBytes *encoded, const digest *contents)
{
    drw_shared_device *device = job->caches->device;
    decoded_image made = {0};
    texture_options options = {&job->settings->spaces, device != NULL, least_side(job), job->settings->home};
    if (!texture_load(&image->source, encoded, &options, &made.image, &made.full_side, &image->error))
        return NULL;
    digest key = cache_key(job, image, contents, made.full_side / 2 < options.least_side ? WHOLE : options.least_side);
    made.image.serial = scene_new_stamp();
    made.image.keeps_pixels = keeps_pixels(job);
    if (device)
        made.device = drw_shared_device_ref(device);
    if (image->needs_alphas)
        made.image.alphas = texture_alphas(&made.image);
    size_t size = texture_texel_count(&made.image) * (drw_format_size(made.image.desc.format) + image->needs_alphas);
    return resource_add(job->caches->files, key, (resource){g_memdup2(&made, sizeof made), size, free_decoded_image});
}

static resource *find_or_decode(const decoding *job, prepared_image *image, GBytes *encoded, digest contents)
{
    resource *found = find(job, image, &contents);
    return found ? found : decode(job, image, encoded, &contents);
}

/* The digest of the bytes is cached too, by the image's stamp, so that an edit doesn't read them again. */
static resource *load_scene_image(const decoding *job, prepared_image *image)
{
    resource_cache *cache = job->caches->files;
    digest stamp_key = digest_printf("bytes of image %" PRIu64, image->source.embedded->stamp);
    image->held[1] = resource_find(cache, stamp_key);
    resource *found = image->held[1] ? find(job, image, image->held[1]->value) : NULL;
    if (found)
        return found;

    g_autoptr(GBytes) encoded = texture_read(image->source.embedded, &image->error);
    if (!encoded)
        return NULL;
    digest contents = digest_bytes(g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded));
    resource_release(image->held[1]);
    image->held[1] =
        resource_add(cache, stamp_key, (resource){g_memdup2(&contents, sizeof contents), sizeof contents, g_free});
    return find_or_decode(job, image, encoded, contents);
}

static void load_some(void *data, size_t first, size_t end)
{
    const decoding *job = data;
    for (size_t i = first; i < end; i++) {
        prepared_image *image = job->images->pdata[i];
        image->held[0] = image->source.embedded
                             ? load_scene_image(job, image)
                             : find_or_decode(job, image, NULL, digest_file_status(image->source.path));
        image->decoded = image->held[0] ? image->held[0]->value : NULL;
    }
}

bool image_set_decode(image_set *self, const profile_settings *settings, const prepare_caches *caches, GError **error)
{
    parallel_for(self->images->len, 1, load_some, &(decoding){self->images, settings, caches});
    for (unsigned i = 0; i < self->images->len; i++) {
        prepared_image *image = self->images->pdata[i];
        if (image->error) {
            g_propagate_error(error, g_steal_pointer(&image->error));
            return false;
        }
    }
    return true;
}
