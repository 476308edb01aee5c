/* A builder's triangles, curves and points. Each geometry becomes one primitive. */
#include "framework/builder/builder.h"

#include "scene/normals.h"
#include "scene/tessellate.h"

#include <string.h>

enum { WIDEST_ATTRIBUTE = 16 };

typedef struct {
    scene *scene;
    const gesso_geometry_desc *desc;
    strands strands;       /* If it has widths. */
    uint32_t factor;       /* How many of the primitive's vertices each of the description's becomes. */
    uint32_t vertex_count; /* The primitive's. */
    scene_primitive primitive;
} conversion;

static bool are_finite(const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

static bool check_curves(const gesso_geometry_desc *desc, GError **error)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < desc->element_count; i++) {
        if (desc->elements[i] < 2)
            return FAIL(error, GESSO_ERROR_USAGE, "curve %u has fewer than 2 vertices", i);
        total += desc->elements[i];
    }
    return total == desc->vertex_count ||
           FAIL(error, GESSO_ERROR_USAGE, "the curves take %zu vertices, and there are %u", (size_t)total,
                desc->vertex_count);
}

static bool check_geometry(const gesso_geometry_desc *desc, GError **error)
{
    if ((unsigned)desc->kind > GESSO_POINTS)
        return FAIL(error, GESSO_ERROR_USAGE, "%d is no kind of geometry", desc->kind);
    if ((desc->vertex_count && !desc->positions) || (desc->element_count && !desc->elements))
        return FAIL(error, GESSO_ERROR_USAGE, "a geometry lacks its positions or its elements");
    if ((uint64_t)desc->vertex_count * MAX(desc->time_count, 1) > 3 * (uint64_t)SCENE_MAX_ELEMENTS)
        return FAIL(error, GESSO_ERROR_LIMIT, "a geometry has more than %d positions", 3 * SCENE_MAX_ELEMENTS);
    size_t numbers = 3 * (size_t)desc->vertex_count * MAX(desc->time_count, 1);
    if (!are_finite(desc->positions, numbers))
        return FAIL(error, GESSO_ERROR_USAGE, "a position is NaN or infinite");
    if (desc->normals && !are_finite(desc->normals, numbers))
        return FAIL(error, GESSO_ERROR_USAGE, "a normal is NaN or infinite");
    for (uint32_t v = 0; desc->widths && v < desc->vertex_count; v++)
        if (desc->kind == GESSO_TRIANGLES || !isfinite(desc->widths[v]) || desc->widths[v] < 0)
            return FAIL(error, GESSO_ERROR_USAGE, "widths are for curves and points, and are finite and not negative");
    if (!(desc->begin < desc->end || (desc->begin == 0 && desc->end == 0)))
        return FAIL(error, GESSO_ERROR_USAGE, "a geometry must begin before it ends");
    return desc->kind != GESSO_CURVES || check_curves(desc, error);
}

static size_t count_elements(const conversion *self)
{
    const gesso_geometry_desc *desc = self->desc;
    if (desc->widths)
        return tessellate_triangle_count(&self->strands);
    if (desc->kind == GESSO_TRIANGLES)
        return desc->element_count;
    return desc->vertex_count - (desc->kind == GESSO_CURVES ? desc->element_count : 0);
}

static void list_elements(const conversion *self, uint32_t *indices)
{
    const gesso_geometry_desc *desc = self->desc;
    if (desc->widths) {
        tessellate_indices(&self->strands, indices);
    } else if (desc->kind == GESSO_TRIANGLES) {
        for (size_t i = 0; i < 3 * (size_t)desc->element_count; i++)
            indices[i] = desc->elements[i];
    } else if (desc->kind == GESSO_POINTS) {
        for (uint32_t v = 0; v < desc->vertex_count; v++)
            indices[v] = v;
    } else {
        for (uint32_t curve = 0, first = 0; curve < desc->element_count; first += desc->elements[curve++]) {
            for (uint32_t v = first + 1; v < first + desc->elements[curve]; v++) {
                *indices++ = v - 1;
                *indices++ = v;
            }
        }
    }
}

/* The primitive's vertices at one of the times, before they are renumbered. The caller frees both arrays. */
static float *positions_at(const conversion *self, size_t time, float **normals)
{
    const gesso_geometry_desc *desc = self->desc;
    const float *given = desc->positions + 3 * time * desc->vertex_count;
    size_t size = desc->vertex_count * sizeof(float[3]);
    if (!desc->widths) {
        *normals = desc->normals ? g_memdup2(desc->normals + 3 * time * desc->vertex_count, size) : NULL;
        return g_memdup2(given, size);
    }
    *normals = g_new(float, 3 * (size_t)self->vertex_count);
    float *positions = g_new(float, 3 * (size_t)self->vertex_count);
    tessellate_vertices(&self->strands, given, positions, *normals);
    return positions;
}

static bool set_elements(conversion *self, GError **error)
{
    const gesso_geometry_desc *desc = self->desc;
    size_t count = count_elements(self);
    int corners = desc->widths || desc->kind == GESSO_TRIANGLES ? 3 : desc->kind == GESSO_CURVES ? 2 : 1;
    if (!scene_reserve_elements(self->scene, count, error))
        return false;
    uint32_t *indices = SCENE_NEW(self->scene, uint32_t, count * (size_t)corners);
    list_elements(self, indices);
    float *normals;
    g_autofree float *positions = positions_at(self, 0, &normals);
    if (normals)
        self->primitive.normal = scene_stream_of_floats(scene_keep(self->scene, normals), self->vertex_count, 3);
    scene_stream stream = scene_stream_of_floats(positions, self->vertex_count, 3);
    return scene_set_elements(self->scene, &self->primitive, corners, indices, count, &stream, error);
}

static scene_stream copy_values(const conversion *self, const gesso_attribute *given)
{
    float *values = SCENE_NEW(self->scene, float, (size_t)self->vertex_count * given->width);
    self->scene->size += (size_t)self->vertex_count * given->width * sizeof *values;
    for (size_t v = 0; v < self->vertex_count; v++)
        memcpy(values + v * given->width, given->values + v / self->factor * given->width,
               given->width * sizeof(float));
    return scene_stream_of_floats(values, self->vertex_count, given->width);
}

static bool check_colors(const float *values, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0 || values[i] > 1)
            return FAIL(error, GESSO_ERROR_USAGE, "vertex colours (COLOR_0) are linear and from 0 to 1, not %.9g",
                        values[i]);
    return true;
}

static bool add_attribute(conversion *self, const gesso_attribute *given, scene_attribute *others, GError **error)
{
    scene_primitive *primitive = &self->primitive;
    const struct {
        const char *pattern;
        uint32_t least, most;
        scene_stream *stream;
    } kinds[] = {{"NORMAL", 3, 3, &primitive->normal},
                 {"TANGENT", 4, 4, &primitive->tangent},
                 {"COLOR_0", 3, 4, &primitive->color},
                 {"TEXCOORD_*", 2, 2},
                 {"*", 1, WIDEST_ATTRIBUTE}},
      *kind = kinds;
    while (!g_pattern_match_simple(kind->pattern, given->name))
        kind++;
    if (given->width < kind->least || given->width > kind->most)
        return FAIL(error, GESSO_ERROR_USAGE, "attribute '%s' needs %u to %u numbers for each vertex, not %u",
                    given->name, kind->least, kind->most, given->width);
    size_t count = (size_t)self->desc->vertex_count * given->width;
    if ((count && !given->values) || (kind->most < WIDEST_ATTRIBUTE && !are_finite(given->values, count)))
        return FAIL(error, GESSO_ERROR_USAGE, "attribute '%s' needs finite values", given->name);
    if (kind->stream == &primitive->color && !check_colors(given->values, count, error))
        return false;
    if (!kind->stream)
        others[primitive->attribute_count++] =
            (scene_attribute){scene_keep(self->scene, g_strdup(given->name)), copy_values(self, given)};
    else if (!kind->stream->data) /* A tube or a ball has normals of its own. */
        *kind->stream = copy_values(self, given);
    return true;
}

static bool add_attributes(conversion *self, GError **error)
{
    const gesso_attribute *given = self->desc->attributes;
    size_t count = 0;
    while (given && given[count].name)
        count++;
    scene_attribute *others = SCENE_NEW(self->scene, scene_attribute, count);
    self->primitive.attributes = others;
    for (size_t i = 0; i < count; i++)
        if (!add_attribute(self, &given[i], others, error))
            return false;
    if (self->desc->smooth && self->primitive.corners == 3 && !self->primitive.normal.data)
        scene_set_smooth_normals(self->scene, &self->primitive);
    return true;
}

static float *in_use(const conversion *self, const float *vectors)
{
    scene_stream stream = scene_stream_of_floats(vectors, self->vertex_count, 3);
    return scene_keep(self->scene,
                      scene_stream_gather(&stream, self->primitive.vertices, self->primitive.vertex_count, 3));
}

/* The attribute NORMAL is that of the first time, so the others get smooth ones. */
static void add_samples(conversion *self)
{
    scene_primitive *primitive = &self->primitive;
    scene_vertex_sample *samples = SCENE_NEW(self->scene, scene_vertex_sample, self->desc->time_count);
    for (size_t i = 0; i < self->desc->time_count; i++) {
        g_autofree float *normals = NULL;
        g_autofree float *positions = positions_at(self, i, &normals);
        samples[i] = (scene_vertex_sample){self->desc->times[i], in_use(self, positions), in_use(self, normals)};
        if (!normals && primitive->normal.data && primitive->corners == 3)
            samples[i].normals = scene_keep(self->scene, scene_smooth_normals(primitive, samples[i].positions));
    }
    primitive->samples = samples;
    primitive->sample_count = self->desc->time_count;
}

uint32_t builder_add_geometry(scene_builder *builder, const gesso_geometry_desc *desc, GError **error)
{
    if (!check_geometry(desc, error) || !builder_check_times(desc->times, desc->time_count, error) ||
        !builder_check_handle(builder, ITEM_MATERIAL, desc->material, error))
        return 0;
    g_autoptr(builder_item) item = builder_item_new();
    bool is_curves = desc->kind == GESSO_CURVES && desc->element_count > 0;
    conversion self = {
        item->storage, desc,
        (strands){desc->vertex_count, desc->widths, is_curves ? desc->elements : NULL, desc->element_count}};
    self.factor = desc->widths ? tessellate_vertex_factor(&self.strands) : 1;
    self.vertex_count = desc->vertex_count * self.factor; /* If this overflows, there are too many elements too. */
    self.primitive = (scene_primitive){.material = (int)desc->material,
                                       .is_transient = desc->begin < desc->end,
                                       .begin = desc->begin,
                                       .end = desc->end};
    if (!set_elements(&self, error) || !add_attributes(&self, error))
        return 0;
    if (desc->time_count > 1)
        add_samples(&self);
    item->primitive = self.primitive;
    item->storage->sampled_end = MAX(desc->time_count > 0 ? desc->times[desc->time_count - 1] : 0,
                                     isfinite(desc->end) ? desc->end : desc->begin);
    return builder_keep_item(builder, ITEM_GEOMETRY, g_steal_pointer(&item));
}
