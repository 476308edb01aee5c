// Eevee's shadows, from the tiles that shadows.c lays out in one atlas: cascades for a sun, and one tile or a cube of six
// for a lamp. sun_receiver and lamp_receiver project a surface into its tile. hard_shadow and soft_shadow then compare
// the texels around it with the surface's plane, so that wide filters need no more bias.
//
// Depth is 1 at the light and falls from there. It is linear across a plane in the tile.

// The texels of a row of `lights`, which is a `light` of lights.h.
const int LIGHT_POSITION = 0;   // Then one over the square of its range.
const int LIGHT_COLOR = 1;      // Then its radius.
const int LIGHT_DIRECTION = 2;  // Then its kind, which is 0 for a sun.
const int LIGHT_CONE = 3;       // A spot's scale and offset. Then the side of a shadow tile, and a lamp's zoom.
const int LIGHT_TILES = 4;      // A lamp's tiles, or the first of two texels for each cascade of a sun.
const int LIGHT_FIELD_COUNT = 12;

vec4 light_field(int light, int field)
{
    return texelFetch(lights, ivec2(field, light), 0);
}

// A point of a surface, in its tile.
struct receiver {
    vec2 corner;           // Of the tile, in the atlas.
    vec3 at;               // In texels, and the depth of the surface's plane there.
    vec2 slope;            // Of that depth, per texel.
    float tolerance;       // What lies further than this behind the plane is another surface.
    float penumbra_scale;  // The penumbra's radius in texels, for each unit by which a blocker's depth is greater.
    float max_penumbra;    // In texels.
    mat2x3 disc;           // From an offset across the ray to one in the tile, and what that is to be divided by, less 1.
};

// The filter is centred this many texels above the surface, so that in a corner it lies more on the blocker.
const float NORMAL_OFFSET = 0.8;
const float MIN_LIGHT_COSINE = 0.04;  // Limits the slope of a surface under grazing light.
const float SHADOW_GUARD = 3.0;       // As in cascades.h.

// Duff et al., "Building an Orthonormal Basis, Revisited", 2017. It must match basis_around in vector.h.
mat3 basis_around(vec3 z)
{
    float z_sign = z.z >= 0.0 ? 1.0 : -1.0;
    float a = -1.0 / (z_sign + z.z);
    float b = z.x * z.y * a;
    return mat3(vec3(1.0 + z_sign * z.x * z.x * a, z_sign * b, -z_sign * z.x), vec3(b, z_sign + z.y * z.y * a, -z.y), z);
}

// Projects into the finest cascade that holds the point. `side` is a tile's, and the plane is raised by `bias` texels.
receiver sun_receiver(int light, vec3 direction, float side, float radius, vec3 point, vec3 normal, float bias)
{
    mat3 axes = basis_around(direction);
    point *= axes;
    normal *= axes;
    float cosine = max(-normal.z, MIN_LIGHT_COSINE);
    vec3 shift = normal * NORMAL_OFFSET + vec3(0.0, 0.0, (NORMAL_OFFSET - bias) / cosine);  // In texels.
    float penumbra_limit = side / 16.0;
    float usable = 0.5 * side - SHADOW_GUARD - (radius > 0.0 ? penumbra_limit : 0.0);

    vec4 offset;  // To texels and depth. Then whether this cascade is the last.
    vec4 scale;   // Texels per metre, depth per metre, and the tile's corner.
    vec3 at;
    int field = LIGHT_TILES;
    do {
        offset = light_field(light, field++);
        scale = light_field(light, field++);
        at = (point + shift / scale.x) * scale.xxy + offset.xyz;
    } while (offset.w == 0.0 && field < LIGHT_FIELD_COUNT && max(abs(at.x - 0.5 * side), abs(at.y - 0.5 * side)) > usable);

    receiver r;
    r.corner = scale.zw;
    r.at = at;
    r.slope = normal.xy * (scale.y / (scale.x * cosine));
    r.tolerance = -(bias + 1.0) * scale.y / (scale.x * cosine);
    r.penumbra_scale = -radius * scale.x / scale.y;
    r.max_penumbra = min(0.5 * r.penumbra_scale * (1.0 - at.z), penumbra_limit);
    r.disc = mat2x3(1.0);
    return r;
}

vec3 major_axis(vec3 v)
{
    vec3 size = abs(v);
    return size.x > max(size.y, size.z) ? vec3(1.0, 0.0, 0.0) : size.y > size.z ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, 1.0);
}

// Likewise for a lamp, from which `point` counts. `zoom` is the texels per metre at a distance of 1, negated for a cube.
receiver lamp_receiver(int light, vec3 direction, float side, float zoom, float radius, vec3 point, vec3 normal, float bias)
{
    vec4 tiles = light_field(light, LIGHT_TILES);
    float first_tile = tiles.x;
    float tiles_across = tiles.y;
    float depth_scale = tiles.z;  // The depth at a distance z along the axis is depth_scale / z + depth_offset.
    float depth_offset = tiles.w;
    bool is_cube = zoom < 0.0;
    float scale = abs(zoom);
    float texel_size = length(point) / scale;
    point += normal * (NORMAL_OFFSET * texel_size);

    // A cube's tiles are +x, -x, +y, -y, +z and -z.
    vec3 major = major_axis(point);
    bool is_negative = dot(point, major) < 0.0;
    float tile = first_tile + (is_cube ? dot(major, vec3(0.0, 2.0, 4.0)) + float(is_negative) : 0.0);
    float row = floor((tile + 0.5) / tiles_across);
    vec3 face_direction = is_negative ? -major : major;
    mat3 axes = basis_around(is_cube ? face_direction : direction);
    point *= axes;
    normal *= axes;

    // The lamp's distances from the plane through the offset point, and from the surface's own plane with its bias.
    float inverse_z = 1.0 / max(point.z, 1e-9);
    float to_offset_plane = max(-dot(normal, point), MIN_LIGHT_COSINE * point.z + 1e-12);
    float to_plane = max(to_offset_plane + (NORMAL_OFFSET - bias) * texel_size, 0.25 * to_offset_plane);

    receiver r;
    r.corner = vec2(tile - row * tiles_across, row) * side;
    r.at = vec3(point.xy * (scale * inverse_z) + 0.5 * side, depth_scale * inverse_z * to_offset_plane / to_plane + depth_offset);
    r.slope = normal.xy * (-depth_scale / (to_plane * scale));
    r.tolerance = depth_scale * inverse_z * (bias + 1.0) * texel_size / to_plane;
    r.penumbra_scale = scale * radius / depth_scale;

    const float max_penumbra_angle = 0.28;  // In radians. shadows.c leaves a sixth of the tile's side for it.
    r.max_penumbra = min(scale * min(2.0 * radius * inverse_z, max_penumbra_angle), side / 6.0);

    // The filter's disc lies across the ray, not in the tile, so that it has one size on every face of a cube.
    mat3 ray_axes = basis_around(point * inversesqrt(dot(point, point) + 1e-30));
    vec3 lean = vec3(point.xy * inverse_z, 1.0 - 1.0 / scale);
    r.disc = mat2x3(ray_axes[0] - lean * ray_axes[0].z, ray_axes[1] - lean * ray_axes[1].z);
    return r;
}

// By how much the depth in a texel exceeds that of the receiver's plane. Above zero, the texel blocks the light.
float blocker_height(receiver r, float side, vec2 texel)
{
    texel = max(min(texel, side - 1.0), 0.0);
    return texelFetch(shadow_maps, ivec2(r.corner + texel), 0).x - r.at.z - dot(r.slope, texel + 0.5 - r.at.xy);
}

// The visibility of a light of no size: percentage-closer filtering of three by three texels, with a quadratic B-spline.
// A texel that looks past the receiver is left out, so that no light leaks where a wall meets the ceiling.
float hard_shadow(receiver r, float side)
{
    vec2 texel = floor(r.at.xy);
    vec2 fraction = r.at.xy - texel;
    vec2 before = 0.5 * (1.0 - fraction) * (1.0 - fraction);
    vec2 after = 0.5 * fraction * fraction;
    vec3 column_weights = vec3(before.x, 1.0 - before.x - after.x, after.x);
    vec3 row_weights = vec3(before.y, 1.0 - before.y - after.y, after.y);

    float blocked = 0.0;
    float counted = 1e-4;
    float row = -1.0;
    do {
        vec3 heights = vec3(blocker_height(r, side, texel + vec2(-1.0, row)), blocker_height(r, side, texel + vec2(0.0, row)),
                            blocker_height(r, side, texel + vec2(1.0, row)));
        blocked += row_weights.x * dot(column_weights, vec3(greaterThan(heights, vec3(0.0))));
        counted += row_weights.x * dot(column_weights, vec3(greaterThan(heights, vec3(-r.tolerance))));
        row_weights = row_weights.yzx;
    } while (++row < 2.0);
    return clamp(1.1 - 1.3 * blocked / counted, 0.0, 1.0);  // A little more contrast cuts off the filter's tails.
}

// The radius of the penumbra that is cast by what lies at an offset across the ray. It is negative if nothing blocks.
float penumbra_at(receiver r, float side, vec2 offset)
{
    vec3 projected = r.disc * offset + vec3(0.0, 0.0, 1.0);
    return blocker_height(r, side, floor(r.at.xy + projected.xy / projected.z)) * r.penumbra_scale * projected.z;
}

// Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014. Each round shifts it.
float interleaved_gradient_noise()
{
    const float golden_fraction = 0.618034;
    vec2 pixel = gl_FragCoord.xy + gesso.region.xy;
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))) + golden_fraction * float(gesso.round));
}

// The visibility of a light with a size: Fernando, "Percentage-Closer Soft Shadows", 2005, on a golden spiral that noise
// turns. Where the penumbra is narrower than two texels, it blends into `hard`, which is hard_shadow's result.
float soft_shadow(receiver r, float side, float hard)
{
    const mat2 golden_rotation = mat2(-0.737369, 0.675490, -0.675490, -0.737369);
    float noise = interleaved_gradient_noise();
    vec2 direction = vec2(cos(2.0 * GESSO_PI * noise), sin(2.0 * GESSO_PI * noise));

    // The blocker search averages the penumbras that about reach this point.
    const float search_samples = float(shadow_samples) * 0.5;
    float penumbra_sum = 0.0;
    float blocker_count = 1e-6;
    float i = 0.0;
    do {
        float offset = r.max_penumbra * i / search_samples;
        float penumbra = penumbra_at(r, side, direction * offset);
        bool reaches = penumbra > 0.7 * offset;
        penumbra_sum += reaches ? penumbra : 0.0;
        blocker_count += reaches ? 1.0 : 0.0;
        direction = golden_rotation * direction;
    } while (++i < search_samples && r.max_penumbra > 1.0);

    // The filter covers that radius evenly. It ignores blockers whose own penumbra falls far short of this point.
    float radius = min(penumbra_sum / blocker_count, r.max_penumbra);
    float jitter = fract(noise * 7.0);
    float lit = 0.0;
    i = 0.0;
    do {
        float offset = radius * sqrt((i + jitter) / float(shadow_samples));
        lit += float(penumbra_at(r, side, direction * offset) <= 0.25 * offset);
        direction = golden_rotation * direction;
    } while (++i < float(shadow_samples) && radius > 1.0);
    return mix(hard, lit / i, clamp(radius - 1.0, 0.0, 1.0));
}
