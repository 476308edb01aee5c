/* Frame lists, and the names of the files that frames go to. */
#ifndef RENDER_FRAMES_H
#define RENDER_FRAMES_H

#include "base/error.h"

enum { MAX_FRAMES = 1000000 };

/* The int32_t frames of a list such as "1-3,5,7-20:2", in its order, each once. */
GArray *frames_parse(const char *text, GError **error);

/* Those for which a file exists, in rising order. Only the last part of the pattern has the frame. */
GArray *frames_on_disk(const char *pattern, GError **error);

/* What stands for {scene}, which is this path's stem, and for {path}, {view} and {variant} unless they are NULL. */
typedef struct {
    const char *scene_path, *path, *view, *variant;
} frames_names;

/* `pattern` with the frame for each run of #, and the names. The caller frees it. */
char *frames_expand(const char *pattern, frames_names names, int32_t frame);

static inline char *frames_path(const char *pattern, const char *scene_path, int32_t frame)
{
    return frames_expand(pattern, (frames_names){scene_path}, frame);
}

#endif
