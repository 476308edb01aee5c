// Depth of field. Each pixel gathers the neighbours whose circles of confusion cover it.
//
// Those in front lie over it by how much of the lens they cover. Those beside or behind it mix with it only within its
// own circle, so that a sharp edge stays sharp against a blurred background.

// A point of a golden spiral in the unit disc. They crowd towards the centre, where the small circles are.
vec2 spiral(int i, int count)
{
    float angle = float(i) * 2.399963 + float(gesso.round) * 1.1;
    return vec2(cos(angle), sin(angle)) * (float(i) + 0.5) / float(count);
}

ivec2 neighbour(vec2 offset)
{
    return clamp(ivec2(gl_FragCoord.xy + offset), ivec2(0), ivec2(gesso.size) - 1);
}

// A large circle has gaps between its samples. A first pass `fills` those, and the second is that much smaller.
float radius_of(float circle)
{
    float gap = max(0.3 * abs(circle) - 1.5, 0.0);
    return fills ? gap : abs(circle) - 0.2 * gap;
}

// How clearly another circle belongs to something in front, from 0 to 1.
float nearness(float own, float other)
{
    return clamp((own - other) / max(0.25 * abs(own), 1.0) - 0.5, 0.0, 1.0);
}

// The widest circle in front that may reach this pixel.
float widest_in_front(float own)
{
    const int count = 32;
    float widest = 0.0;
    int i = 0;
    do {
        vec2 offset = spiral(i, count);
        offset *= length(offset) * radius_of(reach * gesso.region.w);
        float other = texelFetch(circles, neighbour(offset), 0).x;
        widest = nearness(own, other) > 0.0 && 2.0 * radius_of(other) + 2.0 > length(offset) ? max(widest, radius_of(other)) : widest;
    } while (++i < count);
    return widest;
}

void main()
{
    vec4 center = texelFetch(sharp, ivec2(gl_FragCoord.xy), 0);
    float own = texelFetch(circles, ivec2(gl_FragCoord.xy), 0).x, widest = widest_in_front(own);

    vec4 front = vec4(0.0), around = center * 1e-3;
    float front_weight = 0.0, around_weight = 1e-3;
    int i = 0;
    do {
        vec2 point = spiral(i, dof_samples);
        float area = 2.0 * length(point) / float(dof_samples);

        ivec2 at = neighbour(point * radius_of(own));
        float share = area * (1.0 - nearness(own, texelFetch(circles, at, 0).x));
        around += texelFetch(sharp, at, 0) * share;
        around_weight += share;

        at = neighbour(point * widest);
        float other = texelFetch(circles, at, 0).x;
        float cover = nearness(own, other) * clamp(radius_of(other) - length(point) * widest + 0.5, 0.0, 1.0);
        cover *= area * widest * widest / max(radius_of(other) * radius_of(other), 1.0);
        front += texelFetch(sharp, at, 0) * cover;
        front_weight += cover;
    } while (++i < dof_samples && max(radius_of(own), widest) >= 0.5);

    vec4 behind = radius_of(own) >= 0.5 ? around / around_weight : center;
    color = widest >= 0.5 ? mix(behind, front / max(front_weight, 1e-6), min(front_weight, 1.0)) : behind;
}
