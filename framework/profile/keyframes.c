#include "framework/profile/keyframes.h"

#include "framework/profile/key_table.h"
#include "framework/profile/tree.h"

#include <math.h>
#include <string.h>

#define SECTION "camera."

static bool can_be_keyed(const setting_spec *spec)
{
    return spec->kind == SETTING_NUMBER && g_str_has_prefix(spec->name, SECTION);
}

/* The specs of what can be keyed, under their names in the section. The caller frees the array. */
static setting_spec *keyed_specs(void)
{
    GArray *specs = g_array_new(true, true, sizeof(setting_spec));
    for (const setting_spec *each = profile_key_specs; each->name; each++) {
        setting_spec spec = *each;
        spec.name += strlen(SECTION) * can_be_keyed(each);
        if (can_be_keyed(each))
            g_array_append_val(specs, spec);
    }
    return (setting_spec *)(void *)g_array_free(specs, false);
}

bool keyframes_check(const profile_keys *keys, GError **error)
{
    const tree *all = keys->camera.keys.node;
    if (!all)
        return true;
    g_autofree setting_spec *specs = keyed_specs();
    for (size_t i = 0; i < tree_count(all); i++) {
        tree *key = tree_item(all, i);
        char *end;
        if (!(fabs(g_ascii_strtod(key->key, &end)) <= INT32_MAX) || *end || end == key->key)
            return tree_fail(key, error, "camera.keys: '%.80s' is not the number of a frame", key->key);
        g_autofree char *prefix = g_strdup_printf("camera.keys.%s.", key->key);
        profile_keys unused = *keys;
        if (!key_table_read(&(key_table){specs, &unused, prefix}, key, error))
            return false;
    }
    return true;
}

typedef struct {
    double frame;
    tree *node; /* NULL if there is no such key. */
    setting value;
} keyframe;

/* The two keys of one setting up to the frame, and the two after it, in the order of time. */
static void find_neighbours(const tree *all, const setting_spec *spec, double frame, keyframe around[4])
{
    for (size_t i = 0; i < tree_count(all); i++) {
        keyframe key = {g_ascii_strtod(tree_item(all, i)->key, NULL),
                        tree_get(tree_item(all, i), spec->name + strlen(SECTION))};
        if (tree_is_unset(key.node))
            continue;
        keyframe *nearest = &around[key.frame <= frame ? 1 : 2], *second = &around[key.frame <= frame ? 0 : 3];
        if (!nearest->node || fabs(key.frame - frame) < fabs(nearest->frame - frame)) {
            *second = *nearest;
            *nearest = key;
        } else if (!second->node || fabs(key.frame - frame) < fabs(second->frame - frame)) {
            *second = key;
        }
    }
    for (int i = 0; i < 4; i++)
        if (around[i].node)
            setting_read(spec, spec->name, around[i].node, &around[i].value, NULL);
}

/* At the middle one of three keys: the weighted harmonic mean of the secants, after Fritsch and Butland (1984). */
static double slope_at(const keyframe keys[3], int component)
{
    if (!keys[0].node || !keys[2].node)
        return 0;
    double before = keys[1].frame - keys[0].frame, after = keys[2].frame - keys[1].frame;
    double in = (keys[1].value.numbers[component] - keys[0].value.numbers[component]) / before;
    double out = (keys[2].value.numbers[component] - keys[1].value.numbers[component]) / after;
    if (!(in * out > 0) || before == 0 || after == 0)
        return 0;
    return 3 * (before + after) / ((before + 2 * after) / in + (2 * before + after) / out);
}

/* Hermite's cubic, between the two middle keys. */
static double interpolate(const keyframe around[4], int component, double frame)
{
    double span = around[2].frame - around[1].frame, t = (frame - around[1].frame) / span;
    double from = around[1].value.numbers[component], to = around[2].value.numbers[component];
    return from + (to - from) * t * t * (3 - 2 * t) +
           span * t * (1 - t) * ((1 - t) * slope_at(around, component) - t * slope_at(around + 1, component));
}

profile_keys keyframes_apply(const profile_keys *keys, double frame)
{
    profile_keys result = *keys;
    for (const setting_spec *spec = profile_key_specs; keys->camera.keys.node && spec->name; spec++) {
        keyframe around[4] = {0};
        if (can_be_keyed(spec))
            find_neighbours(keys->camera.keys.node, spec, frame, around);
        if (!around[1].node && !around[2].node)
            continue;
        setting *value = (setting *)(void *)((char *)&result + spec->offset);
        *value = around[around[1].node ? 1 : 2].value;
        for (int c = 0; around[1].node && around[2].node && c < MAX(spec->count, 1); c++)
            value->numbers[c] = interpolate(around, c, frame);
    }
    return result;
}
