// The fragment stage after raster.vert. It stores what was hit or, with GESSO_SHADE, runs the engine's surface function
// on it. A surface that is not opaque is handled in one of three ways:
// - By default its opacity is dithered.
// - GESSO_SOLID keeps it only where it is fully opaque.
// - GESSO_PEEL keeps it only where it is partly opaque and behind the previous layer. The four stored words are the
//   hit's two, the transmittance before and behind it (16 bits each, low and high), and its depth.

layout(location = 0) flat in uvec2 gesso_hit;

#ifdef GESSO_PEEL
layout(binding = 4) uniform usampler2D gesso_previous_layer;
layout(location = 0) out uvec4 gesso_stored_layer;
#elif !defined(GESSO_SHADE)
layout(location = 0) out uvec2 gesso_stored_hit;
#endif

// Whether a surface of this opacity is kept at this sample. The thresholds follow the R2 sequence over samples
// (Roberts, "The Unreasonable Effectiveness of Quasirandom Sequences", 2018) and the golden ratio over rounds, as
// fractions of 2^32. An odd factor from the salt decorrelates overlapping surfaces. drw/cpu/alpha_test.c does the same.
bool gesso_passes_dither(float chance, uint salt)
{
    const uint PER_COLUMN = 3242174889u, PER_ROW = 2447445414u, PER_ROUND = 2654435769u;
    uvec2 texel = uvec2(gl_FragCoord.xy);
    uint bits = texel.x * PER_COLUMN + texel.y * PER_ROW + uint(gesso.round) * PER_ROUND;
    return chance * float(1 << 24) > float(bits * (salt * 2u + 1u) >> 8);
}

void main()
{
#if defined(GESSO_SHADE) || defined(GESSO_HAS_COVERAGE) || defined(GESSO_HAS_OPACITY)
    gesso_surface s = gesso_load_surface(gesso_hit.x >> 8, gesso_hit.y, gl_FragCoord.xy);
#endif
#ifdef GESSO_HAS_COVERAGE
    const uint HOLDOUT = 0xFFFFFF00u;  // DRW_HOLDOUT_KEY.
    if (gesso_hit.x < HOLDOUT && !gesso_passes_dither(coverage(s), gesso_hit.x >> 8))
        discard;
#endif

#ifdef GESSO_HAS_OPACITY
    const float SOLID = 0.998;  // Within about half an 8-bit code of 1.
    float opacity = gesso_opacity(s);
#if defined(GESSO_PEEL)
    uvec4 previous = texelFetch(gesso_previous_layer, ivec2(gl_FragCoord.xy), 0);
    bool is_behind_previous = gl_FragCoord.z < uintBitsToFloat(previous.w);
    bool is_partly_opaque = opacity > 1.0 - SOLID && opacity < SOLID;

    // The last layer stands for all further ones: it is dithered, and what survives counts as opaque.
    const uint SALT_MULTIPLIER = 7919u;
    bool last = gesso.is_last_layer != 0;
    if (!(is_behind_previous && is_partly_opaque) ||
        (last && !gesso_passes_dither(opacity, gesso_hit.x * SALT_MULTIPLIER + gesso_hit.y)))
        discard;
    uint before = previous.z >> 16;
    uint behind = uint(last ? 0.0 : float(before) * (1.0 - opacity) + 0.5);
    gesso_stored_layer = uvec4(gesso_hit, before | behind << 16, floatBitsToUint(gl_FragCoord.z));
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
