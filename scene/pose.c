#include "scene/pose.h"

#include <string.h>

/* A key that is meant for a frame is a float, and often lies a little after the frame's time. */
static double with_tolerance(double time)
{
    return time + 1e-6 + fabs(time) * 2e-7;
}

double scene_clock_time(const scene_clock *clock, double time)
{
    time -= clock->delay;
    if (clock->period <= 0)
        return time;
    double cycles = floor(with_tolerance(time) / clock->period);
    return MAX(time - cycles * clock->period, 0);
}

double scene_node_time(const scene_node *node, const playback *playing, double time)
{
    return scene_clock_time(node->clock ? node->clock : &playing->clock, time);
}

scene_pose *scene_pose_new(const scene *source, const playback *playing)
{
    scene_pose *pose = g_new(scene_pose, 1);
    *pose = (scene_pose){source, playing, .local = g_new(scene_trs, source->node_count),
                         .world = g_new(affine, source->node_count), .weights = g_new(double, source->weight_count)};
    return pose;
}

void scene_pose_free(scene_pose *pose)
{
    g_free(pose->local);
    g_free(pose->world);
    g_free(pose->weights);
    g_free(pose);
}

static double key_time(const scene_channel *channel, size_t key)
{
    float time;
    scene_stream_get(&channel->times, key, &time);
    return time;
}

/* The last key that is not after `time`, or the first. */
static size_t find_key(const scene_channel *channel, double time)
{
    size_t low = 0, high = channel->times.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (key_time(channel, middle) <= with_tolerance(time))
            low = middle;
        else
            high = middle;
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

/* The weights of two quaternions along the shorter arc between them. */
static void slerp_weights(const scene_channel *channel, size_t key, double t, double weights[2])
{
    double a[4] = {0}, b[4] = {0}, ab = 0, aa = 0, bb = 0;
    add_values(channel, key, 4, 1, a);
    add_values(channel, key + 1, 4, 1, b);
    for (int i = 0; i < 4; i++) {
        ab += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    double angle = acos(fmin(fabs(ab) / sqrt(aa * bb), 1));
    weights[0] = angle > 1e-6 ? sin((1 - t) * angle) / sqrt(aa) : 1 - t;
    weights[1] = copysign(angle > 1e-6 ? sin(t * angle) / sqrt(bb) : t, ab);
}

void scene_channel_evaluate(const scene_channel *channel, double time, double *values, size_t count)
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

static void apply_channel(scene_pose *pose, const scene_channel *channel)
{
    const scene_node *node = &pose->scene->nodes[channel->node];
    double time = scene_node_time(node, pose->playback, pose->time);
    scene_trs *trs = &pose->local[channel->node];
    if (channel->path == SCENE_WEIGHTS)
        scene_channel_evaluate(channel, time, pose->weights + node->first_weight,
                               pose->scene->meshes[node->mesh].weight_count);
    else
        scene_channel_evaluate(channel, time, (double *[]){trs->translation, trs->rotation, trs->scale}[channel->path],
                               channel->values.width);
}

/* The node's parent is already in place. */
static affine find_world(const scene_pose *pose, int index)
{
    const scene_track *held = pose->held ? g_hash_table_lookup(pose->held, GINT_TO_POINTER(index)) : NULL;
    if (held)
        return scene_track_at(held, pose->time);
    const scene_node *node = &pose->scene->nodes[index];
    const scene_trs *trs = &pose->local[index];
    affine local = node->track ? scene_track_at(node->track, scene_node_time(node, pose->playback, pose->time))
                               : affine_from_trs(trs->translation, trs->rotation, trs->scale);
    return node->parent < 0 ? local : affine_compose(&pose->world[node->parent], &local);
}

void scene_pose_set(scene_pose *pose, double time)
{
    const scene *self = pose->scene;
    pose->time = time;
    for (size_t i = 0; i < self->node_count; i++) {
        const scene_node *node = &self->nodes[i];
        pose->local[i] = node->trs;
        for (size_t w = 0; node->mesh >= 0 && w < self->meshes[node->mesh].weight_count; w++)
            pose->weights[node->first_weight + w] = node->weights[w];
    }
    for (unsigned i = 0; i < pose->playback->channels->len; i++)
        apply_channel(pose, &g_array_index(pose->playback->channels, scene_channel, i));
    for (size_t i = 0; i < self->node_count; i++)
        pose->world[self->order[i]] = find_world(pose, self->order[i]);
}
