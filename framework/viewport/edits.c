/* The user's changes to the profile: a tree that lies over it, and that the worker gets as YAML. */
#include "framework/viewport/state.h"

#include "base/file.h"
#include "framework/profile/tree.h"

#include <string.h>

#define ORIGIN "the viewport"

static void write_request(viewport *self)
{
    GString *yaml = g_string_new(NULL);
    if (self->edits)
        tree_write_flow(yaml, self->edits);
    g_free(self->request.edits);
    self->request.edits = g_string_free(yaml, false);
}

static void submit(viewport *self)
{
    write_request(self);
    self->request.edits_serial++;
    self->is_presented = false;
    viewport_redraw(self);
}

static void merge(viewport *self, const char *const *path, tree *value)
{
    if (!self->edits)
        self->edits = tree_new(TREE_MAP, ORIGIN, 0);
    tree_merge(self->edits, tree_nest(path, value));
    submit(self);
}

void edits_set(viewport *self, const char *const *path, const char *yaml)
{
    merge(self, path, tree_read_text(yaml, ORIGIN, NULL));
}

static tree *new_text(const char *text)
{
    tree *node = tree_new(TREE_TEXT, ORIGIN, 0);
    node->text = g_strdup(text);
    return node;
}

void edits_set_text(viewport *self, const char *const *path, const char *text)
{
    merge(self, path, new_text(text));
}

static const tree *find_in(const tree *node, const char *const *path)
{
    for (; *path; path++)
        node = tree_get(node, *path);
    return node;
}

const tree *edits_find(const viewport *self, const char *const *path)
{
    const tree *edited = find_in(self->edits, path);
    const tree *node = edited ? edited : find_in(self->info->settings->root, path);
    return tree_is_unset(node) ? NULL : node;
}

void edits_restore(viewport *self)
{
    const char *good = self->info->edits ? self->info->edits : "";
    if (strcmp(good, self->request.edits ? self->request.edits : "") == 0)
        return;
    tree_free(self->edits);
    self->edits = *good ? tree_read_text(good, ORIGIN, NULL) : NULL;
    self->is_restoring = true;
    submit(self);
}

void edits_forget_scene(viewport *self)
{
    for (const char *const *key = (const char *[]){"scene", "materials", "lights", NULL}; *key; key++)
        if (tree_get(self->edits, *key))
            tree_remove(self->edits, *key);
    self->panel.picked_material = 0;
    write_request(self);
}

/* Null is the same as no value, once the profile stands alone. */
static void drop_defaults(tree *map)
{
    for (size_t i = tree_count(map); i-- > 0;) {
        tree *item = tree_item(map, i);
        if (item->kind == TREE_MAP)
            drop_defaults(item);
        if (item->kind == TREE_MAP ? tree_count(item) == 0 : tree_is_default(item) || tree_is_unset(item))
            tree_remove(map, item->key);
    }
}

/* What the window changes without edits: its size, the camera and the view. */
static void add_window_keys(const viewport *self, tree *root)
{
    profile_keys keys = viewport_display_keys(self, self->info->settings->keys);
    char exposure[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *camera = picture_request_camera(&self->request.picture, self->info);
    g_autofree char *yaml = g_strdup_printf(
        "%srender: {size: [%d, %d], crop: null, overscan: null}\ncolor: {exposure: %s%s}\n", camera, self->shape.width,
        self->shape.height, g_ascii_dtostr(exposure, sizeof exposure, keys.color.exposure.number),
        keys.color.proof.node ? "" : ", proof: null");
    tree_merge(root, tree_read_text(yaml, ORIGIN, NULL));
    if (self->view)
        tree_merge(root, tree_nest((const char *[]){"color", "view", NULL}, new_text(self->view)));
    if (!keys.color.ocio.look.node)
        tree_merge(root, tree_read_text("color: {ocio: {look: null}}", ORIGIN, NULL));
}

void edits_save_profile(viewport *self)
{
    g_autoptr(tree) root = tree_copy(self->info->settings->root);
    if (g_strcmp0(self->info->edits, self->request.edits) != 0 && self->edits)
        tree_merge(root, tree_copy(self->edits));
    add_window_keys(self, root);
    drop_defaults(root);
    g_autofree char *path = output_unused_name(self, ".yaml"), *yaml = tree_write(root);
    g_autofree char *line = g_strconcat("saved ", path, "\n", NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, yaml, -1, &error)) {
        viewport_report_error(self, error);
        return;
    }
    self->desc->print(self->desc->user, line);
    viewport_set_status(self, "Saved %s", path);
}
