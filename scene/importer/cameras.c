#include "scene/importer/importer.h"

#include <math.h>

/* Assimp 5.2 gives less than the first for a lens that it can't read. The second is that of 35 mm on a full frame. */
#define LEAST_FOV (2 * G_PI / 180)
#define USUAL_FOV 0.95

static double vertical_fov(importer *self, const struct aiCamera *camera)
{
    double across = camera->mHorizontalFOV,
           aspect = camera->mAspect > 0.01F && camera->mAspect < 100 ? camera->mAspect : 1;
    if (!(across > LEAST_FOV && across < G_PI)) {
        glb_warn(self, "the camera %s has no angle of view that can be read, and gets that of a 35 mm lens",
                 camera->mName.data);
        across = USUAL_FOV;
    }
    return 2 * atan(tan(across / 2) / aspect);
}

/* Each gets a node of its own, since an FBX's looks along +x. The host fits the far plane to the scene. */
void cameras_add(importer *self, float unit)
{
    for (unsigned i = 0; i < self->scene->mNumCameras; i++) {
        const struct aiCamera *camera = self->scene->mCameras[i];
        int parent = nodes_find(self, camera->mName.data);
        if (parent < 0)
            continue;
        double near = camera->mClipPlaneNear * unit;
        float half_turn = source_is(self, "*.fbx") ? (float)-G_PI_4 : 0;
        int index = glb_add(self, "cameras",
                            json_pack("{so* ss s{sf sf}}", "name", glb_text(camera->mName.data), "type", "perspective",
                                      "perspective", "yfov", MIN(vertical_fov(self, camera), 3), "znear",
                                      near > 0 && isfinite(near) ? near : 0.01));
        int node = glb_add(self, "nodes",
                           json_pack("{si so}", "camera", index, "rotation",
                                     glb_numbers((const float[]){0, sinf(half_turn), 0, cosf(half_turn)}, 4)));
        json_array_append_new(
            json_object_get(json_array_get(json_object_get(self->root, "nodes"), (size_t)parent), "children"),
            json_integer(node));
    }
}
