#include "framework/prepare/prepare.h"

#include "framework/material/from_scene.h"
#include "framework/prepare/choices.h"
#include "framework/prepare/ground.h"
#include "framework/prepare/holds.h"
#include "framework/prepare/instances.h"
#include "framework/prepare/light_links.h"
#include "framework/prepare/lights.h"
#include "framework/prepare/names.h"
#include "framework/prepare/world.h"

/* Rays of an engine that can't tell the camera's from others would show an object that is hidden from the camera. */
static bool is_shown(const prepared_scene *self, int node)
{
    const profile_settings *settings = self->settings;
    bool can_hide_from_camera = settings->realtime || settings->engine_understands & GESSO_RAY_VISIBILITY;
    bool has_mesh = self->scene->nodes[node].mesh >= 0;
    return self->members[node] && !overrides_flag(self->overrides, node, OVERRIDE_HIDE, false) &&
           (can_hide_from_camera || !has_mesh || overrides_flag(self->overrides, node, OVERRIDE_CAMERA, true));
}

static GArray *placements_at(const prepared_scene *self, double time)
{
    GArray *all = self->lifelong_placements;
    bool has_transient = false;
    for (unsigned i = 0; i < all->len; i++)
        has_transient |= g_array_index(all, scene_placement, i).primitive->is_transient;
    if (!has_transient)
        return g_array_ref(all);
    GArray *present = g_array_new(false, false, sizeof(scene_placement));
    for (unsigned i = 0; i < all->len; i++)
        if (scene_placement_exists(&g_array_index(all, scene_placement, i), self->pose, time))
            g_array_append_val(present, g_array_index(all, scene_placement, i));
    return present;
}

static bool place(prepared_scene *self, GError **error)
{
    self->pose = scene_pose_new(self->scene, self->playback);
    self->animated = prepared_find_animated(self, NULL);
    self->shown = g_new(bool, self->scene->node_count);
    g_autofree bool *is_visible = scene_find_visible(self->scene);
    for (size_t i = 0; i < self->scene->node_count; i++)
        self->shown[i] = is_visible[i] && is_shown(self, (int)i);
    self->lifelong_placements = scene_placements(self->scene, self->shown, error);
    if (!self->lifelong_placements)
        return false;
    self->object_placements = placements_at(self, self->topology_time);
    self->placements = g_array_ref(self->object_placements);
    prepared_place_ground(self);
    return true;
}

static prepared_scene *outline_at(scene *source, profile_settings *settings, double time, bool with_lights,
                                  GError **error)
{
    g_autoptr(prepared_scene) self = g_new(prepared_scene, 1);
    *self = (prepared_scene){.scene = scene_ref(source),
                             .settings = settings_share(settings),
                             .keys = &settings->keys,
                             .from_rec709 = color_working_from_rec709(&settings->spaces.materials),
                             .warnings = g_ptr_array_copy(source->warnings, (GCopyFunc)(void (*)(void))g_strdup, NULL),
                             .whole_bounds = g_memdup2(&BOX_EMPTY, sizeof(box)),
                             .lights = g_array_new(false, false, sizeof(prepared_light)),
                             .topology_time = time,
                             .meshes = g_ptr_array_new(),
                             .mesh_resources = resource_list_new(),
                             .changed_meshes = g_ptr_array_new()};
    self->overrides = overrides_new(source, settings, self->warnings);
    if (!prepared_choose(self, error) || !place(self, error))
        return NULL;
    prepared_choose_world(self);
    return !with_lights || prepared_find_lights(self, error) ? g_steal_pointer(&self) : NULL;
}

prepared_scene *prepare_outline(scene *source, profile_settings *settings, GError **error)
{
    return outline_at(source, settings, 0, true, error);
}

static bool build_materials(prepared_scene *self, const prepare_caches *caches, GError **error)
{
    const uint32_t reading_materials = GESSO_ENGINE_CUT_OUTS | GESSO_ENGINE_BLENDING | GESSO_ENGINE_MATERIALS |
                                       GESSO_ENGINE_BASE_COLOR | GESSO_ENGINE_SCENE;
    if (!(self->settings->engine_flags & reading_materials))
        return true;
    g_autofree unsigned *uses = g_new0(unsigned, self->scene->material_count);
    for (size_t i = 0; i < self->placements->len; i++) {
        const scene_primitive *primitive = prepared_placement(self, i)->primitive;
        uses[prepared_material_of(self, primitive)] |=
            MATERIAL_IS_USED | (primitive->color.data ? MATERIAL_HAS_VERTEX_COLORS : 0);
    }
    self->materials = prepared_materials_new(self->scene, self->settings, self->overrides, uses, caches, error);
    return self->materials != NULL;
}

G_GNUC_PRINTF(2, 3) static void warn(prepared_scene *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(self->warnings, g_strconcat(self->scene->path, ": ", text, NULL));
}

static void warn_of_missing_uvs(prepared_scene *self)
{
    for (size_t i = 0; self->materials && i < self->placements->len; i++) {
        const scene_placement *placement = prepared_placement(self, i);
        int material = prepared_material_of(self, placement->primitive);
        const char *graph = overrides_graph(self->overrides, material);
        if (graph && self->materials->reads[material] & READS_UV && !scene_primitive_uv(placement->primitive, 0).data) {
            warn(self, "graph '%s' reads texture coordinates, and '%s' has none", graph,
                 self->scene->nodes[placement->node].name);
            return;
        }
    }
}

static void warn_of_third_uvs(prepared_scene *self)
{
    for (size_t i = 0; self->materials && i < self->scene->material_count; i++) {
        const scene_material *material = &self->scene->materials[i];
        if (self->materials->reads[i] & READS_SECOND_UV && !overrides_graph(self->overrides, (int)i) &&
            material_find_uv_slots(material).has_more)
            warn(self, "material '%s' uses more than two sets of texture coordinates, and gets its second for the rest",
                 material->name);
    }
}

static void warn_of_lines(prepared_scene *self)
{
    bool draws_lines = self->settings->realtime || self->settings->engine_understands & GESSO_LINES_AND_POINTS;
    for (size_t i = 0; !draws_lines && i < self->placements->len; i++) {
        const scene_placement *placement = prepared_placement(self, i);
        if (placement->primitive->corners < 3) {
            warn(self, "'%s' has lines or points, which this engine does not draw",
                 self->scene->nodes[placement->node].name);
            return;
        }
    }
}

/* An engine that doesn't light the scene's materials has no shadows to catch, so nothing is amiss there. */
static void warn_of_catchers(prepared_scene *self)
{
    const uint32_t lighting = GESSO_ENGINE_SCENE | GESSO_ENGINE_MATERIALS;
    const char *engine = self->keys->engine.text;
    if ((self->settings->engine_flags & lighting) != lighting || self->settings->engine_understands & GESSO_CATCHERS)
        return;
    if (self->keys->ground.show.number)
        warn(self, "engine '%s' has no shadow catchers, so there is no ground", engine);
    for (size_t i = 0; i < self->placements->len; i++) {
        int node = prepared_placement(self, i)->node;
        if (overrides_flag(self->overrides, node, OVERRIDE_CATCHER, false)) {
            warn(self, "engine '%s' has no shadow catchers, so '%s' is a holdout", engine,
                 self->scene->nodes[node].name);
            return;
        }
    }
}

/* An engine that reads less than whole materials leaves out much else, so its user expects no extras. */
static void warn_of_extras(prepared_scene *self)
{
    static const struct {
        uint32_t feature;
        const char *name;
    } extras[] = {{GESSO_MATERIAL_ANISOTROPY, "anisotropy"},
                  {GESSO_MATERIAL_IRIDESCENCE, "iridescence"},
                  {GESSO_MATERIAL_DISPERSION, "dispersion"},
                  {GESSO_MATERIAL_DIFFUSE_TRANSMISSION, "diffuse transmission"}};
    const profile_settings *settings = self->settings;
    if (!(settings->engine_flags & GESSO_ENGINE_MATERIALS) || settings->engine_understands & GESSO_MATERIAL_EXTRAS)
        return;
    for (size_t kind = 0; kind < G_N_ELEMENTS(extras); kind++) {
        for (size_t i = 0; i < self->scene->material_count; i++) {
            const material_graph *graph = self->materials->graphs->pdata[i];
            if (graph && graph_extra_features(graph) & extras[kind].feature) {
                warn(self, "material '%s' has %s, which engine '%s' doesn't draw", self->scene->materials[i].name,
                     extras[kind].name, self->keys->engine.text);
                break;
            }
        }
    }
}

static void warn_of_shutter(prepared_scene *self)
{
    const profile_settings *settings = self->settings;
    if (self->keys->render.shutter.number > 0 && settings->realtime &&
        !(settings->engine_understands & GESSO_MOTION_BLUR))
        warn(self, "engine '%s' draws no motion blur, so render.shutter has no effect", self->keys->engine.text);
}

static void name_mattes(prepared_scene *self)
{
    g_autoptr(matte_names) names = NULL;
    for (int layer = 0; layer < DRW_MATTE_LAYERS; layer++) {
        if (!pass_set_has_host(self->settings->ready_passes, layer))
            continue;
        if (!names)
            names = matte_names_new(self->scene, self->overrides);
        self->manifests[layer] =
            matte_names_assign(names, layer, self->instances, self->placements->len, self->warnings);
    }
}

/* An effect's base draws these things, so the effect need not. */
static void warn_of_shortcomings(prepared_scene *self)
{
    warn_of_missing_uvs(self);
    warn_of_third_uvs(self);
    warn_of_lines(self);
    warn_of_catchers(self);
    warn_of_extras(self);
}

prepared_scene *prepare_scene(scene *source, profile_settings *settings, double time, const prepare_caches *caches,
                              GError **error)
{
    bool reads_lights = settings->engine_flags & (GESSO_ENGINE_SCENE | GESSO_ENGINE_LIGHTS) || settings->ready_lights;
    g_autoptr(scene) whole = ground_add_to(source, settings, error);
    g_autoptr(prepared_scene) self = whole ? outline_at(whole, settings, time, reads_lights, error) : NULL;
    if (self && caches->variant &&
        !prepared_choose_variant(self, &(setting){self->keys->views.variants.node, .text = caches->variant},
                                 "views.variants", error))
        return NULL;
    if (!self || !prepared_link_lights(self, error) || !build_materials(self, caches, error) ||
        !prepared_make_instances(self, caches->meshes, error))
        return NULL;
    if (settings->digests_scenes)
        self->contents = digest_files(source->named.read);
    bool is_from_files = source->named.read->len > 0;
    if (is_from_files && self->lifelong_placements->len == 0)
        warn(self, "there is nothing to draw");
    if (!settings->base)
        warn_of_shortcomings(self);
    if (!settings->base || settings->draws_geometry)
        warn_of_shutter(self);
    name_mattes(self);
    return g_steal_pointer(&self);
}
