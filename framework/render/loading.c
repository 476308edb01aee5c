#include "framework/render/loading.h"

#include "base/process.h"
#include "drw/program_cache.h"
#include "framework/prepare/choices.h"
#include "framework/prepare/holds.h"
#include "framework/prepare/posing.h"
#include "framework/prepare/prepare.h"
#include "framework/prepare/sources.h"
#include "framework/prepare/texture_size.h"
#include "framework/prepare/upload.h"
#include "scene/flatten.h"

#include <malloc.h>

/* The default budgets of the caches, in MiB. */
enum { CACHE_FOR_EDITS = 512, CACHE_FOR_BATCHES = 32 };

typedef struct scene_loading {
    char *path;
    profile_settings *settings;
    prepare_caches caches; /* It holds a reference to the device. */
    GThread *thread;

    assembly *assembly;
    prepared_scene *prepared;
    GError *error;
} scene_loading;

/* Installing a prepared scene ------------------------------------------------------------------------------------- */

/* A quarter of the budget is for meshes. A batch never returns to a mesh that its next scene doesn't have. */
static void trim_caches(const renderer *self)
{
    const profile_settings *settings = self->settings;
    double mebibytes = setting_number_or(&settings->keys.render.cache_size,
                                         settings->expects_edits ? CACHE_FOR_EDITS : CACHE_FOR_BATCHES);
    size_t budget = (size_t)mebibytes << 20, for_meshes = settings->expects_edits ? budget / 4 : 0;
    resource_cache_trim(self->meshes, for_meshes);
    resource_cache_trim(self->resources->files, budget - for_meshes);
}

static void drop_prepared(renderer *self)
{
    renderer_enter(self);
    if (self->engine)
        engine_set_scene(self->engine, NULL);
    renderer_leave(self);
    g_clear_pointer(&self->prepared, prepared_free);
    self->is_stale = true;
    self->base_is_stale = true;
    self->camera = (camera_memo){0};
    self->has_warned_of_lights = false;
    self->has_warned_of_burn_out = false;
}

static void drop_geometry(renderer *self)
{
    renderer_enter(self);
    g_clear_pointer(&self->geometry, drw_geometry_free);
    if (self->canvas)
        drw_canvas_trim(self->canvas);
    if (self->device)
        drw_programs_trim(self->device);
    renderer_leave(self);
}

/* A mesh stays in memory if the CPU reads it, or if it may have to be uploaded again. */
static bool keeps_meshes(const renderer *self, const prepared_scene *prepared)
{
    const profile_settings *settings = self->settings;
    bool is_rasterised_here = self->device->software && settings->keys.device.visibility.number == VISIBILITY_AUTO;
    return is_rasterised_here || settings->engine_flags & GESSO_ENGINE_SCENE || settings->expects_edits ||
           settings->keys.render.annotations.node || settings->keys.views.variants.node || settings->parts->len > 0 ||
           prepared->scene->is_streamed || prepared->placements != prepared->lifelong_placements;
}

static bool upload(renderer *self, const prepared_scene *prepared, GError **error)
{
    drw_geometry_desc desc = {.meshes = prepared->meshes,
                              .instances = prepared->instances,
                              .instance_count = prepared->placements->len,
                              .keeps_meshes = keeps_meshes(self, prepared)};
    if (prepared->materials) {
        desc.materials = prepared->materials->materials;
        desc.material_count = prepared->scene->material_count;
    }
    if (!self->geometry)
        self->geometry = drw_geometry_new(self->device);
    if (prepared_upload_first_images(prepared, self->canvas, error) &&
        drw_geometry_update(self->geometry, &desc, error))
        return true;
    g_clear_pointer(&self->geometry, drw_geometry_free);
    return false;
}

/* Takes the prepared scene. After a failure the renderer has none, and the next refresh makes one. */
static bool install(renderer *self, prepared_scene *prepared, drw_shared_device *device, GError **error)
{
    drop_prepared(self);
    bool fine = renderer_start(self, device, error);
    renderer_enter(self);
    fine = fine && (!self->canvas || upload(self, prepared, error));
    if (fine) {
        self->prepared = prepared;
        self->is_stale = false;
        self->has_new_places = g_hash_table_size(self->assembly->places) > 0 || self->settings->expects_edits;
        engine_set_scene(self->engine, prepared);
    } else {
        prepared_free(prepared);
    }
    renderer_leave(self);
    trim_caches(self);
    return fine;
}

/* Loading --------------------------------------------------------------------------------------------------------- */

static prepared_scene *prepare_assembly(const assembly *source, profile_settings *settings, double time,
                                        const prepare_caches *caches, GError **error)
{
    g_autoptr(scene) flat = assembly_flatten(source, settings->keys.render.fps.number, error);
    return flat ? prepare_scene(flat, settings, time, caches, error) : NULL;
}

static bool check_warnings(const renderer *self, const prepared_scene *prepared, GError **error)
{
    if (!self->refuses_warnings || prepared->warnings->len == 0)
        return true;
    return FAIL(error, GESSO_ERROR_INVALID, "%s", (const char *)prepared->warnings->pdata[0]);
}

static void *load_on_thread(void *data)
{
    scene_loading *self = data;
    self->assembly = sources_assemble(self->path, self->settings, self->caches.files, &self->error);
    if (self->assembly)
        self->prepared = prepare_assembly(self->assembly, self->settings, 0, &self->caches, &self->error);
    return NULL;
}

static scene_loading *start_loading(const renderer *self, const char *path)
{
    scene_loading *loading = g_new(scene_loading, 1);
    *loading = (scene_loading){g_strdup(path),
                               settings_share(self->settings),
                               {self->resources->files, self->meshes, renderer_choose_device(self)}};
    loading->thread = g_thread_new("gesso-load", load_on_thread, loading);
    return loading;
}

static void free_loading(scene_loading *self)
{
    g_clear_pointer(&self->thread, g_thread_join);
    g_clear_pointer(&self->prepared, prepared_free);
    g_clear_pointer(&self->assembly, assembly_free);
    g_clear_pointer(&self->caches.device, drw_shared_device_unref);
    g_clear_error(&self->error);
    settings_free(self->settings);
    g_free(self->path);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene_loading, free_loading)

void renderer_prefetch(renderer *self, const char *path)
{
    if (self->loading && g_strcmp0(self->loading->path, path) == 0)
        return;
    g_clear_pointer(&self->loading, free_loading);
    if (path)
        self->loading = start_loading(self, path);
}

static void unload(renderer *self)
{
    if (self->base) {
        self->base->assembly = NULL;
        unload(self->base);
    }
    drop_prepared(self);
    drop_geometry(self);
    g_clear_pointer(&self->assembly, assembly_free);
    self->has_frame = false;
    self->texture_size = 0;
    self->variant = NULL;
    self->streamed_time = NAN;
}

bool renderer_load(renderer *self, const char *path, GError **error)
{
    process_claim_threads();
    if (self->device && self->device->is_lost) /* What was prefetched is for that device. */
        renderer_prefetch(self, NULL);
    renderer_prefetch(self, path);
    g_autoptr(scene_loading) loading = path ? g_steal_pointer(&self->loading) : start_loading(self, NULL);
    if (!self->settings->expects_edits) {
        unload(self);
        trim_caches(self);
        malloc_trim(0); /* The next scene is loaded on other threads, whose arenas can't reuse this memory. */
    }

    /* The device opens while the file loads. The scene's failure is the nearer one to the user, so it comes first. */
    g_autoptr(GError) start_failure = NULL;
    if (!self->prepared)
        renderer_start(self, loading->caches.device, &start_failure);
    g_clear_pointer(&loading->thread, g_thread_join);
    if (loading->error || start_failure) {
        g_propagate_error(error, g_error_copy(loading->error ? loading->error : start_failure));
        return false;
    }

    if (path && !check_warnings(self, loading->prepared, error))
        return false;

    g_autoptr(assembly) old = g_steal_pointer(&self->assembly);
    unload(self);
    self->assembly = g_steal_pointer(&loading->assembly);
    if (install(self, g_steal_pointer(&loading->prepared), loading->caches.device, error))
        return true;
    assembly_free(self->assembly);
    self->assembly = g_steal_pointer(&old);
    return false;
}

/* Following edits ------------------------------------------------------------------------------------------------- */

bool renderer_has_scene(const renderer *self, GError **error)
{
    return self->assembly || FAIL(error, GESSO_ERROR_USAGE, "no scene is loaded");
}

static prepared_scene *prepare_state(const renderer *self, double time, const prepare_caches *caches, GError **error)
{
    const profile_keys *keys = &self->settings->keys;
    g_autoptr(GArray) clips = choose_clips(self->assembly->main, &keys->scene.animation, "scene.animation", error);
    g_autoptr(assembly) state =
        clips ? assembly_at(self->assembly, clips, keys->scene.loop.number != 0, time, keys->render.fps.number, error)
              : NULL;
    return state ? prepare_assembly(state, self->settings, time, caches, error) : NULL;
}

/* Without an edit, only what a timeline has to say of its new state is news. */
static void drop_old_warnings(prepared_scene *prepared, const scene *before)
{
    g_ptr_array_set_size(prepared->warnings, (int)prepared->scene->warnings->len);
    for (unsigned i = prepared->warnings->len; i-- > 0;)
        if (g_ptr_array_find_with_equal_func(before->warnings, prepared->warnings->pdata[i], g_str_equal, NULL))
            g_ptr_array_remove_index(prepared->warnings, i);
}

static bool has_passed_state(const renderer *self, double time)
{
    return self->prepared->scene->is_streamed && time != self->streamed_time;
}

static bool prepare_again(renderer *self, double time, GError **error)
{
    g_autoptr(drw_shared_device) device = renderer_choose_device(self);
    prepare_caches caches = {self->resources->files, self->meshes, device, self->texture_size, self->variant};
    prepared_scene *prepared = self->is_stale || has_passed_state(self, time)
                                   ? prepare_state(self, time, &caches, error)
                                   : prepare_scene(self->prepared->scene, self->settings, time, &caches, error);
    if (!prepared)
        return false;
    if (!self->is_stale)
        drop_old_warnings(prepared, self->prepared->scene);
    self->streamed_time = time;
    return install(self, prepared, device, error);
}

bool renderer_refresh(renderer *self, double time, GError **error)
{
    if (!renderer_has_scene(self, error))
        return false;
    bool is_current =
        !self->is_stale && !has_passed_state(self, time) && prepared_has_topology_of(self->prepared, time);
    if (!is_current && !prepare_again(self, time, error))
        return false;
    if (self->has_new_places) {
        prepared_hold(self->prepared, self->assembly->places);
        engine_note_edit(self->engine);
        self->has_new_places = false;
        if (self->base)
            self->base->has_new_places = true;
    }
    return true;
}

renderer *renderer_follow_with_base(renderer *self)
{
    profile_settings *settings = self->settings->base;
    settings->expects_edits = self->settings->expects_edits;
    if (!self->base)
        self->base = renderer_new(settings_share(settings), self->settings->base_plugin, self->resources);
    renderer *base = self->base;
    if (base->settings != settings) {
        settings_free(base->settings);
        base->settings = settings_share(settings);
        base->plugin = self->settings->base_plugin;
    }
    base->assembly = self->assembly;
    base->is_stale |= self->base_is_stale;
    base->camera = self->camera;
    self->base_is_stale = false;
    renderer_set_variant(base, self->variant);
    return base;
}

void renderer_set_variant(renderer *self, const char *name)
{
    self->is_stale |= g_strcmp0(name, self->variant) != 0;
    self->variant = name;
}

bool renderer_resize_textures(renderer *self, int size, double time, GError **error)
{
    int before = self->texture_size;
    self->texture_size = size;
    if (prepare_again(self, time, error))
        return renderer_refresh(self, time, error);
    self->texture_size = before;
    return false;
}

bool renderer_configure(renderer *self, profile_settings *settings, const plugin *source, GError **error)
{
    assembly *fresh = self->assembly
                          ? sources_reassemble(self->assembly, self->settings, settings, self->resources->files, error)
                          : NULL;
    if (self->assembly && !fresh)
        return false;
    renderer before = *self;
    self->settings = settings_share(settings);
    self->plugin = source;
    self->assembly = fresh;
    self->is_stale = true;
    if (settings->keys.render.texture_size.node || texture_size_at_first(&settings->keys) >= self->texture_size)
        self->texture_size = 0;
    double time = self->prepared ? self->prepared->topology_time : 0;
    bool fine = !fresh || (renderer_refresh(self, time, error) && check_warnings(self, self->prepared, error));

    const renderer *discarded = fine ? &before : self;
    settings_free(discarded->settings);
    if (discarded->assembly)
        assembly_free(discarded->assembly);
    if (!fine) {
        self->is_stale = true;
        self->settings = before.settings;
        self->texture_size = before.texture_size;
        self->plugin = before.plugin;
        self->assembly = before.assembly;
    }
    renderer_enter(self);
    g_clear_pointer(&self->display, drw_display_free);
    renderer_leave(self);
    g_clear_pointer(&self->font, font_free);
    return fine;
}

void renderer_free(renderer *self)
{
    renderer_prefetch(self, NULL);
    unload(self);
    g_clear_pointer(&self->base, renderer_free);
    renderer_destroy(self);
}
