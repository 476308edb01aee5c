#include "scene/pointers.h"

#include "scene/builder.h"
#include "scene/pose.h"

#include <string.h>

typedef struct {
    scene_timeline timeline;
    scene *owner;
} pointer_timeline;

static void apply(scene *state, const scene_pointer *pointer, double time)
{
    double values[4];
    size_t index = (size_t)pointer->channel.node, count = pointer->channel.values.width;
    scene_channel_evaluate(&pointer->channel, time, values, count);
    switch (pointer->target) {
    case POINTER_VISIBILITY:
        state->nodes[index].is_invisible = values[0] == 0;
        break;
    case POINTER_FIELD_OF_VIEW:
        state->cameras[index].half_height = tan(CLAMP(values[0], 1e-6, G_PI - 1e-6) / 2);
        break;
    case POINTER_CAMERA:
        G_STRUCT_MEMBER(double, &state->cameras[index], pointer->offset) = MAX(fabs(values[0]), 1e-9);
        break;
    default:
        memcpy(G_STRUCT_MEMBER_P(pointer->target == POINTER_LIGHT ? (void *)&state->lights[index]
                                                                  : (void *)&state->materials[index],
                                 pointer->offset),
               values, count * sizeof *values);
    }
}

static scene *state_at(scene_timeline *timeline, const GArray *clips, double time, GError **error)
{
    scene *owner = ((pointer_timeline *)timeline)->owner;
    g_autoptr(scene) state = scene_new_copy(owner);
    for (unsigned i = 0; i < clips->len; i++) {
        const scene_animation *clip = &owner->animations[g_array_index(clips, int, i)];
        for (size_t n = 0; n < clip->pointer_count; n++)
            apply(state, &clip->pointers[n], time);
    }
    return scene_finish(state, error) ? g_steal_pointer(&state) : NULL;
}

static void free_timeline(scene_timeline *timeline)
{
    g_free(timeline);
}

void scene_follow_pointers(scene *self)
{
    for (size_t i = 0; i < self->animation_count; i++)
        self->is_streamed |= self->animations[i].pointer_count > 0;
    if (self->is_streamed)
        self->timeline = g_memdup2(&(pointer_timeline){{state_at, free_timeline}, self}, sizeof(pointer_timeline));
}
