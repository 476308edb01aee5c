// Reads the maps that key_light.c lays out. Depth is 1 at the light, and 0 where nothing casts.

vec4 cascade_field(int index)
{
    return texelFetch(cascades, ivec2(index, 0), 0);
}

// How much of the key light reaches a point. `footprint` is a pixel's width there, and `bias` is in texels.
float key_visibility(vec3 point, vec3 normal, float footprint, float bias)
{
    if (!shadows)
        return 1.0;
    vec4 across = cascade_field(0);
    mat3 axes = mat3(across.xyz, cascade_field(1).xyz, -to_key);
    point *= axes;
    normal *= axes;
    float side = across.w, steepness = 1.0 / max(-normal.z, 0.1);
    vec4 offset, scale;
    vec3 at;
    int field = 2;
    do {
        offset = cascade_field(field++);
        scale = cascade_field(field++);
        at = (point - vec3(0.0, 0.0, bias * steepness / scale.x)) * scale.xxy + offset.xyz;
    } while (offset.w == 0.0 && field < 10 && max(abs(at.x - 0.5 * side), abs(at.y - 0.5 * side)) > 0.5 * side - 3.0);

    // A quadratic B-spline over three by three texels, each held against the receiver's plane.
    vec2 slope = normal.xy * (steepness * scale.y / scale.x), texel = floor(at.xy), part = at.xy - texel;
    vec2 before = 0.5 * (1.0 - part) * (1.0 - part), after = 0.5 * part * part;
    vec3 columns = vec3(before.x, 1.0 - before.x - after.x, after.x), rows = vec3(before.y, 1.0 - before.y - after.y, after.y);
    ivec2 corner = ivec2(scale.zw + clamp(texel, 1.0, side - 2.0));
    vec3 plane = at.z + dot(slope, 0.5 - part) + slope.x * vec3(-1.0, 0.0, 1.0);
    float dark = 0.0;
    int row = -1;
    do {
        vec3 casters = vec3(texelFetch(shadow_maps, corner + ivec2(-1, row), 0).x, texelFetch(shadow_maps, corner + ivec2(0, row), 0).x,
                            texelFetch(shadow_maps, corner + ivec2(1, row), 0).x);
        dark += rows.x * dot(columns, vec3(greaterThan(casters, max(plane + slope.y * float(row), 0.0))));
        rows = rows.yzx;
    } while (++row < 2);

    // Its contour is a smooth curve, which is then drawn about a pixel wide however large a texel is.
    return clamp(0.5 + (0.5 - dark) * clamp(0.8 / (footprint * scale.x), 1.0, 3.0), 0.0, 1.0);
}
