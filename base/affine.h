/* Vectors and affine transforms in double precision, which survey coordinates need. */
#ifndef BASE_AFFINE_H
#define BASE_AFFINE_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} vec3;

/* The images of the three axes and of the origin. */
typedef struct {
    vec3 x, y, z, origin;
} affine;

#define AFFINE_IDENTITY ((affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

static inline vec3 vec3_from_floats(const float *v)
{
    return (vec3){v[0], v[1], v[2]};
}

static inline vec3 vec3_from_doubles(const double *v)
{
    return (vec3){v[0], v[1], v[2]};
}

static inline void vec3_to_doubles(vec3 v, double *out)
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline void vec3_to_floats(vec3 v, float *out)
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline vec3 vec3_add(vec3 a, vec3 b)
{
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b)
{
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 vec3_scale(vec3 v, double factor)
{
    return (vec3){v.x * factor, v.y * factor, v.z * factor};
}

/* a + b * factor */
static inline vec3 vec3_step(vec3 a, vec3 b, double factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

static inline vec3 vec3_abs(vec3 v)
{
    return (vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline double vec3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(vec3 v)
{
    return sqrt(vec3_dot(v, v));
}

/* Zero stays zero. */
static inline vec3 vec3_unit(vec3 v)
{
    double length = vec3_length(v);
    return length > 0 ? vec3_scale(v, 1 / length) : v;
}

static inline vec3 affine_direction(const affine *m, vec3 v)
{
    return vec3_step(vec3_step(vec3_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

static inline vec3 affine_point(const affine *m, vec3 p)
{
    return vec3_add(affine_direction(m, p), m->origin);
}

/* The transpose of the linear part, applied to `v`. */
static inline vec3 affine_pull_back(const affine *m, vec3 v)
{
    return (vec3){vec3_dot(m->x, v), vec3_dot(m->y, v), vec3_dot(m->z, v)};
}

/* First `inner`, then `outer`. */
static inline affine affine_compose(const affine *outer, const affine *inner)
{
    return (affine){affine_direction(outer, inner->x), affine_direction(outer, inner->y),
                    affine_direction(outer, inner->z), affine_point(outer, inner->origin)};
}

static inline double affine_determinant(const affine *m)
{
    return vec3_dot(m->x, vec3_cross(m->y, m->z));
}

/*
 * The transform for normals: the inverse transpose times the absolute determinant, which exists even if `m` is
 * singular.
 */
static inline affine affine_for_normals(const affine *m)
{
    double sign = affine_determinant(m) < 0 ? -1 : 1;
    return (affine){vec3_scale(vec3_cross(m->y, m->z), sign),
                    vec3_scale(vec3_cross(m->z, m->x), sign),
                    vec3_scale(vec3_cross(m->x, m->y), sign),
                    {0, 0, 0}};
}

/* From a translation, a quaternion (x, y, z, w) of any length, and a scale. */
static inline affine affine_from_trs(const double t[3], const double q[4], const double s[3])
{
    double x = q[0];
    double y = q[1];
    double z = q[2];
    double w = q[3];
    double norm = x * x + y * y + z * z + w * w;
    double k = norm > 0 ? 2 / norm : 0;
    return (affine){vec3_scale((vec3){1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)}, s[0]),
                    vec3_scale((vec3){k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)}, s[1]),
                    vec3_scale((vec3){k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}, s[2]),
                    {t[0], t[1], t[2]}};
}

/* An orthonormal frame at `origin` whose -z is `forward`, and whose y is as near to `up` as it can be. */
static inline affine affine_look(vec3 origin, vec3 forward, vec3 up)
{
    vec3 z = vec3_unit(vec3_scale(forward, -1));
    vec3 x = vec3_cross(vec3_unit(up), z);
    if (vec3_length(x) < 1e-9)
        x = vec3_cross(fabs(z.y) > 0.5 ? (vec3){0, 0, -z.y} : (vec3){0, 1, 0}, z);
    x = vec3_unit(x);
    return (affine){x, vec3_cross(z, x), z, origin};
}

/* An axis-aligned box. */
typedef struct {
    vec3 min, max;
} box;

#define BOX_EMPTY ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_is_empty(const box *b)
{
    return !(b->min.x <= b->max.x);
}

static inline void box_add(box *b, vec3 p)
{
    b->min = (vec3){p.x < b->min.x ? p.x : b->min.x, p.y < b->min.y ? p.y : b->min.y, p.z < b->min.z ? p.z : b->min.z};
    b->max = (vec3){p.x > b->max.x ? p.x : b->max.x, p.y > b->max.y ? p.y : b->max.y, p.z > b->max.z ? p.z : b->max.z};
}

static inline vec3 box_center(const box *b)
{
    return vec3_scale(vec3_add(b->min, b->max), 0.5);
}

/* Half of the box's size. */
static inline vec3 box_extent(const box *b)
{
    return vec3_scale(vec3_sub(b->max, b->min), 0.5);
}

/* Bits 0, 1 and 2 of `index` choose the greater x, y and z. */
static inline vec3 box_corner(const box *b, unsigned index)
{
    return (vec3){index & 1 ? b->max.x : b->min.x, index & 2 ? b->max.y : b->min.y, index & 4 ? b->max.z : b->min.z};
}

/* Grows `b` to hold `other` as `m` moves it. */
static inline void box_add_box(box *b, const affine *m, const box *other)
{
    affine size = {vec3_abs(m->x), vec3_abs(m->y), vec3_abs(m->z), {0, 0, 0}};
    vec3 center = affine_point(m, box_center(other));
    vec3 extent = affine_direction(&size, box_extent(other));
    box_add(b, vec3_sub(center, extent));
    box_add(b, vec3_add(center, extent));
}

#endif
