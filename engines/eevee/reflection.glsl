// The resolve pass of screen-space reflections. It averages the rays that reflection_rays.glsl `found` for three by three
// pixels. As far as they are confident, their light replaces the baked reflection in `shaded`. surface.glsl says what
// `mirror`, `mirror_shape` and `mirrored` hold.

const float MAX_HALF_FLOAT = 65504.0;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 last = ivec2(gesso.size) - 1;
    vec4 shape = texelFetch(mirror_shape, pixel, 0);
    float normal_length = length(shape.xyz) + 1e-9;
    float roughness = normal_length / max(shape.w, 1e-6) - 1.0;

    // Reflections fade out over the last 0.1 of roughness. A surface smoother than about 0.04 uses only its own ray.
    float fade = shape.w > 0.0 ? clamp((reflection_roughness - roughness) * 10.0, 0.0, 1.0) : 0.0;
    float neighbour_weight = clamp(roughness * 12.0 - 0.5, 0.0, 1.0);

    vec4 sum = vec4(0.0);
    float total_weight = 1e-6;
    int i = 0;
    do {
        ivec2 offset = (ivec2(i, i / 3) + 1) % 3 - 1;  // The pixel itself comes first.
        ivec2 other = clamp(pixel + offset, ivec2(0), last);
        vec3 normal = texelFetch(mirror_shape, other, 0).xyz;
        float cosine = dot(normal, shape.xyz) / (normal_length * length(normal) + 1e-9);
        float alike = clamp(cosine * 5.0 - 4.0, 0.0, 1.0);  // None below a cosine of 0.8.
        float weight = i == 0 ? 1.0 : neighbour_weight * alike;
        sum += texelFetch(found, other, 0) * weight;
        total_weight += weight;
    } while (++i < 9 && fade > 0.0);
    sum *= fade / total_weight;

    vec3 from_screen = texelFetch(mirror, pixel, 0).rgb * sum.rgb;
    vec3 replaced = texelFetch(mirrored, pixel, 0).rgb * sum.a;
    color = texelFetch(shaded, pixel, 0);
    color.rgb = clamp(color.rgb + from_screen - replaced, 0.0, MAX_HALF_FLOAT);
}
