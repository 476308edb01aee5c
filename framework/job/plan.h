/*
 * The plan of a job lists every picture that it is to make: each frame of each view of each input, in that order. A
 * picture is known by its index in that order, and the plan expands output patterns into its paths.
 */
#ifndef JOB_PLAN_H
#define JOB_PLAN_H

#include "framework/profile/keys.h"

enum { PLAN_MAX_VIEWS = 4096, PLAN_MAX_PICTURES = 10000000 };

typedef struct {
    char *name;
    profile_keys keys;
} plan_view;

typedef struct {
    GPtrArray *inputs;
    GPtrArray *paths;    /* What stands for {path}, for each input. */
    GPtrArray *variants; /* The variant of its materials, or NULL. */
    GPtrArray *found_in; /* The folder that the job names in its place, or NULL. Borrowed from the description. */
    GArray *views, *frames;
} plan;

typedef struct {
    const char *const *inputs;
    const char *frames;
    const profile_keys *keys;
    bool of_scenes; /* The inputs are scenes: a folder stands for those below it, and there may be several views. */
} plan_desc;

/* The plan needs clearing even if this fails. */
bool plan_init(plan *self, const plan_desc *desc, GError **error);
void plan_clear(plan *self);

/* Adds the scenes in and below a folder to an array that frees them. It fails if there is none. */
bool plan_list_folder(const char *folder, GPtrArray *paths, GError **error);

/* One picture, as indices into the plan's arrays. */
typedef struct {
    unsigned input, view, frame;
} plan_item;

static inline size_t plan_count(const plan *self)
{
    return (size_t)self->inputs->len * self->views->len * self->frames->len;
}

static inline plan_item plan_at(const plan *self, size_t index)
{
    size_t clip = index / self->frames->len;
    return (plan_item){(unsigned)(clip / self->views->len), (unsigned)(clip % self->views->len),
                       (unsigned)(index % self->frames->len)};
}

static inline size_t plan_index(const plan *self, plan_item item)
{
    return ((size_t)item.input * self->views->len + item.view) * self->frames->len + item.frame;
}

static inline const plan_view *plan_view_of(const plan *self, plan_item item)
{
    return &g_array_index(self->views, plan_view, item.view);
}

static inline int32_t plan_frame_of(const plan *self, plan_item item)
{
    return g_array_index(self->frames, int32_t, item.frame);
}

/* An output pattern, with its fields filled in for a picture. The caller frees the path. */
char *plan_path(const plan *self, const char *pattern, plan_item item);

/* Whether each frame has a file of its own under this name. */
bool plan_check_frames(const plan *self, const char *pattern, GError **error);

#endif
