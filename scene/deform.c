#include "scene/deform.h"

#include <string.h>

static bool is_skinned(const scene_node *node, const scene_primitive *primitive)
{
    return node->skin >= 0 && primitive->joints[0].data;
}

bool scene_deforms(const scene_node *node, const scene_primitive *primitive)
{
    return is_skinned(node, primitive) || primitive->target_count > 0 || primitive->sample_count > 0;
}

static void add_stream(const scene_primitive *primitive, const scene_stream *stream, double weight, float *vectors)
{
    for (size_t v = 0; vectors && stream->data && weight != 0 && v < primitive->vertex_count; v++) {
        float delta[4];
        scene_stream_get(stream, primitive->vertices[v], delta);
        for (size_t c = 0; c < 3; c++)
            vectors[3 * v + c] += (float)weight * delta[c];
    }
}

static void mix_vectors(const float *from, const float *to, float part, size_t count, float *result)
{
    for (size_t i = 0; result && i < 3 * count; i++)
        result[i] = from[i] + (to[i] - from[i]) * part;
}

static void interpolate_samples(const scene_primitive *primitive, double time, float *positions, float *normals)
{
    const scene_vertex_sample *before = primitive->samples, *last = before + primitive->sample_count - 1;
    while (before < last && before[1].time <= time)
        before++;
    const scene_vertex_sample *after = before < last && time > before->time ? before + 1 : before;
    float part = after == before ? 0 : (float)((time - before->time) / (after->time - before->time));
    mix_vectors(before->positions, after->positions, part, primitive->vertex_count, positions);
    if (before->normals && after->normals)
        mix_vectors(before->normals, after->normals, part, primitive->vertex_count, normals);
}

/* A vertex with no weights follows the first joint. */
static affine blend_joints(const scene_primitive *primitive, size_t vertex, const affine *joints)
{
    affine sum = {0};
    double total = 0;
    for (int set = 0; set < SCENE_MAX_JOINT_SETS && primitive->joints[set].data; set++) {
        float indices[4], weights[4];
        scene_stream_get(&primitive->joints[set], primitive->vertices[vertex], indices);
        scene_stream_get(&primitive->weights[set], primitive->vertices[vertex], weights);
        for (int i = 0; i < 4; i++) {
            if (weights[i] <= 0)
                continue;
            const affine *joint = &joints[(size_t)indices[i]];
            sum = (affine){vec3_step(sum.x, joint->x, weights[i]), vec3_step(sum.y, joint->y, weights[i]),
                           vec3_step(sum.z, joint->z, weights[i]), vec3_step(sum.origin, joint->origin, weights[i])};
            total += weights[i];
        }
    }
    if (total == 0)
        return joints[0];
    double k = 1 / total;
    return (affine){vec3_scale(sum.x, k), vec3_scale(sum.y, k), vec3_scale(sum.z, k), vec3_scale(sum.origin, k)};
}

static affine apply_skin(const scene_pose *pose, const scene_skin *skin, const scene_primitive *primitive,
                         float *positions, float *normals, float *tangents)
{
    /* A mirrored skeleton turns triangles over, so the mirroring is left to the transform, where winding is known. */
    affine first = affine_compose(&pose->world[skin->joints[0]], &skin->inverse_binds[0]);
    affine to_world = AFFINE_IDENTITY;
    to_world.x.x = affine_determinant(&first) < 0 ? -1 : 1;
    affine from_world = to_world;
    to_world.origin = pose->world[skin->joints[0]].origin;
    from_world.origin = vec3_scale(affine_direction(&from_world, to_world.origin), -1);

    g_autofree affine *joints = g_new(affine, skin->joint_count);
    for (size_t i = 0; i < skin->joint_count; i++) {
        affine joint = affine_compose(&from_world, &pose->world[skin->joints[i]]);
        joints[i] = affine_compose(&joint, &skin->inverse_binds[i]);
    }
    for (size_t v = 0; v < primitive->vertex_count; v++) {
        affine blend = blend_joints(primitive, v, joints);
        vec3_to_floats(affine_point(&blend, vec3_from_floats(positions + 3 * v)), positions + 3 * v);
        if (normals) {
            affine turn = affine_for_normals(&blend);
            vec3_to_floats(vec3_unit(affine_direction(&turn, vec3_from_floats(normals + 3 * v))), normals + 3 * v);
        }
        if (tangents)
            vec3_to_floats(affine_direction(&blend, vec3_from_floats(tangents + 3 * v)), tangents + 3 * v);
    }
    return to_world;
}

affine scene_deform(const scene_pose *pose, int node, const scene_primitive *primitive, float *positions,
                    float *normals, float *tangents)
{
    const scene_node *owner = &pose->scene->nodes[node];
    size_t size = primitive->vertex_count * sizeof(float[3]);
    memcpy(positions, primitive->positions, size);
    if (normals)
        memset(normals, 0, size);
    if (tangents)
        memset(tangents, 0, size);
    add_stream(primitive, &primitive->normal, 1, normals);
    add_stream(primitive, &primitive->tangent, 1, tangents);
    if (primitive->sample_count)
        interpolate_samples(primitive, scene_node_time(owner, pose->playback, pose->time), positions, normals);
    for (size_t i = 0; i < primitive->target_count; i++) {
        add_stream(primitive, &primitive->targets[i].position, pose->weights[owner->first_weight + i], positions);
        add_stream(primitive, &primitive->targets[i].normal, pose->weights[owner->first_weight + i], normals);
        add_stream(primitive, &primitive->targets[i].tangent, pose->weights[owner->first_weight + i], tangents);
    }
    if (is_skinned(owner, primitive))
        return apply_skin(pose, &pose->scene->skins[owner->skin], primitive, positions, normals, tangents);
    return pose->world[node];
}
