/*
 * Parses YAML into a tree, by recursive descent over libyaml's events.
 *
 * It uses events and not libyaml's document loader so that it can count nodes as it goes. Deep nesting, or aliases that
 * would expand to a huge tree, are then refused before they use up the stack or memory.
 */
#include "framework/profile/tree.h"

#include "base/file.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *origin;
    bool has_lines;
    GHashTable *anchors; /* A copy of each anchored node, by the anchor's name. */
    size_t nodes, bytes; /* The totals so far, to check against the limits. */
    GError **error;
} reader;

static int line_of(const reader *self, yaml_mark_t mark)
{
    return self->has_lines ? (int)mark.line + 1 : 0;
}

static bool fail(const reader *self, const char *problem)
{
    return tree_fail(&(tree){.origin = self->origin, .line = line_of(self, self->event.start_mark)}, self->error, "%s",
                     problem);
}

/* Returns a hint to append to a syntax error, or "". The parser may have read ahead in search of a colon, so this
 * searches for common mistakes from the line before the error up to the parser's position. */
static const char *likely_cause(const yaml_parser_t *parser)
{
    enum { LOOK_AHEAD = 3 }; /* The length of the longest text that is searched for. */
    const yaml_char_t *start = parser->buffer.start, *at = parser->buffer.pointer, *end = parser->buffer.last;
    if (!at)
        return "";
    size_t line_breaks = parser->mark.line - parser->problem_mark.line + 2;
    for (; at > start; at--)
        if (at[-1] == '\n' && --line_breaks == 0)
            break;
    size_t size = MIN((size_t)(parser->buffer.pointer - at) + LOOK_AHEAD, (size_t)(end - at));
    if (memchr(at, '\t', size))
        return "; indent with spaces, not tabs";
    if (memmem(at, size, "\xC2\xA0", 2))
        return "; there is a no-break space in place of a plain one";
    if (memmem(at, size, "```", 3))
        return "; take out the ``` lines of Markdown";
    return "";
}

/* Moves on to the next event. */
static bool advance(reader *self)
{
    yaml_parser_t *parser = &self->parser;
    yaml_event_delete(&self->event);
    if (yaml_parser_parse(parser, &self->event))
        return true;
    if (parser->error == YAML_READER_ERROR)
        return FAIL(self->error, GESSO_ERROR_INVALID, "%s: not text in UTF-8 or UTF-16: %s at byte %zu", self->origin,
                    parser->problem, parser->problem_offset);
    return tree_fail(&(tree){.origin = self->origin, .line = line_of(self, parser->problem_mark)}, self->error,
                     "not valid YAML: %s%s%s%s", parser->problem, parser->context ? " " : "",
                     parser->context ? parser->context : "", likely_cause(parser));
}

/* Counts one node, without its children, against the limits. */
static bool spend_one(reader *self, const tree *node, int depth)
{
    self->bytes += (node->text ? strlen(node->text) : 0) + (node->key ? strlen(node->key) : 0);
    if (depth > TREE_MAX_DEPTH)
        return fail(self, "nested more than 32 deep");
    if (++self->nodes > TREE_MAX_NODES || self->bytes > TREE_MAX_BYTES)
        return fail(self, "more than 250,000 values or 16 MiB, with its aliases written out");
    return true;
}

/* Counts a copy of a whole tree against the limits. */
static bool spend(reader *self, const tree *node, int depth)
{
    bool fine = spend_one(self, node, depth);
    for (size_t i = 0; fine && i < tree_count(node); i++)
        fine = spend(self, tree_item(node, i), depth + 1);
    return fine;
}

static tree *read_node(reader *self, int depth);

static tree *read_scalar(const reader *self, int line)
{
    const char *text = (const char *)self->event.data.scalar.value;
    bool plain = self->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    bool null = strcmp(text, "~") == 0 || g_ascii_strcasecmp(text, "null") == 0;
    tree_kind kind = TREE_TEXT;
    if (plain && !*text)
        kind = TREE_EMPTY;
    else if (plain && null)
        kind = TREE_NULL;
    tree *node = tree_new(kind, self->origin, line);
    node->text = g_strdup(text);
    return node;
}

/* Replaces a scalar that is tagged !env. It is one variable's name, or text in which each ${NAME} stands for one. */
static bool read_environment(const reader *self, tree *node)
{
    if (!node->text || !*node->text)
        return fail(self, "!env needs the name of a variable, or text with ${NAME} in it");
    g_autofree char *pattern = strstr(node->text, "${") ? g_strdup(node->text) : g_strdup_printf("${%s}", node->text);
    g_auto(GStrv) parts = g_regex_split_simple("\\$\\{([^}]*)\\}", pattern, 0, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; parts[i]; i++) {
        const char *value = i % 2 ? g_getenv(parts[i]) : parts[i];
        if (!value)
            return tree_fail(node, self->error, "!env: the variable %.80s is not set", parts[i]);
        if (!g_utf8_validate(value, -1, NULL))
            return tree_fail(node, self->error, "!env: the variable %.80s is not UTF-8", parts[i]);
        if (text->len > TREE_MAX_BYTES)
            return fail(self, "!env gives more than 16 MiB");
        g_string_append(text, value);
    }
    g_free(node->text);
    node->text = g_strdup(text->str);
    node->kind = TREE_TEXT;
    return true;
}

/* Applies YAML's merge key, `<<`: copies the entries that `map` lacks from a map, or from a list of maps. */
static bool inherit(reader *self, tree *map, const tree *from)
{
    if (from->kind != TREE_MAP && from->kind != TREE_LIST)
        return tree_fail(from, self->error, "<< needs a mapping");
    for (size_t i = 0; i < tree_count(from); i++) {
        const tree *item = tree_item(from, i);
        if (from->kind == TREE_LIST && !inherit(self, map, item))
            return false;
        if (from->kind == TREE_MAP && !tree_get(map, item->key))
            tree_append(map, item->key, tree_copy(item));
    }
    return true;
}

static bool read_entries(reader *self, tree *map, int depth)
{
    g_autoptr(tree) inherited = tree_new(TREE_LIST, self->origin, 0);
    while (advance(self)) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return inherit(self, map, inherited);
        if (self->event.type != YAML_SCALAR_EVENT)
            return fail(self, "a key must be plain text; quote one that starts with * or [");
        g_autoptr(tree) key = read_scalar(self, line_of(self, self->event.start_mark));
        if (tree_get(map, key->text))
            return tree_fail(key, self->error, "the key '%s' appears twice", key->text);
        tree *value = advance(self) ? read_node(self, depth + 1) : NULL;
        if (!value)
            return false;
        value->line = key->line;
        if (strcmp(key->text, "<<") == 0)
            tree_append(inherited, NULL, value);
        else
            tree_append(map, key->text, value);
    }
    return false;
}

static bool read_items(reader *self, tree *list, int depth)
{
    while (advance(self)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        tree *item = read_node(self, depth + 1);
        if (!item)
            return false;
        tree_append(list, NULL, item);
    }
    return false;
}

static tree *read_alias(reader *self, int depth)
{
    const tree *original = g_hash_table_lookup(self->anchors, self->event.data.alias.anchor);
    if (!original)
        fail(self, "an alias with no anchor; quote a pattern that starts with *");
    return original && spend(self, original, depth) ? tree_copy(original) : NULL;
}

/* Reads the node that starts at the current event. */
static tree *read_node(reader *self, int depth)
{
    const yaml_event_t *event = &self->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(self, depth);
    bool scalar = event->type == YAML_SCALAR_EVENT;
    bool map = event->type == YAML_MAPPING_START_EVENT;
    int line = line_of(self, event->start_mark);
    g_autofree char *anchor = g_strdup((const char *)(scalar ? event->data.scalar.anchor
                                                      : map  ? event->data.mapping_start.anchor
                                                             : event->data.sequence_start.anchor));
    g_autoptr(tree) node = scalar ? read_scalar(self, line) : tree_new(map ? TREE_MAP : TREE_LIST, self->origin, line);
    const yaml_char_t *tag = scalar ? event->data.scalar.tag
                             : map  ? event->data.mapping_start.tag
                                    : event->data.sequence_start.tag;
    if (g_strcmp0((const char *)tag, "!env") == 0 && !read_environment(self, node))
        return NULL;
    if (!spend_one(self, node, depth))
        return NULL;
    if (map && !read_entries(self, node, depth))
        return NULL;
    if (node->kind == TREE_LIST && !read_items(self, node, depth))
        return NULL;
    if (anchor && !spend(self, node, depth))
        return NULL;
    if (anchor)
        g_hash_table_insert(self->anchors, g_steal_pointer(&anchor), tree_copy(node));
    return g_steal_pointer(&node);
}

/* Reads the stream's one document. Empty documents, such as a trailing `---` makes, are skipped. */
static tree *read_stream(reader *self)
{
    g_autoptr(tree) root = NULL;
    while (advance(self)) {
        if (self->event.type == YAML_STREAM_END_EVENT)
            return root ? g_steal_pointer(&root) : tree_new(TREE_EMPTY, self->origin, self->has_lines);
        if (self->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        g_autoptr(tree) document = advance(self) ? read_node(self, 0) : NULL;
        if (!document)
            return NULL;
        if (document->kind == TREE_EMPTY)
            continue;
        if (root) {
            tree_fail(document, self->error, "a second YAML document; a file holds one");
            return NULL;
        }
        root = g_steal_pointer(&document);
    }
    return NULL;
}

static tree *read_bytes(const void *data, size_t size, const char *origin, bool has_lines, GError **error)
{
    reader self = {.origin = g_intern_string(origin), .has_lines = has_lines, .error = error};
    self.anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)tree_free);
    yaml_parser_initialize(&self.parser);
    yaml_parser_set_input_string(&self.parser, data, size);
    tree *root = read_stream(&self);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    g_hash_table_unref(self.anchors);
    return root;
}

tree *tree_read_file(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, TREE_MAX_BYTES, error);
    return bytes ? read_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path, true, error) : NULL;
}

tree *tree_read_text(const char *text, const char *origin, GError **error)
{
    return read_bytes(text, strlen(text), origin, false, error);
}
