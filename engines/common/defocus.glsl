// Depth of field, by scatter-as-gather: each pixel of `sharp` gathers the neighbours whose circles of confusion cover it.
// `circles` holds their signed radii, from confusion.glsl.
//
// Neighbours in the foreground lie over the pixel by how much of the lens they cover. Those beside or behind it mix with
// it only within its own circle, so that a sharp edge stays sharp against a blurred background.
//
// A large circle has gaps between its samples. So this runs twice: a small `prefilter` blur, and then the rest.

const float GOLDEN_ANGLE = 2.399963;
const float MIN_BLUR_RADIUS = 0.5;  // In pixels. A smaller circle is in focus.

// A point of a golden spiral in the unit disc. The points crowd towards the centre, where the small circles are.
vec2 spiral(int i, int count)
{
    const float turn_per_round = 1.1;  // In radians. The host averages the rounds.
    float angle = float(i) * GOLDEN_ANGLE + float(gesso.round) * turn_per_round;
    return vec2(cos(angle), sin(angle)) * (float(i) + 0.5) / float(count);
}

ivec2 neighbour(vec2 offset)
{
    return clamp(ivec2(gl_FragCoord.xy + offset), ivec2(0), ivec2(gesso.size) - 1);
}

// This pass's part of a circle of confusion. The numbers are empirical: circles of up to 5 pixels have no gaps.
float blur_radius(float circle)
{
    float gap = max(0.3 * abs(circle) - 1.5, 0.0);
    return prefilter ? gap : abs(circle) - 0.2 * gap;
}

// How clearly another pixel lies in front of this one, from 0 to 1, judged by their circles.
float foreground_weight(float own_circle, float other_circle)
{
    float tolerance = max(0.25 * abs(own_circle), 1.0);
    return clamp((own_circle - other_circle) / tolerance - 0.5, 0.0, 1.0);
}

// The largest radius among the foreground that may reach this pixel.
float search_foreground(float own_circle)
{
    const int count = 32;
    float widest = 0.0;
    int i = 0;
    do {
        vec2 offset = spiral(i, count);
        offset *= length(offset) * blur_radius(reach * gesso.region.w);
        float circle = texelFetch(circles, neighbour(offset), 0).x;
        bool may_reach = 2.0 * blur_radius(circle) + 2.0 > length(offset);  // Generous, since the search is sparse.
        widest = foreground_weight(own_circle, circle) > 0.0 && may_reach ? max(widest, blur_radius(circle)) : widest;
    } while (++i < count);
    return widest;
}

void main()
{
    vec4 center = texelFetch(sharp, ivec2(gl_FragCoord.xy), 0);
    float own_circle = texelFetch(circles, ivec2(gl_FragCoord.xy), 0).x;
    float own_radius = blur_radius(own_circle);
    float front_radius = search_foreground(own_circle);

    // The background starts with a trace of this pixel, in case every sample lands on the foreground.
    float back_weight = 1e-3;
    vec4 back_sum = center * back_weight;
    float front_weight = 0.0;
    vec4 front_sum = vec4(0.0);
    int i = 0;
    do {
        vec2 point = spiral(i, dof_samples);
        float area = 2.0 * length(point) / float(dof_samples);  // The part of the disc that the point stands for.

        ivec2 back_pixel = neighbour(point * own_radius);
        float weight = area * (1.0 - foreground_weight(own_circle, texelFetch(circles, back_pixel, 0).x));
        back_sum += texelFetch(sharp, back_pixel, 0) * weight;
        back_weight += weight;

        // A foreground pixel spreads its light over its own circle.
        ivec2 front_pixel = neighbour(point * front_radius);
        float circle = texelFetch(circles, front_pixel, 0).x;
        float radius = blur_radius(circle);
        float cover = foreground_weight(own_circle, circle) * clamp(radius - length(point) * front_radius + 0.5, 0.0, 1.0);
        cover *= area * front_radius * front_radius / max(radius * radius, 1.0);
        front_sum += texelFetch(sharp, front_pixel, 0) * cover;
        front_weight += cover;
    } while (++i < dof_samples && max(own_radius, front_radius) >= MIN_BLUR_RADIUS);

    vec4 back = own_radius >= MIN_BLUR_RADIUS ? back_sum / back_weight : center;
    vec4 front = front_sum / max(front_weight, 1e-6);
    color = front_radius >= MIN_BLUR_RADIUS ? mix(back, front, min(front_weight, 1.0)) : back;
}
