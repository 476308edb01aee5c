// Puts the lobe together from the rays of three by three pixels, and exchanges the probes' light for it.

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = ivec2(gesso.size) - 1;
    vec4 shape = texelFetch(mirror_shape, pixel, 0), sum = vec4(0.0);
    float size = length(shape.xyz) + 1e-9, roughness = size / max(shape.w, 1e-6) - 1.0, weights = 1e-6;
    float fade = shape.w > 0.0 ? clamp((reflection_roughness - roughness) * 10.0, 0.0, 1.0) : 0.0;
    float shared_part = clamp(roughness * 12.0 - 0.5, 0.0, 1.0);
    int i = 0;
    do {
        ivec2 other = clamp(pixel + (ivec2(i, i / 3) + 1) % 3 - 1, ivec2(0), last);
        vec3 normal = texelFetch(mirror_shape, other, 0).xyz;
        float weight = i == 0 ? 1.0 : shared_part * clamp(dot(normal, shape.xyz) / (size * length(normal) + 1e-9) * 5.0 - 4.0, 0.0, 1.0);
        sum += texelFetch(found, other, 0) * weight;
        weights += weight;
    } while (++i < 9 && fade > 0.0);
    sum *= fade / weights;
    color = texelFetch(shaded, pixel, 0);
    color.rgb = clamp(color.rgb + texelFetch(mirror, pixel, 0).rgb * sum.rgb - texelFetch(mirrored, pixel, 0).rgb * sum.a, 0.0, 65504.0);
}
