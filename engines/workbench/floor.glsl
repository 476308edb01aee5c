// The floor, which is seen from above only.

const int NO_FLOOR = 0, SOLID_FLOOR = 1;

// Where a ray meets it. The last number is the distance along the ray, or below 0 if it doesn't.
vec4 floor_point(vec3 from, vec3 direction)
{
    float along = direction.y < -1e-6 ? (floor_disc.y - from.y) / direction.y : -1.0;
    return vec4(from + direction * along, along);
}

// Premultiplied, where so much of the key light reaches it.
vec4 floor_light(vec3 point, float lit)
{
    float dark = shadow_strength * (1.0 - lit);
    if (floor_kind != SOLID_FLOOR)
        return vec4(0.0, 0.0, 0.0, dark);
    float far = max(distance(point.xz, floor_disc.xz) / floor_disc.w - 1.0, 0.0), opacity = exp2(-0.25 * far * far);
    return vec4(floor_color * (opacity * (1.0 - dark)), mix(opacity, 1.0, dark));
}
