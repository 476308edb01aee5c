#include "scene/pose.h"

#include <string.h>

scene_pose *scene_pose_new(const scene *self)
{
    scene_pose *pose = g_new(scene_pose, 1);
    *pose = (scene_pose){self, g_new(scene_trs, self->node_count), g_new(affine, self->node_count),
                         g_new(double, self->weight_count)};
    return pose;
}

void scene_pose_free(scene_pose *pose)
{
    g_free(pose->local);
    g_free(pose->world);
    g_free(pose->weights);
    g_clear_pointer(&pose->held, g_hash_table_unref);
    g_free(pose);
}

static double key_time(const scene_channel *channel, size_t key)
{
    float time;
    scene_stream_get(&channel->times, key, &time);
    return time;
}

/* The last key that is not after `time`, or the first. A key that is meant for a frame is often rounded past it. */
static size_t find_key(const scene_channel *channel, double time)
{
    size_t low = 0, high = channel->times.count;
    time += 1e-6 + fabs(time) * 2e-7;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(key_time(channel, middle) <= time ? &low : &high) = middle;
    }
    return low;
}

/* `values` += `weight` * the `index`th group of `count` numbers. */
static void add_values(const scene_channel *channel, size_t index, size_t count, double weight, double *values)
{
    size_t width = channel->values.width;
    for (size_t i = 0; i < count; i += width) {
        float vector[4];
        scene_stream_get(&channel->values, (index * count + i) / width, vector);
        for (size_t c = 0; c < width; c++)
            values[i + c] += weight * vector[c];
    }
}

bool scene_channel_varies(const scene_channel *channel)
{
    bool cubic = channel->interpolation == SCENE_CUBIC;
    size_t per_key = channel->values.count / channel->times.count, per_value = per_key / (cubic ? 3 : 1);
    for (size_t i = 0; channel->times.count > 1 && i < channel->values.count; i++) {
        float value[4], steady[4] = {0};
        scene_stream_get(&channel->values, i, value);
        if (!cubic || i % per_key / per_value == 1) /* The others are tangents. */
            scene_stream_get(&channel->values, i % per_key, steady);
        for (size_t c = 0; c < channel->values.width; c++)
            if (value[c] != steady[c])
                return true;
    }
    return false;
}

/* The weights of two quaternions along the shorter arc between them. */
static void slerp_weights(const scene_channel *channel, size_t key, double t, double weights[2])
{
    double a[4] = {0}, b[4] = {0}, ab = 0, aa = 0, bb = 0;
    add_values(channel, key, 4, 1, a);
    add_values(channel, key + 1, 4, 1, b);
    for (int i = 0; i < 4; i++)
        ab += a[i] * b[i], aa += a[i] * a[i], bb += b[i] * b[i];
    double angle = acos(fmin(fabs(ab) / sqrt(aa * bb), 1));
    weights[0] = angle > 1e-6 ? sin((1 - t) * angle) / sqrt(aa) : 1 - t;
    weights[1] = copysign(angle > 1e-6 ? sin(t * angle) / sqrt(bb) : t, ab);
}

/* Rotations come out with any length. */
static void evaluate(const scene_channel *channel, double time, double *values, size_t count)
{
    size_t key = find_key(channel, time);
    bool cubic = channel->interpolation == SCENE_CUBIC;
    double start = key_time(channel, key);
    memset(values, 0, count * sizeof *values);
    if (time <= start || key + 1 == channel->times.count || channel->interpolation == SCENE_STEP) {
        add_values(channel, cubic ? 3 * key + 1 : key, count, 1, values);
        return;
    }
    double span = key_time(channel, key + 1) - start, t = (time - start) / span, weights[2] = {1 - t, t};
    if (cubic) { /* Hermite. Each key has an in-tangent, a value and an out-tangent. */
        add_values(channel, 3 * key + 1, count, (2 * t - 3) * t * t + 1, values);
        add_values(channel, 3 * key + 2, count, span * t * (t - 1) * (t - 1), values);
        add_values(channel, 3 * key + 3, count, span * t * t * (t - 1), values);
        add_values(channel, 3 * key + 4, count, (3 - 2 * t) * t * t, values);
        return;
    }
    if (channel->path == SCENE_ROTATION)
        slerp_weights(channel, key, t, weights);
    add_values(channel, key, count, weights[0], values);
    add_values(channel, key + 1, count, weights[1], values);
}

static void apply_channel(scene_pose *pose, const scene_channel *channel, double time)
{
    const scene_node *node = &pose->scene->nodes[channel->node];
    scene_trs *trs = &pose->local[channel->node];
    if (channel->path == SCENE_WEIGHTS)
        evaluate(channel, time, pose->weights + node->first_weight, pose->scene->meshes[node->mesh].weight_count);
    else
        evaluate(channel, time, (double *[]){trs->translation, trs->rotation, trs->scale}[channel->path],
                 channel->values.width);
}

void scene_pose_hold(scene_pose *pose, int node, const affine *world)
{
    if (!pose->held)
        pose->held = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(pose->held, GINT_TO_POINTER(node), g_memdup2(world, sizeof *world));
}

void scene_pose_set(scene_pose *pose, const scene_animation *animation, double time)
{
    const scene *self = pose->scene;
    for (size_t i = 0; i < self->node_count; i++) {
        const scene_node *node = &self->nodes[i];
        pose->local[i] = node->trs;
        for (size_t w = 0; node->mesh >= 0 && w < self->meshes[node->mesh].weight_count; w++)
            pose->weights[node->first_weight + w] = node->weights[w];
    }
    for (size_t i = 0; animation && i < animation->channel_count; i++)
        apply_channel(pose, &animation->channels[i], time);

    for (size_t i = 0; i < self->node_count; i++) {
        int index = self->order[i];
        const scene_node *node = &self->nodes[index];
        const scene_trs *trs = &pose->local[index];
        affine local = node->matrix ? *node->matrix : affine_from_trs(trs->translation, trs->rotation, trs->scale);
        const affine *held = pose->held ? g_hash_table_lookup(pose->held, GINT_TO_POINTER(index)) : NULL;
        pose->world[index] = held               ? *held
                             : node->parent < 0 ? local
                                                : affine_compose(&pose->world[node->parent], &local);
    }
}
