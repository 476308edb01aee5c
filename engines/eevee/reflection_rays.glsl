// Screen-space reflections. Each pixel marches one ray of its glossy lobe through the depth prepass: McGuire and Mara,
// "Efficient GPU Screen-Space Ray Tracing", 2014. Three by three pixels share out the lobe, and reflection.glsl puts it
// together. It writes the light that the ray finds in `shaded`, premultiplied by the confidence in that hit.
// surface.glsl says what `mirror_shape` holds.

const float GOLDEN_ANGLE = 2.399963;
const float GOLDEN_FRACTION = 0.618034;

// These are empirical. The first three are in heights of the frame, at the pixel's depth.
const float MAX_RAY_LENGTH = 8.0;
const float SURFACE_THICKNESS = 0.15;  // A ray that is further behind a surface passes it.
const float CONFIDENT_DEPTH = 0.05;    // The confidence fades between this far behind the surface and twice that.
const float LOBE_CUTOFF = 0.85;        // The part of GGX that is sampled. Its tail would only add noise.
const float MIN_RAY_COSINE = 0.03;     // To the normal.
const float MIN_HIT_PIXELS = 3.0;      // A nearer hit is on the ray's own surface.

const float NO_HIT = 2.0;  // A hit is a part of the ray's length, from 0 to 1.

// A point's pixel, and the number that changes linearly along a ray on the screen: the depth or its inverse.
vec3 to_screen(vec3 in_view)
{
    vec2 pixel = (in_view.xy / gesso_spread(-in_view.z) - gesso.lens.zw) / gesso.lens.xy;
    return vec3(pixel, gesso.perspective > 0.0 ? -1.0 / in_view.z : -in_view.z);
}

float depth_of(vec3 on_screen)
{
    return gesso.perspective > 0.0 ? 1.0 / on_screen.z : on_screen.z;
}

// Reflects off a GGX microfacet. `phase`, from 0 to 9, picks that along a golden spiral.
vec3 sample_reflection(vec3 normal, vec3 incoming, float roughness, float phase)
{
    float quantile = LOBE_CUTOFF * phase / 9.0;
    float slope = roughness * roughness * sqrt(quantile / (1.0 - quantile));
    vec3 tangent = normalize(cross(normal, incoming) + vec3(1e-4, 0.0, 0.0));
    vec3 facet = normal + slope * (tangent * cos(GOLDEN_ANGLE * phase) + cross(normal, tangent) * sin(GOLDEN_ANGLE * phase));
    vec3 ray = reflect(incoming, normalize(facet));
    return ray + normal * max(MIN_RAY_COSINE - dot(ray, normal), 0.0);
}

// Shortens a ray on the screen to end inside the frame.
vec3 clip_to_screen(vec3 start, vec3 span)
{
    vec2 to_border = mix(gesso.size - 0.5 - start.xy, start.xy - 0.5, lessThan(span.xy, vec2(0.0)));
    vec2 parts = to_border / (abs(span.xy) + 1e-3);
    return span * clamp(min(parts.x, parts.y), 0.0, 1.0);
}

// Returns the hit or NO_HIT, and how far that lies behind its surface. Steps grow quadratically until one ends behind a
// surface, and then a binary search refines it. One loop does both, so that pixels in either phase run together.
vec2 march(vec3 start, vec3 span, float roughness, float phase, float pixel_size, bool is_wanted)
{
    float steps = float(reflection_steps) * clamp(0.2 / (roughness + 1e-3), 0.5, 5.0);  // As the parameter's help says.
    float refinements = roughness < 0.2 ? 5.0 : 3.0;
    float last_miss = 0.0;
    float first_hit = NO_HIT;
    float penetration = 0.0;
    float i = fract(phase * GOLDEN_FRACTION) * min(roughness * 8.0, 1.0) + 1.0;  // Jittered, unless it is a mirror.
    do {
        bool is_refining = first_hit <= 1.0;
        float t = is_refining ? 0.5 * (last_miss + first_hit) : min(i * i / (steps * steps), 1.0);
        vec3 point = start + span * t;
        float scene_depth = texelFetch(prepass, ivec2(clamp(point.xy, vec2(0.0), gesso.size - 1.0)), 0).x;
        float behind = depth_of(point) - scene_depth;
        float step_depth = abs(depth_of(point) - depth_of(start + span * last_miss));
        float thickness = SURFACE_THICKNESS * gesso.region.w * pixel_size + step_depth;
        bool hits = behind > 0.0 && (is_refining || behind < thickness);
        refinements -= is_refining ? 1.0 : 0.0;
        last_miss = hits ? last_miss : t;
        first_hit = hits ? t : first_hit;
        penetration = hits ? behind : penetration;
    } while (is_wanted && (first_hit > 1.0 ? ++i < steps + 1.0 : refinements > 0.0));
    return vec2(first_hit, penetration);
}

// It falls for a hit that lies deep behind its surface, or within 1/25 of the frame's height of the border.
float hit_confidence(vec2 position, float penetration, float pixel_size)
{
    vec2 to_border = min(position, gesso.size - position) / gesso.region.w;
    float by_depth = clamp(2.0 - penetration / (CONFIDENT_DEPTH * gesso.region.w * pixel_size), 0.0, 1.0);
    float by_border = clamp(25.0 * min(to_border.x, to_border.y), 0.0, 1.0);
    return by_depth * by_border * step(MIN_HIT_PIXELS, length(position - gl_FragCoord.xy));
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 shape = texelFetch(mirror_shape, pixel, 0);
    float depth = texelFetch(prepass, pixel, 0).x;
    float normal_length = length(shape.xyz) + 1e-9;
    float roughness = max(normal_length / max(shape.w, 1e-6) - 1.0, 0.0);
    bool is_wanted = shape.w > 0.0 && roughness < reflection_roughness && depth < GESSO_FAR;
    float pixel_size = gesso_spread(depth) / gesso.pixels_per_unit;

    // The nine pixels of a tile take the spiral's points in shuffled order. Each round shifts the spiral.
    int place_in_tile = pixel.x % 3 + pixel.y % 3 * 3;
    float phase = float(place_in_tile * 4 % 9) + fract(float(gesso.round) * GOLDEN_FRACTION + 0.5);

    // The ray starts a pixel and a half off the surface. One that comes towards the camera ends before it.
    vec3 normal = mat3(gesso.view_from_render) * shape.xyz / normal_length;
    vec3 origin = gesso_view_position(gl_FragCoord.xy, depth);
    vec3 incoming = gesso.perspective > 0.0 ? normalize(origin) : vec3(0.0, 0.0, -1.0);
    vec3 ray = sample_reflection(normal, incoming, roughness, phase);
    origin += normal * (1.5 * pixel_size);
    float ray_length = min(MAX_RAY_LENGTH * gesso.region.w * pixel_size, ray.z > 0.0 ? 0.9 * depth / ray.z : GESSO_FAR);
    vec3 start = to_screen(origin);
    vec3 span = clip_to_screen(start, to_screen(origin + ray * ray_length) - start);

    vec2 hit = march(start, span, roughness, phase, pixel_size, is_wanted);
    vec2 position = start.xy + span.xy * hit.x;
    float penetration = hit.y;

    // A ray that went behind a silhouette takes the colour up to two pixels inside it, which anti-aliasing has not mixed.
    vec2 inwards = span.xy * (clamp(0.25 * penetration / pixel_size, 0.0, 2.0) / (length(span.xy) + 1e-6));
    vec4 light = texelFetch(shaded, ivec2(clamp(position + inwards, vec2(0.0), gesso.size - 1.0)), 0);
    light.rgb = min(light.rgb, 1.5 / (roughness + 1e-4));  // Against fireflies on rough surfaces.
    color = is_wanted && hit.x <= 1.0 ? light * hit_confidence(position, penetration, pixel_size) : vec4(0.0);
}
