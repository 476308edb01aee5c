// Reads the tiles that shadows.c lays out. Depth is 1 at the light and falls from there, linearly over a plane.

vec4 light_field(int light, int field)
{
    return texelFetch(lights, ivec2(field, light), 0);
}

// A point of surface in its tile.
struct receiver {
    vec2 corner;
    vec3 at;      // In texels, and the depth of its plane there.
    vec2 slope;   // Of the depth of its plane.
    float slack;  // What lies further behind that plane is another surface.
    float blur;   // The penumbra's radius in texels, for each unit by which a caster's depth is greater.
    float widest;
    mat2x3 disc;  // From an offset across the ray to one in the tile, and what that is to be divided by, less 1.
};

// The filter is centred above the surface, by so many texels, so that in a corner it lies more on the caster.
const float LIFT = 0.8;
const float STEEPEST = 0.04;  // The least cosine between the normal and the way to the light.

mat3 basis_around(vec3 z)
{
    float side = z.z >= 0.0 ? 1.0 : -1.0, a = -1.0 / (side + z.z), b = z.x * z.y * a;
    return mat3(1.0 + side * z.x * z.x * a, side * b, -side * z.x, b, side + z.y * z.y * a, -z.y, z);
}

// In the finest cascade that holds it. The plane is raised by `bias` texels.
receiver under_sun(int light, vec3 direction, float side, float radius, vec3 point, vec3 normal, float bias)
{
    mat3 axes = basis_around(direction);
    point *= axes;
    normal *= axes;
    vec4 offset, scale;
    vec3 at;
    int field = 4;
    float inner = 0.5 * side - 3.0 - (radius > 0.0 ? side / 16.0 : 0.0);
    do {
        offset = light_field(light, field++);
        scale = light_field(light, field++);
        at = (point + (normal * LIFT + vec3(0.0, 0.0, (LIFT - bias) / max(-normal.z, STEEPEST))) / scale.x) * scale.xxy + offset.xyz;
    } while (offset.w == 0.0 && field < 12 && max(abs(at.x - 0.5 * side), abs(at.y - 0.5 * side)) > inner);
    float blur = -radius * scale.x / scale.y;
    return receiver(scale.zw, at, normal.xy * (scale.y / (scale.x * max(-normal.z, STEEPEST))),
                    -(bias + 1.0) * scale.y / (scale.x * max(-normal.z, STEEPEST)), blur, min(0.5 * blur * (1.0 - at.z), side / 16.0), mat2x3(1.0));
}

// `point` counts from the lamp.
receiver under_lamp(int light, vec3 direction, float side, float zoom, float radius, vec3 point, vec3 normal, float bias)
{
    vec4 tiles = light_field(light, 4);
    float scale = abs(zoom);
    float texel = length(point) / scale;
    point += normal * (LIFT * texel);
    vec3 size = abs(point);
    vec3 major = size.x > max(size.y, size.z) ? vec3(1.0, 0.0, 0.0) : size.y > size.z ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, 1.0);
    bool back = dot(point, major) < 0.0;
    float tile = tiles.x + (zoom < 0.0 ? dot(major, vec3(0.0, 2.0, 4.0)) + float(back) : 0.0), row = floor((tile + 0.5) / tiles.y);
    mat3 axes = basis_around(zoom < 0.0 ? back ? -major : major : direction);
    point *= axes;
    normal *= axes;
    float inverse = 1.0 / max(point.z, 1e-9), lifted = max(-dot(normal, point), STEEPEST * point.z + 1e-12);
    float offset = max(lifted + (LIFT - bias) * texel, 0.25 * lifted);  // From the lamp to the plane.
    mat3 ray = basis_around(point * inversesqrt(dot(point, point) + 1e-30));
    vec3 lean = vec3(point.xy * inverse, 1.0 - 1.0 / scale);
    return receiver(vec2(tile - row * tiles.y, row) * side,
                    vec3(point.xy * (scale * inverse) + 0.5 * side, tiles.z * inverse * lifted / offset + tiles.w),
                    normal.xy * (-tiles.z / (offset * scale)), tiles.z * inverse * (bias + 1.0) * texel / offset,
                    scale * radius / tiles.z, min(scale * min(2.0 * radius * inverse, 0.28), side / 6.0),
                    mat2x3(ray[0] - lean * ray[0].z, ray[1] - lean * ray[1].z));
}

// By how much the caster in a texel is nearer than the receiver's plane there.
float caster_lead(receiver r, float side, vec2 texel)
{
    texel = max(min(texel, side - 1.0), 0.0);
    return texelFetch(shadow_maps, ivec2(r.corner + texel), 0).x - r.at.z - dot(r.slope, texel + 0.5 - r.at.xy);
}

// Three by three texels, weighted by a quadratic B-spline. One that looks past the receiver has no say, so that no
// light leaks where a wall meets the ceiling.
float hard_shadow(receiver r, float side)
{
    vec2 texel = floor(r.at.xy), part = r.at.xy - texel, before = 0.5 * (1.0 - part) * (1.0 - part), after = 0.5 * part * part;
    vec3 across = vec3(before.x, 1.0 - before.x - after.x, after.x), down = vec3(before.y, 1.0 - before.y - after.y, after.y);
    float dark = 0.0, votes = 1e-4, row = -1.0;
    do {
        vec3 leads = vec3(caster_lead(r, side, texel + vec2(-1.0, row)), caster_lead(r, side, texel + vec2(0.0, row)),
                          caster_lead(r, side, texel + vec2(1.0, row)));
        dark += down.x * dot(across, vec3(greaterThan(leads, vec3(0.0))));
        votes += down.x * dot(across, vec3(greaterThan(leads, vec3(-r.slack))));
        down = down.yzx;
    } while (++row < 2.0);
    return clamp(1.1 - 1.3 * dark / votes, 0.0, 1.0);
}

// The radius of the penumbra of what lies at an offset across the ray. That is the same on each face of a lamp's cube.
float penumbra_at(receiver r, float side, vec2 offset)
{
    vec3 moved = r.disc * offset + vec3(0.0, 0.0, 1.0);
    return caster_lead(r, side, floor(r.at.xy + moved.xy / moved.z)) * r.blur * moved.z;
}

// Fernando, "Percentage-Closer Soft Shadows", 2005, on a golden spiral that Jimenez's gradient noise turns.
float soft_shadow(receiver r, float side, float hard)
{
    const mat2 golden_angle = mat2(-0.737369, 0.675490, -0.675490, -0.737369);
    const float searches = float(shadow_samples) * 0.5;
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy + gesso.region.xy, vec2(0.06711056, 0.00583715))) + 0.618034 * float(gesso.round));
    vec2 direction = vec2(cos(2.0 * GESSO_PI * noise), sin(2.0 * GESSO_PI * noise)), found = vec2(0.0, 1e-6);
    float i = 0.0;
    do {
        float apart = r.widest * i / searches, radius = penumbra_at(r, side, direction * apart);
        found += radius > 0.7 * apart ? vec2(radius, 1.0) : vec2(0.0);
        direction = golden_angle * direction;
    } while (++i < searches && r.widest > 1.0);

    float radius = min(found.x / found.y, r.widest), lit = 0.0;
    i = 0.0;
    do {
        float apart = radius * sqrt((i + fract(noise * 7.0)) / float(shadow_samples));
        lit += float(penumbra_at(r, side, direction * apart) <= 0.25 * apart);
        direction = golden_angle * direction;
    } while (++i < float(shadow_samples) && radius > 1.0);
    return mix(hard, lit / i, clamp(radius - 1.0, 0.0, 1.0));
}
