// Ambient occlusion at half size, after McGuire, Mara and Luebke, "Scalable Ambient Obscurance", 2012.
// It writes the occlusion, and the depth that it is for.

ivec2 last_pixel;

vec3 point_at(ivec2 pixel)
{
    pixel = clamp(pixel, ivec2(0), last_pixel);
    return gesso_view_position((vec2(pixel) + 0.5) * gesso.size / vec2(last_pixel + 1), texelFetch(prepass, pixel, 0).x);
}

// The step to the neighbour that is more likely on the same surface.
vec3 tangent(vec3 center, ivec2 pixel, ivec2 along)
{
    vec3 ahead = point_at(pixel + along) - center, behind = center - point_at(pixel - along);
    bool use_ahead = behind == vec3(0.0) || (ahead != vec3(0.0) && abs(ahead.z) < abs(behind.z));
    return use_ahead ? ahead : behind;
}

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    last_pixel = textureSize(prepass, 0) - 1;
    ivec2 pixel = min(texel * 2, last_pixel);
    vec3 center = point_at(pixel);
    float pixel_size = gesso_spread(-center.z) / gesso.pixels_per_unit * gesso.size.y / float(last_pixel.y + 1);
    vec3 normal = cross(tangent(center, pixel, ivec2(0, 1)) / pixel_size, tangent(center, pixel, ivec2(1, 0)) / pixel_size);
    normal *= inversesqrt(max(dot(normal, normal), 1e-12));
    float radius = min(ao_distance > 0.0 ? ao_distance / pixel_size : 0.08 * gesso.region.w, reach * gesso.region.w);

    // Three by three texels share out one spiral, and the blur puts it together again.
    float phase = float((texel.x % 3 + texel.y % 3 * 3) * 4 % 9) + fract(float(gesso.round) * 0.618034 + 0.5);
    vec2 direction = vec2(cos(phase * 2.399963), sin(phase * 2.399963));
    const mat2 nine_golden_angles = mat2(-0.924346, 0.381556, -0.381556, -0.924346);
    float sum = 0.0;
    int i = 0;
    do {
        float part = (float(i) + phase / 9.0) / float(ao_samples);
        vec3 offset = (point_at(pixel + ivec2(round(direction * (1.5 + part * sqrt(part) * radius)))) - center) / pixel_size;
        float squared = max(dot(offset, offset), 1e-6);
        float elevation = dot(offset, normal) * inversesqrt(squared);
        sum += max(elevation - 0.12, 0.0) * clamp(1.0 - squared / (2.25 * radius * radius), 0.0, 1.0);
        direction = nine_golden_angles * direction;
    } while (++i < ao_samples && -center.z < GESSO_FAR);

    color = vec4(-center.z < GESSO_FAR ? sum / float(ao_samples) : 0.0, -center.z, 0.0, 0.0);
}
