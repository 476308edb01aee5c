/*
 * A merged profile, checked and read into typed structs. What comes after this reads those, and no YAML. Settings don't
 * change once their engine is loaded, so threads share them by reference, and an edit makes new ones.
 */
#ifndef PROFILE_SETTINGS_H
#define PROFILE_SETTINGS_H

#include "base/digest.h"
#include "framework/profile/spaces.h"

#include <gesso/engine.h>

enum { SCOPE_COLLECTION = 1 << 4 };

/* An entry under `layers`, `materials`, `objects` or `collections`. */
typedef struct {
    setting name; /* Its text is the name or the pattern. */
    uint32_t scope;
    char *path; /* Its dotted key, for messages. */
    rule_keys keys;
    setting *params; /* After settings_read_params. Those that the rule leaves alone have no node. */
} profile_rule;

/* An entry under `lights.add` or `lights.edit`. */
typedef struct {
    setting name; /* Its text is the name or the pattern. */
    bool added;
    light_keys keys;
} profile_light;

/* An entry under `scene.add`. */
typedef struct {
    setting name;
    part_keys keys;
} profile_part;

/* How far from a pixel an engine reads: a fraction of the frame's height, of which 1 is any distance, plus pixels. */
typedef struct {
    float fraction;
    uint32_t pixels;
} engine_reach;

typedef struct profile_settings profile_settings;
struct profile_settings {
    tree *root; /* With the defaults filled in. */
    profile_keys keys;
    profile_spaces spaces;
    GArray *rules;       /* In the order of the profile. */
    GArray *lights;      /* The edits, then the additions. */
    GArray *parts;       /* In the order of their names. */
    uint32_t overlays;   /* With each mode's name spelt out. */
    GStrv roots;         /* The folders of `scene.roots`. With `scene.confine` off, the file system's root. */
    GStrv usd_variants;  /* For each choice in `scene.usd.variants`: the pattern, the set and the variant. */
    digest color_digest; /* Of the keys that decide how images are decoded. */
    const char *home;    /* The folder of Gesso's own modules and programs. */

    /* These are set when the engine is loaded. */
    setting *params; /* For the whole scene. */
    size_t param_count;
    GHashTable *graphs;          /* The material_graph of each name under `graphs`. */
    uint32_t engine_flags;       /* With those that the parameters' values add. */
    uint32_t engine_understands; /* GESSO_RECT_LIGHTS and those beside it. */
    engine_reach reach;
    uint32_t engine_version; /* Of the ABI. */
    bool realtime;           /* The engine draws on a device. */
    pass_set *passes;        /* Those that are asked for. */
    pass_set *ready_passes;  /* Those and all others that a frame may need. */

    /* What the engine asks of meshes. The names are interned. */
    const char *attributes[GESSO_MAX_ATTRIBUTES + 1], *claims;
    bool has_vertex_extras, has_mesh_shader;

    /* An effect has the settings and the plugin of the engine below it. */
    profile_settings *base;
    const struct plugin *base_plugin;
    bool is_base;                 /* An effect lies over this engine. */
    GPtrArray *claimed_by_others; /* The `claims` of the other engines in the stack. */
    bool draws_geometry;          /* The engine has shaders that are not full-screen or compute ones. */
    uint32_t preroll;

    GPtrArray *light_groups; /* Their names, with "default" first. Empty unless their pass is asked for. */

    /* What the one who draws needs besides. */
    bool ready_lights;   /* An overlay may read the lights. */
    bool digests_scenes; /* A prepared scene is to have the digest of its files. */
    bool expects_edits;  /* A program may change the scene. */
};

/* Copies the tree. The engines' blocks are not looked into. */
profile_settings *settings_new(const tree *merged, GError **error);
profile_settings *settings_share(profile_settings *settings); /* One more call frees them, on any thread. */
void settings_free(profile_settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_settings, settings_free)

/* Reads one engine's blocks, in place of any that were read before. */
bool settings_read_params(profile_settings *settings, const char *engine, const setting_spec *specs, GError **error);

/* Adds up the engine's flags and those of the values that its parameters have. */
void settings_read_flags(profile_settings *settings, const gesso_engine *engine);

/* Reads `render.passes`, which may name the passes of any engine in `stack`, up to NULL. */
bool settings_read_passes(profile_settings *settings, const gesso_engine *engine, const gesso_engine *const *stack,
                          GError **error);

/* The keys, with the rules under `outputs` that match this path laid over them. */
profile_keys settings_for_output(const profile_settings *settings, const char *path);

/* The keys with a mapping laid over them, which must outlive the result. */
bool settings_with(const profile_settings *settings, tree *changes, profile_keys *keys, GError **error);

/* Adds the paths of the files that the keys have named so far, and of OpenColorIO's tables. The array frees them. */
void settings_list_files(const profile_settings *settings, GPtrArray *paths);

/* Of the values of these keys or whole sections, which end with NULL. */
digest settings_digest(const profile_settings *settings, const char *const *names);

/* 16 hex digits for the values of all keys that can change a picture. The caller frees them. */
char *settings_hash(const profile_settings *settings);

/* The first block of each engine that has one, anywhere. Their keys are the engines' names. */
GPtrArray *settings_engine_blocks(const profile_settings *settings);

/* What no single key's type can say. settings_new does this, and settings_with does not. */
bool settings_check_together(const profile_keys *keys, GError **error);

#endif
