/* One typed value of a profile. The host's keys and engines' parameters are both described and read this way. */
#ifndef PROFILE_SETTING_H
#define PROFILE_SETTING_H

#include "base/error.h"
#include "colormgmt/working.h"

#include <jansson.h>

/* A YAML node. Only code that reads profiles includes tree.h, so to everything downstream it is opaque. */
typedef struct tree tree;

typedef enum {
    SETTING_NUMBER,
    SETTING_INTEGER,
    SETTING_RATE,  /* A number, or a fraction such as 24000/1001. */
    SETTING_SCALE, /* One number for all three axes, or a list of three. */
    SETTING_BOOL,
    SETTING_COLOR,
    SETTING_CHOICE,  /* Its index. */
    SETTING_CHOICES, /* A list of them, as a bit for each. */
    SETTING_FILE,    /* A path, for which the number is -1, or a choice. */
    SETTING_FOLDERS, /* One path or a list. The node has them. */
    SETTING_TEXT,
    SETTING_TEXTS,  /* One or a list. The node has them. */
    SETTING_MAP,    /* The node has it. */
    SETTING_POINTS, /* Of a curve, for setting_points. */
    SETTING_RAMP,   /* For setting_ramp. */
} setting_kind;

typedef struct {
    const char *name;
    size_t offset; /* Of its setting, in the struct that a table of these describes. */
    setting_kind kind;
    const char *initial; /* As YAML, or NULL. */
    const char *help;
    int count;       /* Of numbers, if there are several. */
    double min, max; /* Equal values mean no limit. */
    const char *const *choices;
    uint32_t scopes; /* Where else than for the whole scene it may be set. */
} setting_spec;

typedef struct {
    const tree *node; /* NULL if it has no value. */
    union {
        double number;
        double numbers[4];
    };
    const char *text;
} setting;

/* Checks a node, which must outlive the setting, and makes a path in it absolute. `key` is for messages. */
bool setting_read(const setting_spec *spec, const char *key, tree *node, setting *value, GError **error);

/* A number, or `otherwise` if the setting has no value. */
static inline double setting_number_or(const setting *value, double otherwise)
{
    return value->node ? value->number : otherwise;
}

/* Whether it has its key's default, which no profile, option or call has set. */
bool setting_is_default(const setting *value);

/* The items of a setting that is one text or a list of them. */
size_t setting_text_count(const setting *value);
setting setting_text_at(const setting *value, size_t index);

/* It as YAML, which the caller frees. */
char *setting_yaml(const setting *value);

/* Whether a setting that is a mapping gives this key. */
bool setting_has_key(const setting *value, const char *key);

/* The text that such a setting has for a key, or NULL. */
const char *setting_text_for(const setting *value, const char *key);

/* A sentence about a setting, which starts with where it was written, if it was. The caller frees it. */
char *setting_describe(const setting *value, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets such a sentence as the error, and is false. */
bool setting_fail(const setting *value, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A colour that was written as "#rrggbb" holds those codes until this takes it into a space. Others stay. */
void setting_decode_swatch(setting *value, const color_working *space);

/* Returns how many there are. */
size_t setting_points(const setting *value, double points[COLOR_MOST_POINTS][2]);

/* RGBA at each of `count` positions of a ramp, from `first` in steps of `step`. An unset one is black. */
void setting_ramp(const setting *value, const color_working *space, double first, double step, size_t count,
                  float (*colors)[4]);

/* Its name, type, default, range, choices, scopes and help. */
json_t *setting_spec_json(const setting_spec *spec);

enum { SETTING_SCOPE_OUTPUT = 1 << 3 };         /* It follows the scopes of engines' parameters. */
extern const char *const setting_scope_names[]; /* By bit. */

#endif
