// The key light's shadow, from the cascaded shadow maps that key_light.c lays out in one atlas. It filters with
// percentage-closer filtering against the receiver's plane. Depth is 1 at the light, and 0 where nothing casts.

// The texels of `cascades` are key_light.c's cascade_table: two axes, and then two texels for each `cascade`.
const int FIRST_CASCADE_FIELD = 2;
const int CASCADE_FIELD_COUNT = 10;
const float SHADOW_GUARD = 3.0;  // As in cascades.h.

vec4 cascade_field(int index)
{
    return texelFetch(cascades, ivec2(index, 0), 0);
}

float shadow_depth(ivec2 texel)
{
    return texelFetch(shadow_maps, texel, 0).x;
}

// How much of the key light reaches a point. `footprint` is a pixel's width there, and `bias` is in texels.
float key_visibility(vec3 point, vec3 normal, float footprint, float bias)
{
    if (!shadows)
        return 1.0;
    vec4 first_field = cascade_field(0);
    float tile_side = first_field.w;
    mat3 light_axes = mat3(first_field.xyz, cascade_field(1).xyz, -to_key);
    point *= light_axes;
    normal *= light_axes;
    float secant = 1.0 / max(-normal.z, 0.1);

    // Finds the finest cascade that holds the point.
    vec4 offset;  // To texels and depth. Then whether this cascade is the last.
    vec4 scale;   // Texels per metre, depth per metre, and the tile's corner in the atlas.
    vec3 in_tile;
    bool is_outside;
    int field = FIRST_CASCADE_FIELD;
    do {
        offset = cascade_field(field++);
        scale = cascade_field(field++);
        in_tile = (point - vec3(0.0, 0.0, bias * secant / scale.x)) * scale.xxy + offset.xyz;
        vec2 from_middle = abs(in_tile.xy - 0.5 * tile_side);
        is_outside = max(from_middle.x, from_middle.y) > 0.5 * tile_side - SHADOW_GUARD;
    } while (offset.w == 0.0 && field < CASCADE_FIELD_COUNT && is_outside);

    // The weights of a quadratic B-spline over three by three texels.
    vec2 texel = floor(in_tile.xy);
    vec2 fraction = in_tile.xy - texel;
    vec2 before = 0.5 * (1.0 - fraction) * (1.0 - fraction);
    vec2 after = 0.5 * fraction * fraction;
    vec3 column_weights = vec3(before.x, 1.0 - before.x - after.x, after.x);
    vec3 row_weights = vec3(before.y, 1.0 - before.y - after.y, after.y);

    // The depths of the receiver's plane at the middle row's texels.
    vec2 slope = normal.xy * (secant * scale.y / scale.x);
    vec3 plane = in_tile.z + dot(slope, 0.5 - fraction) + slope.x * vec3(-1.0, 0.0, 1.0);

    ivec2 middle = ivec2(scale.zw + clamp(texel, 1.0, tile_side - 2.0));
    float blocked = 0.0;
    int row = -1;
    do {
        vec3 casters = vec3(shadow_depth(middle + ivec2(-1, row)), shadow_depth(middle + ivec2(0, row)),
                            shadow_depth(middle + ivec2(1, row)));
        vec3 receivers = max(plane + slope.y * float(row), 0.0);
        blocked += row_weights.x * dot(column_weights, vec3(greaterThan(casters, receivers)));
        row_weights = row_weights.yzx;
    } while (++row < 2);

    // The filter's half-way contour is a smooth curve. More contrast draws it about a pixel wide where texels are large.
    float contrast = clamp(0.8 / (footprint * scale.x), 1.0, 3.0);
    return clamp(0.5 + (0.5 - blocked) * contrast, 0.0, 1.0);
}
