/* The container, the version, the extensions, and the order in which the parts are read. */
#include "scene/gltf/gltf.h"

#include "scene/pointers.h"

#include <string.h>

static uint32_t word_at(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Returns the JSON chunk. */
static gltf_bytes split_glb(gltf *reader, gltf_bytes file)
{
    gltf_bytes json = {0};
    if (file.size < 12 || word_at(file.data + 8) > file.size)
        gltf_invalid(reader, "the file is cut short");
    else if (word_at(file.data + 4) != 2)
        gltf_invalid(reader, "this is version %u of the GLB container, and only 2 is supported",
                     word_at(file.data + 4));
    for (size_t at = 12; gltf_ok(reader) && at + 8 <= word_at(file.data + 8);) {
        gltf_bytes chunk = {.data = file.data + at + 8, .size = word_at(file.data + at)};
        if (chunk.size > file.size - at - 8)
            gltf_invalid(reader, "a chunk reaches past the end of the file");
        else if (!json.data && memcmp(file.data + at + 4, "JSON", 4) == 0)
            json = chunk;
        else if (!reader->binary_chunk.data && memcmp(file.data + at + 4, "BIN", 4) == 0)
            reader->binary_chunk = chunk;
        at += 8 + chunk.size;
    }
    if (!json.data)
        gltf_invalid(reader, "the file has no JSON chunk");
    return json;
}

/* Before it is parsed, which takes far more memory than the text: the lengths of the arrays that the document has. */
static void check_lengths(gltf *reader, gltf_bytes text)
{
    const char *at = (const char *)text.data, *end = at + text.size, *key = "";
    int key_length = 0;
    for (size_t depth = 0, commas = 0, limit = 0; at < end && gltf_ok(reader); at++) {
        if (*at == '"') {
            const char *start = ++at;
            while (at < end - 1 && *at != '"')
                at += *at == '\\' && at < end - 2 ? 2 : 1;
            if (depth == 1)
                key = start, key_length = (int)MIN(at - start, 40);
        } else if (*at == '[' || *at == '{') {
            if (++depth == 2)
                commas = 0, limit = g_str_has_prefix(key, "materials\"") ? 1 << 18 : 1 << 23;
        } else if (*at == ']' || *at == '}') {
            depth--;
        } else if (*at == ',' && depth == 2 && ++commas >= limit) {
            gltf_fail(reader, GESSO_ERROR_LIMIT, "it has more %.*s than the limit of %zu", key_length, key, limit);
        }
    }
}

static void parse(gltf *reader, GBytes *bytes)
{
    gltf_bytes text = {0};
    text.data = g_bytes_get_data(bytes, &text.size);
    bool binary = g_str_has_prefix((const char *)text.data, "glTF");
    if (binary) {
        g_ptr_array_add(reader->scene->files, g_bytes_ref(bytes));
        text = split_glb(reader, text);
    }
    if (gltf_ok(reader))
        check_lengths(reader, text);
    if (!gltf_ok(reader))
        return;
    if (text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0)
        text.data += 3, text.size -= 3;

    json_error_t failure; /* Binary files are padded, not always with spaces. */
    reader->root = json_loadb((const char *)text.data, text.size,
                              JSON_DECODE_INT_AS_REAL | (binary ? JSON_DISABLE_EOF_CHECK : 0), &failure);
    if (!reader->root)
        gltf_invalid(reader, "not glTF, which is JSON in UTF-8: line %d: %s", failure.line, failure.text);
}

static void check_version(gltf *reader)
{
    json_t *asset = gltf_object(reader, reader->root, "asset");
    const char *version = gltf_string(reader, asset, "version"), *least = gltf_string(reader, asset, "minVersion");
    if (!version)
        gltf_invalid(reader, "not glTF: asset.version is missing");
    else if (g_ascii_strtoull(version, NULL, 10) != 2 || (least && g_ascii_strtod(least, NULL) > 2))
        gltf_invalid(reader, "this is glTF %.20s, and only 2.0 is supported", least ? least : version);
}

static bool is_supported(const char *extension)
{
    static const char *const names[] = {
        "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_animation_pointer",
        "KHR_draco_mesh_compression", "KHR_lights_punctual", "KHR_materials_variants", "KHR_mesh_quantization",
        "KHR_node_visibility", "KHR_texture_transform",

        /* A texture has a fallback, or else is refused. */
        "KHR_texture_basisu",

        /* These change no picture. */
        "EXT_mesh_manifold", "KHR_node_hoverability", "KHR_node_selectability", "KHR_xmp", "KHR_xmp_json_ld", NULL};
    return g_strv_contains(names, extension) || gltf_is_material_extension(extension);
}

static void check_extensions(gltf *reader)
{
    json_t *required = gltf_array(reader, reader->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name)
            gltf_invalid(reader, "extensionsRequired must list strings");
        else if (!is_supported(name))
            gltf_invalid(reader, "it requires the extension %.80s, which is not supported", name);
    }
    json_t *used = gltf_array(reader, reader->root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name)
            g_ptr_array_add(reader->scene->extensions, g_strdup(name));
        if (name && !is_supported(name))
            gltf_warn(reader, "it is drawn without the extension %.80s", name);
    }
}

static void read_each(gltf *reader, json_t *owner, const char *array, void (*read)(gltf *reader, json_t *json))
{
    json_t *items = gltf_array(reader, owner, array);
    reader->array = array;
    for (reader->index = 0; gltf_ok(reader) && reader->index < json_array_size(items); reader->index++) {
        json_t *item = json_array_get(items, reader->index);
        if (json_is_object(item))
            read(reader, item);
        else
            gltf_invalid(reader, "it must be an object");
    }
    reader->array = NULL;
}

static void read_variant(gltf *reader, json_t *json)
{
    scene_add_variant(reader->scene, gltf_name(reader, json, "variant"));
}

static void read_nodes(gltf *reader)
{
    scene *self = reader->scene;
    size_t count = gltf_count(reader, "nodes");
    g_autofree int *parents = g_new(int, count);
    for (size_t i = 0; i < count; i++)
        parents[i] = -1;
    reader->parents = parents;
    read_each(reader, reader->root, "nodes", gltf_read_node);
    reader->parents = NULL;
    for (size_t i = 0; i < self->node_count; i++)
        self->nodes[i].parent = parents[i];
}

/* Each array is read after those that its items refer to. Only the nodes and the skins refer to nodes to come. */
static void read_document(gltf *reader)
{
    scene *self = reader->scene;
    json_t *root = reader->root;
    json_t *lights = gltf_extension(reader, root, "KHR_lights_punctual");
    json_t *variants = gltf_extension(reader, root, "KHR_materials_variants");
    reader->buffers = SCENE_NEW(self, gltf_bytes, gltf_count(reader, "buffers"));
    reader->views = SCENE_NEW(self, gltf_bytes, gltf_count(reader, "bufferViews"));
    reader->accessors = SCENE_NEW(self, scene_stream, gltf_count(reader, "accessors"));
    reader->known_finite = SCENE_NEW(self, bool, gltf_count(reader, "accessors"));

    read_each(reader, root, "images", gltf_read_image);
    read_each(reader, root, "textures", gltf_read_texture);
    read_each(reader, root, "materials", gltf_read_material);
    scene_add_default_material(self);
    read_each(reader, variants, "variants", read_variant);
    read_each(reader, root, "meshes", gltf_read_mesh);
    read_each(reader, root, "cameras", gltf_read_camera);
    read_each(reader, lights, "lights", gltf_read_light);
    read_each(reader, root, "skins", gltf_read_skin);
    read_nodes(reader);
    read_each(reader, root, "animations", gltf_read_animation);
    read_each(reader, root, "scenes", gltf_read_set);
    GError *failure = NULL;
    if (gltf_ok(reader))
        scene_finish(self, &failure);
    gltf_take_error(reader, failure);
    int chosen = gltf_index(reader, root, "scene", self->set_count);
    self->default_set = MAX(chosen, 0);
    scene_follow_pointers(self);
}

/* Primitives may share their accessors, so a small file can ask for much. A strip or a fan has a triangle for each
 * index. */
static void check_element_count(gltf *reader)
{
    double elements = 0;
    for (size_t i = 0; i < gltf_count(reader, "meshes"); i++) {
        const json_t *primitives = json_object_get(gltf_item(reader, "meshes", (int)i), "primitives");
        for (size_t n = 0; n < json_array_size(primitives); n++) {
            const json_t *each = json_array_get(primitives, n), *indices = json_object_get(each, "indices"),
                         *mode = json_object_get(each, "mode");
            double accessor = json_number_value(
                       indices ? indices : json_object_get(json_object_get(each, "attributes"), "POSITION")),
                   count = json_number_value(
                       json_object_get(gltf_item(reader, "accessors", (int)CLAMP(accessor, 0, INT32_MAX)), "count"));
            elements += MIN(count, UINT32_MAX) / (!mode || json_number_value(mode) == 4 ? 3
                                                  : json_number_value(mode) == 1        ? 2
                                                                                        : 1);
        }
    }
    if (elements > SCENE_MAX_ELEMENTS)
        gltf_fail(reader, GESSO_ERROR_LIMIT, "the meshes have more than %d triangles, lines and points",
                  SCENE_MAX_ELEMENTS);
}

static void add_paths(GPtrArray *paths, const json_t *uris)
{
    for (size_t i = 0; i < json_array_size(uris); i++)
        g_ptr_array_add(paths, g_uri_unescape_string(json_string_value(json_array_get(uris, i)), NULL));
}

static void read_importers_notes(gltf *reader)
{
    const json_t *extras = json_object_get(reader->root, "extras"), *warnings = json_object_get(extras, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        gltf_warn(reader, "%s", json_string_value(json_array_get(warnings, i)));
    add_paths(reader->scene->named.read, json_object_get(extras, "read"));
    add_paths(reader->scene->named.unread, json_object_get(extras, "unread"));
}

/* This comes before any check, so that a file which is refused still keeps outputs from replacing what it names. */
static void name_files(gltf *reader, const char *array)
{
    const json_t *items = json_object_get(reader->root, array);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(items, i), "uri"));
        if (uri && *uri && g_ascii_strncasecmp(uri, "data:", strlen("data:")) != 0)
            gltf_lookup(reader, uri);
    }
}

bool gltf_load(scene *self, GBytes *bytes, const gltf_options *options, GError **error)
{
    g_auto(scene_files) named_again = scene_files_new(); /* The importer has listed them. */
    g_autoptr(file_lookup) lookup =
        lookup_new(self->path, options->roots, options->imported ? &named_again : &self->named);
    gltf reader = {self, lookup, options->imported};
    parse(&reader, bytes);
    name_files(&reader, "buffers");
    name_files(&reader, "images");
    if (options->imported)
        read_importers_notes(&reader);
    check_version(&reader);
    check_extensions(&reader);
    check_element_count(&reader);
    if (gltf_ok(&reader) && !options->names_only)
        read_document(&reader);
    else if (gltf_ok(&reader))
        read_each(&reader, gltf_extension(&reader, reader.root, "KHR_materials_variants"), "variants", read_variant);
    json_decref(reader.root);
    if (reader.error)
        g_propagate_error(error, reader.error);
    return gltf_ok(&reader);
}
