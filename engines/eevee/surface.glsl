// Eevee's forward shading. It adds up a material's emission, the direct light of the lights listed for its place, the
// baked light of ambient.glsl, and refraction from the screen. Where many lights reach one place it runs in several passes
// that add up. Those with a `first_light` above zero add only direct light.
//
// Three more outputs describe one glossy lobe, for reflection.glsl to replace its baked light by the screen's:
//   mirror        the lobe's albedo
//   mirror_shape  its normal times 1 plus its roughness, and then 1
//   mirrored      the baked light that it has reflected into `color`

const float MAX_HALF_FLOAT = 65504.0;

#if GESSO_MATERIAL_UNLIT

void surface(gesso_surface s)
{
    if (first_light == 0)
        color = vec4(clamp(gesso_evaluate(s).emission, 0.0, MAX_HALF_FLOAT), 1.0);
}

#else

// Direct light --------------------------------------------------------------------------------------------------------

// In texels. A curved mesh departs from the plane of its shading normal, so it needs more. The numbers are empirical.
float shadow_bias(gesso_surface s)
{
    const float flat_bias = 0.04;
    const float max_curvature_bias = 1.5;
    float faceting = 12.0 * distance(s.normal, s.face_normal);
    float turn_per_pixel = 8.0 * (length(s.dx.normal) + length(s.dy.normal));
    return flat_bias + min(faceting + turn_per_pixel, max_curvature_bias);
}

// What a surface reflects of one light. The falloff is that of KHR_lights_punctual, and must match light_at in lights.c.
vec3 one_light(int light, gesso_surface s, layers material, vec3 point)
{
    vec4 position = light_field(light, LIGHT_POSITION);
    vec4 power = light_field(light, LIGHT_COLOR);
    vec4 direction = light_field(light, LIGHT_DIRECTION);
    vec4 cone = light_field(light, LIGHT_CONE);
    float radius = power.w;
    float tile_side = cone.z;  // Zero if it casts no shadow.
    bool is_sun = has_suns && (!has_lamps || direction.w == 0.0);

    vec3 from_light = is_sun ? direction.xyz : point - position.xyz;
    float distance_squared = is_sun ? 1.0 : max(dot(from_light, from_light), 1e-12);
    float inverse_distance = inversesqrt(distance_squared);
    float range_used = distance_squared * position.w;
    float window = max(1.0 - range_used * range_used, 0.0);
    float spot = clamp(dot(from_light, direction.xyz) * inverse_distance * cone.x + cone.y, 0.0, 1.0);
    float strength = is_sun ? 1.0 : window * spot * spot / max(distance_squared, radius * radius);

    // A normal map must not light the mesh's far side, so light fades out within a cosine of 1/20 behind it.
    strength *= clamp(1.0 - 20.0 * inverse_distance * dot(s.normal, from_light), 0.0, 1.0);

    if (has_shadows) {
        float bias = shadow_bias(s);
        receiver r;
        if (is_sun)
            r = sun_receiver(light, direction.xyz, tile_side, radius, point, s.normal, bias);
        else
            r = lamp_receiver(light, direction.xyz, tile_side, cone.w, radius, from_light, s.normal, bias);
        float hard = hard_shadow(r, tile_side);
        r.max_penumbra = strength > 0.0 ? r.max_penumbra : 0.0;  // Ends the soft shadow's loops where it is dark anyway.
        strength *= tile_side == 0.0 ? 1.0 : has_soft_shadows ? soft_shadow(r, tile_side, hard) : hard;
    }
    return power.rgb * strength * layers_value(material, s.to_eye, -from_light * inverse_distance, radius * inverse_distance);
}

// `light_lists` is an array in rows of 1024. It starts with the index of each cell's list. A list is its length, and
// then its lights.
int list_word(int index)
{
    return int(texelFetch(light_lists, ivec2(index & 1023, index >> 10), 0).x);
}

// This pass's part of the lights that reach the point's cell. With suns alone there are no lists, and all lights count.
vec3 direct_light(gesso_surface s, layers material, vec3 point)
{
    vec3 sum = vec3(0.0);
    if (!has_suns && !has_lamps)
        return sum;
    float cells_across = list_scale.w;
    vec3 cell = clamp(floor((point - list_origin) * list_scale.xyz), 0.0, cells_across - 1.0);
    int list = has_lamps ? list_word(int((cell.z * cells_across + cell.y) * cells_across + cell.x)) : -1;
    int count = has_lamps ? list_word(list) : textureSize(lights, 0).y;
    int last = list + min(count, first_light + lights_per_pass);
    int entry = list + first_light;
    do {
        entry++;
        vec3 light = one_light(has_lamps ? list_word(min(entry, last)) : entry, s, material, point);
        sum += entry <= last ? light : vec3(0.0);  // The loop runs once even for an empty list.
    } while (entry < last);
    return sum;
}

// Indirect light ------------------------------------------------------------------------------------------------------

const float OCCLUSION_STOPS = 4.5;  // Empirical.

// Where a surface's baked light comes from.
struct ambient_sources {
    vec3 point;
    vec4 grid;         // From grid_at.
    int probe;         // From find_probe.
    float visibility;  // What the screen's and the material's ambient occlusion leave.
};

// Adds the world's light to a value from the grid or a probe. That already has the mean of the occlusion nearby, so
// `visibility` counts only in part. The weights are empirical.
vec3 occluded_light(vec4 baked, vec3 world, float visibility)
{
    float sky = baked.a;
    float bounce_visibility = 0.6 + 0.4 * visibility;
    float world_visibility = min(sky * visibility / mix(1.0, sky, 0.6), visibility);
    return max(baked.rgb * bounce_visibility + world * world_visibility, 0.0);
}

vec3 reflected_light(ambient_sources sources, lobe self, vec3 to_eye)
{
    vec3 direction = dominant_direction(self, to_eye);
    vec4 baked = sources.grid;
    if (probe_count > 0)
        baked = sources.probe < 0 ? baked : probe_radiance(max(sources.probe, 0), sources.point, direction, self.roughness);

    // Specular occlusion: a smooth surface that is seen head-on reflects the direction that is most likely open.
    float visibility = mix(sources.visibility, 1.0, self.cos_view * (1.0 - self.roughness) * sources.visibility);
    return self.albedo * occluded_light(baked, world_radiance(direction, self.roughness), visibility);
}

#if GESSO_MATERIAL_TRANSMISSION
// Averages six taps of `behind` on a hexagon, from the mipmap level that matches the radius in pixels.
vec4 blurred_screen(vec2 pixel, float radius)
{
    const mat2 sixth_of_a_turn = mat2(0.5, 0.866025, -0.866025, 0.5);
    vec2 offset = vec2(0.7 * radius, 0.0);
    vec4 sum = vec4(0.0);
    int i = 0;
    do {
        sum += textureLod(behind, (pixel + offset) / gesso.size, log2(max(radius, 1.0))) / 6.0;
        offset = sixth_of_a_turn * offset;
    } while (++i < 6);
    return sum;
}

// Screen-space refraction: what the screen shows where the ray leaves the volume, and the world where it shows nothing.
vec3 refracted_light(gesso_surface s, gesso_material m, lobe base)
{
    float ior = max(m.ior, 1.0);
    float thickness = max(m.thickness, 0.0) * s.scale;
    vec3 refracted = refract(-s.to_eye, base.normal, 1.0 / ior);
    vec3 exit = (gesso.view_from_render * vec4(s.position + refracted * thickness, 1.0)).xyz;
    float exit_depth = max(-exit.z, 0.1 * s.depth);
    vec2 pixel = thickness > 0.0 ? (exit.xy / gesso_spread(exit_depth) - gesso.lens.zw) / gesso.lens.xy : s.pixel;

    // The roughness falls to 0 as the index falls from 1.5 to 1.
    const float max_blur = 0.12;  // Of the frame's height.
    float roughness = clamp(m.roughness, 0.0, 1.0) * sqrt(min(2.0 * ior - 2.0, 1.0));
    vec4 seen = blurred_screen(pixel, max_blur * gesso.region.w * roughness * roughness);
    vec3 light = seen.rgb + max(1.0 - seen.a, 0.0) * world_radiance(thickness > 0.0 ? refracted : -s.to_eye, roughness);

    // The Beer-Lambert law, as KHR_materials_volume gives it.
    return light * pow(clamp(m.attenuation_color, 1e-6, 1.0), vec3(thickness / max(m.attenuation_distance, 1e-9)));
}
#endif

// The surface ---------------------------------------------------------------------------------------------------------

// Within what a half float can hold. NaN becomes 0.
vec3 finite_light(vec3 light)
{
    return mix(vec3(0.0), min(light, MAX_HALF_FLOAT), greaterThan(light, vec3(0.0)));
}

// Reflection rays start from the prepass's depth, so only a surface within two pixels of that can have them.
void write_reflection_outputs(gesso_surface s, lobe glossy, vec3 baked_reflection)
{
    float depth_error = abs(texelFetch(prepass, ivec2(gl_FragCoord.xy), 0).x - s.depth);
    float error_in_pixels = depth_error * gesso.pixels_per_unit / gesso_spread(s.depth);
    bool has_rays = error_in_pixels * dot(s.face_normal, s.to_eye) < 2.0 && glossy.roughness <= 1.0;  // False for NaN.
    mirror = has_rays ? vec4(glossy.albedo, 0.0) : vec4(0.0);
    mirror_shape = has_rays ? vec4(glossy.normal * (glossy.roughness + 1.0), 1.0) : vec4(0.0);
    mirrored = has_rays ? vec4(min(baked_reflection, MAX_HALF_FLOAT), 0.0) : vec4(0.0);
}

void surface(gesso_surface s)
{
    gesso_material m = gesso_evaluate(s);
    layers material = make_layers(s, m);
    vec3 point = s.position + eye;  // From the anchor, as the lights and the baked light count.
    vec3 direct = direct_light(s, material, point);
    if (first_light > 0) {
        color.rgb = finite_light(direct);
        return;
    }
    ambient_sources sources;
    sources.point = point;
    sources.grid = grid_at(point, s.normal, s.to_eye + 0.1 * s.face_normal);
    sources.probe = find_probe(point, s.face_normal, s.object);
    sources.visibility = min(ambient_visibility(s, OCCLUSION_STOPS), clamp(m.occlusion, 0.0, 1.0));

    vec3 diffuse_albedo = material.diffuse;
#if GESSO_MATERIAL_SHEEN
    diffuse_albedo += material.sheen * material.sheen_albedo;
#endif
    lobe glossy = material.base;
    vec3 reflection = reflected_light(sources, glossy, s.to_eye);
    vec3 irradiance = occluded_light(sources.grid, world_irradiance(glossy.normal), sources.visibility);
    vec3 sum = max(m.emission, 0.0) * material.coat_transmittance + direct + reflection + diffuse_albedo * irradiance;
#if GESSO_MATERIAL_CLEARCOAT
    vec3 coat_reflection = reflected_light(sources, material.coat, s.to_eye);
    sum += coat_reflection;

    // Only one lobe gets screen-space reflections. Over a dielectric, the coat's is the one that shows.
    if (m.clearcoat > 0.5 && m.metallic < 0.5) {
        glossy = material.coat;
        reflection = coat_reflection;
    }
#endif
#if GESSO_MATERIAL_TRANSMISSION
    sum += material.transmittance * refracted_light(s, m, material.base);
#endif
    color = vec4(finite_light(sum), 1.0);
    if (reflections)
        write_reflection_outputs(s, glossy, reflection);
}

#endif
