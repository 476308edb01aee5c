#include "engines/eevee/wide_lights.h"

enum { ROUND_CORNERS = 8, MAX_CORNERS = ROUND_CORNERS + 1 };

/* An octagon with this radius has the area of the unit disc. */
#define OCTAGON_RADIUS 1.0539F

/* Its corners count from the shaded point. */
typedef struct {
    vec corners[MAX_CORNERS];
    int count;
} polygon;

static polygon octagon(vec centre, vec across, vec up)
{
    const float diagonal = 0.70710678F;
    static const float cosines[ROUND_CORNERS] = {1, diagonal, 0, -diagonal, -1, -diagonal, 0, diagonal};
    polygon made = {.count = ROUND_CORNERS};
    for (int i = 0; i < ROUND_CORNERS; i++)
        made.corners[i] = centre + (across * cosines[i] + up * cosines[(i + 6) % ROUND_CORNERS]) * OCTAGON_RADIUS;
    return made;
}

/* The integral of the cosine over the part of the polygon above z = 0, over pi: Lambert's formula. */
static float form_factor(const vec *corners, int count)
{
    vec clipped[MAX_CORNERS + 1];
    int kept = 0;
    for (int i = 0, before = count - 1; i < count && kept < MAX_CORNERS; before = i++) {
        vec a = corners[before];
        vec b = corners[i];
        if ((a[2] > 0) != (b[2] > 0))
            clipped[kept++] = unit(a + (b - a) * (a[2] / (a[2] - b[2])));
        if (b[2] > 0)
            clipped[kept++] = unit(b);
    }
    float sum = 0;
    for (int i = 0, before = kept - 1; i < kept; before = i++) {
        vec normal = cross(clipped[before], clipped[i] - clipped[before]);
        float sine = most(length(normal), 1e-20F);
        sum += atan2_turns(sine, dot(clipped[before], clipped[i])) * normal[2] / sine;
    }
    return fabsf(sum);
}

/* The part of a lobe that the polygon fills. */
static float lobe_coverage(const lobe *part, const bsdf *whole, const polygon *outline)
{
    basis axes = basis_around(part->axis);
    if (part->kind != DIFFUSE_LOBE) {
        /* Reflection doubles a microfacet's tilt in the plane of incidence. Across it, that falls with the cosine. */
        float alpha = part->roughness * part->roughness;
        bool is_stretched = lobe_is_anisotropic(part, whole);
        vec sideways = cross(part->axis, is_stretched ? whole->axes.x : lobe_axes(part, whole)->z);
        if (dot(sideways, sideways) > 1e-8F) {
            axes.y = unit(sideways);
            axes.x = cross(axes.y, axes.z);
        }
        float along = is_stretched ? whole->stretched.stretch[0] : alpha;
        float across = is_stretched ? whole->stretched.stretch[1] : alpha;
        float cosine = part->layer == LOBE_GLASS ? 1 : lobe_ggx(part, whole)->view[2];
        axes.x *= (1 + along * along) / (2 * along);
        axes.y *= (1 + across * across) / (2 * across * (cosine + (1 - cosine) * alpha));
    }
    vec corners[MAX_CORNERS];
    for (int i = 0; i < outline->count; i++)
        corners[i] = into_basis(&axes, outline->corners[i]);
    return form_factor(corners, outline->count);
}

/* Returns the light's radiance. */
static vec find_outline(const light_source *source, const incident_light *incident, vec point, polygon *outline)
{
    vec centre = source->position - point;
    const vec *sides = source->half_sides;
    if (source->kind == GESSO_RECT)
        *outline = (polygon){{centre - sides[0] - sides[1], centre + sides[0] - sides[1], centre + sides[0] + sides[1],
                              centre - sides[0] + sides[1]},
                             4};
    else if (source->kind == GESSO_DISK)
        *outline = octagon(centre, sides[0], sides[1]);
    if (light_is_flat(source))
        return source->color * incident->fading;

    basis axes = basis_around(incident->direction);
    float sine = least(incident->sine, 0.999F);
    *outline = octagon(axes.z * sqrtf(1 - sine * sine), axes.x * sine, axes.y * sine);
    return incident->irradiance / (PI * sine * sine);
}

/* False where a round light lies so far outside a glossy lobe that it covers less than a ten-thousandth of it. */
static inline bool may_reach(const lobe *part, const light_source *source, const incident_light *incident)
{
    const float tail = 200; /* In alphas. GGX's tail holds about (2 alpha / angle)² of it. */
    float angle = 1.2F * incident->sine + tail * part->roughness * part->roughness;
    return light_is_flat(source) || angle > 1 || dot(part->axis, incident->direction) > 1 - angle * angle;
}

HOT vec wide_light_reflected(const light_source *source, const incident_light *incident, const surface *at)
{
    polygon outline;
    vec radiance = find_outline(source, incident, at->place.position, &outline);
    vec sum = {0};
    for (const lobe *each = at->lobes; each < at->lobes + at->lobe_count; each++) {
        /* What a clear pane lets through is the picture behind it, in which lights don't show. */
        float share = each->layer == LOBE_THIN_ROUGH ? 1 - each->sharpness : 1;
        if (largest(each->albedo) * share > 0 && may_reach(each, source, incident))
            sum += each->albedo * (share * lobe_coverage(each, &at->bsdf, &outline));
    }
    return sum * radiance;
}
