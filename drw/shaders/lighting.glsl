// The scene's lights and their shadows, for a shader that uses lights. drw/lighting.c fills the table and the atlas.

struct gesso_light {
    vec3 direction;  // Towards the light.
    vec3 color;      // The irradiance on a surface that faces it, if nothing is in the way.
    float shadow;    // 1 in full light, and 0 in full shadow.
};

vec4 gesso_light_texel(int row, int column)
{
    return texelFetch(gesso_light_table, ivec2(column, row), 0);
}

int gesso_light_count()
{
    return int(gesso_light_texel(0, 0).w);
}

// The world's mean radiance.
vec3 gesso_ambient()
{
    return gesso_light_texel(0, 0).rgb;
}

// Compares 3 x 3 texels, weighted by a quadratic B-spline around the point.
float gesso_filter_shadow(vec2 texel, float depth)
{
    vec2 nearest = floor(texel), offset = texel - nearest;
    mat3x2 weights = mat3x2(0.5 * (1.0 - offset) * (1.0 - offset), 0.5 + offset * (1.0 - offset), 0.5 * offset * offset);
    float lit = 0.0;
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
            lit += weights[x].x * weights[y].y *
                   step(texelFetch(gesso_shadow_atlas, ivec2(nearest) + ivec2(x - 1, y - 1), 0).x, depth);
    return lit;
}

// The point is lifted by the filter's reach, so that its own surface does not shadow it.
float gesso_find_shadow(int first, int count, vec3 position, vec3 lift)
{
    const float LIFT = 2.2, BORDER = 2.0;  // In texels.
    for (int row = first; row < first + count; row++) {
        mat4 image_from_render = mat4(gesso_light_texel(row, 0), gesso_light_texel(row, 1), gesso_light_texel(row, 2),
                                      gesso_light_texel(row, 3));
        vec4 tile = gesso_light_texel(row, 4);
        float texel_size = tile.w * abs((image_from_render * vec4(position, 1.0)).w);
        vec4 image = image_from_render * vec4(position + lift * (LIFT * texel_size), 1.0);
        vec2 texel = image.xy / image.w * tile.z;
        if (image.w > 0.0 && all(lessThan(abs(texel - 0.5 * tile.z), vec2(0.5 * tile.z - BORDER))))
            return gesso_filter_shadow(tile.xy + texel, max(image.z / image.w, 0.0));
    }
    return 1.0;
}

// A light at a point of render space. `normal` is that of the surface there, or zero in the air. Lamps fall off as
// KHR_lights_punctual says.
gesso_light gesso_light_at(int index, vec3 position, vec3 normal)
{
    vec4 place = gesso_light_texel(index + 1, 0), aim = gesso_light_texel(index + 1, 1);
    vec4 color = gesso_light_texel(index + 1, 2), cone = gesso_light_texel(index + 1, 3);
    gesso_light light = gesso_light(-aim.xyz, color.rgb, 1.0);
    if (place.w == 0.0) {
        vec3 to_light = place.xyz - position;
        float squared = max(dot(to_light, to_light), 1e-12);
        light.direction = to_light * inversesqrt(squared);
        float spot = clamp((dot(-light.direction, aim.xyz) - cone.x) * cone.y, 0.0, 1.0);
        float reach = aim.w > 0.0 ? squared / (aim.w * aim.w) : 0.0;
        light.color *= spot * spot * clamp(1.0 - reach * reach, 0.0, 1.0) / max(squared, cone.z * cone.z);
    }
    light.shadow = gesso_find_shadow(int(color.w), int(cone.w), position, normal + 0.5 * light.direction);
    return light;
}
