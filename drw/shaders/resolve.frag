// Runs the engine's surface function on a pixel's fragments, and adds up the results by weight.

layout(early_fragment_tests) in;

void main()
{
    uvec4 shares, sources;
    gesso_load_fragments(shares, sources);
    vec4 weights = vec4(shares & 255u) / 128.0;
#ifdef GESSO_HAS_TRANSPARENCY
    weights -= texelFetch(gesso_blend_losses, ivec2(gl_FragCoord.xy), 0);
#endif

#ifdef GESSO_ONE_OF_MANY_BATCHES
    uvec4 all_shares = shares, all_sources = sources;
    vec4 all_weights = weights;
    shares = uvec4(0u);
    for (int i = 0; i < 4; i++) {
        bool mine = gesso_is_in_batch(all_shares[i]);
        shares = mine ? uvec4(all_shares[i], shares.xyz) : shares;
        sources = mine ? uvec4(all_sources[i], sources.xyz) : sources;
        weights = mine ? vec4(all_weights[i], weights.xyz) : weights;
    }
#endif

    do {
        vec2 pixel = gl_FragCoord.xy + gesso_tap(int(sources.x >> 27)).xy;
        gesso_shade(gesso_load_surface(shares.x >> 8, sources.x & 0x7FFFFFFu, pixel), weights.x);
        shares = uvec4(shares.yzw, 0u);
        sources = sources.yzwx;
        weights = weights.yzwx;
    } while ((shares.x & 255u) != 0u);
    gesso_write_outputs();
}
