// Workbench's floor: an endless level plane that catches the key light's shadow. It has no mesh, so shaders intersect
// their view rays with it. It is seen from above only. `floor_disc` is its centre, and the radius where it starts to fade.

// The values of `floor_kind`. A third is invisible but for its shadows.
const int NO_FLOOR = 0;
const int SOLID_FLOOR = 1;

// Where a ray meets the floor. The last number is the distance along the ray, which is negative if it does not.
vec4 intersect_floor(vec3 origin, vec3 direction)
{
    float along = direction.y < -1e-6 ? (floor_disc.y - origin.y) / direction.y : -1.0;
    return vec4(origin + direction * along, along);
}

// The floor's premultiplied colour at a point. `lit` is the part of the key light that reaches it.
vec4 shade_floor(vec3 point, float lit)
{
    float darkness = shadow_strength * (1.0 - lit);
    if (floor_kind != SOLID_FLOOR)
        return vec4(0.0, 0.0, 0.0, darkness);
    float radii_outside = max(distance(point.xz, floor_disc.xz) / floor_disc.w - 1.0, 0.0);
    float opacity = exp2(-0.25 * radii_outside * radii_outside);  // A Gaussian, which halves two radii outside.
    return vec4(floor_color * (opacity * (1.0 - darkness)), mix(opacity, 1.0, darkness));
}
