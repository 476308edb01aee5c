/* Listing and extracting the mattes of an EXR. */
#include "base/process.h"
#include "framework/job/job.h"
#include "framework/plugin/abi.h"

#include "imbuf/cryptomatte.h"

uint32_t gesso_matte_id(const char *name)
{
    return cryptomatte_id(name);
}

typedef struct {
    GPtrArray *layers;
    const cryptomatte_layer *layer;
    GHashTable *ids; /* NULL if nothing was to be picked. */
} selection;

static void selection_clear(selection *self)
{
    g_clear_pointer(&self->layers, g_ptr_array_unref);
    g_clear_pointer(&self->ids, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(selection, selection_clear)

static bool pick_pixel(selection *self, const layered_image *image, const int32_t pixel[2], GError **error)
{
    int64_t x = (int64_t)pixel[0] + image->frame.x0 - image->region.x0,
            y = (int64_t)pixel[1] + image->frame.y0 - image->region.y0;
    uint32_t id;
    if (x < 0 || y < 0 || x >= rect_width(image->region) || y >= rect_height(image->region))
        return FAIL(error, GESSO_ERROR_INVALID, "it has no pixel %d,%d", pixel[0], pixel[1]);
    for (size_t rank = 0; rank < self->layer->planes->len / 2; rank++)
        if (cryptomatte_at(self->layer, rank, (size_t)(y * rect_width(image->region) + x), &id) > 0 && id)
            return g_hash_table_add(self->ids, GUINT_TO_POINTER(id)), true;
    return FAIL(error, GESSO_ERROR_INVALID, "pixel %d,%d shows nothing of %s", pixel[0], pixel[1], self->layer->name);
}

static bool pick(selection *self, const layered_image *image, const char *path, const gesso_matte_desc *desc,
                 GError **error)
{
    const char *const none[] = {NULL}, *const *patterns = desc->patterns ? desc->patterns : none;
    self->layers = cryptomatte_layers(image, desc->layer, error);
    self->layer = self->layers ? self->layers->pdata[0] : NULL;
    if (self->layers && (*patterns || desc->pixel_count))
        self->layer = cryptomatte_match(self->layers, patterns, self->ids = g_hash_table_new(NULL, NULL), error);
    for (size_t i = 0; self->layer && i < desc->pixel_count; i++)
        if (!pick_pixel(self, image, desc->pixels[i], error))
            self->layer = NULL;
    if (!self->layer)
        g_prefix_error(error, "%s: ", path);
    return self->layer != NULL;
}

static json_t *matte_json(const char *name, uint32_t id)
{
    return json_pack("{ss? so}", "name", name, "id", json_sprintf("%08x", id));
}

/* An id that was picked by its pixel may have no name. */
static json_t *layer_json(const cryptomatte_layer *layer, GHashTable *ids, bool by_pixel)
{
    json_t *names = json_array(), *value;
    const char *name;
    json_object_foreach (layer->manifest, name, value) {
        uint32_t id = cryptomatte_listed_id(value);
        if (!ids || g_hash_table_remove(ids, GUINT_TO_POINTER(id)) +
                        g_hash_table_remove(ids, GUINT_TO_POINTER(cryptomatte_id(name))))
            json_array_append_new(names, matte_json(name, id));
    }
    g_autoptr(GList) unnamed = by_pixel ? g_hash_table_get_keys(ids) : NULL;
    for (const GList *id = unnamed; id; id = id->next)
        json_array_append_new(names, matte_json(NULL, GPOINTER_TO_UINT(id->data)));
    return json_pack("{so si so}", "name", json_text(layer->name), "ranks", layer->planes->len / 2, "mattes", names);
}

char *gesso_mattes_json(gesso_context *context, const char *path, const gesso_matte_desc *given)
{
    GError **error = context_error(context);
    if (!process_check_threads(error))
        return NULL;
    gesso_matte_desc desc;
    abi_read(ABI_MATTE, context->desc.abi_version, given, 0, &desc);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(layered_image) image =
        image_file_read(path, &(image_read_options){.with_layers = true, .warnings = warnings}, error);
    g_auto(selection) picked = {0};
    if (!image || !context_warn_all(context, warnings, error) || !pick(&picked, image, path, &desc, error))
        return NULL;
    json_t *layers = json_array();
    for (unsigned i = 0; i < picked.layers->len; i++)
        if (!picked.ids || picked.layers->pdata[i] == picked.layer)
            json_array_append_new(layers, layer_json(picked.layers->pdata[i], picked.ids, desc.pixel_count));
    return json_finish(layers);
}

typedef struct {
    job work;
    gesso_matte_desc desc;
} extraction;

static layered_image *extract(void *user, const job_picture *picture, GError **error)
{
    const extraction *self = user;
    g_autofree char *path = job_input_path(&self->work, picture->input, picture->frame);
    g_autoptr(layered_image) image = job_read(&self->work, path, (image_read_options){.with_layers = true}, error),
                             result = layered_new();
    g_auto(selection) picked = {0};
    if (!image || !pick(&picked, image, path, &self->desc, error) ||
        !layered_set_color(result, cryptomatte_extract(picked.layer, picked.ids, error)))
        return NULL;
    for (size_t i = 0; picked.ids && i < (size_t)result->color->width * (size_t)result->color->height; i++)
        ((float *)result->color->pixels)[4 * i + 3] = 1;
    result->has_alpha = !picked.ids;
    result->region = image->region;
    result->frame = image->frame;
    result->pixel_aspect = image->pixel_aspect;
    return g_steal_pointer(&result);
}

/* All that it picks, as one text. The caller frees it. */
static char *describe_choice(const gesso_matte_desc *desc)
{
    GString *text = g_string_new(desc->layer);
    for (const char *const *pattern = desc->patterns; pattern && *pattern; pattern++)
        g_string_append_printf(text, "\n%s", *pattern);
    for (size_t i = 0; i < desc->pixel_count; i++)
        g_string_append_printf(text, "\t%d,%d", desc->pixels[i][0], desc->pixels[i][1]);
    return g_string_free(text, false);
}

bool gesso_matte(const gesso_profile *profile, const gesso_job *given, const gesso_matte_desc *desc)
{
    GError **error = context_error(profile->context);
    extraction self = {0};
    abi_read(ABI_MATTE, profile->context->desc.abi_version, desc, 0, &self.desc);
    bool fine = job_init(&self.work, JOB_MATTE, profile, given, error);
    for (unsigned i = 0; fine && i < self.work.destinations->len; i++) {
        destination *target = self.work.destinations->pdata[i];
        target->options.is_matte = self.desc.pixel_count || (self.desc.patterns && *self.desc.patterns);
        if (!target->options.is_matte)
            continue;
        color_display_clear(&target->display);
        fine = color_display_finish(&target->display, &(color_display_desc){.view = COLOR_VIEW_RAW},
                                    &self.work.settings->spaces.working, error);
    }
    g_autofree char *choice = describe_choice(&self.desc);
    job_source source = {.list_files = job_list_input_image, .make = extract, .user = &self, .options = choice};
    fine = fine && job_run(&self.work, &source, error);
    job_clear(&self.work);
    return fine;
}
