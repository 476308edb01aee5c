/* Profiles as users stack them: the defaults, an `extends` chain, and single keys. */
#ifndef API_PROFILE_H
#define API_PROFILE_H

#include "framework/api/context.h"
#include "framework/profile/settings.h"

struct gesso_profile {
    gesso_context *context;
    tree *merged;

    /* What it was made from. */
    GPtrArray *names; /* Of the profiles that lie over each other, from `default` on. */
    GPtrArray *files;
    GPtrArray *changes; /* A tree for each key that was set. */
    GPtrArray *roots;   /* The folders that were added to `scene.roots`. */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_profile, gesso_profile_free)

gesso_profile *profile_copy(const gesso_profile *profile);

/* Makes it again from its files as they are now. */
gesso_profile *profile_reread(const gesso_profile *profile, GError **error);

/* Checks the profile and loads its engine, whose parameters the settings then hold. */
profile_settings *profile_resolve(const gesso_profile *profile, const plugin **engine, GError **error);

/* Like profile_resolve, among other engines than the context's. */
profile_settings *profile_resolve_in(const gesso_profile *profile, const plugin_registry *engines,
                                     const plugin **engine, GError **error);

/* The two steps of profile_resolve. The first runs no engine's code. */
profile_settings *profile_check_keys(const gesso_profile *profile, GError **error);
const plugin *profile_load_engine(gesso_context *context, profile_settings *settings, const plugin_registry *engines,
                                  GError **error);

/* Reads an engine's blocks at every scope, without the parameters that its manifest retires. */
bool profile_read_params(gesso_context *context, profile_settings *settings, const plugin *engine, GError **error);

/* Sets the process's count of threads as `render.threads` says. */
void profile_set_threads(const profile_settings *settings);

/* A dotted key and its value, as a profile of their own. */
tree *profile_read_change(const char *key, const char *yaml, GError **error);

#endif
