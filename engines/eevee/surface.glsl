// Lights a material. Besides the colour it writes what reflection.glsl needs to exchange one lobe's probe for the screen.
// Where many lights reach one place, it runs in several passes that add up. All but the first add only direct light.

#if GESSO_MATERIAL_UNLIT

void surface(gesso_surface s)
{
    if (first_light == 0)
        color = vec4(clamp(gesso_evaluate(s).emission, 0.0, 65504.0), 1.0);
}

#else

int list_word(int index)
{
    return int(texelFetch(light_lists, ivec2(index & 1023, index >> 10), 0).x);
}

// As light_at in lights.c, with the surface and the shadow.
vec3 one_light(int light, gesso_surface s, layers material, vec3 point)
{
    vec4 position = light_field(light, 0), power = light_field(light, 1), direction = light_field(light, 2), cone = light_field(light, 3);
    bool is_sun = has_suns && (!has_lamps || direction.w == 0.0);
    vec3 away = is_sun ? direction.xyz : point - position.xyz;
    float squared = is_sun ? 1.0 : max(dot(away, away), 1e-12), faded = squared * position.w, inverse = inversesqrt(squared);
    float spot = clamp(dot(away, direction.xyz) * inverse * cone.x + cone.y, 0.0, 1.0);
    float strength = is_sun ? 1.0 : max(1.0 - faded * faded, 0.0) * spot * spot / max(squared, power.w * power.w);
    strength *= clamp(1.0 - 20.0 * inverse * dot(s.normal, away), 0.0, 1.0);  // No normal map turns a back to the light.
    if (has_shadows) {
        receiver r;
        float curved = 12.0 * distance(s.normal, s.face_normal) + 8.0 * (length(s.dx.normal) + length(s.dy.normal));
        float bias = 0.04 + min(curved, 1.5);
        if (is_sun)
            r = under_sun(light, direction.xyz, cone.z, power.w, point, s.normal, bias);
        else
            r = under_lamp(light, direction.xyz, cone.z, cone.w, power.w, away, s.normal, bias);
        float lit = hard_shadow(r, cone.z);
        r.widest = strength > 0.0 ? r.widest : 0.0;
        strength *= cone.z == 0.0 ? 1.0 : has_soft_shadows ? soft_shadow(r, cone.z, lit) : lit;
    }
    return power.rgb * strength * layers_light(material, s.to_eye, -away * inverse, power.w * inverse);
}

vec3 direct_light(gesso_surface s, layers material, vec3 point)
{
    vec3 sum = vec3(0.0), cell = clamp(floor((point - list_origin) * list_scale.xyz), 0.0, list_scale.w - 1.0);
    if (!has_suns && !has_lamps)
        return sum;
    int at = has_lamps ? list_word(int((cell.z * list_scale.w + cell.y) * list_scale.w + cell.x)) : -1;
    int last = at + min(has_lamps ? list_word(at) : textureSize(lights, 0).y, first_light + lights_per_pass);
    at += first_light;
    do {
        at++;
        vec3 light = one_light(has_lamps ? list_word(min(at, last)) : at, s, material, point);
        sum += at <= last ? light : vec3(0.0);
    } while (at < last);
    return sum;
}

// Within what a half can hold. NaN becomes 0.
vec3 finite_light(vec3 light)
{
    return mix(vec3(0.0), min(light, 65504.0), greaterThan(light, vec3(0.0)));
}

// What surrounds a point.
struct surroundings {
    vec3 point;
    vec4 grid;
    int probe;
    float open;  // After the occlusion of the screen and the material.
};

// The grid has the mean of the occlusion nearby, so the screen only shares that out.
vec3 occluded(surroundings around, vec3 bounced, float sky, vec3 world, float open)
{
    return max(bounced * (0.6 + 0.4 * open) + world * min(sky * open / mix(1.0, sky, 0.6), open), 0.0);
}

vec3 reflected_light(surroundings around, lobe self, vec3 to_eye)
{
    vec3 direction = lobe_direction(self, to_eye);
    vec4 local = around.grid;
    if (probe_count > 0)
        local = around.probe < 0 ? local : probe_light(max(around.probe, 0), around.point, direction, self.roughness);
    float open = mix(around.open, 1.0, self.facing * (1.0 - self.roughness) * around.open);
    return self.albedo * occluded(around, local.rgb, local.a, world_light(direction, self.roughness), open);
}

#if GESSO_MATERIAL_TRANSMISSION
// What the screen shows where the ray leaves the volume, and the world where it shows nothing.
vec3 refracted_light(gesso_surface s, gesso_material m, lobe base)
{
    float ior = max(m.ior, 1.0), thickness = max(m.thickness, 0.0) * s.scale;
    vec3 inside = refract(-s.to_eye, base.normal, 1.0 / ior);
    vec3 exit = (gesso.view_from_render * vec4(s.position + inside * thickness, 1.0)).xyz;
    vec2 pixel = thickness > 0.0 ? (exit.xy / gesso_spread(max(-exit.z, 0.1 * s.depth)) - gesso.lens.zw) / gesso.lens.xy : s.pixel;
    float roughness = clamp(m.roughness, 0.0, 1.0) * sqrt(min(2.0 * ior - 2.0, 1.0));
    float radius = 0.12 * gesso.region.w * roughness * roughness;
    vec2 aside = vec2(0.7 * radius, 0.0);
    vec4 seen = vec4(0.0);
    int i = 0;
    do {
        seen += textureLod(behind, (pixel + aside) / gesso.size, log2(max(radius, 1.0))) / 6.0;
        aside = mat2(0.5, 0.866025, -0.866025, 0.5) * aside;
    } while (++i < 6);
    vec3 light = seen.rgb + max(1.0 - seen.a, 0.0) * world_light(thickness > 0.0 ? inside : -s.to_eye, roughness);
    return light * pow(clamp(m.attenuation_color, 1e-6, 1.0), vec3(thickness / max(m.attenuation_distance, 1e-9)));
}
#endif

void surface(gesso_surface s)
{
    gesso_material m = gesso_evaluate(s);
    layers material = make_layers(s, m);
    vec3 point = s.position + eye;
    vec3 direct = direct_light(s, material, point);
    if (first_light > 0) {
        color.rgb = finite_light(direct);
        return;
    }
    surroundings around = surroundings(point, grid_at(point, s.normal, s.to_eye + 0.1 * s.face_normal), find_probe(point, s.face_normal, s.object),
                                       min(openness(s, 4.5), clamp(m.occlusion, 0.0, 1.0)));

    vec3 matte = material.diffuse;
#if GESSO_MATERIAL_SHEEN
    matte += material.sheen * material.sheen_albedo;
#endif
    lobe glossy = material.base;
    vec3 gloss = reflected_light(around, glossy, s.to_eye);
    vec3 sum = max(m.emission, 0.0) * material.uncoated + direct + gloss +
               matte * occluded(around, around.grid.rgb, around.grid.a, world_irradiance(glossy.normal), around.open);
#if GESSO_MATERIAL_CLEARCOAT
    vec3 coat = reflected_light(around, material.coat, s.to_eye);
    sum += coat;
    if (m.clearcoat > 0.5 && m.metallic < 0.5) {
        glossy = material.coat;
        gloss = coat;
    }
#endif
#if GESSO_MATERIAL_TRANSMISSION
    sum += material.transmitted * refracted_light(s, m, material.base);
#endif
    color = vec4(finite_light(sum), 1.0);

    // Rays start from the prepass, so only the surface there can have them.
    if (reflections) {
        float apart = abs(texelFetch(prepass, ivec2(gl_FragCoord.xy), 0).x - s.depth) * gesso.pixels_per_unit / gesso_spread(s.depth);
        bool central = apart * dot(s.face_normal, s.to_eye) < 2.0 && glossy.roughness <= 1.0;
        mirror = central ? vec4(glossy.albedo, 0.0) : vec4(0.0);
        mirror_shape = central ? vec4(glossy.normal * (glossy.roughness + 1.0), 1.0) : vec4(0.0);
        mirrored = central ? vec4(min(gloss, 65504.0), 0.0) : vec4(0.0);
    }
}

#endif
