// Screen-space ambient occlusion at half size, after McGuire, Mara and Luebke, "Scalable Ambient Obscurance", 2012.
// It samples the depth prepass along a spiral, and sums how far those points rise above the surface's tangent plane.
// It writes the occlusion, and the depth that it is for.

const float GOLDEN_ANGLE = 2.399963;
const float GOLDEN_FRACTION = 0.618034;
const mat2 NINE_GOLDEN_ANGLES = mat2(-0.924346, 0.381556, -0.381556, -0.924346);  // As a rotation.

const float DEFAULT_RADIUS = 0.08;  // Of the frame's height, if `ao_distance` is 0.
const float MIN_OFFSET = 1.5;       // In pixels, so that no sample is the centre itself.
const float SINE_BIAS = 0.12;       // Points lower than this do not occlude, which hides a mesh's facets.
const float FADE_DISTANCE = 1.5;    // In radii. Points further off in space do not occlude.

ivec2 last_pixel;

vec3 view_position_at(ivec2 pixel)
{
    pixel = clamp(pixel, ivec2(0), last_pixel);
    return gesso_view_position((vec2(pixel) + 0.5) * gesso.size / vec2(last_pixel + 1), texelFetch(prepass, pixel, 0).x);
}

// The step to whichever of two opposite neighbours is more likely on the same surface.
vec3 tangent(vec3 center, ivec2 pixel, ivec2 along)
{
    vec3 ahead = view_position_at(pixel + along) - center;
    vec3 behind = center - view_position_at(pixel - along);
    bool use_ahead = behind == vec3(0.0) || (ahead != vec3(0.0) && abs(ahead.z) < abs(behind.z));
    return use_ahead ? ahead : behind;
}

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    last_pixel = textureSize(prepass, 0) - 1;
    ivec2 pixel = min(texel * 2, last_pixel);
    vec3 center = view_position_at(pixel);
    float depth = -center.z;

    // Lengths below are in pixels at this depth.
    float pixel_size = gesso_spread(depth) / gesso.pixels_per_unit * gesso.size.y / float(last_pixel.y + 1);
    vec3 normal = cross(tangent(center, pixel, ivec2(0, 1)) / pixel_size, tangent(center, pixel, ivec2(1, 0)) / pixel_size);
    normal *= inversesqrt(max(dot(normal, normal), 1e-12));
    float frame_height = gesso.region.w;
    float radius = min(ao_distance > 0.0 ? ao_distance / pixel_size : DEFAULT_RADIUS * frame_height, reach * frame_height);

    // Interleaved sampling: each of three by three texels takes every ninth point of one spiral, in shuffled order.
    // occlusion_blur.glsl puts them together again. Each round shifts the spiral.
    int place_in_tile = texel.x % 3 + texel.y % 3 * 3;
    float phase = float(place_in_tile * 4 % 9) + fract(float(gesso.round) * GOLDEN_FRACTION + 0.5);
    vec2 direction = vec2(cos(phase * GOLDEN_ANGLE), sin(phase * GOLDEN_ANGLE));
    float sum = 0.0;
    int i = 0;
    do {
        float progress = (float(i) + phase / 9.0) / float(ao_samples);
        ivec2 other = pixel + ivec2(round(direction * (MIN_OFFSET + progress * sqrt(progress) * radius)));
        vec3 offset = (view_position_at(other) - center) / pixel_size;
        float distance_squared = max(dot(offset, offset), 1e-6);
        float sine = dot(offset, normal) * inversesqrt(distance_squared);
        float fade = clamp(1.0 - distance_squared / (FADE_DISTANCE * FADE_DISTANCE * radius * radius), 0.0, 1.0);
        sum += max(sine - SINE_BIAS, 0.0) * fade;
        direction = NINE_GOLDEN_ANGLES * direction;
    } while (++i < ao_samples && depth < GESSO_FAR);

    color = vec4(depth < GESSO_FAR ? sum / float(ao_samples) : 0.0, depth, 0.0, 0.0);
}
