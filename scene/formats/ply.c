/* What a PLY's elements mean, under the names that scanners, photogrammetry and mesh editors give their properties. */
#include "scene/formats/formats.h"
#include "scene/formats/ply_file.h"

/* The constant term of spherical harmonics, in which Gaussian splats have their colour. */
#define FIRST_HARMONIC 0.28209479177387814

typedef struct {
    soup *soup;
    GBytes *bytes;
    ply_file file;
    bool vertex_has[SOUP_LISTS];
    GArray *batches; /* One for each texture, or a single one. */
} reader;

/* The properties that make up one vector. `count` is 0 unless the element has them all. */
typedef struct {
    const ply_property *parts[3];
    size_t count;
} vector;

static vector find_vector(const ply_element *element, const char *x, const char *y, const char *z)
{
    vector found = {{ply_find(element, x), ply_find(element, y), z ? ply_find(element, z) : NULL}, z ? 3 : 2};
    for (size_t i = 0; i < found.count; i++)
        if (!found.parts[i] || found.parts[i]->count_type != PLY_NONE)
            return (vector){0};
    return found;
}

static vector find_color(const ply_element *element)
{
    return find_vector(element, "red diffuse_red r", "green diffuse_green g", "blue diffuse_blue b");
}

static const double *read_vector(const reader *self, const vector *which, double numbers[3])
{
    for (size_t i = 0; i < which->count; i++)
        numbers[i] = *ply_numbers(&self->file, which->parts[i]);
    return numbers;
}

/* Some programs write the codes of bytes as floats. */
static uint32_t add_color(reader *self, const vector *which)
{
    double color[3] = {0};
    read_vector(self, which, color);
    ply_type type = which->parts[0]->type;
    bool are_bytes = type < PLY_FLOAT || MAX(color[0], MAX(color[1], color[2])) >= 2;
    for (int c = 0; c < 3; c++)
        color[c] /= type == PLY_UINT16 ? UINT16_MAX : are_bytes ? UINT8_MAX : 1;
    return soup_add_color(self->soup, color);
}

static bool is_among(const ply_property *property, const vector vectors[SOUP_LISTS])
{
    for (int list = 0; list < SOUP_LISTS; list++)
        for (size_t i = 0; i < vectors[list].count; i++)
            if (vectors[list].parts[i] == property)
                return true;
    return false;
}

/* Where they are most of a binary file of floats, as Gaussian splats have them, the scene keeps that and no copy. */
static bool lend_attributes(reader *self, const ply_element *element, const GPtrArray *others)
{
    const ply_property *all = (const ply_property *)(void *)element->properties->data;
    size_t stride = element->properties->len * sizeof(float);
    bool can_lend = self->file.format == PLY_LITTLE_ENDIAN && 2 * others->len > element->properties->len &&
                    element->count <= (size_t)(self->file.cursor.end - self->file.cursor.at) / stride;
    for (unsigned i = 0; i < element->properties->len; i++)
        can_lend &= all[i].type == PLY_FLOAT && all[i].count_type == PLY_NONE;
    if (!can_lend)
        return false;
    scene *target = self->soup->scene;
    g_ptr_array_add(target->files, g_bytes_ref(self->bytes));
    for (unsigned i = 0; i < others->len; i++) {
        const ply_property *each = others->pdata[i];
        scene_attribute attribute = {scene_keep(target, g_strconcat("_", each->name, NULL)),
                                     {(const uint8_t *)self->file.cursor.at + (size_t)(each - all) * sizeof(float),
                                      stride, (uint32_t)element->count, 1, SCENE_FLOAT}};
        g_array_append_val(self->soup->attributes, attribute);
    }
    return true;
}

/* All other numbers of a vertex become attributes, such as _confidence. They lie in one array, a row
 * for each vertex. */
static float *add_attributes(reader *self, const ply_element *element, const GPtrArray *others)
{
    scene *target = self->soup->scene;
    if (lend_attributes(self, element, others))
        return NULL;
    float *rows = scene_keep(target, g_new(float, element->count * others->len));
    target->size += element->count * others->len * sizeof *rows;
    for (unsigned i = 0; rows && i < others->len; i++) {
        scene_attribute attribute = {
            scene_keep(target, g_strconcat("_", ((const ply_property *)others->pdata[i])->name, NULL)),
            scene_stream_of_floats(rows + i, (uint32_t)element->count, 1)};
        attribute.values.stride = others->len * sizeof *rows;
        g_array_append_val(self->soup->attributes, attribute);
    }
    return rows;
}

static bool read_vertices(reader *self, const ply_element *element, GError **error)
{
    const vector harmonics = find_vector(element, "f_dc_0", "f_dc_1", "f_dc_2");
    vector normals = find_vector(element, "nx normal_x", "ny normal_y", "nz normal_z");
    if (harmonics.count > 0)
        normals.count = 0; /* Those of splats are zeros. */
    const vector vectors[] = {find_vector(element, "x", "y", "z"),
                              find_vector(element, "s u texture_u texture_s", "t v texture_v texture_t", NULL), normals,
                              find_color(element)};
    if (vectors[SOUP_POSITION].count == 0 || self->vertex_has[SOUP_POSITION] || self->soup->faces.count > 0)
        return FAIL(error, GESSO_ERROR_INVALID, "it needs one list of vertices with x, y and z, before its faces");
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (unsigned i = 0; i < element->properties->len; i++) {
        ply_property *each = &g_array_index(element->properties, ply_property, i);
        if (each->count_type == PLY_NONE && !is_among(each, vectors))
            g_ptr_array_add(others, each);
    }
    for (int list = 0; list < SOUP_LISTS; list++)
        self->vertex_has[list] = vectors[list].count > 0 || (list == SOUP_COLOR && harmonics.count > 0);
    float *attributes = add_attributes(self, element, others);
    for (size_t row = 0; row < element->count; row++) {
        if (!ply_read_row(&self->file, element, error))
            return false;
        double numbers[3] = {0};
        soup_add_position(self->soup, read_vector(self, &vectors[SOUP_POSITION], numbers));
        if (vectors[SOUP_UV].count)
            soup_add_uv(self->soup, read_vector(self, &vectors[SOUP_UV], numbers));
        if (vectors[SOUP_NORMAL].count)
            soup_add_normal(self->soup, read_vector(self, &vectors[SOUP_NORMAL], numbers));
        for (size_t c = 0; c < harmonics.count; c++)
            numbers[c] = 0.5 + FIRST_HARMONIC * *ply_numbers(&self->file, harmonics.parts[c]);
        if (vectors[SOUP_COLOR].count)
            add_color(self, &vectors[SOUP_COLOR]);
        else if (harmonics.count)
            soup_add_color(self->soup, numbers);
        for (unsigned i = 0; attributes && i < others->len; i++)
            *attributes++ = (float)*ply_numbers(&self->file, others->pdata[i]);
    }
    return true;
}

static soup_corner corner_at(const reader *self, double index)
{
    uint32_t vertex = index >= 0 && index < SOUP_NONE ? (uint32_t)index : SOUP_NONE - 1;
    soup_corner corner;
    for (int list = 0; list < SOUP_LISTS; list++)
        corner.of[list] = list == SOUP_POSITION || self->vertex_has[list] ? vertex : SOUP_NONE;
    return corner;
}

static uint32_t batch_at(const reader *self, double texture)
{
    return g_array_index(self->batches, uint32_t, texture > 0 && texture < self->batches->len ? (unsigned)texture : 0);
}

/* Corners at one vertex mostly have the same texture coordinates, and must then stay one. */
static uint32_t add_corner_uv(reader *self, uint32_t vertex, const double uv[2], uint32_t *latest)
{
    bool is_known = vertex < self->soup->lists[SOUP_POSITION].count;
    const float *known = is_known && latest[vertex] ? soup_item(self->soup, SOUP_UV, latest[vertex] - 1) : NULL;
    if (known && known[0] == (float)uv[0] && known[1] == (float)(1 - uv[1]))
        return latest[vertex] - 1;
    uint32_t index = soup_add_uv(self->soup, uv);
    if (is_known)
        latest[vertex] = index + 1;
    return index;
}

static bool read_faces(reader *self, const ply_element *element, GError **error)
{
    const ply_property *indices = ply_find(element, "vertex_indices vertex_index"),
                       *uvs = ply_find(element, "texcoord");
    const ply_property *texture = ply_find(element, "texnumber");
    const vector color = self->vertex_has[SOUP_COLOR] ? (vector){0} : find_color(element);
    if (!indices)
        return FAIL(error, GESSO_ERROR_INVALID, "its faces have no vertex_indices");
    g_autofree uint32_t *latest_uvs = g_new0(uint32_t, uvs ? self->soup->lists[SOUP_POSITION].count + 1 : 0);
    for (size_t row = 0; row < element->count; row++) {
        if (!ply_read_row(&self->file, element, error))
            return false;
        uint32_t own_color = color.count ? add_color(self, &color) : SOUP_NONE;
        for (size_t i = 0; i < indices->count; i++) {
            soup_corner corner = corner_at(self, ply_numbers(&self->file, indices)[i]);
            if (uvs && uvs->count >= 2 * indices->count)
                corner.of[SOUP_UV] =
                    add_corner_uv(self, corner.of[SOUP_POSITION], ply_numbers(&self->file, uvs) + 2 * i, latest_uvs);
            if (color.count)
                corner.of[SOUP_COLOR] = own_color;
            soup_add_corner(self->soup, corner);
        }
        soup_add_face(self->soup,
                      (soup_face){(uint32_t)indices->count,
                                  batch_at(self, texture && texture->count ? *ply_numbers(&self->file, texture) : 0)});
    }
    return true;
}

/* In a strip, -1 starts the next. */
static void add_strips(reader *self, const ply_property *indices)
{
    const double *vertices = ply_numbers(&self->file, indices);
    for (size_t i = 0, length = 0; i < indices->count; i++) {
        length = vertices[i] < 0 ? 0 : length + 1;
        if (length < 3)
            continue;
        soup_add_corner(self->soup, corner_at(self, vertices[length % 2 ? i - 2 : i - 1]));
        soup_add_corner(self->soup, corner_at(self, vertices[length % 2 ? i - 1 : i - 2]));
        soup_add_corner(self->soup, corner_at(self, vertices[i]));
        soup_add_face(self->soup, (soup_face){3, batch_at(self, 0)});
    }
}

static bool read_other(reader *self, const ply_element *element, GError **error)
{
    const ply_property *strips = g_str_equal(element->name, "tristrips") ? ply_find(element, "vertex_indices") : NULL;
    const vector ends =
        g_str_equal(element->name, "edge") ? find_vector(element, "vertex1", "vertex2", NULL) : (vector){0};
    for (size_t row = 0; element->properties->len > 0 && row < element->count; row++) {
        if (!ply_read_row(&self->file, element, error))
            return false;
        if (strips)
            add_strips(self, strips);
        for (size_t i = 0; i < ends.count; i++)
            soup_add_corner(self->soup, corner_at(self, *ply_numbers(&self->file, ends.parts[i])));
        if (ends.count)
            soup_add_face(self->soup, (soup_face){2, batch_at(self, 0)});
    }
    return true;
}

static bool add_materials(reader *self, GError **error)
{
    soup *into = self->soup;
    const GPtrArray *textures = self->file.textures;
    for (unsigned i = 0; i < MAX(textures->len, 1); i++) {
        const char *name = i < textures->len ? textures->pdata[i] : NULL;
        int material = name ? soup_material(into, g_path_get_basename(name)) : 0;
        g_array_append_vals(self->batches, &(uint32_t){soup_batch_of(into, 0, material)}, 1);
        int texture = name ? soup_add_texture(into, lookup_file(into->lookup, name), name, SCENE_REPEAT, error) : -1;
        if (name && texture < 0)
            return false;
        if (name)
            soup_material_at(into, material)->inputs[MATERIAL_BASE_COLOR] =
                (material_input){{1, 1, 1, 1}, texture, .uv_scale = {1, 1}};
    }
    return true;
}

static bool read_elements(reader *self, GError **error)
{
    for (unsigned i = 0; i < self->file.elements->len; i++) {
        const ply_element *element = &g_array_index(self->file.elements, ply_element, i);
        size_t left = (size_t)(self->file.cursor.end - self->file.cursor.at);
        if (element->count * element->properties->len > left)
            return FAIL(error, GESSO_ERROR_INVALID, "it is cut short: its header states %zu of the element %s",
                        element->count, element->name);
        bool fine = element->count == 0 || (g_str_equal(element->name, "vertex") ? read_vertices
                                            : g_str_equal(element->name, "face") ? read_faces
                                                                                 : read_other)(self, element, error);
        if (!fine)
            return false;
    }
    bool is_cloud = self->soup->faces.count == 0;
    for (size_t v = 0; is_cloud && v < self->soup->lists[SOUP_POSITION].count; v++) {
        soup_add_corner(self->soup, corner_at(self, (double)v));
        soup_add_face(self->soup, (soup_face){1, batch_at(self, 0)});
    }
    return true;
}

bool ply_read(soup *into, GBytes *file, GError **error)
{
    g_autoptr(GBytes) bytes = text_decode(file);
    g_autoptr(GArray) batches = g_array_new(false, false, sizeof(uint32_t));
    reader self = {into, bytes, .batches = batches};
    bool fine = ply_open(&self.file, bytes, error) && add_materials(&self, error) &&
                (into->names_only || read_elements(&self, error));
    ply_clear(&self.file);
    return fine;
}
