/* Translates Assimp's cameras into glTF's. */
#include "scene/importer/importer.h"

#include <math.h>

#define MIN_FOV (2 * G_PI / 180) /* Assimp 5.2 gives less than this for a lens that it can't read. */
#define DEFAULT_FOV 0.95         /* Horizontal, in radians: a 35 mm lens on a full frame. */
#define MAX_VERTICAL_FOV 3       /* In radians. It must stay below pi. */
#define DEFAULT_NEAR 0.01        /* In metres. */

static double aspect_of(const struct aiCamera *camera)
{
    return camera->mAspect > 0.01F && camera->mAspect < 100 ? camera->mAspect : 1;
}

static double vertical_fov(importer *self, const struct aiCamera *camera)
{
    double across = camera->mHorizontalFOV;
    if (!(across > MIN_FOV && across < G_PI)) {
        glb_warn(self, "the camera %s has no angle of view that can be read, and gets that of a 35 mm lens",
                 camera->mName.data);
        across = DEFAULT_FOV;
    }
    return 2 * atan(tan(across / 2) / aspect_of(camera));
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
        json_t *lens = camera->mOrthographicWidth > 0 && isfinite(camera->mOrthographicWidth)
                           ? json_pack("{ss s{sf sf sf}}", "type", "orthographic", "orthographic", "ymag",
                                       camera->mOrthographicWidth * unit / aspect_of(camera), "znear", 0.0, "zfar", 1e9)
                           : json_pack("{ss s{sf sf}}", "type", "perspective", "perspective", "yfov",
                                       MIN(vertical_fov(self, camera), MAX_VERTICAL_FOV), "znear",
                                       near > 0 && isfinite(near) ? near : DEFAULT_NEAR);
        json_object_set_new(lens, "name", glb_text(camera->mName.data));
        struct aiVector3D forward =
            files_scene_matches(self, "*.fbx") ? (struct aiVector3D){1, 0, 0} : (struct aiVector3D){0, 0, -1};
        nodes_add_aimed(self, parent, forward, json_pack("{si}", "camera", glb_add(self, "cameras", lens)));
    }
}
