/* Wavefront's OBJ, as "Advanced Visualizer" appendix B1 has it, with the vertex colours that later programs add. */
#include "scene/formats/formats.h"
#include "scene/formats/text.h"

#include <math.h>

typedef struct {
    soup *soup;
    text_cursor text;
    int object, node, material; /* The node is the object, or a group in it. */
    uint32_t batch, smoothing;
    GHashTable *libraries;
    size_t painted; /* How many vertices ZBrush's comments have given a colour. */
} reader;

static bool fail_on_numbers(reader *self, const char *statement, GError **error)
{
    text_word word = text_next_word(&self->text);
    if (word.length == 0)
        return text_fail(&self->text, error, "%s has too few numbers, so the file may be cut short", statement);
    return text_fail(&self->text, error, "'%.*s' is no number%s", (int)MIN(word.length, 40), word.start,
                     memchr(word.start, ',', word.length) ? "; decimals need a point" : "");
}

/* Vertices before the first with a colour are white. */
static void fill_colors(soup *into, size_t count)
{
    while (into->lists[SOUP_COLOR].count < count)
        soup_add_color(into, (double[]){1, 1, 1});
}

/* After x, y and z there may be a weight, or a colour, or a colour and its alpha. */
static bool read_vertex(reader *self, GError **error)
{
    double numbers[7];
    size_t count = text_next_numbers(&self->text, numbers, G_N_ELEMENTS(numbers));
    if (count < 3)
        return fail_on_numbers(self, "v", error);
    uint32_t index = soup_add_position(self->soup, numbers);
    if (count < 6)
        return true;
    double *color = numbers + 3;
    bool are_bytes = MAX(color[0], MAX(color[1], color[2])) >= 2;
    for (int c = 0; c < 3 && are_bytes; c++)
        color[c] /= UINT8_MAX;
    fill_colors(self->soup, index);
    soup_add_color(self->soup, color);
    return true;
}

static bool read_uv(reader *self, GError **error)
{
    double uv[2] = {0};
    if (text_next_numbers(&self->text, uv, 2) == 0)
        return fail_on_numbers(self, "vt", error);
    soup_add_uv(self->soup, uv);
    return true;
}

static bool read_normal(reader *self, GError **error)
{
    double normal[3];
    if (text_next_numbers(&self->text, normal, 3) < 3)
        return fail_on_numbers(self, "vn", error);
    soup_add_normal(self->soup, normal);
    return true;
}

/* An index counts from 1, or back from the latest item. With no digits, or 0, it is none. */
static uint32_t read_index(reader *self, int list)
{
    const char *at = self->text.at;
    bool is_relative = *at == '-';
    uint64_t number = 0;
    for (at += is_relative || *at == '+'; g_ascii_isdigit(*at); at++)
        number = MIN(10 * number + (uint64_t)(*at - '0'), SOUP_NONE);
    self->text.at = at;
    size_t count = self->soup->lists[list].count;
    if (number == 0)
        return SOUP_NONE;
    return (uint32_t)(!is_relative ? number - 1 : number <= count ? count - number : SOUP_NONE - 1);
}

static bool read_corner(reader *self, soup_corner *corner, GError **error)
{
    *corner = (soup_corner){{read_index(self, SOUP_POSITION), SOUP_NONE, SOUP_NONE, SOUP_NONE}};
    for (int list = SOUP_UV; list <= SOUP_NORMAL && *self->text.at == '/'; list++) {
        self->text.at++;
        corner->of[list] = read_index(self, list);
    }
    char next = *self->text.at;
    if (corner->of[SOUP_POSITION] == SOUP_NONE || !((unsigned char)next <= ' ' || next == '\\' || next == '#'))
        return text_fail(&self->text, error,
                         "a corner needs a vertex's number, counted from 1, as in 4, 4/2, 4//3 or 4/2/3");
    return true;
}

/* `size` is 1 for points, 2 for a line through all its corners, and 0 for a polygon. */
static bool read_element(reader *self, uint32_t size, GError **error)
{
    if (self->batch == SOUP_NONE)
        self->batch = soup_batch_of(self->soup, self->node, self->material);
    soup_corner corner, before = {0};
    uint32_t count = 0;
    for (; !text_line_is_over(&self->text); count++, before = corner) {
        if (!read_corner(self, &corner, error))
            return false;
        if (size == 2 && count == 0)
            continue;
        if (size == 2)
            soup_add_corner(self->soup, before);
        soup_add_corner(self->soup, corner);
        if (size > 0)
            soup_add_face(self->soup, (soup_face){size, self->batch});
    }
    if (size == 0 && count < 3 && self->text.at == self->text.end)
        return text_fail(&self->text, error, "its last face is cut short");
    if (size == 0 && count > 0)
        soup_add_face(self->soup, (soup_face){count, self->batch, self->smoothing});
    return true;
}

/* ZBrush writes its paint as comments, with eight hex digits for each vertex: a mask, red, green and blue. */
static void read_paint(reader *self)
{
    text_word word = text_next_word(&self->text);
    for (size_t at = 0; at + 8 <= word.length && self->painted == self->soup->lists[SOUP_COLOR].count;
         at += 8, self->painted++) {
        double color[3];
        for (size_t c = 0; c < 3; c++)
            color[c] = (16 * g_ascii_xdigit_value(word.start[at + 2 * c + 2]) +
                        g_ascii_xdigit_value(word.start[at + 2 * c + 3])) /
                       255.0;
        soup_add_color(self->soup, color);
    }
}

/* The statement may list several libraries, or name one that has spaces in its name. */
static bool read_libraries(reader *self, GError **error)
{
    g_autofree char *line = text_rest(&self->text);
    g_auto(GStrv) names = g_regex_split_simple("(?<=\\.mtl)\\s+", line, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    for (char **name = names; *name; name++)
        if (**name && g_hash_table_add(self->libraries, g_strdup(*name)) && !mtl_read(self->soup, *name, error))
            return false;
    return true;
}

/* A group is a child of the object that it is in. One without a name ends the last. */
static void read_state(reader *self, text_word keyword)
{
    char *name = text_rest(&self->text);
    self->batch = SOUP_NONE;
    if (word_is(keyword, "usemtl")) {
        self->material = soup_material(self->soup, name);
    } else if (word_is(keyword, "o")) {
        self->object = self->node = soup_node(self->soup, name, 0);
    } else if (*name && strcmp(name, g_array_index(self->soup->nodes, scene_node, self->object).name) != 0) {
        self->node = soup_node(self->soup, name, self->object);
    } else {
        self->node = self->object;
        g_free(name);
    }
}

static bool read_statement(reader *self, text_word keyword, GError **error)
{
    if (word_is(keyword, "mtllib"))
        return read_libraries(self, error);
    if (self->soup->names_only)
        return true;
    if (word_is(keyword, "v"))
        return read_vertex(self, error);
    if (word_is(keyword, "f") || word_is(keyword, "fo"))
        return read_element(self, 0, error);
    if (word_is(keyword, "vt"))
        return read_uv(self, error);
    if (word_is(keyword, "vn"))
        return read_normal(self, error);
    if (word_is(keyword, "p") || word_is(keyword, "l"))
        return read_element(self, word_is(keyword, "p") ? 1 : 2, error);
    if (word_is(keyword, "usemtl") || word_is(keyword, "o") || word_is(keyword, "g")) {
        read_state(self, keyword);
    } else if (word_is(keyword, "s")) {
        text_word group = text_next_word(&self->text);
        self->smoothing = word_is(group, "on") ? 1
                          : group.length       ? (uint32_t)g_ascii_strtoull(group.start, NULL, 10)
                                               : 0;
    } else if (word_is(keyword, "#MRGB")) {
        read_paint(self);
    } else if (word_is(keyword, "curv") || word_is(keyword, "surf")) {
        soup_warn(self->soup, "its free-form curves and surfaces are not drawn; export them as polygons");
    } else if (word_is(keyword, "call")) {
        soup_warn(self->soup, "the files that it includes with `call` are not read");
    }
    return true;
}

/* A file of vertices alone is a cloud. Exporters write indices into lists that they have left out. */
static void complete_corners(soup *into)
{
    size_t vertices = into->lists[SOUP_POSITION].count;
    bool has_colors = into->lists[SOUP_COLOR].count > 0, has_normals = into->lists[SOUP_NORMAL].count == vertices;
    uint32_t cloud = into->faces.count == 0 ? soup_batch_of(into, 0, 0) : SOUP_NONE;
    for (uint32_t v = 0; cloud != SOUP_NONE && v < vertices; v++) {
        soup_add_corner(into, (soup_corner){{v, SOUP_NONE, has_normals ? v : SOUP_NONE}});
        soup_add_face(into, (soup_face){1, cloud});
    }
    fill_colors(into, has_colors ? vertices : 0);
    soup_corner *corners = into->corners.items;
    for (size_t i = 0; i < into->corners.count; i++) {
        corners[i].of[SOUP_COLOR] = has_colors ? corners[i].of[SOUP_POSITION] : SOUP_NONE;
        for (int list = SOUP_UV; list <= SOUP_NORMAL; list++)
            corners[i].of[list] = into->lists[list].count ? corners[i].of[list] : SOUP_NONE;
    }
}

bool obj_read(soup *into, GBytes *file, GError **error)
{
    g_autoptr(GBytes) text = text_decode(file);
    g_autoptr(GHashTable) libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader self = {into, text_start(text), .batch = SOUP_NONE, .libraries = libraries};
    for (; text_skip_space(&self.text); text_skip_line(&self.text))
        if (!read_statement(&self, text_next_word(&self.text), error))
            return false;
    if (into->lists[SOUP_POSITION].count == 0 && !into->names_only)
        return FAIL(error, GESSO_ERROR_INVALID, "it has no vertices, so it is no Wavefront OBJ");
    complete_corners(into);
    return true;
}
