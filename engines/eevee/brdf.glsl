// The BRDF of glTF's principled material. From the top its layers are a clear coat, sheen, GGX reflection, and a base that
// is diffuse or transmits. Each layer passes on what its albedo leaves, so the whole conserves energy. The tracer's
// bsdf.c has the same layers. Albedos come from albedo_table in ambient.glsl.

const float COAT_F0 = 0.04;          // KHR_materials_clearcoat fixes the coat's index of refraction at 1.5.
const float MIN_SHEEN_ALPHA = 0.01;  // As in albedo_table.c.
const float MIN_VIEW_COSINE = 0.01;  // A shading normal is bent towards the eye until it has this.

float largest(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}

// GGX with Schlick's Fresnel term, for one view direction.
struct lobe {
    vec3 normal;
    float cos_view;
    float roughness;
    vec3 f0;   // The reflectance at normal incidence, times the lobe's weight and its gain from multiple scattering.
    vec3 f90;  // Likewise, at grazing incidence.
    vec3 albedo;
};

// The energy that GGX loses by single scattering, over what it keeps.
float missing_energy(vec2 table)
{
    return 1.0 / (table.x + table.y) - 1.0;
}

// A normal that turns within the pixel makes a surface rougher: Tokuyoshi and Kaplanyan, "Improved Geometric Specular
// Antialiasing", 2019. The two constants are empirical.
float antialiased_roughness(gesso_surface s, float roughness)
{
    const float filter_variance = 0.15;
    const float max_variance = 0.05;
    float alpha = clamp(roughness, 0.0, 1.0) * clamp(roughness, 0.0, 1.0);
    float variance = min(filter_variance * (dot(s.dx.normal, s.dx.normal) + dot(s.dy.normal, s.dy.normal)), max_variance);
    return sqrt(sqrt(min(alpha * alpha + variance, 1.0)));
}

// The missing energy is put back after Turquin, "Practical Multiple Scattering Compensation for Microfacet Models", 2019.
lobe make_lobe(gesso_surface s, vec3 normal, float roughness, vec3 f0, float f90)
{
    lobe self;
    self.normal = gesso_unit(normal + s.to_eye * max(MIN_VIEW_COSINE - dot(normal, s.to_eye), 0.0));
    self.cos_view = clamp(dot(self.normal, s.to_eye), 1e-3, 1.0);
    self.roughness = antialiased_roughness(s, roughness);
    vec2 table = albedo_table(self.cos_view, self.roughness).xy;
    vec3 gain = 1.0 + f0 * missing_energy(table);
    self.f0 = f0 * gain;
    self.f90 = f90 * gain;
    self.albedo = self.f0 * table.x + self.f90 * table.y;
    return self;
}

lobe scaled_lobe(lobe self, float factor)
{
    self.f0 *= factor;
    self.f90 *= factor;
    self.albedo *= factor;
    return self;
}

// The lobe times the cosine, with Smith's height-correlated masking. A light's angular radius widens the lobe.
vec3 lobe_value(lobe self, vec3 to_light, vec3 halfway, float light_angle)
{
    const float min_alpha_squared = 4e-6;  // As in the tracer's ggx.h.
    float alpha = self.roughness * self.roughness;
    float alpha_squared = min(alpha * alpha + 0.2 * light_angle * light_angle + min_alpha_squared, 1.0);
    float cos_light = max(dot(self.normal, to_light), 0.0);
    float cos_half = dot(self.normal, halfway);

    // D is alpha^2 / (pi root^2). The cross product is more precise than 1 - cos^2 near the peak.
    vec3 sin_half = cross(self.normal, halfway);
    float ndf_root = dot(sin_half, sin_half) + cos_half * cos_half * alpha_squared;
    float masking_divisor = cos_light * sqrt(mix(self.cos_view * self.cos_view, 1.0, alpha_squared)) +
                            self.cos_view * sqrt(mix(cos_light * cos_light, 1.0, alpha_squared));

    float x = 1.0 - clamp(dot(to_light, halfway), 0.0, 1.0);
    vec3 fresnel = mix(self.f0, self.f90, x * x * x * x * x);
    return fresnel * (alpha_squared * cos_light / (2.0 * GESSO_PI * ndf_root * ndf_root * masking_divisor + 1e-20));
}

// Where a lobe's light mostly comes from: Lagarde and de Rousiers, "Moving Frostbite to PBR", 2014.
vec3 dominant_direction(lobe self, vec3 to_eye)
{
    float alpha = self.roughness * self.roughness;
    return gesso_unit(mix(self.normal, reflect(-to_eye, self.normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
}

// The sheen times the cosine. The distribution is from Conty Estevez and Kulla, "Production Friendly Microfacet Sheen
// BRDF", 2017, and the visibility term from Neubelt and Pettineo, 2013.
float sheen_value(lobe base, float roughness, vec3 to_light, vec3 halfway)
{
    float inverse_alpha = 1.0 / max(roughness * roughness, MIN_SHEEN_ALPHA);
    float cos_light = max(dot(base.normal, to_light), 0.0);
    float cos_half = dot(base.normal, halfway);
    float sin_half_squared = max(1.0 - cos_half * cos_half, 1e-9);
    float distribution = (2.0 + inverse_alpha) * pow(sin_half_squared, 0.5 * inverse_alpha) / (2.0 * GESSO_PI);
    return distribution * cos_light / (4.0 * (cos_light + base.cos_view - cos_light * base.cos_view));
}

// The whole BRDF for one view direction. The fields of a layer that the material lacks are not set.
struct layers {
    vec3 diffuse;
    vec3 transmittance;
    vec3 sheen;
    lobe base;
    lobe coat;
    float sheen_roughness;
    float sheen_albedo;
    float coat_transmittance;  // What the coat leaves, of emission too.
};

layers make_layers(gesso_surface s, gesso_material m)
{
    layers self;
    vec3 base_color = clamp(m.base_color, 0.0, 1.0);
    float metallic = clamp(m.metallic, 0.0, 1.0);
    float specular = clamp(m.specular, 0.0, 1.0);
    float transmission = clamp(m.transmission, 0.0, 1.0);

    // The dielectric's reflectance is that of KHR_materials_specular.
    float amplitude = (m.ior - 1.0) / (abs(m.ior) + 1.0);
    vec3 dielectric_f0 = clamp(amplitude * amplitude * m.specular_color, 0.0, 1.0) * specular;
    self.base = make_lobe(s, m.normal, m.roughness, mix(dielectric_f0, base_color, metallic), mix(specular, 1.0, metallic));
    vec2 table = albedo_table(self.base.cos_view, self.base.roughness).xy;
    float max_f0 = largest(dielectric_f0);
    float reflected = (max_f0 * table.x + specular * table.y) * (1.0 + max_f0 * missing_energy(table));

    self.coat_transmittance = 1.0;
#if GESSO_MATERIAL_CLEARCOAT
    self.coat = make_lobe(s, m.clearcoat_normal, m.clearcoat_roughness, vec3(COAT_F0), 1.0);
    self.coat = scaled_lobe(self.coat, clamp(m.clearcoat, 0.0, 1.0));
    self.coat_transmittance -= self.coat.albedo.x;
#endif
    float weight = self.coat_transmittance;  // The light that the layers so far have left.
#if GESSO_MATERIAL_SHEEN
    self.sheen = clamp(m.sheen_color, 0.0, 1.0) * weight;
    self.sheen_roughness = clamp(m.sheen_roughness, 0.0, 1.0);
    self.sheen_albedo = albedo_table(self.base.cos_view, self.sheen_roughness).z;
    weight -= largest(self.sheen) * self.sheen_albedo;
#endif
    self.base = scaled_lobe(self.base, weight);

    // glTF weighs the diffuse base by about 1 - f0. A pale surface would then gain energy, so that is limited.
    float unreflected = max(1.0 - reflected, 0.0);
    float diffuse_weight = min(1.0 - max_f0, unreflected / (largest(base_color) + 1e-6));
    self.diffuse = base_color * (weight * (1.0 - metallic) * (1.0 - transmission) * diffuse_weight);
    self.transmittance = base_color * (weight * (1.0 - metallic) * transmission * unreflected);
    return self;
}

// The BRDF times the cosine, for a light of this angular radius.
vec3 layers_value(layers self, vec3 to_eye, vec3 to_light, float light_angle)
{
    vec3 halfway = to_eye + to_light;
    halfway *= inversesqrt(dot(halfway, halfway) + 1e-12);
    float lambert = max(dot(self.base.normal, to_light), 0.0) / GESSO_PI;
    vec3 sum = self.diffuse * lambert + lobe_value(self.base, to_light, halfway, light_angle);
#if GESSO_MATERIAL_CLEARCOAT
    sum += lobe_value(self.coat, to_light, halfway, light_angle);
#endif
#if GESSO_MATERIAL_SHEEN
    sum += self.sheen * sheen_value(self.base, self.sheen_roughness, to_light, halfway);
#endif
    return sum;
}
