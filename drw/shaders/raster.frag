// Follows raster.vert: stores what was hit or, with GESSO_SHADE, runs the engine's surface function on it.

layout(location = 0) flat in uvec2 gesso_hit;

#ifndef GESSO_SHADE
layout(location = 0) out uvec2 gesso_stored_hit;
#endif

void main()
{
#if defined(GESSO_SHADE) || defined(GESSO_HAS_COVERAGE)
    gesso_surface s = gesso_load_surface(gesso_hit.x >> 8, gesso_hit.y, gl_FragCoord.xy);
#endif

#ifdef GESSO_HAS_COVERAGE
    // Roberts's R2 sequence spreads thresholds evenly over samples and rounds; a hash parts overlapping objects.
    uvec2 texel = uvec2(gl_FragCoord.xy);
    uint bits = texel.x * 3242174889u + texel.y * 2447445414u + uint(gesso.round) * 2654435769u;
    bits *= (gesso_hit.x >> 8) * 2u + 1u;
    if (gesso_hit.x < 0xFFFFFF00u && !(coverage(s) * 16777216.0 > float(bits >> 8)))
        discard;
#endif

#ifdef GESSO_SHADE
    gesso_shade(s, 1.0);
    gesso_write_outputs();
#else
    gesso_stored_hit = gesso_hit;
#endif
}
