/* A merged profile, checked and typed. */
#ifndef PROFILE_SETTINGS_H
#define PROFILE_SETTINGS_H

#include "framework/profile/spaces.h"

#include <gesso/engine.h>

enum { SCOPE_COLLECTION = 1 << 4 };

/* An entry under `layers`, `materials`, `objects` or `collections`. */
typedef struct {
    const tree *node; /* Its key is the name or the pattern. */
    uint32_t scope;
    char *path; /* Its dotted key, for messages. */
    rule_keys keys;
    setting *params; /* After settings_read_params. Those that the rule leaves alone have no node. */
} profile_rule;

typedef struct {
    const tree *node; /* Its key is the name or the pattern. */
    bool added;
    light_keys keys;
} profile_light;

typedef struct {
    tree *root; /* With the defaults filled in. */
    profile_keys keys;
    profile_spaces spaces;
    GArray *rules;   /* In the order of the profile. */
    GArray *lights;  /* The edits, then the additions. */
    setting *params; /* For the whole scene, after settings_read_params. */
    size_t param_count;
    uint32_t engine_flags; /* After settings_read_flags, */
    bool realtime;         /* like whether the engine draws on a device. */
    uint32_t passes;       /* A bit for each that is asked for, after settings_read_passes. */
    uint32_t ready_passes; /* Those and all others that a frame may need. */
    uint32_t overlays;     /* With each mode's name spelt out. */
    const char *home;      /* The folder of Gesso's own modules and programs. */
    bool ready_lights;     /* An overlay may need them. */
    bool digests_scenes;   /* A prepared scene is to have the digest of its scene's files. */
    GStrv roots;           /* The folders of `scene.roots`. With `scene.confine` off, the file system's root. */
} profile_settings;

/* Copies the tree. The engines' blocks are not looked into. */
profile_settings *settings_new(const tree *merged, GError **error);
profile_settings *settings_share(profile_settings *settings); /* One more call frees them, on any thread. */
void settings_free(profile_settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_settings, settings_free)

/* Reads one engine's blocks, in place of any that were read before. */
bool settings_read_params(profile_settings *settings, const char *engine, const setting_spec *specs, GError **error);

/* Adds up the engine's flags and those of the values that its parameters have. */
void settings_read_flags(profile_settings *settings, const gesso_engine *engine);

/* Reads `render.passes`, which may name the engine's own. */
bool settings_read_passes(profile_settings *settings, const gesso_pass_desc *own, GError **error);

/* The keys, with the rules under `outputs` that match this path laid over them. */
profile_keys settings_for_output(const profile_settings *settings, const char *path);

/* The keys with a mapping laid over them, which must outlive the result. */
bool settings_with(const profile_settings *settings, tree *changes, profile_keys *keys, GError **error);

/* Adds the paths of the files that the keys have named so far, and of OpenColorIO's tables. The array frees them. */
void settings_list_files(const profile_settings *settings, GPtrArray *paths);

/* 16 hex digits for the values of all keys that can change a picture. The caller frees them. */
char *settings_hash(const profile_settings *settings);

/* The first block of each engine that has one, anywhere. Their keys are the engines' names. */
GPtrArray *settings_engine_blocks(const profile_settings *settings);

/* What no single key's type can say. settings_new does this, and settings_with does not. */
bool settings_check_together(const profile_keys *keys, GError **error);

#endif
