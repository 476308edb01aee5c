#include "scene/track.h"

#include <glib.h>

static size_t size_for(size_t count)
{
    return sizeof(scene_track) + count * sizeof(scene_track_sample);
}

scene_track *scene_track_new(size_t count)
{
    scene_track *self = g_malloc0(size_for(count));
    self->count = count;
    return self;
}

scene_track *scene_track_constant(const affine *transform)
{
    return scene_track_with(NULL, 0, transform);
}

scene_track *scene_track_copy(const scene_track *self)
{
    return g_memdup2(self, size_for(self->count));
}

scene_track *scene_track_with(const scene_track *self, double time, const affine *transform)
{
    size_t old_count = self ? self->count : 0, count = 0;
    scene_track *result = scene_track_new(old_count + 1);
    for (size_t i = 0; i < old_count && self->samples[i].time < time; i++)
        result->samples[count++] = self->samples[i];
    result->samples[count++] = (scene_track_sample){time, *transform};
    for (size_t i = 0; i < old_count; i++)
        if (self->samples[i].time > time)
            result->samples[count++] = self->samples[i];
    result->count = count;
    return result;
}

/* The rotation that has the transform's x axis, and its y axis as nearly as can be. */
static affine rotation_of(const affine *transform)
{
    vec3 x = vec3_unit(transform->x), z = vec3_unit(vec3_cross(x, transform->y));
    return vec3_length(z) > 0 ? (affine){x, vec3_cross(z, x), z} : AFFINE_IDENTITY;
}

/* The linear part of `transform`, in the axes of `rotation`. */
static affine relative_to(const affine *rotation, const affine *transform)
{
    return (affine){affine_pull_back(rotation, transform->x), affine_pull_back(rotation, transform->y),
                    affine_pull_back(rotation, transform->z)};
}

/* A part of a rotation, about the same axis. */
static affine partial_rotation(const affine *m, double part)
{
    /* Each row is the quaternion times one of its own components. The largest is the most precise: Shepperd, 1978. */
    const double rows[4][4] = {{1 + m->x.x - m->y.y - m->z.z, m->x.y + m->y.x, m->z.x + m->x.z, m->y.z - m->z.y},
                               {m->x.y + m->y.x, 1 - m->x.x + m->y.y - m->z.z, m->y.z + m->z.y, m->z.x - m->x.z},
                               {m->z.x + m->x.z, m->y.z + m->z.y, 1 - m->x.x - m->y.y + m->z.z, m->x.y - m->y.x},
                               {m->y.z - m->z.y, m->z.x - m->x.z, m->x.y - m->y.x, 1 + m->x.x + m->y.y + m->z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    vec3 axis = vec3_scale(vec3_from_doubles(rows[best]), copysign(1, rows[best][3]));
    double half_angle = part * atan2(vec3_length(axis), fabs(rows[best][3]));
    axis = vec3_scale(vec3_unit(axis), sin(half_angle));
    return affine_from_trs((double[3]){0}, (double[]){axis.x, axis.y, axis.z, cos(half_angle)}, (double[]){1, 1, 1});
}

static vec3 mix(vec3 from, vec3 to, double part)
{
    return vec3_step(from, vec3_sub(to, from), part);
}

static affine interpolate(const affine *from, const affine *to, double part)
{
    affine first_rotation = rotation_of(from), last_rotation = rotation_of(to);
    affine whole_turn = relative_to(&first_rotation, &last_rotation), turn = partial_rotation(&whole_turn, part);
    affine rotation = affine_compose(&first_rotation, &turn);
    rotation.origin = mix(from->origin, to->origin, part);

    affine first = relative_to(&first_rotation, from), last = relative_to(&last_rotation, to);
    affine stretch = {mix(first.x, last.x, part), mix(first.y, last.y, part), mix(first.z, last.z, part)};
    return affine_compose(&rotation, &stretch);
}

affine scene_track_at(const scene_track *self, double time)
{
    size_t low = 0, high = self->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (self->samples[middle].time <= time)
            low = middle;
        else
            high = middle;
    }
    const scene_track_sample *before = &self->samples[low], *after = before + 1;
    if (time <= before->time || high == self->count)
        return before->transform;
    return interpolate(&before->transform, &after->transform, (time - before->time) / (after->time - before->time));
}
