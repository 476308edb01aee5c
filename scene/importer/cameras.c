/* Translates Assimp's cameras into glTF's perspective cameras. */
#include "scene/importer/importer.h"

#include <math.h>

#define MIN_FOV (2 * G_PI / 180) /* Assimp 5.2 gives less than this for a lens that it can't read. */
#define DEFAULT_FOV 0.95         /* Horizontal, in radians: a 35 mm lens on a full frame. */
#define MAX_VERTICAL_FOV 3       /* In radians. It must stay below pi. */
#define DEFAULT_NEAR 0.01        /* In metres. */

static double vertical_fov(importer *self, const struct aiCamera *camera)
{
    double across = camera->mHorizontalFOV;
    double aspect = camera->mAspect > 0.01F && camera->mAspect < 100 ? camera->mAspect : 1;
    if (!(across > MIN_FOV && across < G_PI)) {
        glb_warn(self, "the camera %s has no angle of view that can be read, and gets that of a 35 mm lens",
                 camera->mName.data);
        across = DEFAULT_FOV;
    }
    return 2 * atan(tan(across / 2) / aspect);
}

/* Each camera gets a child node, to turn an FBX's from +x to glTF's -z. libgesso fits the far plane to the scene. */
void cameras_add(importer *self, float unit)
{
    for (unsigned i = 0; i < self->scene->mNumCameras; i++) {
        const struct aiCamera *camera = self->scene->mCameras[i];
        int parent = glb_find_node(self, camera->mName.data);
        if (parent < 0)
            continue;
        double near = camera->mClipPlaneNear * unit;
        float half_angle = files_scene_matches(self, "*.fbx") ? (float)-G_PI_4 : 0;
        int index = glb_add(self, "cameras",
                            json_pack("{so* ss s{sf sf}}", "name", glb_text(camera->mName.data), "type", "perspective",
                                      "perspective", "yfov", MIN(vertical_fov(self, camera), MAX_VERTICAL_FOV), "znear",
                                      near > 0 && isfinite(near) ? near : DEFAULT_NEAR));
        int node = glb_add(self, "nodes",
                           json_pack("{si so}", "camera", index, "rotation",
                                     glb_numbers((const float[]){0, sinf(half_angle), 0, cosf(half_angle)}, 4)));
        json_array_append_new(
            json_object_get(json_array_get(json_object_get(self->root, "nodes"), (size_t)parent), "children"),
            json_integer(node));
    }
}
