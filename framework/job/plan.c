#include "framework/job/plan.h"

#include "base/file.h"
#include "framework/profile/tree.h"
#include "framework/render/frames.h"
#include "scene/load.h"

#include <string.h>

/*
 * Adds the scenes in and below a folder, but no hidden files or links to folders. A folder that can't be read becomes
 * an input itself, and fails in its turn.
 */
static void add_folder(GPtrArray *inputs, const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!entries)
        g_ptr_array_add(inputs, g_strdup(folder));
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (*name != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_clear_pointer(&entries, g_dir_close);
    file_sort_paths(paths);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
        if (is_folder && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_folder(inputs, path);
        else if (!is_folder && scene_has_extension(path))
            g_ptr_array_add(inputs, g_strdup(path));
    }
}

bool plan_list_folder(const char *folder, GPtrArray *paths, GError **error)
{
    unsigned before = paths->len;
    add_folder(paths, folder);
    return paths->len > before || FAIL(error, GESSO_ERROR_FILE, "%s: there is no scene in this folder", folder);
}

/* The variants that a scene is rendered in. A single NULL stands for the scene as the profile has it. */
static GPtrArray *list_variants(const char *scene_path, const setting *wanted)
{
    GPtrArray *names = g_ptr_array_new();
    if (g_strcmp0(wanted->text, "all") == 0)
        scene_list_variants(scene_path, names);
    else
        for (size_t i = 0; i < setting_text_count(wanted); i++)
            g_ptr_array_add(names, g_strdup(setting_text_at(wanted, i).text));
    if (names->len == 0)
        g_ptr_array_add(names, NULL);
    return names;
}

/* A scene is an input once for each of its variants. */
static void add_input(plan *self, const char *path, const char *folder, const plan_desc *desc)
{
    g_autoptr(GPtrArray) variants = list_variants(path, desc->of_scenes ? &desc->keys->views.variants : &(setting){0});
    for (unsigned i = 0; i < variants->len; i++) {
        g_ptr_array_add(self->inputs, g_strdup(path));
        g_ptr_array_add(self->variants, variants->pdata[i]);
        g_ptr_array_add(self->found_in, (char *)folder);
    }
}

/* Shortens the path of a folder, which ends in a slash, until it has this input in it. */
static void widen_common_root(char **root, const char *input, bool is_folder)
{
    g_autofree char *whole = g_canonicalize_filename(input, NULL);
    g_autofree char *path = g_strconcat(whole, is_folder ? "/" : "", NULL);
    if (!*root)
        *root = g_strdup(path);
    size_t end = 0;
    for (size_t i = 0; path[i] && path[i] == (*root)[i]; i++)
        end = path[i] == '/' ? i + 1 : end;
    (*root)[end] = 0;
}

static bool add_inputs(plan *self, const plan_desc *desc, GError **error)
{
    g_autofree char *root = NULL;
    for (const char *const *input = desc->inputs; *input; input++) {
        bool is_folder = desc->of_scenes && g_file_test(*input, G_FILE_TEST_IS_DIR);
        g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
        widen_common_root(&root, *input, is_folder);
        if (!is_folder)
            g_ptr_array_add(paths, g_strdup(*input));
        else if (!plan_list_folder(*input, paths, error))
            return false;
        for (unsigned i = 0; i < paths->len && self->inputs->len <= PLAN_MAX_PICTURES; i++)
            add_input(self, paths->pdata[i], is_folder ? *input : NULL, desc);
    }
    for (unsigned i = 0; root && i < self->inputs->len; i++) {
        g_autofree char *whole = g_canonicalize_filename(self->inputs->pdata[i], NULL);
        g_ptr_array_add(self->paths, g_strdup(whole + MIN(strlen(root), strlen(whole))));
    }
    return true;
}

/* Adds one camera's views: one for each step of `views.around`, or else a single one. `camera` may be NULL. */
static void add_views(plan *self, const profile_keys *keys, const tree *camera)
{
    const setting *around = &keys->views.around;
    for (int side = 0; side < MAX((int)around->number, 1); side++) {
        plan_view view = {.keys = *keys};
        if (camera)
            view.keys.camera.name = (setting){camera, .text = camera->text};
        if (around->node) {
            view.keys.camera.turn.node = around->node;
            view.keys.camera.turn.number += 360 * side / around->number;
        }
        view.name = around->node ? g_strdup_printf("%s%s%03d", camera ? camera->text : "", camera ? "-" : "",
                                                   360 * side / (int)around->number)
                                 : g_strdup(camera ? camera->text : "main");
        g_strdelimit(view.name, "/", '_');
        g_array_append_val(self->views, view);
    }
}

static void view_clear(void *view)
{
    g_free(((plan_view *)view)->name);
}

bool plan_init(plan *self, const plan_desc *desc, GError **error)
{
    g_autofree char *first = g_strdup_printf("%d", (int)desc->keys->render.first_frame.number);
    *self = (plan){
        .inputs = g_ptr_array_new_with_free_func(g_free),
        .paths = g_ptr_array_new_with_free_func(g_free),
        .variants = g_ptr_array_new_with_free_func(g_free),
        .found_in = g_ptr_array_new(),
        .views = g_array_new(false, false, sizeof(plan_view)),
        .frames = frames_parse(desc->frames ? desc->frames : first, error),
    };
    g_array_set_clear_func(self->views, view_clear);
    profile_keys keys = *desc->keys;
    if (!desc->of_scenes) {
        keys.views.cameras = (setting){0};
        keys.views.around = (setting){0};
    }
    const tree *cameras = keys.views.cameras.node;
    if (tree_count(cameras) > PLAN_MAX_VIEWS / MAX((size_t)keys.views.around.number, 1))
        return tree_fail(cameras, self->frames ? error : NULL, "there are more than %d views", PLAN_MAX_VIEWS);
    for (size_t i = 0; cameras && i < tree_count(cameras); i++)
        add_views(self, &keys, tree_item(cameras, i));
    if (!tree_count(cameras))
        add_views(self, &keys, keys.views.cameras.text ? cameras : NULL);
    if (!self->frames || !add_inputs(self, desc, error))
        return false;
    if (plan_count(self) > PLAN_MAX_PICTURES)
        return FAIL(error, GESSO_ERROR_LIMIT, "the job has more than %d pictures", PLAN_MAX_PICTURES);
    return true;
}

void plan_clear(plan *self)
{
    g_clear_pointer(&self->inputs, g_ptr_array_unref);
    g_clear_pointer(&self->paths, g_ptr_array_unref);
    g_clear_pointer(&self->variants, g_ptr_array_unref);
    g_clear_pointer(&self->found_in, g_ptr_array_unref);
    g_clear_pointer(&self->views, g_array_unref);
    g_clear_pointer(&self->frames, g_array_unref);
}

char *plan_path(const plan *self, const char *pattern, plan_item item)
{
    const char *name = self->variants->pdata[item.input];
    g_autofree char *variant = g_strdelimit(g_strdup(name && *name ? name : "default"), "/", '_');
    if (*variant == '.') /* A file's own text must not lead out of the folder. */
        *variant = '_';
    return frames_expand(pattern,
                         (frames_names){self->inputs->pdata[item.input], self->paths->pdata[item.input],
                                        plan_view_of(self, item)->name, variant},
                         plan_frame_of(self, item));
}

bool plan_check_frames(const plan *self, const char *pattern, GError **error)
{
    g_autofree char *one = frames_path(pattern, "", 1);
    g_autofree char *two = frames_path(pattern, "", 2);
    if (self->frames->len != 1 && strcmp(one, two) == 0)
        return FAIL(error, GESSO_ERROR_USAGE, "%s: with several frames, the output needs #### for the frame", pattern);
    return true;
}
