/*
 * Turns a soup into a scene. Each batch's faces are sorted into groups, one for each primitive. Corners that pick the
 * same items become one vertex. A soup that is a single primitive, with one item of each list for each position, keeps
 * the file's own vertices in their order.
 */
#include "scene/formats/soup.h"

#include "scene/polygon.h"

#include <string.h>

/* Faces that lie back to back are one-sided, so that each shows on its own side. */
enum { POINTS, LINES, TRIANGLES, BACKED_TRIANGLES, GROUPS_PER_BATCH };

typedef struct {
    soup_list corners; /* Their places among the soup's, for each element in turn. */
    bool has[SOUP_LISTS];
    bool follows_positions; /* Each corner has its position's index in every list that the group has. */
} group;

static bool check_corners(const soup *self, GError **error)
{
    static const char *const names[] = {"vertex", "texture coordinate", "normal", "colour"};
    const soup_corner *corners = self->corners.items;
    for (size_t i = 0; i < self->corners.count; i++)
        for (int list = 0; list < SOUP_LISTS; list++)
            if (corners[i].of[list] >= self->lists[list].count &&
                (list == SOUP_POSITION || corners[i].of[list] != SOUP_NONE))
                return FAIL(error, GESSO_ERROR_INVALID, "a face uses %s %u, counted from 0, and there are only %zu",
                            names[list], corners[i].of[list], self->lists[list].count);
    return true;
}

static void add_to_group(group *to, const soup *from, size_t place)
{
    const soup_corner *corner = (const soup_corner *)from->corners.items + place;
    bool is_first = to->corners.count == 0;
    to->follows_positions |= is_first;
    for (int list = 0; list < SOUP_LISTS; list++) {
        bool has = corner->of[list] != SOUP_NONE;
        to->follows_positions &=
            (is_first || has == to->has[list]) && (!has || corner->of[list] == corner->of[SOUP_POSITION]);
        to->has[list] |= has;
    }
    *(uint32_t *)soup_list_add(&to->corners, sizeof(uint32_t)) = (uint32_t)place;
}

/* False if a corner is NaN or infinite. */
static bool gather_outline(const soup *self, size_t first, uint32_t size, GArray *outline)
{
    if (outline->len < 3 * size)
        g_array_set_size(outline, 3 * size);
    float *points = (float *)(void *)outline->data;
    bool is_finite = true;
    for (size_t i = 0; i < size; i++) {
        const float *position =
            soup_item(self, SOUP_POSITION, ((soup_corner *)self->corners.items)[first + i].of[SOUP_POSITION]);
        memcpy(points + 3 * i, position, sizeof(float[3]));
        is_finite &= isfinite((double)position[0] + position[1] + position[2]);
    }
    return is_finite;
}

static void sort_faces(soup *self, group *groups)
{
    g_autofree bool *is_backed = soup_find_backed_faces(self);
    g_autoptr(GArray) outline = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) triangles = g_array_new(false, false, sizeof(uint32_t));
    const soup_face *faces = self->faces.items;
    size_t left_out = 0;
    for (size_t i = 0, first = 0; i < self->faces.count; first += faces[i++].size) {
        uint32_t size = faces[i].size, count = size > 3 ? 3 * (size - 2) : size;
        if (size == 0 || !gather_outline(self, first, size, outline)) {
            left_out += size > 1; /* A depth camera gives NaN for each point where it saw nothing. */
            continue;
        }
        if (size > 3) {
            g_array_set_size(triangles, count);
            polygon_triangulate((const float *)(void *)outline->data, size, (uint32_t *)(void *)triangles->data);
        }
        group *to = &groups[GROUPS_PER_BATCH * faces[i].batch + MIN(size, 3) - 1 + is_backed[i]];
        for (uint32_t n = 0; n < count; n++)
            add_to_group(to, self, first + (size > 3 ? g_array_index(triangles, uint32_t, n) : n));
    }
    if (left_out > 0)
        soup_warn(self, "%zu faces are left out, because they have a vertex that is NaN or infinite", left_out);
}

typedef struct {
    soup_corner corner;
    uint32_t earlier; /* The vertex before it that has the same position, plus 1. */
} welded_vertex;

/* Replaces the group's corners by vertices, and returns those. `latest` has a zero for each position,
 * before and after. */
static soup_list weld(const soup *self, group *part, uint32_t *latest)
{
    enum { MOST_TRIES = 32 }; /* So that the centre of a large fan takes no quadratic time. */
    soup_list vertices = {0};
    uint32_t *indices = part->corners.items;
    for (size_t i = 0; i < part->corners.count; i++) {
        soup_corner corner = ((const soup_corner *)self->corners.items)[indices[i]];
        const welded_vertex *all = vertices.items;
        uint32_t *newest = &latest[corner.of[SOUP_POSITION]], known = all ? *newest : 0;
        for (int tries = 0; known && memcmp(&all[known - 1].corner, &corner, sizeof corner) != 0; tries++)
            known = tries < MOST_TRIES ? all[known - 1].earlier : 0;
        if (!known) {
            *(welded_vertex *)soup_list_add(&vertices, sizeof *all) = (welded_vertex){corner, *newest};
            known = *newest = (uint32_t)vertices.count;
        }
        indices[i] = known - 1;
    }
    for (size_t v = 0; v < vertices.count; v++)
        latest[((welded_vertex *)vertices.items)[v].corner.of[SOUP_POSITION]] = 0;
    return vertices;
}

/* A vertex that has no item of the list gets white for a colour, and otherwise zeros. The caller frees the values. */
static float *gather_list(const soup *self, int list, const soup_list *vertices)
{
    uint32_t width = soup_widths[list];
    float *values = g_new(float, width * vertices->count);
    for (size_t v = 0; v < vertices->count; v++) {
        uint32_t index = ((const welded_vertex *)vertices->items)[v].corner.of[list];
        for (uint32_t c = 0; c < width; c++)
            values[width * v + c] = index == SOUP_NONE ? (float)(list == SOUP_COLOR) : soup_item(self, list, index)[c];
    }
    return values;
}

/* Fills `streams` and the primitive's attributes, and turns the group's corners into its indices. */
static void make_vertices(soup *self, group *part, uint32_t *latest, scene_stream streams[SOUP_LISTS],
                          scene_attribute *attributes)
{
    uint32_t *indices = part->corners.items;
    soup_list vertices = latest ? weld(self, part, latest) : (soup_list){0};
    g_autofree welded_vertex *welded = vertices.items;
    for (size_t i = 0; !latest && i < part->corners.count; i++)
        indices[i] = ((const soup_corner *)self->corners.items)[indices[i]].of[SOUP_POSITION];
    for (int list = 0; list < SOUP_LISTS; list++) {
        if (!part->has[list])
            continue;
        size_t count = latest ? vertices.count : self->lists[list].count;
        float *values = latest ? gather_list(self, list, &vertices) : g_steal_pointer(&self->lists[list].items);
        streams[list] = scene_stream_of_floats(list == SOUP_POSITION ? values : scene_keep(self->scene, values),
                                               (uint32_t)count, soup_widths[list]);
        self->scene->size += count * soup_widths[list] * sizeof(float);
    }
    g_autofree uint32_t *positions = g_new(uint32_t, self->attributes->len ? vertices.count : 0);
    for (size_t v = 0; positions && v < vertices.count; v++)
        positions[v] = welded[v].corner.of[SOUP_POSITION];
    for (unsigned i = 0; i < self->attributes->len; i++) {
        attributes[i] = g_array_index(self->attributes, scene_attribute, i);
        scene_stream *values = &attributes[i].values;
        if (latest)
            *values = scene_stream_of_floats(
                scene_keep(self->scene, scene_stream_gather(values, positions, vertices.count, values->width)),
                (uint32_t)vertices.count, values->width);
    }
}

static bool has_paint(const scene_stream *colors)
{
    const float *values = (const float *)(const void *)colors->data;
    for (size_t i = 0; i < 4 * (size_t)colors->count; i++)
        if (values[i] != 1)
            return true;
    return false;
}

/*
 * Vertex colours replace a material's own, unless they are all white, as a layer is that nobody has painted. Beside a
 * texture they are mostly masks for a game's shader. `made` has a material's index in the scene, plus 1, for each use.
 */
static int choose_material(soup *self, int index, bool is_backed, scene_stream *colors, int (*made)[2][2])
{
    scene_material material = *soup_material_at(self, index);
    material_input *base = &material.inputs[MATERIAL_BASE_COLOR];
    bool takes_colors = colors->data && base->texture < 0 && (index == 0 || has_paint(colors));
    if (!takes_colors)
        *colors = (scene_stream){0};
    for (int c = 0; c < 3 && takes_colors; c++)
        base->factor[c] = 1;
    material.two_sided = !is_backed;
    int *known = &made[index][is_backed][takes_colors];
    if (!*known)
        *known = scene_add_material(self->scene, &material) + 1;
    return *known - 1;
}

typedef struct {
    soup *soup;
    uint32_t *latest; /* For weld, or NULL if the file's vertices are kept. */
    int (*materials)[2][2];
} finishing;

static bool make_primitive(const finishing *self, group *part, int kind, int material, scene_primitive *primitive,
                           GError **error)
{
    scene *target = self->soup->scene;
    int corners = MIN(kind + 1, 3);
    size_t elements = part->corners.count / (size_t)corners, others = self->soup->attributes->len;
    if (!scene_reserve_elements(target, elements, error))
        return false;
    scene_stream streams[SOUP_LISTS] = {0};
    scene_attribute *attributes = SCENE_NEW(target, scene_attribute, others + 1);
    make_vertices(self->soup, part, self->latest, streams, attributes);
    G_GNUC_UNUSED g_autofree void *positions = (void *)streams[SOUP_POSITION].data;
    attributes[others] = (scene_attribute){"TEXCOORD_0", streams[SOUP_UV]};
    *primitive = (scene_primitive){.normal = streams[SOUP_NORMAL],
                                   .color = streams[SOUP_COLOR],
                                   .attributes = attributes,
                                   .attribute_count = others + part->has[SOUP_UV]};
    primitive->material =
        choose_material(self->soup, material, kind == BACKED_TRIANGLES, &primitive->color, self->materials);
    uint32_t *indices = scene_keep(target, g_steal_pointer(&part->corners.items));
    return scene_set_elements(target, primitive, corners, indices, elements, &streams[SOUP_POSITION], error);
}

/* `meshes` has one for each node, with no primitives yet. */
static bool make_primitives(soup *self, group *groups, scene_mesh *meshes, GError **error)
{
    size_t count = GROUPS_PER_BATCH * (size_t)self->batches->len, used = 0;
    const soup_batch *batches = (const soup_batch *)(void *)self->batches->data;
    bool follows_positions = true;
    for (size_t i = 0; i < count; i++) {
        bool is_used = groups[i].corners.count > 0;
        meshes[batches[i / GROUPS_PER_BATCH].node].primitive_count += is_used;
        follows_positions &= !is_used || groups[i].follows_positions;
        used += is_used;
    }
    for (scene_mesh *mesh = meshes; mesh < meshes + self->nodes->len; mesh++) {
        mesh->primitives = SCENE_NEW(self->scene, scene_primitive, mesh->primitive_count);
        mesh->primitive_count = 0;
    }
    g_autofree uint32_t *latest =
        g_new0(uint32_t, used == 1 && follows_positions ? 0 : self->lists[SOUP_POSITION].count);
    g_autofree void *materials = g_malloc0_n(self->materials->len, sizeof(int[2][2]));
    for (size_t i = 0; i < count; i++) {
        const soup_batch *batch = &batches[i / GROUPS_PER_BATCH];
        scene_mesh *mesh = &meshes[batch->node];
        if (groups[i].corners.count > 0 &&
            !make_primitive(&(finishing){self, latest, materials}, &groups[i], (int)(i % GROUPS_PER_BATCH),
                            batch->material, &mesh->primitives[mesh->primitive_count++], error))
            return false;
    }
    return true;
}

static bool add_nodes(soup *self, scene_mesh *meshes, const affine *root, GError **error)
{
    affine shift = AFFINE_IDENTITY;
    shift.origin = self->origin;
    affine to_world = affine_compose(root, &shift);
    for (unsigned i = 0; i < self->nodes->len; i++) {
        scene_node node = g_array_index(self->nodes, scene_node, i);
        meshes[i].name = node.name;
        node.mesh = meshes[i].primitive_count ? scene_add_mesh(self->scene, &meshes[i]) : -1;
        node.track = i == 0 ? scene_keep(self->scene, scene_track_constant(&to_world)) : NULL;
        if (scene_add_node(self->scene, &node, error) < 0)
            return false;
    }
    return scene_finish(self->scene, error);
}

bool soup_finish(soup *self, const affine *root, GError **error)
{
    if (!check_corners(self, error))
        return false;
    soup_smooth(self);
    size_t count = GROUPS_PER_BATCH * (size_t)self->batches->len;
    g_autofree group *groups = g_new0(group, count + 1);
    g_autofree scene_mesh *meshes = g_new0(scene_mesh, self->nodes->len);
    sort_faces(self, groups);
    bool fine = make_primitives(self, groups, meshes, error) && add_nodes(self, meshes, root, error);
    for (size_t i = 0; i < count; i++)
        g_free(groups[i].corners.items);
    return fine;
}
