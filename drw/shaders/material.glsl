// The interface of a material's generated code. Its surface part defines gesso_evaluate, and a macro of 1 or 0 for each
// feature. Its opacity part defines gesso_opacity.

struct gesso_material {
    vec3 base_color;
    float metallic;
    float roughness;
    vec3 normal;
    float occlusion;
    vec3 emission;
    float ior;
    float specular;
    vec3 specular_color;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    float thickness;  // In metres.
    vec3 attenuation_color;
    float attenuation_distance;
};

gesso_material gesso_evaluate(gesso_surface s);
float gesso_opacity(gesso_surface s);

// One of the material's numbers. They are in a buffer, so that materials with equal code share a program.
vec4 gesso_value(gesso_surface s, int index)
{
    return uintBitsToFloat(gesso_fetch(gesso_instances, s.gesso_values + index));
}
