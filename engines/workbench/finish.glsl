// Workbench's last pass. It composites what surface.glsl wrote over the floor and the background, marks ridges and
// valleys by the curvature on the screen, and outlines objects.
//
// `front_...` are that shader's outputs for the nearest surfaces, and `layers_...` its layered ones, at twice the size.

const float MAX_HALF_FLOAT = 65504.0;

ivec2 pixel;

// The central difference of `front_shape`: the normal in xy, and the object's code in zw.
vec4 shape_difference(ivec2 offset)
{
    ivec2 last = ivec2(gesso.size) - 1;
    return texelFetch(front_shape, min(pixel + offset, last), 0) - texelFetch(front_shape, max(pixel - offset, 0), 0);
}

// The larger of the horizontal and the vertical change in the objects' codes, over a distance in pixels.
float code_change(int radius)
{
    return max(length(shape_difference(ivec2(radius, 0)).zw), length(shape_difference(ivec2(0, radius)).zw));
}

// Codes are averaged like colours. So the part of their whole step that lies within the width is anti-aliased.
float outline_coverage(int width)
{
    const float min_step = 0.03;  // Less is rounding, and no other object.
    return clamp(1.05 * code_change(width) / max(code_change(width + 1), min_step) - 0.05, 0.0, 1.0);
}

// A factor for the colour. Normals diverge on a ridge and converge in a valley. The gains were chosen by eye.
float curvature_shading()
{
    const float ridge_gain = 0.9;
    const float valley_stops = 1.6;
    vec4 across = shape_difference(ivec2(1, 0));
    vec4 down = shape_difference(ivec2(0, 1));
    float same_object = clamp(1.0 - 30.0 * (length(across.zw) + length(down.zw)), 0.0, 1.0);
    float curvature = (across.x - down.y) * same_object;
    curvature /= 1.0 + abs(curvature);
    return curvature > 0.0 ? 1.0 + ridge_gain * cavity_ridge * curvature : exp2(valley_stops * cavity_valley * curvature);
}

// The floor's premultiplied colour along the view ray through a position on the screen.
vec4 floor_at_position(vec2 position)
{
    mat3 to_view = mat3(gesso.view_from_render);
    vec3 origin = gesso_view_position(position, 0.0);
    vec3 direction = gesso_view_position(position, 1.0) - origin;
    vec4 hit = intersect_floor(origin * to_view, direction * to_view);

    const float bias = 0.3;
    float footprint = 0.6 * gesso_spread(abs(hit.w)) / gesso.pixels_per_unit;  // Of one of the pixel's four rays.
    float lit = key_visibility(hit.xyz, vec3(0.0, 1.0, 0.0), footprint, bias);
    return hit.w > 0.0 ? shade_floor(hit.xyz, to_key.y > 0.0 ? lit : 1.0) : vec4(0.0);
}

vec4 floor_over_background()
{
    vec4 background = texelFetch(backdrop, pixel, 0);
    if (floor_kind == NO_FLOOR)
        return background;

    // Seen at a slant, a pixel is many shadow texels long, so it takes four rays on a rotated grid.
    vec4 sum = vec4(0.0);
    vec2 offset = vec2(0.17, 0.48);
    int i = 0;
    do {
        sum += 0.25 * floor_at_position(gl_FragCoord.xy + offset);
        offset = vec2(-offset.y, offset.x);
    } while (++i < 4);
    return sum + background * (1.0 - sum.a);
}

// McGuire and Bavoil, "Weighted Blended Order-Independent Transparency", 2013, on the pixel's four texels.
vec4 blend_layers(vec4 behind)
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 texel = 2 * pixel + ivec2(i & 1, i >> 1);
        vec4 opaque = texelFetch(layers_color, texel, 0);
        vec4 accumulated = texelFetch(layers_transparent, texel, 0);
        float transmittance = exp2(-texelFetch(layers_shape, texel, 0).x);
        vec3 mean_light = accumulated.rgb / max(accumulated.a, 1e-6);
        sum += mix(vec4(mean_light, 1.0), opaque + behind * (1.0 - opaque.a), transmittance);
    }
    return 0.25 * sum;
}

void main()
{
    pixel = ivec2(gl_FragCoord.xy);
    vec4 behind = layered || floor_kind != NO_FLOOR ? floor_over_background() : vec4(0.0);
    vec4 front = texelFetch(front_color, pixel, 0);
    float coverage = front.a;
    if (layered) {
        float transparent_part = texelFetch(front_transparent, pixel, 0).x;
        front += transparent_part * blend_layers(behind);
        coverage += transparent_part;
    }
    if (cavity)
        front.rgb *= curvature_shading();
    if (outline)
        front = mix(front, vec4(outline_color, 1.0) * coverage, outline_coverage(outline_width));
    float uncovered = texelFetch(prepass, pixel, 0).y;
    color = min(front + behind * uncovered, MAX_HALF_FLOAT);
}
