#include "framework/importer/importer.h"

#include <math.h>

/* What Assimp 5.2 reports for an FBX camera that has only a focal length, and that of 35 mm on a full frame. */
#define UNSTATED_FOV (G_PI / 180)
#define USUAL_FOV 0.95

/* Assimp turns Collada's vertical angle into a horizontal one by multiplying it with the aspect. */
static double vertical_fov(importer *self, const struct aiCamera *camera)
{
    double across = camera->mHorizontalFOV,
           aspect = camera->mAspect > 0.01F && camera->mAspect < 100 ? camera->mAspect : 1;
    if (fabs(across - UNSTATED_FOV) < 1e-6 || !(across > 0 && across < G_PI)) {
        glb_warn(self, "the camera %s states no angle of view, and gets that of a 35 mm lens", camera->mName.data);
        across = USUAL_FOV;
    }
    return self->has_only_vertical_fovs ? across / aspect : 2 * atan(tan(across / 2) / aspect);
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
