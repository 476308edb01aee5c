#include "framework/viewport/adjustables.h"

#include "scene/unique_names.h"

enum { MOST_LISTED_LIGHTS = 64 };

static void clear_param(void *param)
{
    g_strfreev((char **)((document_param *)param)->spec.choices);
}

static GArray *copy_params(const plugin *source, const profile_settings *settings)
{
    GArray *params = g_array_new(false, false, sizeof(document_param));
    g_array_set_clear_func(params, clear_param);
    for (; settings; source = settings->base_plugin, settings = settings->base) {
        for (size_t i = 0; i < source->param_count; i++) {
            document_param param = {g_intern_string(source->manifest.name), source->specs[i]};
            param.spec.name = g_intern_string(param.spec.name);
            param.spec.help = g_intern_string(param.spec.help);
            param.spec.initial = g_intern_string(param.spec.initial);
            param.spec.choices = (const char *const *)g_strdupv((char **)param.spec.choices);
            g_array_append_val(params, param);
        }
    }
    return params;
}

static void clear_light(void *light)
{
    g_free(((document_light *)light)->name);
}

static setting vector_setting(vec3 v)
{
    return (setting){.numbers = {v.x, v.y, v.z}};
}

static light_keys describe_light(const prepared_scene *prepared, int node)
{
    const scene_light *light = &prepared->scene->lights[prepared->scene->nodes[node].light];
    bool is_scaled = prepared->light_scale > 0 && (prepared->keys->lights.scale.node || !light->has_known_units);
    light_keys keys = {.type.number = light->kind,
                       .position = vector_setting(prepared->pose->world[node].origin),
                       .direction = vector_setting(vec3_scale(vec3_unit(prepared->pose->world[node].z), -1)),
                       .color = vector_setting(vec3_from_doubles(light->color)),
                       .intensity.number = light->intensity * (is_scaled ? prepared->light_scale : 1),
                       .size.number = light->size};
    color_apply(&prepared->from_rec709, keys.color.numbers);
    return keys;
}

static GArray *list_lights(const prepared_scene *prepared)
{
    GArray *lights = g_array_new(false, false, sizeof(document_light));
    g_array_set_clear_func(lights, clear_light);
    const GArray *given = prepared->settings->lights;
    for (unsigned i = 0; i < given->len; i++) {
        const profile_light *each = &g_array_index(given, profile_light, i);
        light_keys keys = {.type = each->keys.type,
                           .color = vector_setting((vec3){1, 1, 1}),
                           .intensity.number = 1,
                           .direction = vector_setting((vec3){0, -1, 0})};
        if (each->added)
            g_array_append_vals(lights, &(document_light){g_strdup(each->name.text), true, keys}, 1);
    }
    const scene *source = prepared->scene;
    g_auto(GStrv) names = source->light_count ? unique_node_names(source) : NULL;
    for (int i = 0; names && i < (int)source->node_count && lights->len < MOST_LISTED_LIGHTS; i++)
        if (prepared->shown[i] && source->nodes[i].light >= 0 &&
            source->lights[source->nodes[i].light].kind != SCENE_DOME)
            g_array_append_vals(lights, &(document_light){g_strdup(names[i]), false, describe_light(prepared, i)}, 1);
    return lights;
}

void adjustables_gather(const renderer *host, document_info *info)
{
    scene_pose_set(host->prepared->pose, 0);
    info->scene = scene_ref(host->prepared->scene);
    info->lights = list_lights(host->prepared);
    info->params = copy_params(host->plugin, host->settings);
    info->light_scale = host->prepared->light_scale;
    info->in_studio = host->prepared->in_studio;
}
