/* The camera of each frame: the scene's, one that the profile places, or one that frames the objects. */
#ifndef PREPARE_CAMERA_H
#define PREPARE_CAMERA_H

#include "drw/canvas.h"
#include "framework/prepare/prepared.h"

/* What is costly to find and the same for all frames. Start with zeros. */
typedef struct {
    bool has_subject;
    box subject;
    double fitted_aspect; /* For which the rest holds. */
    vec3 position;
    double half_size[2];
} camera_memo;

/* For a prepared scene that is posed inside `bounds`. The window is that of the whole frame. `frames` count from time
 * 0. */
bool camera_shoot(const prepared_scene *prepared, const profile_keys *given, camera_memo *memo, double frames,
                  const box *bounds, drw_shot *shot, GError **error);

#endif
