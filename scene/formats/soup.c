#include "scene/formats/soup.h"

#include "base/file.h"
#include "colormgmt/srgb.h"
#include "scene/formats/text.h"

#define DEFAULT_GREY 0.6
#define DEFAULT_ROUGHNESS 0.6

void soup_list_grow(soup_list *self, size_t item_size)
{
    self->room = MAX(2 * self->room, 64);
    self->items = g_realloc_n(self->items, self->room, item_size);
}

soup soup_new(scene *target, const char *const *roots, bool names_only)
{
    soup self = {.scene = target,
                 .lookup = lookup_new(target->path, roots, &target->named),
                 .names_only = names_only,
                 .attributes = g_array_new(false, false, sizeof(scene_attribute)),
                 .nodes = g_array_new(false, false, sizeof(scene_node)),
                 .materials = g_array_new(false, false, sizeof(scene_material)),
                 .batches = g_array_new(false, false, sizeof(soup_batch)),
                 .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    soup_node(&self, file_stem(target->path), -1);
    soup_material(&self, g_strdup("default"));
    return self;
}

void soup_clear(soup *self)
{
    for (int list = 0; list < SOUP_LISTS; list++)
        g_free(self->lists[list].items);
    g_free(self->faces.items);
    g_free(self->corners.items);
    g_array_unref(self->attributes);
    g_array_unref(self->nodes);
    g_array_unref(self->materials);
    g_array_unref(self->batches);
    g_hash_table_unref(self->known);
    lookup_free(self->lookup);
}

/* Takes the key. If it is new, it gets the index `next`. */
static unsigned find_or_note(soup *self, char *key, unsigned next)
{
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(self->known, key));
    g_hash_table_insert(self->known, key, GUINT_TO_POINTER(known ? known : next + 1));
    return known ? known - 1 : next;
}

void soup_warn(soup *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = text_to_utf8(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    GPtrArray *warnings = self->scene->warnings;
    if (find_or_note(self, g_strconcat("warning ", text, NULL), warnings->len) == warnings->len)
        g_ptr_array_add(warnings, g_strconcat(self->scene->path, ": ", text, NULL));
}

static uint32_t add_floats(soup *self, int list, const double *values)
{
    float *item = soup_list_add(&self->lists[list], soup_widths[list] * sizeof(float));
    for (uint32_t i = 0; i < soup_widths[list]; i++)
        item[i] = list == SOUP_POSITION || isfinite((float)values[i]) ? (float)values[i] : 0;
    return (uint32_t)self->lists[list].count - 1;
}

/* The first vertex becomes the origin if it is far out, where a float's steps are a quarter of a thousandth or more. */
uint32_t soup_add_position(soup *self, const double position[3])
{
    const double far = 4096;
    vec3 point = vec3_from_doubles(position);
    if (!self->has_origin && isfinite(vec3_length(point))) {
        self->has_origin = true;
        self->origin = vec3_length(point) < far ? (vec3){0} : (vec3){round(point.x), round(point.y), round(point.z)};
    }
    point = vec3_sub(point, self->origin);
    return add_floats(self, SOUP_POSITION, (double[]){point.x, point.y, point.z});
}

uint32_t soup_add_uv(soup *self, const double uv[2])
{
    return add_floats(self, SOUP_UV, (double[]){uv[0], 1 - uv[1]});
}

uint32_t soup_add_normal(soup *self, const double normal[3])
{
    return add_floats(self, SOUP_NORMAL, normal);
}

/* Nearly all colours were bytes, and a table spares those the power function. */
static double decode_channel(double code)
{
    static double of_bytes[UINT8_MAX + 1];
    static gsize is_filled;
    if (g_once_init_enter(&is_filled)) {
        for (int i = 0; i <= UINT8_MAX; i++)
            of_bytes[i] = srgb_decode(i / (double)UINT8_MAX);
        g_once_init_leave(&is_filled, 1);
    }
    double steps = (code > 0 ? MIN(code, 1) : 0) * UINT8_MAX;
    int nearest = (int)(steps + 0.5);
    return fabs(steps - nearest) < 1e-3 ? of_bytes[nearest] : srgb_decode(steps / UINT8_MAX);
}

uint32_t soup_add_color(soup *self, const double color[3])
{
    return add_floats(self, SOUP_COLOR,
                      (double[]){decode_channel(color[0]), decode_channel(color[1]), decode_channel(color[2]), 1});
}

int soup_node(soup *self, char *name, int parent)
{
    g_autofree char *valid = text_to_utf8(name);
    unsigned index = find_or_note(self, g_strdup_printf("node %d %s", parent, valid), self->nodes->len);
    if (index < self->nodes->len)
        return (int)index;
    scene_node node = SCENE_EMPTY_NODE;
    node.name = scene_keep(self->scene, *valid ? g_steal_pointer(&valid) : g_strdup_printf("node%u", index));
    node.parent = parent;
    g_array_append_val(self->nodes, node);
    return (int)index;
}

int soup_material(soup *self, char *name)
{
    g_autofree char *valid = text_to_utf8(name);
    unsigned index =
        find_or_note(self, g_strconcat("material ", *valid ? valid : "default", NULL), self->materials->len);
    if (index < self->materials->len)
        return (int)index;
    scene_material material = scene_material_new(scene_keep(self->scene, g_steal_pointer(&valid)));
    material.two_sided = true;
    material.shares_matte = true;
    for (int c = 0; c < 3; c++)
        material.inputs[MATERIAL_BASE_COLOR].factor[c] = DEFAULT_GREY;
    material.inputs[MATERIAL_METALLIC].factor[0] = 0;
    material.inputs[MATERIAL_ROUGHNESS].factor[0] = DEFAULT_ROUGHNESS;
    g_array_append_val(self->materials, material);
    return (int)index;
}

uint32_t soup_batch_of(soup *self, int node, int material)
{
    unsigned index = find_or_note(self, g_strdup_printf("batch %d %d", node, material), self->batches->len);
    if (index == self->batches->len)
        g_array_append_vals(self->batches, &(soup_batch){node, material}, 1);
    return index;
}

int soup_add_texture(soup *self, const lookup_result *file, const char *written, int wrap, GError **error)
{
    scene *target = self->scene;
    if (file->status == LOOKUP_OUTSIDE && !self->names_only) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "the texture %s %s", written, file->problem);
        return -1;
    }
    const char *path = file->path, *problem = file->problem ? file->problem : lookup_check_texture(path);
    if (problem)
        soup_warn(self, "the texture %s %s", written, problem);
    if (path && lookup_check_texture(path))
        path = NULL;
    unsigned image =
        find_or_note(self, g_strconcat("image ", path ? path : written, NULL), (unsigned)target->image_count);
    if (image == target->image_count)
        scene_add_image(target, &(scene_image){.name = scene_keep(target, text_to_utf8(g_strdup(written))),
                                               .path = scene_keep(target, g_strdup(path))});
    return scene_add_texture(target, &(scene_texture){(int)image, .wrap_s = wrap, .wrap_t = wrap});
}
