/* Rewrites the valid Collada that Assimp 5.2 would refuse or misread, and notes what it drops. */
#include "scene/importer/importer.h"

#include "scene/formats/text.h"

#include <string.h>

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static bool has(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = compile(pattern);
    return g_regex_match(regex, text, 0, NULL);
}

/* Takes the text. */
static char *replace(char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = compile(pattern);
    char *result = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    if (result)
        g_free(text);
    return result ? result : text;
}

/* The least of the numbers that a pattern's first group finds. */
static guint64 least_number(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    guint64 least = G_MAXUINT64;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        least = MIN(least, g_ascii_strtoull(digits, NULL, 10));
    }
    return least;
}

static gboolean write_bound_set(const GMatchInfo *match, GString *result, void *sets)
{
    g_autofree char *whole = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    const char *bound = g_hash_table_lookup(sets, name);
    g_string_append(result, bound ? bound : whole);
    return false;
}

/*
 * Assimp ignores bind_vertex_input, and takes a texture's set from any digit in its `texcoord`. It counts a mesh's sets
 * from 0, whatever their numbers.
 */
static char *bind_uv_sets(char *text)
{
    g_autoptr(GRegex) binding =
        compile("<bind_vertex_input(?=[^>]*\\ssemantic=[\"']([^\"']*))(?=[^>]*input_set=[\"'](\\d+))");
    g_autoptr(GRegex) use = compile("texcoord=[\"']([^\"']*)[\"']");
    guint64 first = least_number(text, "<input(?=[^>]*TEXCOORD)[^>]*\\sset=[\"'](\\d+)");
    GHashTable *sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(binding, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        guint64 set = g_ascii_strtoull(g_match_info_fetch(match, 2), NULL, 10);
        g_hash_table_insert(sets, g_match_info_fetch(match, 1),
                            g_strdup_printf("texcoord=\"SET%u\"", set > first ? (unsigned)MIN(set - first, 7) : 0));
    }
    char *bound = g_regex_replace_eval(use, text, -1, 0, 0, write_bound_set, sets, NULL);
    return bound ? bound : text;
}

static void note_interpolation(importer *self, const char *text)
{
#define NAMES "<Name_array[^>]*>[\\sA-Z]*\\b"
    bool has_steps = has(text, NAMES "STEP\\b"), has_curves = has(text, NAMES "(BEZIER|HERMITE|BSPLINE|CARDINAL)\\b");
    self->has_only_steps = has_steps && !has_curves && !has(text, NAMES "LINEAR\\b");
    if (has_curves || (has_steps && !self->has_only_steps))
        glb_warn(self, "its %s keys are joined by straight lines; export the animation sampled at each frame",
                 has_curves ? "curved" : "STEP");
}

/* Assimp 5.2 fails on any morph. Whatever places or skins one gets its base mesh. */
static char *drop_morphs(importer *self, char *text)
{
#define MORPH                                                                                                          \
    "(?s)<controller\\s[^>]*\\bid=[\"']([^\"']*)[^>]*>\\s*<morph\\s[^>]*source=[\"']#?([^\"']*).*?</controller>"
    g_autoptr(GRegex) morph = compile(MORPH);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(morph, g_strdup(text), 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        const char *id = g_regex_escape_string(g_match_info_fetch(match, 1), -1);
        const char *base = g_strdelimit(g_match_info_fetch(match, 2), "\\", '/');
        text = replace(text, g_strdup_printf("(<skin\\s[^>]*source=[\"']#)%s([\"'])", id),
                       g_strdup_printf("\\g<1>%s\\2", base));
        text = replace(text, g_strdup_printf("(<instance_controller\\s[^>]*url=[\"']#)%s([\"'])", id),
                       g_strdup_printf("\\g<1>%s\\2", base));
        glb_warn(self, "the shape keys of %s are not read; export it as glTF or FBX", base);
    }
    return replace(text, MORPH, "");
}

GBytes *collada_mend(importer *self, GBytes *bytes)
{
    text_cursor whole = text_start(text_decode(bytes));
    char *text = g_strndup(whole.start, (size_t)(whole.end - whole.start));
    text = replace(text, "^(<\\?xml[^>]*encoding=[\"'])(?i:utf-16)", "\\1UTF-8");
    text = replace(text, ">\\s+(?=[-+.0-9])", ">"); /* It fails on space before an element's first number. */
    if (strstr(text, "<ph>")) {
        glb_warn(self, "the holes in its polygons are filled; export it as triangles");
        text = replace(text, "<h>[^<]*</h>|</?ph>", "");
    }
    if (strstr(text, "<morph"))
        text = drop_morphs(self, text);
    if (strstr(text, "<bind_vertex_input"))
        text = bind_uv_sets(text);
    note_interpolation(self, text);
    return g_bytes_new_take(text, strlen(text));
}
