/* A builder's images and materials. */
#include "framework/builder/builder.h"

#include "base/file.h"
#include "framework/material/edits.h"
#include "framework/profile/nearest.h"

#include <string.h>

uint32_t builder_add_image(scene_builder *self, const gesso_image_desc *desc, GError **error)
{
    if (!desc->path == !(desc->data && desc->size))
        return FAIL(error, GESSO_ERROR_USAGE, "an image needs either a path or data");
    if (desc->path && !file_check(desc->path, UINT32_MAX, error))
        return 0;
    builder_item *item = builder_item_new();
    scene_image *image = &item->image;
    image->stamp = scene_new_stamp();
    image->name = scene_keep(item->storage, desc->name ? g_strdup(desc->name)
                                                       : g_strdup_printf("image%u", self->last_handles[ITEM_IMAGE]));
    if (desc->path) {
        image->path = scene_keep(item->storage, g_canonicalize_filename(desc->path, NULL));
    } else {
        image->data = scene_keep(item->storage, g_memdup2(desc->data, desc->size));
        image->size = desc->size;
        item->storage->size = desc->size;
    }
    return builder_keep_item(self, ITEM_IMAGE, item);
}

int builder_use_image(scene_builder *self, uint32_t handle)
{
    builder_item *item = builder_find_item(self, ITEM_IMAGE, handle);
    if (item && item->index < 0) {
        item->index = scene_add_image(self->scene, &item->image);
        builder_share_storage(self, item);
    }
    return item ? item->index : -1;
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

static bool find_input(const char *name, surface_input *found, GError **error)
{
    const char *names[SURFACE_INPUTS + 1] = {0};
    *found = SURFACE_INPUTS;
    for (surface_input i = 0; i < SURFACE_INPUTS; i++) {
        names[i] = surface_inputs[i].name;
        if (strcmp(names[i], name) == 0)
            *found = i;
    }
    if (*found == SURFACE_INPUTS)
        return FAIL(error, GESSO_ERROR_USAGE, "a material has no input '%s'; the nearest is '%s'", name,
                    nearest_name(name, names));
    return *found != SURFACE_ANISOTROPY_DIRECTION ||
           FAIL(error, GESSO_ERROR_USAGE,
                "only a graph has 'anisotropy_direction'; use 'anisotropy_rotation', or an image of 'anisotropy'");
}

static bool check_input(const scene_builder *self, const gesso_surface_input *given, GError **error)
{
    double sum = fabs(given->uv_rotation);
    for (int i = 0; i < 3; i++)
        sum += fabs(given->value[i]) + fabs(given->gain[i]) + fabs(given->bias[i]);
    for (int i = 0; i < 2; i++)
        sum += fabs(given->uv_offset[i]) + fabs(given->uv_scale[i]);
    if (!builder_check_handle(self, ITEM_IMAGE, given->image, NULL) || given->uv_set > MATERIAL_LAST_UV_SET ||
        !isfinite((float)sum))
        return FAIL(error, GESSO_ERROR_USAGE, "input '%s' needs finite values, and an image and a UV set that exist",
                    given->name);
    if ((unsigned)given->channel > GESSO_COLOR_CHANNELS || (unsigned)given->encoding > GESSO_RAW_ENCODING ||
        (unsigned)given->wrap[0] > GESSO_WRAP_BLACK || (unsigned)given->wrap[1] > GESSO_WRAP_BLACK)
        return FAIL(error, GESSO_ERROR_USAGE, "input '%s' has a channel, an encoding or a wrap that doesn't exist",
                    given->name);
    return check_range(given, error);
}

static void set_texture(builder_item *item, material_input_kind kind, const gesso_surface_input *given)
{
    static const int wraps[] = {SCENE_REPEAT, SCENE_CLAMP, SCENE_MIRROR, SCENE_BLACK_BORDER};
    item->textures[kind] =
        (scene_texture){(int)given->image, .wrap_s = wraps[given->wrap[0]], .wrap_t = wraps[given->wrap[1]]};
    material_input *input = &item->material.inputs[kind];
    input->texture = given->image ? (int)kind : -1;
    input->uv_set = (int)given->uv_set;
    input->channel = given->channel;
    input->encoding = given->encoding;
    input->uv_rotation = given->uv_rotation * G_PI / 180;
    memcpy(input->uv_offset, given->uv_offset, sizeof input->uv_offset);
    if (given->uv_scale[0] != 0 || given->uv_scale[1] != 0)
        memcpy(input->uv_scale, given->uv_scale, sizeof input->uv_scale);
    for (int c = 0; c < 3; c++) {
        input->gain[c] = (float)given->gain[c];
        input->bias[c] = (float)given->bias[c];
        input->is_remapped |= given->gain[c] != 0 || given->bias[c] != 0;
    }
}

static bool set_input(const scene_builder *self, builder_item *item, const gesso_surface_input *given, GError **error)
{
    surface_input which;
    if (!find_input(given->name, &which, error) || !check_input(self, given, error))
        return false;
    scene_material *material = &item->material;
    material_input_kind kind = which == SURFACE_ALPHA ? MATERIAL_OPACITY : material_input_of(which);
    set_texture(item, kind, given);
    if (which == SURFACE_ALPHA) {
        material->inputs[MATERIAL_BASE_COLOR].factor[3] = given->value[0];
        material->alpha = MATERIAL_BLEND;
    } else if (which == SURFACE_ANISOTROPY_ROTATION) {
        material->inputs[kind].factor[0] = given->value[0] * G_PI / 180;
    } else {
        memcpy(material->inputs[kind].factor, given->value, sizeof given->value);
    }
    return true;
}

uint32_t builder_add_material(scene_builder *self, const gesso_material_desc *desc, GError **error)
{
    if (!desc->name || !*desc->name || !g_utf8_validate(desc->name, -1, NULL))
        return FAIL(error, GESSO_ERROR_USAGE, "a material needs a name, in UTF-8");
    if (!(desc->alpha_cutoff >= 0 && desc->alpha_cutoff <= 1))
        return FAIL(error, GESSO_ERROR_USAGE, "alpha_cutoff must be from 0 to 1, not %.10g", desc->alpha_cutoff);
    g_autoptr(builder_item) item = builder_item_new();
    scene_material *material = &item->material;
    *material = plain_material(scene_keep(item->storage, g_strdup(desc->name)));
    for (const gesso_surface_input *input = desc->inputs; input && input->name; input++)
        if (!set_input(self, item, input, error))
            return 0;
    if (desc->alpha_cutoff > 0) {
        material->alpha = MATERIAL_MASK;
        material->alpha_cutoff = desc->alpha_cutoff;
    }
    material->two_sided = !desc->one_sided;
    material->unlit = desc->unlit;
    material->shares_matte = desc->shares_matte;
    return builder_keep_item(self, ITEM_MATERIAL, g_steal_pointer(&item));
}

static int add_to_scene(scene_builder *self, const builder_item *item)
{
    scene_material material = item->material;
    for (material_input *input = material.inputs; input < material.inputs + MATERIAL_INPUTS; input++) {
        if (input->texture < 0)
            continue;
        scene_texture texture = item->textures[input->texture];
        texture.image = builder_use_image(self, (uint32_t)texture.image);
        input->texture = scene_add_texture(self->scene, &texture);
    }
    builder_share_storage(self, item);
    return scene_add_material(self->scene, &material);
}

int builder_use_material(scene_builder *self, uint32_t handle)
{
    builder_item *item = builder_find_item(self, ITEM_MATERIAL, handle);
    if (item && item->index < 0)
        item->index = add_to_scene(self, item);
    if (item)
        return item->index;
    if (self->plain_material < 0) {
        scene_material plain = plain_material("plain");
        self->plain_material = scene_add_material(self->scene, &plain);
    }
    return self->plain_material;
}
