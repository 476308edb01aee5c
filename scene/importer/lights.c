/*
 * Translates Assimp's lights into glTF's, in Gesso's units. These formats have none of their own. Blender writes its
 * watts since 2.80. Other programs mean that a strength of 1 shows a white surface as white, at any distance unless the
 * light decays. Such a lamp gets the intensity that does so at the scene's origin.
 */
#include "scene/importer/importer.h"

#include <assimp/cimport.h>
#include <math.h>
#include <string.h>

/* The version of the Blender that wrote the file, or 0. Both formats name their program near their start. */
static double blender_version(const importer *self)
{
    enum { HEAD = 4096 };
    size_t size;
    const char *data = g_bytes_get_data(self->file, &size);
    g_autoptr(GRegex) regex = g_regex_new("Blender (?:\\(stable FBX IO\\) - )?(\\d+\\.\\d+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, data, (gssize)MIN(size, HEAD), 0, 0, &match, NULL))
        return 0;
    g_autofree char *number = g_match_info_fetch(match, 1);
    return g_ascii_strtod(number, NULL);
}

/* In the file's units. */
static double distance_from_origin(const struct aiNode *node)
{
    struct aiVector3D place = {0};
    for (; node->mParent; node = node->mParent)
        aiTransformVecByMatrix4(&place, &node->mTransformation);
    return aiVector3Length(&place);
}

static double intensity_of(const importer *self, const struct aiLight *light, const struct aiNode *node, float unit)
{
    double blender = blender_version(self);
    if (blender >= 2.8)
        return light->mType == aiLightSource_DIRECTIONAL ? 1 : 1 / (4 * G_PI);
    if (light->mType == aiLightSource_DIRECTIONAL)
        return G_PI;
    double distance = MAX(distance_from_origin(node), 1 / unit);
    double decay =
        light->mAttenuationConstant + (light->mAttenuationLinear + light->mAttenuationQuadratic * distance) * distance;
    return G_PI * pow(distance * unit, 2) / (decay > 0 && blender == 0 ? decay : 1);
}

static json_t *make_light(const importer *self, const struct aiLight *light, int node, float unit)
{
    const struct aiColor3D *color = &light->mColorDiffuse;
    double intensity = intensity_of(self, light, self->nodes->pdata[node], unit);
    double outer = light->mAngleOuterCone > 0 ? MIN(light->mAngleOuterCone, G_PI) / 2 : G_PI_4;
    double inner = light->mAngleInnerCone > 0 ? MIN(light->mAngleInnerCone / 2, outer) : 0;
    const char *type = light->mType == aiLightSource_DIRECTIONAL ? "directional"
                       : light->mType == aiLightSource_SPOT      ? "spot"
                                                                 : "point";
    return json_pack("{so* ss so sf s{sf sf}}", "name", glb_text(light->mName.data), "type", type, "color",
                     glb_numbers((const float[]){color->r, color->g, color->b}, 3), "intensity",
                     isfinite(intensity) ? intensity : 0, "spot", "innerConeAngle", inner, "outerConeAngle", outer);
}

/* An FBX's light shines along -y, and a Collada's along -z. */
void lights_add(importer *self, float unit)
{
    json_t *lights = json_array();
    for (unsigned i = 0; i < self->scene->mNumLights; i++) {
        const struct aiLight *light = self->scene->mLights[i];
        int node = glb_find_node(self, light->mName.data);
        if (light->mType == aiLightSource_AMBIENT)
            glb_warn(self, "the ambient light %s is not drawn; set world.color", light->mName.data);
        if (node < 0 || light->mType == aiLightSource_AMBIENT)
            continue;
        struct aiVector3D forward =
            files_scene_matches(self, "*.fbx") ? (struct aiVector3D){0, -1, 0} : (struct aiVector3D){0, 0, -1};
        nodes_add_aimed(self, node, forward,
                        json_pack("{so* s{s{si}}}", "name", glb_text(g_strconcat(light->mName.data, "_light", NULL)),
                                  "extensions", "KHR_lights_punctual", "light", (int)json_array_size(lights)));
        json_array_append_new(lights, make_light(self, light, node, unit));
    }
    json_object_set_new(self->root, "extensions", json_pack("{s{so}}", "KHR_lights_punctual", "lights", lights));
}
