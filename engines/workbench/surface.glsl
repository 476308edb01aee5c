// Shades a surface. For the nearest ones:
//   color  the light of those that are solid
//   shape  the normal across the view, and two numbers that tell objects apart
//   veil   the share of those that x-ray sees through
// With `layered`, solid ones are depth-tested into color, and all others in front of them add up:
//   shape  their optical depth
//   veil   their weighted light, and the weights

const int STUDIO = 0, FLAT = 1;
const int BY_TEXTURE = 0, BY_MATERIAL = 1, BY_VERTEX = 2, BY_OBJECT = 3, BY_RANDOM = 4;

// Roberts's R2 sequence, in which near indices lie far apart.
vec2 object_code(uint object)
{
    return vec2(uvec2(3242174889u, 2447445414u) * object >> 8) / 16777216.0;
}

vec3 paint(gesso_surface s)
{
#ifdef GESSO_HAS_MATERIAL
    if (color_by == BY_TEXTURE)
        return gesso_evaluate(s).base_color;
#endif
    if (color_by == BY_RANDOM) {
        vec2 code = vec2(float(s.object * 2654435769u >> 8) / 16777216.0, object_code(s.object).x);
        vec3 hue = clamp(abs(fract(code.x + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
        return gesso_swatch(0.85 * mix(vec3(1.0), hue, 0.3 + 0.25 * code.y));
    }
    return color_by == BY_VERTEX ? s.vertex_color.rgb : color_by == BY_OBJECT ? object_color : color_by == BY_MATERIAL ? s.color.rgb : single_color;
}

// GGX with Kelemen's visibility and a dielectric's reflectance, times pi and the cosine.
float highlight(vec3 normal, vec3 to_eye, vec3 to_light)
{
    vec3 halfway = to_eye + to_light;
    float squared = roughness * roughness * roughness * roughness, length2 = dot(halfway, halfway) + 0.1;
    float aligned = dot(normal, halfway), spread = aligned * aligned / (length2 - 0.099) * (squared - 1.0) + 1.0;
    return 0.05 * squared * max(dot(normal, to_light), 0.0) / (spread * spread * length2);
}

// The key stands in the world. A fill, a rim and the sky follow the camera, so that no view is dark.
vec3 studio_light(gesso_surface s, vec3 albedo, float lit)
{
    mat3 to_view = mat3(gesso.view_from_render);
    const vec3 fill = vec3(0.25, 0.3, 0.92), rim = vec3(0.78, 0.3, -0.55);
    vec3 normal = to_view * s.normal, to_eye = to_view * s.to_eye;
    float key = max(dot(s.normal, to_key), 0.0) * mix(max(1.0 - 1.8 * shadow_strength, 0.0), 1.0, lit);
    float wrapped = 0.5 + 0.5 * dot(normal, fill), side = max(dot(normal, rim), 0.0);
    vec3 around = mix(vec3(0.05, 0.045, 0.04), vec3(0.11, 0.12, 0.14), 0.5 + 0.5 * s.normal.y) +
                  vec3(0.33, 0.34, 0.36) * (wrapped * wrapped * wrapped) + vec3(0.24, 0.27, 0.33) * (side * side);
    around *= mix(min(2.25 - 2.25 * shadow_strength, 1.0), 1.0, lit);
    vec3 diffuse = vec3(0.47, 0.45, 0.41) * key + around;
    float gloss = 0.8 * lit * highlight(s.normal, s.to_eye, to_key) + 0.3 * highlight(normal, to_eye, fill) + 0.3 * highlight(normal, to_eye, rim);
    return albedo * (GESSO_FROM_REC709 * diffuse) + specular * gloss;
}

void surface(gesso_surface s)
{
    // What is under a solid floor shows that floor instead.
    float under = 0.0, footprint = gesso_spread(s.depth) / gesso.pixels_per_unit;
    vec4 on_floor = floor_point(s.position, -s.to_eye);
    if (floor_kind == SOLID_FLOOR && floor_disc.y < 0.0 && s.to_eye.y > 1e-6)
        under = clamp((floor_disc.y - s.position.y) / (abs(s.dx.position.y) + abs(s.dy.position.y) + 0.05 * footprint), 0.0, 1.0);

    bool hidden = under > 0.5;
    float curved = 12.0 * distance(s.normal, s.face_normal) + 8.0 * (length(s.dx.normal) + length(s.dy.normal));
    float lit = key_visibility(hidden ? on_floor.xyz : s.position, hidden ? vec3(0.0, 1.0, 0.0) : s.normal,
                               max(length(s.dx.position), length(s.dy.position)) + 1e-20, 0.6 + min(curved, 2.0));
    if (shadows)
        lit *= hidden ? 1.0 : smoothstep(0.0, 0.2, dot(s.normal, to_key));

    vec3 light = paint(s);
    if (lighting == STUDIO)
        light = studio_light(s, light, lit);
    else
        light *= (lighting == FLAT ? vec3(1.0) : matcap_light(s)) * (1.0 - shadow_strength * (1.0 - lit));
    light = min(light * openness(s, 5.0), 65504.0);
    if (floor_kind == SOLID_FLOOR)
        light = mix(light, floor_color * (1.0 - shadow_strength * (1.0 - lit)), under);

    float through = float(xray > 0.0);
    color = vec4(light, 1.0) * (1.0 - through);
    if (layered) {
        float depth = -log2(max(xray, 1e-3)) * through * (1.0 - under);
        shape = vec4(depth);
        veil = vec4(light, 1.0) * depth;
    } else {
        shape = vec4((mat3(gesso.view_from_render) * s.normal).xy, 0.25 + 0.75 * object_code(s.object)) * (1.0 - under);
        veil = vec4(through);
    }
}
