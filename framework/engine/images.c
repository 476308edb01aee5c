/* The textures behind image parameters and the world, made when they are first drawn with. */
#include "framework/engine/instance.h"

#include "base/halves.h"
#include "colormgmt/srgb.h"
#include "drw/image.h"
#include "framework/material/texture.h"
#include "imbuf/access.h"
#include "imbuf/panorama.h"

/* One of the parameter's choices or, if it has none, white. */
static imbuf *paint(const engine *self, const gesso_param *param, uint32_t choice, GError **error)
{
    bool painted = param->choices && param->choices[0];
    uint32_t size = painted ? param->paint_size : 1;
    imbuf *image = imbuf_new(size, size, 4, IMBUF_FLOAT, error);
    if (!image)
        return NULL;
    for (size_t i = 0; i < 4 * (size_t)size * size; i++)
        ((float *)image->pixels)[i] = 1;
    if (painted)
        param->paint(self->plugin->engine.user, choice, size, image->pixels);
    image->space = color_space_linear(&color_rec709);
    if (param->role == GESSO_ROLE_COLOR && !self->settings->spaces.working.linear) /* As if it came from a PNG. */
        srgb_encode_pixels(image->pixels, (size_t)size * size);
    return image;
}

/* Takes the file, which is NULL if reading it has failed. */
static imbuf *take_picture(const engine *self, layered_image *read, const char *path, GError **error)
{
    g_autoptr(layered_image) file = read;
    if (!file || !layered_crop(file, file->frame, error))
        return NULL;
    if (!self->device || MAX(file->color->width, file->color->height) <= self->device->max_texture_side)
        return g_steal_pointer(&file->color);
    g_set_error(error, GESSO_ERROR, GESSO_ERROR_LIMIT, "%s: past the device's limit of %d pixels a side", path,
                self->device->max_texture_side);
    return NULL;
}

/* An image file that the profile names. */
static imbuf *read_file(const engine *self, const char *path, GError **error)
{
    return take_picture(self, spaces_read_image(&self->settings->spaces, path, &(image_read_options){0}, error), path,
                        error);
}

static const char *world_name(const prepared_world *world)
{
    return texture_name(&(graph_image){world->embedded, world->path});
}

static imbuf *read_world(const engine *self, GError **error)
{
    const prepared_world *world = &self->prepared->world;
    const char *name = world_name(world);
    g_autoptr(imbuf) image = NULL;
    if (world->embedded && !world->embedded->path) {
        g_autoptr(GBytes) bytes = texture_read(world->embedded, error);
        image = take_picture(self, image_file_decode(name, bytes, &(image_read_options){0}, error), name, error);
    } else {
        image = read_file(self, name, error);
    }
    if (!image || !world->is_tilted)
        return g_steal_pointer(&image);
    g_autoptr(imbuf_access) access = imbuf_access_new(image, &self->settings->spaces.working, error);
    return access ? imbuf_turn_panorama(access, &world->tilt, error) : NULL;
}

/* A device would filter straight alpha, so only opaque images can stay bytes. */
static bool is_opaque(const imbuf *bytes)
{
    uint8_t least = 255;
    for (size_t i = 0; i < (size_t)bytes->width * (size_t)bytes->height; i++)
        least &= ((const uint8_t *)bytes->pixels)[4 * i + 3];
    return least == 255;
}

/* As colour in `space`, or if that is NULL as data. */
static drw_texture *upload(engine *self, const imbuf *image, const color_working *space, GError **error)
{
    drw_texture desc = {.format = GESSO_RGBA8, .width = image->width, .height = image->height};
    if (image->type == IMBUF_BYTE && !space)
        return self->device->backend->texture_new(self->device, &desc, image->pixels);
    if (image->type == IMBUF_BYTE && image->space.kind == COLOR_SRGB && space->linear &&
        color_matrices_agree(color_working_from_rec709(space), color_scaling(1), 0) && is_opaque(image)) {
        desc.srgb = true;
        drw_image codes = {desc, g_memdup2(image->pixels, 4 * (size_t)image->width * (size_t)image->height), NULL};
        if (!drw_image_upload(self->canvas, &codes, error))
            drw_texture_free(self->device, g_steal_pointer(&codes.texture));
        return codes.texture;
    }

    g_autoptr(imbuf_access) access = imbuf_access_new(image, space, error);
    g_autoptr(imbuf) halves = access ? imbuf_access_all(access, 4, IMBUF_HALF, error) : NULL;
    desc.format = GESSO_RGBA16F;
    return halves ? self->device->backend->texture_new(self->device, &desc, halves->pixels) : NULL;
}

drw_texture *engine_image(engine *self, const gesso_param *param, const setting *value, GError **error)
{
    const profile_spaces *spaces = &self->settings->spaces;
    const color_working *space = param->role == GESSO_ROLE_COLOR ? &spaces->materials : NULL;
    bool is_file = value->number < 0;
    g_autofree char *key = is_file ? g_strdup_printf("%d %s", space ? space->linear : -1, value->text)
                                   : g_strdup_printf("%s %d", param->name, (int)value->number);
    drw_texture *texture = g_hash_table_lookup(self->images, key);
    if (texture)
        return texture;

    g_autoptr(imbuf) image =
        is_file ? read_file(self, value->text, error) : paint(self, param, (uint32_t)value->number, error);
    texture = image ? upload(self, image, space, error) : NULL;
    if (texture)
        g_hash_table_insert(self->images, g_steal_pointer(&key), texture);
    else if (image && is_file)
        g_prefix_error(error, "%s: ", value->text);
    return texture;
}

drw_texture *engine_ramp(engine *self, const setting *value)
{
    enum { WIDTH = 1024 };
    g_autofree char *yaml = setting_yaml(value);
    g_autofree char *key = g_strconcat("ramp ", yaml, NULL);
    drw_texture *texture = g_hash_table_lookup(self->images, key);
    if (texture)
        return texture;
    float colors[WIDTH][4];
    uint16_t halves[WIDTH][4];
    setting_ramp(value, &self->settings->spaces.materials, 0, 1.0 / (WIDTH - 1), WIDTH, colors);
    halves_from_floats(*colors, *halves, sizeof halves / sizeof **halves);
    texture = self->device->backend->texture_new(self->device, &(drw_texture){GESSO_RGBA16F, WIDTH, 1}, halves);
    g_hash_table_insert(self->images, g_steal_pointer(&key), texture);
    return texture;
}

static const imbuf *world_file(engine *self, GError **error)
{
    digest key = digest_printf("world %s %s %d", self->world.source.text, self->settings->color_digest.text,
                               self->device ? self->device->max_texture_side : 0);
    if (!self->world.file)
        self->world.file = resource_find(self->files, key);
    imbuf *image = self->world.file ? NULL : read_world(self, error);
    if (image) {
        size_t size = (size_t)image->width * (size_t)image->height * imbuf_pixel_size(image);
        self->world.file = resource_add(self->files, key, (resource){image, size, (GDestroyNotify)imbuf_free});
    }
    return self->world.file ? self->world.file->value : NULL;
}

/* Only an edit can make the engine ask for the pixels again, so without edits the texture takes the file's place. */
drw_texture *engine_world_texture(engine *self, GError **error)
{
    const imbuf *image = self->world.texture ? NULL : world_file(self, error);
    if (!image)
        return self->world.texture;
    self->world.texture = upload(self, image, &self->settings->spaces.working, error);
    if (!self->world.texture)
        g_prefix_error(error, "%s: ", world_name(&self->prepared->world));
    if (!self->settings->expects_edits)
        resource_discard(g_steal_pointer(&self->world.file));
    return self->world.texture;
}

imbuf *engine_world_pixels(engine *self, GError **error)
{
    const imbuf *image = world_file(self, error);
    g_autoptr(imbuf_access) access = image ? imbuf_access_new(image, &self->settings->spaces.working, error) : NULL;
    return access ? imbuf_access_all(access, 3, IMBUF_FLOAT, error) : NULL;
}

static void forget_seen_world(engine *self)
{
    drw_texture_free(self->device, g_steal_pointer(&self->world.blurred));
    g_clear_pointer(&self->world.light, imbuf_free);
}

/* Returns `world.blur`, and drops what was made with another. */
static double update_blur(engine *self)
{
    double blur = self->settings->keys.world.blur.number;
    if (blur != self->world.blur)
        forget_seen_world(self);
    self->world.blur = blur;
    return blur;
}

static imbuf *blur_world(engine *self, GError **error)
{
    const imbuf *image = world_file(self, error);
    g_autoptr(imbuf_access) access = image ? imbuf_access_new(image, &self->settings->spaces.working, error) : NULL;
    return access ? imbuf_blur_panorama(access, self->world.blur * G_PI / 180, error) : NULL;
}

drw_texture *engine_seen_world_texture(engine *self, GError **error)
{
    if (update_blur(self) == 0)
        return engine_world_texture(self, error);
    g_autoptr(imbuf) blurred = self->world.blurred ? NULL : blur_world(self, error);
    if (blurred)
        self->world.blurred = upload(self, blurred, &self->settings->spaces.working, error);
    return self->world.blurred;
}

void engine_read_seen_world(engine *self, GError **error)
{
    double blur = update_blur(self);
    if (self->world.light)
        return;
    if (blur == 0) {
        self->world.light = engine_world_pixels(self, error);
        return;
    }
    g_autoptr(imbuf) blurred = blur_world(self, error);
    g_autoptr(imbuf_access) access = blurred ? imbuf_access_new(blurred, NULL, error) : NULL;
    self->world.light = access ? imbuf_access_all(access, 3, IMBUF_FLOAT, error) : NULL;
}

void engine_forget_world(engine *self)
{
    resource_release(self->world.file);
    drw_texture_free(self->device, self->world.texture);
    forget_seen_world(self);
    self->world = (world_image){0};
}
