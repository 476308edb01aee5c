#include "scene/polygon.h"

#include "base/affine.h"

/* In the polygon's plane, where it winds anticlockwise. */
typedef struct {
    double x, y;
    uint32_t before, after;
    bool is_clipped;
} corner;

/* Newell's method. */
static vec3 normal_of(const float *corners, size_t count)
{
    vec3 first = vec3_from_floats(corners), sum = {0};
    for (size_t i = 2; i < count; i++)
        sum = vec3_add(sum, vec3_cross(vec3_sub(vec3_from_floats(corners + 3 * (i - 1)), first),
                                       vec3_sub(vec3_from_floats(corners + 3 * i), first)));
    return sum;
}

static bool is_convex(const float *corners, size_t count, vec3 normal)
{
    for (size_t i = 0; i < count; i++) {
        vec3 here = vec3_from_floats(corners + 3 * i);
        vec3 before = vec3_from_floats(corners + 3 * ((i + count - 1) % count));
        vec3 after = vec3_from_floats(corners + 3 * ((i + 1) % count));
        if (vec3_dot(vec3_cross(vec3_sub(here, before), vec3_sub(after, here)), normal) < 0)
            return false;
    }
    return true;
}

/* Twice the signed area of a triangle. */
static double turn(const corner *a, const corner *b, const corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const corner *a, const corner *b)
{
    return a->x == b->x && a->y == b->y;
}

/* Only a corner that was not convex at first can lie inside an ear. */
static bool is_ear(const corner *all, uint32_t index, const GArray *reflex)
{
    const corner *tip = &all[index], *before = &all[tip->before], *after = &all[tip->after];
    double area = turn(before, tip, after);
    for (unsigned i = 0; area > 0 && i < reflex->len; i++) {
        const corner *other = &all[g_array_index(reflex, uint32_t, i)];
        if (!other->is_clipped && turn(before, tip, other) >= 0 && turn(tip, after, other) >= 0 &&
            turn(after, before, other) >= 0 && !coincide(other, before) && !coincide(other, tip) &&
            !coincide(other, after))
            return false;
    }
    return area >= 0;
}

/* It drops the axis along which the normal is longest, which rounds nothing. */
static corner *project(const float *corners, size_t count, vec3 normal)
{
    const double parts[] = {normal.x, normal.y, normal.z};
    size_t dropped = 0;
    for (size_t axis = 1; axis < 3; axis++)
        dropped = fabs(parts[axis]) > fabs(parts[dropped]) ? axis : dropped;
    corner *all = g_new(corner, count);
    for (size_t i = 0; i < count; i++)
        all[i] = (corner){corners[3 * i + (dropped + 1) % 3] * copysign(1, parts[dropped]),
                          corners[3 * i + (dropped + 2) % 3], (uint32_t)((i + count - 1) % count),
                          (uint32_t)((i + 1) % count)};
    return all;
}

/* A polygon that crosses itself may have no ear. After a whole round without one, every corner counts as an ear. */
static void clip_ears(corner *all, size_t count, uint32_t *triangles)
{
    g_autoptr(GArray) reflex = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++)
        if (turn(&all[all[i].before], &all[i], &all[all[i].after]) <= 0)
            g_array_append_val(reflex, i);
    size_t left = count, misses = 0;
    for (uint32_t index = 1; left >= 3; index = all[index].after) {
        if (left > 3 && misses < left && !is_ear(all, index, reflex)) {
            misses++;
            continue;
        }
        corner *tip = &all[index];
        *triangles++ = tip->before;
        *triangles++ = index;
        *triangles++ = tip->after;
        all[tip->before].after = tip->after;
        all[tip->after].before = tip->before;
        tip->is_clipped = true;
        misses = misses < left ? 0 : misses;
        left--;
    }
}

void polygon_triangulate(const float *corners, size_t count, uint32_t *triangles)
{
    vec3 normal = count > 3 ? normal_of(corners, count) : (vec3){0};
    if (count > 3 && !is_convex(corners, count, normal)) {
        g_autofree corner *all = project(corners, count, normal);
        clip_ears(all, count, triangles);
        return;
    }
    for (uint32_t i = 2; i < count; i++) {
        *triangles++ = 0;
        *triangles++ = i - 1;
        *triangles++ = i;
    }
}
