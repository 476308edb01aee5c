#include "drw/morton.h"

enum { DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS };

/* Puts two zeros between each of ten bits. */
static uint32_t spread_bits(uint32_t x)
{
    x = (x | x << 16) & 0x030000FF;
    x = (x | x << 8) & 0x0300F00F;
    x = (x | x << 4) & 0x030C30C3;
    return (x | x << 2) & 0x09249249;
}

static uint32_t *vertex_codes(const drw_mesh_desc *desc)
{
    box bounds = BOX_EMPTY;
    for (size_t v = 0; v < desc->vertex_count; v++)
        box_add(&bounds, vec3_from_floats(desc->positions + 3 * v));
    vec3 size = vec3_sub(bounds.max, bounds.min);
    double longest = MAX(size.x, MAX(size.y, size.z));
    double scale = longest > 0 ? (DIGITS - 1) / longest : 0;

    uint32_t *codes = g_new(uint32_t, desc->vertex_count);
    for (size_t v = 0; v < desc->vertex_count; v++) {
        vec3 cell = vec3_scale(vec3_sub(vec3_from_floats(desc->positions + 3 * v), bounds.min), scale);
        codes[v] =
            spread_bits((uint32_t)cell.x) | spread_bits((uint32_t)cell.y) << 1 | spread_bits((uint32_t)cell.z) << 2;
    }
    return codes;
}

/* A stable counting sort by one digit. */
static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift)
{
    uint32_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i] >> shift & (DIGITS - 1)) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[from[i] >> shift & (DIGITS - 1)]++] = from[i];
}

uint32_t *drw_morton_order(const drw_mesh_desc *desc)
{
    size_t count = desc->element_count;
    uint32_t *codes = vertex_codes(desc);
    /* A key has the code in its high half, and the element's index in its low half. */
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)codes[desc->indices[i * (size_t)desc->corners]] << 32 | i;
    g_free(codes);

    g_autofree uint64_t *sorted = g_new(uint64_t, count);
    sort_by_digit(keys, sorted, count, 32);
    sort_by_digit(sorted, keys, count, 32 + DIGIT_BITS);
    sort_by_digit(keys, sorted, count, 32 + 2 * DIGIT_BITS);

    uint32_t *order =
        (uint32_t *)g_steal_pointer(&keys); /* Reusing this memory spares the page faults of new memory. */
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)sorted[i];
    return order;
}
