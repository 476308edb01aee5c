/* The viewport. */
#include "framework/api/profile.h"

#include "base/process.h"
#include "framework/plugin/abi.h"
#include "framework/profile/tree.h"
#include "framework/render/frames.h"
#include "framework/viewport/viewport.h"

#include <string.h>

typedef struct {
    const gesso_profile *profile;
    gesso_job job;
} viewing;

static gesso_profile *read_profile(const viewing *self, const char *edits, GError **error)
{
    g_autoptr(gesso_profile) profile = profile_reread(self->profile, error);
    tree *keys = profile ? tree_read_text(edits ? edits : "", "the viewport", error) : NULL;
    if (!keys)
        return NULL;
    tree_merge(profile->merged, keys);
    return g_steal_pointer(&profile);
}

/* The profile's files count among the document's. */
static void note_sources(document_info *info, const gesso_profile *profile, const char *edits)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_strv_builder_addv(files, (const char **)info->files);
    for (unsigned i = 0; i < profile->files->len; i++)
        g_strv_builder_add(files, profile->files->pdata[i]);
    g_strfreev(info->files);
    info->files = g_strv_builder_end(files);
    info->edits = g_strdup(edits);
}

/* The profile's and the engine's files are read again. */
static document *open_document(void *data, const char *path, const char *edits, GError **error)
{
    const viewing *self = data;
    g_autoptr(gesso_profile) profile = read_profile(self, edits, error);
    const char *frames = strcmp(path, self->job.inputs[0]) == 0 ? self->job.frames : NULL;
    bool is_image = image_file_abilities(path, &(unsigned){0}, NULL);
    const plugin *source = NULL;
    g_autoptr(plugin_registry) engines =
        registry_new(self->profile->context->home, self->profile->context->registry->host);
    for (unsigned i = 0; i < engines->plugins->len; i++)
        ((plugin *)engines->plugins->pdata[i])->is_live = true;
    profile_settings *settings = !profile   ? NULL
                                 : is_image ? profile_check_keys(profile, error)
                                            : profile_resolve_in(profile, engines, &source, error);
    document *opened = !settings ? NULL
                       : is_image
                           ? image_document_new(settings, path, frames, error)
                           : scene_document_new(settings, g_steal_pointer(&engines), source, path, frames, error);
    if (opened)
        note_sources(opened->info, profile, edits);
    return opened;
}

static bool configure_document(void *data, document *shown, const char *edits, GError **error)
{
    if (!shown->info->engine)
        return true;
    g_autoptr(gesso_profile) profile = read_profile(data, edits, error);
    const plugin *source = NULL;
    g_autoptr(profile_settings) settings =
        profile ? profile_resolve_in(profile, scene_document_engines(shown), &source, error) : NULL;
    if (!settings || !scene_document_configure(shown, settings, source, error))
        return false;
    note_sources(shown->info, profile, edits);
    return true;
}

static void warn(void *data, const char *message)
{
    const gesso_context_desc *callbacks = &((const viewing *)data)->profile->context->desc;
    if (callbacks->warning)
        callbacks->warning(callbacks->user, message);
}

static void print(void *data, const char *text)
{
    const gesso_context_desc *callbacks = &((const viewing *)data)->profile->context->desc;
    if (callbacks->print)
        callbacks->print(callbacks->user, text);
}

static GStrv list_engines(const plugin_registry *registry)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (unsigned i = 0; i < registry->plugins->len; i++) {
        const plugin *each = registry->plugins->pdata[i];
        if (!each->refusal && registry_find(registry, each->manifest.name, NULL) == each)
            g_strv_builder_add(names, each->manifest.name);
    }
    return g_strv_builder_end(names);
}

static bool check_job(const gesso_job *job, GError **error)
{
    if (!job->inputs || !job->inputs[0] || job->inputs[1])
        return FAIL(error, GESSO_ERROR_USAGE, "a viewport shows one scene or image");
    for (const char *const *output = job->outputs; output && *output; output++)
        if (!image_file_abilities(*output, &(unsigned){0}, error))
            return false;
    g_autoptr(GArray) frames = frames_parse(job->frames ? job->frames : "1", error);
    return frames != NULL;
}

bool gesso_viewport(const gesso_profile *profile, const gesso_job *job)
{
    gesso_context *context = profile->context;
    GError **error = context_error(context);
    viewing self = {profile};
    abi_read(ABI_JOB, context->desc.abi_version, job, 0, &self.job);
    g_autoptr(profile_settings) settings = check_job(&self.job, error) ? profile_check_keys(profile, error) : NULL;
    g_auto(GStrv) engines = list_engines(context->registry);
    if (!settings || !process_check_threads(error))
        return false;
    profile_set_threads(settings);
    return viewport_run(&(viewport_desc){context->home, self.job.inputs[0], self.job.outputs,
                                         (const char *const *)engines, settings, open_document, configure_document,
                                         warn, print, &self},
                        error);
}
