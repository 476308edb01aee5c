// Writes one half of a material's values, in the order of gesso_material in <gesso/scene.h>.

const float MAX_HALF = 65504.0;

// NaN becomes 0.
vec4 within_half(vec4 values)
{
    return mix(vec4(0.0), clamp(values, -MAX_HALF, MAX_HALF), equal(values, values));
}

void surface(gesso_surface s)
{
    gesso_material m = gesso_evaluate(s);
    if (!is_second_half) {
        values0 = within_half(vec4(m.base_color, m.metallic));
        values1 = within_half(vec4(m.roughness, m.normal));
        values2 = within_half(vec4(m.occlusion, m.emission));
        values3 = within_half(vec4(m.ior, m.specular, m.specular_color.rg));
    } else {
        values0 = within_half(vec4(m.specular_color.b, m.clearcoat, m.clearcoat_roughness, m.clearcoat_normal.x));
        values1 = within_half(vec4(m.clearcoat_normal.yz, m.sheen_color.rg));
        values2 = within_half(vec4(m.sheen_color.b, m.sheen_roughness, m.transmission, m.thickness));
        values3 = within_half(vec4(m.attenuation_color, m.attenuation_distance));
    }
}
