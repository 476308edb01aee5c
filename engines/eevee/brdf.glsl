// glTF's surface: a diffuse base and GGX, under sheen, under a clear coat. Each layer leaves the next what it doesn't
// reflect.

float largest(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}

struct lobe {
    vec3 normal;
    float facing;  // The cosine of the view.
    float roughness;
    vec3 head_on, edge_on;  // Its reflectances, with the light that is scattered more than once.
    vec3 albedo;
};

// Turquin, "Practical Multiple Scattering Compensation for Microfacet Models", 2019. A normal that turns quickly
// makes it rougher: Tokuyoshi and Kaplanyan, "Improved Geometric Specular Antialiasing", 2019.
lobe make_lobe(gesso_surface s, vec3 normal, float roughness, vec3 head_on, float edge_on)
{
    float alpha = clamp(roughness, 0.0, 1.0) * clamp(roughness, 0.0, 1.0);
    float variance = min(0.15 * (dot(s.dx.normal, s.dx.normal) + dot(s.dy.normal, s.dy.normal)), 0.05);
    lobe self;
    self.normal = gesso_unit(normal + s.to_eye * max(0.01 - dot(normal, s.to_eye), 0.0));
    self.facing = clamp(dot(self.normal, s.to_eye), 1e-3, 1.0);
    self.roughness = sqrt(sqrt(min(alpha * alpha + variance, 1.0)));
    vec2 table = albedo_table(self.facing, self.roughness).xy;
    vec3 gain = 1.0 + head_on * (1.0 / (table.x + table.y) - 1.0);
    self.head_on = head_on * gain;
    self.edge_on = edge_on * gain;
    self.albedo = self.head_on * table.x + self.edge_on * table.y;
    return self;
}

// Times the cosine. `size` is the light's angular radius.
vec3 lobe_light(lobe self, vec3 to_light, vec3 halfway, float size)
{
    float alpha = self.roughness * self.roughness, squared = min(alpha * alpha + 0.2 * size * size + 4e-6, 1.0);
    float lit = max(dot(self.normal, to_light), 0.0), aligned = dot(self.normal, halfway);
    vec3 aside = cross(self.normal, halfway);
    float spread = dot(aside, aside) + aligned * aligned * squared;
    float masking = lit * sqrt(mix(self.facing * self.facing, 1.0, squared)) + self.facing * sqrt(mix(lit * lit, 1.0, squared));
    float rest = 1.0 - clamp(dot(to_light, halfway), 0.0, 1.0), fresnel = rest * rest * rest * rest * rest;
    return mix(self.head_on, self.edge_on, fresnel) * (squared * lit / (2.0 * GESSO_PI * spread * spread * masking + 1e-20));
}

// Where a lobe's light mostly comes from: Lagarde and de Rousiers, "Moving Frostbite to PBR", 2014.
vec3 lobe_direction(lobe self, vec3 to_eye)
{
    float alpha = self.roughness * self.roughness;
    return gesso_unit(mix(self.normal, reflect(-to_eye, self.normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
}

// Times the cosine. Conty Estevez and Kulla's distribution, 2017, with Neubelt and Pettineo's visibility, 2013.
float sheen_light(lobe base, float roughness, vec3 to_light, vec3 halfway)
{
    float inverse = 1.0 / max(roughness * roughness, 0.01), lit = max(dot(base.normal, to_light), 0.0), aligned = dot(base.normal, halfway);
    float density = (2.0 + inverse) * pow(max(1.0 - aligned * aligned, 1e-9), 0.5 * inverse) / (2.0 * GESSO_PI);
    return density * lit / (4.0 * (lit + base.facing - lit * base.facing));
}

struct layers {
    vec3 diffuse, transmitted, sheen;
    lobe base, coat;
    float sheen_roughness, sheen_albedo;
    float uncoated;  // What the coat leaves, of emission too.
};

lobe dimmed(lobe self, float factor)
{
    self.head_on *= factor;
    self.edge_on *= factor;
    self.albedo *= factor;
    return self;
}

layers make_layers(gesso_surface s, gesso_material m)
{
    layers self;
    vec3 color = clamp(m.base_color, 0.0, 1.0);
    float metallic = clamp(m.metallic, 0.0, 1.0), specular = clamp(m.specular, 0.0, 1.0), step = (m.ior - 1.0) / (abs(m.ior) + 1.0);
    vec3 dielectric = clamp(step * step * m.specular_color, 0.0, 1.0) * specular;
    self.base = make_lobe(s, m.normal, m.roughness, mix(dielectric, color, metallic), mix(specular, 1.0, metallic));
    vec2 table = albedo_table(self.base.facing, self.base.roughness).xy;
    float strongest = largest(dielectric), reflected = (strongest * table.x + specular * table.y) * (1.0 + strongest * (1.0 / (table.x + table.y) - 1.0));

    self.uncoated = 1.0;
#if GESSO_MATERIAL_CLEARCOAT
    self.coat = dimmed(make_lobe(s, m.clearcoat_normal, m.clearcoat_roughness, vec3(0.04), 1.0), clamp(m.clearcoat, 0.0, 1.0));
    self.uncoated -= self.coat.albedo.x;
#endif
    float left = self.uncoated;
#if GESSO_MATERIAL_SHEEN
    self.sheen = clamp(m.sheen_color, 0.0, 1.0) * left;
    self.sheen_roughness = clamp(m.sheen_roughness, 0.0, 1.0);
    self.sheen_albedo = albedo_table(self.base.facing, self.sheen_roughness).z;
    left -= largest(self.sheen) * self.sheen_albedo;
#endif
    self.base = dimmed(self.base, left);

    // glTF weighs the diffuse base by the Fresnel term of the half vector, which is near its value head on. That alone
    // would let a pale surface reflect more than it gets.
    float unreflected = max(1.0 - reflected, 0.0), transmission = clamp(m.transmission, 0.0, 1.0);
    self.diffuse = color * (left * (1.0 - metallic) * (1.0 - transmission) * min(1.0 - strongest, unreflected / (largest(color) + 1e-6)));
    self.transmitted = color * (left * (1.0 - metallic) * transmission * unreflected);
    return self;
}

// Of an irradiance of 1.
vec3 layers_light(layers self, vec3 to_eye, vec3 to_light, float size)
{
    vec3 halfway = (to_eye + to_light) * inversesqrt(dot(to_eye + to_light, to_eye + to_light) + 1e-12);
    vec3 sum = self.diffuse * (max(dot(self.base.normal, to_light), 0.0) / GESSO_PI) + lobe_light(self.base, to_light, halfway, size);
#if GESSO_MATERIAL_CLEARCOAT
    sum += lobe_light(self.coat, to_light, halfway, size);
#endif
#if GESSO_MATERIAL_SHEEN
    sum += self.sheen * sheen_light(self.base, self.sheen_roughness, to_light, halfway);
#endif
    return sum;
}
