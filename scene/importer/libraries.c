/*
 * Finds the files that an OBJ names, from its text and that of its material libraries. Assimp reports only the maps
 * that it knows, nothing at all of a damaged file, and not which library a texture's name is relative to.
 */
#include "scene/importer/importer.h"

#include "base/file.h"

#include <string.h>

/* The file as text that a zero ends, or "". */
static const char *read_text(const char *path)
{
    GBytes *bytes = path ? file_read(path, UINT32_MAX, NULL) : NULL;
    const char *text = bytes ? g_bytes_get_data(mend_byte_order_mark(bytes), NULL) : NULL;
    return text ? text : "";
}

static char *rest_of_line(const char *start)
{
    return g_strstrip(g_strndup(start, strcspn(start, "\r\n")));
}

/* As in Assimp, a name is all that follows the options, spaces included. */
static void name_textures(importer *self, const char *library, const char *text)
{
    static const char statement[] =
        "^[ \\t]*(?:map_\\w+|bump|disp|decal|refl|norm)[ \\t]+"
        "(?:-(?:type|imfchan)[ \\t]+\\S+[ \\t]+|-\\w+[ \\t]+(?:(?:[-+.0-9e]+|on|off)[ \\t]+)+)*";
    g_autoptr(GRegex) regex = g_regex_new(statement, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    const char *folder = g_path_get_dirname(g_strdelimit(g_strdup(library), "\\", '/'));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int end;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        char *name = rest_of_line(text + end);
        char *beside_library = g_build_filename(folder, name, NULL);
        lookup_status status = LOOKUP_MISSING;
        if (*name && strcmp(folder, ".") != 0 && !g_path_is_absolute(name))
            status = lookup_file(self->lookup, beside_library)->status;
        if (status == LOOKUP_FOUND || status == LOOKUP_OUTSIDE)
            g_hash_table_insert(self->texture_names, name, beside_library);
        else if (*name)
            files_lookup_texture(self, name);
    }
}

/* For a library that is missing, Assimp tries one with the scene's name. */
static void name_library(importer *self, const char *name, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (char *)name))
        return;
    const lookup_result *file = lookup_file(self->lookup, name);
    if (file->status == LOOKUP_MISSING)
        name_library(self, g_strconcat(file_stem(self->path), ".mtl", NULL), seen);
    else
        name_textures(self, file->status == LOOKUP_MOVED ? "." : name, read_text(file->path));
}

void libraries_name_files(importer *self, const char *text)
{
    static const char keyword[] = "mtllib";
    GHashTable *seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *at = text; (at = strstr(at, keyword)); at += strlen(keyword)) {
        const char *start = at;
        while (start > text && (start[-1] == ' ' || start[-1] == '\t'))
            start--;
        if (start == text || start[-1] == '\n' || start[-1] == '\r')
            name_library(self, rest_of_line(at + strlen(keyword)), seen);
    }
}
