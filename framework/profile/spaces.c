#include "framework/profile/spaces.h"

#include "base/file.h"
#include "framework/profile/tree.h"

#include <string.h>

typedef struct {
    const tree *node; /* Its key is the pattern. */
    color_space space;
} input_rule;

static void clear_rule(void *rule)
{
    color_space_clear(&((input_rule *)rule)->space);
}

static bool names_icc_file(const char *text)
{
    return file_name_matches("*.icc", text) || file_name_matches("*.icm", text);
}

/* Reads a rule's value: an ICC file, srgb, linear, data, or the name of an OpenColorIO colour space. */
static bool read_space(const profile_spaces *self, const char *key, tree *node, color_space *space, GError **error)
{
    setting value;
    bool is_file = node->text && names_icc_file(node->text);
    if (!setting_read(&(setting_spec){.kind = is_file ? SETTING_FILE : SETTING_TEXT}, key, node, &value, error))
        return false;
    if (is_file) {
        *space =
            (color_space){.kind = COLOR_ICC, .icc = file_read(value.text, ICC_MAX_BYTES, error), .name = value.text};
        g_autoptr(icc_profile) checked = space->icc ? icc_open(space->icc, value.text, error) : NULL;
        return checked != NULL;
    }
    if (strcmp(value.text, "srgb") == 0)
        space->kind = COLOR_SRGB;
    else if (strcmp(value.text, "linear") == 0)
        *space = color_space_linear(&color_rec709);
    else if (strcmp(value.text, "data") != 0)
        *space = (color_space){.kind = COLOR_NAMED, .name = value.text};

    /* Build the conversion once now, so that a wrong name is reported with its line. */
    g_auto(color_chain) trial = {0};
    g_autoptr(GError) failure = NULL;
    if (space->kind == COLOR_NAMED && !self->working.ocio)
        return tree_fail(node, error,
                         "%s: '%.80s' is not srgb, linear, data or an .icc file, and there is no color.ocio.config",
                         key, value.text);
    return color_add_decoding(&trial, space, &self->working, &failure) ||
           tree_fail(node, error, "%s: %s", key, failure->message);
}

bool spaces_open(profile_spaces *self, const profile_keys *keys, GError **error)
{
    color_working *working = &self->working;
    *working = (color_working){keys->color.manage.enabled.number != 0, color_rec709, NULL};
    self->inputs = g_array_new(false, true, sizeof(input_rule));
    g_array_set_clear_func(self->inputs, clear_rule);
    if (working->linear && keys->color.ocio.config.node) {
        working->ocio = ocio_open(keys->color.ocio.config.text, error);
        if (!working->ocio)
            return false;
        working->primaries = ocio_working_primaries(working->ocio);
    }
    self->materials = *working;
    self->materials.linear &= keys->color.manage.materials.number != 0;

    for (size_t i = 0; working->linear && i < tree_count(keys->color.inputs.node); i++) {
        tree *node = tree_item(keys->color.inputs.node, i);
        if (node->kind == TREE_NULL)
            continue;
        g_autofree char *key = g_strconcat("color.inputs.", node->key, NULL);
        input_rule rule = {node, {0}};
        bool valid = read_space(self, key, node, &rule.space, error);
        g_array_append_val(self->inputs, rule);
        if (!valid)
            return false;
    }
    return true;
}

void spaces_clear(profile_spaces *self)
{
    g_clear_pointer(&self->inputs, g_array_unref);
    g_clear_pointer(&self->working.ocio, ocio_close);
}

bool spaces_impose(const profile_spaces *self, const char *path, color_space *space, GError **error)
{
    for (unsigned i = self->inputs->len; i-- > 0;) {
        const input_rule *rule = &g_array_index(self->inputs, input_rule, i);
        color_model model = space->model;
        if (!file_name_matches(rule->node->key, path))
            continue;
        if (model == COLOR_CMYK && rule->space.kind != COLOR_ICC)
            return tree_fail(rule->node, error, "color.inputs.%s: %s is CMYK, which only an ICC profile can describe",
                             rule->node->key, path);
        color_space_clear(space);
        *space = color_space_copy(&rule->space);
        space->model = model;
        break;
    }
    return true;
}

layered_image *spaces_read_image(const profile_spaces *self, const char *path, const image_read_options *options,
                                 GError **error)
{
    g_autoptr(layered_image) image = image_file_read(path, options, error);
    return image && spaces_impose(self, path, &image->color->space, error) ? g_steal_pointer(&image) : NULL;
}
