/* What `gesso info` says of a scene. */
#include "framework/api/renderer.h"
#include "framework/job/plan.h"
#include "framework/prepare/names.h"
#include "framework/prepare/prepare.h"
#include "framework/prepare/sources.h"
#include "imbuf/cryptomatte.h"
#include "scene/flatten.h"

static json_t *vector_json(vec3 v)
{
    return json_pack("[fff]", v.x, v.y, v.z);
}

static json_t *name_or_null(const char *name)
{
    return name ? json_string(name) : json_null();
}

static json_t *named_matte(const char *name)
{
    return json_pack("{ss so}", "name", name, "id", json_sprintf("%08x", cryptomatte_id(name)));
}

static void report_mattes(const scene *self, const matte_names *names, const GArray *placements, json_t *report)
{
    json_t *objects = json_array(), *materials = json_array(), *assets = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < self->node_count; i++) {
        const scene_node *node = &self->nodes[i];
        json_t *object = named_matte(names->objects[i]);
        json_object_update_new(object,
                               json_pack("{ss so so}", "asset", names->assets[i], "parent",
                                         name_or_null(node->parent < 0 ? NULL : names->objects[node->parent]), "mesh",
                                         name_or_null(node->mesh < 0 ? NULL : self->meshes[node->mesh].name)));
        json_array_append_new(objects, object);
        if (node->mesh >= 0 && g_hash_table_add(seen, (void *)names->assets[i]))
            json_array_append_new(assets, named_matte(names->assets[i]));
    }
    bool has_default = false;
    for (unsigned i = 0; i < placements->len; i++)
        has_default |= g_array_index(placements, scene_placement, i).primitive->material == self->default_material;
    for (int i = 0; i < (int)self->material_count; i++)
        if (has_default || i != self->default_material)
            json_array_append_new(materials, named_matte(names->materials[i]));
    json_object_update_new(report,
                           json_pack("{so so so}", "materials", materials, "objects", objects, "assets", assets));
}

static void report_nodes(const scene *self, json_t *report)
{
    json_t *cameras = json_array(), *lights = json_array();
    for (const scene_node *node = self->nodes; node < self->nodes + self->node_count; node++) {
        if (node->camera >= 0)
            json_array_append_new(cameras,
                                  json_pack("{ss ss}", "name", node->name, "type",
                                            self->cameras[node->camera].perspective ? "perspective" : "orthographic"));
        if (node->light >= 0)
            json_array_append_new(lights, json_pack("{ss ss sf}", "name", node->name, "type",
                                                    scene_light_kinds[self->lights[node->light].kind], "intensity",
                                                    self->lights[node->light].intensity));
    }

    json_object_set_new(report, "cameras", cameras);
    json_object_set_new(report, "lights", lights);
}

static json_t *new_list(json_t *report, const char *key)
{
    json_t *list = json_array();
    json_object_set_new(report, key, list);
    return list;
}

static void report_lists(const scene *self, json_t *report)
{
    json_t *list = new_list(report, "scenes");
    for (size_t i = 0; i < self->set_count; i++)
        json_array_append_new(list,
                              json_pack("{ss sb}", "name", self->sets[i].name, "default", (int)i == self->default_set));
    list = new_list(report, "animations");
    for (const scene_animation *clip = self->animations; clip < self->animations + self->animation_count; clip++)
        json_array_append_new(list, json_pack("{ss sf}", "name", clip->name, "seconds", clip->end));
    list = new_list(report, "images");
    for (size_t i = 0; i < self->image_count; i++)
        json_array_append_new(list, json_pack("{ss}", "name", self->images[i].name));
    list = new_list(report, "variants");
    for (size_t i = 0; i < self->variant_count; i++)
        json_array_append_new(list, json_pack("{ss}", "name", self->variants[i]));
    list = new_list(report, "extensions");
    for (size_t i = 0; i < self->extensions->len; i++)
        json_array_append_new(list, json_pack("{ss}", "name", self->extensions->pdata[i]));
}

/* Of the default scene and the default animations, at time 0. */
static json_t *report_geometry(const scene *self, const GArray *placements)
{
    json_int_t elements[4] = {0}, vertices = 0;
    for (unsigned i = 0; i < placements->len; i++) {
        const scene_primitive *primitive = g_array_index(placements, scene_placement, i).primitive;
        elements[primitive->corners] += primitive->element_count;
        vertices += primitive->vertex_count;
    }
    g_autoptr(GArray) clips = playback_default_clips(self);
    g_autoptr(playback) playing = playback_new(self, clips, false);
    g_autoptr(scene_pose) pose = scene_pose_new(self, playing);
    scene_pose_set(pose, 0);
    box bounds = BOX_EMPTY;
    scene_visit_hull(pose, placements, scene_add_to_box, &bounds);
    return json_pack("{so sI sI sI sI so?}", "path", json_text(self->path), "triangles", elements[3], "lines",
                     elements[2], "points", elements[1], "vertices", vertices, "bounds",
                     json_pack("{so so}", "min", vector_json(bounds.min), "max", vector_json(bounds.max)));
}

/* The scale is null if the scene has no lights, or the profile doesn't suit it. */
static json_t *report_light_scale(scene *self, profile_settings *settings)
{
    g_autoptr(prepared_scene) prepared = self->light_count ? prepare_outline(self, settings, NULL) : NULL;
    return prepared && prepared->light_scale > 0 ? json_real(prepared->light_scale) : json_null();
}

static void report_problems(const scene *self, const GPtrArray *warnings, json_t *report)
{
    json_t *list = new_list(report, "missing");
    for (unsigned i = 0; i < self->named.unread->len; i++)
        json_array_append_new(list, json_text(self->named.unread->pdata[i]));
    list = new_list(report, "warnings");
    for (unsigned i = 0; i < warnings->len; i++)
        json_array_append_new(list, json_text(warnings->pdata[i]));
}

/* `warnings` gets the scene's, and those of rules that match nothing. */
static char *report_assembly(const assembly *source, profile_settings *settings, GPtrArray *warnings, GError **error)
{
    g_autoptr(scene) self = assembly_flatten(source, settings->keys.render.fps.number, error);
    if (!self)
        return NULL;
    g_ptr_array_extend(warnings, self->warnings, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    g_autofree bool *members = scene_set_members(self, self->default_set);
    g_autoptr(GArray) placements = scene_placements(self, members, error);
    if (!placements)
        return NULL;
    scene_overrides *rules = overrides_new(self, settings, warnings);
    g_autoptr(matte_names) names = matte_names_new(self, rules);
    overrides_free(rules);

    json_t *report = report_geometry(self, placements);
    report_lists(self, report);
    report_mattes(self, names, placements, report);
    report_nodes(self, report);
    json_object_set_new(report, "light_scale", report_light_scale(self, settings));
    report_problems(self, warnings, report);
    return json_finish(report);
}

char *gesso_folder_json(gesso_context *context, const char *folder)
{
    GError **error = context_error(context);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!plan_list_folder(folder, paths, error))
        return NULL;
    json_t *list = json_array();
    for (unsigned i = 0; i < paths->len; i++)
        json_array_append_new(list, json_text(paths->pdata[i]));
    return json_finish(list);
}

char *gesso_scene_json(const gesso_profile *profile, const char *path)
{
    gesso_context *context = profile->context;
    GError **error = context_error(context);
    const plugin *source;
    g_autoptr(profile_settings) settings = profile_resolve(profile, &source, error);
    g_autoptr(assembly) loaded = settings ? sources_assemble(path, settings, context->resources.files, error) : NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *report = loaded ? report_assembly(loaded, settings, warnings, error) : NULL;
    return report && context_warn_all(context, warnings, error) ? g_steal_pointer(&report) : NULL;
}

/* The renderer tells the warnings when it draws. */
char *gesso_renderer_json(gesso_renderer *self)
{
    GError **error = context_error(self->context);
    if (!api_is_ready(self, error) || !renderer_has_scene(self->renderer, error))
        return NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    return report_assembly(self->renderer->assembly, self->renderer->settings, warnings, error);
}
