#include "scene/formats/ply_file.h"

enum { MOST_PROPERTIES = 1024 };

static const struct {
    const char *name, *other_name;
    size_t size;
} types[] = {{"", ""},
             {"char", "int8", 1},
             {"uchar", "uint8", 1},
             {"short", "int16", 2},
             {"ushort", "uint16", 2},
             {"int", "int32", 4},
             {"uint", "uint32", 4},
             {"float", "float32", 4},
             {"double", "float64", 8}};

static ply_type type_of(text_word word)
{
    ply_type type = PLY_DOUBLE;
    while (type > PLY_NONE && !word_is(word, types[type].name) && !word_is(word, types[type].other_name))
        type--;
    return type;
}

static char *copy_word(text_word word)
{
    return text_to_utf8(g_strndup(word.start, word.length));
}

static void clear_element(void *data)
{
    ply_element *element = data;
    for (unsigned i = 0; i < element->properties->len; i++)
        g_free(g_array_index(element->properties, ply_property, i).name);
    g_array_unref(element->properties);
    g_free(element->name);
}

static bool read_property(ply_file *self, GError **error)
{
    text_cursor *text = &self->cursor;
    text_word word = text_next_word(text);
    bool is_list = word_is(word, "list");
    ply_property property = {.count_type = is_list ? type_of(text_next_word(text)) : PLY_NONE};
    property.type = type_of(is_list ? text_next_word(text) : word);
    if (self->elements->len == 0 || property.type == PLY_NONE || (is_list && property.count_type == PLY_NONE))
        return text_fail(text, error, "a property needs an element before it, and a type such as float or uchar");
    GArray *properties = g_array_index(self->elements, ply_element, self->elements->len - 1).properties;
    property.name = copy_word(text_next_word(text));
    g_array_append_val(properties, property);
    return properties->len <= MOST_PROPERTIES ||
           text_fail(text, error, "an element has more than %d properties", MOST_PROPERTIES);
}

static bool read_header_line(ply_file *self, text_word keyword, GError **error)
{
    text_cursor *text = &self->cursor;
    if (word_is(keyword, "property"))
        return read_property(self, error);
    text_word word = text_next_word(text);
    double count;
    if (word_is(keyword, "format")) {
        self->format = word_is(word, "binary_big_endian") ? PLY_BIG_ENDIAN : word_is(word, "binary_little_endian");
        return self->format != PLY_ASCII || word_is(word, "ascii") ||
               text_fail(text, error, "its format is none of PLY's three");
    }
    if (word_is(keyword, "element")) {
        if (!text_next_number(text, &count) || !(count >= 0 && count < UINT32_MAX))
            return text_fail(text, error, "an element needs a name, and a count below %u", UINT32_MAX);
        ply_element element = {copy_word(word), (size_t)count, g_array_new(false, false, sizeof(ply_property))};
        g_array_append_val(self->elements, element);
    } else if (word_is(keyword, "comment") && word_is(word, "TextureFile")) {
        g_ptr_array_add(self->textures, text_rest(text));
    }
    return true;
}

bool ply_open(ply_file *self, GBytes *bytes, GError **error)
{
    *self = (ply_file){.cursor = text_start(bytes),
                       .elements = g_array_new(false, false, sizeof(ply_element)),
                       .textures = g_ptr_array_new_with_free_func(g_free),
                       .row = g_array_new(false, false, sizeof(double))};
    g_array_set_clear_func(self->elements, clear_element);
    text_cursor *text = &self->cursor;
    if (!word_is(text_next_word(text), "ply"))
        return FAIL(error, GESSO_ERROR_INVALID, "it doesn't start with the word ply, so it is no PLY");
    for (char before = 0; text_skip_space(text); text_skip_line(text)) {
        before = text->at[-1];
        text_word keyword = text_next_word(text);
        if (word_is(keyword, "end_header")) {
            /* Binary data may start with any byte, so this line ends just as the one before it did. */
            text_skip_line(text);
            text->at += before == '\n' && text->at[0] == '\r' && text->at[1] == '\n';
            text->at += text->at < text->end;
            return true;
        }
        if (!read_header_line(self, keyword, error))
            return false;
    }
    return FAIL(error, GESSO_ERROR_INVALID, "it is cut short: there is no end_header");
}

void ply_clear(ply_file *self)
{
    g_array_unref(self->elements);
    g_ptr_array_unref(self->textures);
    g_array_unref(self->row);
}

ply_property *ply_find(const ply_element *element, const char *names)
{
    for (size_t length; (length = strcspn(names, " ")) > 0; names += length + (names[length] == ' ')) {
        for (unsigned i = 0; i < element->properties->len; i++) {
            ply_property *each = &g_array_index(element->properties, ply_property, i);
            if (word_is((text_word){names, length}, each->name))
                return each;
        }
    }
    return NULL;
}

static inline bool read_binary(ply_file *self, ply_type type, double *number)
{
    union {
        uint8_t bytes[8];
        int8_t int8;
        int16_t int16;
        uint16_t uint16;
        int32_t int32;
        uint32_t uint32;
        float single;
        double twice;
    } value = {0};
    size_t size = types[type].size, left = (size_t)(self->cursor.end - self->cursor.at);
    if (left < size)
        return false;
    if (self->format == PLY_LITTLE_ENDIAN && left >= sizeof value)
        memcpy(&value, self->cursor.at, sizeof value);
    else
        for (size_t i = 0; i < size; i++)
            value.bytes[i] = (uint8_t)self->cursor.at[self->format == PLY_BIG_ENDIAN ? size - 1 - i : i];
    self->cursor.at += size;
    *number = type == PLY_FLOAT    ? value.single
              : type == PLY_INT32  ? (double)value.int32
              : type == PLY_UINT8  ? value.bytes[0]
              : type == PLY_UINT32 ? value.uint32
              : type == PLY_DOUBLE ? value.twice
              : type == PLY_UINT16 ? value.uint16
              : type == PLY_INT16  ? value.int16
                                   : value.int8;
    return true;
}

static inline bool read_number(ply_file *self, ply_type type, double *number)
{
    if (self->format != PLY_ASCII)
        return read_binary(self, type, number);
    return text_skip_space(&self->cursor) && text_next_number(&self->cursor, number);
}

static bool fail_in(ply_file *self, const ply_element *element, GError **error)
{
    if (self->format == PLY_ASCII && self->cursor.at < self->cursor.end)
        return text_fail(&self->cursor, error, "a %s has something other than its numbers", element->name);
    return FAIL(error, GESSO_ERROR_INVALID, "it is cut short or damaged: its header states %zu of the element %s",
                element->count, element->name);
}

bool ply_read_row(ply_file *self, const ply_element *element, GError **error)
{
    size_t filled = 0;
    for (unsigned i = 0; i < element->properties->len; i++) {
        ply_property *each = &g_array_index(element->properties, ply_property, i);
        double count = 1;
        bool is_list = each->count_type != PLY_NONE;
        if (is_list && i > 0 && self->format == PLY_ASCII && text_line_is_over(&self->cursor))
            count = 0; /* A cloud that was made by deleting a header's line `element face` still has the faces' list. */
        else if (is_list && !(read_number(self, each->count_type, &count) && count >= 0 &&
                              count <= (double)(self->cursor.end - self->cursor.at)))
            return fail_in(self, element, error);
        each->first = filled;
        each->count = (size_t)count;
        if (self->row->len <= filled + each->count)
            g_array_set_size(self->row, (unsigned)(filled + each->count + 1));
        while (filled < each->first + each->count)
            if (!read_number(self, each->type, &g_array_index(self->row, double, filled++)))
                return fail_in(self, element, error);
    }
    return true;
}
