/* Lights and cameras. In UsdLux an intensity is a radiance, which `normalize` divides by the light's size. */
#include "usd/adapter/hydra.h"

#include <pxr/imaging/hd/cameraSchema.h>
#include <pxr/imaging/hd/lightSchema.h>
#include <pxr/usd/usdLux/blackbody.h>

#include <cmath>

namespace gesso_usd {
namespace {

constexpr double MOST = 1e12; /* The builder's limit. */

/* NaN becomes 0. */
double limited(double value, double most = MOST)
{
    return value > 0 ? std::min(value, most) : 0;
}

/* What turns a round light's radiance into Gesso's intensity of a point: its projected area. */
double set_round(const Light &light, double scale, gesso_light_desc &desc)
{
    double radius = light.radius * scale, length = light.length * scale;
    bool is_tube = light.type == HdPrimTypeTokens->cylinderLight;
    double area = is_tube ? 2 * M_PI * radius * length : 4 * M_PI * radius * radius;
    desc.kind = light.cone_angle <= 90 ? GESSO_SPOT : GESSO_POINT;
    desc.size = light.is_point ? 0 : limited(is_tube ? length / 2 : 2 * radius);
    if (desc.kind == GESSO_SPOT) {
        desc.cone[1] = std::max(2 * light.cone_angle, 1e-3);
        desc.cone[0] = desc.cone[1] * (1 - light.cone_softness);
    }
    return (light.is_normalized ? 1 : area) / 4; /* By Cauchy's formula, for any convex body on average. */
}

} // namespace

bool is_light(const TfToken &type)
{
    const auto &types = *HdPrimTypeTokens;
    return type == types.distantLight || type == types.sphereLight || type == types.cylinderLight ||
           type == types.diskLight || type == types.rectLight || type == types.domeLight;
}

Light read_light(const HdSceneIndexPrim &prim, const std::string &name, const Options &options)
{
    HdContainerDataSourceHandle fields = HdLightSchema::GetFromParent(prim.dataSource).GetContainer();
    auto field = [&](const char *key) {
        return HdSampledDataSource::Cast(fields ? fields->Get(TfToken(key)) : nullptr);
    };
    auto number = [&](const char *key, double fallback) { return value_or(field(key), fallback); };

    GfVec3f color = value_or(field("color"), GfVec3f(1));
    if (value_or(field("enableColorTemperature"), false))
        color = GfCompMult(color, UsdLuxBlackbodyTemperatureAsRgb(float(number("colorTemperature", 6500))));
    Light light = {prim.primType, GfVec3d(color) * number("intensity", 1) * std::exp2(number("exposure", 0))};
    light.metres_per_unit = options.metres_per_unit();
    light.radius = number("radius", 0.5);
    light.width = number("width", 1);
    light.height = number("height", 1);
    light.length = number("length", 1);
    light.angle = limited(number("angle", 0.53), 180);
    light.cone_angle = limited(number("shaping:cone:angle", 180), 180);
    light.cone_softness = limited(number("shaping:cone:softness", 0), 1);
    light.is_normalized = value_or(field("normalize"), false);
    light.is_point = value_or(field("treatAsPoint"), false);
    light.casts_shadow = value_or(field("shadow:enable"), true);
    light.dome_offset = value_or(field("domeOffset"), GfMatrix4d(1));

    SdfAssetPath texture = value_or(field("texture:file"), SdfAssetPath());
    bool is_flat = prim.primType == HdPrimTypeTokens->rectLight || prim.primType == HdPrimTypeTokens->diskLight;
    if (prim.primType == HdPrimTypeTokens->domeLight)
        light.texture = options.find_texture(texture);
    else if (!texture.GetAssetPath().empty())
        options.warn("the light " + name + " is drawn without its texture");
    if (!value_or(field("shaping:ies:file"), SdfAssetPath()).GetAssetPath().empty() ||
        (is_flat && light.cone_angle < 90))
        options.warn("the light " + name + " is drawn without its shaping");
    return light;
}

gesso_light_desc describe_light(const Light &light, const GfMatrix4d &world)
{
    double across = world.GetRow3(0).GetLength(), up = world.GetRow3(1).GetLength();
    gesso_light_desc desc = {};
    double factor = 1;
    if (light.type == HdPrimTypeTokens->distantLight) {
        desc.kind = GESSO_DIRECTIONAL;
        desc.size = light.angle;
        if (!light.is_normalized && light.angle > 0)
            factor = M_PI * std::pow(std::sin(light.angle * M_PI / 360), 2);
    } else if (light.type == HdPrimTypeTokens->rectLight) {
        desc.kind = GESSO_RECT;
        desc.dimensions[0] = limited(light.width * across);
        desc.dimensions[1] = limited(light.height * up);
    } else if (light.type == HdPrimTypeTokens->diskLight) {
        desc.kind = GESSO_DISK;
        desc.size = limited(2 * light.radius * std::sqrt(across * up));
    } else {
        factor = set_round(light, std::cbrt(std::fabs(world.GetDeterminant3())), desc);
    }
    if (desc.kind == GESSO_RECT || desc.kind == GESSO_DISK) {
        double area =
            desc.kind == GESSO_RECT ? desc.dimensions[0] * desc.dimensions[1] : M_PI * desc.size * desc.size / 4;
        factor = area == 0 ? 0 : light.is_normalized ? 1 / area : 1;
    }
    if (light.is_normalized && desc.kind != GESSO_DIRECTIONAL)
        factor *= light.metres_per_unit * light.metres_per_unit; /* The size that divides it is in the stage's units. */
    desc.intensity = limited(factor);
    for (int c = 0; c < 3; c++)
        desc.color[c] = limited(light.radiance[c]);
    desc.casts_no_shadow = !light.casts_shadow;
    return desc;
}

/* The middle column of a dome's image is +z in USD, and +x in Gesso. */
GfMatrix4d dome_transform(const Light &light, const GfMatrix4d &world)
{
    const GfMatrix4d x_to_z(0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1);
    return x_to_z * light.dome_offset * world;
}

/* Hydra has apertures and focal lengths in the stage's units. */
std::optional<gesso_camera_desc> read_camera(const HdSceneIndexPrim &prim, double metres_per_unit)
{
    HdCameraSchema schema = HdCameraSchema::GetFromParent(prim.dataSource);
    double height = value_of(schema.GetVerticalAperture()), focal_length = value_of(schema.GetFocalLength());
    double f_stop = value_of(schema.GetFStop()), focus_distance = value_of(schema.GetFocusDistance());
    GfVec2f clip = value_of(schema.GetClippingRange());
    gesso_camera_desc desc = {};
    desc.shift[0] = value_of(schema.GetHorizontalApertureOffset()) / height;
    desc.shift[1] = value_of(schema.GetVerticalApertureOffset()) / height;
    if (value_of(schema.GetProjection()) == HdCameraSchemaTokens->orthographic)
        desc.height = height * metres_per_unit;
    else
        desc.fov = std::atan2(height / 2, focal_length) * 360 / M_PI;
    if (!(height > 0 && height < MOST && desc.fov < 180 && std::fabs(desc.shift[0]) + std::fabs(desc.shift[1]) < 1e6))
        return std::nullopt;
    if (clip[0] > 0 && clip[1] > clip[0] && std::isfinite(clip[1])) {
        desc.clip[0] = clip[0] * metres_per_unit;
        desc.clip[1] = clip[1] * metres_per_unit;
    }
    desc.focus_distance = limited(focus_distance * metres_per_unit);
    desc.lens_radius = f_stop > 0 ? limited(focal_length * metres_per_unit / (2 * f_stop)) : 0;
    return desc;
}

} // namespace gesso_usd
