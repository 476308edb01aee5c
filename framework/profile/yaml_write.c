/*
 * Writes a tree as YAML, with a comment after each value that says where it came from. It doesn't use libyaml's
 * emitter, because that can't write comments.
 */
#include "framework/profile/tree.h"

#include <string.h>

enum { COMMENT_COLUMN = 40 };

/* YAML 1.1 treats these characters as line breaks. */
enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029 };

/* Appends text, with escapes for unprintable characters and for the ASCII characters in `specials`. */
static void write_escaped(GString *out, const char *text, const char *specials)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_unichar_isprint(c) || c == LINE_SEPARATOR || c == PARAGRAPH_SEPARATOR ||
            (c < 128 && strchr(specials, (int)c)))
            g_string_append_printf(out, c < 256 ? "\\x%02x" : "\\U%08x", c);
        else
            g_string_append_unichar(out, c);
    }
}

/* Appends a scalar, in quotes unless it would certainly be read back as the same text without them. */
static void write_text(GString *out, const char *text)
{
    size_t safe = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+./");
    if (safe > 0 && !text[safe] && strcmp(text, "-") != 0 && g_ascii_strcasecmp(text, "null") != 0) {
        g_string_append(out, text);
        return;
    }
    g_string_append_c(out, '"');
    write_escaped(out, text, "\"\\");
    g_string_append_c(out, '"');
}

void tree_write_flow(GString *out, const tree *node)
{
    if (!node->items) {
        if (node->kind == TREE_TEXT)
            write_text(out, node->text);
        else
            g_string_append(out, "null");
        return;
    }
    g_string_append_c(out, node->kind == TREE_MAP ? '{' : '[');
    for (size_t i = 0; i < tree_count(node); i++) {
        g_string_append(out, i ? ", " : "");
        if (node->kind == TREE_MAP) {
            write_text(out, tree_item(node, i)->key);
            g_string_append(out, ": ");
        }
        tree_write_flow(out, tree_item(node, i));
    }
    g_string_append_c(out, node->kind == TREE_MAP ? '}' : ']');
}

static void write_block(GString *out, const tree *map, int indent)
{
    for (size_t i = 0; i < tree_count(map); i++) {
        const tree *item = tree_item(map, i);
        size_t start = out->len;
        g_string_append_printf(out, "%*s", indent, "");
        write_text(out, item->key);
        if (item->kind == TREE_MAP && tree_count(item)) {
            g_string_append(out, ":\n");
            write_block(out, item, indent + 2);
            continue;
        }
        g_autofree char *where = tree_where(item);
        g_string_append(out, ": ");
        tree_write_flow(out, item);
        g_string_append_printf(out, "%*s# ", MAX(COMMENT_COLUMN - (int)(out->len - start), 2), "");
        write_escaped(out, where, "");
        g_string_append_c(out, '\n');
    }
}

char *tree_write(const tree *map)
{
    GString *out = g_string_new(NULL);
    write_block(out, map, 0);
    return g_string_free(out, false);
}
