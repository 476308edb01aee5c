// Reads the atlas of reflection_map.h, the grid of grid.h and the probes. Positions count from the anchor.

vec4 atlas_at(vec2 texel)
{
    return textureLod(atlas, (texel + 0.5) / vec2(textureSize(atlas, 0)), 0.0);
}

vec3 albedo_table(float cosine, float roughness)
{
    return atlas_at(vec2(192.0, 64.0) + 31.0 * vec2(cosine, roughness)).rgb;
}

vec2 unfold(vec3 direction)
{
    vec3 p = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z) + 1e-20);
    vec2 fold = vec2(max(-p.y, 0.0));
    return 0.5 + 0.5 * (p.xz + mix(fold, -fold, lessThan(p.xz, vec2(0.0))));
}

vec4 map_level(vec2 place, float row, float level)
{
    float left = level == 0.0 ? 384.0 : level < 3.0 ? 128.0 * level - 128.0 : 32.0 * level + 96.0;
    float side = level == 0.0 ? 512.0 : level < 3.0 ? 192.0 - 64.0 * level : 32.0;
    return atlas_at(vec2(left, 128.0 * row) + place * (side - 2.0));
}

vec4 map_at(vec3 direction, float row, float level)
{
    vec2 place = unfold(direction);
    float below = min(floor(level), 7.0), part = level - below;
    return mix(map_level(place, row, below), map_level(place, row, below + 1.0), below == 0.0 ? part * part : part);
}

vec3 turned(vec3 d)
{
    return vec3(d.x * world_turn.x - d.z * world_turn.y, d.y, d.x * world_turn.y + d.z * world_turn.x);
}

vec3 world_light(vec3 direction, float roughness)
{
    return world_color * map_at(turned(direction), 0.0, 8.0 * roughness).rgb;
}

vec3 world_irradiance(vec3 normal)
{
    return world_color * map_level(unfold(turned(normal)), 0.0, 8.0).rgb;
}

// The bounced light, and how much of the world's gets through. It reads no node beyond a wall, from the side that
// `clear` points to.
vec4 grid_at(vec3 point, vec3 normal, vec3 clear)
{
    if (!has_grid)
        return vec4(0.0, 0.0, 0.0, 1.0);
    vec3 size = vec3(textureSize(grid, 0)), last = vec3(size.x, round(size.y / 7.0), size.z) - 1.0;
    vec3 at = (point - grid_origin.xyz) * grid_origin.w + 0.02 * clear, node = clamp(floor(at + 0.5), vec3(0.0), last);
    vec3 walls = node + texelFetch(grid, ivec3(node + vec3(0.0, 6.0 * (last.y + 1.0), 0.0)), 0).xyz;
    vec3 lifted = at + 0.5 * normal, before = floor(walls);
    lifted = clamp(mix(max(lifted, before + 1.0), min(lifted, before), lessThan(at, walls)), vec3(0.0), last) + 0.5;

    vec3 faces = (vec3(0.0, 2.0, 4.0) + vec3(lessThan(normal, vec3(0.0)))) * (last.y + 1.0), weights = normal * normal;
    vec4 sum = vec4(0.0);
    int axis = 0;
    do {
        sum += weights.x * textureLod(grid, (lifted + vec3(0.0, faces.x, 0.0)) / size, 0.0);
        faces = faces.yzx;
        weights = weights.yzx;
    } while (++axis < 3);
    vec3 outside = max(-at, at - last);
    return mix(sum, vec4(0.0, 0.0, 0.0, 1.0), clamp(max(outside.x, max(outside.y, outside.z)) * 0.5, 0.0, 1.0));
}

// Which probe serves a surface, or -1.
int find_probe(vec3 point, vec3 normal, uint object)
{
    if (probe_count == 0)
        return -1;
    point += normal * (0.1 / grid_origin.w);
    int found = -1, i = probe_count - 1;
    do {
        float owner = texelFetch(probes, ivec2(2, i), 0).w;
        bool inside = clamp(point, texelFetch(probes, ivec2(0, i), 0).xyz, texelFetch(probes, ivec2(1, i), 0).xyz) == point;
        found = (owner < 0.0 ? inside : owner == float(object)) ? i : found;
    } while (--i >= 0);
    return found;
}

// As grid_at, but from one direction: Lagarde and Zanuttini, "Local Image-based Lighting with Parallax-corrected
// Cubemaps", 2012.
vec4 probe_light(int index, vec3 point, vec3 direction, float roughness)
{
    vec4 center = texelFetch(probes, ivec2(2, index), 0);
    vec3 sides = mix(texelFetch(probes, ivec2(1, index), 0).xyz, texelFetch(probes, ivec2(0, index), 0).xyz, lessThan(direction, vec3(0.0)));
    vec3 distances = abs(sides - point) / (abs(direction) + 1e-9);
    vec3 on_wall = gesso_unit(point + direction * min(distances.x, min(distances.y, distances.z)) - center.xyz);
    return map_at(center.w < 0.0 ? mix(on_wall, direction, roughness * roughness) : direction, float(index + 1), max(8.0 * roughness, 1.0));
}
