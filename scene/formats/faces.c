/* What a soup's faces say together: smooth normals, and faces that lie back to back. */
#include "scene/formats/soup.h"

#include <string.h>

/* Its length is twice the face's area. */
static vec3 face_normal(const soup *self, const soup_corner *corners, uint32_t size)
{
    vec3 first = vec3_from_floats(soup_item(self, SOUP_POSITION, corners[0].of[SOUP_POSITION])), sum = {0},
         before = {0};
    for (uint32_t i = 1; i < size; i++) {
        vec3 edge = vec3_sub(vec3_from_floats(soup_item(self, SOUP_POSITION, corners[i].of[SOUP_POSITION])), first);
        sum = vec3_add(sum, vec3_cross(before, edge));
        before = edge;
    }
    return sum;
}

/* The normal of one position in one smoothing group. Those of a position are chained. */
typedef struct {
    vec3 sum;
    uint32_t group, earlier;
} smooth_normal;

static uint32_t find_normal(soup_list *made, uint32_t *latest, uint32_t group)
{
    enum { MOST_TRIES = 32 }; /* So that many groups at one position take no quadratic time. */
    const smooth_normal *all = made->items;
    for (uint32_t known = *latest, tries = 0; all && known && tries < MOST_TRIES;
         known = all[known - 1].earlier, tries++)
        if (all[known - 1].group == group)
            return known - 1;
    *(smooth_normal *)soup_list_add(made, sizeof *all) = (smooth_normal){.group = group, .earlier = *latest};
    *latest = (uint32_t)made->count;
    return *latest - 1;
}

void soup_smooth(soup *self)
{
    g_autofree uint32_t *latest = g_new0(uint32_t, self->lists[SOUP_POSITION].count);
    uint32_t given = (uint32_t)self->lists[SOUP_NORMAL].count;
    soup_list made = {0};
    soup_corner *corners = self->corners.items;
    for (const soup_face *face = self->faces.items; face < (soup_face *)self->faces.items + self->faces.count;
         corners += face++->size) {
        if (face->smoothing == 0 || face->size < 3 || corners[0].of[SOUP_NORMAL] != SOUP_NONE)
            continue;
        vec3 normal = face_normal(self, corners, face->size);
        for (uint32_t i = 0; i < face->size && isfinite(vec3_length(normal)); i++) {
            uint32_t index = find_normal(&made, &latest[corners[i].of[SOUP_POSITION]], face->smoothing);
            smooth_normal *shared = (smooth_normal *)made.items + index;
            shared->sum = vec3_add(shared->sum, normal);
            corners[i].of[SOUP_NORMAL] = given + index;
        }
    }
    for (size_t i = 0; i < made.count; i++) {
        vec3 unit = vec3_unit(((smooth_normal *)made.items)[i].sum);
        soup_add_normal(self, (double[]){unit.x, unit.y, unit.z});
    }
    g_free(made.items);
}

/* The mixing is that of SplitMix64. */
uint64_t soup_hash_position(const float position[3])
{
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t bits;
        memcpy(&bits, &(float){position[axis] + 0.0F}, sizeof bits);
        hash = (hash + bits + 1) * 0xBF58476D1CE4E5B9U;
        hash = (hash ^ hash >> 29) * 0x94D049BB133111EBU;
        hash ^= hash >> 32;
    }
    return hash;
}

/* The sum over its edges of an odd function of each, so the same face the other way round gets the negative. */
static uint64_t hash_outline(const uint64_t *hashes, const soup_corner *corners, uint32_t size)
{
    uint64_t sum = 0, before = hashes[corners[size - 1].of[SOUP_POSITION]];
    for (uint32_t i = 0; i < size; i++) {
        uint64_t here = hashes[corners[i].of[SOUP_POSITION]];
        sum += (here - before) * ((here ^ before) >> 7 | 1);
        before = here;
    }
    return sum;
}

/* A face and its back are neighbours in the table. */
static size_t first_slot(size_t mask, uint64_t outline)
{
    return MIN(outline, -outline) >> 20 & mask;
}

/* The slot of an open table that has this outline, or else the empty one where it would go. */
static uint64_t *find_slot(uint64_t *table, size_t mask, uint64_t outline)
{
    size_t slot = first_slot(mask, outline);
    while (table[slot] && table[slot] != outline)
        slot = (slot + 1) & mask;
    return &table[slot];
}

bool *soup_find_backed_faces(const soup *self)
{
    if (self->corners.count == self->faces.count) /* It is a cloud. */
        return g_new0(bool, self->faces.count);
    size_t count = self->faces.count, mask = ((size_t)2 << g_bit_storage(count)) - 1;
    g_autofree uint64_t *hashes = g_new(uint64_t, self->lists[SOUP_POSITION].count);
    for (size_t i = 0; i < self->lists[SOUP_POSITION].count; i++)
        hashes[i] = soup_hash_position(soup_item(self, SOUP_POSITION, i));

    g_autofree uint64_t *outlines = g_new(uint64_t, count), *table = g_new0(uint64_t, mask + 1);
    const soup_face *faces = self->faces.items;
    const soup_corner *corners = self->corners.items;
    for (size_t i = 0; i < count; corners += faces[i++].size)
        outlines[i] = faces[i].size < 3 ? 0 : hash_outline(hashes, corners, faces[i].size);
    enum { LOOKAHEAD = 16 }; /* The table is far larger than a cache. */
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&table[first_slot(mask, outlines[MIN(i + LOOKAHEAD, count - 1)])]);
        has_any |= outlines[i] && *find_slot(table, mask, -outlines[i]);
        *find_slot(table, mask, outlines[i]) = outlines[i];
    }
    bool *is_backed = g_new0(bool, count);
    for (size_t i = 0; has_any && i < count; i++)
        is_backed[i] = outlines[i] && *find_slot(table, mask, -outlines[i]);
    return is_backed;
}
