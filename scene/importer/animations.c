/*
 * Translates Assimp's animations into glTF's. Each node's position, rotation and scale keys, and each mesh's morph
 * weights, become a channel.
 */
#include "scene/importer/importer.h"

#include <assimp/cimport.h>
#include <math.h>
#include <string.h>

#define DEFAULT_TICKS_PER_SECOND 25

typedef struct {
    importer *importer;
    json_t *channels, *samplers;
    double ticks_per_second;
    GArray *times, *values; /* Of the channel that is being built. */
} builder;

/* A key that is out of order or not finite is left out. */
static void add_key(const builder *self, double ticks, const float *values, unsigned count)
{
    float time = (float)(ticks / self->ticks_per_second);
    float sum = time;
    for (unsigned i = 0; i < count; i++)
        sum += values[i];
    if (!isfinite(sum) || (self->times->len && time < g_array_index(self->times, float, self->times->len - 1)))
        return;
    g_array_append_val(self->times, time);
    g_array_append_vals(self->values, values, count);
}

static void end_channel(const builder *self, int node, const char *path, int width)
{
    if (self->times->len) {
        json_array_append_new(self->channels,
                              json_pack("{si s{si ss}}", "sampler", (int)json_array_size(self->samplers), "target",
                                        "node", node, "path", path));
        int times = glb_floats(self->importer, (const float *)(void *)self->times->data, self->times->len, 1);
        int values = glb_floats(self->importer, (const float *)(void *)self->values->data,
                                self->values->len / (unsigned)width, width);
        json_array_append_new(self->samplers, json_pack("{si si ss}", "input", times, "output", values, "interpolation",
                                                        self->importer->has_only_steps ? "STEP" : "LINEAR"));
    }
    g_array_set_size(self->times, 0);
    g_array_set_size(self->values, 0);
}

/* glTF can't animate a node that has a matrix, so the matrix becomes a translation, a rotation and a scale. */
static void decompose_matrix(const importer *self, int index)
{
    json_t *json = json_array_get(json_object_get(self->root, "nodes"), (size_t)index);
    struct aiVector3D scale, position;
    struct aiQuaternion rotation;
    aiDecomposeMatrix(&((const struct aiNode *)self->nodes->pdata[index])->mTransformation, &scale, &rotation,
                      &position);
    json_object_del(json, "matrix");
    json_object_update_new(
        json, json_pack("{so so so}", "translation", glb_numbers(&position.x, 3), "scale", glb_numbers(&scale.x, 3),
                        "rotation", glb_numbers((const float[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4)));
}

static void add_motion(const builder *self, const struct aiNodeAnim *keys)
{
    int node = glb_find_node(self->importer, keys->mNodeName.data);
    if (node <= 0)
        return;
    decompose_matrix(self->importer, node);
    for (unsigned i = 0; i < keys->mNumPositionKeys; i++)
        add_key(self, keys->mPositionKeys[i].mTime, &keys->mPositionKeys[i].mValue.x, 3);
    end_channel(self, node, "translation", 3);
    for (unsigned i = 0; i < keys->mNumRotationKeys; i++) {
        struct aiQuaternion rotation = keys->mRotationKeys[i].mValue;
        add_key(self, keys->mRotationKeys[i].mTime, (const float[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
    }
    end_channel(self, node, "rotation", 4);
    for (unsigned i = 0; i < keys->mNumScalingKeys; i++)
        add_key(self, keys->mScalingKeys[i].mTime, &keys->mScalingKeys[i].mValue.x, 3);
    end_channel(self, node, "scale", 3);
}

/* For an FBX, Assimp adds a star and a number to the node's name. */
static void add_morphing(const builder *self, const struct aiMeshMorphAnim *keys)
{
    const char *name = keys->mName.data;
    const char *star = strrchr(name, '*');
    int index = glb_find_node(self->importer, star ? g_strndup(name, (size_t)(star - name)) : name);
    const struct aiNode *node = index < 0 ? NULL : self->importer->nodes->pdata[index];
    unsigned count = 0;
    for (unsigned i = 0; node && i < node->mNumMeshes; i++)
        count = MAX(count, self->importer->scene->mMeshes[node->mMeshes[i]]->mNumAnimMeshes);
    for (const struct aiMeshMorphKey *key = keys->mKeys; count && key < keys->mKeys + keys->mNumKeys; key++) {
        g_autofree float *weights = g_new0(float, count);
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
            if (key->mValues[i] < count)
                weights[key->mValues[i]] = (float)key->mWeights[i];
        add_key(self, key->mTime, weights, count);
    }
    end_channel(self, index, "weights", 1);
}

void animations_add(importer *self)
{
    for (unsigned i = 0; i < self->scene->mNumAnimations; i++) {
        const struct aiAnimation *each = self->scene->mAnimations[i];
        builder made = {
            .importer = self,
            .channels = json_array(),
            .samplers = json_array(),
            .ticks_per_second = each->mTicksPerSecond > 0 ? each->mTicksPerSecond : DEFAULT_TICKS_PER_SECOND,
            .times = g_array_new(false, false, sizeof(float)),
            .values = g_array_new(false, false, sizeof(float)),
        };
        for (unsigned n = 0; n < each->mNumChannels; n++)
            add_motion(&made, each->mChannels[n]);
        for (unsigned n = 0; n < each->mNumMorphMeshChannels; n++)
            add_morphing(&made, each->mMorphMeshChannels[n]);
        glb_add(self, "animations",
                json_pack("{so* so so}", "name", glb_text(each->mName.data), "channels", made.channels, "samplers",
                          made.samplers));
    }
}
