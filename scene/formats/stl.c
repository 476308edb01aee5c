/* STL, as text or binary. Its normals are redundant and often wrong, so faces are flat. Equal corners become one
 * vertex. */
#include "scene/formats/formats.h"
#include "scene/formats/text.h"

/* A binary file has a header, a count of 32 bits, and then that many facets. */
enum { HEADER_SIZE = 80, PREAMBLE_SIZE = 84, FACET_SIZE = 50, FACET_CORNERS = 12, FACET_COLOR = 48 };

/* A cache of vertices by their positions. Facets that meet are mostly near each other in the file. */
enum { CACHE_SLOTS = 1 << 18 };

typedef struct {
    soup *soup;
    uint32_t *vertices; /* Each plus 1. */
} reader;

static void add_corner(reader *self, const double position[3], uint32_t color)
{
    uint32_t vertex = soup_add_position(self->soup, position);
    const float *added = soup_item(self->soup, SOUP_POSITION, vertex);
    uint32_t *slot = &self->vertices[soup_hash_position(added) % CACHE_SLOTS];
    const float *known = *slot ? soup_item(self->soup, SOUP_POSITION, *slot - 1) : NULL;
    if (known && known[0] == added[0] && known[1] == added[1] && known[2] == added[2])
        self->soup->lists[SOUP_POSITION].count--;
    else
        *slot = vertex + 1;
    soup_add_corner(self->soup, (soup_corner){{*slot - 1, SOUP_NONE, SOUP_NONE, color}});
}

/*
 * A facet may have five bits each of a colour. Materialise's files have COLOR= and the object's colour in their header:
 * red is lowest there, and the top bit asks for the object's. In VisCAM's, blue is lowest, and the top bit says that
 * there is a colour. `made` has the index plus 1 of each colour so far.
 */
static uint32_t facet_color(reader *self, uint16_t bits, const uint8_t *object_color, uint32_t *made)
{
    enum { TOP_BIT = 1 << 15, CHANNEL = 31 };
    bool has_own = object_color ? !(bits & TOP_BIT) : bits & TOP_BIT;
    uint32_t *known = &made[has_own ? bits % TOP_BIT : TOP_BIT];
    if (*known)
        return *known - 1;
    double color[3] = {0.8, 0.8, 0.8};
    for (int c = 0; c < 3 && (has_own || object_color); c++)
        color[c] =
            has_own ? (bits >> 5 * (object_color ? c : 2 - c) & CHANNEL) / (double)CHANNEL : object_color[c] / 255.0;
    *known = soup_add_color(self->soup, color) + 1;
    return *known - 1;
}

static void read_binary(reader *self, const uint8_t *data, size_t count)
{
    static const char mark[] = "COLOR=";
    const uint8_t *found = memmem(data, HEADER_SIZE - 3, mark, strlen(mark));
    const uint8_t *object_color = found ? found + strlen(mark) : NULL, *facets = data + PREAMBLE_SIZE;
    bool has_any_bits = false, has_top_bits = false;
    for (size_t i = 0; i < count; i++) {
        has_any_bits |= facets[FACET_SIZE * i + FACET_COLOR] || facets[FACET_SIZE * i + FACET_COLOR + 1];
        has_top_bits |= facets[FACET_SIZE * i + FACET_COLOR + 1] >> 7;
    }
    g_autofree uint32_t *colors = object_color || has_top_bits ? g_new0(uint32_t, (1 << 15) + 1) : NULL;
    uint32_t batch = soup_batch_of(self->soup, 0, 0);
    for (const uint8_t *facet = facets; facet < facets + FACET_SIZE * count; facet += FACET_SIZE) {
        float corners[3][3];
        uint16_t bits;
        memcpy(corners, facet + FACET_CORNERS, sizeof corners);
        memcpy(&bits, facet + FACET_COLOR, sizeof bits);

        /* Where no facet has any bits, their writer has meant the object's colour, and not black. */
        uint32_t color = colors ? facet_color(self, has_any_bits ? bits : UINT16_MAX, object_color, colors) : SOUP_NONE;
        for (int i = 0; i < 3; i++)
            add_corner(self, (double[]){corners[i][0], corners[i][1], corners[i][2]}, color);
        soup_add_face(self->soup, (soup_face){3, batch});
    }
}

static bool read_text(reader *self, text_cursor text, GError **error)
{
    uint32_t batch = SOUP_NONE, corners = 0;
    bool has_ended = false;
    while (text_skip_space(&text)) {
        text_word word = text_next_word(&text);
        double position[3];
        if (word_is(word, "solid")) {
            g_autofree char *name = text_rest(&text);
            batch = soup_batch_of(self->soup, *name ? soup_node(self->soup, g_strdup(name), 0) : 0, 0);
            has_ended = false;
        } else if (word_is(word, "vertex") && batch != SOUP_NONE) {
            if (text_next_numbers(&text, position, 3) < 3)
                return text_fail(&text, error,
                                 "a vertex needs three numbers, with points for decimals; the file may be cut short");
            add_corner(self, position, SOUP_NONE);
            corners++;
        } else if (corners > 0) {
            soup_add_face(self->soup, (soup_face){corners, batch});
            corners = 0;
        }
        if (word_is(word, "endsolid") ||
            (word_is(word, "end") && word_is(text_next_word(&(text_cursor){text.start, text.at, text.end}), "solid"))) {
            has_ended = true;
            text_skip_line(&text);
        }
    }
    return (has_ended && corners == 0) ||
           FAIL(error, GESSO_ERROR_INVALID,
                "it is cut short, or no STL: it has neither the size that a binary header states, nor an endsolid");
}

/* A binary header may begin with `solid` too, so the size decides. Some programs add bytes at the end. */
bool stl_read(soup *into, GBytes *file, GError **error)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(file, &size);
    uint32_t count = 0;
    if (size >= PREAMBLE_SIZE)
        memcpy(&count, data + HEADER_SIZE, sizeof count);
    g_autofree uint32_t *vertices = g_new0(uint32_t, CACHE_SLOTS);
    reader self = {into, vertices};
    if (into->names_only)
        return true;
    if (size >= PREAMBLE_SIZE + FACET_SIZE * (size_t)count && (count > 0 || size == PREAMBLE_SIZE)) {
        read_binary(&self, data, count);
        return true;
    }
    g_autoptr(GBytes) text = text_decode(file);
    return read_text(&self, text_start(text), error);
}
