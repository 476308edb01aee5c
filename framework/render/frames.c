#include "framework/render/frames.h"

#include "base/file.h"

#include <string.h>

static bool read_number(const char **text, int64_t *number)
{
    const char *start = *text + strspn(*text, " ");
    char *end;
    if (!g_ascii_isdigit(start[*start == '-']))
        return false;
    *number = g_ascii_strtoll(start, &end, 10);
    *text = end + strspn(end, " ");
    return *number >= -INT32_MAX && *number <= INT32_MAX;
}

/* Steps over `c` if it is next. */
static bool skip(const char **text, char c)
{
    bool found = **text == c;
    *text += found;
    return found;
}

static bool read_range(const char **text, int64_t *first, int64_t *last, int64_t *step)
{
    *step = 1;
    if (!read_number(text, first))
        return false;
    *last = *first;
    return !skip(text, '-') || (read_number(text, last) && (!skip(text, ':') || read_number(text, step)));
}

GArray *frames_parse(const char *text, GError **error)
{
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(int32_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *at = text, *problem = NULL;
    int64_t total = 0;
    do {
        int64_t first, last, step;
        if (!read_range(&at, &first, &last, &step) || (*at && *at != ','))
            problem = "write them as in 1-3,5,7-20:2";
        else if (last < first || step < 1)
            problem = "a range runs upwards, in steps of 1 or more";
        else if ((total += (last - first) / step + 1) > MAX_FRAMES)
            problem = "there are more than a million";
        for (; !problem && first <= last; first += step)
            if (g_hash_table_add(seen, GINT_TO_POINTER(first)))
                g_array_append_vals(frames, &(int32_t){(int32_t)first}, 1);
    } while (!problem && skip(&at, ','));
    if (problem)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "frames '%.80s': %s", text, problem);
    return problem ? NULL : g_steal_pointer(&frames);
}

char *frames_expand(const char *pattern, frames_names names, int32_t frame)
{
    g_autofree char *stem = file_stem(names.scene_path);
    const char *const words[][2] = {
        {"{scene}", stem}, {"{path}", names.path}, {"{view}", names.view}, {"{variant}", names.variant}, {0}};
    GString *path = g_string_new(NULL);
    while (*pattern) {
        int width = (int)strspn(pattern, "#");
        const char *const(*word)[2] = words;
        while (**word && !g_str_has_prefix(pattern, **word))
            word++;
        if ((*word)[1]) {
            g_string_append(path, (*word)[1]);
            pattern += strlen(**word);
        } else if (width > 1 || (width == 1 && !strchr(pattern, '/'))) { /* One # in a folder's name is just that. */
            g_string_append_printf(path, "%0*d", width, frame);
            pattern += width;
        } else {
            g_string_append_c(path, *pattern++);
        }
    }
    return g_string_free(path, false);
}

static int rising(const void *a, const void *b)
{
    return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

GArray *frames_on_disk(const char *pattern, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(pattern), *name = g_path_get_basename(pattern);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(int32_t));
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    size_t before = strcspn(name, "#");
    for (const char *file; files && (file = g_dir_read_name(files));) {
        const char *digits = strncmp(file, name, before) == 0 ? file + before : "";
        int64_t number;
        g_autofree char *expected = read_number(&digits, &number) ? frames_path(name, name, (int32_t)number) : NULL;
        if (g_strcmp0(expected, file) == 0)
            g_array_append_vals(frames, &(int32_t){(int32_t)number}, 1);
    }
    g_array_sort(frames, rising);
    if (frames->len == 0)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_FILE, "%s: there is no such file, for any frame", pattern);
    return frames->len ? g_steal_pointer(&frames) : NULL;
}
