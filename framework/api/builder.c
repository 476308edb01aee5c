/*
 * The functions of <gesso/builder.h> that make and free a builder, and add images and materials to it. Each copies the
 * caller's description into today's layout, checks it, and appends the result to the builder's scene. A handle is an
 * index plus 1, so 0 can mean a failure. builder_geometry.c and builder_objects.c have the other functions.
 */
#include "framework/api/builder.h"

#include "base/file.h"
#include "framework/prepare/material_edits.h"
#include "framework/profile/nearest.h"

#include <string.h>

bool api_read_struct(const gesso_context *context, abi_struct kind, const void *given, void *out, GError **error)
{
    if (!given || context->desc.abi_version < 2)
        return FAIL(error, GESSO_ERROR_USAGE, "this call needs a description, and a context of version 2 or later");
    abi_read(kind, context->desc.abi_version, given, 0, out);
    return true;
}

bool api_read_transform(const double *rows, const char *name, affine *transform, GError **error)
{
    const double *m = rows;
    for (int i = 0; m && i < 12; i++)
        if (!isfinite(m[i]))
            return FAIL(error, GESSO_ERROR_USAGE, "the transform of '%s' is not finite", name);
    *transform = m ? (affine){{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}}
                   : AFFINE_IDENTITY;
    return true;
}

gesso_builder *gesso_builder_new(gesso_context *context)
{
    gesso_builder *self = g_new(gesso_builder, 1);
    *self = (gesso_builder){context,
                            scene_new("the built scene"),
                            g_array_new(false, false, sizeof(scene_primitive)),
                            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                            g_array_new(false, false, sizeof(int)),
                            .plain_material = -1};
    return self;
}

void gesso_builder_free(gesso_builder *self)
{
    if (!self)
        return;
    scene_unref(self->scene);
    g_array_unref(self->primitives);
    g_hash_table_unref(self->meshes);
    g_array_unref(self->materials);
    g_free(self);
}

/* A parent is always an earlier object, so there is no cycle for scene_finish to find. */
void builder_finish(gesso_builder *self)
{
    if (!self->is_finished)
        scene_finish(self->scene, NULL);
    self->is_finished = true;
}

bool builder_read(const gesso_builder *self, abi_struct kind, const void *given, void *out, GError **error)
{
    if (self->is_finished)
        return FAIL(error, GESSO_ERROR_USAGE, "the builder has been added to a renderer, and takes no more");
    return api_read_struct(self->context, kind, given, out, error);
}

bool builder_check_times(const double *times, uint32_t count, GError **error)
{
    for (uint32_t i = 0; i < count; i++)
        if (!times || !isfinite(times[i]) || (i > 0 && times[i] <= times[i - 1]))
            return FAIL(error, GESSO_ERROR_USAGE, "times must be finite, and rise");
    return true;
}

void builder_extend_animation(gesso_builder *self, double time)
{
    self->scene->sampled_end = MAX(self->scene->sampled_end, time);
}

/* Each image has one texture, of the same index. */
uint32_t gesso_builder_image(gesso_builder *self, const gesso_image_desc *given)
{
    GError **error = context_error(self->context);
    gesso_image_desc desc;
    if (!builder_read(self, ABI_BUILT_IMAGE, given, &desc, error))
        return 0;
    if (!desc.path == !(desc.data && desc.size))
        return FAIL(error, GESSO_ERROR_USAGE, "an image needs either a path or data");
    if (desc.path && !file_check(desc.path, UINT32_MAX, error))
        return 0;
    scene *built = self->scene;
    scene_image image = {.name = scene_keep(built, g_strdup_printf("image%zu", built->image_count))};
    if (desc.path) {
        image.path = scene_keep(built, g_canonicalize_filename(desc.path, NULL));
    } else {
        image.data = scene_keep(built, g_memdup2(desc.data, desc.size));
        image.size = desc.size;
    }
    scene_texture texture = {.image = scene_add_image(built, &image)};
    return (uint32_t)scene_add_texture(built, &texture) + 1;
}

/* A two-sided material with the principled surface's defaults. glTF's own would make it a rough metal. */
static scene_material plain_material(const char *name)
{
    scene_material material = scene_material_new(name);
    material.two_sided = true;
    for (int c = 0; c < 3; c++)
        material.inputs[MATERIAL_BASE_COLOR].factor[c] = surface_inputs[SURFACE_BASE_COLOR].initial;
    material.inputs[MATERIAL_METALLIC].factor[0] = surface_inputs[SURFACE_METALLIC].initial;
    material.inputs[MATERIAL_ROUGHNESS].factor[0] = surface_inputs[SURFACE_ROUGHNESS].initial;
    return material;
}

/* An input has the range of the profile's key of the same name. */
static bool check_range(const gesso_surface_input *given, GError **error)
{
    const setting_spec *spec = rule_key_specs;
    while (strcmp(spec->name, given->name) != 0)
        spec++;
    int count = spec->kind == SETTING_COLOR ? 3 : 1;
    for (int i = 0; i < count; i++)
        if (given->value[i] < spec->min || given->value[i] > spec->max)
            return FAIL(error, GESSO_ERROR_USAGE, "input '%s' must be from %.10g to %.10g, not %.10g", given->name,
                        spec->min, spec->max, given->value[i]);
    return true;
}

static bool set_input(const gesso_builder *self, scene_material *material, const gesso_surface_input *given,
                      GError **error)
{
    const char *names[SURFACE_INPUTS + 1] = {0};
    surface_input which = SURFACE_INPUTS;
    for (surface_input i = 0; i < SURFACE_INPUTS; i++) {
        names[i] = surface_inputs[i].name;
        if (strcmp(names[i], given->name) == 0)
            which = i;
    }
    if (which == SURFACE_INPUTS)
        return FAIL(error, GESSO_ERROR_USAGE, "a material has no input '%s'; the nearest is '%s'", given->name,
                    nearest_name(given->name, names));
    if (which == SURFACE_ANISOTROPY_DIRECTION)
        return FAIL(error, GESSO_ERROR_USAGE,
                    "only a graph has 'anisotropy_direction'; use 'anisotropy_rotation', or an image of 'anisotropy'");
    if (given->image > self->scene->texture_count || given->uv_set > MATERIAL_LAST_UV_SET ||
        !isfinite((float)(fabs(given->value[0]) + fabs(given->value[1]) + fabs(given->value[2]))))
        return FAIL(error, GESSO_ERROR_USAGE, "input '%s' needs finite values, and an image and a UV set that exist",
                    given->name);
    if (!check_range(given, error))
        return false;
    if (which == SURFACE_ALPHA) {
        material->inputs[MATERIAL_BASE_COLOR].factor[3] = given->value[0];
        material->alpha = MATERIAL_BLEND;
        return true;
    }
    material_input *input = &material->inputs[material_input_of(which)];
    memcpy(input->factor, given->value, sizeof given->value);
    if (which == SURFACE_ANISOTROPY_ROTATION)
        input->factor[0] *= G_PI / 180;
    input->texture = (int)given->image - 1;
    input->uv_set = (int)given->uv_set;
    return true;
}

uint32_t gesso_builder_material(gesso_builder *self, const gesso_material_desc *given)
{
    GError **error = context_error(self->context);
    gesso_material_desc desc;
    if (!builder_read(self, ABI_BUILT_MATERIAL, given, &desc, error))
        return 0;
    if (!desc.name || !*desc.name || !g_utf8_validate(desc.name, -1, NULL))
        return FAIL(error, GESSO_ERROR_USAGE, "a material needs a name, in UTF-8");
    if (!(desc.alpha_cutoff >= 0 && desc.alpha_cutoff <= 1))
        return FAIL(error, GESSO_ERROR_USAGE, "alpha_cutoff must be from 0 to 1, not %.10g", desc.alpha_cutoff);
    scene_material material = plain_material(scene_keep(self->scene, g_strdup(desc.name)));
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    size_t count;
    const gesso_surface_input *inputs =
        abi_read_array(ABI_BUILT_INPUT, self->context->desc.abi_version, desc.inputs, &count, memory);
    for (size_t i = 0; i < count; i++)
        if (!set_input(self, &material, &inputs[i], error))
            return 0;
    if (desc.alpha_cutoff > 0) {
        material.alpha = MATERIAL_MASK;
        material.alpha_cutoff = desc.alpha_cutoff;
    }
    material.two_sided = !desc.one_sided;
    material.unlit = desc.unlit;
    int index = scene_add_material(self->scene, &material);
    g_array_append_val(self->materials, index);
    return self->materials->len;
}

int builder_find_material(gesso_builder *self, uint32_t handle, GError **error)
{
    if (handle > self->materials->len) {
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "there is no material %u", handle);
        return -1;
    }
    if (handle > 0)
        return g_array_index(self->materials, int, handle - 1);
    scene_material plain = plain_material("plain");
    if (self->plain_material < 0)
        self->plain_material = scene_add_material(self->scene, &plain);
    return self->plain_material;
}
