// Marches one ray of each pixel's lobe through the prepass: McGuire and Mara, "Efficient GPU Screen-Space Ray Tracing",
// 2014. Three by three pixels share out the lobe. It writes the light that it finds, and how sure it is.

// A pixel, and what is linear along a ray on the screen: the depth or its inverse.
vec3 on_screen(vec3 view)
{
    return vec3((view.xy / gesso_spread(-view.z) - gesso.lens.zw) / gesso.lens.xy, gesso.perspective > 0.0 ? -1.0 / view.z : -view.z);
}

float depth_of(vec3 place)
{
    return gesso.perspective > 0.0 ? 1.0 / place.z : place.z;
}

vec3 ray_direction(vec3 normal, vec3 incoming, float roughness, float phase)
{
    float along = 0.85 * phase / 9.0, tilt = roughness * roughness * sqrt(along / (1.0 - along));
    vec3 across = normalize(cross(normal, incoming) + vec3(1e-4, 0.0, 0.0));
    vec3 facet = normal + tilt * (across * cos(2.399963 * phase) + cross(normal, across) * sin(2.399963 * phase));
    vec3 ray = reflect(incoming, normalize(facet));
    return ray + normal * max(0.03 - dot(ray, normal), 0.0);
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 shape = texelFetch(mirror_shape, pixel, 0);
    float depth = texelFetch(prepass, pixel, 0).x, size = length(shape.xyz) + 1e-9, roughness = max(size / max(shape.w, 1e-6) - 1.0, 0.0);
    bool wanted = shape.w > 0.0 && roughness < reflection_roughness && depth < GESSO_FAR;
    float phase = float((pixel.x % 3 + pixel.y % 3 * 3) * 4 % 9) + fract(float(gesso.round) * 0.618034 + 0.5);
    float pixel_size = gesso_spread(depth) / gesso.pixels_per_unit;

    vec3 normal = mat3(gesso.view_from_render) * shape.xyz / size, from = gesso_view_position(gl_FragCoord.xy, depth);
    vec3 ray = ray_direction(normal, gesso.perspective > 0.0 ? normalize(from) : vec3(0.0, 0.0, -1.0), roughness, phase);
    from += normal * (1.5 * pixel_size);
    float reach = min(8.0 * gesso.region.w * pixel_size, ray.z > 0.0 ? 0.9 * depth / ray.z : GESSO_FAR);
    vec3 start = on_screen(from), whole = on_screen(from + ray * reach) - start;
    vec2 room = mix(gesso.size - 0.5 - start.xy, start.xy - 0.5, lessThan(whole.xy, vec2(0.0))) / (abs(whole.xy) + 1e-3);
    whole *= clamp(min(room.x, room.y), 0.0, 1.0);

    // Steps grow until one ends behind a surface, and then they halve, all in one loop.
    float steps = float(reflection_steps) * clamp(0.2 / (roughness + 1e-3), 0.5, 5.0);
    float near = 0.0, far = 2.0, lead = 0.0, left = roughness < 0.2 ? 5.0 : 3.0;
    float i = fract(phase * 0.618034) * min(roughness * 8.0, 1.0) + 1.0;
    do {
        float t = far > 1.0 ? min(i * i / (steps * steps), 1.0) : 0.5 * (near + far);
        vec3 place = start + whole * t;
        float seen = texelFetch(prepass, ivec2(clamp(place.xy, vec2(0.0), gesso.size - 1.0)), 0).x, behind = depth_of(place) - seen;
        float thickness = 0.15 * gesso.region.w * pixel_size + abs(depth_of(place) - depth_of(start + whole * near));
        bool hit = behind > 0.0 && (far <= 1.0 || behind < thickness);
        left -= far > 1.0 ? 0.0 : 1.0;
        near = hit ? near : t;
        far = hit ? t : far;
        lead = hit ? behind : lead;
    } while (wanted && (far > 1.0 ? ++i < steps + 1.0 : left > 0.0));

    vec2 found = start.xy + whole.xy * far, border = min(found, gesso.size - found) / gesso.region.w;
    // A ray that went behind an outline takes the colour inside it, which anti-aliasing has not mixed.
    vec2 inwards = whole.xy * (clamp(0.25 * lead / pixel_size, 0.0, 2.0) / (length(whole.xy) + 1e-6));
    ivec2 texel = ivec2(clamp(found + inwards, vec2(0.0), gesso.size - 1.0));
    vec4 light = texelFetch(shaded, texel, 0);
    float sure = clamp(2.0 - lead / (0.05 * gesso.region.w * pixel_size), 0.0, 1.0) * clamp(25.0 * min(border.x, border.y), 0.0, 1.0);
    sure *= step(3.0, length(found - gl_FragCoord.xy));
    color = wanted && far <= 1.0 ? vec4(min(light.rgb, 1.5 / (roughness + 1e-4)), light.a) * sure : vec4(0.0);
}
