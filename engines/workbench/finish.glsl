// Puts together what surface.glsl wrote, the floor and the background, and draws the lines between and within objects.

ivec2 pixel;

// From one neighbour to the opposite one.
vec4 shape_change(ivec2 step)
{
    ivec2 last = ivec2(gesso.size) - 1;
    return texelFetch(front_shape, min(pixel + step, last), 0) - texelFetch(front_shape, max(pixel - step, 0), 0);
}

// The codes are averaged like colours, so the part of their whole step that lies within a width is anti-aliased.
float edge_within(int width)
{
    vec2 near = vec2(length(shape_change(ivec2(width, 0)).zw), length(shape_change(ivec2(0, width)).zw));
    vec2 far = vec2(length(shape_change(ivec2(width + 1, 0)).zw), length(shape_change(ivec2(0, width + 1)).zw));
    return clamp(1.05 * max(near.x, near.y) / max(max(far.x, far.y), 0.03) - 0.05, 0.0, 1.0);
}

// Normals part on a ridge and meet in a valley. Where objects change, they say nothing.
float relief()
{
    vec4 across = shape_change(ivec2(1, 0)), down = shape_change(ivec2(0, 1));
    float bend = (across.x - down.y) * clamp(1.0 - 30.0 * (length(across.zw) + length(down.zw)), 0.0, 1.0);
    bend /= 1.0 + abs(bend);
    return bend > 0.0 ? 1.0 + 0.9 * cavity_ridge * bend : exp2(1.6 * cavity_valley * bend);
}

// The floor over the background.
vec4 ground()
{
    vec4 behind = texelFetch(backdrop, pixel, 0);
    if (floor_kind == NO_FLOOR)
        return behind;
    // Seen at a slant, a pixel is many texels long, so it takes four rays on a rotated grid.
    mat3 to_view = mat3(gesso.view_from_render);
    vec4 own = vec4(0.0);
    vec2 aside = vec2(0.17, 0.48);
    int i = 0;
    do {
        vec3 from = gesso_view_position(gl_FragCoord.xy + aside, 0.0);
        vec4 point = floor_point(from * to_view, (gesso_view_position(gl_FragCoord.xy + aside, 1.0) - from) * to_view);
        float lit = key_visibility(point.xyz, vec3(0.0, 1.0, 0.0), 0.6 * gesso_spread(abs(point.w)) / gesso.pixels_per_unit, 0.3);
        own += point.w > 0.0 ? 0.25 * floor_light(point.xyz, to_key.y > 0.0 ? lit : 1.0) : vec4(0.0);
        aside = vec2(-aside.y, aside.x);
    } while (++i < 4);
    return own + behind * (1.0 - own.a);
}

// Weighted blended transparency (McGuire and Bavoil, 2013), on the pixel's four texels.
vec4 through_layers(vec4 behind)
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 texel = 2 * pixel + ivec2(i & 1, i >> 1);
        vec4 solid = texelFetch(layers_color, texel, 0), veils = texelFetch(layers_veil, texel, 0);
        sum += mix(vec4(veils.rgb / max(veils.a, 1e-6), 1.0), solid + behind * (1.0 - solid.a), exp2(-texelFetch(layers_shape, texel, 0).x));
    }
    return 0.25 * sum;
}

void main()
{
    pixel = ivec2(gl_FragCoord.xy);
    vec4 behind = layered || floor_kind != NO_FLOOR ? ground() : vec4(0.0), front = texelFetch(front_color, pixel, 0);
    float share = front.a;
    if (layered) {
        float veiled = texelFetch(front_veil, pixel, 0).x;
        front += veiled * through_layers(behind);
        share += veiled;
    }
    if (cavity)
        front.rgb *= relief();
    if (outline)
        front = mix(front, vec4(outline_color, 1.0) * share, edge_within(outline_width));
    color = min(front + behind * texelFetch(prepass, pixel, 0).y, 65504.0);
}
