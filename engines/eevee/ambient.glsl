// Eevee's baked light, for surface.glsl: the world's prefiltered maps, the irradiance grid and the reflection probes.
// reflection_map.h draws the layout of `atlas`, grid.h describes `grid`, and probes.h the rows of `probes`. Positions
// count from the anchor of engines/common/context.h.
//
// The grid and the probes give a vec4: the bounced light, and the part of the world's light that gets through.

const float ROUGHEST_LEVEL = 8.0;  // It is also the irradiance over pi.
const vec4 OPEN_SKY = vec4(0.0, 0.0, 0.0, 1.0);

// The atlas -----------------------------------------------------------------------------------------------------------

vec4 atlas_at(vec2 texel)
{
    return textureLod(atlas, (texel + 0.5) / vec2(textureSize(atlas, 0)), 0.0);
}

// The table of engines/common/albedo_table.h: GGX's factors of f0 and f90, and the sheen's albedo.
vec3 albedo_table(float cosine, float roughness)
{
    const vec2 corner = vec2(192.0, 64.0);
    const float last_entry = 31.0;
    return atlas_at(corner + last_entry * vec2(cosine, roughness)).rgb;
}

// From a direction to the unit square, with +y in the middle.
vec2 octahedral_uv(vec3 direction)
{
    vec3 p = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z) + 1e-20);
    vec2 fold = vec2(max(-p.y, 0.0));
    return 0.5 + 0.5 * (p.xz + mix(fold, -fold, lessThan(p.xz, vec2(0.0))));
}

// Reads one level of a map. Row 0 is the world's, and the probes' follow. This must agree with map_tile_at in C:
//     level    0    1    2    3 to 8
//     left    384   0   128   192 to 352
//     side    512  128   64   32
vec4 map_level(vec2 uv, float row, float level)
{
    const float row_height = 128.0;
    float left = level == 0.0 ? 384.0 : level < 3.0 ? 128.0 * level - 128.0 : 32.0 * level + 96.0;
    float side = level == 0.0 ? 512.0 : level < 3.0 ? 192.0 - 64.0 * level : 32.0;
    return atlas_at(vec2(left, row_height * row) + uv * (side - 2.0));
}

// Interpolates between two levels. The sharpest fades out slowly, since a lobe's width is the square of its roughness.
vec4 map_at(vec3 direction, float row, float level)
{
    vec2 uv = octahedral_uv(direction);
    float sharper = min(floor(level), ROUGHEST_LEVEL - 1.0);
    float fraction = level - sharper;
    return mix(map_level(uv, row, sharper), map_level(uv, row, sharper + 1.0), sharper == 0.0 ? fraction * fraction : fraction);
}

// The world -----------------------------------------------------------------------------------------------------------

// `world_turn` is the cosine and the sine of the world's rotation about +y.
vec3 to_world_map(vec3 d)
{
    return vec3(d.x * world_turn.x - d.z * world_turn.y, d.y, d.x * world_turn.y + d.z * world_turn.x);
}

vec3 world_radiance(vec3 direction, float roughness)
{
    return world_color * map_at(to_world_map(direction), 0.0, ROUGHEST_LEVEL * roughness).rgb;
}

// Over pi.
vec3 world_irradiance(vec3 normal)
{
    return world_color * map_level(octahedral_uv(to_world_map(normal)), 0.0, ROUGHEST_LEVEL).rgb;
}

// The irradiance grid -------------------------------------------------------------------------------------------------

// Each node is an ambient cube. The texture stacks seven blocks along y: the faces +x, -x, +y, -y, +z and -z, and then
// each node's distances to walls. `grid_origin` ends with the cells per metre.
//
// No node beyond a wall is read, so light does not leak. `open_side` points off the surface, to the side that is seen.
vec4 grid_at(vec3 point, vec3 normal, vec3 open_side)
{
    if (!has_grid)
        return OPEN_SKY;
    const float block_count = 7.0;
    const float walls_block = 6.0;
    vec3 size = vec3(textureSize(grid, 0));
    vec3 last = vec3(size.x, round(size.y / block_count), size.z) - 1.0;
    float block_height = last.y + 1.0;

    vec3 in_cells = (point - grid_origin.xyz) * grid_origin.w + 0.02 * open_side;
    vec3 nearest = clamp(floor(in_cells + 0.5), vec3(0.0), last);
    vec3 walls = nearest + texelFetch(grid, ivec3(nearest + vec3(0.0, walls_block * block_height, 0.0)), 0).xyz;

    // The lookup lies half a cell off the surface, and along each axis among the nodes on the point's side of the wall.
    vec3 lookup = in_cells + 0.5 * normal;
    vec3 before_wall = floor(walls);
    lookup = mix(max(lookup, before_wall + 1.0), min(lookup, before_wall), lessThan(in_cells, walls));
    lookup = clamp(lookup, vec3(0.0), last) + 0.5;

    vec3 face_offsets = (vec3(0.0, 2.0, 4.0) + vec3(lessThan(normal, vec3(0.0)))) * block_height;
    vec3 weights = normal * normal;
    vec4 sum = vec4(0.0);
    int axis = 0;
    do {
        sum += weights.x * textureLod(grid, (lookup + vec3(0.0, face_offsets.x, 0.0)) / size, 0.0);
        face_offsets = face_offsets.yzx;
        weights = weights.yzx;
    } while (++axis < 3);

    // The grid fades out over two cells beyond its border.
    vec3 outside = max(-in_cells, in_cells - last);
    return mix(sum, OPEN_SKY, clamp(max(outside.x, max(outside.y, outside.z)) * 0.5, 0.0, 1.0));
}

// Reflection probes ---------------------------------------------------------------------------------------------------

vec3 probe_box_low(int index)
{
    return texelFetch(probes, ivec2(0, index), 0).xyz;
}

vec3 probe_box_high(int index)
{
    return texelFetch(probes, ivec2(1, index), 0).xyz;
}

// The last number is the object that the probe belongs to, or -1 if it serves all that is in its box.
vec4 probe_center(int index)
{
    return texelFetch(probes, ivec2(2, index), 0);
}

// The first probe that serves a surface, or -1.
int find_probe(vec3 point, vec3 normal, uint object)
{
    if (probe_count == 0)
        return -1;
    point += normal * (0.1 / grid_origin.w);  // A tenth of a cell, which puts a room's walls inside its box.
    int found = -1;
    int i = probe_count - 1;
    do {
        float owner = probe_center(i).w;
        bool inside = clamp(point, probe_box_low(i), probe_box_high(i)) == point;
        bool serves = owner < 0.0 ? inside : owner == float(object);
        found = serves ? i : found;
    } while (--i >= 0);
    return found;
}

// A room's probe is projected onto its box, the less so the rougher the surface: Lagarde and Zanuttini, "Local
// Image-based Lighting with Parallax-corrected Cubemaps", 2012.
vec4 probe_radiance(int index, vec3 point, vec3 direction, float roughness)
{
    vec4 center = probe_center(index);
    vec3 planes = mix(probe_box_high(index), probe_box_low(index), lessThan(direction, vec3(0.0)));
    vec3 distances = abs(planes - point) / (abs(direction) + 1e-9);
    vec3 on_box = point + direction * min(distances.x, min(distances.y, distances.z));
    vec3 corrected = mix(gesso_unit(on_box - center.xyz), direction, roughness * roughness);
    float level = max(ROUGHEST_LEVEL * roughness, 1.0);  // Probes have no level 0.
    return map_at(center.w < 0.0 ? corrected : direction, float(index + 1), level);
}
