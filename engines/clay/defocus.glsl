// Depth of field of a thin lens. Each pixel gathers the neighbours whose circles of confusion cover it.
//
// Those in front lie over it by how much of the lens they cover. Those beside or behind it mix with it only within its
// own circle, so that a sharp edge stays sharp against a blurred background.

ivec2 last_pixel;
float most;

// The circle's radius in pixels, below zero in front of the focus.
float circle_at(ivec2 pixel)
{
    float depth = texelFetch(prepass, pixel, 0).x;
    return clamp(gesso.aperture * gesso.pixels_per_unit * (1.0 / gesso.focus_distance - 1.0 / depth), -most, most);
}

// Vogel's spiral: the `i`th of `count` points that fill a unit disc evenly.
vec2 spiral(int i, int count, float turn)
{
    float angle = float(i) * 2.399963 + turn;
    return vec2(cos(angle), sin(angle)) * sqrt((float(i) + 0.5) / float(count));
}

ivec2 neighbour(vec2 offset)
{
    return clamp(ivec2(gl_FragCoord.xy + offset), ivec2(0), last_pixel);
}

void main()
{
    last_pixel = ivec2(gesso.size) - 1;
    most = reach * gesso.region.w;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float own = circle_at(pixel);

    // The widest circle in front that reaches this pixel decides how far to gather.
    float radius = abs(own);
    int i = 0;
    do {
        vec2 offset = spiral(i, 24, 0.0);
        offset *= length(offset) * most;
        float other = circle_at(neighbour(offset));
        radius = other < own && abs(other) * 1.5 + 1.0 > length(offset) ? max(radius, abs(other)) : radius;
    } while (++i < 24);

    vec4 front = vec4(0.0), around = texelFetch(sharp, pixel, 0) * 1e-3;
    float front_weight = 0.0, around_weight = 1e-3;
    float turn = float(gesso.round) * 1.1 + float((pixel.x & 1) + 2 * (pixel.y & 1)) * (0.5 * GESSO_PI);
    i = 0;
    do {
        vec2 offset = spiral(i, dof_samples, turn) * radius;
        ivec2 at = neighbour(offset);
        vec4 light = texelFetch(sharp, at, 0);
        float other = circle_at(at), distance = length(offset);
        float nearer = clamp((own - other) / max(0.25 * abs(own), 1.0) - 0.5, 0.0, 1.0);

        float cover = nearer * clamp(abs(other) - distance + 0.5, 0.0, 1.0) * step(0.5, abs(other));
        cover *= radius * radius / (max(other * other, 0.25) * float(dof_samples));
        front += light * cover;
        front_weight += cover;

        float share = (1.0 - nearer) * clamp(abs(own) - distance + 0.5, 0.0, 1.0) * step(0.5, abs(own));
        around += light * share;
        around_weight += share;
    } while (++i < dof_samples && radius >= 0.5);

    vec4 behind = radius >= 0.5 ? around / around_weight : texelFetch(sharp, pixel, 0);
    color = mix(behind, front / max(front_weight, 1e-6), min(front_weight, 1.0));
}
