// Shades a surface for Workbench: picks its colour, and lights it by the studio, a matcap or not at all. finish.glsl
// composites the outputs. For the nearest surfaces they are:
//   color        the light of those that are opaque
//   shape        x and y of the normal in view space, and a code of two numbers for the object
//   transparent  the part of the pixel whose nearest surface is transparent, by `xray`
// With `layered`, opaque surfaces are depth-tested into `color`, and the transparent ones in front of them add up:
//   shape        their optical depth
//   transparent  their light weighted by that, and the weight

// The choices of `lighting`, but for the matcap.
const int STUDIO = 0;
const int FLAT = 1;

// The choices of `color_by`, but for the single colour.
const int BY_TEXTURE = 0;
const int BY_MATERIAL = 1;
const int BY_VERTEX = 2;
const int BY_OBJECT = 3;
const int BY_RANDOM = 4;

const float MAX_HALF_FLOAT = 65504.0;
const float CAVITY_STOPS = 5.0;

// The studio, chosen by eye. Directions are in view space, and colours in linear Rec. 709.
const vec3 TO_FILL = vec3(0.25, 0.3, 0.92);
const vec3 TO_RIM = vec3(0.78, 0.3, -0.55);
const vec3 KEY_COLOR = vec3(0.47, 0.45, 0.41);
const vec3 FILL_COLOR = vec3(0.33, 0.34, 0.36);
const vec3 RIM_COLOR = vec3(0.24, 0.27, 0.33);
const vec3 SKY_COLOR = vec3(0.11, 0.12, 0.14);
const vec3 GROUND_COLOR = vec3(0.05, 0.045, 0.04);
const float KEY_HIGHLIGHT = 0.8;
const float OTHER_HIGHLIGHTS = 0.3;

// The fractional part of an index times `multiplier`, which is itself a fraction of 2^32.
float additive_sequence(uint index, uint multiplier)
{
    return float(index * multiplier >> 8) / 16777216.0;
}

// Roberts's R2 sequence, in which near indices lie far apart.
vec2 object_code(uint object)
{
    return vec2(additive_sequence(object, 3242174889u), additive_sequence(object, 2447445414u));
}

// A pastel colour, whose hue steps by the golden ratio from one object to the next.
vec3 random_color(uint object)
{
    float hue = additive_sequence(object, 2654435769u);
    float saturation = 0.3 + 0.25 * object_code(object).x;
    const float value = 0.85;
    vec3 pure = clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    return gesso_swatch(value * mix(vec3(1.0), pure, saturation));
}

vec3 albedo_of(gesso_surface s)
{
#ifdef GESSO_HAS_MATERIAL
    if (color_by == BY_TEXTURE)
        return gesso_evaluate(s).base_color;
#endif
    if (color_by == BY_RANDOM)
        return random_color(s.object);
    if (color_by == BY_VERTEX)
        return s.vertex_color.rgb;
    if (color_by == BY_OBJECT)
        return object_color;
    return color_by == BY_MATERIAL ? s.color.rgb : single_color;
}

// GGX with Kelemen and Szirmay-Kalos's visibility term, times pi and the cosine.
float highlight(vec3 normal, vec3 to_eye, vec3 to_light)
{
    const float reflectance = 0.05;
    vec3 halfway = to_eye + to_light;  // Not normalised.
    float alpha_squared = roughness * roughness * roughness * roughness;

    // The visibility term divides by the squared length. 0.1 more keeps a light from straight behind finite.
    float padded_length_squared = dot(halfway, halfway) + 0.1;
    float along_normal = dot(normal, halfway);
    float cos_squared = along_normal * along_normal / (padded_length_squared - 0.099);
    float ndf_root = cos_squared * (alpha_squared - 1.0) + 1.0;
    return reflectance * alpha_squared * max(dot(normal, to_light), 0.0) / (ndf_root * ndf_root * padded_length_squared);
}

// The key light and the sky stand in the world. The fill and the rim follow the camera, so that no view is dark.
vec3 studio_light(gesso_surface s, vec3 albedo, float lit)
{
    mat3 to_view = mat3(gesso.view_from_render);
    vec3 normal = to_view * s.normal;
    vec3 to_eye = to_view * s.to_eye;

    // As `shadow_strength` rises, a shadow first loses the key light, and from 5/9 on the other lights too.
    float key_in_shadow = max(1.0 - 1.8 * shadow_strength, 0.0);
    float others_in_shadow = min(2.25 - 2.25 * shadow_strength, 1.0);

    float key = max(dot(s.normal, to_key), 0.0) * mix(key_in_shadow, 1.0, lit);
    float fill = 0.5 + 0.5 * dot(normal, TO_FILL);
    float rim = max(dot(normal, TO_RIM), 0.0);
    vec3 others = mix(GROUND_COLOR, SKY_COLOR, 0.5 + 0.5 * s.normal.y) + FILL_COLOR * (fill * fill * fill) + RIM_COLOR * (rim * rim);
    others *= mix(others_in_shadow, 1.0, lit);
    vec3 diffuse = KEY_COLOR * key + others;

    float highlights = KEY_HIGHLIGHT * lit * highlight(s.normal, s.to_eye, to_key) +
                       OTHER_HIGHLIGHTS * highlight(normal, to_eye, TO_FILL) +
                       OTHER_HIGHLIGHTS * highlight(normal, to_eye, TO_RIM);
    return albedo * (GESSO_FROM_REC709 * diffuse) + specular * highlights;
}

// The part of the pixel in which the surface lies under a solid floor, which is then drawn in its place.
float part_under_floor(gesso_surface s)
{
    float part = 0.0;
    if (floor_kind == SOLID_FLOOR && floor_disc.y < 0.0 && s.to_eye.y > 1e-6) {
        float footprint = gesso_spread(s.depth) / gesso.pixels_per_unit;
        float height_in_pixel = abs(s.dx.position.y) + abs(s.dy.position.y) + 0.05 * footprint;
        part = clamp((floor_disc.y - s.position.y) / height_in_pixel, 0.0, 1.0);
    }
    return part;
}

// How much of the key light reaches the surface, or the floor that hides it.
float key_light_at(gesso_surface s, bool is_hidden)
{
    // A curved mesh departs from the plane of its shading normal, so it needs more bias. The factors are empirical.
    float curvature = 12.0 * distance(s.normal, s.face_normal) + 8.0 * (length(s.dx.normal) + length(s.dy.normal));
    float bias = 0.6 + min(curvature, 2.0);
    float footprint = max(length(s.dx.position), length(s.dy.position)) + 1e-20;
    vec3 on_floor = intersect_floor(s.position, -s.to_eye).xyz;
    float lit = key_visibility(is_hidden ? on_floor : s.position, is_hidden ? vec3(0.0, 1.0, 0.0) : s.normal, footprint, bias);

    // Shadow maps are unreliable at grazing light, so the shadow fades in before the terminator.
    if (shadows)
        lit *= is_hidden ? 1.0 : smoothstep(0.0, 0.2, dot(s.normal, to_key));
    return lit;
}

void surface(gesso_surface s)
{
    float under_floor = part_under_floor(s);
    float lit = key_light_at(s, under_floor > 0.5);
    float shadowing = 1.0 - shadow_strength * (1.0 - lit);

    vec3 light = albedo_of(s);
    if (lighting == STUDIO)
        light = studio_light(s, light, lit);
    else
        light *= (lighting == FLAT ? vec3(1.0) : matcap_light(s)) * shadowing;
    light = min(light * ambient_visibility(s, CAVITY_STOPS), MAX_HALF_FLOAT);
    if (floor_kind == SOLID_FLOOR)
        light = mix(light, floor_color * shadowing, under_floor);

    float is_transparent = float(xray > 0.0);
    color = vec4(light, 1.0) * (1.0 - is_transparent);
    if (layered) {
        float optical_depth = -log2(max(xray, 1e-3)) * is_transparent * (1.0 - under_floor);
        shape = vec4(optical_depth);
        transparent = vec4(light, 1.0) * optical_depth;
    } else {
        vec2 code = 0.25 + 0.75 * object_code(s.object);  // Well away from zero, which is the background's.
        shape = vec4((mat3(gesso.view_from_render) * s.normal).xy, code) * (1.0 - under_floor);
        transparent = vec4(is_transparent);
    }
}
