/* Profiles as users stack them: the defaults, an `extends` chain, and single keys. */
#ifndef API_PROFILE_H
#define API_PROFILE_H

#include "framework/api/context.h"
#include "framework/profile/settings.h"

struct gesso_profile {
    gesso_context *context;
    tree *merged;
};

/* Checks the profile and loads its engine, whose parameters the settings then hold. */
profile_settings *profile_resolve(const gesso_profile *profile, const plugin **engine, GError **error);

#endif
