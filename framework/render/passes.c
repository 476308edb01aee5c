#include "framework/render/passes.h"
#include "framework/prepare/upload.h"

#include "base/parallel.h"
#include "colormgmt/srgb.h"
#include "drw/mattes.h"
#include "imbuf/cryptomatte.h"
#include "imbuf/image_options.h"

#include <string.h>

const char *const matte_layer_names[] = {"CryptoObject", "CryptoMaterial", "CryptoAsset"};

static const struct {
    imbuf_type type;
    const char *channels[5];
} layouts[HOST_PASSES] = {
    [PASS_DEPTH] = {IMBUF_FLOAT, {"Z"}},
    [PASS_DISTANCE] = {IMBUF_FLOAT, {"distance.Z"}},
    [PASS_NORMAL] = {IMBUF_HALF, {"normal.X", "normal.Y", "normal.Z"}},
    [PASS_CAMERA_NORMAL] = {IMBUF_HALF, {"camera_normal.X", "camera_normal.Y", "camera_normal.Z"}},
    [PASS_POSITION] = {IMBUF_FLOAT, {"position.X", "position.Y", "position.Z"}},
    [PASS_UV] = {IMBUF_FLOAT, {"uv.U", "uv.V"}},
    [PASS_MOTION] = {IMBUF_FLOAT, {"motion.X", "motion.Y", "motion.Z", "motion.W"}},
    [PASS_OBJECT_INDEX] = {IMBUF_UINT, {"object_index.X"}},
};

static imbuf *new_pixels(const pass_request *self, size_t channels, imbuf_type type, GError **error)
{
    return imbuf_new(rect_width(self->region), rect_height(self->region), (int)channels, type, error);
}

static imbuf *add_layer(const pass_request *self, int pass, GError **error)
{
    imbuf *pixels = new_pixels(self, g_strv_length((char **)layouts[pass].channels), layouts[pass].type, error);
    return layered_add(self->picture, pass_names[pass], layouts[pass].channels, pixels) ? pixels : NULL;
}

typedef struct {
    const pass_request *request;
    const drw_points *points;
    int pass;
    imbuf *pixels;
    drw_view view; /* In the world. */
} filling;

static void evaluate(const filling *self, size_t index, float *values)
{
    const pass_request *request = self->request;
    const drw_camera *camera = &request->shot->camera;
    vec3 position = vec3_from_floats(self->points->positions[index].position),
         normal = vec3_from_floats(self->points->normals[index].normal);
    if (self->pass == PASS_DISTANCE) {
        values[0] = (float)(camera->perspective ? vec3_length(position) : -vec3_dot(position, camera->pose.z));
    } else if (self->pass == PASS_UV) {
        memcpy(values, self->points->uvs[index].uv, sizeof(float[2]));
    } else if (self->pass == PASS_MOTION) {
        motion_to(request->next, request->prepared, &self->view, self->points, index, values);
        motion_to(request->previous, request->prepared, &self->view, self->points, index, values + 2);
    } else {
        vec3_to_floats(self->pass == PASS_POSITION ? vec3_add(position, camera->pose.origin)
                       : self->pass == PASS_NORMAL ? normal
                                                   : affine_pull_back(&camera->pose, normal),
                       values);
    }
}

static void fill_rows(void *data, size_t first, size_t end)
{
    const filling *self = data;
    size_t width = (size_t)self->pixels->width, channels = (size_t)self->pixels->channels;
    g_autofree float *row = g_new(float, width *channels);
    for (size_t y = first; y < end; y++) {
        memset(row, 0, width * channels * sizeof *row);
        for (size_t x = 0; x < width; x++) {
            uint32_t instance = self->points->normals[y * width + x].instance;
            if (self->pass == PASS_OBJECT_INDEX)
                ((uint32_t *)self->pixels->pixels)[y * width + x] =
                    instance ? self->request->prepared->instances[instance - 1].object + 1 : 0;
            else if (instance)
                evaluate(self, y * width + x, row + x * channels);
            else if (self->pass == PASS_DISTANCE)
                row[x] = DRW_FAR;
        }
        if (self->pass != PASS_OBJECT_INDEX)
            imbuf_write_row(self->pixels, (int)y, row);
    }
}

bool passes_want_data(const pass_set *wanted)
{
    return pass_set_has_host(wanted, PASS_DEPTH) || pass_set_needs_points(wanted);
}

bool passes_read_data(const pass_request *self, GError **error)
{
    drw_canvas *canvas = self->canvas;
    bool mapped = self->prepared->settings->engine_flags & GESSO_ENGINE_MATERIALS &&
                  (pass_set_has_host(self->wanted, PASS_NORMAL) || pass_set_has_host(self->wanted, PASS_CAMERA_NORMAL));
    if (mapped && !self->film && !prepared_upload_images(self->prepared, canvas, error))
        return false;
    g_auto(drw_points) points = {0};
    if (pass_set_needs_points(self->wanted) &&
        !(self->film ? film_find_points(self->film, self->prepared, self->shot, self->region, &points, error)
                     : drw_find_points(canvas, self->region, mapped, &points, error)))
        return false;
    for (int pass = PASS_DEPTH; pass < HOST_PASSES; pass++) {
        if (!pass_set_has_host(self->wanted, pass))
            continue;
        imbuf *pixels = add_layer(self, pass, error);
        if (!pixels)
            return false;
        if (pass == PASS_DEPTH && self->film)
            film_read_depths(self->film, self->region, pixels->pixels);
        else if (pass == PASS_DEPTH)
            canvas->device->backend->texture_read(canvas->device, canvas->gathered.colors[DRW_PREPASS], 0, self->region,
                                                  GESSO_R32F, pixels->pixels);
        else
            parallel_for((size_t)pixels->height, imbuf_grain(pixels), fill_rows,
                         &(filling){self, &points, pass, pixels,
                                    drw_view_new(&self->shot->camera, self->desc->width, self->desc->height)});
    }
    return true;
}

static void copy_ranks(void *data, size_t first, size_t end)
{
    const filling *self = data;
    const pass_request *request = self->request;
    const film *sums = request->film;
    size_t ranks = (size_t)request->desc->matte_ranks;
    for (int y = request->region.y0 + (int)first; y < request->region.y0 + (int)end; y++) {
        drw_rank *out = imbuf_row(self->pixels, y - request->region.y0);
        for (int x = request->region.x0; x < request->region.x1; x++) {
            size_t at = (size_t)y * (size_t)request->desc->width + (size_t)x;
            const drw_rank *list = sums ? sums->mattes[self->pass] + at * sums->capacity
                                        : drw_mattes_at(request->canvas->mattes, self->pass, x, y);
            float whole = sums && sums->weights[at] > 0 ? sums->weights[at] : 1;
            for (size_t rank = 0; rank < ranks + ranks % 2; rank++)
                *out++ = rank < ranks ? (drw_rank){list[rank].id, list[rank].coverage / whole} : (drw_rank){0};
        }
    }
}

static bool read_mattes(const pass_request *self, int layer, GError **error)
{
    imbuf *pixels = new_pixels(self, ((size_t)self->desc->matte_ranks + 1) / 2 * 4, IMBUF_FLOAT, error);
    if (pixels)
        parallel_for((size_t)pixels->height, imbuf_grain(pixels), copy_ranks, &(filling){self, NULL, layer, pixels});
    return cryptomatte_add(self->picture, pass_names[layer], matte_layer_names[layer], self->prepared->manifests[layer],
                           pixels);
}

/* The first channels of a texture. */
static imbuf *read_attachment(const pass_request *self, drw_texture *texture, size_t count, GError **error)
{
    imbuf_type type = drw_format_is_single(texture->format) ? IMBUF_FLOAT : IMBUF_HALF;
    g_autoptr(imbuf) all = new_pixels(self, drw_format_size(texture->format) / imbuf_sample_size(type), type, error);
    imbuf *pixels = all ? new_pixels(self, count, type, error) : NULL;
    if (!pixels)
        return NULL;
    self->canvas->device->backend->texture_read(self->canvas->device, texture, 0, self->region, texture->format,
                                                all->pixels);
    size_t from = imbuf_pixel_size(all), to = imbuf_pixel_size(pixels);
    for (size_t i = 0; i < (size_t)all->width * (size_t)all->height; i++)
        memcpy((char *)pixels->pixels + i * to, (const char *)all->pixels + i * from, to);
    return pixels;
}

static bool read_engine_pass(const pass_request *self, size_t index, GError **error)
{
    const gesso_pass_desc *pass = &self->plugin->engine.passes[index];
    size_t count = strlen(pass->channels);
    g_auto(GStrv) channels = g_new0(char *, count + 1);
    for (size_t c = 0; c < count; c++)
        channels[c] = g_strdup_printf("%s.%c", pass->name, pass->channels[c]);
    imbuf *pixels = self->film ? new_pixels(self, count, IMBUF_HALF, error)
                               : read_attachment(self, engine_pass(self->engine, index), count, error);
    if (pixels && self->film)
        film_develop(self->film, (const float(*)[4])self->film->passes[index], self->region, pixels);
    return layered_add(self->picture, pass->name, (const char *const *)channels, pixels);
}

bool passes_read_averaged(const pass_request *self, GError **error)
{
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++)
        if (pass_set_has_host(self->wanted, layer) && !read_mattes(self, layer, error))
            return false;
    for (size_t i = 0; i < self->plugin->pass_count; i++)
        if (pass_set_has(self->wanted, self->plugin->engine.passes[i].name) && !read_engine_pass(self, i, error))
            return false;
    return true;
}

void passes_keep_only(layered_image *picture, const pass_set *kept)
{
    for (int pass = 0; pass < HOST_PASSES; pass++) {
        const image_layer *layer = layered_find(picture, pass_names[pass]);
        if (!layer || pass_set_has_host(kept, pass))
            continue;
        g_ptr_array_remove(picture->layers, (void *)layer);
        if (pass < DRW_MATTE_LAYERS)
            cryptomatte_remove_metadata(picture, matte_layer_names[pass]);
    }
}

void passes_preview_mattes(const drw_canvas *canvas, int layer, rect region, uint8_t *pixels)
{
    for (int y = region.y0; y < region.y1; y++) {
        for (int x = region.x0; x < region.x1; x++, pixels += 4) {
            const drw_rank *list = drw_mattes_at(canvas->mattes, layer, x, y);
            float sum[4] = {0}, color[4] = {0, 0, 0, 1};
            for (int rank = 0; rank < canvas->desc.matte_ranks && list[rank].coverage > 0; rank++) {
                cryptomatte_color(list[rank].id, color);
                for (int c = 0; c < 4; c++)
                    sum[c] += color[c] * list[rank].coverage;
            }
            color_unpremultiply(&sum, 1);
            srgb_encode_bytes(sum, pixels, 3);
            pixels[3] = (uint8_t)lroundf(255 * MIN(sum[3], 1));
        }
    }
}

/* OpenEXR's matrices take a row on their left. */
static void set_matrix(layered_image *picture, const char *name, const drw_plane columns[4])
{
    double numbers[16];
    for (int i = 0; i < 4; i++) {
        const drw_plane *column = &columns[i];
        numbers[i] = column->normal.x;
        numbers[4 + i] = column->normal.y;
        numbers[8 + i] = column->normal.z;
        numbers[12 + i] = column->offset;
    }
    layered_set_numbers(picture, name, numbers, 16);
}

void passes_describe_camera(const drw_shot *shot, const drw_canvas_desc *canvas, layered_image *picture)
{
    const drw_camera *camera = &shot->camera;
    const vec3 axes[] = {camera->pose.x, camera->pose.y, vec3_scale(camera->pose.z, -1)};
    drw_plane to_camera[4] = {[3].offset = 1};
    for (int i = 0; i < 3; i++)
        to_camera[i] = (drw_plane){axes[i], -vec3_dot(axes[i], camera->pose.origin)};
    set_matrix(picture, "worldToCamera", to_camera);

    drw_view view = drw_view_new(camera, canvas->width, canvas->height);
    rect frame = canvas->frame;
    double width = rect_width(frame), height = rect_height(frame);
    set_matrix(picture, "worldToNDC",
               (drw_plane[]){drw_plane_mix(view.x, 1 / width, view.w, -frame.x0 / width),
                             drw_plane_mix(view.y, 1 / height, view.w, -frame.y0 / height),
                             drw_plane_mix(view.w, 1, view.z, -1), view.w});

    double fx = canvas->width / (camera->right - camera->left), fy = canvas->height / (camera->top - camera->bottom);
    if (camera->perspective)
        layered_set_numbers(picture, FOCAL_LENGTH_ATTRIBUTE, &shot->focal_length, 1);
    if (camera->perspective)
        layered_set_numbers(
            picture, "intrinsics",
            (double[]){fx, 0, -camera->left * fx - frame.x0 - 0.5, 0, fy, camera->top * fy - frame.y0 - 0.5, 0, 0, 1},
            9);
}
