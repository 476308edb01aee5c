// Follows raster.vert. It stores what was hit or, with GESSO_SHADE, runs the engine's surface function on it.
//
// Opacity is dithered, with two exceptions. GESSO_SOLID keeps only what is opaque. GESSO_PEEL keeps the rest, peels off
// the nearest layer behind the previous one, and stores its depth and the light that is left before and behind it.

layout(location = 0) flat in uvec2 gesso_hit;

#ifdef GESSO_PEEL
layout(binding = 4) uniform usampler2D gesso_previous_layer;
layout(location = 0) out uvec4 gesso_stored_layer;
#elif !defined(GESSO_SHADE)
layout(location = 0) out uvec2 gesso_stored_hit;
#endif

// Roberts's R2 sequence spreads thresholds evenly over samples and rounds; a hash parts overlapping surfaces.
bool gesso_passes_dither(float chance, uint salt)
{
    uvec2 texel = uvec2(gl_FragCoord.xy);
    uint bits = texel.x * 3242174889u + texel.y * 2447445414u + uint(gesso.round) * 2654435769u;
    return chance * 16777216.0 > float(bits * (salt * 2u + 1u) >> 8);
}

void main()
{
#if defined(GESSO_SHADE) || defined(GESSO_HAS_COVERAGE) || defined(GESSO_HAS_OPACITY)
    gesso_surface s = gesso_load_surface(gesso_hit.x >> 8, gesso_hit.y, gl_FragCoord.xy);
#endif
#ifdef GESSO_HAS_COVERAGE
    if (gesso_hit.x < 0xFFFFFF00u && !gesso_passes_dither(coverage(s), gesso_hit.x >> 8))
        discard;
#endif

#ifdef GESSO_HAS_OPACITY
    const float SOLID = 0.998;
    float opacity = gesso_opacity(s);
#if defined(GESSO_PEEL)
    uvec4 previous = texelFetch(gesso_previous_layer, ivec2(gl_FragCoord.xy), 0);
    bool last = gesso.is_transparent != 0;
    if (!(gl_FragCoord.z < uintBitsToFloat(previous.w) && opacity > 1.0 - SOLID && opacity < SOLID) ||
        (last && !gesso_passes_dither(opacity, gesso_hit.x * 7919u + gesso_hit.y)))
        discard;
    uint left = previous.z >> 16;
    gesso_stored_layer = uvec4(gesso_hit, left | uint(last ? 0.0 : float(left) * (1.0 - opacity) + 0.5) << 16, floatBitsToUint(gl_FragCoord.z));
#elif defined(GESSO_SOLID)
    if (!(opacity >= SOLID))
        discard;
#else
    if (!gesso_passes_dither(opacity, gesso_hit.x))
        discard;
#endif
#endif

#ifdef GESSO_SHADE
    gesso_shade(s, 1.0);
    gesso_write_outputs();
#elif !defined(GESSO_PEEL)
    gesso_stored_hit = gesso_hit;
#endif
}
