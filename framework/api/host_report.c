/* What `gesso engines` and `gesso devices` say. */
#include "framework/api/context.h"

#include "base/process.h"
#include "drw/devices.h"
#include "framework/plugin/library.h"

static json_t *manifest_json(const gesso_context *context, const plugin *each)
{
    const plugin *used = registry_find(context->registry, each->manifest.name, NULL);
    g_autofree char *hidden =
        used == each ? NULL : g_strdup_printf("%s has the same name, and comes first", used->manifest.path);
    return json_pack("{so so so so so}", "name", json_text(each->manifest.name), "description",
                     json_text(each->description), "manifest", json_text(each->manifest.path), "library",
                     json_text(each->library), "refused", json_text(each->refusal ? each->refusal : hidden));
}

char *gesso_manifests_json(gesso_context *context)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < context->registry->plugins->len; i++)
        json_array_append_new(list, manifest_json(context, context->registry->plugins->pdata[i]));
    return json_finish(list);
}

char *gesso_engine_json(gesso_context *context, const char *name)
{
    plugin *found = registry_find(context->registry, name, context_error(context));
    if (!found)
        return NULL;
    json_t *params = json_array();
    bool loaded = plugin_load(found, context->registry->host, NULL);
    for (size_t i = 0; loaded && i < found->param_count; i++)
        json_array_append_new(params, setting_spec_json(&found->specs[i]));
    json_t *report = manifest_json(context, found);
    json_object_set_new(report, "parameters", params);
    if (loaded && found->engine.base)
        json_object_set_new(report, "base", json_text(found->engine.base));
    return json_finish(report);
}

char *gesso_devices_json(gesso_context *context)
{
    GError **error = context_error(context);
    if (!process_check_threads(error))
        return NULL;
    process_claim_threads();
    json_t *list = json_array();
    for (int backend = 0; drw_backend_names[backend]; backend++) {
        drw_device *device;
        for (int index = 0; (device = drw_open(backend, index, context->home, backend ? NULL : error)); index++) {
            json_array_append_new(list,
                                  json_pack("{ss si so so sb si}", "backend", device->backend->name, "index", index,
                                            "name", json_text(device->name), "driver", json_text(device->driver),
                                            "software", device->software, "max_size", device->max_texture_side));
            device->backend->close(device);
        }
    }
    if (json_array_size(list) == 0) {
        json_decref(list);
        return NULL;
    }
    g_clear_error(error);
    return json_finish(list);
}
