// Runs the engine's surface function on a pixel's fragments, and adds up the results by weight.

layout(early_fragment_tests) in;

void main()
{
    uvec4 shares, sources;
    gesso_load_fragments(shares, sources);
    vec4 weights = vec4(shares & 0xFFu) / GESSO_FULL_SHARE;
#ifdef GESSO_HAS_TRANSPARENCY
    weights -= texelFetch(gesso_blend_losses, ivec2(gl_FragCoord.xy), 0);
#endif

#ifdef GESSO_ONE_OF_MANY_BATCHES
    // Moves this batch's fragments to the front, and drops the others.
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
        vec2 pixel = gl_FragCoord.xy + gesso_tap(gesso_fragment_tap(sources.x)).xy;
        uint instance = gesso_fragment_instance(shares.x);
        gesso_shade(gesso_load_surface(instance, gesso_fragment_vertex(sources.x), pixel), weights.x);
        shares = uvec4(shares.yzw, 0u);
        sources = sources.yzwx;
        weights = weights.yzwx;
    } while (gesso_fragment_share(shares.x) != 0u);
    gesso_write_outputs();
}
