#include "framework/profile/setting.h"

#include "framework/profile/nearest.h"
#include "framework/profile/tree.h"

#include <math.h>
#include <string.h>

const char *const setting_scope_names[] = {"layer", "material", "object", "output", NULL};

typedef struct {
    const setting_spec *spec;
    const char *key;
    tree *node;
    setting *value;
    GError **error;
} request;

static bool expected(const request *self, const tree *found, const char *what)
{
    if (found->kind == TREE_EMPTY)
        return tree_fail(self->node, self->error, "%s has no value, and needs %s; quote one that starts with #",
                         self->key, what);
    if (found->text)
        return tree_fail(self->node, self->error, "%s needs %s, not '%.80s'", self->key, what, found->text);
    return tree_fail(self->node, self->error, "%s needs %s, not a %s of %zu", self->key, what,
                     found->kind == TREE_MAP ? "mapping" : "list", tree_count(found));
}

static bool read_number(const request *self, const tree *node, double *number)
{
    const setting_spec *spec = self->spec;
    char *end = NULL;
    if (node->kind == TREE_TEXT && *node->text)
        *number = g_ascii_strtod(node->text, &end);
    if (end && *end == '/' && spec->kind == SETTING_RATE)
        *number /= g_ascii_strtod(end + 1, &end);
    bool whole = spec->kind == SETTING_INTEGER;
    if (!end || *end || !(fabs(*number) <= (whole ? INT32_MAX : 1e30)) || (whole && *number != floor(*number)))
        return expected(self, node, whole ? "a whole number" : "a number");
    if (spec->min != spec->max && (*number < spec->min || *number > spec->max))
        return tree_fail(self->node, self->error, "%s must be from %.10g to %.10g, not %s", self->key, spec->min,
                         spec->max, node->text);
    return true;
}

static bool read_list_of_numbers(const request *self, size_t count, const char *what)
{
    if (self->node->kind != TREE_LIST || tree_count(self->node) != count)
        return expected(self, self->node, what);
    for (size_t i = 0; i < count; i++)
        if (!read_number(self, tree_item(self->node, i), &self->value->numbers[i]))
            return false;
    return true;
}

static bool read_numbers(const request *self)
{
    if (self->spec->count <= 1)
        return read_number(self, self->node, &self->value->number);
    g_autofree char *what = g_strdup_printf("a list of %d numbers", self->spec->count);
    return read_list_of_numbers(self, (size_t)self->spec->count, what);
}

static bool read_scale(const request *self)
{
    double *numbers = self->value->numbers;
    if (self->node->kind != TREE_TEXT)
        return read_list_of_numbers(self, 3, "a number, or a list of 3");
    bool is_valid = read_number(self, self->node, &numbers[0]);
    numbers[1] = numbers[0];
    numbers[2] = numbers[0];
    return is_valid;
}

static bool read_bool(const request *self)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    for (int i = 0; self->node->text && words[i]; i++) {
        if (g_ascii_strcasecmp(self->node->text, words[i]) == 0) {
            self->value->number = i % 2;
            return true;
        }
    }
    return expected(self, self->node, "true or false");
}

static bool read_color(const request *self)
{
    const char *text = self->node->text;
    if (!text || text[0] != '#' || strlen(text) != 7 || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return read_list_of_numbers(self, 3, "a list of 3 linear numbers, or \"#rrggbb\"");
    uint64_t bits = g_ascii_strtoull(text + 1, NULL, 16);
    for (int i = 0; i < 3; i++)
        self->value->numbers[i] = (double)(bits >> (16 - 8 * i) & 255) / 255;
    return true;
}

void setting_decode_swatch(setting *value, const color_working *space)
{
    if (value->text)
        color_decode_swatch(space, value->numbers);
}

static bool read_points(const request *self)
{
    size_t count = tree_count(self->node);
    if (self->node->kind != TREE_LIST || count < 2 || count > COLOR_MOST_POINTS)
        return expected(self, self->node, "a list of 2 to 64 points such as [[0, 0], [1, 1]]");
    double last = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        setting point = {0};
        if (!read_list_of_numbers(&(request){self->spec, self->key, tree_item(self->node, i), &point, self->error}, 2,
                                  "points of the form [input, output]"))
            return false;
        if (!((float)point.numbers[0] - (float)last >= 1e-6F))
            return tree_fail(tree_item(self->node, i), self->error, "%s: the points' inputs must rise", self->key);
        last = point.numbers[0];
    }
    return true;
}

size_t setting_points(const setting *value, double points[COLOR_MOST_POINTS][2])
{
    for (size_t i = 0; i < 2 * tree_count(value->node); i++)
        points[i / 2][i % 2] = g_ascii_strtod(tree_item(tree_item(value->node, i / 2), i % 2)->text, NULL);
    return tree_count(value->node);
}

static bool read_stop(const request *self, const tree *stop, double *position, setting *color)
{
    const setting_spec spec = {.max = 65504};
    if (stop->kind != TREE_LIST || tree_count(stop) != 2)
        return expected(self, stop, "stops of the form [position, colour]");
    *color = (setting){.text = tree_item(stop, 1)->text};
    g_autofree char *of_position = g_strconcat(self->key, ": a stop's position", NULL);
    return read_number(&(request){&(setting_spec){.max = 1}, of_position, self->node, NULL, self->error},
                       tree_item(stop, 0), position) &&
           read_color(&(request){&spec, self->key, tree_item(stop, 1), color, self->error});
}

static bool read_ramp(const request *self)
{
    size_t count = tree_count(self->node);
    if (self->node->kind != TREE_LIST || count < 1 || count > COLOR_MOST_POINTS)
        return expected(self, self->node, "a list of 1 to 64 stops such as [[0, \"#000000\"], [1, \"#ffffff\"]]");
    double last = 0, position = 0;
    for (size_t i = 0; i < count; i++) {
        if (!read_stop(self, tree_item(self->node, i), &position, &(setting){0}))
            return false;
        if (position < last)
            return tree_fail(tree_item(self->node, i), self->error, "%s: the stops must be in order", self->key);
        last = position;
    }
    return true;
}

void setting_ramp(const setting *value, const color_working *space, double first, double step, size_t count,
                  float (*colors)[4])
{
    double positions[COLOR_MOST_POINTS] = {0};
    setting stops[COLOR_MOST_POINTS] = {0};
    size_t last = MAX(tree_count(value->node), 1) - 1;
    for (size_t i = 0; i < tree_count(value->node); i++) {
        read_stop(&(request){.key = "", .node = (tree *)value->node}, tree_item(value->node, i), &positions[i],
                  &stops[i]);
        setting_decode_swatch(&stops[i], space);
    }
    for (size_t n = 0, from = 0; n < count; n++) {
        double position = first + step * (double)n;
        while (from < last && positions[from + 1] <= position)
            from++;
        size_t to = position > positions[from] ? MIN(from + 1, last) : from;
        double part = to > from ? (position - positions[from]) / (positions[to] - positions[from]) : 0;
        for (int c = 0; c < 4; c++)
            colors[n][c] = c < 3 ? (float)(stops[from].numbers[c] * (1 - part) + stops[to].numbers[c] * part) : 1;
    }
}

static int find_choice(const setting_spec *spec, const char *text)
{
    for (int i = 0; spec->choices && spec->choices[i]; i++)
        if (g_strcmp0(text, spec->choices[i]) == 0)
            return i;
    return -1;
}

static bool no_such_choice(const request *self, const tree *node, const char *besides)
{
    if (node->kind != TREE_TEXT)
        return expected(self, node, "a name");
    if (!self->spec->choices[0])
        return tree_fail(self->node, self->error, "%s: there is no '%.80s', nor any other choice", self->key,
                         node->text);
    g_autofree char *all = g_strjoinv(", ", (char **)self->spec->choices);
    return tree_fail(self->node, self->error, "%s: '%.200s' is not %sone of %s; the nearest is '%s'", self->key,
                     node->text, besides, all, nearest_name(node->text, self->spec->choices));
}

static bool read_choice(const request *self)
{
    self->value->number = find_choice(self->spec, self->node->text);
    return self->value->number >= 0 || no_such_choice(self, self->node, "");
}

static bool read_choices(const request *self)
{
    uint32_t bits = 0;
    if (self->node->kind != TREE_LIST)
        return expected(self, self->node, "a list in [brackets]");
    for (size_t i = 0; i < tree_count(self->node); i++) {
        int choice = find_choice(self->spec, tree_item(self->node, i)->text);
        if (choice < 0)
            return no_such_choice(self, tree_item(self->node, i), "");
        bits |= 1U << choice;
    }
    self->value->number = bits;
    return true;
}

/* A path is relative to the file that holds it. The caller frees the result. */
static char *absolute_path(const tree *node)
{
    if (g_path_is_absolute(node->text))
        return g_strdup(node->text);
    g_autofree char *holder = node->line ? g_path_get_dirname(node->origin) : g_strdup(".");
    g_autofree char *folder = g_canonicalize_filename(holder, NULL);
    return g_build_filename(folder, node->text, NULL);
}

/* Only the first reading of a node changes it, so whoever read it before keeps a valid text. */
static void make_absolute(tree *node)
{
    if (g_path_is_absolute(node->text))
        return;
    g_autofree char *relative = node->text;
    node->text = absolute_path(node);
}

static bool read_file(const request *self)
{
    tree *node = self->node;
    if (node->kind != TREE_TEXT || !*node->text)
        return expected(self, node, "a file's path");
    self->value->number = find_choice(self->spec, node->text);
    if (self->value->number >= 0)
        return true;
    g_autofree char *path = absolute_path(node);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return self->spec->choices ? no_such_choice(self, node, "a file, nor ")
                                   : tree_fail(node, self->error, "%s: there is no file %s", self->key, path);
    make_absolute(node);
    self->value->text = node->text;
    if (!node->names_file)
        node->names_file = true;
    return true;
}

static bool read_text(const request *self)
{
    return self->node->kind == TREE_TEXT || expected(self, self->node, "text");
}

static bool read_texts(const request *self)
{
    if (self->node->kind != TREE_LIST)
        return read_text(self);
    for (size_t i = 0; i < tree_count(self->node); i++)
        if (tree_item(self->node, i)->kind != TREE_TEXT)
            return expected(self, tree_item(self->node, i), "text");
    return true;
}

bool setting_is_default(const setting *value)
{
    return !value->node || tree_is_default(value->node);
}

size_t setting_text_count(const setting *value)
{
    return value->text ? 1 : tree_count(value->node);
}

static tree *text_node(const setting *value, size_t index)
{
    return value->text ? (tree *)value->node : tree_item(value->node, index);
}

setting setting_text_at(const setting *value, size_t index)
{
    if (value->text)
        return *value;
    const tree *item = text_node(value, index);
    return (setting){item, .text = item->text};
}

char *setting_yaml(const setting *value)
{
    GString *yaml = g_string_new(NULL);
    if (value->node)
        tree_write_flow(yaml, value->node);
    return g_string_free(yaml, false);
}

bool setting_has_key(const setting *value, const char *key)
{
    return tree_get(value->node, key) != NULL;
}

const char *setting_text_for(const setting *value, const char *key)
{
    const tree *item = tree_get(value->node, key);
    return item && item->kind == TREE_TEXT ? item->text : NULL;
}

G_GNUC_PRINTF(2, 0) static char *describe(const setting *value, const char *format, va_list arguments)
{
    g_autofree char *where = value->node ? tree_where(value->node) : NULL, *text = g_strdup_vprintf(format, arguments);
    return where ? g_strconcat(where, ": ", text, NULL) : g_steal_pointer(&text);
}

char *setting_describe(const setting *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = describe(value, format, arguments);
    va_end(arguments);
    return text;
}

bool setting_fail(const setting *value, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = describe(value, format, arguments);
    va_end(arguments);
    return FAIL(error, GESSO_ERROR_INVALID, "%s", text);
}

static bool read_folders(const request *self)
{
    if (!read_texts(self))
        return false;
    for (size_t i = 0; i < setting_text_count(self->value); i++) {
        tree *node = text_node(self->value, i);
        if (!*node->text)
            return expected(self, node, "a folder's path");
        make_absolute(node);
        self->value->text = self->node->text;
        if (!g_file_test(node->text, G_FILE_TEST_IS_DIR))
            return tree_fail(node, self->error, "%s: there is no folder %s", self->key, node->text);
    }
    return true;
}

static bool read_map(const request *self)
{
    return self->node->kind == TREE_MAP || self->node->kind == TREE_EMPTY || expected(self, self->node, "a mapping");
}

static const struct {
    const char *name;
    bool (*read)(const request *self);
} kinds[] = {
    [SETTING_NUMBER] = {"number", read_numbers},   [SETTING_INTEGER] = {"integer", read_numbers},
    [SETTING_RATE] = {"rate", read_numbers},       [SETTING_BOOL] = {"bool", read_bool},
    [SETTING_COLOR] = {"color", read_color},       [SETTING_CHOICE] = {"choice", read_choice},
    [SETTING_CHOICES] = {"list", read_choices},    [SETTING_FILE] = {"file", read_file},
    [SETTING_TEXT] = {"text", read_text},          [SETTING_TEXTS] = {"texts", read_texts},
    [SETTING_MAP] = {"mapping", read_map},         [SETTING_POINTS] = {"points", read_points},
    [SETTING_FOLDERS] = {"folders", read_folders}, [SETTING_SCALE] = {"scale", read_scale},
    [SETTING_RAMP] = {"ramp", read_ramp},
};

bool setting_read(const setting_spec *spec, const char *key, tree *node, setting *value, GError **error)
{
    *value = (setting){.node = node, .text = node->text};
    return kinds[spec->kind].read(&(request){spec, key, node, value, error});
}

json_t *setting_spec_json(const setting_spec *spec)
{
    json_t *choices = json_array(), *scopes = json_pack("[s]", "scene");
    for (const char *const *choice = spec->choices; choice && *choice; choice++)
        json_array_append_new(choices, json_string(*choice));
    for (int bit = 0; setting_scope_names[bit]; bit++)
        if (spec->scopes & 1U << bit)
            json_array_append_new(scopes, json_string(setting_scope_names[bit]));
    return json_pack("{ss ss si ss? so? so so ss}", "name", spec->name, "type", kinds[spec->kind].name, "count",
                     MAX(spec->count, 1), "default", spec->initial, "range",
                     spec->min != spec->max ? json_pack("[ff]", spec->min, spec->max) : NULL, "choices", choices,
                     "scopes", scopes, "help", spec->help ? spec->help : "");
}
